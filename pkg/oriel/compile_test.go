package oriel_test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/internal/util/process"
)

// See erasedHandler for the reason.
func TestAppPackageDoesNotCompileDispatcherTypes(t *testing.T) {
	testutil.SkipIfShort(t)
	dispatcherFunction := regexp.MustCompile(` T \S*(/server\.\(\*catalog|/lru\.|HashTrieMap)\S*`)
	for _, dir := range []string{"functions/tools", "functions/app/contacts", "examples/tracker/functions/app", "pkg/internal/scaffold/templates/dashboard"} {
		archive, err := process.Output(exec.CommandContext(t.Context(), "go", "list", "-export", "-f", "{{.Export}}", "../../"+dir))
		testutil.NoError(t, err)
		symbols, err := process.Output(exec.CommandContext(t.Context(), "go", "tool", "nm", strings.TrimSpace(string(archive))))
		testutil.NoError(t, err)
		testutil.Contains(t, string(symbols), " T ")
		if symbol := dispatcherFunction.Find(symbols); symbol != nil {
			t.Errorf("%s compiles%s", dir, symbol)
		}
	}
}
