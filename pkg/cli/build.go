package cli

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/oriel/oriel/pkg/internal/build"
	"github.com/oriel/oriel/pkg/internal/contract/route"
)

func newBuildCommand() *cobra.Command {
	var local bool
	command := &cobra.Command{
		Use:   "build",
		Short: "Bundle the views, write their types and compile the functions into dist/",
		Long: `Bundles each view into one document, writes the views' TypeScript types, and
compiles the four functions for Lambda (Linux on arm64), into dist/.

"cdk deploy" builds by itself; use this to see the result, or to deploy another way.`,
		Example: "  go tool oriel build\n  go tool oriel build --local",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			root, err := build.FindRoot(".")
			if err != nil {
				return err
			}
			progress := newTerminal(command.ErrOrStderr())
			options := build.Options{Root: root, OutputDir: filepath.Join(root, "dist"), Log: progress}
			if !local {
				options.GOOS = "linux"
				options.GOARCH = "arm64"
			}
			done := progress.startStep(compileStepLabel)
			output, err := build.Run(command.Context(), options)
			done()
			if err != nil {
				return err
			}
			return printBuild(newTerminal(command.OutOrStdout()), output)
		},
	}
	command.Flags().BoolVar(&local, "local", false, "compile for the native platform, not for Lambda")
	return command
}

func printBuild(out *terminal, output *build.Output) error {
	for _, name := range slices.Sorted(maps.Keys(output.ViewBytes)) {
		out.printf("%-32s %9s\n", "dist/bucket/views/"+name, formatSize(int64(output.ViewBytes[name])))
	}
	for _, function := range route.Functions() {
		executable, err := os.Stat(output.Executable(function.Group))
		if err != nil {
			return err
		}
		out.printf("%-32s %9s\n", "dist/"+string(function.Group)+"/"+executable.Name(), formatSize(executable.Size()))
	}
	return nil
}
