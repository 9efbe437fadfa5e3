// Package schema derives JSON Schemas from Go types, and validates and decodes
// arguments. It emits only the forms that every host accepts: no boolean schema
// for a property, no list of types, and $ref only for recursion.
package schema

import (
	"cmp"
	"encoding"
	"encoding/json/v2"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unicode"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema is a JSON Schema.
type Schema = jsonschema.Schema

const defsPrefix = "#/$defs/"

// deriver builds one schema. An input schema contains the constraints in the
// struct tags. An output schema contains only types, so that every value is valid.
type deriver struct {
	isInput bool
	// inProgress contains the types being derived, with the $defs name of each recursive one.
	inProgress map[reflect.Type]string
	defs       map[string]*Schema
	// advisory contains the schemas that describe a type's unmarshal method and do not restrict it.
	advisory map[*Schema]bool
	// hasCustomSchema reports whether the schema may use keywords that only the validator enforces.
	hasCustomSchema bool
}

func newDeriver(isInput bool) *deriver {
	return &deriver{isInput: isInput, inProgress: map[reflect.Type]string{}, advisory: map[*Schema]bool{}}
}

func (d *deriver) derive(goType reflect.Type) (*Schema, error) {
	if goType.Kind() == reflect.Pointer {
		target, err := d.derive(goType.Elem())
		if err != nil || d.isInput {
			return target, err
		}
		return &Schema{AnyOf: []*Schema{target, {Type: "null"}}}, nil
	}
	if reflect.PointerTo(goType).NumMethod() == 0 {
		return d.deriveStructure(goType)
	}
	schema, err := getCustomSchema(goType)
	if schema != nil || err != nil {
		d.hasCustomSchema = true
		return schema, err
	}
	schema, err = d.deriveFromMethods(goType)
	if err != nil {
		return nil, err
	}
	values, err := getEnumValues(goType)
	if values == nil {
		return schema, err
	}
	_, isString := values[0].(string)
	switch {
	case isString:
		schema = &Schema{Type: "string"}
	case schema.Type != "integer":
		schema = &Schema{Type: "number"}
	}
	if d.isInput {
		return &Schema{Type: schema.Type, Enum: values}, nil
	}
	return &Schema{Type: schema.Type, Extra: map[string]any{outputEnumKeyword: values}}, nil
}

// deriveStructure derives a schema from the kind of goType, ignoring its methods.
func (d *deriver) deriveStructure(goType reflect.Type) (*Schema, error) {
	switch typeName := getTypeName(goType); {
	case goType.Kind() == reflect.Interface && d.isInput && goType.NumMethod() > 0:
		return nil, fmt.Errorf("arguments cannot be decoded into the interface %s; use a concrete type", goType)
	case goType.Kind() == reflect.Interface:
		return newKindSchema(kindAny), nil
	case isByteSequence(goType):
		schema := &Schema{Type: "string", ContentEncoding: "base64"}
		d.advisory[schema] = true
		return schema, nil
	case typeName == "":
		return nil, fmt.Errorf(`%s cannot be written as JSON; change the type or tag the field json:"-"`, goType)
	case typeName == "array", typeName == "object":
		return d.deriveRecursive(goType)
	case reflect.Zero(goType).CanUint():
		return &Schema{Type: typeName, Minimum: new(0.0)}, nil
	default:
		return &Schema{Type: typeName}, nil
	}
}

// getTypeName returns the JSON Schema type for the kind of goType, or "" if there is none.
func getTypeName(goType reflect.Type) string {
	switch kind := goType.Kind(); {
	case kind == reflect.String:
		return "string"
	case kind == reflect.Bool:
		return "boolean"
	case reflect.Int <= kind && kind <= reflect.Uintptr:
		return "integer"
	case kind == reflect.Float32, kind == reflect.Float64:
		return "number"
	case kind == reflect.Slice, kind == reflect.Array:
		return "array"
	case kind == reflect.Map, kind == reflect.Struct:
		return "object"
	}
	return ""
}

// deriveRecursive derives a composite type, and moves it to $defs if it contains itself.
func (d *deriver) deriveRecursive(goType reflect.Type) (*Schema, error) {
	if name, isInProgress := d.inProgress[goType]; isInProgress && goType.Name() != "" {
		if name == "" {
			name = d.reserveDefinition(goType)
		}
		return &Schema{Ref: defsPrefix + name}, nil
	}
	d.inProgress[goType] = ""
	schema, err := d.deriveComposite(goType)
	name := d.inProgress[goType]
	if err != nil || name == "" {
		delete(d.inProgress, goType)
		return schema, err
	}
	d.defs[name] = schema
	return &Schema{Ref: defsPrefix + name}, nil
}

// reserveDefinition assigns a recursive type a unique name in $defs.
func (d *deriver) reserveDefinition(goType reflect.Type) string {
	baseName, _, _ := strings.Cut(goType.Name(), "[")
	if strings.ContainsFunc(baseName, func(r rune) bool { return r > unicode.MaxASCII }) {
		baseName = "Type"
	}
	name := baseName
	for suffix := 2; d.defs[name] != nil; suffix++ {
		name = baseName + strconv.Itoa(suffix)
	}
	if d.defs == nil {
		d.defs = map[string]*Schema{}
	}
	d.inProgress[goType] = name
	d.defs[name] = new(Schema)
	return name
}

func (d *deriver) deriveComposite(goType reflect.Type) (*Schema, error) {
	if goType.Kind() == reflect.Struct {
		listFields := Fields
		if d.isInput {
			listFields = getInputFields
		}
		fields, err := listFields(goType)
		if err != nil {
			return nil, err
		}
		for _, field := range fields {
			if field.ViewOnly {
				return nil, fmt.Errorf(`field %s: oriel:"view" works only on the fields of a tool's output itself; move it there`, field.Name)
			}
		}
		return d.object(goType, fields)
	}
	element, err := d.derive(goType.Elem())
	switch {
	case err != nil:
		return nil, err
	case goType.Kind() == reflect.Slice:
		return &Schema{Type: "array", Items: element}, nil
	case goType.Kind() == reflect.Array:
		return &Schema{Type: "array", Items: element, MinItems: new(goType.Len()), MaxItems: new(goType.Len())}, nil
	}
	keyType := goType.Key()
	isTextKey := d.isInput && implements[encoding.TextUnmarshaler](keyType) || !d.isInput && implements[encoding.TextMarshaler](keyType)
	if name := getTypeName(keyType); name != "string" && name != "integer" && !isTextKey {
		return nil, fmt.Errorf("%s cannot be written as JSON; use string or integer keys", goType)
	}
	object := &Schema{Type: "object", AdditionalProperties: element}
	if !d.isInput || reflect.PointerTo(keyType).NumMethod() == 0 {
		return object, nil
	}
	// A key type with EnumValues or JSONSchema restricts the property names.
	key, err := d.derive(keyType)
	if err == nil && key.Type == "string" && !reflect.DeepEqual(key, &Schema{Type: "string"}) {
		object.PropertyNames = key
		d.hasCustomSchema = true
	}
	return object, err
}

func (d *deriver) object(goType reflect.Type, fields []Field) (*Schema, error) {
	if len(fields) == 0 && goType.NumField() > 0 {
		_, err := json.Marshal(reflect.Zero(goType).Interface(), json.OmitZeroStructFields(true))
		if err != nil || encodesItself(goType) {
			return nil, fmt.Errorf("%s has no exported field; start its fields' names with a capital, or give it marshal and unmarshal methods", goType)
		}
	}
	object := &Schema{Type: "object", Properties: make(map[string]*Schema, len(fields))}
	if d.isInput {
		// Ignoring a misspelled argument would produce a wrong result.
		object.AdditionalProperties = &Schema{Not: new(Schema)}
	}
	for _, field := range fields {
		property, err := d.deriveProperty(field)
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", field.Name, err)
		}
		object.Properties[field.JSONName] = property
		object.PropertyOrder = append(object.PropertyOrder, field.JSONName)
		isOptionalInput := d.isInput && (field.Type.Kind() == reflect.Pointer || property.Default != nil)
		if !field.Omittable && !isOptionalInput {
			object.Required = append(object.Required, field.JSONName)
		}
	}
	return object, nil
}

