package emulator_test

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/oriel/oriel/pkg/internal/emulator"
	"github.com/oriel/oriel/pkg/internal/emulator/browser"
	"github.com/oriel/oriel/pkg/internal/emulator/browsertest"
	"github.com/oriel/oriel/pkg/internal/emulator/driver"
	"github.com/oriel/oriel/pkg/internal/testutil"
)

func getViewFrame(page browsertest.Tester) browsertest.Tester {
	return page.In(".turn.selected iframe").In("iframe")
}

func TestFormCallsAToolAndItsLinkReproducesTheCall(t *testing.T) {
	t.Parallel()
	a := startApp(t, fixture{})
	a.addTool(&mcp.Tool{Name: "echo", Description: "Repeats its arguments.", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}, InputSchema: object{
		"type": "object", "required": []string{"city"},
		"properties": object{
			"city": object{"type": "string", "x-mcp-header": "City", "description": "City name"}, "days": object{"type": "integer", "default": 3},
			"exact": object{"type": "boolean"}, "note": object{"type": "string"},
			"tags": object{"type": "array"}, "unit": object{"type": "string", "enum": []string{"C", "F"}},
		},
	}}, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return newTextResult("Got " + string(r.Params.Arguments)), nil
	})
	page := openPage(t, a.URL)
	page.Click(`#tools [value="echo"]`)
	page.Type(`[name="tags"]`, `["a"]`)
	page.Select(`[name="unit"]`, "F")
	page.Select(`[name="exact"]`, "false")
	page.Type(`[name="city"]`, "Tromsø & <b>")
	page.Press("Enter")
	const expected = `Got {"city":"Tromsø & <b>","days":3,"exact":false,"tags":["a"],"unit":"F"}`
	page.WaitText(".result", expected)

	page.Click(`#toolbar [name="host"]`)
	page.Click(`#hosts [value="claude"]`)
	page.Click(`#tabs [value="history"]`)
	page.Click("#history button")
	page.WaitText(".turn + .turn .result", expected)
	link := page.Evaluate[string]("location.href")
	reopenedPage := openPage(t, link)
	reopenedPage.WaitText(".result", expected)
	reopenedPage.WaitText(`#toolbar [name="host"]`, "Claude")
}

func TestLinkPreviewsAPayloadWithoutCalling(t *testing.T) {
	t.Parallel()
	a := startApp(t, fixture{html: buildValidView("")})
	page := openPage(t, a.URL+"#tool=show&result="+url.QueryEscape(`{"structuredContent":{"city":"Lima"}}`))
	getViewFrame(page).WaitText("#out", "City: Lima")
	page.Type("#composer textarea", `{"structuredContent":{"city":"Quito"}}`)
	page.Click("#composer .primary")
	getViewFrame(page).WaitText("#out", "City: Quito")
	testutil.Equal(t, a.showCount.Load(), 0)

	openPage(t, a.URL+"#tool=show&host=bard").WaitText("#link", "host must be one of spec, stable, claude")
}

func TestLinkRequiresConfirmationForWritingTools(t *testing.T) {
	t.Parallel()
	a := startApp(t, fixture{html: buildValidView(`out.textContent = await request("tools/call", { name: "save" }).then(() => "done", (e) => e.message)`)})
	page := openPage(t, a.URL+"#tool=save")
	page.WaitText("#composer", "requires your confirmation")

	// A link must not call a writing tool through a view either.
	viewPage := openPage(t, a.URL+"#tool=show")
	viewPage.Click(`.approval [value="deny"]`)
	getViewFrame(viewPage).WaitText("#out", "denied")
	testutil.Equal(t, a.saveCount.Load(), 0)

	page.Click("#composer .primary")
	page.WaitText(".result", "Saved 1")
	getViewFrame(viewPage).EvaluateJSON(`out.onclick = () => request("tools/call", { name: "save" }).then((r) => { out.textContent = r.content[0].text })`)
	getViewFrame(viewPage).Click("#out")
	getViewFrame(viewPage).WaitText("#out", "Saved 2")
}

func TestRebuildReloadsTheViewAndKeepsItsResult(t *testing.T) {
	t.Parallel()
	a := startApp(t, fixture{html: buildValidView("")})
	session := openSession(t, a.Driver, driver.Call{Tool: "show"})

	a.Emulator.SetCompiling()
	session.page.WaitText("#compiling", "Compiling")
	a.Emulator.Publish(emulator.BuildResult{Target: emulator.Functions, Err: errors.New("app.go:3:1: undefined: <Forecast>\xff")})
	session.page.WaitText("#builds", "app.go:3:1: undefined: <Forecast>")
	a.setView(func(view *mcp.ResourceContents) { view.Text = strings.Replace(view.Text, "City: ", "Town: ", 1) })
	a.Emulator.Publish(emulator.BuildResult{Target: emulator.Views})
	session.view.WaitText("#out", "Town: Oslo")
	testutil.Equal(t, a.showCount.Load(), 1)
	// A successful build of the views does not clear the functions' build error.
	session.page.WaitText("#builds", "undefined")

	session.view.EvaluateJSON("window.untouched = true")
	a.addTool(&mcp.Tool{Name: "added"}, nil)
	a.Emulator.Publish(emulator.BuildResult{Target: emulator.Functions})
	session.page.WaitText("#tools", "added")
	session.view.Run(session.WaitUntilIdle)
	assertJSON(session.page, `builds.textContent + compiling.textContent`, `""`)
	assertJSON(session.view, "window.untouched", "true")
}

