package dev

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/oriel/oriel/pkg/internal/testutil"
)

// The file's content is the word in this source, once the file "ready" exists.
const dataFileSource = `load := app.AddFile(oriel.File{Name: "word", Build: func(ctx context.Context, w io.Writer) error {
		_, _ = waitForFile(ctx, WaitInput{File: "ready"})
		_, err := io.WriteString(w, "first")
		return err
	}}, func(data []byte) (string, error) { return string(data), nil })
	app.AddTool(oriel.Tool{Name: "word", Description: "Reads the file"}, func(ctx context.Context, _ struct{}) (string, error) {
		println("Loading the file")
		return load(ctx)
	})
	return app`

func TestOnlyALoadWaitsForRebuiltDataFiles(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.editFile(appFile, `"os"`, `"io"; "os"`)
	p.editFile(appFile, "return app", dataFileSource)
	readyPath := filepath.Join(p.root, "ready")
	testutil.NoError(t, os.WriteFile(readyPath, nil, 0o644))
	dev, emulatorURL := p.startDev()
	startCall := func(tool string) *runningCommand {
		return startOriel(t, p.root, nil, "call", tool, "--url", emulatorURL+"mcp")
	}

	testutil.NoError(t, os.Remove(readyPath))
	p.editFile(appFile, `"first"`, `"second"`)
	dev.waitForOutput("Rebuilt the functions")
	waitingCall := startCall("word")
	dev.waitForOutput("Loading the file")
	startCall("hello").waitForOutput("Hello ")
	testutil.NoError(t, os.WriteFile(readyPath, nil, 0o644))
	waitingCall.waitForOutput("second")

	p.editFile(appFile, `io.WriteString(w, "second")`, `0, io.ErrShortWrite`)
	dev.waitForOutput("building word: short write")
	startCall("word").waitForOutput("second")
}
