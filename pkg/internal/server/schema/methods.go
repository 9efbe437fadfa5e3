package schema

import (
	"cmp"
	"encoding"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"time"
)

var timeType = reflect.TypeFor[time.Time]()

// deriveFromMethods derives the schema of a type that may have marshal or unmarshal methods.
func (d *deriver) deriveFromMethods(goType reflect.Type) (*Schema, error) {
	var schema *Schema
	switch {
	case goType == reflect.TypeFor[time.Duration]():
		return nil, errors.New("time.Duration has no agreed JSON form; use a number with its unit in the field's name")
	case goType == timeType:
		schema = &Schema{Type: "string", Format: "date-time"}
	case goType == reflect.TypeFor[jsonv1.Number]():
		schema = &Schema{Type: "number"}
	case goType == reflect.TypeFor[big.Int]():
		schema = &Schema{Type: "integer"}
	case goType == reflect.TypeFor[jsontext.Value]():
		schema = newKindSchema(kindAny)
	case d.isInput && hasJSONUnmarshaler(goType):
		return d.deriveUnmarshaler(goType)
	case !d.isInput && hasJSONMarshaler(goType):
		schema = newKindSchema(probeOutputKinds(goType))
	case d.isInput && hasUnmarshaler(goType), !d.isInput && encodesItself(goType):
		return &Schema{Type: "string"}, nil
	default:
		return d.deriveStructure(goType)
	}
	d.advisory[schema] = true
	return schema, nil
}

// deriveUnmarshaler derives the input schema of a type with a JSON unmarshal method.
func (d *deriver) deriveUnmarshaler(goType reflect.Type) (*Schema, error) {
	kinds := probeInputKinds(goType)
	var fields []Field
	if goType.Kind() == reflect.Struct {
		fields, _ = Fields(goType) // without usable fields, the probe's result applies
	}
	hasConstraints := slices.ContainsFunc(fields, func(field Field) bool {
		return hasConstraintTag(field.Tag) || checkTags(field.Tag, true) != nil
	})
	if hasConstraints && kinds&kindObject == 0 {
		return nil, fmt.Errorf("%s does not unmarshal from an object, so its fields' tags cannot be enforced; remove them", goType)
	}
	if hasConstraints {
		return d.deriveStructure(goType)
	}
	schema := newKindSchema(kinds)
	if kinds == kindObject && len(fields) > 0 && hasStructuralForm(goType) {
		if structure, err := d.deriveStructure(goType); err == nil {
			schema = structure
		}
	}
	d.advisory[cmp.Or(d.defs[strings.TrimPrefix(schema.Ref, defsPrefix)], schema)] = true
	return schema, nil
}

// hasStructuralForm reports whether goType unmarshals from the JSON of its fields,
// as it does when its method only adds defaults or validation.
func hasStructuralForm(goType reflect.Type) bool {
	samples, _ := buildSamples(goType)
	populated := samples[1]
	text := marshalSample(populated)
	decoded, err := unmarshalSample(text, goType)
	if err != nil || encodesItself(goType) {
		return false
	}
	return slices.Equal(marshalSample(decoded.Addr()), text)
}

func implements[Interface any](goType reflect.Type) bool {
	return reflect.PointerTo(goType).Implements(reflect.TypeFor[Interface]())
}

func hasJSONMarshaler(goType reflect.Type) bool {
	return implements[json.Marshaler](goType) || implements[json.MarshalerTo](goType)
}

func encodesItself(goType reflect.Type) bool {
	return hasJSONMarshaler(goType) || implements[encoding.TextMarshaler](goType) || implements[encoding.TextAppender](goType)
}

func hasJSONUnmarshaler(goType reflect.Type) bool {
	return implements[json.Unmarshaler](goType) || implements[json.UnmarshalerFrom](goType)
}

func hasUnmarshaler(goType reflect.Type) bool {
	return hasJSONUnmarshaler(goType) || implements[encoding.TextUnmarshaler](goType)
}
