package collection

import (
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"reflect"
	"strings"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/table"
)

// Unlike in a response, invalid UTF-8 is an error: replacing it would corrupt the value.
var jsonOptions = json.JoinOptions(
	json.Deterministic(true),
	jsonv1.OmitEmptyWithLegacySemantics(true),
	jsonv1.FormatDurationAsNano(true),
)

func encodeValue(value any) (jsontext.Value, error) { return json.Marshal(value, jsonOptions) }

func (c *Collection) decodeValue(item table.Item) (any, error) {
	value := reflect.New(c.valueType).Interface()
	if err := json.Unmarshal(item.Value, value, jsonOptions); err != nil {
		return nil, fmt.Errorf("the stored item %s is not a valid %s; to change a field's type, give it a new JSON name, or delete the item: %w",
			protocol.Excerpt(item.Key), c.valueType, err)
	}
	return value, nil
}

// identifySchema returns a digest that changes whenever a field of root, at any
// depth, is added, removed, renamed or retyped.
func identifySchema(root reflect.Type) (string, error) {
	var description strings.Builder
	indexes := map[reflect.Type]int{}
	var describe func(reflect.Type, string) error
	describe = func(t reflect.Type, path string) error {
		if index, isVisited := indexes[t]; isVisited {
			fmt.Fprintf(&description, "#%d;", index)
			return nil
		}
		indexes[t] = len(indexes)
		fmt.Fprintf(&description, "%s(", t.Kind())
		defer description.WriteString(")")
		switch t.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
			return describe(t.Elem(), path)
		case reflect.Struct:
			for field := range t.Fields() {
				tag := field.Tag.Get("json")
				if tag == "-" || !field.IsExported() && !field.Anonymous {
					continue
				}
				fmt.Fprintf(&description, "%s%q", field.Name, tag)
				if err := describe(field.Type, path+"."+field.Name); err != nil && !hasUnmarshaler(t) {
					return err
				}
			}
		case reflect.Chan, reflect.Func, reflect.Complex64, reflect.Complex128, reflect.UnsafePointer:
			return fmt.Errorf(`%s has type %s, which JSON cannot store; tag it json:"-" or change its type`, path, t)
		case reflect.Interface:
			if t.NumMethod() > 0 {
				return fmt.Errorf("%s has the interface type %s, which cannot be decoded; use a concrete type", path, t)
			}
		}
		return nil
	}
	err := describe(root, root.String())
	return protocol.Digest(nil, description.String())[:16], err
}

func hasUnmarshaler(t reflect.Type) bool {
	pointer := reflect.PointerTo(t)
	return pointer.Implements(reflect.TypeFor[json.Unmarshaler]()) || pointer.Implements(reflect.TypeFor[json.UnmarshalerFrom]())
}
