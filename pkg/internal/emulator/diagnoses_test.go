package emulator_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/oriel/oriel/pkg/internal/build/bundler"
	"github.com/oriel/oriel/pkg/internal/emulator/driver"
	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/internal/testutil/bridgetest"
)

// startCORSServer allows the origins that the request path names: /all, /none or /local.
func startCORSServer(t *testing.T) string {
	return startServer(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if origin := r.Header.Get("Origin"); r.URL.Path == "/all" || r.URL.Path == "/local" && strings.HasPrefix(origin, "http://127.0.0.1") {
			w.Header().Set("Access-Control-Allow-Origin", origin)
		}
		fmt.Fprint(w, "{}")
	}))
}

func bundleView(t *testing.T, source string) string {
	t.Helper()
	root := bridgetest.Project(t, map[string]string{"views/card/main.ts": source})
	view, err := bundler.Bundle(t.Context(), bundler.Options{Dir: filepath.Join(root, "views/card"), Dev: true})
	testutil.NoError(t, err)
	// Views that other tools bundle have inline source maps.
	html := view.HTML
	for path, sourceMap := range view.SourceMaps {
		html = strings.Replace(html, path, "data:application/json;base64,"+base64.StdEncoding.EncodeToString(sourceMap), 1)
	}
	return html
}

