package check_test

import (
	"encoding/json/jsontext"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oriel/oriel/functions/app"
	"github.com/oriel/oriel/functions/app/weather/meteotest"
	"github.com/oriel/oriel/pkg/internal/check"
	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/oriel"
	"github.com/oriel/oriel/pkg/orieltest"
)

const (
	themedHTML = `<meta name="color-scheme" content="light dark"><p>Four degrees</p>`
	handshake  = `<script>
		const post = (method, params, id) => parent.postMessage({ jsonrpc: "2.0", id, method, params }, "*");
		addEventListener("message", ({ data }) => {
			if (data.id === 1) {
				post("ui/notifications/initialized", {});
				post("ui/notifications/size-changed", { height: document.documentElement.offsetHeight });
			}
			if (data.method === "ui/resource-teardown") parent.postMessage({ jsonrpc: "2.0", id: data.id, result: {} }, "*");
			if (data.method === "ui/notifications/tool-result") window.show?.(data.params);
		});
		post("ui/initialize", { protocolVersion: "2026-01-26", appInfo: { name: "view", version: "1" }, appCapabilities: {} }, 1);
	</script>`
)

// newAppWithView returns an app with a tool that has a view, and a second tool that writes.
func newAppWithView(html string, readOnly bool) (*oriel.App, *callLog) {
	app := oriel.New(oriel.Options{Name: "viewed"})
	log := new(callLog)
	log.addTool(app, oriel.Tool{Name: "show", ReadOnly: readOnly, View: oriel.View{HTML: "<!doctype html>" + html, Domain: "https://view.example.com"}})
	log.addTool(app, oriel.Tool{Name: "write"})
	return app, log
}

func TestViewViolationsAreReported(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	patchContents := func(changes string) []fault {
		return []fault{onMethod("resources/read", func(e *exchange) { applyMergePatch(e.result()["contents"].([]any)[0].(object), changes) })}
	}
	stallEmulator := func(method string) []fault {
		return []fault{onMethod(method, func(e *exchange) {
			if e.UserAgent() != "oriel" {
				<-e.Context().Done()
			}
		})}
	}
	for name, c := range map[string]struct {
		html       string
		faults     []fault
		options    check.Options
		rules      string
		substrings []string
	}{
		"no handshake": {html: themedHTML, rules: "view/handshake"},
		"undeclared image": {
			html:  themedHTML + `<img src="https://images.example.com/a.png">` + handshake,
			rules: "view/csp", substrings: []string{"error view/csp show: https://images.example.com is not declared"},
		},
		"wrong type": {html: themedHTML, faults: patchContents(`{"mimeType":"text/html"}`), rules: "view/mime"},
		"never called": {
			html: themedHTML, options: check.Options{Skip: []string{"show"}}, rules: "view/unchecked view/handshake",
		},
		"never called, and crashes on load": {
			html: themedHTML + handshake + `<script type="module">missing()</script>`, options: check.Options{Skip: []string{"show"}},
			rules: "view/unchecked view/script", substrings: []string{"error view/script"},
		},
		"never called, and throws for an error result": {
			html: themedHTML + `<script>show = (result) => result.structuredContent.celsius</script>` + handshake, options: check.Options{Skip: []string{"show"}},
			rules: "view/unchecked view/script", substrings: []string{"warning view/script"},
		},
		"caught error": {
			html:  themedHTML + `<script>show = () => { try { eval("1") } catch (error) { document.body.append(error.message) } }</script>` + handshake,
			rules: "view/visible-error", substrings: []string{"in ChatGPT", "Content Security Policy"},
		},
		"error in the data": {
			html:   themedHTML + `<script>show = (result) => document.body.append(result.content[0].text)</script>` + handshake,
			faults: []fault{patchResult("tools/call", `{"content":[{"type":"text","text":"4 celsius, and TypeError: x is not a function"}]}`)},
		},
		"blank": {html: `<div style="height: 200px"></div>` + handshake, rules: "view/blank"},
		"slow handshake": {
			html:    themedHTML + strings.NewReplacer(`post("ui/initialize"`, `setTimeout(post, (localStorage.loadCount += "+") === "undefined+" ? 4500 : 0, "ui/initialize"`).Replace(handshake),
			options: check.Options{GracePeriod: 30 * time.Second},
		},
		"never idle": {
			html: themedHTML + handshake, options: check.Options{Timeout: 5 * time.Second}, rules: "view/stuck", faults: stallEmulator("resources/read"),
		},
		"never connected": {
			html: themedHTML + handshake, options: check.Options{Timeout: 5 * time.Second}, rules: "view/stuck", faults: stallEmulator("tools/list"),
		},
		"bare declarations": {
			html: themedHTML, options: check.Options{Browser: failBrowserStart},
			faults: append(patchContents(`{"_meta":{"ui":null,"openai/widgetCSP":null,"openai/widgetDomain":null}}`),
				patchTool(`{"_meta":{"ui":null,"ui/resourceUri":null}}`)),
			rules: "view/no-csp view/no-domain view/chatgpt-only view/unchecked", substrings: []string{"no browser found"},
		},
		"nested frames": {
			html: themedHTML, options: check.Options{Browser: failBrowserStart},
			faults: patchContents(`{"_meta":{"ui":{"csp":{"frameDomains":["https://maps.example.com"]}}}}`), rules: "view/frames view/unchecked",
		},
		"layout violations": {
			html: themedHTML + `<body style="background: Canvas"><p style="color: light-dark(#000, #333)">Dim at night</p>
				<p style="background: linear-gradient(#eee, #fff); color: oklch(90% 0 0)">Pale</p>
				<p style="background: linear-gradient(#000, #223); color: #fff">Clear</p>
				<p style="position: absolute; clip-path: inset(50%); color: #888">Unseen</p>
				<button id="tiny" style="width: 30px; height: 30px">x</button><button disabled>Off</button>
				<style>.card::after { content: ""; position: absolute; inset: 0 }</style>
				<div style="position: relative; height: 60px"><a class="card" href="#">Stretched</a></div>
				<div id="list" style="height: 500px; overflow: auto"><div style="height: 900px"></div></div>
				<script>show = (result) => result.structuredContent.celsius</script>` + handshake,
			rules: "layout/contrast layout/height layout/scroll layout/targets layout/theme view/dropped-field",
			substrings: []string{
				`light theme: "Pale" (1.2:1).`, `dark theme: "Dim at night" (1.4:1) and "Pale" (1.2:1).`,
				"touch: button#tiny (30 by 30 px).", "div#list", "drops structuredContent",
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			app, _ := newAppWithView(c.html, true)
			c.options.Endpoint = startServer(t, injectFaults(app, c.faults...))
			assertFindings(t, runCheck(t, c.options), c.rules, c.substrings...)
		})
	}
}

