package oriel

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"

	"github.com/oriel/oriel/pkg/internal/server/schema"
)

// Entrypoints let the user open a tool's view from the host's own interface, without the model.
// They are in the MCP Apps draft and in ChatGPT's extensions; other hosts ignore them.
type Entrypoints struct {
	// Global lists the view in the host's navigation. The host calls the tool with no arguments.
	Global bool
	// Thread offers the view as a tab in each conversation. The host calls the tool with no arguments.
	Thread bool
	// Links are URL patterns such as "https://docs.example.com/doc/*". When the user clicks a
	// matching link, ChatGPT's desktop app calls the tool with the link as the argument "url".
	Links []string
}

// entrypoint is an entry of _meta.ui.entrypoints.
type entrypoint struct {
	Type     string   `json:"type"`
	Patterns []string `json:"patterns,omitempty"`
}

// linkPatternSyntax matches an HTTP URL pattern with a fully qualified hostname, which may start with "*.".
const linkPatternSyntax = `^https?://(\*\.)?([a-zA-Z0-9-]+\.)+[a-zA-Z][a-zA-Z0-9-]*(:\d+)?(/|$)`

// checkEntrypoints verifies that a host can call the tool, whose schema is input, with each entrypoint's arguments.
func checkEntrypoints(e Entrypoints, view View, input *schema.Schema) error {
	if e.listForOpenAI() == nil {
		return nil
	}
	if reflect.ValueOf(view).IsZero() {
		return errors.New("it has Entrypoints but no View to open; set View")
	}
	if (e.Global || e.Thread) && len(input.Required) > 0 {
		return fmt.Errorf("Entrypoints.Global and Thread call it with no arguments, but it requires %q; make them optional", input.Required)
	}
	for _, pattern := range e.Links {
		if !regexp.MustCompile(linkPatternSyntax).MatchString(pattern) {
			return fmt.Errorf(`Entrypoints.Links has %q, which ChatGPT ignores; use a pattern with a full hostname, such as "https://docs.example.com/doc/*"`, pattern)
		}
		property := input.Properties["url"]
		if property == nil || property.Type != "string" || slices.ContainsFunc(input.Required, func(name string) bool { return name != "url" }) {
			return errors.New(`Entrypoints.Links calls it with only the argument "url"; add a string field tagged json:"url", and make the others optional`)
		}
	}
	return nil
}

// list returns the entrypoints whose types MCP Apps defines.
func (e Entrypoints) list() (entrypoints []entrypoint) {
	if e.Global {
		entrypoints = append(entrypoints, entrypoint{Type: "global"})
	}
	if e.Thread {
		entrypoints = append(entrypoints, entrypoint{Type: "thread"})
	}
	return entrypoints
}

// listForOpenAI also returns the type that only ChatGPT defines.
func (e Entrypoints) listForOpenAI() []entrypoint {
	if len(e.Links) == 0 {
		return e.list()
	}
	return append(e.list(), entrypoint{Type: "deepLink", Patterns: e.Links})
}
