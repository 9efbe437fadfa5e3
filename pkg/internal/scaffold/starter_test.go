package scaffold_test

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"flag"
	"fmt"
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/oriel/oriel/pkg/internal/build/bundler"
	"github.com/oriel/oriel/pkg/internal/build/typegen"
	"github.com/oriel/oriel/pkg/internal/emulator/browser"
	"github.com/oriel/oriel/pkg/internal/scaffold"
	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/internal/testutil/bridgetest"
)

// host is the one browser that every test shares.
var host *bridgetest.Host

func TestMain(m *testing.M) {
	flag.Parse()
	if testing.Short() {
		m.Run()
		return
	}
	var err error
	host, err = bridgetest.Start(context.Background())
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer host.Close()
	m.Run()
}

// renderCase is a tool's input, and text that its view then shows.
type renderCase struct{ input, text string }

// scenario tests one kind, starting from its empty state.
type scenario struct {
	tool  string
	cases []renderCase
	// interact runs after the last case. reopen reloads the view, as when a user returns to a conversation.
	interact func(view *bridgetest.View, reopen func())
}

var scenarios = map[scaffold.Kind]scenario{
	scaffold.Picker: {
		"pick_item", []renderCase{{`{"filter":"coffee"}`, "No results"}, {`{}`, "1–5 / 6"}},
		func(view *bridgetest.View, reopen func()) {
			view.Type("input", "green")
			view.Wait(`document.querySelectorAll("li").length === 2`)
			view.Press("ArrowDown", "ArrowDown", "ArrowUp")
			// A late response must preserve the focus.
			view.InView(`{ const field = document.querySelector("input"); field.value = "genm"; field.dispatchEvent(new Event("input")) }`)
			view.Wait(`document.querySelectorAll("li").length === 1`)
			view.Press("Enter")
			view.WaitSent("ui/message", "I choose Genmaicha (id genmaicha).")
			view.WaitSent("ui/update-model-context", "genmaicha")
			view.Wait(`document.activeElement.ariaPressed === "true"`)
			reopen()
			view.Wait(`document.querySelector("[aria-pressed=true]")?.innerText.startsWith("Genmaicha")`)
		},
	},
	scaffold.Confirm: {
		"confirm_action", []renderCase{
			{`{"action":"Go","details":[]}`, "Decline"},
			{`{"action":"Book a table at <b>Maaemo</b>","details":[{"label":"When","value":"Friday at 19:30"},{"label":"Guests","value":"4"}]}`, "Friday at 19:30"},
		},
		func(view *bridgetest.View, reopen func()) {
			view.InHost(`bridge.onmessage = async () => ({ isError: true }); 0`)
			view.Click("button")
			view.WaitText("refused")
			view.InHost(`bridge.onmessage = async () => ({}); 0`)
			view.Press("Tab", "Enter")
			view.WaitSent("ui/message", "Confirmed: Book a table at <b>Maaemo</b>")
			view.WaitText("Confirmed")
			reopen()
			view.Wait(`document.body.innerText.includes("Confirmed") && !document.querySelector("button")`)
		},
	},
	scaffold.Progress: {
		"count_primes", []renderCase{{`{"below":2}`, "Found"}, {`{"below":100}`, "97"}},
		func(view *bridgetest.View, _ func()) {
			view.Wait(`document.querySelector("[role=progressbar]").ariaValueNow === "100"`)
			view.WaitSent("ui/update-model-context", "Primes found: 25")
		},
	},
	scaffold.Display: {
		"show_items", []renderCase{
			{`{"items":[]}`, "No results"},
			{`{"items":[{"title":"Mate","note":"The only one."}]}`, "The only one."},
			{`{"items":[
			{"title":"Sencha","subtitle":"Green tea","description":"Steamed, fresh and <i>grassy</i>.","url":"https://example.com/sencha","note":"You asked for something light."},
			{"title":"Rooibos","subtitle":"Herbal","note":"No caffeine, for the evening."},{"title":"Assam"}]}`, "<i>grassy</i>"},
		},
		func(view *bridgetest.View, _ func()) {
			view.Click("a")
			view.WaitSent("ui/open-link", "example.com/sencha")
			view.Click("button[name=Next]")
			view.Wait(`document.querySelector(".o-carousel").scrollLeft > 150`)
		},
	},
}

// writeViews writes every hand-written kind in one framework, with the types of their real tools.
func writeViews(t *testing.T, framework scaffold.Framework) (views string) {
	t.Helper()
	files := map[string]string{}
	for kind := range scenarios {
		kindFiles, err := scaffold.Files(kind, framework)
		testutil.NoError(t, err)
		maps.Copy(files, kindFiles)
	}
	views = filepath.Join(bridgetest.Project(t, files), "views")
	testutil.NoError(t, typegen.Write(views, scaffold.Declaration(scaffold.Kinds()...)))
	return views
}

