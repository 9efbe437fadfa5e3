// Package emulator is a chat host for developing MCP Apps. It enforces the restrictions of
// real hosts, and diagnoses views that fail.
//
// The page in web/ implements the host and the MCP client. This package serves the page,
// proxies its MCP requests to avoid CORS, runs the OAuth flow, and serves the sandbox on a
// second origin.
package emulator

import (
	"crypto/rand"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/util/netutil"
)

// Options configures an Emulator.
type Options struct {
	// Endpoint is the MCP server's URL, as a user would enter it in a host.
	Endpoint string
	// Header is added to each request to Endpoint. It is not exposed to the page.
	Header http.Header
	// Transport sends those requests. The default is http.DefaultTransport.
	Transport http.RoundTripper
	// ViewOnly serves a page that has the view and none of the emulator's controls, for automation.
	// Rendering those takes more CPU time than most views do.
	ViewOnly bool
}

// Emulator serves the page at / and the page's API under /_oriel/. It rejects non-loopback
// hostnames and cross-origin POST requests.
type Emulator struct {
	endpoint   *url.URL
	header     atomic.Pointer[http.Header]
	assets     *assets
	handler    http.Handler
	builds     *buildStream
	sandbox    *http.Server
	sourceMaps sourceMaps
	// sandboxURL contains a secret, so that only this emulator's page can embed the sandbox.
	sandboxURL string
}

// New starts the sandbox's listener and returns the emulator, for the caller
// to serve on loopback.
func New(options Options) (*Emulator, error) {
	endpoint, err := url.Parse(options.Endpoint)
	if err != nil || !isHTTPURL(endpoint) {
		return nil, fmt.Errorf("%q is not an MCP server's URL: give one such as http://localhost:3000/mcp", options.Endpoint)
	}
	loadAssets := loadFullAssets
	if options.ViewOnly {
		loadAssets = loadViewOnlyAssets
	}
	assets, err := loadAssets()
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("opening the sandbox's port: %w", err)
	}
	secret := rand.Text()
	e := &Emulator{endpoint: endpoint, assets: assets, builds: newBuildStream(), sandboxURL: "http://" + listener.Addr().String() + "/" + secret}
	e.sandbox = netutil.Serve(listener, restrictToLoopback(newSandboxHandler(secret, assets.proxy, &e.sourceMaps)))
	e.SetHeader(options.Header)

	policy := "default-src 'none'; script-src 'self'; style-src 'self'; media-src data:; " +
		// Icons are data, HTTPS, or on the server itself.
		"img-src 'self' data: https: " + endpoint.Scheme + "://" + endpoint.Host + "; " +
		// The form uploads files to the app's bucket.
		"connect-src 'self' http://127.0.0.1:* https://*.amazonaws.com; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; frame-src http://" + listener.Addr().String()
	oauthHandler := &oauthHandler{endpoint: endpoint}
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", newStaticHandler("text/html", assets.page))
	mux.Handle("GET /_oriel/main.js", newStaticHandler("text/javascript", assets.script))
	mux.Handle("GET /_oriel/style.css", newStaticHandler("text/css", assets.style))
	mux.Handle("GET /_oriel/builds", e.builds)
	mux.Handle("GET "+protocol.SourceMapPath, &e.sourceMaps)
	mux.Handle("GET "+callbackPath, oauthHandler.newCallbackHandler())
	mux.HandleFunc("POST /_oriel/sign-in", oauthHandler.startFlow)
	mux.HandleFunc("POST /_oriel/config", e.serveConfig)
	mux.HandleFunc("POST /_oriel/cors", checkCORS)
	mux.Handle("POST /_oriel/mcp", e.newMCPProxy(options.Transport))
	e.handler = restrictToLoopback(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		// A page that opens this one must not get a window reference with which to navigate it.
		w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
		mux.ServeHTTP(w, r)
	}))
	return e, nil
}

func (e *Emulator) ServeHTTP(w http.ResponseWriter, r *http.Request) { e.handler.ServeHTTP(w, r) }

// Close stops the sandbox and ends open pages' event streams. Call it before
// shutting down the server that serves the emulator.
func (e *Emulator) Close() error {
	e.builds.close()
	return e.sandbox.Close()
}

// SetHeader replaces Options.Header.
func (e *Emulator) SetHeader(header http.Header) { e.header.Store(&header) }

// Endpoint returns the server's URL, without any user and password in it.
func (e *Emulator) Endpoint() string {
	redacted := *e.endpoint
	redacted.User = nil
	return redacted.String()
}

func (e *Emulator) serveConfig(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, map[string]string{"endpoint": e.Endpoint(), "sandbox": e.sandboxURL, "probe": e.assets.probe})
}

func newStaticHandler(contentType, content string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType+"; charset=utf-8")
		fmt.Fprint(w, content)
	}
}

// writeJSON writes value as JSON. A write error means that the page has disconnected.
func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.MarshalWrite(w, value)
}

// writeEvent writes value as one server-sent event.
func writeEvent(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprint(w, "data: ")
	// Compiler errors quote source lines, which may be invalid UTF-8.
	_ = json.MarshalWrite(w, value, jsontext.AllowInvalidUTF8(true))
	fmt.Fprint(w, "\n\n")
	_ = http.NewResponseController(w).Flush()
}

// readJSON decodes a request body of up to 1 MiB into value, or responds with 400 and returns
// false.
func readJSON(w http.ResponseWriter, r *http.Request, value any) bool {
	err := json.UnmarshalRead(http.MaxBytesReader(w, r.Body, 1<<20), value)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
	return err == nil
}
