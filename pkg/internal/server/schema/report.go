package schema

import (
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"reflect"
	"strings"

	"github.com/oriel/oriel/pkg/internal/protocol"
)

const maxErrorCount = 10

// pathSegment is a member's name or, if name is nil, an item's index.
type pathSegment struct {
	name  []byte
	index int
}

func (d *decoder) reportMismatch(actual jsontext.Value, p *plan) {
	if d.isSpeculative {
		d.hasSpeculationFailed = true
		return
	}
	s := p.schema
	expected := &Schema{
		Type: s.Type, Types: s.Types, AnyOf: s.AnyOf, OneOf: s.OneOf, Enum: s.Enum, Pattern: s.Pattern, Format: s.Format,
		Minimum: s.Minimum, Maximum: s.Maximum, MinLength: s.MinLength, MaxLength: s.MaxLength, MinItems: s.MinItems, MaxItems: s.MaxItems,
	}
	if reflect.ValueOf(*expected).IsZero() {
		d.report("got %.80s, expected a value of the Go type %s", []byte(actual), p.goType)
		return
	}
	d.report("got %.80s, expected %s", []byte(actual), []byte(protocol.MustMarshal(expected)))
}

func (d *decoder) reportInvalid(goType reflect.Type, cause error) {
	d.report("not a valid %s: %.200v", goType, cause)
}

func (d *decoder) report(format string, args ...any) {
	if d.isSpeculative {
		d.hasSpeculationFailed = true
		return
	}
	if d.scanner.Err() != nil {
		return
	}
	var path []byte
	for _, segment := range d.path {
		if segment.name == nil {
			path = fmt.Appendf(path, "[%d]", segment.index)
		} else {
			path = fmt.Appendf(path, ".%.200s", segment.name)
		}
	}
	location := cmp.Or(strings.TrimPrefix(string(path), "."), "value")
	d.messages = append(d.messages, fmt.Sprintf("%.200s: ", location)+fmt.Sprintf(format, args...))
	if len(d.messages) == maxErrorCount {
		d.scanner.Stop(errMaxErrors)
	}
}
