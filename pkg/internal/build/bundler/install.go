package bundler

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/oriel/oriel/pkg/internal/util/process"
)

// manifest is views/package.json.
type manifest struct {
	Version         string            `json:"version"`
	Dependencies    map[string]string `json:"dependencies"`
	DevDependencies map[string]string `json:"devDependencies"`
}

func readManifest(viewsDir string) (manifest, error) {
	var m manifest
	path := filepath.Join(viewsDir, "package.json")
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return m, nil
	}
	if err == nil {
		err = json.Unmarshal(bytes.TrimPrefix(data, []byte(byteOrderMark)), &m, jsontext.AllowDuplicateNames(true)) // as npm parses it
	}
	if err != nil {
		return m, fmt.Errorf("reading %s: %w", path, err)
	}
	return m, nil
}

// JSXSource names the package that the views' JSX compiles to, unless their
// tsconfig.json overrides it: React if they depend on it, or else Preact.
func JSXSource(viewsDir string) (string, error) {
	m, err := readManifest(viewsDir)
	return m.jsxSource(), err
}

func (m manifest) jsxSource() string {
	if m.hasDependency("react") {
		return "react"
	}
	return "preact"
}

func (m manifest) hasDependency(name string) bool {
	return m.Dependencies[name] != "" || m.DevDependencies[name] != ""
}

// Install installs the views' npm dependencies if they are missing, or if
// package.json or its lock file has changed since. npm's output goes to log.
// Views with no dependencies need no npm.
func Install(ctx context.Context, viewsDir string, log io.Writer) error {
	m, err := readManifest(viewsDir)
	if err != nil || len(m.Dependencies)+len(m.DevDependencies) == 0 {
		return err
	}
	modulesDir := filepath.Join(viewsDir, "node_modules")
	if err := os.MkdirAll(modulesDir, 0o755); err != nil {
		return err
	}
	// "go test" runs packages in parallel processes, and concurrent runs of npm corrupt node_modules.
	lock := flock.New(filepath.Join(modulesDir, ".oriel-lock"))
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return err
	}
	stampPath := filepath.Join(modulesDir, ".oriel-installed")
	if installedHash, err := os.ReadFile(stampPath); err != nil || string(installedHash) != hashDependencies(viewsDir) {
		if err := runNpmInstall(ctx, viewsDir, log); err != nil {
			return err
		}
		if err := os.WriteFile(stampPath, []byte(hashDependencies(viewsDir)), 0o644); err != nil {
			return err
		}
	}
	if !m.hasDependency("tailwindcss") || UsesVite(viewsDir) {
		return nil
	}
	return installTailwindCompiler(ctx, viewsDir, log)
}

// installTailwindCompiler installs the two packages that run Tailwind 4 in Node.js, at its version, unless
// the project has them. It changes neither package.json nor the lock file.
func installTailwindCompiler(ctx context.Context, viewsDir string, log io.Writer) error {
	readVersion := func(name string) string {
		m, _ := readManifest(filepath.Join(viewsDir, "node_modules", name)) // a missing package has no version
		return m.Version
	}
	version := readVersion("tailwindcss")
	if !strings.HasPrefix(version, "4.") || readVersion("@tailwindcss/node") != "" && readVersion("@tailwindcss/oxide") != "" {
		return nil
	}
	return runNpmInstall(ctx, viewsDir, log, "--no-save", "@tailwindcss/node@"+version, "@tailwindcss/oxide@"+version)
}

func runNpmInstall(ctx context.Context, viewsDir string, log io.Writer, args ...string) error {
	// This install is implicit, so it must not run lifecycle scripts.
	npm := exec.CommandContext(ctx, "npm", "install", "--ignore-scripts", "--include=dev", "--no-audit", "--no-fund", "--no-update-notifier")
	npm.Args = append(npm.Args, args...)
	npm.Dir = viewsDir
	npm.Stdout = log
	npm.Stderr = log
	if err := process.Run(npm); errors.Is(err, exec.ErrNotFound) {
		return fmt.Errorf("%s declares dependencies, but npm is not on PATH: install Node.js from https://nodejs.org", filepath.Join(viewsDir, "package.json"))
	} else if err != nil {
		return fmt.Errorf("installing dependencies in %s: %w", viewsDir, err)
	}
	return nil
}

// hashDependencies hashes package.json and its lock file. A missing file counts as empty.
func hashDependencies(viewsDir string) string {
	hash := sha256.New()
	for _, name := range []string{"package.json", "package-lock.json"} {
		data, _ := os.ReadFile(filepath.Join(viewsDir, name))
		hash.Write(data)
	}
	return fmt.Sprintf("v1 %x\n", hash.Sum(nil))
}
