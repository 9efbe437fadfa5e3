package orielcdk

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/testutil"
	notes "github.com/oriel/oriel/pkg/orielcdk/testdata/notes/functions/app"
)

func TestRejectsAppThatWouldBePublicOnLambda(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Setenv(notes.AccessVariable, "bearer")
	localApp := must(notesBuild().DeclarationWith(t.Context(), os.Environ()))
	props := Props{}
	props.StackProps.Env = newEnvironment(globalRegion)
	err := checkDeployedApp(t.Context(), notesBuild(), localApp, props)
	assertEqual(t, "rejection", checkContains(err, `the access {"mode":"bearer"} here, but on Lambda it would declare the access {"mode":"public"}`), nil)

	props.Environment = map[string]string{notes.AccessVariable: "bearer"}
	assertEqual(t, "with the variable forwarded", checkDeployedApp(t.Context(), notesBuild(), localApp, props), nil)

	// The stack also forwards the variables that configured tracing, on which the allowlist depends.
	localApp.TracingVariables = props.Environment
	props.Environment = nil
	assertEqual(t, "with a tracing variable", checkDeployedApp(t.Context(), notesBuild(), localApp, props), nil)
}

func TestSummaryCoversWhatTheStackProvisions(t *testing.T) {
	newApp := func() *declaration.App {
		return &declaration.App{Tools: []declaration.Tool{{Egress: []string{"a.example"}, Secrets: []string{"KEY"}}}}
	}
	for name, change := range map[string]func(*declaration.App){
		"a route":      func(app *declaration.App) { app.Routes = []declaration.Route{{Pattern: "POST /hook"}} },
		"uploads":      func(app *declaration.App) { app.HasUploads = true },
		"a file store": func(app *declaration.App) { app.FileStores = []string{"exports"} },
		"a connection": func(app *declaration.App) { app.Connections = []declaration.Connection{{Name: "tracker"}} },
		"a resource with a tool's hostname": func(app *declaration.App) {
			app.OtherHandlers = []declaration.Handler{{Groups: []route.Group{route.Resources}, Egress: []string{"a.example"}}}
		},
		"a prompt with a tool's secret": func(app *declaration.App) {
			app.OtherHandlers = []declaration.Handler{{Groups: []route.Group{route.Prompts}, Secrets: []string{"KEY"}}}
		},
	} {
		changed := newApp()
		change(changed)
		assertEqual(t, "the summary ignores "+name, slices.Equal(summarizeDeclaration(changed), summarizeDeclaration(newApp())), false)
	}
}

func TestPackagesAreReadableAndWithinLambdasLimit(t *testing.T) {
	dir := t.TempDir()
	executable := filepath.Join(dir, "bootstrap")
	data := filepath.Join(dir, "data")
	testutil.NoError(t, os.WriteFile(executable, nil, 0o700))
	testutil.NoError(t, os.WriteFile(data, nil, 0o600))
	assertEqual(t, "error", preparePackage(dir), nil)
	assertEqual(t, "executable", must(os.Stat(executable)).Mode(), "-rwxr-xr-x")
	assertEqual(t, "data", must(os.Stat(data)).Mode(), "-rw-r--r--")

	testutil.NoError(t, os.Truncate(data, 260<<20))
	assertEqual(t, "rejection", checkContains(preparePackage(dir), "contains 260 MiB, and Lambda's limit is 250"), nil)
}
