package emulator_test

import (
	"bytes"
	"image"
	"image/png"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/oriel/oriel/pkg/internal/emulator/driver"
	"github.com/oriel/oriel/pkg/internal/testutil"
)

func TestViewRunsInTheSpecifiedSandbox(t *testing.T) {
	t.Parallel()
	a := startApp(t, fixture{viewOnly: true, html: buildValidView(""), ui: object{"permissions": object{"clipboardWrite": object{}}}})
	session := openSession(t, a.Driver, driver.Call{Tool: "show", Arguments: object{"city": "Oslo"}, PartialInput: true})
	assertJSON(session.view, `parent !== top && parent.parent === top && origin + "/" !== "`+a.URL+`"`, "true")
	assertJSON(session.view, `(() => { try { return top.document.title } catch (error) { return error.name } })()`, `"SecurityError"`)
	assertJSON(session.view, `[frameElement.sandbox.value, frameElement.allow, "openai" in window]`, `["allow-scripts allow-same-origin","clipboard-write",false]`)
	assertJSON(session.view, `received.map(({ method, params }) => [method.split("/").pop(), params.arguments?.city])`,
		`[["tool-input-partial","Os"],["tool-input","Oslo"],["tool-result",null]]`)
}

func TestHostServesTheViewsRequests(t *testing.T) {
	t.Parallel()
	a := startApp(t, fixture{html: buildValidView(`
		window.saved = await request("tools/call", { name: "save" });
		window.read = await request("resources/read", { uri: "ui://fixture/view" });
		await request("ui/message", { role: "user", content: [{ type: "text", text: "<b>Book</b> it" }] });
		await request("ui/update-model-context", { content: [{ type: "text", text: "old" }] });
		await request("ui/update-model-context", { content: [{ type: "text", text: "Row 2" }], structuredContent: { row: 2 } });
		await request("ui/open-link", { url: "https://example.com/docs" });
		window.scripted = await request("ui/open-link", { url: "javascript:alert(1)" });
		await request("ui/download-file", { contents: [{ type: "resource", resource: { uri: "file:///a.csv", mimeType: "text/csv", text: "é,1" } }] });
		await request("ui/set-view-state", { state: { row: 2 } });
		notify("notifications/message", { level: "info", data: "rendered" });`)})
	session := openSession(t, a.Driver, driver.Call{Tool: "show"})
	actual := session.getIdleReport()
	testutil.Equal(t, actual.Diagnoses, nil, cmpopts.EquateEmpty())
	testutil.Equal(t, actual.Messages, []string{"<b>Book</b> it"})
	testutil.Equal(t, actual.Links, []string{"https://example.com/docs"})
	testutil.Equal(t, actual.Downloads, []driver.Download{{Name: "a.csv", MIMEType: "text/csv", Text: "é,1"}})
	testutil.Equal(t, actual.Logs, []string{"info: rendered"})
	testutil.Equal(t, []string{actual.ModelText, actual.ModelContext}, []string{"Oslo is at 12 °C.", "Row 2\n" + `{"row":2}`})
	assertJSON(session.view, `[saved.content[0].text, read.contents[0].uri, scripted.isError]`, `["Saved 1","ui://fixture/view",true]`)
	session.page.WaitText(".view-message", "<b>Book</b> it")
	session.page.WaitText("#view-only", `"hours": [11, 12]`)
	session.page.WaitText("#size", "of 150,000 characters")

	session.view.Run(session.Reload)
	assertJSON(session.view, "host.hostContext.viewState", `{"row":2}`)
	session.page.WaitText("#traffic", "ui/resource-teardown")
}

func TestSettingsUpdateARunningView(t *testing.T) {
	t.Parallel()
	a := startApp(t, fixture{html: buildValidView(`window.context = host.hostContext; on["host-context-changed"] = (changes) => Object.assign(context, changes)`)})
	session := openSession(t, a.Driver, driver.Call{Tool: "show"})
	const state = `[context.theme, matchMedia("(prefers-color-scheme: dark)").matches, context.locale, context.platform,
		context.safeAreaInsets.top, context.containerDimensions.width, innerWidth, host.hostInfo.name === window.mark]`
	session.view.EvaluateJSON("window.mark = host.hostInfo.name")
	assertJSON(session.view, state, `["light",false,"en-US","web",0,720,720,true]`)
	session.applySettings(driver.Settings{Dark: true, Locale: "de-DE", Width: 360, SafeArea: true})
	assertJSON(session.view, state, `["dark",true,"de-DE","mobile",47,360,360,true]`)

	session.applySettings(driver.Settings{DisplayMode: "fullscreen"})
	assertJSON(session.view, `[context.displayMode, context.containerDimensions.height === innerHeight, innerHeight > 400]`, `["fullscreen",true,true]`)
	session.page.Click(`.view [name="close"]`)
	session.view.Wait(`context.displayMode === "inline"`)

	session.applySettings(driver.Settings{Profile: driver.Claude})
	assertJSON(session.view, `request("ui/request-display-mode", { mode: "pip" })`, `{"mode":"inline"}`)
	testutil.Equal(t, a.showCount.Load(), 1)
}

