package emulator_test

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/oriel/oriel/pkg/internal/emulator"
	"github.com/oriel/oriel/pkg/internal/emulator/browser"
	"github.com/oriel/oriel/pkg/internal/emulator/browsertest"
	"github.com/oriel/oriel/pkg/internal/emulator/driver"
	"github.com/oriel/oriel/pkg/internal/testutil"
)

var chromium *browser.Browser

func TestMain(m *testing.M) {
	// Many tests wait for a timeout, and use no CPU meanwhile. The command line overrides this.
	_ = flag.Set("test.parallel", strconv.Itoa(max(4, runtime.GOMAXPROCS(0)))) // the flag exists
	flag.Parse()
	if testing.Short() {
		m.Run()
		return
	}
	var err error
	chromium, err = browser.Start(context.Background(), browser.Options{LoopbackOnly: true})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer chromium.Close()
	m.Run()
}

type object = map[string]any

const viewMIME = "text/html;profile=mcp-app"

// minimalRuntime is a minimal hand-written MCP Apps client, so that the emulator is also
// tested independently of Oriel's runtime.
const minimalRuntime = `<!doctype html><meta name="color-scheme" content="light dark"><p id="out">Waiting</p><script>
const received = [], pending = new Map(), on = {};
const notify = (method, params) => parent.postMessage({ jsonrpc: "2.0", method, params }, "*");
const request = (method, params) => new Promise((resolve, reject) => {
  const id = pending.size + 1;
  pending.set(id, (m) => m.error ? reject(new Error(m.error.message)) : resolve(m.result));
  parent.postMessage({ jsonrpc: "2.0", id, method, params }, "*");
});
addEventListener("message", ({ data }) => {
  if (!data.method) return pending.get(data.id)(data);
  received.push(data);
  const result = on[data.method.split("/").pop()]?.(data.params) ?? {};
  if (data.id) parent.postMessage({ jsonrpc: "2.0", id: data.id, result }, "*");
});
const initializeParams = { protocolVersion: "2026-01-26", appInfo: { name: "test", version: "1" }, appCapabilities: {} };
const reportSize = () => new ResizeObserver(() =>
  notify("ui/notifications/size-changed", { height: document.documentElement.offsetHeight })).observe(document.documentElement);
const connect = async () => { window.host = await request("ui/initialize", initializeParams); notify("ui/notifications/initialized"); };
on["tool-result"] = (result) => { window.result = result; out.textContent = "City: " + result.structuredContent?.city; };
</script>`

// buildValidView returns a view that connects, reports its size and then runs script.
func buildValidView(script string) string {
	return minimalRuntime + "<script>connect().then(reportSize).then(async () => {" + script + "})</script>"
}

// app is a server on the official SDK. Its tool "show" has a view, and "save" counts its calls.
type app struct {
	*driver.Driver
	server    *mcp.Server
	endpoint  string
	showCount atomic.Int32
	saveCount atomic.Int32

	mu   sync.Mutex
	view mcp.ResourceContents
}

type fixture struct {
	html, mime string
	ui         object
	result     *mcp.CallToolResult
	// sessions makes the server stateful, so that it supports only protocol version 2025-11-25.
	sessions bool
	// viewOnly is for a test that does not use the page's controls, and halves its CPU time.
	viewOnly      bool
	middleware    func(http.Handler) http.Handler
	header        http.Header
	serverOptions *mcp.ServerOptions
}

