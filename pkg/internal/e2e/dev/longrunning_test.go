//go:build unix

package dev

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/oriel/oriel/pkg/internal/testutil"
)

func TestLongRunningCallsReachTheirViewsAndEndWithTheCommand(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	dev, emulatorURL := p.startDev("--tunnel")

	for _, c := range []struct{ host, tool, viewText, statusText, modelText string }{
		{"claude", "stream", "So far: First words", "1/2 Halfway", "All 2 done"},
		{"chatgpt", "stream", "So far: First words", "1/2 Halfway", "All 2 done"},
		// The spec profile polls the task itself. Claude receives a job handle, which the view
		// polls.
		{"spec", "job", "", "Halfway", "All 2 done"},
		{"claude", "job", "Halfway", "", "All 2 done"},
	} {
		releaseFile := filepath.Join(t.TempDir(), "release")
		page := openTab(t, emulatorURL+"#host="+c.host)
		page.callTool(c.tool, "file", releaseFile)
		page.waitViewText(c.viewText)
		page.WaitText(".status", c.statusText)
		testutil.NoError(t, os.WriteFile(releaseFile, nil, 0o644))
		page.waitViewText("All 2 done")
		page.WaitText("#model", c.modelText)
		page.Wait(`oriel.checkIdle().then(() => !document.querySelector(".diagnosis"))`)
		page.close()
	}

	// As on Lambda, Stop does not end a handler that is not a job, and the page reports that.
	releaseFile := filepath.Join(t.TempDir(), "release")
	page := openTab(t, emulatorURL)
	page.callTool("stream", "file", releaseFile)
	page.WaitText(".status", "Halfway")
	page.Click(".stop")
	page.WaitText(".stopped", "the handler still runs")
	testutil.NoError(t, os.WriteFile(releaseFile+"~", []byte("after Stop"), 0o644))
	testutil.NoError(t, os.Rename(releaseFile+"~", releaseFile))
	dev.waitForOutput("Released after Stop")
	page.close()

	// The signal is sent only to the command, while a tunnel is open and a worker is running.
	checkShutdown := func(signal syscall.Signal, expectedStatus int) {
		page := openTab(t, buildLink(emulatorURL, "job", `{"file":"never"}`))
		defer page.close()
		page.WaitText(".status", "Halfway")
		testutil.NoError(t, dev.Process.Signal(signal))
		dev.assertExitStatus(expectedStatus)
	}
	checkShutdown(syscall.SIGINT, 0)
	dev, emulatorURL = p.startDev("--tunnel")
	checkShutdown(syscall.SIGKILL, -1)
}

func TestKillingGoToolStopsTheCommand(t *testing.T) {
	t.Parallel()
	dev := startCommand(t, getFixtureDir(), nil, "go", "tool", "oriel", "dev", "--port", "0")
	inspect := startCommand(t, getFixtureDir(), nil, "go", "tool", "oriel", "inspect", dev.waitForOutput("MCP"), "--port", "0")
	inspect.waitForOutput("Emulator")
	for _, command := range []*runningCommand{inspect, dev} {
		testutil.NoError(t, command.Process.Kill())
		command.assertExitStatus(-1)
	}
}

func getFixtureDir() string { return testutil.ModulePath("pkg/internal/testutil/fixture") }
