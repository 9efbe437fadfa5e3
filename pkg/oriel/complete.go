package oriel

import (
	"context"
	"fmt"
	"strings"

	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/server/schema"
)

// Completers suggest values while a user types, by the name of their argument.
// Each receives the current prefix and the other arguments. An argument with an
// enum is completed automatically.
type Completers map[string]func(ctx context.Context, prefix string, arguments map[string]string) ([]string, error)

func addEnumCompleters(c Completers, input *schema.Input) (server.Completers, error) {
	completers := server.Completers{}
	for name, property := range input.Schema.Properties {
		completers[name] = enumValues(property.Enum).complete
	}
	for name, complete := range c {
		if completers[name] == nil {
			return nil, fmt.Errorf("its Complete names %q, which is not one of its arguments %q", name, input.Schema.PropertyOrder)
		}
		completers[name] = complete
	}
	return completers, nil
}

type enumValues []any

func (c enumValues) complete(_ context.Context, prefix string, _ map[string]string) (matches []string, _ error) {
	for _, value := range c {
		if text := fmt.Sprint(value); strings.HasPrefix(strings.ToLower(text), strings.ToLower(prefix)) {
			matches = append(matches, text)
		}
	}
	return matches, nil
}
