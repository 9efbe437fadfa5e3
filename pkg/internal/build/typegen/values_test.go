package typegen_test

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/schema"
)

var leaves = map[reflect.Type]*rapid.Generator[any]{
	reflect.TypeFor[string]():    rapid.String().AsAny(),
	reflect.TypeFor[bool]():      rapid.Bool().AsAny(),
	reflect.TypeFor[int64]():     rapid.Int64().AsAny(),
	reflect.TypeFor[uint8]():     rapid.Uint8().AsAny(),
	reflect.TypeFor[float64]():   rapid.Float64Range(-1e300, 1e300).AsAny(),
	reflect.TypeFor[time.Time](): rapid.Map(rapid.Int64Range(0, 1<<33), func(s int64) time.Time { return time.Unix(s, 0).UTC() }).AsAny(),
	reflect.TypeFor[any]():       rapid.SampledFrom([]any{"text", 1.5, []int{1}, map[string]bool{"a": true}}),
}

func drawType(t *rapid.T, depth int) reflect.Type {
	simple := []any{"", false, int64(0), uint8(0), 0.0, time.Time{}}
	switch kind := rapid.IntRange(0, 7).Draw(t, "kind"); {
	case depth == 0 || kind == 0:
		return reflect.TypeOf(rapid.SampledFrom(simple).Draw(t, "leaf"))
	case kind == 1:
		return reflect.TypeFor[any]()
	case kind == 2:
		return reflect.PointerTo(drawType(t, depth-1))
	case kind == 3:
		return reflect.SliceOf(drawType(t, depth-1))
	case kind == 4:
		return reflect.ArrayOf(2, drawType(t, depth-1))
	case kind == 5:
		return reflect.MapOf(reflect.TypeOf(rapid.SampledFrom([]any{"", int64(0)}).Draw(t, "key")), drawType(t, depth-1))
	}
	var fields []reflect.StructField
	for i := range rapid.IntRange(0, 4).Draw(t, "fields") {
		field := reflect.StructField{Name: fmt.Sprint("F", i), Type: drawType(t, depth-1)}
		options := []string{"", ",omitempty", ",omitzero"}
		if field.Type == reflect.TypeFor[int64]() {
			options = append(options, ",string")
		}
		field.Tag = reflect.StructTag(fmt.Sprintf(`json:"f-%d%s"`, i, rapid.SampledFrom(options).Draw(t, "option")))
		fields = append(fields, field)
	}
	return reflect.StructOf(fields)
}

func fillValue(t *rapid.T, value reflect.Value) {
	if rapid.IntRange(0, 4).Draw(t, "zero") == 0 {
		return
	}
	if leaf := leaves[value.Type()]; leaf != nil {
		value.Set(reflect.ValueOf(leaf.Draw(t, "value")))
		return
	}
	drawValue := func(valueType reflect.Type) reflect.Value {
		part := reflect.New(valueType).Elem()
		fillValue(t, part)
		return part
	}
	switch kind := value.Type(); kind.Kind() {
	case reflect.Pointer:
		value.Set(drawValue(kind.Elem()).Addr())
	case reflect.Slice:
		value.Set(reflect.Append(value, drawValue(kind.Elem()), drawValue(kind.Elem())))
	case reflect.Array:
		fillValue(t, value.Index(0))
	case reflect.Map:
		value.Set(reflect.MakeMap(kind))
		value.SetMapIndex(drawValue(kind.Key()), drawValue(kind.Elem()))
	default:
		for _, field := range value.Fields() {
			fillValue(t, field)
		}
	}
}

func TestGoValueMatchesItsSchemaAndGeneratedType(t *testing.T) {
	var app declaration.App
	var view strings.Builder
	view.WriteString(`import type { Tools } from "oriel";`)
	rapid.Check(t, func(t *rapid.T) {
		kind := reflect.StructOf([]reflect.StructField{{Name: "Value", Type: drawType(t, 4)}})
		value := reflect.New(kind)
		fillValue(t, value.Elem().Field(0))
		output, err := new(schema.Cache).Output(kind)
		if err != nil {
			t.Fatal(err)
		}
		encoded, _, err := output.Encode(value.Interface())
		if err != nil {
			t.Fatal(err)
		}
		if err := validateJSON(output.Public(), encoded); err != nil {
			t.Fatalf("%s does not match %s: %v", encoded, output.Public(), err)
		}
		name := fmt.Sprint("case", len(app.Tools))
		app.Tools = append(app.Tools, declaration.Tool{Name: name, Output: output.Public()})
		fmt.Fprintf(&view, "\nexport const %s: Tools[%[1]q]['output'] = %s;", name, encoded)
	})
	if diagnostics := runTypeScript(t, &app, view.String()); diagnostics != "" {
		t.Error(diagnostics)
	}
}

func TestEncodersProduceIdenticalJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := reflect.New(drawType(t, 5))
		fillValue(t, value.Elem())
		actual, actualErr := protocol.MarshalOutput(value.Interface())
		expected, expectedErr := protocol.Marshal(value.Interface())
		if string(actual) != string(expected) || actualErr != nil || expectedErr != nil {
			t.Fatalf("%s: actual %s (%v), expected %s (%v)", value.Type(), actual, actualErr, expected, expectedErr)
		}
	})
}

func validateJSON(published, encoded jsontext.Value) error {
	var parsed schema.Schema
	var value any
	if err := errors.Join(protocol.Unmarshal(published, &parsed), protocol.Unmarshal(encoded, &value)); err != nil {
		return err
	}
	resolved, err := parsed.Resolve(nil)
	if err != nil {
		return err
	}
	return resolved.Validate(value)
}
