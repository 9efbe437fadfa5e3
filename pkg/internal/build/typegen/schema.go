package typegen

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	anyObject = "Record<string, unknown>"
	noFields  = "Record<never, never>"
)

// schema contains the keywords that determine a TypeScript type. The others only narrow its
// values, so ignoring them never makes the type wrong.
type schema struct {
	Ref         string                    `json:"$ref"`
	Type        jsontext.Value            `json:"type"`
	Const       jsontext.Value            `json:"const"`
	Enum        []jsontext.Value          `json:"enum"`
	OutputEnum  []jsontext.Value          `json:"x-enum"`
	AnyOf       []jsontext.Value          `json:"anyOf"`
	OneOf       []jsontext.Value          `json:"oneOf"`
	AllOf       []jsontext.Value          `json:"allOf"`
	Items       jsontext.Value            `json:"items"`
	PrefixItems []jsontext.Value          `json:"prefixItems"`
	Properties  map[string]jsontext.Value `json:"properties"`
	Patterns    map[string]jsontext.Value `json:"patternProperties"`
	Additional  jsontext.Value            `json:"additionalProperties"`
	Required    []string                  `json:"required"`
}

// translator converts one schema document to TypeScript.
type translator struct {
	root jsontext.Value
	// prefix starts the name of each alias, which a $ref needs in order to recur.
	prefix  string
	refs    map[string]string
	names   map[string]bool
	aliases *strings.Builder
}

func (t *translator) translate(raw jsontext.Value, indent string) string {
	if raw.Kind() == 'f' {
		return "never"
	}
	var s schema
	if json.Unmarshal(raw, &s) != nil {
		return "unknown" // absent, true, or in a dialect whose keywords mean something else
	}
	translateAll := func(schemas []jsontext.Value) []string {
		types := make([]string, len(schemas))
		for i, member := range schemas {
			types[i] = t.translate(member, indent)
		}
		return types
	}
	operands := append(translateAll(s.AllOf), t.translateType(&s, indent), joinUnion(translateAll(s.AnyOf)), joinUnion(translateAll(s.OneOf)))
	if s.Ref != "" {
		operands = append(operands, t.translateRef(s.Ref))
	}
	operands = slices.DeleteFunc(operands, func(part string) bool { return part == "unknown" })
	if len(operands) > 1 {
		return "(" + strings.Join(operands, ") & (") + ")"
	}
	return joinUnion(operands)
}

// translateType translates the keywords that do not combine other schemas.
func (t *translator) translateType(s *schema, indent string) string {
	values := s.Enum
	if values == nil {
		values = s.OutputEnum
	}
	if len(s.Const) > 0 {
		values = []jsontext.Value{s.Const}
	}
	var types []string
	for _, value := range values {
		types = append(types, string(value)) // JSON is also the syntax of literal types
	}
	if len(values) > 0 {
		return joinUnion(types)
	}
	for _, name := range s.listTypeNames() {
		switch name {
		case "string", "number", "boolean", "null":
			types = append(types, name)
		case "integer":
			types = append(types, "number")
		case "array":
			types = append(types, t.translateArray(s, indent))
		case "object":
			types = append(types, t.translateObject(s, indent))
		}
	}
	return joinUnion(types)
}

func (s *schema) listTypeNames() []string {
	var name string
	var names []string
	switch {
	case json.Unmarshal(s.Type, &name) == nil:
		return []string{name}
	case json.Unmarshal(s.Type, &names) == nil:
		return names
	case s.Properties != nil:
		return []string{"object"}
	}
	return nil
}

func (t *translator) translateArray(s *schema, indent string) string {
	if len(s.PrefixItems) > 0 {
		return "unknown[]"
	}
	item := t.translate(s.Items, indent)
	if strings.Contains(item, " | ") || strings.Contains(item, " & ") {
		return "Array<" + item + ">"
	}
	return item + "[]"
}

func (t *translator) translateObject(s *schema, indent string) string {
	isClosed := s.Additional.Kind() == 'f' && s.Patterns == nil
	if len(s.Properties) == 0 {
		switch {
		case s.Patterns != nil:
			return anyObject
		case isClosed || s.Properties != nil && len(s.Additional) == 0:
			return noFields
		}
		return "{ [key: string]: " + t.translate(s.Additional, indent) + " }"
	}
	var out strings.Builder
	inner := indent + "  "
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		optional := "?"
		if slices.Contains(s.Required, name) {
			optional = ""
		}
		property := s.Properties[name]
		fmt.Fprintf(&out, "%s%s%s%s: %s;\n", formatComment(getDescription(property), inner), inner, formatPropertyName(name), optional, t.translate(property, inner))
	}
	// Implicitly allowed properties get no index signature, so that a misspelled name is a type error.
	if s.Patterns != nil || len(s.Additional) > 0 && !isClosed {
		out.WriteString(inner + "[key: string]: unknown;\n")
	}
	return "{\n" + out.String() + indent + "}"
}

// translateRef returns the alias for a $ref, declaring it on first use.
func (t *translator) translateRef(ref string) string {
	if name, ok := t.refs[ref]; ok {
		return name
	}
	target, lastToken := t.resolveRef(ref)
	if target == nil {
		return "unknown"
	}
	base := t.prefix + toPascalCase(lastToken)
	if !identifierPattern.MatchString(base) {
		base = "_" + base
	}
	name := base
	for n := 2; t.names[name]; n++ {
		name = base + strconv.Itoa(n)
	}
	t.names[name] = true
	t.refs[ref] = name
	text := t.translate(target, "")
	fmt.Fprintf(t.aliases, "%stype %s = %s;\n\n", formatComment(getDescription(target), ""), name, text)
	return name
}

// resolveRef follows a JSON pointer into the document, and also returns its last token.
// It returns nil for any other kind of reference.
func (t *translator) resolveRef(ref string) (target jsontext.Value, lastToken string) {
	fragment, local := strings.CutPrefix(ref, "#")
	unescaped, err := url.PathUnescape(fragment)
	pointer := jsontext.Pointer(unescaped)
	if !local || err != nil || !pointer.IsValid() {
		return nil, ""
	}
	target = t.root
	for step := range pointer.Tokens() {
		var members map[string]jsontext.Value
		if json.Unmarshal(target, &members) != nil {
			return nil, ""
		}
		target = members[step]
	}
	return target, pointer.LastToken()
}

// getDescription returns a schema's documentation.
func getDescription(raw jsontext.Value) string {
	var doc struct {
		Title       string         `json:"title"`
		Description string         `json:"description"`
		Default     jsontext.Value `json:"default"`
	}
	_ = json.Unmarshal(raw, &doc) // a boolean schema has none
	text := cmp.Or(doc.Description, doc.Title)
	if len(doc.Default) > 0 {
		text += "\n@default " + string(doc.Default)
	}
	return text
}

func joinUnion(types []string) string {
	if len(types) == 0 || slices.Contains(types, "unknown") {
		return "unknown"
	}
	return strings.Join(slices.Compact(types), " | ")
}
