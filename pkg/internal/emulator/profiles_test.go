package emulator_test

import (
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/oriel/oriel/pkg/internal/emulator/driver"
	"github.com/oriel/oriel/pkg/internal/emulator/profile"
	"github.com/oriel/oriel/pkg/internal/testutil"
)

// describeHost lists what a view observes of its host.
const describeHost = `(async () => {
	const { hostContext: context, hostCapabilities: capabilities } = host;
	await new Promise((resolve) => setTimeout(resolve)); // The debugger's own evaluation may call eval.
	const succeeds = (action) => Promise.try(action).then(() => true, () => false);
	const features = {
		toolInfo: context.toolInfo, styles: context.styles, openai: window.openai,
		eval: await succeeds(() => eval("1")),
		download: await succeeds(() => request("ui/download-file", { contents: [] })),
		state: await succeeds(() => request("ui/set-view-state", { state: {} })),
		message: await succeeds(() => request("ui/message", { role: "user", content: [] })),
	};
	return [innerWidth, context.platform, context.safeAreaInsets?.left ?? "-", Object.entries(context.containerDimensions).at(-1).join("="),
		context.availableDisplayModes.join("+"), ...Object.keys(features).filter((name) => features[name])].join(" ");
})()`

func TestProfiles(t *testing.T) {
	t.Parallel()
	result := newTextResult("Oslo is at 12 °C.")
	result.Content = append(result.Content, &mcp.ResourceLink{URI: "file:///oslo.csv", Name: "oslo"})
	result.StructuredContent = object{"city": "Oslo", "id": uint64(1<<63 + 1)}
	session := openSession(t, startApp(t, fixture{viewOnly: true, html: buildValidView(""), result: result}).Driver, driver.Call{Tool: "show"})
	expectedHosts := map[profile.Name]string{
		profile.Specification:       "720 web 0 maxHeight=4000 inline+fullscreen+pip toolInfo styles download state message",
		profile.StableSpecification: "720 web 0 maxHeight=4000 inline+fullscreen+pip toolInfo styles message",
		profile.Claude:              "720 web 12 maxHeight=5000 inline+fullscreen toolInfo styles eval download message",
		profile.ClaudeIOS:           "430 mobile 0 maxHeight=5000 inline+fullscreen toolInfo styles eval message",
		profile.ChatGPT:             "768 web 0 height=400 inline+fullscreen styles openai download message",
		profile.ChatGPTIOS:          "354 mobile 0 maxHeight=4000 inline+fullscreen toolInfo styles openai message",
		profile.VSCode:              "494 desktop - maxHeight=720 inline+fullscreen styles download",
		profile.Cursor:              "649 desktop - maxHeight=800 inline toolInfo",
	}
	for _, name := range profile.Names() {
		session.applySettings(driver.Settings{Profile: name})
		report := session.getIdleReport()
		data, err := profile.Get(name)
		testutil.NoError(t, err)
		input, err := data.ExtractModelInput(report.Result)
		testutil.NoError(t, err)
		testutil.Equal(t, report.ModelText, input.Text)
		testutil.Equal(t, report.Protocol == "2025-11-25", name == profile.Cursor)

		actualHost := ""
		if report.HasView {
			actualHost = session.view.Evaluate[string](describeHost)
		}
		testutil.Equal(t, actualHost, expectedHosts[name])
	}
}
