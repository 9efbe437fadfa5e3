package schema

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/oriel/oriel/pkg/internal/protocol"
)

// outputEnumKeyword lists the declared values of an output. Clients discard a
// result that violates its schema, as a zero value would violate "enum", so
// this keyword is an annotation. Views' types use it as a union.
const outputEnumKeyword = "x-enum"

// callMethod validates the signature of a schema method of goType, and returns its result.
func callMethod(goType reflect.Type, method reflect.Value, name string) (reflect.Value, error) {
	if method.Type().NumIn() != 0 || method.Type().NumOut() != 1 {
		return reflect.Value{}, fmt.Errorf("%s.%s must have no parameters and one result", goType, name)
	}
	return method.Call(nil)[0], nil
}

// getCustomSchema returns the schema from goType's JSONSchema method, or nil if it has none.
func getCustomSchema(goType reflect.Type) (*Schema, error) {
	method := reflect.New(goType).MethodByName("JSONSchema")
	if !method.IsValid() {
		return nil, nil
	}
	result, err := callMethod(goType, method, "JSONSchema")
	if err != nil {
		return nil, err
	}
	var text []byte
	switch {
	case result.Kind() == reflect.String:
		text = []byte(result.String())
	case result.Kind() == reflect.Slice && isByteSequence(result.Type()):
		text = result.Bytes()
	default:
		text, _ = protocol.Marshal(result.Interface()) // parseSchema rejects the empty text
	}
	schema, err := parseSchema(text)
	if err == nil {
		err = visitSchemas(schema, func(subschema *Schema) error {
			if subschema.Ref != "" {
				return errors.New("$ref cannot be resolved once the schema is nested in another; inline the definition")
			}
			return nil
		})
	}
	if err != nil {
		return nil, fmt.Errorf("%s.JSONSchema: %w", goType, err)
	}
	return schema, nil
}

// getEnumValues returns the JSON values from goType's EnumValues method, or nil if it has none.
func getEnumValues(goType reflect.Type) ([]any, error) {
	method := reflect.New(goType).MethodByName("EnumValues")
	if !method.IsValid() {
		return nil, nil
	}
	result, err := callMethod(goType, method, "EnumValues")
	if err != nil {
		return nil, err
	}
	if result.Kind() != reflect.Slice || result.Len() == 0 {
		return nil, fmt.Errorf("%s.EnumValues must return a non-empty slice", goType)
	}
	values := make([]any, result.Len())
	for index := range values {
		text, err := protocol.Marshal(result.Index(index).Interface())
		if err != nil || text.Kind() != '"' && text.Kind() != '0' {
			return nil, fmt.Errorf("%s.EnumValues: the value at index %d does not encode as a JSON string or number", goType, index)
		}
		values[index], err = decodeUntyped(text, emptySchema)
		if err != nil {
			return nil, fmt.Errorf("%s.EnumValues: %w", goType, err)
		}
	}
	return values, nil
}

// setOutputEnum records the values of an output's enum tag, which applies to the items of an array.
func setOutputEnum(property *Schema, tagValue string) {
	for property.AnyOf != nil || property.Items != nil {
		if property.Items != nil {
			property = property.Items
		} else {
			property = property.AnyOf[0]
		}
	}
	var values []any
	for text := range strings.SplitSeq(tagValue, ",") {
		value := encodeTagValue(property, strings.TrimSpace(text))
		if property.Type == "" || !value.IsValid() {
			return // the tag belongs to another library
		}
		values = append(values, value)
	}
	property.Extra = map[string]any{outputEnumKeyword: values}
}
