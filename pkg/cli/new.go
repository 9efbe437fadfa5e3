package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/oriel/oriel/pkg/internal/scaffold"
)

func newNewCommand() *cobra.Command {
	var options scaffold.Options
	var source string
	command := &cobra.Command{
		Use:   "new DIR",
		Short: "Write a new project",
		Long: `Writes a project into a new or empty directory: one tool, its view, a test, the CDK
app, a README and an AGENTS.md. It builds on the Oriel that this command came
from, whether that is a version or a checkout.

Starters:
  dashboard  a chart and a table, declared in Go with no front-end code
  picker     a searchable list, whose choice goes to the chat
  confirm    what is about to be done, to confirm or decline
  progress   a long job with a progress bar
  display    one item in detail, or several as a carousel

The last four have hand-written views.`,
		Example: `  oriel new myapp
  oriel new "Tea Shop" --starter display --framework preact
  oriel new . --module github.com/you/myapp --access cognito`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return errors.New(`name one directory, in quotes if it has spaces: oriel new "My App"`)
			}
			return nil
		},
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(command *cobra.Command, args []string) (err error) {
			done := newTerminal(command.ErrOrStderr()).startStep("Finding Oriel's module")
			options.Oriel, err = scaffold.FindOrigin(command.Context(), source)
			done()
			if err != nil {
				return fmt.Errorf("%w\nName a checkout's directory, or a version such as v0.1.0, with --oriel", err)
			}
			options.Dir = args[0]
			if err := scaffold.Write(options); err != nil {
				return err
			}
			printNextSteps(newTerminal(command.OutOrStdout()), options.Dir)
			return nil
		},
	}
	addChoiceFlag(command, &options.Kind, "starter", scaffold.Kinds(), "the first tool and view (default dashboard, or picker with --framework or --tailwind)")
	addChoiceFlag(command, &options.Framework, "framework", scaffold.Frameworks(), "what a hand-written view is written in (default typescript)")
	command.Flags().BoolVar(&options.Tailwind, "tailwind", false, "set up Tailwind CSS for a hand-written view, with the host's theme")
	addChoiceFlag(command, &options.Access, "access", scaffold.AccessModes(), "who may call the app, which can wait until it deploys")
	command.Flags().StringVar(&options.Module, "module", "", "the project's module `path` (default example.com/ and the directory's name)")
	command.Flags().StringVar(&source, "oriel", "", "the `version` of Oriel, or a checkout's directory (default this command's own)")
	return command
}

func printNextSteps(out *terminal, dir string) {
	out.printf("Wrote the project. To see it:\n\n")
	if dir = filepath.Clean(dir); dir != "." {
		out.printf("  %s\n", out.colorize(cyan, "cd "+quoteForShell(dir)))
	}
	out.printf("  %s\n\nIts README.md says where everything is.\n", out.colorize(cyan, "go tool oriel dev"))
}

var shellSafePattern = regexp.MustCompile(`^[\w./-]+$`)

// quoteForShell quotes text if it contains shell metacharacters.
func quoteForShell(text string) string {
	if shellSafePattern.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
