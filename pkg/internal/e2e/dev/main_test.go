//go:build unix

// Package dev runs "oriel dev" and "oriel inspect" as a user does: as
// processes, in a project on disk, with the emulator open in a browser.
package dev

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/oriel/oriel/pkg/cli"
	"github.com/oriel/oriel/pkg/internal/emulator/browser"
	"github.com/oriel/oriel/pkg/internal/emulator/browsertest"
	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/internal/util/process"
)

var chromium *browser.Browser

// TestMain runs the test binary as oriel or as the fake cloudflared, depending on its name.
func TestMain(m *testing.M) {
	switch filepath.Base(os.Args[0]) {
	case "oriel":
		os.Exit(cli.Main(os.Args[1:]))
	case "cloudflared":
		runFakeCloudflared()
	}
	flag.Parse()
	if testing.Short() {
		return // every test here starts the oriel command or a browser
	}
	var err error
	chromium, err = browser.Start(context.Background(), browser.Options{LoopbackOnly: true})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer chromium.Close()
	m.Run()
}

// runningCommand is a running oriel command.
type runningCommand struct {
	*exec.Cmd
	child *process.Child
	t     testing.TB
	// binDir contains both executables, and is first in the command's PATH.
	binDir string
	// allExited is closed once the command and all its descendants have exited.
	allExited chan struct{}

	mutex        sync.Mutex
	unreadLines  []string
	outputClosed bool
}

func startOriel(t testing.TB, dir string, env []string, args ...string) *runningCommand {
	t.Helper()
	return startCommand(t, dir, env, "oriel", args...)
}

func startCommand(t testing.TB, dir string, env []string, executable string, args ...string) *runningCommand {
	t.Helper()
	c := &runningCommand{t: t, binDir: t.TempDir(), allExited: make(chan struct{})}
	testExecutable, err := os.Executable()
	testutil.NoError(t, err)
	for _, name := range []string{"oriel", "cloudflared"} {
		testutil.NoError(t, os.Symlink(testExecutable, filepath.Join(c.binDir, name)))
	}
	output, outputWriter, err := os.Pipe()
	testutil.NoError(t, err)
	defer outputWriter.Close()
	// Every descendant inherits this pipe, so it reaches EOF when the last one exits.
	livenessReader, livenessWriter, err := os.Pipe()
	testutil.NoError(t, err)
	defer livenessWriter.Close()

	if executable == "oriel" {
		executable = filepath.Join(c.binDir, executable)
	}
	c.Cmd = exec.Command(executable, args...)
	c.Dir = dir
	c.Stdout = outputWriter
	c.Stderr = outputWriter
	c.ExtraFiles = []*os.File{livenessWriter}
	c.Env = append(append(os.Environ(), "PATH="+c.binDir+":"+os.Getenv("PATH"), fakeDirVariable+"="+c.binDir), env...)
	c.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	c.child, err = process.Start(c.Cmd)
	testutil.NoError(t, err)
	var readers sync.WaitGroup
	readers.Go(func() { c.readOutput(output) })
	readers.Go(func() {
		_, _ = io.Copy(io.Discard, livenessReader)
		close(c.allExited)
	})
	t.Cleanup(func() {
		_ = c.Process.Signal(os.Interrupt)
		select {
		case <-c.allExited:
		case <-time.After(20 * time.Second):
			_ = syscall.Kill(-c.Process.Pid, syscall.SIGKILL)
		}
		_ = c.child.Wait()
		readers.Wait()
	})
	return c
}

func (c *runningCommand) readOutput(output io.Reader) {
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if _, isTest := c.t.(*testing.T); isTest {
			c.t.Log(lines.Text())
		}
		c.mutex.Lock()
		c.unreadLines = append(c.unreadLines, lines.Text())
		c.mutex.Unlock()
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.outputClosed = true
}

// waitForOutput consumes output up to the next line that contains text, and returns the rest
// of that line.
func (c *runningCommand) waitForOutput(text string) (rest string) {
	c.t.Helper()
	testutil.WaitUntil(c.t, "the command to print "+text, func() (found bool) {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		for ; !found && len(c.unreadLines) > 0; c.unreadLines = c.unreadLines[1:] {
			_, rest, found = strings.Cut(c.unreadLines[0], text)
		}
		if !found && c.outputClosed {
			c.t.Fatalf("the command exited without printing %q", text)
		}
		return found
	})
	return strings.TrimSpace(rest)
}

// assertExitStatus waits until all descendants have exited, and checks the command's exit
// status.
func (c *runningCommand) assertExitStatus(status int) {
	c.t.Helper()
	select {
	case <-c.allExited:
	case <-time.After(30 * time.Second):
		c.t.Fatal("a descendant process is still running")
	}
	_ = c.child.Wait()
	testutil.Equal(c.t, c.ProcessState.ExitCode(), status)
}

// tab is a browser page.
type tab struct{ browsertest.Tester }

func openTab(t testing.TB, address string) tab {
	t.Helper()
	return tab{browsertest.Open(t, chromium, address, browser.PageOptions{Width: 1440})}
}

func (b tab) close() { b.Frame.Page().Close() }

func (b tab) waitViewText(expected string) {
	b.T.Helper()
	b.In(".turn.selected iframe").In("iframe").WaitText("body", expected)
}

// callTool selects a tool, fills in its form from name and value pairs, and submits it.
func (b tab) callTool(tool string, fields ...string) {
	b.T.Helper()
	b.Click(`#tools [value="` + tool + `"]`)
	for field := range slices.Chunk(fields, 2) {
		b.Type(`#composer [name="`+field[0]+`"]`, field[1])
	}
	b.Click("#composer .primary")
}

func buildLink(emulatorURL, tool, args string) string {
	return emulatorURL + "#" + url.Values{"tool": {tool}, "args": {args}}.Encode()
}
