package emulator_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/oriel/oriel/pkg/internal/emulator"
	"github.com/oriel/oriel/pkg/internal/emulator/driver"
	"github.com/oriel/oriel/pkg/internal/testutil"
)

const squareIcon = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 8 8'%3E%3Crect width='8' height='8' rx='2' fill='teal'/%3E%3C/svg%3E"

func newDataResult(data object) *mcp.CallToolResult {
	result := newTextResult(fmt.Sprint(data))
	result.StructuredContent = data
	return result
}

func TestWindowOpenAIHasTheEnvelopeModalsAndFiles(t *testing.T) {
	t.Parallel()
	session := openSession(t, startApp(t, fixture{html: buildValidView("")}).Driver, driver.Call{Tool: "show", Profile: driver.ChatGPT})
	assertJSON(session.view, `[openai.view, openai.toolResponseMetadata.status, openai.toolResponseMetadata.mcp_tool_result._meta.hours]`,
		`[{"mode":"inline"},"finished_successfully",[11,12]]`)

	session.view.EvaluateJSON(`openai.requestModal({ title: "Details", params: { row: 2 } })`)
	session.page.WaitText(".modal", "Details")
	modal := session.page.In(".modal iframe").In("iframe")
	modal.WaitText("#out", "Oslo")
	assertJSON(modal, "openai.view", `{"mode":"modal","params":{"row":2}}`)
	modal.EvaluateJSON(`openai.setWidgetState({ privateContent: 7 }).then(() => { setTimeout(openai.requestClose) })`)
	session.view.Wait("openai.widgetState?.privateContent === 7")
	assertJSON(session.page, `document.querySelector(".modal").hidden`, "true")

	assertJSON(session.view, `openai.uploadFile(new File(["PNG"], "a.png", { type: "image/png" })).then(async (file) => {
		await openai.setWidgetState({ imageIds: [file.fileId] });
		return openai.getFileDownloadUrl(file);
	})`, `{"downloadUrl":"data:image/png;base64,UE5H"}`)
	testutil.Equal(t, session.getIdleReport().ModelContextImages, []driver.Image{{MIMEType: "image/png", Data: []byte("PNG")}})

	session.view.EvaluateJSON(`openai.selectFiles().then((files) => { window.files = files }); 0`)
	session.page.Wait(`document.querySelector(".files input")`)
	session.page.EvaluateJSON(`{ const transfer = new DataTransfer(); transfer.items.add(new File(["a"], "a.csv")); document.querySelector(".files input").files = transfer.files }`)
	session.page.Click(`.files [value="accept"]`)
	session.view.Wait(`window.files?.[0].fileName === "a.csv"`)

	session.view.EvaluateJSON(`document.title = "Oslo today"; openai.setOpenInAppUrl({ href: "https://example.com/oslo" }); openai.requestDisplayMode({ mode: "fullscreen" })`)
	session.page.WaitText(".view > header", "Oslo today")
	session.page.WaitText(`.view > header [href="https://example.com/oslo"]`, "Open in app")
	testutil.Equal(t, session.getIdleReport().Diagnoses, nil, cmpopts.EquateEmpty())
}

func TestInitialDisplayMode(t *testing.T) {
	t.Parallel()
	a := startApp(t, fixture{viewOnly: true, html: buildValidView("")})
	session := openSession(t, a.Driver, driver.Call{Tool: "show"})
	modes := []string{"inline", "fullscreen"}
	for _, c := range []struct {
		profile  driver.Profile
		meta     object
		expected string
	}{
		{driver.ChatGPT, object{"openai/ui": object{"availableDisplayModes": modes}}, "fullscreen"},
		{driver.ChatGPT, object{"openai/ui": object{"availableDisplayModes": modes, "preferredDisplayMode": "inline"}}, "inline"},
		{driver.Specification, object{"ui": object{"preferredDisplayMode": "pip"}}, "pip"},
		{driver.Specification, object{"ui": object{"availableDisplayModes": modes, "preferredDisplayMode": "pip"}}, "inline"},
		{driver.StableSpecification, object{"ui": object{"preferredDisplayMode": "fullscreen"}}, "inline"},
	} {
		a.setView(func(view *mcp.ResourceContents) { view.Meta = c.meta })
		session.applySettings(driver.Settings{Profile: c.profile})
		session.view.Run(session.Reload)
		testutil.Equal(t, session.view.Evaluate[string]("host.hostContext.displayMode"), c.expected)
	}
}

