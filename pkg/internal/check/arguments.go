package check

import (
	"encoding/json/jsontext"
	"slices"
	"strings"

	"github.com/oriel/oriel/pkg/internal/protocol"
)

// generateArguments builds arguments from the schema's examples, defaults and bounds.
// missingPaths lists the required arguments that have only a placeholder. Those must not reach
// the server, because they would only exercise the tool's error path.
func generateArguments(input jsontext.Value) (arguments jsontext.Value, missingPaths []string) {
	generator := valueGenerator{remainingNodes: 1000}
	value := generator.generateValue("", parseSchema(input))
	if _, isObject := value.(map[string]any); !isObject {
		value = map[string]any{}
	}
	return protocol.MustMarshal(value), slices.DeleteFunc(generator.missingPaths, func(path string) bool { return path == "" })
}

type valueGenerator struct {
	missingPaths []string
	// remainingNodes limits the expansion of a recursive schema.
	remainingNodes int
}

func (g *valueGenerator) generateValue(path string, original schema) any {
	s, _ := original.unwrap()
	for _, s := range []schema{original, s} {
		if value, found := s.getSuggestedValue(); found {
			return value
		}
	}
	g.remainingNodes--
	switch types := s.getDeclaredTypes(); {
	case g.remainingNodes < 0, s.keywords[protocol.UploadKeyword] != nil:
	case slices.Contains(types, "object"):
		object, required := map[string]any{}, s.getRequiredSet()
		for name, property := range s.iterateProperties() {
			if required[name] || len(property.getArray("examples")) > 0 {
				object[name] = g.generateValue(strings.TrimPrefix(path+"."+name, "."), property)
			}
		}
		return object
	case slices.Contains(types, "array"):
		return []any{g.generateValue(path, s.newChild(s.keywords["items"]))}
	case slices.Contains(types, "boolean"):
		return false
	case slices.Contains(types, "integer"), slices.Contains(types, "number"):
		// Zod sets every integer's minimum to -(2^53-1), which is not a useful sample.
		if minimum, isSet := s.keywords["minimum"].(float64); isSet && minimum > -1e15 {
			return minimum
		}
	}
	g.missingPaths = append(g.missingPaths, path)
	if slices.Contains(s.getDeclaredTypes(), "string") {
		return "example"
	}
	return 0
}

func (s schema) getSuggestedValue() (value any, found bool) {
	if examples := s.getArray("examples"); len(examples) > 0 {
		return examples[0], true
	}
	for _, keyword := range []string{"default", "const"} {
		if value, found := s.keywords[keyword]; found {
			return value, true
		}
	}
	if choices := s.getArray("enum"); len(choices) > 0 {
		return choices[0], true
	}
	return nil, false
}
