// Package declaration describes an app as data. The build, the views' types, the local stack and the
// CDK construct all derive from it.
package declaration

import (
	"encoding/json/jsontext"
	"slices"

	"github.com/oriel/oriel/pkg/internal/contract/route"
)

// App is the output of a function that is run with the argument "describe".
type App struct {
	Name    string `json:"name"`
	Title   string `json:"title,omitempty"`
	Version string `json:"version"`
	Access  Access `json:"access"`
	Tools   []Tool `json:"tools"`
	Views   []View `json:"views"`
	Files   []File `json:"files"`
	// HasUploads is true if some tool has an upload argument.
	HasUploads bool     `json:"hasUploads,omitzero"`
	FileStores []string `json:"fileStores,omitempty"`
	// Routes include the built-in ones.
	Routes []Route `json:"routes,omitempty"`
	// Connections are the services at which handlers act as the user.
	Connections []Connection `json:"connections,omitempty"`
	// OtherScopes are the scopes that resources and prompts require.
	OtherScopes []string `json:"otherScopes,omitempty"`
	// OtherHandlers are the handlers that are not tools. [App.ListHandlers] returns both.
	OtherHandlers []Handler `json:"otherHandlers,omitempty"`
	// UsesTable is true if the app has collections, connections or deduplicated tools.
	UsesTable bool `json:"usesTable,omitzero"`
	// HasTracing is true if the app is instrumented, even without a collector.
	HasTracing bool `json:"hasTracing,omitzero"`
	// TracingVariables are the OTEL_ variables that the functions need. It is nil if the app exports no spans.
	TracingVariables  map[string]string `json:"tracingVariables,omitempty"`
	ReportsViewErrors bool              `json:"reportsViewErrors,omitzero"`
}

// Tool is one tool. Its schemas are JSON Schema 2020-12 objects.
type Tool struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Input       jsontext.Value `json:"input"`
	// Output describes structuredContent. It is optional for untyped tools.
	Output jsontext.Value `json:"output,omitempty"`
	// ViewOnly describes the fields that are sent in _meta["oriel/view"].
	ViewOnly    jsontext.Value `json:"viewOnly,omitempty"`
	View        string         `json:"view,omitempty"`
	Egress      []string       `json:"egress,omitempty"`
	Secrets     []string       `json:"secrets,omitempty"`
	Connections []string       `json:"connections,omitempty"`
	Scopes      []string       `json:"scopes,omitempty"`
	LongRunning bool           `json:"longRunning,omitzero"`
	Live        bool           `json:"live,omitzero"`
	Asks        bool           `json:"asks,omitzero"`
}

// ViewSource is the kind of source of a view's document.
type ViewSource string

// The sources of a view.
const (
	ViewDirectory ViewSource = "directory"
	ViewHTML      ViewSource = "html"
	ViewFunc      ViewSource = "func"
	ViewLayout    ViewSource = "layout"
)

// View is one view.
type View struct {
	Name   string     `json:"name"`
	Source ViewSource `json:"source"`
	HTML   string     `json:"html,omitempty"`
	// Script is the JavaScript module of a view whose source is a layout.
	Script string `json:"script,omitempty"`
	// Meta is the resource's _meta: its CSP and other hints.
	Meta jsontext.Value `json:"meta"`
	// DisplayModes are those that the view declares in its handshake.
	DisplayModes []string `json:"displayModes,omitempty"`
	// SyncState stores an authenticated user's view state on the server.
	SyncState bool `json:"syncState,omitzero"`
}

// IsBundled reports whether the build compiles the view's document.
func (v View) IsBundled() bool { return v.Source == ViewDirectory || v.Source == ViewLayout }

// File is data that the build generates and packages with the functions.
type File struct {
	Name string `json:"name"`
	// Private, if set, is the reason that the file must not be deployed with public access.
	Private string `json:"private,omitempty"`
	// LoadedAtStartup is true if the app loads the file while it is being defined, which every function does.
	LoadedAtStartup bool `json:"loadedAtStartup,omitzero"`
}

// Route is one HTTP route. The tools function serves it.
type Route struct {
	// Pattern is a method and a path, in the syntax of http.ServeMux.
	Pattern string   `json:"pattern"`
	Public  bool     `json:"public,omitzero"`
	Scopes  []string `json:"scopes,omitempty"`
	Egress  []string `json:"egress,omitempty"`
	Secrets []string `json:"secrets,omitempty"`
	// Connections are names. Egress and Secrets include what those connections need.
	Connections []string `json:"connections,omitempty"`
}

// Definition returns what the route's handler may access.
func (r *Route) Definition() Handler {
	return Handler{Kind: RouteHandler, Name: r.Pattern, Groups: []route.Group{route.Tools}, Egress: r.Egress, Secrets: r.Secrets, Connections: r.Connections}
}

// Connection is a service at which handlers act as the user.
type Connection struct {
	Name string `json:"name"`
	// CallbackPath is the path of the redirect URI.
	CallbackPath string `json:"callbackPath"`
}

// Egress returns the sorted union of the handlers' allowlists.
func (a *App) Egress() []string { return a.GroupEgress(route.Tools) }

// Scopes returns every scope that the app requires, sorted.
func (a *App) Scopes() []string {
	scopes := slices.Concat(a.Access.Scopes, a.OtherScopes)
	for _, tool := range a.Tools {
		scopes = append(scopes, tool.Scopes...)
	}
	slices.Sort(scopes)
	return slices.Compact(scopes)
}

// NeedsWorker reports whether some tool runs as a job.
func (a *App) NeedsWorker() bool {
	return slices.ContainsFunc(a.Tools, func(t Tool) bool { return t.LongRunning })
}

// HasLiveTool reports whether some tool sends its view live output.
func (a *App) HasLiveTool() bool {
	return slices.ContainsFunc(a.Tools, func(t Tool) bool { return t.Live })
}

// NeedsFilesBucket reports whether the app receives uploads or publishes files.
func (a *App) NeedsFilesBucket() bool { return a.HasUploads || len(a.FileStores) > 0 }

// NeedsJobsBucket reports whether the app stores jobs, live output, pending elicitations or view state.
func (a *App) NeedsJobsBucket() bool {
	return a.NeedsWorker() || a.HasLiveTool() || slices.ContainsFunc(a.Tools, func(t Tool) bool { return t.Asks }) ||
		slices.ContainsFunc(a.Views, func(v View) bool { return v.SyncState })
}
