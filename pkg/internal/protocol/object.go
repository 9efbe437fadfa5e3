package protocol

import (
	"encoding/json/jsontext"
	"fmt"
	"slices"
)

// Object is a JSON object whose values are already encoded. Responses are
// assembled from Objects, so that a large value is encoded once and never scanned again.
type Object []Member

// Member is one name and value of an Object.
type Member struct {
	Name  string
	Value jsontext.Value
	// Item, in place of Value, makes the member an array of that one object,
	// without copying its values.
	Item Object
}

// With returns the object with one more member, without modifying o.
func (o Object) With(name string, value jsontext.Value) Object {
	return append(slices.Clip(o), Member{Name: name, Value: value})
}

// Get returns the named member's value, or nil.
func (o Object) Get(name string) jsontext.Value {
	for _, member := range o {
		if member.Name == name {
			return member.Value
		}
	}
	return nil
}

// size returns the length of the encoded object, if its names need no escapes.
func (o Object) size() int {
	size := len("{}")
	for _, member := range o {
		size += len(member.Name) + len(`"":,`) + len(member.Value)
		if member.Item != nil {
			size += len("[]") + member.Item.size()
		}
	}
	return size
}

// Encode returns the object as JSON.
func (o Object) Encode() jsontext.Value { return o.appendTo(make([]byte, 0, o.size())) }

// appendTo appends the object as JSON.
func (o Object) appendTo(dst []byte) []byte {
	dst = append(dst, '{')
	for i, member := range o {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst, _ = jsontext.AppendQuote(dst, member.Name)
		dst = append(append(dst, ':'), member.Value...)
		if member.Item != nil {
			dst = append(member.Item.appendTo(append(dst, '[')), ']')
		}
	}
	return append(dst, '}')
}

// MarshalJSON implements json.Marshaler.
func (o Object) MarshalJSON() ([]byte, error) { return o.Encode(), nil }

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (o *Object) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if token, err := decoder.ReadToken(); err != nil {
		return err
	} else if token.Kind() != '{' {
		return fmt.Errorf("got a JSON %s, expected an object", token.Kind())
	}
	for decoder.PeekKind() != '}' {
		token, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		name := token.String()
		value, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		*o = append(*o, Member{Name: name, Value: value.Clone()})
	}
	_, err := decoder.ReadToken()
	return err
}

// Array joins encoded values.
func Array(values ...jsontext.Value) jsontext.Value {
	size := len("[]")
	for _, value := range values {
		size += len(value) + len(",")
	}
	array := append(make(jsontext.Value, 0, size), '[')
	for i, value := range values {
		if i > 0 {
			array = append(array, ',')
		}
		array = append(array, value...)
	}
	return append(array, ']')
}
