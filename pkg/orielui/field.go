package orielui

import (
	"cmp"
	"encoding"
	jsonv1 "encoding/json"
	"encoding/json/v2"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/oriel/oriel/pkg/internal/server/schema"
)

// kind classifies a Go type by its JSON form.
type kind string

const (
	stringKind  kind = "a string"
	numberKind  kind = "a number"
	booleanKind kind = "a boolean"
	timeKind    kind = "a time"
	listKind    kind = "a list"
	structKind  kind = "a struct"
	mapKind     kind = "a map"
	// unknownKind is an interface, or a type with its own JSON encoding.
	unknownKind kind = "any value"
)

// field is a value in a tool's output. Its exported members are the type Field of "oriel/ui".
type field struct {
	Path     string            `json:"key"`
	Label    string            `json:"label"`
	Format   string            `json:"format,omitempty"`
	Currency string            `json:"currency,omitempty"`
	Minor    bool              `json:"minor,omitzero"`
	Unit     string            `json:"unit,omitempty"`
	Compact  bool              `json:"compact,omitzero"`
	Link     string            `json:"link,omitempty"`
	Tones    map[string]string `json:"tones,omitempty"`
	Change   *field            `json:"change,omitzero"`
	Inverse  bool              `json:"inverse,omitzero"`

	goType                                      reflect.Type
	kind                                        kind
	isHidden, isMarkdown, isMultiline, isQuoted bool
	// changePath is the sibling that Change is read from.
	changePath string
}

func dereference(goType reflect.Type) reflect.Type {
	for goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	return goType
}

func implements[Interface any](goType reflect.Type) bool {
	return reflect.PointerTo(goType).Implements(reflect.TypeFor[Interface]())
}

func classifyType(goType reflect.Type) kind {
	zero := reflect.Zero(goType)
	switch goKind := goType.Kind(); {
	case goType == reflect.TypeFor[time.Time]():
		return timeKind
	case goType == reflect.TypeFor[jsonv1.Number]():
		return numberKind
	case implements[json.Marshaler](goType), implements[json.MarshalerTo](goType):
		return unknownKind
	case goKind == reflect.String, implements[encoding.TextMarshaler](goType), goType == reflect.TypeFor[[]byte]():
		return stringKind
	case goKind == reflect.Bool:
		return booleanKind
	case zero.CanInt(), zero.CanUint(), zero.CanFloat():
		return numberKind
	case goKind == reflect.Slice, goKind == reflect.Array:
		return listKind
	case goKind == reflect.Struct:
		return structKind
	case goKind == reflect.Map:
		return mapKind
	}
	return unknownKind
}

// newValue returns an untagged field of goType.
func newValue(path string, goType reflect.Type) field {
	goType = dereference(goType)
	value := field{Path: path, Label: formatLabel(path), goType: goType, kind: classifyType(goType)}
	switch value.kind {
	case numberKind:
		value.Format = "number"
	case timeKind:
		value.Format = "datetime"
	default:
	}
	return value
}

// item returns the element of a list or map.
func (f field) item() field { return newValue("", f.goType.Elem()) }

// isTable reports whether f is a list of structs or maps.
func (f field) isTable() bool {
	return f.kind == listKind && (f.item().kind == structKind || f.item().kind == mapKind)
}

// isQuantity reports whether f is formatted as a number.
func (f field) isQuantity() bool { return f.Format == "number" || f.Format == "percent" }

func (f field) isTime() bool { return f.Format == "date" || f.Format == "datetime" }

// isText reports whether f is a string that is shown as text.
func (f field) isText() bool { return f.kind == stringKind && f.Format == "" }

// listMembers returns the fields of a struct, with paths that start from it.
func (f field) listMembers() ([]field, error) {
	if f.kind != structKind {
		return nil, nil
	}
	structFields, err := schema.Fields(f.goType)
	if err != nil {
		return nil, err
	}
	members := make([]field, len(structFields))
	for i, structField := range structFields {
		members[i], err = newMember(structField)
		if err != nil {
			return nil, fmt.Errorf("field %s.%s: %w", f.goType.Name(), structField.Name, err)
		}
	}
	return members, linkSiblings(members)
}

