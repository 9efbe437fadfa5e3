package schema

import (
	"bytes"
	"encoding/json/v2"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/util/jsonscan"
)

var (
	errMaxDepth  = fmt.Errorf("the arguments nest more than %d levels deep; flatten them", protocol.MaxDepth)
	errMaxMemory = fmt.Errorf("the decoded arguments exceed the limit of %d MiB; send fewer items in each call", protocol.MaxDecodedBytes>>20)
	errMaxErrors = errors.New("further errors omitted")
)

var stringBuffers = sync.Pool{New: func() any { return new([]byte) }}

// decoder validates JSON and stores it in a Go value in one pass. It applies
// defaults and coerces unambiguous input: a placeholder for an absent optional
// property, 3.0 for 3, and a non-string value encoded in a string. It reports
// several errors with their paths, so that a model can correct them in one retry.
type decoder struct {
	scanner jsonscan.Scanner
	path    []pathSegment
	// isPresent is a stack with one entry for each member of each open object.
	isPresent      []bool
	allocatedBytes int
	stringBlock    strings.Builder
	// coercionCount counts the differences between the input and the decoded value.
	coercionCount int

	messages []string
	// While isSpeculative is set, an error only sets hasSpeculationFailed.
	isSpeculative, hasSpeculationFailed bool
}

// decodeDocument decodes a complete JSON text that has no duplicate names.
func (d *decoder) decodeDocument(text []byte, p *plan, target reflect.Value) error {
	buffer := stringBuffers.Get().(*[]byte)
	d.scanner = jsonscan.New(text, protocol.MaxDepth)
	d.scanner.Buffer = *buffer
	d.decodeValue(p, target)
	*buffer = d.scanner.Buffer
	stringBuffers.Put(buffer)
	switch err := d.scanner.Err(); {
	case errors.Is(err, jsonscan.ErrMaxDepth):
		return errMaxDepth
	case err != nil && len(d.messages) == 0:
		return err
	case len(d.messages) > 0:
		return errors.New(strings.Join(d.messages, "; "))
	}
	return nil
}

// decodeNested decodes text, a default or the content of a string, as the current value.
func (d *decoder) decodeNested(text []byte, p *plan, target reflect.Value) {
	d.coercionCount++
	outer := d.scanner
	d.scanner = jsonscan.New(text, protocol.MaxDepth-len(d.path))
	d.decodeValue(p, target)
	if err := d.scanner.Err(); err != nil {
		outer.Stop(err)
	}
	d.scanner = outer
}

func (d *decoder) decodeValue(p *plan, target reflect.Value) {
	first := d.scanner.Peek()
	switch kind := target.Kind(); {
	case first == 'n' && p.kinds&kindNull != 0 && !p.isOpaque:
		d.scanner.ReadValue()
	case kind == reflect.Pointer:
		if d.reserve(int(p.goType.Elem().Size())) {
			target.Set(reflect.New(p.goType.Elem()))
			d.decodeValue(p.element, target.Elem())
		}
	case p.isOpaque:
		d.decodeOpaque(p, target)
	case first == '"':
		d.decodeString(p, target)
	case first == '{' && p.kinds&kindObject != 0 && (kind == reflect.Struct || kind == reflect.Map):
		d.decodeObject(p, target)
	case first == '[' && p.kinds&kindArray != 0 && (kind == reflect.Slice || kind == reflect.Array):
		d.decodeArray(p, target)
	case first == '{' && p.kinds&kindObject != 0 && kind == reflect.Interface:
		d.decodeInterface(p.object, target)
	case first == '[' && p.kinds&kindArray != 0 && kind == reflect.Interface:
		d.decodeInterface(p.array, target)
	case (first == 't' || first == 'f') && p.kinds&kindBoolean != 0 && (kind == reflect.Bool || kind == reflect.Interface):
		d.scanner.ReadValue()
		if kind == reflect.Bool {
			target.SetBool(first == 't')
		} else {
			target.Set(reflect.ValueOf(first == 't'))
		}
	case first == '-' || '0' <= first && first <= '9':
		d.decodeNumber(p, target)
	default:
		d.reportMismatch(d.scanner.ReadValue(), p)
	}
}

func (d *decoder) decodeInterface(p *plan, target reflect.Value) {
	value := reflect.New(p.goType).Elem()
	d.decodeValue(p, value)
	if p.goType.Kind() == reflect.Slice {
		d.reserve(int(p.goType.Size()))
	}
	target.Set(value)
}

// decodeOpaque validates a value and passes it to encoding/json.
func (d *decoder) decodeOpaque(p *plan, target reflect.Value) {
	text, isValid := d.readValidated(p)
	if !isValid {
		return
	}
	estimatedBytes := len(text)
	if p.elementSize > 0 && (text[0] == '{' || text[0] == '[') {
		objectCount := bytes.Count(text, []byte("{")) + bytes.Count(text, []byte("null"))
		estimatedBytes += 2 * objectCount * p.elementSize // a slice's capacity is up to twice its length
	}
	if d.reserve(estimatedBytes) {
		d.unmarshal(text, target, p.isQuoted)
	}
}

// readValidated returns the next value, after any coercion.
func (d *decoder) readValidated(p *plan) (text []byte, isValid bool) {
	if p.element == nil {
		text = d.scanner.ReadValue()
		if string(text) == "null" && p.kinds&kindNull == 0 {
			d.reportMismatch(text, p)
			return nil, false
		}
		return text, d.scanner.Err() == nil
	}
	unread := d.scanner.Unread()
	errorCount := len(d.messages)
	coercionCount := d.coercionCount
	var value any
	d.decodeValue(p.element, reflect.ValueOf(&value).Elem())
	switch {
	case len(d.messages) > errorCount || d.hasSpeculationFailed || d.scanner.Err() != nil:
		return nil, false
	case d.coercionCount > coercionCount:
		return protocol.MustMarshal(value), true
	}
	return unread[:len(unread)-len(d.scanner.Unread())], true
}

func (d *decoder) unmarshal(text []byte, target reflect.Value, isQuoted bool) {
	err := protocol.Unmarshal(text, target.Addr().Interface(), json.StringifyNumbers(isQuoted))
	if semanticError, ok := errors.AsType[*json.SemanticError](err); ok && semanticError.Err != nil && semanticError.JSONPointer == "" {
		err = semanticError.Err
	}
	if err != nil {
		d.reportInvalid(target.Type(), err)
	}
}

// reserve counts an allocation, and stops the decoder if the total exceeds the limit.
func (d *decoder) reserve(byteCount int) bool {
	d.allocatedBytes += byteCount
	if d.allocatedBytes > protocol.MaxDecodedBytes {
		d.scanner.Stop(errMaxMemory)
		return false
	}
	return true
}