func TestViewCannotCallSkippedTools(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	app, log := newAppWithView(themedHTML+`<script>show = () => {
		post("tools/call", { name: "write", arguments: { city: "Bergen" } }, 2);
	}</script>`+handshake, false)
	report := runCheck(t, check.Options{Endpoint: startServer(t, app), Calls: map[string]jsontext.Value{"show": nil}, Directories: check.Claude | check.ChatGPT})
	assertFindings(t, report, "", "show: Its view may have shown an error, since its call of write was blocked")
	if log.String() != "show:Oslo" || len(report.Rendered) != 1 {
		t.Errorf("called %s, and rendered %v", log, report.Rendered)
	}
}

func TestTheReferenceAppPasses(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Chdir("../../..")
	testClient := orieltest.New(t, app.New(), orieltest.Options{Egress: meteotest.Egress(meteotest.Handler())})
	report := runCheck(t, check.Options{Endpoint: testClient.URL, Screenshots: t.TempDir()})
	if !report.Passed || len(report.Rendered) < 3 || len(report.Screenshots) != 5 {
		t.Errorf("rendered %v, wrote %v and found:\n%s", report.Rendered, report.Screenshots, formatReport(report))
	}
	t.Log(formatReport(report))
	for _, tool := range report.Rendered {
		if !slices.ContainsFunc(report.Screenshots, func(path string) bool { return filepath.Base(path) == tool+"-light.png" }) {
			t.Errorf("%s has no screenshot among %v", tool, report.Screenshots)
		}
	}
	for _, path := range report.Screenshots {
		file, err := os.Open(path)
		testutil.NoError(t, err)
		if config, err := png.DecodeConfig(file); err != nil || config.Width < 1000 {
			t.Errorf("%s is %d pixels wide: %v", path, config.Width, err)
		}
		_ = file.Close()
	}
}
