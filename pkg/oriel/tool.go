package oriel

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/server/elicitation"
	"github.com/oriel/oriel/pkg/internal/server/jobs"
	"github.com/oriel/oriel/pkg/internal/server/schema"
)

// Tool describes a function that a model or a view can call.
type Tool struct {
	// Name identifies the tool. Required.
	Name string
	// Title is the display name.
	Title string
	// Description tells the model when to call the tool, and what its view shows. Required.
	Description string
	// Icons take precedence over the app's.
	Icons []Icon

	// ReadOnly declares that the tool modifies no data. Additive declares that it creates data
	// but never deletes or overwrites. With neither, hosts treat it as destructive.
	ReadOnly, Additive bool
	// Idempotent declares that a repeated call has no additional effect.
	Idempotent bool
	// OpenWorld declares that the tool interacts with external systems. Egress implies it.
	OpenWorld bool

	// View shows the tool's result in the chat.
	View View
	// Entrypoints let the user open the view without the model.
	Entrypoints Entrypoints
	// Visibility hides the tool from the model or from views. The host
	// enforces it, so it is not access control.
	Visibility Visibility
	// Running and Done are the status lines that ChatGPT shows.
	Running, Done string

	// Egress lists the hostnames that [HTTPClient] may connect to, such as
	// "api.example.com" or "*.example.com". A deployment's network allows no others.
	Egress []string
	// Secrets lists the names that the handler may pass to [Secret]. Synthesis fails if one has no source.
	// A tool that lists none may read any secret, and nothing checks that it exists.
	Secrets []string
	// Connections lists the names of the connections that the handler uses. Their Hosts are added to Egress.
	Connections []string
	// Scopes are the OAuth scopes that a caller needs.
	Scopes []string

	// Asks lets the handler call [Ask] and [AskURL].
	Asks bool
	// Live lets the handler send its view partial output with [Emit].
	Live bool
	// LongRunning runs the handler as a job, for up to 15 minutes. A signed-in user's
	// identical call joins the job while it runs.
	LongRunning bool
	// CacheFor lets an instance reuse a read-only tool's result for the same caller and arguments.
	CacheFor time.Duration
	// DeduplicateFor makes retries safe. While a call runs, and for this long after it succeeds, the same
	// caller's identical calls get its result, in any instance, and do not run the handler.
	DeduplicateFor time.Duration

	// MaxResultBytes is the size to which results are truncated. It defaults
	// to 130,000; Claude drops a result of about 150,000 characters.
	MaxResultBytes int
	// More tells the model and the view how to fetch what truncation omitted.
	More string

	// InputSchema is a JSON Schema that replaces the one derived from the input type.
	InputSchema string
	// Meta adds entries to the tool's _meta. An object such as "ui" is merged with the generated one.
	Meta map[string]any
}

// Visibility specifies who can call a tool. By default both the model and views can.
type Visibility string

// An AppOnly tool is visible only to views, and a ModelOnly tool only to the model.
const (
	AppOnly   Visibility = "app"
	ModelOnly Visibility = "model"
)

// AddTool adds a tool.
//
// In is a struct, whose fields are the arguments. A field is required unless
// it is a pointer, has a default or is tagged omitempty or omitzero. These tags
// describe and constrain it: doc, title, default, enum (comma-separated),
// minimum, maximum, minLength, maxLength, pattern, format, minItems, maxItems,
// header (for x-mcp-header), and example, which "oriel check" calls the tool
// with. The handler receives only valid arguments. A field's type can declare its
// values with a method EnumValues() []T, or its schema with JSONSchema() string.
//
// The fields of Out become structuredContent, except those
// tagged oriel:"view", which only the view gets. Its method Text() string, if
// it has one, gives the text for the model and for hosts without views; its
// method Content() []Content adds images and the like. Each is called once, on
// the whole value. When a result is too large, fields tagged oriel:"optional" are
// emptied, then its largest lists, maps and strings are truncated.
// An Out of string is text alone, and one of [Result] is untyped.
//
// The model reads the text of an error that the app's own code created. A wrapped error of a
// library's type is replaced with a category and the request ID, and is logged in full.
func (a *App) AddTool[In, Out any](tool Tool, handler func(context.Context, In) (Out, error)) {
	a.addTool(tool, eraseTypes(handler))
}

