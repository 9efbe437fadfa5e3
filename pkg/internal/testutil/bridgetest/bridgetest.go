// Package bridgetest renders views in headless Chromium under the official MCP Apps host
// bridge, on a separate origin, with the specification's default content security policy.
package bridgetest

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
	"sync"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/oriel/oriel/pkg/internal/emulator/browser"
	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/internal/util/netutil"
)

// defaultCSP is the policy for a view that declares none.
const defaultCSP = "default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; " +
	"img-src 'self' data:; media-src 'self' data:; connect-src 'none'; frame-src 'none'; object-src 'none'; base-uri 'self'"

const hostPage = `<!doctype html><title>Host</title>
<style>body{margin:16px}iframe{display:block;border:0;width:100%;height:100px}</style>
<body><script src="/host.js"></script>`

// Host is a browser and the servers for the host page and the views. Parallel tests may share
// one.
type Host struct {
	Browser *browser.Browser

	pages, views *httptest.Server

	mu        sync.Mutex
	documents [][]byte
}

// Start bundles the bridge and starts the browser. The caller must Close it.
func Start(ctx context.Context) (*Host, error) {
	bundle := api.Build(api.BuildOptions{
		EntryPoints:      []string{testutil.ModulePath("pkg/internal/testutil/bridgetest/host.ts")},
		Bundle:           true,
		MinifyWhitespace: true,
	})
	if len(bundle.Errors) > 0 {
		return nil, fmt.Errorf("bundling the official bridge (run npm ci first): %s", bundle.Errors[0].Text)
	}
	chromium, err := browser.Start(ctx, browser.Options{LoopbackOnly: true})
	if err != nil {
		return nil, err
	}
	h := &Host{Browser: chromium}
	pages := http.NewServeMux()
	pages.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, hostPage) })
	pages.HandleFunc("GET /host.js", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(bundle.OutputFiles[0].Contents) })
	pages.HandleFunc("POST /views", h.storeDocument)
	pages.Handle("/mcp", netutil.NewReverseProxy(&httputil.ReverseProxy{Rewrite: rewriteToEndpoint}))
	h.pages = httptest.NewServer(pages)
	h.views = httptest.NewServer(http.HandlerFunc(h.serveDocument))
	return h, nil
}

// URL returns the URL of the host page.
func (h *Host) URL() string { return h.pages.URL }

// Close stops the browser and the servers.
func (h *Host) Close() {
	h.Browser.Close()
	h.pages.Close()
	h.views.Close()
}

// rewriteToEndpoint forwards a request like a host's backend, without an Origin header.
func rewriteToEndpoint(r *httputil.ProxyRequest) {
	if endpoint, err := url.Parse(r.In.URL.Query().Get("to")); err == nil {
		r.Out.URL, r.Out.Host = endpoint, ""
	}
	r.Out.Header.Del("Origin")
}

func (h *Host) storeDocument(w http.ResponseWriter, r *http.Request) {
	document, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	fmt.Fprintf(w, "/%d", len(h.documents))
	h.documents = append(h.documents, document)
}

func (h *Host) serveDocument(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	documents := h.documents
	h.mu.Unlock()
	index, err := strconv.Atoi(r.URL.Path[1:])
	if err != nil || index < 0 || index >= len(documents) {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", defaultCSP)
	_, _ = w.Write(documents[index])
}
