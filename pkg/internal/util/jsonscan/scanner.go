// Package jsonscan reads JSON in place, for the three steps whose time grows
// with a request's arguments: the Lambda event, the JSON-RPC message and the
// arguments themselves. It accepts what jsontext accepts with AllowInvalidUTF8,
// but copies no input and limits the nesting depth in the same pass.
// All other JSON goes through encoding/json/v2.
package jsonscan

import (
	"bytes"
	"errors"
)

// Errors that stop a Scanner.
var (
	errSyntax   = errors.New("invalid JSON")
	ErrMaxDepth = errors.New("JSON exceeds the maximum nesting depth")
)

// Scanner is a cursor in a JSON text. After an error it behaves as at the end
// of the input, so a caller checks Err once, after its loops have ended.
type Scanner struct {
	data           []byte
	offset         int
	remainingDepth int
	err            error
	// Buffer stores the most recent unescaped string. A caller may move it to another Scanner, to save an allocation.
	Buffer []byte
	// names is a stack of the member names in the objects being skipped.
	names [][]byte
	// match is the span of the value that Find is searching for.
	match Span
}

// Span is the range data[Start:End]. The zero Span means no value.
type Span struct{ Start, End int }

// New returns a scanner that allows maxDepth levels of nesting in data.
func New(data []byte, maxDepth int) Scanner { return Scanner{data: data, remainingDepth: maxDepth} }

// Find validates data as one JSON value, and returns the span of the value at a path of member names.
func Find(data []byte, maxDepth int, path ...string) (Span, error) {
	s := New(data, maxDepth)
	s.skipValue(path)
	if s.Offset() < len(data) {
		s.Stop(errSyntax)
	}
	return s.match, s.err
}

// Err returns the first error.
func (s *Scanner) Err() error { return s.err }

// Stop ends the scan with err, unless it has already failed.
func (s *Scanner) Stop(err error) {
	if s.err == nil {
		s.err = err
	}
	s.offset = len(s.data)
}

// Peek returns the first byte of the next token, or 0 at the end of the input.
func (s *Scanner) Peek() byte {
	for s.offset < len(s.data) {
		if c := s.data[s.offset]; !isWhitespace[c] {
			return c
		}
		s.offset++
	}
	return 0
}

var isWhitespace = [256]bool{' ': true, '\n': true, '\t': true, '\r': true}

// SkipPrefix consumes prefix if the unread input starts with it, and reports whether it does.
func (s *Scanner) SkipPrefix(prefix string) bool {
	end := s.offset + len(prefix)
	if end > len(s.data) || string(s.data[s.offset:end]) != prefix {
		return false
	}
	s.offset = end
	return true
}

// Offset returns the offset of the next token.
func (s *Scanner) Offset() int {
	s.Peek()
	return s.offset
}

// Unread returns the input from the next token on.
func (s *Scanner) Unread() []byte { return s.data[s.Offset():] }

// Next advances to the element at index of the array or object that ends with
// closingBracket, and reports whether it exists. For index 0, Peek must have
// returned the opening bracket.
func (s *Scanner) Next(index int, closingBracket byte) bool {
	if index == 0 {
		s.offset++
		s.remainingDepth--
		if s.remainingDepth < 0 {
			s.Stop(ErrMaxDepth)
		}
	}
	switch c := s.Peek(); {
	case c == closingBracket:
		s.offset++
		s.remainingDepth++
		return false
	case index == 0:
		return s.err == nil
	case c == ',':
		s.offset++
		return true
	}
	s.Stop(errSyntax)
	return false
}

// ReadName reads a member name and its colon. Later reads do not overwrite the result.
func (s *Scanner) ReadName() []byte {
	name, isASCII, isBuffered := s.readString()
	if isBuffered {
		name = bytes.Clone(name)
	}
	if !isASCII {
		name = replaceInvalidUTF8(name)
	}
	if s.Peek() != ':' {
		s.Stop(errSyntax)
		return nil
	}
	s.offset++
	return name
}

// ReadValue validates the next value and returns it as a slice of the input.
func (s *Scanner) ReadValue() []byte {
	start := s.Offset()
	s.skipValue(nil)
	return s.data[start:s.offset]
}

// skipValue validates one value, and records the span at a non-empty path within it.
func (s *Scanner) skipValue(path []string) {
	switch s.Peek() {
	case '"':
		s.skipString()
	case '{':
		s.skipObject(path)
	case '[':
		for index := 0; s.Next(index, ']'); index++ {
			s.skipValue(nil)
		}
	case 't':
		s.skipLiteral("true")
	case 'f':
		s.skipLiteral("false")
	case 'n':
		s.skipLiteral("null")
	default:
		s.ReadNumber()
	}
}

// maxLinearNames is the member count above which duplicates are detected with a map.
const maxLinearNames = 16

func (s *Scanner) skipObject(path []string) {
	stackBase := len(s.names)
	var overflowNames map[string]struct{}
	for index := 0; s.Next(index, '}'); index++ {
		name := s.ReadName()
		for _, previous := range s.names[stackBase:] {
			if bytes.Equal(previous, name) {
				s.Stop(errSyntax)
			}
		}
		if index < maxLinearNames {
			s.names = append(s.names, name)
		} else {
			if overflowNames == nil {
				overflowNames = map[string]struct{}{}
			}
			overflowNames[string(name)] = struct{}{}
			if maxLinearNames+len(overflowNames) <= index {
				s.Stop(errSyntax)
			}
		}
		if len(path) == 0 || path[0] != string(name) {
			s.skipValue(nil)
			continue
		}
		start := s.Offset()
		s.skipValue(path[1:])
		if len(path) == 1 {
			s.match = Span{start, s.offset}
		}
	}
	s.names = s.names[:stackBase]
}

func (s *Scanner) skipLiteral(literal string) {
	if !s.SkipPrefix(literal) {
		s.Stop(errSyntax)
	}
}
