package schema

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

// Input validates arguments against a schema and decodes them into one Go type.
type Input struct {
	// Schema is the schema that clients receive, with patterns in ECMA-262 syntax.
	Schema *Schema
	// JSON returns Schema, encoded.
	JSON func() jsontext.Value

	// The plans are built on first use, to keep start-up short.
	getPlan, getUntypedPlan func() *plan
	// validator is set if the author wrote part of the schema, which may then use any keyword.
	validator *jsonschema.Resolved
}

// deriveInput derives the schema of a handler's arguments from a struct or a map.
func deriveInput(goType reflect.Type) (*Input, error) {
	d := newDeriver(true)
	derived, err := d.derive(goType)
	if err != nil {
		return nil, err
	}
	root := d.root(derived)
	if root.Type != "object" {
		return nil, fmt.Errorf("arguments are a JSON object, which %s is not; use a struct, or struct{} for none", goType)
	}
	return newInput(root, goType, d.advisory, d.hasCustomSchema)
}

// ParseInput parses a schema that the author wrote for arguments of type goType.
func ParseInput(text string, goType reflect.Type) (*Input, error) {
	root, err := parseSchema([]byte(text))
	if err != nil {
		return nil, err
	}
	if root.Type != "object" {
		return nil, errors.New(`the schema must have "type":"object"`)
	}
	checker := compatibilityChecker{root: root, visited: map[planKey]bool{}}
	if err := checker.checkType(root, goType); err != nil {
		return nil, fmt.Errorf("the schema disagrees with the input type %s: %w", goType, err)
	}
	return newInput(root, goType, nil, true)
}

func newInput(root *Schema, goType reflect.Type, advisory map[*Schema]bool, needsValidator bool) (input *Input, err error) {
	if root.Properties == nil {
		root.Properties = map[string]*Schema{} // OpenAI rejects a schema without properties
	}
	buildOnce := func(goType reflect.Type) func() *plan {
		return sync.OnceValue(func() *plan {
			builder := planner{root: root, advisory: advisory, plans: map[planKey]*plan{}}
			return builder.buildPlan(root, goType, false)
		})
	}
	input = &Input{Schema: root, getPlan: buildOnce(goType), getUntypedPlan: buildOnce(anyType)}
	if needsValidator {
		input.validator, err = newValidator(root)
		if err != nil {
			return nil, err
		}
	}
	if needsValidator || hasPattern(root) {
		input.Schema = root.CloneSchemas()
		err = translatePatterns(input.Schema)
	}
	input.JSON = encodeOnce(input.Schema)
	return input, err
}

// Decode validates arguments and stores them in target, a pointer to the Input's Go type.
func (in *Input) Decode(arguments jsontext.Value, target any) error {
	if kind := arguments.Kind(); kind == 0 || kind == 'n' {
		arguments = jsontext.Value("{}")
	}
	value := reflect.ValueOf(target).Elem()
	value.SetZero()
	d := new(decoder)
	err := d.decodeDocument(arguments, in.getPlan(), value)
	if err != nil || in.validator == nil {
		return err
	}
	untyped := value.Interface()
	if _, isUntyped := untyped.(map[string]any); !isUntyped {
		untyped = nil
		if err := d.decodeDocument(arguments, in.getUntypedPlan(), reflect.ValueOf(&untyped).Elem()); err != nil {
			return err
		}
	}
	if err := in.validator.Validate(untyped); err != nil {
		return fmt.Errorf("%.500s", err.Error())
	}
	return nil
}

// decodeUntyped validates text against a schema without definitions, and returns its value.
func decodeUntyped(text []byte, schema *Schema) (value any, err error) {
	builder := planner{root: schema, plans: map[planKey]*plan{}}
	err = new(decoder).decodeDocument(text, builder.buildPlan(schema, anyType, false), reflect.ValueOf(&value).Elem())
	return value, err
}

// HasCustomSchema reports whether the author, or a type's JSONSchema method, wrote part of the schema.
func (in *Input) HasCustomSchema() bool { return in.validator != nil }
