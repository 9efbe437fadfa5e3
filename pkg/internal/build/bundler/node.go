package bundler

import (
	"bufio"
	"bytes"
	"context"
	"embed"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"github.com/oriel/oriel/pkg/internal/util/process"
)

// toolchainSource runs Vite and Tailwind. It is copied into views/.oriel, from where its imports
// resolve to the project's own packages.
//
//go:embed toolchain
var toolchainSource embed.FS

// maxRequestCount bounds one process's memory: Node.js never frees a module, and Vite imports its
// configuration again for each build.
const maxRequestCount = 64

// nodeProcess runs toolchain/main.mts on demand, and sends it one request at a time, as a line of JSON.
type nodeProcess struct {
	log io.Writer

	mutex        sync.Mutex
	child        *process.Child
	requests     io.Writer
	responses    *os.File
	stderr       bytes.Buffer
	requestCount int
	// dependencyHash identifies the packages that the process has loaded.
	dependencyHash string
}

// call runs a task of main.mts for the view in dir. An error in the view's source is an [*Error].
func (n *nodeProcess) call[Response any](ctx context.Context, dir, task string, request any) (*Response, error) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if err := n.ensureRunning(filepath.Dir(dir)); err != nil {
		return nil, err
	}
	n.requestCount++
	stopWatching := context.AfterFunc(ctx, n.child.Kill)
	defer stopWatching()

	var response struct {
		Result *Response `json:"result"`
		Errors []Message `json:"errors"`
	}
	err := json.MarshalEncode(jsontext.NewEncoder(n.requests, jsontext.AllowInvalidUTF8(true)), map[string]any{"task": task, "request": request})
	var line []byte
	if err == nil {
		line, err = bufio.NewReader(n.responses).ReadBytes('\n')
	}
	if err == nil {
		err = json.Unmarshal(line, &response, json.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true))
	}
	if err != nil {
		n.stop()
		return nil, errors.Join(ctx.Err(), fmt.Errorf("running %s in Node.js, which must be version 26 or later: %w\n%s", task, err, &n.stderr))
	}
	if response.Result == nil {
		// Node.js caches a failed import, which the user may be about to fix.
		if len(response.Errors) == 0 || response.Errors[0].File == "" {
			n.stop()
		}
		return nil, newToolchainError(dir, response.Errors)
	}
	return response.Result, nil
}

func (n *nodeProcess) ensureRunning(viewsDir string) error {
	dependencyHash := hashDependencies(viewsDir)
	if n.child != nil && n.requestCount < maxRequestCount && n.dependencyHash == dependencyHash {
		return nil
	}
	n.stop()
	if err := writeToolchain(viewsDir); err != nil {
		return err
	}
	responses, responseWriter, err := os.Pipe()
	if err != nil {
		return err
	}
	defer responseWriter.Close()
	n.stderr.Reset()
	command := exec.Command("node", filepath.Join(viewsDir, ".oriel", "toolchain", "main.mts"))
	command.Dir = viewsDir
	command.Stdout = responseWriter
	command.Stderr = io.MultiWriter(&n.stderr, n.log)
	n.requests, err = command.StdinPipe()
	if err == nil {
		n.child, err = process.Start(command)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("views that use Vite or Tailwind need Node.js, from https://nodejs.org: %w", err), responses.Close())
	}
	n.responses = responses
	n.requestCount = 0
	n.dependencyHash = dependencyHash
	return nil
}

func (n *nodeProcess) stop() {
	if n.child != nil {
		n.child.Kill()
		_ = n.responses.Close() // it was only read
		n.child = nil
	}
}

func (n *nodeProcess) close() {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.stop()
}

// writeToolchain copies the Node.js scripts and the Tailwind theme to views/.oriel/toolchain.
func writeToolchain(viewsDir string) error {
	names, err := fs.Glob(toolchainSource, "toolchain/*")
	if err != nil {
		return err
	}
	for _, name := range names {
		data, err := toolchainSource.ReadFile(name)
		if err != nil {
			return err
		}
		if err := WriteIfChanged(filepath.Join(viewsDir, ".oriel", name), data); err != nil {
			return err
		}
	}
	return WriteIfChanged(filepath.Join(viewsDir, ".oriel", ".gitignore"), []byte("*\n"))
}