func TestProblemsBehindAFullscreenViewAreCounted(t *testing.T) {
	t.Parallel()
	a := startApp(t, fixture{html: buildValidView(`open("about:blank"); confirm("Sure?")`)})
	session := openSession(t, a.Driver, driver.Call{Tool: "show", DisplayMode: "fullscreen"})
	session.page.WaitText("#problem-count", "2 problems")
	testutil.Equal(t, session.getIdleReport().DisplayMode, "fullscreen")
	session.page.Click("#problem-count button")
	testutil.Equal(t, session.getIdleReport().DisplayMode, "inline")
}

func TestTurnKeepsScrollPositionWhenAnEarlierTurnResizes(t *testing.T) {
	t.Parallel()
	session := openSession(t, startApp(t, fixture{html: buildValidView("")}).Driver, driver.Call{Tool: "show"})
	session.page.Click("#composer .primary")
	session.page.WaitText(".turn + .turn .status[data-state=done]", "")
	for _, height := range []string{"900", "100"} {
		session.page.In(".turn iframe").In("iframe").EvaluateJSON(`notify("ui/notifications/size-changed", {height: ` + height + `})`)
		session.page.Wait(`document.querySelector(".view").offsetHeight === ` + height + ` &&
			Math.abs(document.querySelector(".turn + .turn").offsetTop - thread.scrollTop - 20) < 2`)
	}
}

func TestPageIsAccessible(t *testing.T) {
	t.Parallel()
	session := openSession(t, startApp(t, fixture{html: buildValidView(`open("about:blank")`)}).Driver, driver.Call{Tool: "show"})
	for _, settings := range []driver.Settings{{}, {Profile: driver.Claude, Dark: true}} {
		session.applySettings(settings)
		session.page.CheckAccessible(testutil.ModulePath("node_modules/axe-core/axe.min.js"))
	}
	testutil.NoError(t, session.Page.Emulate(t.Context(), browser.PageOptions{Width: 360}))
	assertJSON(session.page, "document.documentElement.scrollWidth <= innerWidth", "true")
}

func TestFixedViewHasACleanTurn(t *testing.T) {
	t.Parallel()
	a := startApp(t, fixture{html: buildValidView(`console.error("Cannot render"); throw new Error("boom")`)})
	session := openSession(t, a.Driver, driver.Call{Tool: "show"})
	session.page.WaitText(".diagnosis", "boom")
	session.page.WaitText(".diagnosis", "Remedy")
	session.page.WaitText(".log", "Cannot render")
	a.setView(func(view *mcp.ResourceContents) { view.Text = buildValidView("window.isFixed = true") })
	a.Emulator.Publish(emulator.BuildResult{Target: emulator.Views})
	session.view.Wait("window.isFixed")
	testutil.Equal(t, len(session.getIdleReport().Logs), 0)
	assertJSON(session.page, `document.querySelectorAll(".diagnosis, .log, #problem-count *").length`, "0")
}

func TestMatrixRendersOneResultInEachHost(t *testing.T) {
	t.Parallel()
	a := startApp(t, fixture{html: buildValidView(`
		await request("tools/call", { name: "save" }).catch(() => {});
		await request("ui/message", { role: "user", content: [] }).catch(() => {});
		window.isDone = true`)})
	page := openPage(t, a.URL+"#tool=show&layout=matrix&compare=cursor,claude-code")
	const describeCell = `[host.hostInfo.name, host.hostContext.theme, parent.document.documentElement.style.colorScheme, innerWidth].join()`
	assertCell := func(host string, index int, expected string) {
		cell := page.In(fmt.Sprintf(`[data-host="%s"] .cell:nth-child(%d) iframe`, host, index)).In("iframe")
		cell.WaitText("#out", "City: Oslo")
		cell.Wait("window.isDone")
		testutil.Equal(t, cell.Evaluate[string](describeCell), expected)
	}
	assertCell("cursor", 1, "Cursor,light,light,649")
	assertCell("cursor", 4, "Cursor,dark,dark,360")
	page.WaitText(`[data-host="cursor"] li`, "Cursor does not support ui/message")
	page.WaitText(`[data-host="claude-code"]`, `"city": "Oslo"`)
	page.Click(`#matrix [value="chatgpt-ios"]`)
	assertCell("chatgpt-ios", 2, "chatgpt,dark,dark,354")
	testutil.Equal(t, []int32{a.showCount.Load(), a.saveCount.Load()}, []int32{1, 0})

	page.Click(`[data-host="cursor"] .cell:nth-child(2) figcaption button`)
	page.Wait(`location.hash.includes("host=cursor&theme=dark") && !document.querySelector("#matrix iframe")`)
}
