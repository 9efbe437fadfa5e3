package scaffold

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"

	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/internal/util/process"
)

var update = flag.Bool("update", false, "rewrite omitted_modules.txt")

// listModules returns the modules that "go list -deps" reaches on goos, with duplicates.
func listModules(t *testing.T, goos string, args ...string) []string {
	command := exec.CommandContext(t.Context(), "go", append([]string{"list", "-e", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}"}, args...)...)
	command.Dir = testutil.ModulePath()
	command.Env = append(os.Environ(), "GOOS="+goos)
	output, err := process.Output(command)
	testutil.NoError(t, err)
	return strings.Fields(string(output))
}

func TestProjectRequiresExactlyTheModulesOfPublicPackages(t *testing.T) {
	publicPackages := []string{"./cmd/oriel"}
	entries, err := os.ReadDir(testutil.ModulePath("pkg"))
	testutil.NoError(t, err)
	for _, entry := range entries {
		if entry.IsDir() && entry.Name() != "internal" {
			publicPackages = append(publicPackages, "./pkg/"+entry.Name()+"/...")
		}
	}
	imported := map[string]bool{}
	for _, goos := range []string{"linux", "darwin", "windows"} {
		for _, path := range listModules(t, goos, publicPackages...) {
			imported[path] = true
		}
	}
	goMod, err := modfile.Parse("go.mod", []byte(readFile(t, testutil.ModulePath("go.mod"))), nil)
	testutil.NoError(t, err)
	// A module that no package imports yet may be required or omitted.
	usedModules := listModules(t, "", "-test", "./...")
	if *update {
		omittable := slices.Concat(usedModules, strings.Fields(readFile(t, testutil.ModulePath(omittedModulesFile))))
		var omitted []byte
		for _, required := range goMod.Require {
			if !imported[required.Mod.Path] && slices.Contains(omittable, required.Mod.Path) {
				omitted = append(omitted, required.Mod.Path+"\n"...)
			}
		}
		testutil.NoError(t, os.WriteFile(testutil.ModulePath(omittedModulesFile), omitted, 0o644))
	}
	dir := t.TempDir()
	testutil.NoError(t, writeProject(t, Options{Dir: dir}))
	projectGoMod := readFile(t, filepath.Join(dir, "go.mod"))
	for _, required := range goMod.Require {
		path := required.Mod.Path
		if !imported[path] && !slices.Contains(usedModules, path) {
			continue
		}
		if isRequired := strings.Contains(projectGoMod, "\t"+path+" "); isRequired != imported[path] {
			t.Errorf("%s: required=%t, imported=%t; run: go test ./pkg/internal/scaffold -run %s -update", path, isRequired, imported[path], t.Name())
		}
	}
}