// identifierPattern matches the Go names of numbers that are not quantities.
var identifierPattern = regexp.MustCompile(`(ID|Id|Year|Number|Code|Port)$`)

func newMember(structField schema.Field) (field, error) {
	member := newValue(structField.JSONName, structField.Type)
	member.Label = cmp.Or(structField.Tag.Get("title"), formatLabel(structField.Name))
	member.isQuoted = structField.Quoted
	if member.kind == numberKind && identifierPattern.MatchString(structField.Name) {
		member.Format = ""
	}
	if member.kind == stringKind {
		member.Format = map[string]string{"date": "date", "date-time": "datetime", "uri": "link"}[structField.Tag.Get("format")]
		member.setEnum(listEnumValues(structField))
	}
	return member, member.applyDisplayTag(structField.Tag.Get("display"))
}

// linkSiblings resolves the display options that name a sibling, which is then hidden.
func linkSiblings(members []field) error {
	for i := range members {
		member := &members[i]
		currencyPath := member.Currency
		if currencyCodePattern.MatchString(currencyPath) {
			currencyPath = ""
		}
		for _, path := range []string{member.Link, member.changePath, currencyPath} {
			if path == "" {
				continue
			}
			index := slices.IndexFunc(members, func(sibling field) bool { return sibling.Path == path })
			if index < 0 || index == i {
				return fmt.Errorf("the display tag of %q names %q, which is not a sibling field; the fields are %s", member.Path, path, joinPaths(members))
			}
			members[index].isHidden = true
			if path == member.changePath {
				member.Change = new(members[index])
			}
		}
	}
	return nil
}

// nestUnder returns f with paths that start from the struct that contains parent.
func (f field) nestUnder(parent field) field {
	prefix := parent.Path + "."
	f.Path = prefix + f.Path
	if f.Link != "" {
		f.Link = prefix + f.Link
	}
	if f.Currency != "" && !currencyCodePattern.MatchString(f.Currency) {
		f.Currency = prefix + f.Currency
	}
	if f.Change != nil {
		f.Change = new(f.Change.nestUnder(parent))
	}
	return f
}

// find returns the field at path, which starts from f.
func (f field) find(path string) (field, error) {
	members, err := f.listMembers()
	if err != nil {
		return f, err
	}
	name, rest, isNested := strings.Cut(path, ".")
	index := slices.IndexFunc(members, func(member field) bool { return member.Path == name })
	var member field
	switch {
	case index >= 0:
		member = members[index]
	case f.kind == mapKind:
		member = newValue(name, f.goType.Elem())
	case f.kind == unknownKind:
		member = newValue(name, reflect.TypeFor[any]())
	case f.kind == structKind:
		return f, fmt.Errorf("%s has no field %q; its JSON names are %s", f.goType, name, joinPaths(members))
	default:
		return f, fmt.Errorf("%s is %s, so it has no field %q", f.goType, f.kind, name)
	}
	if !isNested {
		return member, nil
	}
	nested, err := member.find(rest)
	return nested.nestUnder(member), err
}

func joinPaths(fields []field) string {
	paths := make([]string, len(fields))
	for i, f := range fields {
		paths[i] = f.Path
	}
	return cmp.Or(strings.Join(paths, ", "), "none")
}

var (
	wordBoundaryPattern    = regexp.MustCompile(`([\p{Ll}\d])(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll}{2})|[_-]`)
	capitalizedWordPattern = regexp.MustCompile(` \p{Lu}\p{Ll}`)
)

// formatLabel converts an identifier to words: "OpenIssueURL" becomes "Open issue URL".
func formatLabel(name string) string {
	words := wordBoundaryPattern.ReplaceAllString(name, "$1$3 $2$4")
	words = capitalizedWordPattern.ReplaceAllStringFunc(words, strings.ToLower)
	_, firstSize := utf8.DecodeRuneInString(words)
	return strings.ToUpper(words[:firstSize]) + words[firstSize:]
}
