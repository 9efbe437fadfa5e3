package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/oriel/oriel/pkg/internal/testutil/measure"
)

const (
	editedViewPath   = "views/contacts/main.tsx"
	editedAppPath    = "functions/app/edited.go"
	editedToolPath   = "functions/app/contacts/edited.go"
	editedViewURI    = "ui://oriel/contacts"
	toolName         = "pick_contact"
	expectedToolText = "Contacts in the address book"
)

// project is an editable copy of the repository, and the oriel executable built from it.
type project struct {
	dir, executable string
	// environment, if set, replaces that of this process.
	environment []string
}

func (b *bench) copyProject(ctx context.Context) (project, error) {
	p := project{dir: filepath.Join(b.dir, "project"), executable: filepath.Join(b.dir, "command")}
	const script = `rm -rf "$0"/* && mkdir -p "$0" && cp -R go.mod go.sum cmd pkg functions views docs "$0" && go build -C "$0" -buildvcs=false -o "$1" ./cmd/oriel`
	_, err := runCommand(exec.CommandContext(ctx, "sh", "-c", script, p.dir, p.executable))
	return p, err
}

func (p project) newCommand(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, p.executable, args...)
	command.Dir = p.dir
	command.Env = p.environment
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	return command
}

// expectOutput returns a function that runs oriel with args, and requires text in its stdout.
func (p project) expectOutput(ctx context.Context, text string, args ...string) func() error {
	return func() error {
		stdout, err := runCommand(p.newCommand(ctx, args...))
		if err == nil && !strings.Contains(stdout, text) {
			return fmt.Errorf("expected %q in the output:\n%s", text, stdout)
		}
		return err
	}
}

// step is a timed function, with an optional untimed cleanup.
type step struct {
	name         string
	rounds       int
	target       time.Duration
	run, cleanUp func() error
}

// runCommands measures the oriel command on the reference app, with warm caches.
func (b *bench) runCommands(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, time.Hour)
	defer cancel()
	p, err := b.copyProject(ctx)
	if err != nil {
		return err
	}
	table := measure.NewTable(os.Stdout, "Commands on the reference app, with warm caches", "", "Median milliseconds", "Target")
	return errors.Join(b.timeDev(ctx, p, table), b.timeOneShotCommands(ctx, p, table))
}

// newStartupStep returns the step that starts dev or inspect.
func (p project) newStartupStep(ctx context.Context, target time.Duration, args ...string) step {
	var server *devServer
	return step{name: "`" + args[0] + "`, to its page and first response", rounds: 3, target: target, run: func() (err error) {
		server, err = p.startDevServer(ctx, args...)
		return err
	}, cleanUp: func() error { return server.stop() }}
}

func (b *bench) timeDev(ctx context.Context, p project, table measure.Table) error {
	original, err := os.ReadFile(filepath.Join(p.dir, editedViewPath))
	if err != nil {
		return err
	}
	if err := b.timeSteps(table, p.newStartupStep(ctx, 3*time.Second, "dev")); err != nil {
		return err
	}
	dev, err := p.startDevServer(ctx, "dev")
	if err != nil {
		return err
	}
	return errors.Join(b.timeSteps(table,
		step{name: "view reload, from save to changed read", rounds: 11, target: 200 * time.Millisecond, run: func() error { return dev.editView(ctx, original) }},
		dev.newGoReloadStep(ctx, "Go reload, from save to changed response", editedAppPath),
		dev.newGoReloadStep(ctx, "the same, for the 900-line package of a tool", editedToolPath),
		p.newStartupStep(ctx, 0, "inspect", dev.endpoint),
		step{name: "`call --url`", rounds: 11, run: p.expectOutput(ctx, expectedToolText, "call", toolName, "--url", dev.endpoint)},
	), dev.stop(), os.RemoveAll(filepath.Join(p.dir, editedAppPath)), os.RemoveAll(filepath.Join(p.dir, editedToolPath)))
}

func (b *bench) timeOneShotCommands(ctx context.Context, p project, table measure.Table) error {
	newProjectDir := filepath.Join(b.dir, "new")
	if err := os.RemoveAll(newProjectDir); err != nil {
		return err
	}
	var stdioCase connection
	return b.timeSteps(table,
		step{name: "`call`", rounds: 3, run: p.expectOutput(ctx, expectedToolText, "call", toolName)},
		step{name: "`stdio`, to its first response", rounds: 3, cleanUp: func() error { stdioCase.stop(); return nil }, run: func() (err error) {
			stdioCase, err = startStdioServer(p.newCommand(ctx, "stdio"))
			if err != nil {
				return err
			}
			var response bytes.Buffer
			if err := stdioCase.roundTrip(stdioTransport{}.encode(newInitializeOperation()), &response); err != nil {
				return err
			}
			return validateResponse(stdioTransport{}, newInitializeOperation(), response.Bytes())
		}},
		step{name: "`new`", rounds: 5, run: p.expectOutput(ctx, "Wrote the project", "new", newProjectDir, "--oriel", p.dir), cleanUp: func() error { return os.RemoveAll(newProjectDir) }},
		step{name: "`build`", rounds: 3, run: p.expectOutput(ctx, "dist/tools", "build")},
		step{name: "`bundle`, for one platform", rounds: 1, run: p.expectOutput(ctx, ".mcpb", "bundle", "--platform", "linux/arm64")},
		step{name: "`check --offline`", rounds: 3, target: 4 * time.Second, run: p.expectOutput(ctx, "rendered", "check", "--offline")},
	)
}

// timeSteps times each step, and continues after errors.
func (b *bench) timeSteps(table measure.Table, steps ...step) (errs error) {
	for _, s := range steps {
		median, err := s.measureMedian(b.scaleRounds(s.rounds))
		target := ""
		if err != nil {
			errs = errors.Join(errs, fmt.Errorf("%s: %w", s.name, err))
		} else if s.target > 0 {
			target = formatOutcome(s.target.String(), median <= s.target)
		}
		table.WriteRow(s.name, measure.FormatNumber(measure.Milliseconds(median)), target)
	}
	return errs
}

// measureMedian runs the step once to warm the caches, and returns the median of the following rounds.
func (s step) measureMedian(rounds int) (time.Duration, error) {
	var times []time.Duration
	for range 1 + rounds {
		startTime := time.Now()
		err := s.run()
		times = append(times, time.Since(startTime))
		if err == nil && s.cleanUp != nil {
			err = s.cleanUp()
		}
		if err != nil {
			return 0, err
		}
	}
	return measure.Median(times[1:]), nil
}
