package check_test

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/oriel/oriel/pkg/internal/check"
	"github.com/oriel/oriel/pkg/internal/emulator"
	"github.com/oriel/oriel/pkg/internal/emulator/browsertest"
	"github.com/oriel/oriel/pkg/internal/emulator/driver"
	"github.com/oriel/oriel/pkg/internal/emulator/profile"
	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/internal/util/process"
)

// publishedApp is an app whose server and view runtime are from npm.
type publishedApp struct {
	tool string
	// isRendered is a JavaScript expression that is true once the view shows the tool's result.
	isRendered string
	// needsEval limits the view to Claude's profiles.
	needsEval bool
	// warning is part of the one diagnosis that the view may have.
	warning string
	// rules and substring describe the check's findings. The check is not run if rules is empty.
	rules, substring string
}

// No official example supports the modern revision, checks Origin, or has annotations or resource hints.
const exampleRules = "protocol/modern protocol/origin tool/title tool/hints tool/safety-hint view/no-csp view/no-domain "

func hasText(text string) string { return `document.body.innerText.includes("` + text + `")` }

var publishedApps = map[string]publishedApp{
	"skybridge": {tool: "show_hello", isRendered: hasText("Hello, Ada light inline"), rules: "protocol/modern protocol/origin"},
	// mcp-use declares full screen with no preferred mode, so ChatGPT opens its view in that.
	"mcp-use": {tool: "show_hello", isRendered: `/Hello, Ada light (inline|fullscreen)/.test(document.body.innerText)`, rules: "protocol/get protocol/origin view/no-domain", substring: "GET got HTTP 204"},
	"basic-vanillajs": {
		tool: "get-time", isRendered: `/\dZ/.test(document.body.innerText)`,
		rules: exampleRules + "layout/targets tool/view-unmentioned", substring: "button#get-time-btn",
	},
	"basic-react": {tool: "get-time", isRendered: `/\dZ/.test(document.body.innerText)`},
	"budget-allocator": {
		tool: "get-budget-data", isRendered: hasText("Engineering"),
		rules: exampleRules + "layout/contrast layout/height layout/targets layout/theme", substring: `"50th" (2.1:1), "25th" (1.8:1)`,
	},
	"cohort-heatmap": {tool: "get-cohort-data", isRendered: hasText("M11")},
	"customer-segmentation": {
		tool: "get-customer-data", isRendered: `/Enterprise\s+\(?\d/.test(document.body.innerText)`,
		warning: "before its handshake ended", // it starts a call without awaiting connect()
	},
	"scenario-modeler": {tool: "get-scenario-data", isRendered: hasText("Bootstrapped Growth")},
	"threejs": {
		tool: "show_threejs_scene", isRendered: `document.querySelector("canvas") && !/Error|Security/.test(document.body.innerText)`, needsEval: true,
		rules: exampleRules + "layout/targets view/visible-error", substring: "error view/visible-error show_threejs_scene: The view displays an error, in ChatGPT",
	},
}

// startPublishedApps returns each app's endpoint.
func startPublishedApps(t *testing.T) (endpoints map[string]string) {
	source := testutil.ModulePath("pkg/internal/check/testdata/published")
	directory := t.TempDir()
	bundle := api.Build(api.BuildOptions{
		EntryPoints: []string{filepath.Join(source, "*.jsx")}, Outdir: filepath.Join(directory, "dist", "assets"),
		Bundle: true, Write: true, Format: api.FormatESModule, JSX: api.JSXAutomatic, MinifyWhitespace: true, MinifySyntax: true,
		TsconfigRaw: "{}", // the module's own selects Preact
		Define:      map[string]string{"process.env.NODE_ENV": `"production"`, "import.meta.env": "{}"},
	})
	if len(bundle.Errors) > 0 {
		t.Fatalf("bundling the views (run npm ci): %s", bundle.Errors[0].Text)
	}
	output, writer, err := os.Pipe()
	testutil.NoError(t, err)
	defer output.Close()
	node := exec.CommandContext(t.Context(), "node", slices.AppendSeq([]string{filepath.Join(source, "servers.mjs")}, maps.Keys(publishedApps))...)
	node.Dir = directory
	node.Stdout = writer
	node.Stderr = os.Stderr
	child, err := process.Start(node)
	_ = writer.Close() // the child has its own descriptor
	testutil.NoError(t, err)
	t.Cleanup(child.Kill)
	testutil.NoError(t, json.UnmarshalDecode(jsontext.NewDecoder(output), &endpoints))
	return endpoints
}

func TestPublishedApps(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	endpoints := startPublishedApps(t)
	for name, app := range publishedApps {
		t.Run(name+" renders", func(t *testing.T) {
			t.Parallel()
			app.renderInEachProfile(t, endpoints[name])
		})
		if app.rules == "" {
			continue
		}
		t.Run(name+" is checked", func(t *testing.T) {
			t.Parallel()
			report := runCheck(t, check.Options{Endpoint: endpoints[name], Calls: map[string]jsontext.Value{app.tool: nil}, GracePeriod: testutil.Timeout})
			assertFindings(t, report, app.rules, app.substring)
			testutil.Equal(t, report.Passed && len(report.Rendered) == 1, !app.needsEval)
		})
	}
}

func (app publishedApp) renderInEachProfile(t *testing.T, endpoint string) {
	chromium, err := sharedBrowser()
	testutil.NoError(t, err)
	host, err := driver.New(chromium, emulator.Options{Endpoint: endpoint, ViewOnly: true})
	testutil.NoError(t, err)
	defer host.Close()
	var session *driver.Session
	for _, name := range profile.Names() {
		hostProfile, err := profile.Get(name)
		testutil.NoError(t, err)
		if hostProfile.View == nil || app.needsEval && !strings.HasPrefix(string(name), "claude") {
			continue
		}
		if session == nil {
			session, err = host.Open(t.Context(), driver.Call{Tool: app.tool, Profile: name})
			testutil.NoError(t, err)
			t.Cleanup(session.Close)
		} else {
			testutil.NoError(t, session.Change(t.Context(), driver.Settings{Profile: name}))
		}
		view := browsertest.Tester{T: t, Frame: session.Frame, DescribeFailure: func() string { return " in " + string(name) }}
		view.Wait(app.isRendered)
		for _, diagnosis := range view.Query(session.Report).Diagnoses {
			if diagnosis.Severity != "warning" || app.warning == "" || !strings.Contains(diagnosis.Title, app.warning) {
				t.Errorf("in %s: %v", name, diagnosis)
			}
		}
	}
}
