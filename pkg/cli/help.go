package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// commandGroups lists the commands in workflow order.
var commandGroups = []struct {
	title    string
	commands []string
}{
	{"Build:", []string{"new", "dev", "reset"}},
	{"Test:", []string{"call", "check", "inspect"}},
	{"Distribute:", []string{"build", "bundle", "stdio"}},
}

// configureHelp groups the commands, and disables file completion by default.
func configureHelp(root *cobra.Command) {
	for _, group := range commandGroups {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range root.Commands() {
			if slices.Contains(group.commands, command.Name()) {
				command.GroupID = group.title
			}
		}
	}
	for _, command := range root.Commands() {
		if command.ValidArgsFunction == nil {
			command.ValidArgsFunction = cobra.NoFileCompletions
		}
	}
}

// externalCommandHints maps commands that other tools provide to a hint.
var externalCommandHints = map[string]string{
	"deploy": `To deploy, run "npx cdk deploy --all"`,
	"test":   `To run the tests, use "go test ./..."; to check the app as hosts would, "oriel check"`,
}

// appendUsage adds the usage line to an argument error.
func appendUsage(err error, command *cobra.Command) error {
	lines := []string{strings.TrimSpace(err.Error())}
	for name, hint := range externalCommandHints {
		if strings.HasPrefix(lines[0], fmt.Sprintf("unknown command %q", name)) {
			lines = append(lines, hint)
		}
	}
	if command.HasParent() {
		lines = append(lines, "Usage: "+command.UseLine())
	}
	return fmt.Errorf("%s\nRun \"%s --help\" for examples", strings.Join(lines, "\n"), command.CommandPath())
}

// formatVersion describes the Oriel module, which is the main one even when a project runs it as a tool.
func formatVersion() string {
	var module debug.Module
	if info, found := debug.ReadBuildInfo(); found {
		module = info.Main
	}
	text := cmp.Or(module.Version, "(devel)")
	if module.Replace != nil {
		text = module.Replace.Version + " from " + module.Replace.Path
	}
	return fmt.Sprintf("%s, %s %s/%s", text, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