func TestViewCancelsItsRequest(t *testing.T) {
	t.Parallel()
	a := startApp(t, fixture{viewOnly: true, html: buildValidView("")})
	started, cancelled := make(chan struct{}), make(chan struct{})
	a.addTool(&mcp.Tool{Name: "endless"}, newEndlessHandler(t, started, cancelled))
	session := openSession(t, a.Driver, driver.Call{Tool: "show"})
	session.view.EvaluateJSON(`request("tools/call", { name: "endless" }); 0`)
	waitUntilClosed(t, started)
	session.view.EvaluateJSON(`notify("notifications/cancelled", { requestId: pending.size })`)
	waitUntilClosed(t, cancelled)
}

func TestFaults(t *testing.T) {
	t.Parallel()
	session := openSession(t, startApp(t, fixture{viewOnly: true, html: buildValidView("")}).Driver, driver.Call{Tool: "show"})
	const results = `request("tools/call", { name: "show" }).then((own) =>
		[own, ...received.filter((m) => m.method.endsWith("result")).map((m) => m.params)].map((r) => [r.structuredContent?.city, r._meta?.hours[0]]))`
	for fault, expected := range map[driver.Fault]string{
		driver.DropMeta:       `[["Oslo",11],["Oslo",null]]`,
		driver.DropStructured: `[["Oslo",11],[null,11]]`,
		driver.ExtraResults:   `[["Oslo",11],["Oslo",11],["Oslo",11]]`,
	} {
		session.applySettings(driver.Settings{Faults: []driver.Fault{fault}})
		assertJSON(session.view, results, expected)
	}
}

func TestStaleStateRunsMigrationInEveryProfile(t *testing.T) {
	t.Parallel()
	a := startApp(t, fixture{viewOnly: true, html: bundleView(t, `import { viewState } from "oriel";
		viewState({ version: 2, initial: { note: "fresh" }, migrate: (old) => ({ note: "from " + old.savedBy }) })
			.subscribe(({ note }) => { document.body.innerHTML = "<p>" + note });`),
		result: withMeta(newTextResult("1"), object{"oriel/call": "c1"})})
	session := openSession(t, a.Driver, driver.Call{Tool: "show"})
	session.view.WaitText("p", "fresh")
	for _, profile := range []driver.Profile{driver.Specification, driver.Claude, driver.ChatGPT} {
		session.applySettings(driver.Settings{Profile: profile, Faults: []driver.Fault{driver.StaleState}})
		session.view.WaitText("p", "from an older build")
	}
}

func TestChatGPTDefinesWindowOpenAI(t *testing.T) {
	t.Parallel()
	a := startApp(t, fixture{viewOnly: true, mime: "text/html+skybridge", html: `<p id=out>Waiting</p><script>
		const render = () => { out.textContent = [openai.toolInput.city, openai.toolOutput?.city, openai.toolResponseMetadata?.hours, openai.theme].join(" ") };
		addEventListener("openai:set_globals", render); render();</script>`})
	settings := driver.Settings{Profile: driver.ChatGPT}
	session := openSession(t, a.Driver, driver.Call{Tool: "show", Arguments: object{"city": "oslo"}, Settings: settings})
	session.view.WaitText("#out", "oslo Oslo 11,12 light")
	settings.Dark = true
	session.applySettings(settings)
	session.view.WaitText("#out", "dark")

	assertJSON(session.view, `openai.callTool("save", {}).then((r) => r.content[0].text)`, `"Saved 1"`)
	session.view.EvaluateJSON(`Promise.all([openai.sendFollowUpMessage({ prompt: "More" }), openai.openExternal({ href: "https://example.com/" }),
		openai.setWidgetState({ modelContent: "Row 2", privateContent: { scroll: 9 } })])`)
	actual := session.getIdleReport()
	testutil.Equal(t, actual.Diagnoses, nil, cmpopts.EquateEmpty())
	testutil.Equal(t, append(actual.Messages, actual.Links[0], actual.ModelContext, actual.ModelText), []string{"More", "https://example.com/", "Row 2", `{"city":"Oslo"}`})
	session.view.Run(session.Reload)
	assertJSON(session.view, "openai.widgetState.privateContent.scroll", "9")
}

func TestTextOnlyHostShowsTheText(t *testing.T) {
	t.Parallel()
	session := openSession(t, startApp(t, fixture{html: buildValidView("")}).Driver, driver.Call{Tool: "show", Profile: driver.TextOnly})
	session.page.WaitText(".result", "Oslo is at 12 °C.")
	if session.getIdleReport().HasView {
		t.Error("a text-only host loaded the view")
	}
}

func TestScreenshotIncludesAllOfATallView(t *testing.T) {
	t.Parallel()
	a := startApp(t, fixture{viewOnly: true, html: buildValidView("") + `<style>html{height:1500px;background:linear-gradient(red 50%,blue 50%)}</style>`})
	session := openSession(t, a.Driver, driver.Call{Tool: "show", Scale: 2, Width: 1000})
	data, err := session.Screenshot(t.Context())
	testutil.NoError(t, err)
	screenshot, err := png.Decode(bytes.NewReader(data))
	testutil.NoError(t, err)
	topRed, _, _, _ := screenshot.At(1, 1).RGBA()
	bottomRed, _, bottomBlue, _ := screenshot.At(1998, 2998).RGBA()
	testutil.Equal(t, screenshot.Bounds().Size(), image.Pt(2000, 3000))
	testutil.Equal(t, []uint32{topRed, bottomRed, bottomBlue}, []uint32{0xffff, 0, 0xffff})
}
