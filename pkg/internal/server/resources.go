package server

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"slices"
	"time"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/views"
)

// ErrNotFound is returned by a handler if no resource exists at a URI.
var ErrNotFound = errors.New("not found")

// Resource is the dispatcher's untyped entry for a resource.
type Resource struct {
	// URI is a Template's pattern.
	URI        string
	Definition declaration.Handler
	Scopes     []string
	TTL        time.Duration
	Listing    func() jsontext.Value
	// Read returns the entry of "contents" for a URI.
	Read func(ctx context.Context, uri string) (jsontext.Value, error)
}

// Template is the dispatcher's untyped entry for a resource template.
type Template struct {
	Resource
	Matches    func(uri string) bool
	Completers Completers
}

// AddResource adds a resource.
func (s *Server) AddResource(resource *Resource) error {
	return addEntry(s, &s.resources, resource.URI, resource)
}

// AddTemplate adds a resource template.
func (s *Server) AddTemplate(template *Template) error {
	return addEntry(s, &s.templates, template.URI, template)
}

func (s *Server) listResources(_ context.Context, call *Call) (protocol.Result, *protocol.Error) {
	resources := s.resources.getListing(func(resource *Resource) jsontext.Value { return resource.Listing() })
	list := listing{keys: slices.Concat(resources.keys, s.views.keys), values: slices.Clip(resources.values)}
	for _, v := range s.views.entries {
		list.values = append(list.values, s.encodeViewListing(call, v))
	}
	isShared := !slices.ContainsFunc(s.views.entries, func(v *View) bool { return views.HasDomain(v.meta()) })
	return s.paginate(call, "resources", list, isShared)
}

func (s *Server) listTemplates(_ context.Context, call *Call) (protocol.Result, *protocol.Error) {
	list := s.templates.getListing(func(template *Template) jsontext.Value { return template.Listing() })
	return s.paginate(call, "resourceTemplates", list, true)
}

func (s *Server) readResource(ctx context.Context, call *Call) (protocol.Result, *protocol.Error) {
	read := s.readView
	if resource := s.findResource(call.Params.URI); resource != nil {
		if rejection := s.authorizer.Authorize(call.User, resource.Scopes, call.origin); rejection != nil {
			return protocol.Result{}, rejection
		}
		call.Definition = resource.Definition
		read = resource.read
	}
	result, err := read(ctx, call)
	if !errors.Is(err, ErrNotFound) {
		return result, asRPCError(err)
	}
	code := protocol.CodeLegacyNotFound
	if call.Version >= protocol.Modern {
		code = protocol.CodeInvalidParams
	}
	return protocol.Result{}, protocol.Errorf(code, "there is no resource at %s; resources/list returns the URIs", protocol.Excerpt(call.Params.URI)).
		WithData(map[string]string{"uri": call.Params.URI})
}

// maxTemplateURIBytes is the length of the longest URI that is matched against templates.
const maxTemplateURIBytes = 8 << 10

func (s *Server) findResource(uri string) *Resource {
	if resource, found := s.resources.find(uri); found || len(uri) > maxTemplateURIBytes {
		return resource
	}
	for _, template := range s.templates.entries {
		if template.Matches(uri) {
			return &template.Resource
		}
	}
	return nil
}

func (r *Resource) read(ctx context.Context, call *Call) (protocol.Result, error) {
	return call.Server.runRound(ctx, call, func(ctx context.Context) (protocol.Result, error) {
		content, err := r.Read(ctx, call.Params.URI)
		ttl := r.TTL
		if call.Params.RequestState != "" {
			ttl = 0 // it depends on the answers
		}
		return call.Server.withCacheHints(call, protocol.Object{{Name: "contents", Value: protocol.Array(content)}}, ttl, false), err
	})
}
