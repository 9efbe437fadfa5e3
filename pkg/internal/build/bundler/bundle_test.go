package bundler_test

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"pgregory.net/rapid"

	"github.com/oriel/oriel/pkg/internal/build/bundler"
	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/internal/testutil/bridgetest"
)

const squareSVG = `<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>`

func TestInliningPreservesMarkupAndDollarsInStrings(t *testing.T) {
	const text = "</ScRiPt> <!--<script> $& $1 ${x} $$ é😀"
	dir := files{
		"main.ts":   fmt.Sprintf(`import "./style.css"; root.textContent = %q; window.raw = String.raw`+"`<!--<script>`", text),
		"style.css": `#root::after { content: "</style>" }`,
	}.writeProject(t)
	for _, dev := range []bool{false, true} {
		result, err := bundler.Bundle(t.Context(), bundler.Options{Dir: dir, Dev: dev})
		testutil.NoError(t, err)
		view := getHost(t).Open(t, bridgetest.Options{HTML: result.HTML})
		testutil.Equal(t, view.InView(fmt.Sprintf(`[document.body.innerText === %q, raw === "<!--<script>",
			getComputedStyle(root, "::after").content === '"</style>"']`, text)), "[true,true,true]")
		view.CheckFaults()
	}
}

func TestStringsCannotMoveTheScriptEndTag(t *testing.T) {
	fragments := rapid.SampledFrom([]string{"<!--", "-->", "<script>", "<SCRIPT ", "</script>", "</ScRiPt ", "<", "-", "\\", " "})
	rapid.Check(t, func(r *rapid.T) {
		text := strings.Join(rapid.SliceOfN(fragments, 0, 6).Draw(r, "pieces"), "")
		script := extractScript(t, files{"main.ts": fmt.Sprintf(`f("ui/initialize", %q, "end")`, text)}.bundleHTML(t))
		if !strings.Contains(script, `"end")`) || strings.Contains(script, "</body>") {
			r.Fatalf("the script is %q", script)
		}
	})
}

// extractScript returns the text of a document's script, as an HTML parser sees it.
func extractScript(t *testing.T, document string) string {
	root, err := html.Parse(strings.NewReader(document))
	testutil.NoError(t, err)
	nodes := slices.Collect(root.Descendants())
	return nodes[slices.IndexFunc(nodes, func(n *html.Node) bool { return n.DataAtom == atom.Script })].FirstChild.Data
}

func TestRuntimeSizeLimits(t *testing.T) {
	const allExports = "openingCall, callTool, toolCaller, liveOutput, host, viewState, modelContext, sendMessage, " +
		"openLink, download, readResource, requestDisplayMode, requestClose, log, onTeardown, request, ViewError"
	exports := getHost(t).Open(t, bridgetest.Options{HTML: bundleProbe(t, "")}).InView(`Object.keys(oriel).sort().join(", ")`)
	testutil.Equal(t, exports, `"`+strings.Join(slices.Sorted(strings.SplitSeq(allExports+", cancelJob, deepLink, modelAttachment, upload, viewTool", ", ")), ", ")+`"`)
	for _, testCase := range []struct {
		name, imports string
		features      bundler.Features
		limit         int
	}{
		{"the opening call alone", "openingCall", bundler.Features{}, 6900},
		{"with a deep link", "openingCall, deepLink", bundler.Features{}, 7300},
		{"with an attachment", "openingCall, modelAttachment", bundler.Features{}, 8000},
		{"with a view tool", "openingCall, viewTool", bundler.Features{}, 8800},
		{"with uploads", "openingCall, upload", bundler.Features{}, 7800},
		{"the other exports", allExports, bundler.Features{}, 9500},
		{"with jobs", allExports, bundler.Features{Jobs: true}, 10100},
		{"with live output", allExports, bundler.Features{LiveOutput: true}, 10100},
		{"with synced state", allExports, bundler.Features{SyncState: true}, 10150},
		{"with questions", allExports, bundler.Features{Questions: true}, 9650},
		{"with all four", allExports, allFeatures, 11300},
	} {
		script := extractScript(t, files{"main.ts": fmt.Sprintf(`import { %[1]s } from "oriel"; use(%[1]s)`, testCase.imports)}.bundleHTMLWith(t, testCase.features))
		t.Logf("%s: %d bytes", testCase.name, len(script))
		if len(script) > testCase.limit {
			t.Errorf("%s is %d bytes, over its limit of %d", testCase.name, len(script), testCase.limit)
		}
		if evaluation := regexp.MustCompile(`\b(eval|Function)\(`).FindString(script); evaluation != "" {
			t.Errorf("%s has %s, which hosts forbid", testCase.name, evaluation)
		}
	}
}

