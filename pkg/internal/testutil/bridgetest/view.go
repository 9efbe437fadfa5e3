package bridgetest

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"testing"

	"github.com/oriel/oriel/pkg/internal/emulator/browser"
	"github.com/oriel/oriel/pkg/internal/emulator/browsertest"
	"github.com/oriel/oriel/pkg/internal/testutil"
)

// Options configures the view to load. Input, Result, Context and Capabilities are JSON.
type Options struct {
	// HTML is the view. Without it, Tool's view is read from Endpoint.
	HTML string
	// Endpoint is an MCP URL, to which the official client forwards the view's requests.
	Endpoint string
	// Tool is called with Input to open the view.
	Tool  string
	Input string
	// Result, if set, is sent after Input instead of calling Tool.
	Result string
	// Context is the hostContext.
	Context string
	// Capabilities add to links, tools, resources and logging.
	Capabilities string
	// Setup is JavaScript that runs first in the host page. With no Endpoint, it can stub a tool:
	// tools.name = (input) => result.
	Setup string
	// Prelude is JavaScript for the view's frame to run first.
	Prelude string
	// Silent makes the host ignore the view's messages.
	Silent bool
	// OpenAI replaces the bridge with a test double of window.openai. It needs Endpoint and Tool.
	OpenAI bool
	Window browser.PageOptions
}

//go:embed openai.js
var openAIScript string

// recordErrorsScript runs first in every view, and records CSP violations and uncaught errors.
const recordErrorsScript = `window.faults = [];
addEventListener("securitypolicyviolation", (e) => faults.push(e.effectiveDirective + " blocked " + e.blockedURI));
addEventListener("error", (e) => faults.push(e.message));
addEventListener("unhandledrejection", (e) => faults.push(String(e.reason)));`

// View is a loaded view. Its methods wait for their condition, and fail the test on timeout.
type View struct {
	// Page is the host page. Its globals are bridge (the AppBridge), sent (the view's messages),
	// result (the initial tool result) and tools.
	Page *browser.Page
	// Tester acts in the view's document, which is its Frame.
	browsertest.Tester

	host *Host
}

// Open shows a view in a new page, until the test ends, and returns after the handshake.
func (h *Host) Open(t testing.TB, options Options) *View {
	t.Helper()
	hostPage := browsertest.Open(t, h.Browser, h.URL(), options.Window)
	v := &View{Page: hostPage.Frame.Page(), Tester: hostPage.In("iframe"), host: h}
	v.Show(options)
	return v
}

// Show replaces the view in its page, which keeps its storage.
func (v *View) Show(options Options) {
	v.T.Helper()
	v.hostPage().Run(func(ctx context.Context) error { return v.host.Show(ctx, v.Page, options) })
}

// Show replaces the view in page, which has loaded [Host.URL], and returns after the handshake.
func (h *Host) Show(ctx context.Context, page *browser.Page, options Options) error {
	if options.OpenAI {
		options.Silent = true
		options.Prelude = openAIScript + options.Prelude
	}
	toJSONObject := func(text string) jsontext.Value { return jsontext.Value(cmp.Or(text, "{}")) }
	encoded, err := json.Marshal(map[string]any{
		"html": options.HTML, "prelude": recordErrorsScript + options.Prelude, "silent": options.Silent, "openai": options.OpenAI,
		"endpoint": options.Endpoint, "tool": options.Tool, "viewOrigin": h.views.URL,
		"input": toJSONObject(options.Input), "result": jsontext.Value(cmp.Or(options.Result, "null")),
		"context": toJSONObject(options.Context), "capabilities": toJSONObject(options.Capabilities),
	})
	if err != nil {
		return err
	}
	if err := page.Evaluate(ctx, fmt.Sprintf("%s;\nshow(%s)", options.Setup, encoded), nil); err != nil {
		return fmt.Errorf("loading the view and waiting for its handshake: %w", err)
	}
	return nil
}

func (v *View) hostPage() browsertest.Tester { return browsertest.Tester{T: v.T, Frame: v.Page.Frame} }

// InHost evaluates JavaScript in the host's page, and returns its value as JSON.
func (v *View) InHost(script string) string {
	v.T.Helper()
	return v.hostPage().EvaluateJSON(script)
}

// InView evaluates JavaScript in the view, and returns its value as JSON.
func (v *View) InView(script string) string {
	v.T.Helper()
	return v.EvaluateJSON(script)
}

// WaitText returns once the view shows the text.
func (v *View) WaitText(text string) {
	v.T.Helper()
	v.Tester.WaitText("body", text)
}

// WaitSent returns once the view has sent the method with params whose JSON contains the text.
func (v *View) WaitSent(method, text string) {
	v.T.Helper()
	expression := fmt.Sprintf("sent.some((m) => m.method === %q && JSON.stringify(m.params ?? {}).includes(%q))", method, text)
	if err := v.Page.Wait(v.T.Context(), expression); err != nil {
		v.T.Fatalf("the view sent no %s with %s, only %s", method, text, v.InHost("sent"))
	}
}

// CheckFaults fails the test if the view had a CSP violation or an uncaught error.
func (v *View) CheckFaults() {
	v.T.Helper()
	if uncaughtErrors := v.InView("faults"); uncaughtErrors != "[]" {
		v.T.Errorf("the view has CSP violations or uncaught errors: %s", uncaughtErrors)
	}
}

// CheckAccessible reports each axe-core violation in the view's current state.
func (v *View) CheckAccessible() {
	v.T.Helper()
	v.Tester.CheckAccessible(testutil.ModulePath("node_modules/axe-core/axe.min.js"))
}
