package orieltest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/oriel/oriel/pkg/internal/emulator"
	"github.com/oriel/oriel/pkg/internal/emulator/browser"
	"github.com/oriel/oriel/pkg/internal/emulator/browsertest"
	"github.com/oriel/oriel/pkg/internal/emulator/driver"
	"github.com/oriel/oriel/pkg/internal/mcpclient"
	"github.com/oriel/oriel/pkg/internal/protocol"
)

// View is a tool's view, loaded in a browser. Selectors are CSS. Its methods wait for their
// condition, and fail the test after a one-minute timeout.
type View struct {
	t       testing.TB
	era     Era
	session *driver.Session
	tester  browsertest.Tester
}

// Open calls a tool in an emulated host, with input as for [Client.Call], and returns once the
// call has completed and its view is idle. It requires Chromium or Chrome. The browser can
// connect only to localhost.
func (c *Client) Open(t testing.TB, tool string, input any, host Host) *View {
	t.Helper()
	v := c.Start(t, tool, input, host)
	report := v.getIdleReport()
	if !report.HasView && host.Profile != TextOnly && host.Profile != ClaudeCode {
		t.Fatalf("the host shows no view for %s%s", tool, v.describeFailure())
	}
	return v
}

// Start is [Client.Open] without the wait, to watch a view while its tool runs.
func (c *Client) Start(t testing.TB, tool string, input any, host Host) *View {
	t.Helper()
	arguments, err := encodeInput(input)
	requireNoError(t, err)
	var sourceMaps map[string][]byte
	switch definition := c.app.Tool(tool); {
	case definition == nil:
		t.Fatalf("the app has no tool named %q", tool)
	case definition.View != nil && c.bundlers[definition.View.Name] != nil:
		// Report a build error with the bundler's message.
		bundle, err := c.bundlers[definition.View.Name]()
		requireNoError(t, err)
		sourceMaps = bundle.SourceMaps
	}

	t.Cleanup(sharedBrowser.acquire())
	chromium, err := sharedBrowser.getOrStart()
	requireNoError(t, err)
	hostDriver, err := driver.New(chromium, emulator.Options{Endpoint: c.URL, Header: c.Header(), ViewOnly: true})
	requireNoError(t, err)
	t.Cleanup(func() { _ = hostDriver.Close() })
	hostDriver.Emulator.SetSourceMaps(sourceMaps)
	session, err := hostDriver.Start(t.Context(), driver.Call{
		Tool: tool, Arguments: arguments, Entrypoint: host.Entrypoint, Path: host.Path, Settings: host.toSettings(c.era),
	})
	requireNoError(t, err)
	t.Cleanup(session.Close)
	v := &View{t: t, era: c.era, session: session}
	v.tester = browsertest.Tester{T: t, Frame: session.Frame, DescribeFailure: v.describeFailure}
	return v
}

// describeFailure returns the call's error and the host's diagnoses, each after a newline.
func (v *View) describeFailure() string {
	ctx, cancel := context.WithTimeout(v.t.Context(), 5*time.Second)
	defer cancel()
	lines := []string{""}
	report, _ := v.session.Report(ctx)
	if report.Failure != "" {
		lines = append(lines, "the call failed: "+report.Failure)
	}
	for _, diagnosis := range report.Diagnoses {
		lines = append(lines, diagnosis.String())
	}
	return strings.Join(lines, "\n")
}

func (v *View) getIdleReport() driver.Report {
	v.t.Helper()
	v.tester.Run(v.session.WaitUntilIdle)
	return v.tester.Query(v.session.Report)
}

// Click clicks an element with the mouse.
func (v *View) Click(selector string) {
	v.t.Helper()
	v.tester.Click(selector)
}

// Type replaces the content of a field by typing.
func (v *View) Type(selector, text string) {
	v.t.Helper()
	v.tester.Type(selector, text)
}

// Select selects an option of a select element, by value or label.
func (v *View) Select(selector, option string) {
	v.t.Helper()
	v.tester.Select(selector, option)
}

// Press presses keys in order, named as in KeyboardEvent.key: "a", "Enter", "Shift+Tab".
func (v *View) Press(keys ...string) {
	v.t.Helper()
	v.tester.Press(keys...)
}

// Text returns the rendered text of an element.
func (v *View) Text(selector string) string {
	v.t.Helper()
	return v.tester.Text(selector)
}

// WaitText returns once the rendered text of an element contains expected.
func (v *View) WaitText(selector, expected string) {
	v.t.Helper()
	v.tester.WaitText(selector, expected)
}

// Wait returns once a JavaScript expression is truthy in the view.
func (v *View) Wait(expression string) {
	v.t.Helper()
	v.tester.Wait(expression)
}

// Evaluate returns the awaited value of a JavaScript expression in a view.
func (v *View) Evaluate[T any](expression string) T {
	v.t.Helper()
	return v.tester.Evaluate[T](expression)
}

// Change applies new host settings, as when the user switches theme.
func (v *View) Change(host Host) {
	v.t.Helper()
	v.tester.Run(func(ctx context.Context) error { return v.session.Change(ctx, host.toSettings(v.era)) })
}

// Reload loads the view again with its result and saved state, as when the
// user returns to the conversation.
func (v *View) Reload() {
	v.t.Helper()
	v.tester.Run(v.session.Reload)
}

// FollowLink follows a deep link in ChatGPT: a path in the open global entrypoint, or a URL that Entrypoints.Links matches.
func (v *View) FollowLink(link string) {
	v.t.Helper()
	v.tester.Run(func(ctx context.Context) error { return v.session.FollowLink(ctx, link) })
}

// CallTool calls a tool that the view provides, as the model would, with input as for [Client.Call].
// It returns the tool's output, and fails the test if the tool fails or the host does not support such tools.
func (v *View) CallTool[Out any](tool string, input any) (output Out) {
	v.t.Helper()
	arguments, err := encodeInput(input)
	requireNoError(v.t, err)
	var result mcpclient.ToolResult
	v.tester.Run(func(ctx context.Context) error {
		encoded, err := v.session.CallViewTool(ctx, tool, arguments)
		if err != nil {
			return err
		}
		return protocol.Unmarshal(encoded, &result)
	})
	if result.IsError {
		v.t.Fatalf("the view's tool %s failed: %s", tool, result.Text())
	}
	requireNoError(v.t, decodeOutput(&result, &output))
	return output
}

// Report returns the host's state once the view is idle.
func (v *View) Report() Report {
	v.t.Helper()
	return newReport(v.getIdleReport())
}

// WaitModelContext returns once the view's model context contains expected.
func (v *View) WaitModelContext(expected string) {
	v.t.Helper()
	v.tester.Run(func(ctx context.Context) error {
		return browser.Poll(ctx, fmt.Sprintf("%q in the model's context", expected), func(ctx context.Context) error {
			report, err := v.session.Report(ctx)
			if err == nil && !strings.Contains(report.ModelContext, expected) {
				return fmt.Errorf("the context is %q", report.ModelContext)
			}
			return err
		})
	})
}

// Screenshot writes the view, on the host's background, to a PNG file.
func (v *View) Screenshot(path string) {
	v.t.Helper()
	screenshot := v.tester.Query(v.session.Screenshot)
	requireNoError(v.t, os.MkdirAll(filepath.Dir(path), 0o755))
	requireNoError(v.t, os.WriteFile(path, screenshot, 0o644))
}
