package oriel_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/internal/testutil/mcptest"
	"github.com/oriel/oriel/pkg/oriel"
)

const initializeParams = `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`

func TestDisplayModesAreAdaptedForChatGPT(t *testing.T) {
	for preferredMode, expected := range map[oriel.DisplayMode]string{"": "inline", oriel.Fullscreen: "fullscreen", oriel.PictureInPicture: "inline"} {
		client, uri := newViewClient(t, oriel.View{
			HTML: "<p>", DisplayModes: []oriel.DisplayMode{oriel.Fullscreen, oriel.PictureInPicture}, PreferredDisplayMode: preferredMode,
		})
		response := client.Read(uri).Equals("result contents 0 _meta ui availableDisplayModes", `["inline","fullscreen","pip"]`).
			Equals("result contents 0 _meta openai/ui", `{"availableDisplayModes":["inline","fullscreen"],"preferredDisplayMode":"`+expected+`"}`)
		if preferredMode != "" {
			response.Equals("result contents 0 _meta ui preferredDisplayMode", fmt.Sprintf("%q", preferredMode))
		}
	}
}

func TestEntrypointsAndMetaMergeWithGeneratedMembers(t *testing.T) {
	app, client := newApp(t)
	tool := newTool("open")
	tool.View = oriel.View{HTML: "<p>"}
	tool.Visibility = oriel.AppOnly
	tool.Entrypoints = oriel.Entrypoints{Global: true, Thread: true, Links: []string{"https://*.example.com/doc/*"}}
	tool.Meta = map[string]any{"ui": map[string]int{"rank": 1}, "openai/ui": map[string]any{"rank": 2}, "openai/visibility": "public"}
	app.AddTool(tool, echo[struct {
		URL string `json:"url,omitempty"`
	}])
	listing := client.Send("tools/list", "{}")
	listing.Equals("result tools 0 _meta ui", fmt.Sprintf(`{"resourceUri":%q,"visibility":["app"],"rank":1,
		"entrypoints":[{"type":"global"},{"type":"thread"}]}`, listing.Text("result tools 0 _meta openai/outputTemplate")))
	listing.Equals("result tools 0 _meta openai/ui", `{"rank":2,
		"entrypoints":[{"type":"global"},{"type":"thread"},{"type":"deepLink","patterns":["https://*.example.com/doc/*"]}]}`)
	listing.Equals("result tools 0 _meta openai/visibility", `"public"`)
}

func TestIconsAreListedButNotRepeatedInResults(t *testing.T) {
	icons := []oriel.Icon{oriel.NewIcon([]byte("<svg/>"), "image/svg+xml"), {URL: "https://a.example/i.png", Sizes: []string{"48x48"}, Theme: "dark"}}
	const expected = `[{"src":"data:image/svg+xml;base64,PHN2Zy8+","mimeType":"image/svg+xml"},{"src":"https://a.example/i.png","sizes":["48x48"],"theme":"dark"}]`
	app, client := newAppWith(t, oriel.Options{Access: oriel.Public{}, Icons: icons}, server.Runtime{})
	withTool(func(tool *oriel.Tool) { tool.Icons = icons })(app)
	app.AddResource(oriel.Resource{URI: "a://b", Name: "b", Icons: icons}, func(context.Context) (string, error) { return "", nil })
	app.AddPrompt(oriel.Prompt{Name: "p", Icons: icons}, func(context.Context, noArguments) ([]oriel.Message, error) { return nil, nil })
	for _, kind := range []string{"tools", "resources", "prompts"} {
		client.Send(kind+"/list", "{}").Equals("result "+kind+" 0 icons", expected)
	}
	const serverInfo = "result _meta io.modelcontextprotocol/serverInfo"
	client.Send("initialize", initializeParams).Equals("result serverInfo icons", expected)
	client.Modern("{}").Send("server/discover", "{}").Equals(serverInfo+" icons", expected)
	client.Modern("{}").Call("t", `{"city":"Oslo"}`).Equals(serverInfo, `{"name":"test","version":"0.0.0"}`)
}

func TestVerificationTokenIsServedWithoutAuthentication(t *testing.T) {
	const challengeURL = "https://app.example/.well-known/openai-apps-challenge"
	_, client := newAppWith(t, oriel.Options{Access: oriel.OAuth{Issuer: testIssuer}, OpenAIVerificationToken: "abc123\n"}, server.Runtime{})
	response := client.Get(challengeURL).HasStatus(200)
	testutil.Equal(t, string(response.Body), "abc123")
	testutil.Contains(t, response.Header.Get("Content-Type"), "text/plain")

	_, client = newApp(t)
	client.Get(challengeURL).HasStatus(404)
}

