// Package cli is the oriel command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

// Exit statuses besides 0.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitUnreachable = 3
	exitSignIn      = 4
	// exitInterrupted is what a shell reports after Ctrl-C.
	exitInterrupted = 130
)

// exitError sets the command's exit status. A nil err prints nothing.
type exitError struct {
	status int
	err    error
}

func (e exitError) Error() string { return fmt.Sprint(e.err) }

func (e exitError) Unwrap() error { return e.err }

func newUsageError(format string, args ...any) error {
	return exitError{exitUsage, fmt.Errorf(format, args...)}
}

// Main runs the command with the given arguments, and returns its exit status.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	root := newRoot()
	root.SetArgs(args)
	return execute(ctx, root)
}

func execute(ctx context.Context, root *cobra.Command) int {
	started := false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	exit, isExitError := errors.AsType[exitError](err)
	switch {
	case isExitError:
	case isInterrupted(ctx, err):
		exit = exitError{status: exitInterrupted}
	case started:
		exit = exitError{exitFailure, err}
	default:
		exit = exitError{exitUsage, appendUsage(err, command)}
	}
	if exit.err != nil {
		out := newTerminal(root.ErrOrStderr())
		out.printf("%s %v\n", out.colorize(red, "error:"), exit.err)
	}
	return exit.status
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "oriel",
		Short: "Build MCP Apps in Go, and run them on AWS Lambda",
		Example: `  oriel new myapp && cd myapp
  go tool oriel dev
  npx cdk deploy --all`,
		Version:       formatVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		newNewCommand(),
		newDevCommand(),
		newCallCommand(),
		newCheckCommand(),
		newBuildCommand(),
		newStdioCommand(),
		newBundleCommand(),
		newInspectCommand(),
		newResetCommand(),
	)
	configureHelp(root)
	return root
}
