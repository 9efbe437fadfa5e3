package project

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/internal/util/process"
)

const (
	orielModule = "github.com/oriel/oriel"
	appFile     = "functions/app/app.go"
)

var checkout = testutil.ModulePath()

// shell is a working directory and additional environment variables.
type shell struct {
	dir string
	env []string
}

func (s shell) withDir(dir string) shell { return shell{filepath.Join(s.dir, dir), s.env} }

func (s shell) withEnv(env ...string) shell { return shell{s.dir, slices.Concat(s.env, env)} }

// newCommand returns a command that cannot download modules unless s sets GOPROXY. GOGC=400 speeds up the
// compiler.
func (s shell) newCommand(t *testing.T, executable string, args ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), executable, args...)
	command.Dir = s.dir
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	command.Env = append(append(command.Environ(), "GOPROXY=off", "GIT_ALLOW_PROTOCOL=file", "GOGC=400"), s.env...)
	return command
}

// run returns a command's standard output.
func (s shell) run(t *testing.T, executable string, args ...string) string {
	t.Helper()
	output, err := process.Output(s.newCommand(t, executable, args...))
	if err != nil {
		t.Fatalf("%q: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

// runExpectingFailure returns the combined output of a command that must fail.
func (s shell) runExpectingFailure(t *testing.T, executable string, args ...string) string {
	t.Helper()
	output, err := process.CombinedOutput(s.newCommand(t, executable, args...))
	if err == nil {
		t.Fatalf("%s %q succeeded:\n%s", executable, args, output)
	}
	return string(output)
}

func (s shell) runOriel(t *testing.T, args ...string) string {
	t.Helper()
	return s.run(t, "go", append([]string{"tool", "oriel"}, args...)...)
}

func (s shell) readFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(s.dir, name))
	testutil.NoError(t, err)
	return string(text)
}

func (s shell) writeFile(t *testing.T, name, text string) {
	t.Helper()
	testutil.NoError(t, os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o644))
}

// editFile replaces text that a file must contain.
func (s shell) editFile(t *testing.T, name, old, replacement string) {
	t.Helper()
	text := s.readFile(t, name)
	testutil.Contains(t, text, old)
	s.writeFile(t, name, strings.Replace(text, old, replacement, 1))
}

func npmExecutablePath(name string) string { return filepath.Join(checkout, "node_modules/.bin", name) }
