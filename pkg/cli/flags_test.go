package cli

import (
	"strings"
	"testing"
)

func FuzzParseHeaders(f *testing.F) {
	for _, seed := range []string{"x-key: a, b:c", "Empty:", "Bearer secret", ": secret", "A: b\r\nC: secret", "Two words: secret"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		header, err := parseHeaders([]string{line})
		if err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("the error quotes the header: %v", err)
		}
		for name, values := range header {
			if name == "" || strings.ContainsAny(name, ": ") || strings.ContainsAny(name+values[0], "\r\n") {
				t.Errorf("%q gave %q", line, header)
			}
		}
	})
}
