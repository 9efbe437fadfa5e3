package cli

import (
	"context"
	"regexp"
	"strings"
	"testing"
)

// runCommandLine runs a command line, and returns its status and all that it printed.
func runCommandLine(ctx context.Context, line string) (int, string) {
	var output strings.Builder
	root := newRoot()
	root.SetArgs(append([]string{}, strings.Fields(line)...))
	root.SetOut(&output)
	root.SetErr(&output)
	return execute(ctx, root), output.String()
}

func TestEveryCommandHasAGroupAndValidExamples(t *testing.T) {
	flags := regexp.MustCompile(` --([a-z-]+)`)
	for _, command := range newRoot().Commands() {
		name := command.Name()
		if command.GroupID == "" || command.Long == "" || !strings.Contains(command.Example, "oriel "+name) {
			t.Errorf("%s is missing a group, a description or an example", name)
		}
		for _, flag := range flags.FindAllStringSubmatch(command.Example, -1) {
			if command.Flag(flag[1]) == nil {
				t.Errorf("%s has no flag --%s, which its example uses", name, flag[1])
			}
		}
	}
}

func TestInterruptedCommandPrintsNoError(t *testing.T) {
	t.Chdir(t.TempDir())
	if status, output := runCommandLine(t.Context(), "new . --framework React"); status != 0 || strings.Contains(output, "cd ") {
		t.Fatalf("status %d: %s", status, output)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	if status, output := runCommandLine(ctx, "build"); status != exitInterrupted || strings.Contains(output, "error") {
		t.Errorf("status %d: %s", status, output)
	}
}