func (d *deriver) deriveProperty(field Field) (*Schema, error) {
	if field.OmitsNil {
		field.Type = field.Type.Elem()
	}
	property, err := d.derive(field.Type)
	if err != nil {
		return nil, err
	}
	if field.Quoted {
		number := property
		if property.AnyOf != nil {
			number = property.AnyOf[0]
		}
		if number.Type != "integer" && number.Type != "number" || number.Enum != nil {
			return nil, errors.New(`json:",string" works only on plain numbers; remove it`)
		}
		*number = Schema{Type: "string"}
	}
	property.Description = cmp.Or(field.Tag.Get("doc"), property.Description)
	property.Title = cmp.Or(field.Tag.Get("title"), property.Title)
	if d.isInput || strings.Contains(string(field.Tag), "oriel:") {
		if err := checkTags(field.Tag, d.isInput); err != nil {
			return nil, err
		}
	}
	if !d.isInput {
		if values, hasEnum := field.Tag.Lookup("enum"); hasEnum {
			setOutputEnum(property, values)
		}
		return property, nil
	}
	if hasConstraintTag(field.Tag) {
		delete(d.advisory, property)
		delete(d.advisory, property.Items)
	}
	if err := applyConstraints(property, field.Tag); err != nil {
		return nil, err
	}
	return property, applyAnnotations(property, field.Tag)
}

// root returns schema with its definitions, and without a top-level $ref,
// because hosts read type and properties there.
func (d *deriver) root(schema *Schema) *Schema {
	if name, isRef := strings.CutPrefix(schema.Ref, defsPrefix); isRef {
		schema = new(*d.defs[name])
		if d.hasCustomSchema {
			schema = schema.CloneSchemas() // the validator requires a tree
		}
	}
	if d.defs != nil {
		schema.Defs = d.defs
	}
	return schema
}

func isByteSequence(goType reflect.Type) bool {
	return (goType.Kind() == reflect.Slice || goType.Kind() == reflect.Array) && goType.Elem() == reflect.TypeFor[byte]()
}

func dereference(goType reflect.Type) reflect.Type {
	for goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	return goType
}
