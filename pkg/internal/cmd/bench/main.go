// Bench is scripts/bench. It runs in the repository's root.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/oriel/oriel/pkg/internal/build"
	"github.com/oriel/oriel/pkg/internal/util/process"
)

// bench contains the options of a run.
type bench struct {
	// effort scales every measurement's duration and round count.
	effort float64
	// oneThread runs the Go peers with GOMAXPROCS=1, as Oriel runs itself.
	oneThread bool
	// root is the repository; dir caches executables between runs.
	root, dir string
}

type section struct {
	name string
	run  func(*bench, context.Context) error
}

var sections = []section{
	{"workload", (*bench).runWorkload},
	{"views", (*bench).runViews},
	{"wide", (*bench).runWide},
	{"services", (*bench).runServices},
	{"functions", (*bench).runFunctions},
	{"commands", (*bench).runCommands},
	{"cold", (*bench).runColdStart},
}

func main() {
	var b bench
	flag.Float64Var(&b.effort, "effort", 1, "scales how long each value is measured for")
	flag.BoolVar(&b.oneThread, "one-thread", false, "runs every Go implementation in the workload with GOMAXPROCS=1")
	flag.Parse()
	if err := b.run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(sectionNames []string) (err error) {
	for _, name := range sectionNames {
		if !slices.ContainsFunc(sections, func(s section) bool { return s.name == name }) {
			return fmt.Errorf("unknown section %q; use workload, views, wide, services, functions, commands or cold, after any flags", name)
		}
	}
	b.root, err = build.FindRoot(".")
	if err != nil {
		return err
	}
	b.dir, err = build.WorkDir(b.root, "bench")
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	debug.SetGCPercent(400) // garbage is collected explicitly between batches

	node, err := runCommand(exec.CommandContext(ctx, "node", "--version"))
	if err != nil {
		return err
	}
	fmt.Printf("Measured on loopback, not on AWS: %s/%s, %d cores, %s, Node %s.\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), node)
	for _, s := range sections {
		if len(sectionNames) == 0 || slices.Contains(sectionNames, s.name) {
			if err := errors.Join(s.run(b, ctx), ctx.Err()); err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
		}
	}
	return nil
}

func (b *bench) scaleDuration(duration time.Duration) time.Duration {
	return time.Duration(b.effort * float64(duration))
}

func (b *bench) scaleRounds(standard int) int { return max(1, int(b.effort*float64(standard))) }

// runCommand runs command, and returns its trimmed stdout.
func runCommand(command *exec.Cmd) (string, error) {
	stdout, err := process.Output(command)
	if err != nil {
		return "", fmt.Errorf("%w\n%s", err, stdout)
	}
	return strings.TrimSpace(string(stdout)), nil
}

func formatOutcome(target string, isMet bool) string {
	if isMet {
		return target + ": met"
	}
	return target + ": **missed**"
}
