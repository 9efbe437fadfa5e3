package fakeedge_test

import (
	"encoding/json/v2"
	"strings"
	"testing"

	"github.com/oriel/oriel/pkg/internal/contract/edge"
	"github.com/oriel/oriel/pkg/internal/devstack/fakeedge"
)

func FuzzExtractMethod(f *testing.F) {
	for _, seed := range []string{`{"method":"ping"}`, `{"params":{"method":"a"},"m\u0065thod":"b"}`, `{"method":1}`, `[{"method":"a"}]`, `{"method`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		actual := fakeedge.ExtractMethod(strings.NewReader(body))
		var decodedBody map[string]any
		if len(body) > edge.InspectedBytes || json.Unmarshal([]byte(body), &decodedBody) != nil {
			return
		}
		if expected, _ := decodedBody["method"].(string); actual != expected {
			t.Errorf("actual %q, expected %q", actual, expected)
		}
	})
}
