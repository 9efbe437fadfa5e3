package main

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/oriel/oriel/pkg/internal/testutil/measure"
)

// runColdStart follows the README with an empty build cache: it installs the command, and starts a new project.
func (b *bench) runColdStart(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "oriel-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	environment := append(os.Environ(), "GOCACHE="+filepath.Join(dir, "cache"), "GOBIN="+dir)
	table := measure.NewTable(os.Stdout, "A new project, with an empty build cache and the modules downloaded", "", "Seconds")
	writeRow := func(name string, startTime time.Time) {
		table.WriteRow(name, measure.FormatNumber(time.Since(startTime).Seconds()))
	}

	startTime := time.Now()
	checkout := project{dir: b.root, executable: "go", environment: environment}
	if _, err := runCommand(checkout.newCommand(ctx, "install", "./cmd/oriel")); err != nil {
		return err
	}
	writeRow("`go install` of the command", startTime)

	newProject := project{dir: filepath.Join(dir, "app"), executable: "go", environment: environment}
	checkout.executable = filepath.Join(dir, "oriel")
	if _, err := runCommand(checkout.newCommand(ctx, "new", newProject.dir, "--oriel", b.root)); err != nil {
		return err
	}
	startTime = time.Now()
	dev, err := newProject.startDevServer(ctx, "tool", "oriel", "dev")
	if err != nil {
		return err
	}
	writeRow("then the first `go tool oriel dev`, to its page and first response", startTime)
	return dev.stop()
}
