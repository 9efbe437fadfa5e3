package build

import (
	"debug/buildinfo"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/oriel/oriel/pkg/internal/build/bundler"
	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/internal/util/process"
)

func TestFunctionsShareAnExecutableOnlyIfTheirMainPackagesAreEquivalent(t *testing.T) {
	const tools = "// Tools.\npackage main\nfunc main() { oriellambda.Start(app.New(), oriellambda.Tools) }"
	const prompts = "// Prompts.\npackage main\n\nfunc main() {\n\toriellambda.Start(app.New(), oriellambda.Prompts)\n}\n"
	for name, testCase := range map[string]struct {
		files    map[string]string
		expected route.Group
	}{
		"comments and layout": {nil, route.Tools},
		"a test":              {map[string]string{"prompts/main_test.go": ""}, route.Tools},
		"another statement":   {map[string]string{"prompts/main.go": strings.Replace(prompts, "{", "{ setUp()", 1)}, route.Prompts},
		"another app":         {map[string]string{"prompts/main.go": strings.Replace(prompts, "New()", "New(1)", 1)}, route.Prompts},
		"another group":       {map[string]string{"prompts/main.go": tools}, route.Prompts},
		"a directive":         {map[string]string{"prompts/main.go": "//go:debug panicnil=1\n" + prompts}, route.Prompts},
		"another file":        {map[string]string{"prompts/init.go": ""}, route.Prompts},
		"a syntax error":      {map[string]string{"prompts/main.go": prompts + "}"}, route.Prompts},
		"an edit to tools":    {map[string]string{"tools/main.go": tools + "\nfunc init() {}"}, route.Prompts},
		"a file in tools":     {map[string]string{"tools/init.go": ""}, route.Prompts},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			for _, files := range []map[string]string{{"tools/main.go": tools, "prompts/main.go": prompts}, testCase.files} {
				for path, text := range files {
					testutil.NoError(t, bundler.WriteIfChanged(filepath.Join(root, "functions", path), []byte(text)))
				}
			}
			testutil.Equal(t, Options{Root: root, Dev: true}.selectExecutable(route.Prompts), testCase.expected)
			testutil.Equal(t, Options{Root: root}.selectExecutable(route.Prompts), route.Prompts)
		})
	}
}

func TestProgressIsSeparatedFromDiagnostics(t *testing.T) {
	const diagnostics = "# example.com/app\napp.go:3:1: not enough arguments\n\thave ()"
	var log strings.Builder
	actual := reportProgress(strings.NewReader("go: downloading example.com/a v1.0.0\nfmt\nexample.com/app\n"+diagnostics+"\n"), &log, 0)
	testutil.Equal(t, actual, diagnostics)
	testutil.Equal(t, log.String(), "  downloading example.com/a v1.0.0\n  package 1: fmt\n  package 2: example.com/app\n")
}

func TestDevelopmentBuildsOmitOnlyTheAWSClientsThatTheyNeverCall(t *testing.T) {
	listServices := func(options Options) (services []string) {
		command := exec.CommandContext(t.Context(), "go", "list", "-deps", "-tags="+options.formatBuildTags(), testutil.ModulePath("pkg/oriellambda"))
		output, err := process.Output(command)
		testutil.NoError(t, err)
		for _, service := range []string{"dynamodb", "s3", "secretsmanager"} {
			if strings.Contains(string(output), "aws-sdk-go-v2/service/"+service+"\n") {
				services = append(services, service)
			}
		}
		return services
	}
	allServices := []string{"s3", "secretsmanager"} // the table does not use the SDK's client
	testutil.Equal(t, listServices(Options{}), allServices)
	testutil.Equal(t, listServices(Options{Dev: true}), []string{"s3"})
	testutil.Equal(t, listServices(Options{Dev: true, omitsS3: true}), nil)
	t.Setenv(env.SecretPrefix+"KEY", "arn")
	testutil.Equal(t, listServices(Options{Dev: true}), allServices)
}

func TestLocalBuildIncludesS3OnlyForAnAppThatNeedsIt(t *testing.T) {
	testutil.SkipIfShort(t)
	for dir, expected := range map[string]bool{".": false, "pkg/internal/testutil/fixture": true} {
		root := testutil.ModulePath(dir)
		testutil.NoError(t, os.RemoveAll(filepath.Join(root, ".oriel/bin/needs-s3")))
		output, err := Functions(t.Context(), Options{Root: root, OutputDir: t.TempDir(), LocalOnly: true})
		testutil.NoError(t, err)
		info, err := buildinfo.ReadFile(output.Executable(route.Tools))
		testutil.NoError(t, err)
		testutil.Equal(t, slices.ContainsFunc(info.Deps, func(module *debug.Module) bool { return strings.HasSuffix(module.Path, "service/s3") }), expected)
	}
}