// startAppWithHostFeatures serves a tool with every entrypoint, and OpenAI's settings and mentions.
func startAppWithHostFeatures(t *testing.T) (a *app, lastUpdate *atomic.Value) {
	t.Helper()
	a = startApp(t, fixture{html: buildValidView(""), serverOptions: &mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Extensions: object{
		"openai/settings": object{"readTool": "settings_read", "updateTool": "settings_update"},
		"openai/mentions": object{"searchTool": "search", "searchHint": "cities"},
	}}}})
	inbox := newViewTool("inbox", a.view.URI)
	inbox.Title = "Inbox"
	inbox.Icons = []mcp.Icon{{Source: squareIcon}}
	inbox.Meta["ui"].(object)["entrypoints"] = []any{"malformed", object{"type": "thread"}}
	inbox.Meta["openai/ui"] = object{"entrypoints": []object{{"type": "global"}, {"type": "deepLink", "patterns": []string{"https://mail.example.com/m/*"}}}}
	a.addTool(inbox, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return newDataResult(object{"city": string(r.Params.Arguments)}), nil
	})
	lastUpdate = &atomic.Value{}
	a.addTool(&mcp.Tool{Name: "settings_read"}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return newDataResult(object{
			"schema": object{"properties": object{"units": object{"type": "string", "title": "Units", "enum": []string{"mm", "in"}}, "grid": object{"type": "boolean", "title": "Grid"}}},
			"values": object{"units": "in", "grid": false},
			"layout": []object{{"kind": "group", "title": "Display", "items": []object{{"kind": "property", "property": "units"}, {"kind": "tool", "tool": "inbox"}}}},
		}), nil
	})
	a.addTool(&mcp.Tool{Name: "settings_update"}, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		lastUpdate.Store(string(r.Params.Arguments))
		return newDataResult(object{"values": object{}}), nil
	})
	a.addTool(&mcp.Tool{Name: "search"}, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return newDataResult(object{"items": []object{{"type": "resource_link", "uri": a.view.URI, "name": string(r.Params.Arguments)}}}), nil
	})
	return a, lastUpdate
}

func TestEntrypointsAndDeepLinks(t *testing.T) {
	t.Parallel()
	a, _ := startAppWithHostFeatures(t)
	session := openSession(t, a.Driver, driver.Call{Tool: "inbox", Entrypoint: "global", Path: "/m/1?x", Profile: driver.ChatGPT})
	assertJSON(session.view, `[host.hostContext.displayMode, host.hostContext["openai/deepLink"]]`, `["fullscreen",{"url":"/m/1?x"}]`)
	session.page.Type(`.view [name="path"]`, "/m/2")
	session.page.Press("Enter")
	session.view.Wait(`received.some(({ method, params }) => method === "openai/notifications/navigate" && params.url === "/m/2")`)

	followLink := func(link string) {
		session.view.Run(func(ctx context.Context) error { return session.FollowLink(ctx, link) })
	}
	followLink("https://mail.example.com/m/3")
	session.view.WaitText("#out", `{"url":"https://mail.example.com/m/3"}`)
	session.view.EvaluateJSON(`request("openai/deepLink/setReusePatterns", { preferred: ["https://mail.example.com/m/3"] })`)
	followLink("https://mail.example.com/m/3#reply")
	session.view.Wait(`received.some(({ method, params }) => method === "openai/notifications/deepLink" && params.url.endsWith("#reply"))`)
	testutil.Contains(t, fmt.Sprint(session.FollowLink(t.Context(), "https://example.com/")), "no entrypoint's pattern matches")

	const features = `[...tools.querySelectorAll('[value*=":"]')].map((button) => button.value)`
	assertJSON(session.page, features, `["global:inbox","deepLink:inbox"]`)
	session.applySettings(driver.Settings{Profile: driver.StableSpecification})
	assertJSON(session.page, features, `[]`)
	session.applySettings(driver.Settings{})
	session.page.Wait(`tools.querySelector('[value="thread:inbox"] img').naturalWidth > 0`)
	session.page.Click(`#tools [value="thread:inbox"]`)
	session.view.WaitText("#out", "City: {}")
}