func TestCustomPageIsSelfContained(t *testing.T) {
	view := getHost(t).Open(t, bridgetest.Options{HTML: files{
		"index.html": `<link rel="stylesheet" href="style.css"><img src="square.svg"><p id="out"></p>
			<script type="module" src="/first.ts"></script>
			<script type="module">import { host } from "oriel"; out.append(typeof host, " ")</script>
			<script type="module">out.append("third ")</script>
			<script type="module" src="./main.ts"></script>`,
		"first.ts":   `out.append("first ")`,
		"main.ts":    `import url from "./square.svg"; out.append(url.slice(0, 10))`,
		"style.css":  `p { width: 321px; background: url(square.svg) }`,
		"square.svg": squareSVG,
	}.bundleHTML(t)})
	view.Wait(`document.images[0].naturalWidth === 7`)
	testutil.Equal(t, view.InView(`[out.textContent, out.clientWidth]`), `["first object third data:image",321]`)
	view.CheckFaults()
}

func TestEveryViewPerformsOneHandshake(t *testing.T) {
	for name, source := range map[string]files{
		"markup alone":              {"index.html": "<p>Hello"},
		"a script with no runtime":  {"main.ts": `root.append("Hello")`},
		"the official runtime only": {"main.ts": `import { App } from "@modelcontextprotocol/ext-apps"; new App({ name: "a", version: "1" }).connect()`},
	} {
		t.Run(name, func(t *testing.T) {
			view := getHost(t).Open(t, bridgetest.Options{HTML: source.bundleHTML(t)})
			view.WaitSent("ui/notifications/size-changed", "height")
			testutil.Equal(t, view.InHost(`sent.filter((m) => m.method === "ui/initialize").length`), "1")
		})
	}
}

func TestErrorsIncludeFileLineAndFix(t *testing.T) {
	for expected, source := range map[string]files{
		`views/demo: a view's directory needs a main.ts, main.tsx or index.html`: {},
		`views/demo/main.ts:2:9: Unexpected ";"`:                                 {"main.ts": "\nlet a = ;"},
		`views/demo/index.html:3:9: Unexpected ";"`:                              {"index.html": "<p>\n<script type=module>\nlet a = ;</script>"},
		`views/demo/index.html:3:5: Unexpected ";"`:                              {"index.html": "\ufeff<p>\r\n<script type=module>\r\na = ;</script>"},
		`views/demo/index.html: Could not resolve "./gone.ts"`:                   {"index.html": `<script src="gone.ts"></script>`},
		`views/demo/index.html: cannot inline "gone.png"`:                        {"index.html": `<img src="gone.png">`},
		`views/demo/main.ts:1:8: there is no "oriel/vue"`:                        {"main.ts": `import "oriel/vue"`},
		`main.ts:1:8: Could not resolve "absent": add its package`:               {"main.ts": `import "absent"`},
	} {
		_, err := bundler.Bundle(t.Context(), bundler.Options{Dir: source.writeProject(t)})
		if _, ok := errors.AsType[*bundler.Error](err); !ok || !strings.Contains(err.Error(), expected) {
			t.Errorf("error = %v, expected %s", err, expected)
		}
	}
}

func TestOnlyDevelopmentBuildsIncludeASourceMap(t *testing.T) {
	source := files{"main.ts": `import "oriel"; import "./a.css"; root.append("Hello")`, "a.css": "p { color: red }"}
	if document := source.bundleHTML(t); strings.Contains(document, "sourceMappingURL") || document != source.bundleHTML(t) {
		t.Error("a build has a source map, or depends on the project's path")
	}
	result, err := bundler.Bundle(t.Context(), bundler.Options{Dir: source.writeProject(t), Dev: true})
	testutil.NoError(t, err)
	_, path, _ := strings.Cut(extractScript(t, result.HTML), "sourceMappingURL=")
	decoded := result.SourceMaps[strings.TrimSpace(path)]
	var sourceMap struct {
		Sources []string `json:"sources"`
	}
	testutil.NoError(t, json.Unmarshal(decoded, &sourceMap))
	if !slices.Contains(sourceMap.Sources, "views/demo/main.ts") {
		t.Errorf("the map's sources are %q", sourceMap.Sources)
	}
}
