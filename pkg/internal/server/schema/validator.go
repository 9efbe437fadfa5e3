package schema

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/oriel/oriel/pkg/internal/protocol"
)

func parseSchema(text []byte) (*Schema, error) {
	root := new(Schema)
	if err := protocol.Unmarshal(text, root); err != nil {
		return nil, fmt.Errorf("not a JSON Schema: %w", err)
	}
	return root, visitSchemas(root, func(schema *Schema) error {
		constants := schema.Enum
		if schema.Const != nil {
			constants = append(slices.Clip(constants), *schema.Const)
		}
		for _, constant := range constants {
			if number, isNumber := constant.(float64); isNumber && math.Abs(number) > maxSafeInteger {
				return fmt.Errorf("the enum or const value %.0f is above 2^53 and would be rounded; use a string", number)
			}
		}
		return nil
	})
}

// newValidator returns a validator that also enforces the format keyword.
func newValidator(root *Schema) (*jsonschema.Resolved, error) {
	root = root.CloneSchemas()
	err := visitSchemas(root, func(schema *Schema) error {
		if schema.Format == "" || getSchemaKinds(root, schema, 0)&kindString == 0 {
			return nil
		}
		schema.AllOf = append(schema.AllOf, &Schema{Pattern: formatPatterns[schema.Format]})
		return validateFormat(schema.Format)
	})
	if err != nil {
		return nil, err
	}
	return root.Resolve(nil)
}

// hasPattern reports whether a derived schema contains a pattern.
func hasPattern(schema *Schema) bool {
	if schema == nil {
		return false
	}
	for _, children := range []map[string]*Schema{schema.Properties, schema.Defs} {
		for _, child := range children {
			if hasPattern(child) {
				return true
			}
		}
	}
	return schema.Pattern != "" || hasPattern(schema.Items) || hasPattern(schema.AdditionalProperties)
}

// visitSchemas calls visit on each subschema of schema, and then on schema.
func visitSchemas(schema *Schema, visit func(*Schema) error) error {
	if schema == nil {
		return nil
	}
	var children []*Schema
	for _, field := range reflect.ValueOf(schema).Elem().Fields() {
		switch value := field.Addr().Interface().(type) {
		case **Schema:
			children = append(children, *value)
		case *[]*Schema:
			children = append(children, *value...)
		case *map[string]*Schema:
			for _, child := range *value {
				children = append(children, child)
			}
		}
	}
	for _, child := range children {
		if err := visitSchemas(child, visit); err != nil {
			return err
		}
	}
	return visit(schema)
}