func (a *App) addTool(tool Tool, handler erasedHandler) {
	subject := fmt.Sprintf("tool %q", tool.Name)
	s := server.Of(a)
	must(subject, checkName("Name", tool.Name))
	must(subject, checkTool(s, &tool))
	must(subject, checkHandler(handler.call == nil))
	// The tools function has every connection's secret, and a tool without Secrets must remain unrestricted.
	tool.Egress, _ = a.grantConnections(subject, tool.Connections, tool.Egress, nil)
	input, err := newToolInput(s, &tool, getTargetType(handler.input))
	must(subject, err)
	must(subject, checkEntrypoints(tool.Entrypoints, tool.View, input.Schema))
	handler, err = withUploads(s, &tool, input, handler)
	must(subject, err)
	encoder, err := newResultEncoder(s, &tool, handler.output)
	must(subject, err)
	view, err := registerView(s, tool.View, tool.Name)
	must(subject, err)

	entry := &server.Tool{
		Name: tool.Name, Description: tool.Description, Egress: tool.Egress, Secrets: tool.Secrets, Scopes: tool.Scopes,
		LongRunning: tool.LongRunning, Live: tool.Live, Asks: tool.Asks, CacheTTL: tool.CacheFor, DeduplicationWindow: tool.DeduplicateFor,
		Connections: tool.Connections, IsReadOnly: tool.ReadOnly, IsModelOnly: tool.Visibility == ModelOnly,
		View: view, Input: input, Output: encoder.output,
		Title: tool.Title, InputType: getTargetType(handler.input), OutputType: getTargetType(handler.output),
		Bind: bindHandler(input, handler, encoder.encode),
	}
	entry.Listing = func(viewURI string) jsontext.Value { return encodeToolListing(s, &tool, entry, viewURI) }
	if view != nil && view.Layout != nil {
		_, err = view.Layout.Compile(entry, nil)
		must(subject, err)
	}
	must(subject, s.AddTool(entry))
	a.addBuiltinTools(&tool)
}

func newToolInput(s *server.Server, t *Tool, in reflect.Type) (input *schema.Input, err error) {
	if t.InputSchema != "" {
		input, err = schema.ParseInput(t.InputSchema, in)
		if err != nil {
			return nil, fmt.Errorf("InputSchema: %w", err)
		}
	} else {
		input, err = s.Schemas().Input(in)
		if err != nil {
			return nil, fmt.Errorf("input %s: %w", in, err)
		}
	}
	if t.Asks && input.Schema.Properties[elicitation.RelayArgument] != nil {
		return nil, fmt.Errorf("input %s: with Asks, the argument %q is reserved for elicitation responses; rename the field", in, elicitation.RelayArgument)
	}
	return input, nil
}

func checkTool(s *server.Server, t *Tool) error {
	if _, err := protocol.Marshal(t.Meta); t.Meta != nil && err != nil {
		return fmt.Errorf("its Meta cannot be encoded as JSON: %w", err)
	}
	switch {
	case t.Description == "":
		return errors.New("it has no Description; say when the model should call it")
	case t.Visibility != "" && t.Visibility != AppOnly && t.Visibility != ModelOnly:
		return fmt.Errorf("its Visibility is %q; use oriel.AppOnly or oriel.ModelOnly, or omit it", t.Visibility)
	case t.ReadOnly && t.Additive:
		return errors.New("ReadOnly and Additive are mutually exclusive; remove ReadOnly if the tool creates anything, and otherwise Additive")
	case t.CacheFor != 0 && (!t.ReadOnly || t.Asks || t.LongRunning):
		return errors.New("CacheFor works only with ReadOnly, and without Asks or LongRunning; remove it")
	case t.LongRunning && t.DeduplicateFor > jobs.TTL:
		return fmt.Errorf("DeduplicateFor is %v, and a job is stored for only %v; shorten it", t.DeduplicateFor, jobs.TTL)
	}
	return errors.Join(
		checkPermissions(t.Egress, t.Secrets),
		checkScopes(s.Options().Access, t.Scopes),
		checkIcons(t.Icons),
		checkNotNegative("CacheFor", t.CacheFor),
		checkNotNegative("DeduplicateFor", t.DeduplicateFor),
		checkNotNegative("MaxResultBytes", t.MaxResultBytes),
	)
}
