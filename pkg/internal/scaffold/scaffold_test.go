package scaffold

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"
	"pgregory.net/rapid"

	"github.com/oriel/oriel/pkg/internal/server/views"
	"github.com/oriel/oriel/pkg/internal/testutil"
)

// writeProject makes a project on this checkout, with the default starter unless options name another.
func writeProject(t *testing.T, options Options) error {
	t.Helper()
	if options.Oriel == nil {
		var err error
		options.Oriel, err = FindOrigin(t.Context(), "")
		testutil.NoError(t, err)
	}
	return Write(options)
}

// infra/main.go is left out, because this repository's has settings for its examples.
func TestProjectMatchesThisRepository(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "Oriel")
	testutil.NoError(t, writeProject(t, Options{Dir: dir, Framework: Preact}))
	for _, name := range []string{
		"cdk.json", "views/package.json", "views/tsconfig.json",
		"functions/lifecycle/main.go", "functions/tools/main.go", "functions/resources/main.go", "functions/prompts/main.go",
	} {
		if actual := strings.ReplaceAll(readFile(t, dir, name), "example.com/oriel", orielModule); actual != readFile(t, "../../..", name) {
			t.Errorf("%s differs from this repository's:\n%s", name, actual)
		}
	}
}

func TestEachStarterIsRegisteredInItsApp(t *testing.T) {
	for _, kind := range Kinds() {
		dir := filepath.Join(t.TempDir(), `Ada's "shop" {{.}}`)
		testutil.NoError(t, writeProject(t, Options{Dir: dir, Kind: kind, Module: "github.com/ada/shop", Access: "cognito"}))
		patterns := map[string]string{
			"functions/app/app.go":       `(?s)"github.com/ada/shop/functions/app/KIND".*Title: +"Ada's \\"shop\\" {{.}}",.*\tAccess: +oriel.Cognito{},.*KIND.Add\(app\)`,
			"functions/app/KIND/KIND.go": `package KIND\n`,
			"infra/main.go":              `app.New\(\), orielcdk.Props{`,
		}
		if kind != Dashboard {
			patterns["views/KIND/main.ts"] = `from "oriel/ui"`
			patterns["views/tools.gen.d.ts"] = Declaration(kind).Tools[0].Name
		} else if _, err := os.Stat(filepath.Join(dir, "views")); err == nil {
			t.Error("the Go-only starter has a views directory")
		}
		for name, expected := range patterns {
			expandKind := strings.NewReplacer("KIND", string(kind)).Replace
			if text := readFile(t, dir, expandKind(name)); !regexp.MustCompile(expandKind(expected)).MatchString(text) {
				t.Errorf("%s does not match %s:\n%s", expandKind(name), expandKind(expected), text)
			}
		}
	}
}

func TestAppIsNotPublicByDefault(t *testing.T) {
	dir := t.TempDir()
	testutil.NoError(t, writeProject(t, Options{Dir: dir}))
	if app := readFile(t, dir, "functions/app/app.go"); strings.Contains(app, "\tAccess:") {
		t.Errorf("the app has chosen its access:\n%s", app)
	}
}

func TestCheckoutPathSurvivesGoMod(t *testing.T) {
	const checkout = `/home/ada/my "code" // here/oriel`
	dir := t.TempDir()
	testutil.NoError(t, writeProject(t, Options{Dir: dir, Oriel: &Origin{Version: "v0.0.0", Go: "1.27.0", Checkout: checkout}}))
	file, err := modfile.Parse("go.mod", []byte(readFile(t, dir, "go.mod")), nil)
	testutil.NoError(t, err)
	if actual := file.Replace[0].New.Path; actual != checkout {
		t.Errorf("Oriel is replaced by %s", actual)
	}
}

func TestInvalidOptionsAreReportedAndNothingIsWritten(t *testing.T) {
	dir := t.TempDir()
	notes, newDir := filepath.Join(dir, ".notes"), filepath.Join(dir, "fresh")
	testutil.NoError(t, os.WriteFile(notes, []byte("mine"), 0o644))
	for expected, options := range map[string]Options{
		"already contains .notes": {Dir: dir},
		"not a directory":         {Dir: notes},
		"--module":                {Dir: newDir, Module: "my app"},
		"Oriel's own":             {Dir: newDir, Module: orielModule},
		"omit --framework":        {Dir: newDir, Kind: Dashboard, Framework: React},
	} {
		if err := writeProject(t, options); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("actual %v; expected %q", err, expected)
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 || readFile(t, notes) != "mine" {
		t.Errorf("the directory now contains %v", entries)
	}
}

func TestFreshCloneCountsAsEmpty(t *testing.T) {
	dir := t.TempDir()
	testutil.NoError(t, os.Mkdir(filepath.Join(dir, ".git"), 0o755))
	testutil.NoError(t, writeProject(t, Options{Dir: dir}))
}

func TestUnknownOriginIsNamed(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	t.Setenv("GOMODCACHE", t.TempDir())
	t.Setenv("GONOPROXY", "none")
	other := t.TempDir()
	testutil.NoError(t, os.WriteFile(filepath.Join(other, "go.mod"), []byte("module other\n"), 0o644))
	for from, expected := range map[string]string{other: `its module is "other"`, t.TempDir(): "not a checkout", "v0.999.0": "v0.999.0"} {
		if _, err := FindOrigin(t.Context(), from); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s gave %v; expected %q", from, err, expected)
		}
	}
}

func TestDeriveNames(t *testing.T) {
	for directory, expected := range map[string]string{
		"Café Finder": "cafe-finder CafeFinder", "my_app.v2": "my-app-v2 MyAppV2", "2048": "app-2048 App2048", "天気": "app App",
	} {
		if n := deriveNames(directory); n.Name+" "+n.Stack != expected || n.Title != directory {
			t.Errorf("%s gave %v; expected %s", directory, n, expected)
		}
	}
	stackName := regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)
	rapid.Check(t, func(r *rapid.T) {
		directory := rapid.OneOf(rapid.String(), rapid.StringMatching(`[a-c9 ]{30,60}`)).Draw(r, "directory")
		if n := deriveNames(directory); !views.ValidName(n.Name) || len(n.Name) > maxNameLength || !stackName.MatchString(n.Stack) {
			r.Fatalf("actual %v", n)
		}
	})
}

func readFile(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	testutil.NoError(t, err)
	return string(text)
}
