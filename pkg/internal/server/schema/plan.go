package schema

import (
	"encoding"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/oriel/oriel/pkg/internal/protocol"
)

// kindSet is a set of JSON value kinds.
type kindSet uint8

const (
	kindNull kindSet = 1 << iota
	kindBoolean
	kindInteger
	kindFraction
	kindString
	kindArray
	kindObject

	kindNumber = kindInteger | kindFraction
	kindAny    = kindObject<<1 - 1
)

var kindsByTypeName = map[string]kindSet{
	"null": kindNull, "boolean": kindBoolean, "integer": kindInteger, "number": kindNumber,
	"string": kindString, "array": kindArray, "object": kindObject,
}

// plan describes how to validate a JSON value against one schema and store it in one Go type.
type plan struct {
	schema *Schema
	goType reflect.Type
	// kinds are the kinds that schema allows.
	kinds kindSet
	// isOpaque means that encoding/json decodes the value: the type has an
	// unmarshal method, is a byte slice, or is a number tagged json:",string".
	isOpaque, isQuoted bool
	// elementSize estimates the bytes allocated for each object in an opaque value.
	elementSize int

	// element is the plan of a pointer's target, an array's items or an object's
	// additional properties. For an opaque type it validates the value, and may be nil.
	element     *plan
	prefixItems []*plan
	// array and object are the plans of composite values stored in an interface.
	array, object *plan

	members       []member
	memberIndexes map[string]int
	// isClosed means that additional properties are invalid.
	isClosed bool

	patterns []*regexp.Regexp
}

// member is one property of an object.
type member struct {
	name []byte
	// prefix is the quoted name and a colon.
	prefix string
	plan   *plan
	// fieldIndex is the index sequence of the struct field; it is nil in a map.
	fieldIndex   []int
	isRequired   bool
	defaultValue []byte
}

// planner builds the plans of one schema document.
type planner struct {
	root *Schema
	// advisory contains the schemas that describe a type's unmarshal method and do not restrict it.
	advisory map[*Schema]bool
	plans    map[planKey]*plan
}

type planKey struct {
	schema   *Schema
	goType   reflect.Type
	isQuoted bool
}

var (
	anyType = reflect.TypeFor[any]()
	// emptySchema accepts every value. It is never modified.
	emptySchema = new(Schema)
)

func (p *planner) buildPlan(schema *Schema, goType reflect.Type, isQuoted bool) *plan {
	schema = resolveRef(p.root, schema)
	key := planKey{schema, goType, isQuoted}
	if cached := p.plans[key]; cached != nil {
		return cached
	}
	result := &plan{schema: schema, goType: goType, kinds: getSchemaKinds(p.root, schema, 0), isQuoted: isQuoted}
	p.plans[key] = result
	if schema.Pattern != "" {
		result.patterns = append(result.patterns, regexp.MustCompile(schema.Pattern)) // validated at start-up
	}
	if pattern := formatPatterns[schema.Format]; pattern != "" {
		result.patterns = append(result.patterns, regexp.MustCompile(pattern))
	}
	switch kind := goType.Kind(); {
	case kind == reflect.Pointer:
		result.element = p.buildPlan(schema, goType.Elem(), isQuoted)
		result.kinds = result.element.kinds
	case isQuoted || hasUnmarshaler(goType) || isByteSequence(goType):
		result.isOpaque = true
		result.elementSize = getMaxElementSize(goType, map[reflect.Type]bool{})
		if p.advisory[schema] || schema == emptySchema {
			result.kinds |= kindAny &^ kindNull
		} else {
			result.element = p.buildPlan(schema, anyType, false)
		}
	case kind == reflect.Interface:
		result.array = p.buildPlan(schema, reflect.TypeFor[[]any](), false)
		result.object = p.buildPlan(schema, reflect.TypeFor[map[string]any](), false)
	case kind == reflect.Slice, kind == reflect.Array:
		result.element = p.buildPlan(schema.Items, goType.Elem(), false)
		for _, item := range schema.PrefixItems {
			result.prefixItems = append(result.prefixItems, p.buildPlan(item, goType.Elem(), false))
		}
	case kind == reflect.Map, kind == reflect.Struct:
		p.addMembers(result)
	}
	return result
}

