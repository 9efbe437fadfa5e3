package protocol

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"slices"
)

// Result is a method's result, independent of the protocol revision.
type Result struct {
	// Type is a modern result's resultType; empty means "complete".
	Type   string `json:"type,omitempty"`
	Fields Object `json:"fields"`
	Meta   Object `json:"meta,omitempty"`
	// Constant, if set, is one of the values in Fields.
	Constant *Constant `json:"-"`
}

// TextResult returns a tool result that contains one text block.
func TextResult(text string) Result {
	return Result{Fields: Object{{Name: "content", Value: Array(TextBlock(text))}}}
}

// ErrorResult returns a tool result with isError and a message for the model.
func ErrorResult(text string) Result {
	return Result{Fields: TextResult(text).Fields.With("isError", jsontext.Value("true"))}
}

// TextBlock encodes a text content block.
func TextBlock(text string) jsontext.Value {
	return Object{{Name: "type", Value: jsontext.Value(`"text"`)}, {Name: "text", Value: Quote(text)}}.Encode()
}

// WithTextBlockMeta returns the result with a _meta entry in its first block, if that is a [TextBlock]. A
// cached or stored result is already encoded, so the entry is inserted without decoding it.
func (r Result) WithTextBlockMeta(key string, value jsontext.Value) Result {
	r.Fields = slices.Clone(r.Fields)
	for i, field := range r.Fields {
		if field.Name == "content" && bytes.HasPrefix(field.Value, []byte(`[{"type":"text",`)) {
			meta := Object{{Name: key, Value: value}}.Encode()
			r.Fields[i].Value = slices.Concat([]byte(`[{"_meta":`), meta, []byte(","), field.Value[len("[{"):])
		}
	}
	return r
}

// IsError reports whether a tool's result is a failure.
func (r Result) IsError() bool { return r.Fields.Get("isError") != nil }

// Size returns the approximate encoded size in bytes.
func (r Result) Size() int { return r.Fields.size() + r.Meta.size() }

// Object returns the result in the format of the revision version.
func (r Result) Object(version string) Object {
	object := r.Fields
	if version >= Modern {
		object = object.With("resultType", Quote(cmp.Or(r.Type, "complete")))
	}
	if len(r.Meta) > 0 {
		object = object.With("_meta", r.Meta.Encode())
	}
	return object
}

// Response is the JSON-RPC response to one request: Result, unless there is an Error.
type Response struct {
	ID     jsontext.Value
	Result Object
	Error  *Error
	// OmitsNullID omits the id member when ID is nil.
	OmitsNullID bool
}

// Append appends the response as JSON.
func (r Response) Append(dst []byte) []byte {
	dst = append(slices.Grow(dst, r.Result.size()+len(r.ID)+64), `{"jsonrpc":"2.0"`...)
	if r.ID != nil {
		dst = append(dst, `,"id":`...)
	} else if !r.OmitsNullID {
		dst = append(dst, `,"id":null`...)
	}
	// A response with invalid UTF-8 would be returned in base64, which clients do not decode.
	dst = append(dst, bytes.ToValidUTF8(r.ID, []byte("\uFFFD"))...)
	if r.Error != nil {
		dst = append(append(dst, `,"error":`...), MustMarshal(r.Error)...)
	} else {
		dst = r.Result.appendTo(append(dst, `,"result":`...))
	}
	return append(dst, '}')
}

// Notification encodes a message that expects no response.
func Notification(method string, params any) []byte {
	return Object{{Name: "jsonrpc", Value: Quote("2.0")}, {Name: "method", Value: Quote(method)}, {Name: "params", Value: MustMarshal(params)}}.Encode()
}