func startApp(t *testing.T, f fixture) *app {
	t.Helper()
	a := &app{server: mcp.NewServer(&mcp.Implementation{Name: "fixture", Version: "1"}, f.serverOptions)}
	a.view = mcp.ResourceContents{URI: "ui://fixture/view", MIMEType: viewMIME, Text: f.html, Meta: object{"ui": f.ui}}
	if f.mime != "" {
		a.view.MIMEType = f.mime
	}
	if f.result == nil {
		f.result = newTextResult("Oslo is at 12 °C.")
		f.result.StructuredContent = object{"city": "Oslo"}
		f.result.Meta = object{"hours": []int{11, 12}}
	}
	a.server.AddResource(&mcp.Resource{URI: a.view.URI, Name: "view"}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		a.mu.Lock()
		defer a.mu.Unlock()
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{new(a.view)}}, nil
	})
	a.addTool(newViewTool("show", a.view.URI), func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		a.showCount.Add(1)
		return new(*f.result), nil
	})
	a.addTool(&mcp.Tool{Name: "save"}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return newTextResult(fmt.Sprint("Saved ", a.saveCount.Add(1))), nil
	})
	var handler http.Handler = mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return a.server }, &mcp.StreamableHTTPOptions{Stateless: !f.sessions, PropagateRequestCancellation: true})
	if f.middleware != nil {
		handler = f.middleware(handler)
	}
	a.endpoint = startServer(t, handler) + "/mcp"
	a.Driver = startDriver(t, emulator.Options{Endpoint: a.endpoint, Header: f.header, ViewOnly: f.viewOnly})
	return a
}

func (a *app) addTool(tool *mcp.Tool, handler mcp.ToolHandler) {
	if tool.InputSchema == nil {
		tool.InputSchema = object{"type": "object"}
	}
	a.server.AddTool(tool, handler)
}

func (a *app) setView(change func(*mcp.ResourceContents)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change(&a.view)
}

func newViewTool(name, uri string) *mcp.Tool {
	return &mcp.Tool{Name: name, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}, Meta: object{"ui": object{"resourceUri": uri}}}
}

func newTextResult(s string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: s}}}
}

func startServer(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

func startDriver(t *testing.T, options emulator.Options) *driver.Driver {
	t.Helper()
	testutil.SkipIfShort(t)
	driver, err := driver.New(chromium, options)
	testutil.NoError(t, err)
	t.Cleanup(func() { testutil.NoError(t, driver.Close()) })
	return driver
}

// testSession adds test actions for the view and the emulator page to a session.
type testSession struct {
	*driver.Session
	view, page browsertest.Tester
}

// openSession calls a tool and waits until its view is idle.
func openSession(t *testing.T, host *driver.Driver, call driver.Call) testSession {
	t.Helper()
	session := startSession(t, host, call)
	session.view.Run(session.WaitUntilIdle)
	return session
}

func startSession(t *testing.T, host *driver.Driver, call driver.Call) testSession {
	t.Helper()
	session, err := host.Start(t.Context(), call)
	testutil.NoError(t, err)
	t.Cleanup(session.Close)
	return testSession{session, browsertest.Tester{T: t, Frame: session.Frame}, browsertest.Tester{T: t, Frame: session.Page.Frame}}
}

func (s testSession) applySettings(settings driver.Settings) {
	s.view.T.Helper()
	s.view.Run(func(ctx context.Context) error { return s.Change(ctx, settings) })
}

func (s testSession) getIdleReport() driver.Report {
	s.view.T.Helper()
	s.view.Run(s.WaitUntilIdle)
	return s.view.Query(s.Report)
}

func openPage(t *testing.T, url string) browsertest.Tester {
	t.Helper()
	return browsertest.Open(t, chromium, url, browser.PageOptions{Width: 1440})
}

// assertJSON compares the JSON of a JavaScript expression's value with expected.
func assertJSON(frame browsertest.Tester, expression, expected string) {
	frame.T.Helper()
	actual := frame.Evaluate[string]("(async () => JSON.stringify(await (" + expression + ")))()")
	testutil.Equal(frame.T, actual, expected)
}

func withMeta(result *mcp.CallToolResult, meta object) *mcp.CallToolResult {
	result.Meta = meta
	return result
}

// newEndlessHandler returns a handler that closes started, and closes cancelled when its call is cancelled.
func newEndlessHandler(t *testing.T, started, cancelled chan<- struct{}) mcp.ToolHandler {
	return func(ctx context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		close(started)
		select {
		case <-ctx.Done():
			close(cancelled)
		case <-t.Context().Done():
		}
		return newTextResult("stopped"), nil
	}
}

func waitUntilClosed(t *testing.T, done <-chan struct{}) {
	t.Helper()
	select {
	case <-done:
	case <-time.After(30 * time.Second):
		t.Fatal("timed out waiting for the tool handler")
	}
}