func TestViewOnlyPageReturnsToTheViewThatClaimedALink(t *testing.T) {
	t.Parallel()
	a, _ := startAppWithHostFeatures(t)
	host := startDriver(t, emulator.Options{Endpoint: a.endpoint, ViewOnly: true})
	session := openSession(t, host, driver.Call{Tool: "inbox", Entrypoint: "global", Profile: driver.ChatGPT})
	session.view.EvaluateJSON(`window.isFirst = true; request("openai/deepLink/setReusePatterns", { preferred: ["https://mail.example.com/m/1"] })`)
	testutil.NoError(t, session.FollowLink(t.Context(), "https://mail.example.com/m/2"))
	session.view.WaitText("#out", "m/2")
	testutil.NoError(t, session.FollowLink(t.Context(), "https://mail.example.com/m/1"))
	assertJSON(session.view, "window.isFirst", "true")
}

func TestSettingsAndMentions(t *testing.T) {
	t.Parallel()
	a, lastUpdate := startAppWithHostFeatures(t)
	page := openPage(t, a.URL+"#host=chatgpt&layout=page")
	page.WaitText("#host-navigation", "Inbox")
	page.CheckAccessible(testutil.ModulePath("node_modules/axe-core/axe.min.js"))
	page.Click(`#host-navigation [value="settings"]`)
	page.WaitText("dialog section + section", "Other settings")
	page.Select(`dialog [name="grid"]`, "true")
	page.Click("dialog .primary")
	page.WaitText("dialog footer", "Saved")
	testutil.Equal(t, lastUpdate.Load(), `{"set":{"grid":true}}`)
	page.Click(`dialog [value="inbox"]`)
	getViewFrame(page).WaitText("#out", "City: {}")

	page.Click(`#host-input [value="mentions"]`)
	page.Type(`dialog [placeholder="Search cities"]`, "os")
	page.WaitText("dialog .list", `{"query":"os"}`)
	page.Click("dialog .list button")
	page.WaitText(".turn.selected .result", "<!doctype html>")
}

func TestViewProvidesToolsAndImageContext(t *testing.T) {
	t.Parallel()
	a := startApp(t, fixture{html: minimalRuntime + `<script>
		initializeParams.appCapabilities.tools = { listChanged: true };
		const tools = [{ name: "zoom", description: "Zooms the map.", inputSchema: { type: "object", properties: { level: { type: "integer" } } } }];
		on.list = () => ({ tools });
		on.call = (params) => ({ content: [{ type: "text", text: "Level " + params.arguments.level }] });
		connect().then(reportSize)</script>`})
	session := openSession(t, a.Driver, driver.Call{Tool: "show", Profile: driver.Claude})
	result, err := session.CallViewTool(t.Context(), "zoom", object{"level": 2})
	testutil.NoError(t, err)
	testutil.Contains(t, string(result), "Level 2")

	session.view.EvaluateJSON(`tools.push({ name: "pan" }); notify("notifications/tools/list_changed")`)
	session.page.WaitText("#tools", "pan")
	session.page.Click(`#tools [value="zoom"]`)
	session.page.Type(`[name="level"]`, "5")
	session.page.Click("#composer .primary")
	session.page.WaitText("#model", "Level 5")

	session.applySettings(driver.Settings{Profile: driver.ChatGPT})
	_, err = session.CallViewTool(t.Context(), "zoom", nil)
	testutil.Contains(t, fmt.Sprint(err), "ChatGPT does not call a view's tools")
	session.view.EvaluateJSON(`request("ui/update-model-context", { content: [{ type: "image", mimeType: "image/png", data: "UE5H" }], structuredContent: { level: 5 } })`)
	report := session.getIdleReport()
	testutil.Equal(t, []any{report.ModelContext, len(report.ModelContextImages), len(report.ViewTools)}, []any{`{"level":5}`, 1, 0})
	session.view.Run(session.Reload)
	assertJSON(session.view, `host.hostContext["openai/modelContext"].structuredContent`, `{"level":5}`)
	session.page.Click(`[name="remove-context"]`)
	session.view.Wait(`received.some(({ params }) => params["openai/modelContext"] === null)`)
	testutil.Equal(t, session.getIdleReport().ModelContext, "")
}
