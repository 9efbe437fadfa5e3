package check

import (
	"encoding/json/jsontext"
	"iter"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/oriel/oriel/pkg/internal/protocol"
)

var (
	combinators = []string{"allOf", "anyOf", "oneOf"}
	// subschemaKeywords are the keywords whose value is one schema.
	subschemaKeywords = []string{
		"items", "additionalProperties", "propertyNames", "contains", "not", "if", "then", "else", "unevaluatedItems", "unevaluatedProperties",
	}
)

// schema is a node of a JSON Schema that may be invalid. It is untyped, because
// a typed decoder would reject or normalize the errors that the check must report.
type schema struct {
	// keywords is nil unless the schema is an object.
	keywords, root map[string]any
}

func parseSchema(text jsontext.Value) schema {
	var keywords map[string]any
	_ = protocol.Unmarshal(text, &keywords) // anything else has no keywords
	return schema{keywords, keywords}
}

func (s schema) newChild(value any) schema {
	keywords, _ := value.(map[string]any)
	return schema{keywords, s.root}
}

func (s schema) getArray(keyword string) []any {
	values, _ := s.keywords[keyword].([]any)
	return values
}

// iterateMembers yields the schemas under a keyword such as properties, in order of name.
func (s schema) iterateMembers(keyword string) iter.Seq2[string, schema] {
	return func(yield func(string, schema) bool) {
		members := s.newChild(s.keywords[keyword]).keywords
		for _, name := range slices.Sorted(maps.Keys(members)) {
			if !yield(name, s.newChild(members[name])) {
				return
			}
		}
	}
}

func (s schema) iterateProperties() iter.Seq2[string, schema] { return s.iterateMembers("properties") }

func (s schema) getProperty(name string) (property schema, found bool) {
	value, found := s.newChild(s.keywords["properties"]).keywords[name]
	return s.newChild(value), found
}

func (s schema) getRequiredSet() map[string]bool {
	required := map[string]bool{}
	for _, name := range s.getArray("required") {
		if name, isName := name.(string); isName {
			required[name] = true
		}
	}
	return required
}

func (s schema) getDeclaredTypes() (types []string) {
	for _, name := range append(slices.Clip(s.getArray("type")), s.keywords["type"]) {
		if name, isName := name.(string); isName {
			types = append(types, name)
		}
	}
	return types
}

// walk visits a schema and each one written inside it.
func (s schema) walk(path string, visit func(path string, s schema)) {
	if s.keywords == nil {
		return
	}
	visit(path, s)
	for _, keyword := range []string{"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"} {
		for name, member := range s.iterateMembers(keyword) {
			member.walk(path+"."+name, visit)
		}
	}
	suffixes := map[string]string{"items": "[]", "additionalProperties": ".*"}
	for _, keyword := range subschemaKeywords {
		s.newChild(s.keywords[keyword]).walk(path+suffixes[keyword], visit)
	}
	for _, keyword := range append([]string{"prefixItems"}, combinators...) {
		for _, branch := range s.getArray(keyword) {
			s.newChild(branch).walk(path, visit)
		}
	}
}

// resolveRef resolves a $ref that is a JSON pointer into the same schema.
func (s schema) resolveRef(ref string) schema {
	pointer, isLocal := strings.CutPrefix(ref, "#")
	pointer, err := url.PathUnescape(pointer)
	if !isLocal || err != nil || !jsontext.Pointer(pointer).IsValid() {
		return schema{}
	}
	var node any = s.root
	for token := range jsontext.Pointer(pointer).Tokens() {
		entries, _ := node.([]any)
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(entries) {
			node = entries[i]
		} else {
			node = s.newChild(node).keywords[token]
		}
	}
	return s.newChild(node)
}

// mayBeAnchor reports whether ref names an $anchor rather than a JSON pointer.
func mayBeAnchor(ref string) bool {
	return strings.HasPrefix(ref, "#") && !strings.HasPrefix(ref, "#/")
}

// unwrap resolves references, and unions of one schema with null.
func (s schema) unwrap() (_ schema, nullable bool) {
	for range 16 { // references may be cyclic
		if ref, isRef := s.keywords["$ref"].(string); isRef {
			s = s.resolveRef(ref)
			continue
		}
		branches := slices.Concat(s.getArray("anyOf"), s.getArray("oneOf"))
		others := slices.DeleteFunc(slices.Clone(branches), func(branch any) bool { return s.newChild(branch).keywords["type"] == "null" })
		if len(others) != 1 || s.keywords["type"] != nil {
			break
		}
		s = s.newChild(others[0])
		nullable = nullable || len(branches) > 1
	}
	return s, nullable
}
