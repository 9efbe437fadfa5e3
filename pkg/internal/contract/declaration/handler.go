package declaration

import (
	"slices"

	"github.com/oriel/oriel/pkg/internal/contract/route"
)

// HandlerKind is the kind of definition that a handler belongs to.
type HandlerKind string

// The kinds of handler. A completion function belongs to its prompt or resource template.
const (
	ToolHandler     HandlerKind = "tool"
	ResourceHandler HandlerKind = "resource"
	PromptHandler   HandlerKind = "prompt"
	RouteHandler    HandlerKind = "route"
	// BuiltinHandler is Oriel's own code that needs hostnames or secrets.
	BuiltinHandler HandlerKind = "built-in"
)

// Handler is one definition that runs the app's code, and what that code may access.
type Handler struct {
	Kind HandlerKind `json:"kind"`
	Name string      `json:"name"`
	// Groups are the functions that the edge routes the handler's requests to.
	Groups  []route.Group `json:"groups"`
	Egress  []string      `json:"egress,omitempty"`
	Secrets []string      `json:"secrets,omitempty"`
	// Connections are names. Egress and Secrets include what those connections need.
	Connections []string `json:"connections,omitempty"`
}

// String names the handler in messages, as in "tool get_weather".
func (h *Handler) String() string { return string(h.Kind) + " " + h.Name }

// AllowsSecret reports whether the handler may read a secret. The functions that run tools are granted every
// secret, so a tool need not list any.
func (h *Handler) AllowsSecret(name string) bool {
	return slices.Contains(h.Secrets, name) || h.Kind == ToolHandler && len(h.Secrets) == 0
}

// ListHandlers returns the handlers that a function can run. The tools function
// runs every handler, since it also serves the fallback route.
func (a *App) ListHandlers(group route.Group) []Handler {
	var handlers []Handler
	for _, tool := range a.Tools {
		handlers = append(handlers, Handler{
			Kind: ToolHandler, Name: tool.Name, Groups: []route.Group{route.Tools}, Egress: tool.Egress, Secrets: tool.Secrets, Connections: tool.Connections,
		})
	}
	return slices.DeleteFunc(append(handlers, a.OtherHandlers...), func(handler Handler) bool {
		return group != route.Tools && !slices.Contains(handler.Groups, group)
	})
}

// GroupEgress returns the sorted union of the allowlists of a function's handlers.
func (a *App) GroupEgress(group route.Group) []string {
	return collectSorted(a.ListHandlers(group), func(handler Handler) []string { return handler.Egress })
}

// ListSecrets returns the sorted names of the secrets that a function's handlers declare.
func (a *App) ListSecrets(group route.Group) []string {
	return collectSorted(a.ListHandlers(group), func(handler Handler) []string { return handler.Secrets })
}

func collectSorted(handlers []Handler, getNames func(Handler) []string) []string {
	var names []string
	for _, handler := range handlers {
		names = append(names, getNames(handler)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