func TestMentionsReturnResourceLinks(t *testing.T) {
	app, client := newApp(t)
	app.AddMentions(oriel.Mentions{Hint: "issues"}, func(_ context.Context, query string) ([]oriel.Mention, error) {
		if query == "" {
			return nil, nil
		}
		return []oriel.Mention{{URI: "issues://7", Name: query}}, nil
	})
	client.Send("initialize", initializeParams).Equals("result capabilities extensions openai/mentions", `{"searchTool":"mentions_search","searchHint":"issues"}`)
	client.Call("mentions_search", `{"query":"crash"}`).Equals("result structuredContent", `{"items":[{"type":"resource_link","uri":"issues://7","name":"crash"}]}`)
	client.Call("mentions_search", `{"query":""}`).Equals("result structuredContent", `{"items":[]}`)
}

type displaySettings struct {
	Units    string `json:"units" title:"Units" enum:"mm,in,cm" default:"mm"`
	ShowGrid bool   `json:"showGrid" default:"true"`
	RowCount int    `json:"rowCount" minimum:"1" default:"10"`
}

// newSettingsClient has the tool "get", which returns the caller's settings.
func newSettingsClient[T any](t *testing.T) mcptest.Client {
	app, client := newDataApp(t, server.Runtime{})
	settings := app.AddSettings[T](oriel.SettingsGroup{Title: "Display", Fields: []string{"units"}})
	app.AddTool(newTool("get"), func(ctx context.Context, _ noArguments) (T, error) { return settings.Get(ctx) })
	return client
}

func TestSettingsAreStoredPerUser(t *testing.T) {
	t.Setenv(env.DataDirectory, t.TempDir())
	const defaults = `{"units":"mm","showGrid":true,"rowCount":10}`
	anonymous := newSettingsClient[displaySettings](t)
	ada := signInAs(anonymous, "ada")
	ada.Modern("{}").Send("server/discover", "{}").
		Equals("result capabilities extensions openai/settings", `{"readTool":"settings_read","updateTool":"settings_update"}`)
	ada.Call("settings_read", "{}").Equals("result structuredContent", `{"values":`+defaults+`,
		"schema":{"type":"object","properties":{"units":{"type":"string","title":"Units","enum":["mm","in","cm"]},
			"showGrid":{"type":"boolean","title":"showGrid"},"rowCount":{"type":"integer","title":"rowCount","minimum":1}}},
		"layout":[{"kind":"group","title":"Display","items":[{"kind":"property","property":"units"}]}]}`)

	ada.Call("settings_update", `{"set":{"units":"cm"}}`)
	const updated = `{"units":"cm","showGrid":false,"rowCount":10}`
	ada.Call("settings_update", `{"set":{"showGrid":false}}`).Equals("result structuredContent values", updated)
	for _, changes := range []string{`{}`, `{"units":"km"}`, `{"rowCount":0}`, `{"unknown":1}`, `{"rowCount":1e30}`} {
		ada.Call("settings_update", `{"set":`+changes+`}`).HasToolError()
	}
	ada.Call("get", "{}").Equals("result structuredContent", updated)
	signInAs(anonymous, "bo").Call("get", "{}").Equals("result structuredContent", defaults)
	anonymous.Call("get", "{}").Equals("result structuredContent", defaults)

	// A later version removes a value and changes a default.
	signInAs(newSettingsClient[struct {
		Units    string `json:"units" enum:"mm,in" default:"in"`
		ShowGrid bool   `json:"showGrid" default:"true"`
		RowCount int    `json:"rowCount" default:"50"`
	}](t), "ada").Call("get", "{}").Equals("result structuredContent", `{"units":"in","showGrid":false,"rowCount":50}`)
}

func TestInvalidHostFeaturePanics(t *testing.T) {
	withEntrypoints := func(entrypoints oriel.Entrypoints) func(*oriel.App) {
		return withTool(func(tool *oriel.Tool) {
			tool.View = oriel.View{HTML: "<p>"}
			tool.Entrypoints = entrypoints
		})
	}
	for expected, define := range map[string]func(*oriel.App){
		"no View to open":             withTool(func(tool *oriel.Tool) { tool.Entrypoints.Thread = true }),
		`it requires ["city"]`:        withEntrypoints(oriel.Entrypoints{Global: true}),
		`tagged json:"url"`:           withEntrypoints(oriel.Entrypoints{Links: []string{"https://a.example/*"}}),
		"which ChatGPT ignores":       withEntrypoints(oriel.Entrypoints{Links: []string{"https://localhost/*"}}),
		"is not in View.DisplayModes": withView(oriel.View{HTML: "<p>", PreferredDisplayMode: oriel.Fullscreen}),
		"use an https URL":            withTool(func(tool *oriel.Tool) { tool.Icons = []oriel.Icon{{URL: "icon.png"}} }),
		"city has no value for a new": func(app *oriel.App) { app.AddSettings[cityInput]() },
		"use one of the JSON names": func(app *oriel.App) {
			app.AddSettings[displaySettings](oriel.SettingsGroup{Title: "A", Fields: []string{"Units"}})
		},
		"cannot show the field Keywords": func(app *oriel.App) { app.AddSettings[struct{ Keywords []string }]() },
	} {
		t.Run(expected, func(t *testing.T) {
			defer func() { testutil.Contains(t, fmt.Sprint(recover()), expected) }()
			app, _ := newDataApp(t, server.Runtime{})
			define(app)
		})
	}
}
