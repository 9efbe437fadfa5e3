package collection

import (
	"fmt"
	"io"
	"reflect"
	"testing"

	"github.com/oriel/oriel/pkg/internal/testutil"
)

func TestMergePreservesOnlyUnknownMembers(t *testing.T) {
	for name, c := range map[string]struct{ stored, known, updated, expected string }{
		"nested":            {`{"a":{"b":1,"x":2}}`, `{"a":{"b":1}}`, `{"a":{"b":3}}`, `{"a":{"b":3,"x":2}}`},
		"removed map entry": {`{"a":{"x":1},"b":{"x":2}}`, `{"a":{},"b":{}}`, `{"b":{}}`, `{"b":{"x":2}}`},
		"cleared pointer":   {`{"a":{"x":1}}`, `{"a":{}}`, `{"a":null}`, `{"a":null}`},
		"reordered":         {`[{"a":1,"x":1},{"a":2,"x":2}]`, `[{"a":1},{"a":2}]`, `[{"a":2},{"a":1}]`, `[{"a":2,"x":2},{"a":1,"x":1}]`},
		"edited in place":   {`[{"a":1,"x":1},{"a":2,"x":2}]`, `[{"a":1},{"a":2}]`, `[{"a":1},{"a":9}]`, `[{"a":1,"x":1},{"a":9,"x":2}]`},
		"inserted":          {`[{"a":1,"x":1}]`, `[{"a":1}]`, `[{"a":0},{"a":1}]`, `[{"a":0},{"a":1,"x":1}]`},
		"edited and moved":  {`[{"id":1,"x":1}]`, `[{"id":1}]`, `[{"id":2},{"a":5,"id":1}]`, `[{"id":2},{"a":5,"id":1,"x":1}]`},
		"replaced by ID":    {`[{"id":1,"x":1}]`, `[{"id":1}]`, `[{"id":2}]`, `[{"id":2}]`},
	} {
		t.Run(name, func(t *testing.T) {
			merged, _ := merge([]byte(c.stored), []byte(c.known), []byte(c.updated))
			testutil.Equal(t, string(merged), c.expected)
		})
	}
}

func TestTypeThatJSONCannotStoreIsRejected(t *testing.T) {
	type node struct {
		Children []node
		Body     io.Reader
	}
	_, err := New("nodes", 0, reflect.TypeFor[node]())
	testutil.Contains(t, fmt.Sprint(err), "node.Body", "concrete type")
}