func (p *planner) addMembers(object *plan) {
	schema := object.schema
	additional := schema.AdditionalProperties
	if schema.PatternProperties != nil {
		additional = nil // the validator decides which properties are additional
	}
	object.isClosed = isFalseSchema(additional)
	object.memberIndexes = map[string]int{}
	addMember := func(name string, field Field) {
		property := schema.Properties[name]
		entry := member{
			name: []byte(name), prefix: string(protocol.Quote(name)) + ":",
			plan: p.buildPlan(property, field.Type, field.Quoted), fieldIndex: field.Index, isRequired: slices.Contains(schema.Required, name),
		}
		if property != nil {
			entry.defaultValue = property.Default
		}
		object.memberIndexes[name] = len(object.members)
		object.members = append(object.members, entry)
	}
	if object.goType.Kind() == reflect.Struct {
		fields, _ := Fields(object.goType) // validated at start-up
		for _, field := range fields {
			addMember(field.JSONName, field)
		}
		return
	}
	object.element = p.buildPlan(additional, object.goType.Elem(), false)
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		addMember(name, Field{StructField: reflect.StructField{Type: object.goType.Elem()}})
	}
}

// getSchemaKinds returns the kinds that schema allows, or a superset of them.
func getSchemaKinds(root, schema *Schema, depth int) kindSet {
	const maxDepth = 4 // anyOf may refer to itself
	schema = resolveRef(root, schema)
	kinds := kindsByTypeName[schema.Type]
	for _, name := range schema.Types {
		kinds |= kindsByTypeName[name]
	}
	if kinds == 0 && depth < maxDepth {
		for _, alternative := range slices.Concat(schema.AnyOf, schema.OneOf) {
			kinds |= getSchemaKinds(root, alternative, depth+1)
		}
	}
	if kinds == 0 {
		return kindAny
	}
	return kinds
}

// resolveRef returns the definition that schema refers to, schema itself, or emptySchema for nil.
func resolveRef(root, schema *Schema) *Schema {
	if schema == nil {
		return emptySchema
	}
	if name, isRef := strings.CutPrefix(schema.Ref, defsPrefix); isRef && root.Defs[name] != nil {
		return root.Defs[name]
	}
	return schema
}

// isFalseSchema reports whether schema rejects every value.
func isFalseSchema(schema *Schema) bool {
	return schema != nil && schema.Not != nil && reflect.ValueOf(*schema.Not).IsZero()
}

// getMaxElementSize returns the size of the largest allocation that one JSON value can cause within goType.
func getMaxElementSize(goType reflect.Type, visited map[reflect.Type]bool) (size int) {
	if visited[goType] || isByteSequence(goType) {
		return 0
	}
	visited[goType] = true
	switch goType.Kind() {
	case reflect.Interface:
		return getMapGroupSize(reflect.TypeFor[map[string]any]())
	case reflect.Map:
		return max(getMapGroupSize(goType), getMaxElementSize(goType.Elem(), visited))
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return max(int(goType.Elem().Size()), getMaxElementSize(goType.Elem(), visited))
	case reflect.Struct:
		if hasJSONUnmarshaler(goType) || !implements[encoding.TextUnmarshaler](goType) {
			for field := range goType.Fields() {
				size = max(size, getMaxElementSize(field.Type, visited))
			}
		}
	}
	return size
}

// A Go map has a header, and allocates its entries in groups.
const (
	mapHeaderSize   = 48
	mapGroupEntries = 8
)

func getMapGroupSize(mapType reflect.Type) int {
	const maxInlineSize = 128 // larger values are allocated individually
	valueSize := int(mapType.Elem().Size())
	if valueSize > maxInlineSize {
		return mapGroupEntries*int(mapType.Key().Size()+16) + valueSize
	}
	return mapGroupEntries * (int(mapType.Key().Size()) + valueSize + 4)
}
