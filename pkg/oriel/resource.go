package oriel

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"time"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/server/urimatch"
)

// ErrNotFound matches the error for a missing item or secret. A resource's handler returns or wraps it
// when no resource exists at the URI.
var ErrNotFound = server.ErrNotFound

// Resource describes content that a host can read by its URI.
type Resource struct {
	// URI is absolute, such as "docs://changelog". For [App.AddResourceTemplate] it is an
	// RFC 6570 template, such as "docs://pages/{slug}". Required.
	URI string
	// Name identifies the resource to the model. Required.
	Name string
	// Title, Description and Icons are what a host displays.
	Title, Description string
	Icons              []Icon
	// MIMEType defaults by the handler's type: text/plain for a string,
	// application/octet-stream for bytes, and otherwise application/json.
	MIMEType string
	// Scopes are the OAuth scopes that a reader needs.
	Scopes []string
	// Egress, Secrets and Connections are as for a [Tool], and also apply to Complete. [Secret] returns only a listed secret.
	Egress, Secrets, Connections []string
	// CacheFor is how long a host may cache the content.
	CacheFor time.Duration
	// Complete suggests values for a template's variables.
	Complete Completers
}

// AddResource adds a resource. A string from the handler is sent as text,
// bytes as binary, and any other value as JSON.
func (a *App) AddResource[Out any](resource Resource, handler func(context.Context) (Out, error)) {
	var read func(context.Context, struct{}) (Out, error)
	if handler != nil {
		read = func(ctx context.Context, _ struct{}) (Out, error) { return handler(ctx) }
	}
	a.addResource(resource, eraseTypes(read))
}

func (a *App) addResource(resource Resource, handler erasedHandler) {
	subject := fmt.Sprintf("resource %q", resource.URI)
	must(subject, checkHandler(handler.call == nil))
	if parsed, err := url.Parse(resource.URI); err != nil || parsed.Scheme == "" {
		must(subject, errors.New(`its URI must be absolute, such as "docs://changelog"; for one with {variables}, use AddResourceTemplate`))
	}
	entry, err := newResourceEntry(a, resource, "uri", handler, func(string) (any, error) { return new(struct{}), nil })
	must(subject, err)
	must(subject, server.Of(a).AddResource(&entry))
}

// AddResourceTemplate adds the resources that match a URI template. Vars is a struct with a
// field for each of the template's variables, tagged as for [App.AddTool].
func (a *App) AddResourceTemplate[Vars, Out any](resource Resource, handler func(context.Context, Vars) (Out, error)) {
	a.addResourceTemplate(resource, eraseTypes(handler))
}

func (a *App) addResourceTemplate(resource Resource, handler erasedHandler) {
	subject := fmt.Sprintf("resource template %q", resource.URI)
	must(subject, checkHandler(handler.call == nil))
	names, err := urimatch.ListVariables(resource.URI)
	if err != nil {
		must(subject, fmt.Errorf(`its URI is not a template such as "docs://pages/{slug}": %w`, err))
	}
	variablesType := getTargetType(handler.input)
	input, err := server.Of(a).Schemas().Input(variablesType)
	must(subject, err)
	variables := map[string]urimatch.Variable{}
	for _, name := range slices.Concat(names, input.Schema.Required) {
		if input.Schema.Properties[name] == nil || !slices.Contains(names, name) {
			must(subject, fmt.Errorf("%q must be both a {variable} of the URI and the json name of a field of %s", name, variablesType))
		}
		typeName := input.Schema.Properties[name].Type
		variables[name] = urimatch.Variable{IsList: typeName == "array", IsMap: typeName == "object", IsRequired: slices.Contains(input.Schema.Required, name)}
	}
	template := urimatch.New(resource.URI, variables)
	completers, err := addEnumCompleters(resource.Complete, input)
	must(subject, err)

	entry, err := newResourceEntry(a, resource, "uriTemplate", handler, func(uri string) (any, error) {
		values := reflect.New(variablesType).Interface()
		if err := input.Decode(protocol.MustMarshal(template.Match(uri)), values); err != nil {
			return nil, protocol.Errorf(protocol.CodeInvalidParams, "params.uri does not match %s: %v", resource.URI, err)
		}
		return values, nil
	})
	must(subject, err)
	must(subject, server.Of(a).AddTemplate(&server.Template{
		Resource: entry, Completers: completers, Matches: func(uri string) bool { return template.Match(uri) != nil },
	}))
}

// newResourceEntry returns a resource whose handler receives what parseURI returns.
func newResourceEntry(a *App, r Resource, uriField string, handler erasedHandler, parseURI func(string) (any, error)) (server.Resource, error) {
	if r.Name == "" {
		return server.Resource{}, errors.New("it has no Name; set one")
	}
	err := errors.Join(
		checkPermissions(r.Egress, r.Secrets),
		checkScopes(server.Of(a).Options().Access, r.Scopes),
		checkIcons(r.Icons),
		checkNotNegative("CacheFor", r.CacheFor),
	)
	if err != nil {
		return server.Resource{}, err
	}
	r.Egress, r.Secrets = a.grantConnections(fmt.Sprintf("resource %q", r.URI), r.Connections, r.Egress, r.Secrets)
	groups := []route.Group{route.Resources}
	if uriField == "uriTemplate" { // completions, with the app's middleware, run in the prompts function
		groups = append(groups, route.Prompts)
	}
	mimeType := "application/json"
	switch handler.output.(type) {
	case *string:
		mimeType = "text/plain"
	case *[]byte:
		mimeType = "application/octet-stream"
	}
	mimeType = cmp.Or(r.MIMEType, mimeType)
	return server.Resource{
		URI: r.URI, Scopes: r.Scopes, TTL: r.CacheFor,
		Definition: declaration.Handler{Kind: declaration.ResourceHandler, Name: r.Name, Groups: groups, Egress: r.Egress, Secrets: r.Secrets, Connections: r.Connections},
		Listing: func() jsontext.Value {
			listing := withIcons(newListing(r.Name, r.Title, r.Description), r.Icons)
			return listing.With(uriField, protocol.Quote(r.URI)).With("mimeType", protocol.Quote(mimeType)).Encode()
		},
		Read: func(ctx context.Context, uri string) (jsontext.Value, error) {
			in, err := parseURI(uri)
			if err != nil {
				return nil, err
			}
			out, err := handler.call(ctx, in)
			if err != nil {
				return nil, err
			}
			content, err := embedValue(uri, mimeType, reflect.ValueOf(out).Elem().Interface())
			return protocol.MustMarshal(content.resource()), err
		},
	}, nil
}

func embedValue(uri, mimeType string, value any) (Content, error) {
	switch value := value.(type) {
	case string:
		return Embed(uri, mimeType, value), nil
	case []byte:
		return Embed(uri, mimeType, value), nil
	}
	encoded, err := protocol.MarshalOutput(value)
	return Embed(uri, mimeType, string(encoded)), err
}

// newListing returns the common members of the listing of a resource, a prompt or a prompt's argument.
func newListing(name, title, description string) protocol.Object {
	listing := protocol.Object{{Name: "name", Value: protocol.Quote(name)}}
	if title != "" {
		listing = listing.With("title", protocol.Quote(title))
	}
	if description != "" {
		listing = listing.With("description", protocol.Quote(description))
	}
	return listing
}