func TestEveryStarterTypeChecksAndWorks(t *testing.T) {
	testutil.SkipIfShort(t)
	for i, framework := range scaffold.Frameworks() {
		views := writeViews(t, framework)
		if diagnostics := bridgetest.TypeCheck(t, views); diagnostics != "" {
			t.Errorf("%s:\n%s", framework, diagnostics)
		}
		endpoint := httptest.NewServer(scaffold.App(scaffold.Kinds()...))
		t.Cleanup(endpoint.Close)
		// The frameworks share their style, so each tests only one theme.
		theme := []string{"light", "dark", "dark"}[i]
		for kind := range scenarios {
			t.Run(fmt.Sprint(kind, "/", framework), func(t *testing.T) {
				t.Parallel()
				app := scaffold.Declaration(kind)
				bundle, err := bundler.Bundle(t.Context(), bundler.DeclaredFeatures(views, app, app.Views[0]))
				testutil.NoError(t, err)
				t.Logf("the view is %d bytes", len(bundle.HTML))
				if framework != scaffold.React && len(bundle.HTML) > 45_000 {
					t.Error("the view is over 45 kB")
				}
				scenarios[kind].run(t, endpoint.URL+"/mcp", bridgetest.Options{
					HTML: bundle.HTML, Context: `{"theme":"` + theme + `"}`, Window: browser.PageOptions{Width: 390, Height: 600},
				})
			})
		}
	}
}

// auditedDocuments contains the markup of each document that axe-core has checked.
var auditedDocuments sync.Map

// checkAccessible runs axe-core, which takes most of these tests' time, unless the same markup has been
// checked in the same theme. The starters share their components, and so many of their states.
func checkAccessible(view *bridgetest.View) {
	markup := view.InView(`document.documentElement.dataset.theme + [...document.body.querySelectorAll(":scope > :not(script)")].map((child) => child.outerHTML)`)
	if _, isAudited := auditedDocuments.LoadOrStore(markup, nil); !isAudited {
		view.CheckAccessible()
	}
}

func (s scenario) run(t *testing.T, endpoint string, page bridgetest.Options) {
	view := host.Open(t, page)
	checkRendered := func(text string) {
		t.Helper()
		view.WaitText(text)
		checkAccessible(view)
		view.CheckFaults()
	}
	view.Wait(`document.querySelector("[aria-label=Loading]")`)
	checkAccessible(view)
	view.InHost(`bridge.sendToolResult({ isError: true, content: [{ type: "text", text: "The call failed." }] })`)
	checkRendered("The call failed.")

	page.Endpoint, page.Tool = endpoint, s.tool
	for _, renderCase := range s.cases {
		page.Input = renderCase.input
		view.Show(page)
		checkRendered(renderCase.text)
	}
	view.Wait(`innerHeight === document.documentElement.scrollHeight && innerHeight <= 500 && document.documentElement.scrollWidth === innerWidth`)
	// From here on, the host drops structuredContent.
	page.Result = view.InHost("({ ...result, structuredContent: undefined })")
	view.Show(page)
	view.WaitText(s.cases[len(s.cases)-1].text)
	s.interact(view, func() { view.Show(page) })
	view.CheckFaults()
}

func TestFrameworksAreTheVersionsThatAreTested(t *testing.T) {
	parseDependencies := func(text string) map[string]string {
		var manifest struct{ Dependencies, DevDependencies map[string]string }
		testutil.NoError(t, json.Unmarshal([]byte(cmp.Or(text, "{}")), &manifest, json.MatchCaseInsensitiveNames(true)))
		all := map[string]string{}
		maps.Copy(all, manifest.Dependencies)
		maps.Copy(all, manifest.DevDependencies)
		return all
	}
	root, err := os.ReadFile(testutil.ModulePath("package.json"))
	testutil.NoError(t, err)
	tested := parseDependencies(string(root))
	for _, framework := range scaffold.Frameworks() {
		files, err := scaffold.Files(scaffold.Picker, framework)
		testutil.NoError(t, err)
		declared := parseDependencies(files["views/package.json"])
		if (len(declared) == 0) != (framework == scaffold.TypeScript) {
			t.Errorf("%s depends on %v", framework, slices.Sorted(maps.Keys(declared)))
		}
		for name, version := range declared {
			if version != tested[name] {
				t.Errorf("%s is %s in the starter and %s in the tests", name, version, tested[name])
			}
		}
	}
}
