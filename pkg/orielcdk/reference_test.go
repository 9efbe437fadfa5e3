package orielcdk

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/oriel/oriel/pkg/internal/build"
	"github.com/oriel/oriel/pkg/internal/check/deployment"
	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/testutil"
)

func TestReferenceAppPackagesFilesAndRejectsPublicAccess(t *testing.T) {
	testutil.SkipIfShort(t)
	contactsPath := filepath.Join(t.TempDir(), "contacts.csv")
	testutil.NoError(t, os.WriteFile(contactsPath, []byte("Name,Email\nZelda Quill,zelda@example.com\n"), 0o644))
	t.Setenv("CONTACTS_FILE", contactsPath)
	output, err := build.Run(t.Context(), build.Options{Root: "../..", OutputDir: t.TempDir()})
	testutil.NoError(t, err)
	props := Props{}
	props.StackProps.Env = newEnvironment(globalRegion)
	assertEqual(t, "rejection", checkContains(validateDeployment(output.App, props), "anyone could call the app"), nil)
	assertEqual(t, "the app without the local environment", checkDeployedApp(t.Context(), output, output.App, props), nil)

	// Clear the private flag, and deploy the same build with public access.
	testutil.NoError(t, os.Remove(contactsPath))
	output.App.Files = []declaration.File{}
	path, stack := synthesizeTemplate(newCDKApp("reference", ""), output.App, props, output)
	t.Log(stack.costs)
	assertEqual(t, "the fixed cost is at most $25", stack.costs.sum() <= 25, true)
	c, err := deployTemplate(t, readTemplate(path))
	testutil.NoError(t, err)
	target := deployment.Target{URL: c.url, OriginURL: c.originURL}
	for call, expected := range map[string]string{`pick_contact {"filter":"zel"}`: "zelda@example.com", `search_docs {"query":"cdk bootstrap"}`: "deploy"} {
		text, err := target.Call(t.Context(), must(deployment.ParseCall(call)))
		assertEqual(t, call, []error{err, checkContains(text, expected)}, "[<nil> <nil>]")
	}
	var report strings.Builder
	if err := deployment.Report(t.Context(), &report, append(target.Checks(), c.listFinalChecks()...)); err != nil {
		t.Errorf("%v\n%s", err, &report)
	}
}
