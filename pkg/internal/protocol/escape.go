package protocol

import (
	"bytes"
	"encoding/json/jsontext"
	"slices"
	"sync"
)

// escapes maps each byte of encoded JSON or an event stream that a JSON string must escape to the
// character after the backslash.
var escapes = [256]byte{'"': '"', '\\': '\\', '\n': 'n', '\r': 'r', '\t': 't'}

// AppendEscaped appends data as the body of an API Gateway proxy response, which is a JSON string, without
// its quotes. It accepts only the dispatcher's output. That is valid UTF-8 with many quotes, for which a
// general JSON encoder takes twice as long.
func AppendEscaped(dst, data []byte) []byte {
	length := len(dst)
	dst = slices.Grow(dst, 2*len(data))[:length+2*len(data)]
	for _, c := range data {
		escapeCharacter := escapes[c]
		width := 1
		if escapeCharacter != 0 {
			c = '\\'
			width = 2
		}
		dst[length], dst[length+1] = c, escapeCharacter
		length += width
	}
	return dst[:length]
}

// ResponseSize returns the size of value after [AppendEscaped].
func ResponseSize(value []byte) int {
	return len(value) + bytes.Count(value, []byte(`"`)) + bytes.Count(value, []byte(`\`))
}

// Constant is a large value that many responses contain, such as a view's HTML.
type Constant struct {
	Value jsontext.Value
	// Escaped returns Value after [AppendEscaped], which it calls once.
	Escaped func() []byte
}

// NewConstant returns a Constant for value, which must not be modified afterwards.
func NewConstant(value jsontext.Value) *Constant {
	return &Constant{Value: value, Escaped: sync.OnceValue(func() []byte { return AppendEscaped(nil, value) })}
}

// Cut returns the bytes of response around c.Value. It searches for only the start of the value, because
// bytes.Cut would hash all of it.
func (c *Constant) Cut(response []byte) (before, after []byte, found bool) {
	const prefixBytes = 32
	start := bytes.Index(response, c.Value[:min(len(c.Value), prefixBytes)])
	if start < 0 {
		return nil, nil, false
	}
	after, found = bytes.CutPrefix(response[start:], c.Value)
	return response[:start], after, found
}

// ConstantWriter is a response writer that escapes its input.
type ConstantWriter interface {
	// WriteConstant has the effect of writing constant.Value.
	WriteConstant(constant *Constant)
}