func TestDiagnosesEachInvalidView(t *testing.T) {
	t.Parallel()
	origin := startCORSServer(t)
	connectMeta := object{"csp": object{"connectDomains": []string{origin}}}
	newResultWithData := func(s string) *mcp.CallToolResult {
		result := newTextResult(s)
		result.StructuredContent = object{"city": "Oslo", "celsius": 12}
		return result
	}
	lastLine := fmt.Sprintf("at HTML line %d:", strings.Count(minimalRuntime, "\n")+1)
	challenge := newTextResult("Sign in first.")
	challenge.IsError = true
	challenge.Meta = object{"mcp/www_authenticate": []string{"Bearer"}}

	for name, c := range map[string]struct {
		fixture
		profile      driver.Profile
		tool, click  string
		kind         string
		expectedText []string
	}{
		"no handshake":                         {fixture: fixture{html: "<p>Hello"}, kind: "handshake", expectedText: []string{"never sent ui/initialize"}},
		"incomplete handshake":                 {fixture: fixture{html: minimalRuntime + `<script>request("ui/initialize", initializeParams)</script>`}, kind: "handshake", expectedText: []string{"never sent ui/notifications/initialized"}},
		"initialize params of core MCP":        {fixture: fixture{html: minimalRuntime + `<script>request("ui/initialize", {protocolVersion: "1", clientInfo: {}}).catch(() => {})</script>`}, kind: "handshake", expectedText: []string{"is missing appInfo", "appCapabilities"}},
		"initialize as a string":               {fixture: fixture{html: `<script>parent.postMessage('{"method":"ui/initialize"}', "*")</script>`}, kind: "handshake", expectedText: []string{"posted a string"}},
		"call before the handshake":            {fixture: fixture{html: minimalRuntime + `<script>request("tools/call", {name: "save"}).then(connect).then(reportSize)</script>`}, kind: "handshake", expectedText: []string{"warning:", "tools/call before", "Await connect()"}},
		"message content that is not an array": {fixture: fixture{html: buildValidView(`await request("ui/message", {role: "user", content: {type: "text", text: "Hi"}}).catch(() => {})`)}, kind: "message", expectedText: []string{"array of blocks"}},
		"undeclared fetch":                     {fixture: fixture{html: buildValidView(`fetch("` + origin + `/all").catch(() => {})`)}, kind: "csp", expectedText: []string{`Add "` + origin + `" to _meta.ui.csp.connectDomains`, "View.CSP.Connect)"}},
		"undeclared images":                    {fixture: fixture{html: buildValidView("") + `<img src="` + origin + `/a.png"><img src="` + origin + `/b.png">`, ui: connectMeta}, kind: "csp", expectedText: []string{`Add "` + origin + `" to _meta.ui.csp.resourceDomains`}},
		"eval":                                 {fixture: fixture{html: buildValidView(`eval("1")`)}, kind: "csp", expectedText: []string{"Remove eval", lastLine}},
		"keyword as a domain":                  {fixture: fixture{html: buildValidView(""), ui: object{"csp": object{"resourceDomains": []string{"'unsafe-eval'"}}}}, kind: "csp", expectedText: []string{"not an origin"}},
		"nested frame in Claude for iOS":       {fixture: fixture{html: buildValidView("") + `<iframe src="` + origin + `"></iframe>`, ui: object{"csp": object{"frameDomains": []string{origin}}}}, profile: driver.ClaudeIOS, kind: "csp", expectedText: []string{"ignores frameDomains"}},
		"fetch without CORS":                   {fixture: fixture{html: buildValidView(`fetch("` + origin + `/none").catch(() => {})`), ui: connectMeta}, kind: "cors", expectedText: []string{"Access-Control-Allow-Origin"}},
		"XHR without CORS":                     {fixture: fixture{html: buildValidView(`const x = new XMLHttpRequest(); x.open("GET", "` + origin + `/none"); x.send()`), ui: connectMeta}, kind: "cors"},
		"CORS for localhost only":              {fixture: fixture{html: buildValidView(`await fetch("` + origin + `/local")`), ui: connectMeta}, profile: driver.Claude, kind: "cors", expectedText: []string{"works here", ".claudemcpcontent.com"}},
		"relative script":                      {fixture: fixture{html: buildValidView("") + `<script src="/assets/app.js"></script>`}, kind: "asset", expectedText: []string{"/assets/app.js"}},
		"rejected promise":                     {fixture: fixture{html: buildValidView(`throw new Error("boom")`)}, kind: "script", expectedText: []string{"boom", lastLine}},
		"error in bundled source": {fixture: fixture{html: bundleView(t, `import { openingCall } from "oriel";
openingCall("show").subscribe(({ data }) => {
  if (data) document.body.append(data.days.length);
});`)}, kind: "script", expectedText: []string{"reading 'length'", "at views/card/main.ts:3:44"}},
		"plain HTML type":           {fixture: fixture{html: buildValidView(""), mime: "text/html"}, kind: "mime", expectedText: []string{viewMIME}},
		"ChatGPT's type in Claude":  {fixture: fixture{html: buildValidView(""), mime: "text/html+skybridge"}, profile: driver.Claude, kind: "mime"},
		"missing resource":          {tool: "missing", kind: "resource", expectedText: []string{"ui://fixture/missing"}},
		"origin as Claude's domain": {fixture: fixture{html: buildValidView(""), ui: object{"domain": "https://example.com"}}, profile: driver.Claude, kind: "domain", expectedText: []string{".claudemcpcontent.com"}},
		"hash as ChatGPT's domain":  {fixture: fixture{html: buildValidView(""), ui: object{"domain": "c3d80a4e.claudemcpcontent.com"}}, profile: driver.ChatGPT, kind: "domain"},
		"zero height":               {fixture: fixture{html: "<style>p{position:absolute}</style>" + buildValidView("")}, kind: "height", expectedText: []string{"has no height"}},
		"unreported height":         {fixture: fixture{html: minimalRuntime + "<script>connect()</script>"}, kind: "height", expectedText: []string{"never reported"}},
		"100vh and padding":         {fixture: fixture{html: "<style>body{min-height:100vh;padding:16px}</style>" + buildValidView("")}, kind: "height", expectedText: []string{"without end"}},
		"100vh and hidden overflow": {fixture: fixture{html: "<style>body{margin:0;height:100vh;overflow:hidden}p{margin:0;height:400px}</style>" + buildValidView("")}, kind: "height", expectedText: []string{"clipped to 150 px", "body is as tall as the frame", "100vh", "400 px"}},
		"100vh on Oriel's runtime, with a safe area": {fixture: fixture{html: bundleView(t, `import "oriel";
			document.body.innerHTML = "<main style='height:100vh;overflow:hidden'><p style='height:600px'>Tall</main>";`)}, profile: driver.Claude, kind: "height", expectedText: []string{"main is as tall as the frame"}},
		"blocked fetch that leaves the view empty": {fixture: fixture{html: "<style>p{position:absolute}</style>" + buildValidView(`await fetch("`+origin+`/all")`)}, kind: "csp", expectedText: []string{"View.CSP.Connect)"}},
		"relative fetch":                {fixture: fixture{html: buildValidView(`await fetch("/data.json")`)}, kind: "asset", expectedText: []string{"/data.json"}},
		"message in Cursor":             {fixture: fixture{html: buildValidView(`await request("ui/message", {role: "user", content: []}).catch(() => {})`)}, profile: driver.Cursor, kind: "message", expectedText: []string{"warning: Cursor does not support ui/message"}},
		"window.open":                   {fixture: fixture{html: buildValidView(`open("` + origin + `")`)}, kind: "popup", expectedText: []string{"ui/open-link"}},
		"link to a new tab":             {fixture: fixture{html: buildValidView("") + `<a href="` + origin + `" target=_blank>Docs</a>`}, click: "a", kind: "popup"},
		"link in the same frame":        {fixture: fixture{html: buildValidView("") + `<a href="` + origin + `">Docs</a>`}, click: "a", kind: "popup", expectedText: []string{"navigate away"}},
		"confirm":                       {fixture: fixture{html: buildValidView(`confirm("Sure?")`)}, kind: "popup", expectedText: []string{"<dialog>"}},
		"form":                          {fixture: fixture{html: buildValidView("") + `<form onsubmit="return false"><button>Go</button></form>`}, click: "button", kind: "popup", expectedText: []string{"allow-forms"}},
		"model-only tool":               {fixture: fixture{html: buildValidView(`await request("tools/call", {name: "private"}).catch(() => {})`)}, kind: "visibility"},
		"live output of a plain tool":   {fixture: fixture{html: buildValidView(`await request("tools/call", {name: "oriel_live"}).catch(() => {})`)}, kind: "visibility", expectedText: []string{"set Live"}},
		"result over the size limit":    {fixture: fixture{html: buildValidView(""), result: newTextResult(strings.Repeat("1", 150_000))}, profile: driver.Claude, kind: "size", expectedText: []string{"error:", "150,000"}},
		"no text":                       {fixture: fixture{html: buildValidView(""), result: newResultWithData("")}, kind: "text", expectedText: []string{"no text"}},
		"text without data":             {fixture: fixture{html: buildValidView(""), result: newResultWithData("Here is your dashboard.")}, kind: "text", expectedText: []string{"Here is your dashboard."}},
		"ChatGPT's challenge in Claude": {fixture: fixture{html: buildValidView(""), result: challenge}, profile: driver.Claude, kind: "sign-in", expectedText: []string{"HTTP 401"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.viewOnly = true
			a := startApp(t, c.fixture)
			handler := func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return newTextResult("1"), nil
			}
			a.addTool(newViewTool("missing", "ui://fixture/missing"), handler)
			a.addTool(&mcp.Tool{Name: "private", Meta: object{"ui": object{"visibility": []string{"model"}}}}, handler)
			if c.tool == "" {
				c.tool = "show"
			}
			session := openSession(t, a.Driver, driver.Call{Tool: c.tool, Profile: c.profile})
			if c.click != "" {
				session.view.Click(c.click)
			}
			session.page.Wait("oriel.getReport().then(({ diagnoses }) => diagnoses[0]?.remedy)")
			diagnoses := session.getIdleReport().Diagnoses
			if len(diagnoses) != 1 || diagnoses[0].Kind != c.kind {
				t.Fatalf("expected one diagnosis of kind %s, actual %v", c.kind, diagnoses)
			}
			testutil.Contains(t, diagnoses[0].String(), c.expectedText...)
		})
	}
}

