package server

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/storage"
	"github.com/oriel/oriel/pkg/internal/server/views"
)

// The content of a URI with a hash is immutable.
const hashedViewTTL = 24 * time.Hour

// View is the dispatcher's entry for a view.
type View struct {
	declaration.View
	Description string
	// Hints is the resource's _meta.
	Hints any
	// Render generates the document of a view whose source is a function.
	Render func(ctx context.Context) (string, error)
	// Layout is set for a view that is declared in Go.
	Layout Layout

	meta     func() jsontext.Value
	document func() views.Document
	hash     func() string
	page     func() (views.Page, error)
}

// AddView adds a view. It is encoded lazily.
func (s *Server) AddView(v *View) error {
	v.meta = sync.OnceValue(func() jsontext.Value { return protocol.MustMarshal(v.Hints) })
	v.document = sync.OnceValue(func() views.Document { return views.NewDocument(v.HTML, v.meta()) })
	v.hash = sync.OnceValue(func() string {
		if hash := s.runtime.Manifest[v.Name]; hash != "" || v.Source != declaration.ViewHTML {
			return hash
		}
		_, hash := v.document().Encode()
		return hash
	})
	v.page = sync.OnceValues(func() (views.Page, error) {
		return s.preparePage(v.document(), views.Ref{Name: v.Name, Hash: v.hash()})
	})
	return addEntry(s, &s.views, v.Name, v)
}

// View returns the named view, or nil.
func (s *Server) View(name string) *View {
	v, _ := s.views.find(name)
	return v
}

func (s *Server) getViewURI(v *View) string {
	return views.Ref{Name: v.Name, Hash: v.hash()}.URI(s.options.Name)
}

func (s *Server) encodeViewListing(call *Call, v *View) jsontext.Value {
	meta, _ := call.adaptViewMeta(v.meta())
	listing := protocol.Object{
		{Name: "uri", Value: protocol.Quote(s.getViewURI(v))},
		{Name: "name", Value: protocol.Quote(v.Name)},
		{Name: "mimeType", Value: protocol.Quote(protocol.ViewMIMEType)},
		{Name: "_meta", Value: meta},
	}
	if v.Description != "" {
		listing = listing.With("description", protocol.Quote(v.Description))
	}
	return listing.Encode()
}

func (s *Server) readView(ctx context.Context, call *Call) (protocol.Result, error) {
	app, ref, isView := views.ParseURI(call.Params.URI)
	v := s.View(ref.Name)
	// A URI with a hash stays readable after its view is removed or the app is renamed.
	if !isView || ref.Hash == "" && (v == nil || app != s.options.Name) {
		return protocol.Result{}, ErrNotFound
	}
	ttl := hashedViewTTL
	if ref.Hash == "" || s.runtime.Dev && v != nil {
		ref.Hash = ""
		ttl = 0
	}
	return s.runRound(ctx, call, func(ctx context.Context) (protocol.Result, error) {
		page, err := s.findPage(ctx, v, ref)
		if err != nil {
			return protocol.Result{}, err
		}
		meta, variesByHost := call.adaptViewMeta(page.Meta)
		content := protocol.Object{
			{Name: "uri", Value: protocol.Quote(call.Params.URI)},
			{Name: "mimeType", Value: protocol.Quote(protocol.ViewMIMEType)},
			{Name: "_meta", Value: meta},
			{Name: "text", Value: page.HTML.Value},
		}
		result := s.withCacheHints(call, protocol.Object{{Name: "contents", Item: content}}, ttl, ttl > 0 && !variesByHost)
		if v == nil || v.Source != declaration.ViewFunc {
			result.Constant = page.HTML
		}
		return result, nil
	})
}

// addViewMeta adds the _meta keys that the view runtime reads, if the tool has a view.
func (c *Call) addViewMeta(result protocol.Result) protocol.Result {
	if c.Tool.View == nil || result.Type != "" {
		return result
	}
	callID := protocol.Quote(rand.Text())
	result.Meta = result.Meta.With(protocol.CallKey, callID).With(protocol.ToolKey, protocol.Quote(c.Tool.Name))
	// With the ID in a block too, a view finds its saved state in a host that drops the result's own _meta.
	result = result.WithTextBlockMeta(protocol.CallKey, callID)
	if result.Fields.Get("structuredContent") == nil {
		result.Meta = result.Meta.With(protocol.TextOnlyKey, jsontext.Value("true"))
	}
	if c.Tool.View.SyncState && c.User != nil {
		result.Meta = result.Meta.With(protocol.StateKey, callID)
	}
	return result
}

// preparePage adds the error reporter to the build that ref names, if the app has the tool that receives its reports.
func (s *Server) preparePage(document views.Document, ref views.Ref) (_ views.Page, err error) {
	if s.options.ReportsViewErrors && s.View(ref.Name) != nil {
		document.HTML, err = views.AddErrorReporter(document.HTML, ref)
	}
	return views.Page{Meta: document.Meta, HTML: protocol.NewConstant(document.HTML)}, err
}

// findPage returns the build that ref names. v is nil for a view that the app no longer has.
func (s *Server) findPage(ctx context.Context, v *View, ref views.Ref) (views.Page, error) {
	if v != nil && (ref.Hash == "" || ref.Hash == v.hash()) {
		switch v.Source {
		case declaration.ViewHTML:
			return v.page()
		case declaration.ViewFunc:
			html, err := v.Render(ctx)
			if err != nil {
				return views.Page{}, err
			}
			return s.preparePage(views.NewDocument(html, v.meta()), views.Ref{Name: v.Name, Hash: v.hash()})
		}
		ref.Hash = v.hash()
		if ref.Hash == "" {
			return views.Page{}, fmt.Errorf(`views/%s has not been built; serve the app with "oriel dev", or from what "oriel build" writes`, v.Name)
		}
	}
	page, err := s.viewCache.Read(ctx, ref)
	switch {
	case errors.Is(err, storage.ErrNotFound):
		return page, ErrNotFound
	case err != nil:
		return page, fmt.Errorf("the view %s could not be read: %w", ref.Name, err)
	}
	return page, nil
}

// adaptViewMeta returns a view's _meta with ui.domain in the host's format, and
// whether the result varies by host. Claude requires a hash of the connector's
// URL; other hosts require an origin.
func (c *Call) adaptViewMeta(meta jsontext.Value) (jsontext.Value, bool) {
	meta = c.addFileOrigins(meta)
	if !views.HasDomain(meta) {
		return meta, false
	}
	if !c.isClaude() {
		return meta, true
	}
	sum := sha256.Sum256([]byte(c.origin + route.Endpoint))
	return views.WithDomain(meta, hex.EncodeToString(sum[:16])+".claudemcpcontent.com"), true
}
