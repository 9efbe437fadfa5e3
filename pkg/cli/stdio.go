package cli

import (
	"fmt"
	"os/exec"

	"github.com/spf13/cobra"

	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/util/process"
)

func newStdioCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "stdio",
		Short: "Serve the app over standard input and output, for a desktop host",
		Long: `Builds the app and serves it, views included, to the host that started this
command. Standard output carries only the protocol; all else goes to standard
error. There is no sign-in: the caller is the user "local", with every scope.

A host starts its servers in a directory of its own, so name the project with "go -C".`,
		Example: `  go -C /path/to/myapp tool oriel stdio
  claude mcp add myapp -- go -C "$PWD" tool oriel stdio`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := serveStdio(command); !isInterrupted(command.Context(), err) {
				return err
			}
			return nil
		},
	}
}

func serveStdio(command *cobra.Command) error {
	ctx := command.Context()
	w, err := openWorkspace()
	if err != nil {
		return err
	}
	defer w.close()
	w.isLocalOnly = true
	output, err := w.build(ctx, newTerminal(command.ErrOrStderr()), false)
	if err != nil {
		return err
	}
	app := exec.CommandContext(ctx, output.Executable(route.Tools), env.Stdio, output.BucketDir())
	app.Dir = output.FunctionDir(route.Tools)
	app.Stdin = command.InOrStdin()
	app.Stdout = command.OutOrStdout()
	app.Stderr = command.ErrOrStderr()
	if err := process.Run(app); err != nil {
		return fmt.Errorf("the app stopped: %w", err)
	}
	return nil
}