func TestValidViewsHaveNoDiagnosis(t *testing.T) {
	t.Parallel()
	origin := startCORSServer(t)
	for name, html := range map[string]string{
		"hand-written, with a declared fetch": buildValidView(`await fetch("` + origin + `/all")`),
		"scrolling at a fixed height":         buildValidView("") + "<style>body{margin:0;height:150px;overflow:auto}html{overflow:hidden}p{height:400px}</style>",
		"growing with its content": buildValidView(`for (let i = 0; i < 20; i++) {
			document.body.append(Object.assign(document.createElement("p"), {textContent: i}));
			await new Promise((next) => requestAnimationFrame(() => requestAnimationFrame(next)));
		}`),
		// The runtime breaks the 100vh feedback loop, so there is no diagnosis.
		"on Oriel's runtime": bundleView(t, `import { openingCall } from "oriel";
			document.body.style.cssText = "min-height:100vh;padding:16px";
			openingCall("show").subscribe(({ data }) => { document.body.innerHTML = "<p id=out>City: " + data?.city });`),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := startApp(t, fixture{viewOnly: true, html: html, ui: object{"csp": object{"connectDomains": []string{origin}}}})
			session := openSession(t, a.Driver, driver.Call{Tool: "show"})
			for _, profile := range []driver.Profile{driver.Specification, driver.Claude, driver.ChatGPT} {
				session.applySettings(driver.Settings{Profile: profile})
				session.view.WaitText("#out", "City: Oslo")
				diagnoses := session.getIdleReport().Diagnoses
				if len(diagnoses) > 0 {
					t.Errorf("under %s: %v", profile, diagnoses)
				}
			}
		})
	}
}

func TestBusyViewHasNoHandshakeDiagnosis(t *testing.T) {
	t.Parallel()
	slowOrigin := startServer(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(4 * time.Second) // longer than the grace period
		w.Header().Set("Access-Control-Allow-Origin", "*")
	}))
	a := startApp(t, fixture{
		html: minimalRuntime + `<script>fetch("` + slowOrigin + `", { method: "POST" }).then(connect).then(reportSize)</script>`,
		ui:   object{"csp": object{"connectDomains": []string{slowOrigin}}},
	})
	session := startSession(t, a.Driver, driver.Call{Tool: "show"})
	// A late handshake would remove its diagnosis, so the first one to appear fails the test.
	session.page.Wait(`document.querySelector('.diagnosis, [data-phase="ready"]')`)
	assertJSON(session.page, `document.querySelector(".diagnosis")?.innerText ?? ""`, `""`)
}

func TestLateHandshakeRemovesItsDiagnosis(t *testing.T) {
	t.Parallel()
	session := openSession(t, startApp(t, fixture{html: minimalRuntime}).Driver, driver.Call{Tool: "show"})
	session.page.WaitText(".diagnosis", "handshake")
	assertJSON(session.view, "received", "[]")
	session.view.EvaluateJSON("connect().then(reportSize)")
	session.view.WaitText("#out", "Oslo")
	testutil.Equal(t, session.getIdleReport().Diagnoses, nil, cmpopts.EquateEmpty())
}
