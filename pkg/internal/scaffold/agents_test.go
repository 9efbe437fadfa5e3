package scaffold

import (
	"io/fs"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"testing"

	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/internal/util/process"
)

func TestAgentInstructionsCoverTheAppsMethodsAndTheManual(t *testing.T) {
	dir := t.TempDir()
	testutil.NoError(t, writeProject(t, Options{Dir: dir}))
	listMentions := func(pattern string) (names []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(readFile(t, dir, "AGENTS.md"), -1) {
			names = append(names, match[1])
		}
		return slices.Compact(slices.Sorted(slices.Values(names)))
	}

	var methods []string
	output, err := process.Output(exec.CommandContext(t.Context(), "go", "doc", orielModule+"/pkg/oriel.App"))
	testutil.NoError(t, err)
	for _, match := range regexp.MustCompile(`(?m)^func \(\w+ \*App\) (\w+)`).FindAllStringSubmatch(string(output), -1) {
		if match[1] != "ServeHTTP" {
			methods = append(methods, match[1])
		}
	}
	testutil.Equal(t, listMentions("`app\\.([A-Z]\\w+)"), methods)

	// These pages describe Oriel or its examples, and no feature of their own.
	backgroundPages := []string{"architecture.md", "peers.md", "performance.md", "search.md", "tracker.md", "tutorial.md"}
	pages, err := fs.Glob(os.DirFS(testutil.ModulePath("docs")), "*.md")
	testutil.NoError(t, err)
	pages = slices.DeleteFunc(pages, func(page string) bool { return slices.Contains(backgroundPages, page) })
	testutil.Equal(t, listMentions("([a-z-]+\\.md)`"), pages)
}
