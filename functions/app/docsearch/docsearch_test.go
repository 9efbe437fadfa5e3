package docsearch

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/oriel/oriel/functions/app/docsearch/index"
	"github.com/oriel/oriel/functions/app/docsearch/source"
	"github.com/oriel/oriel/pkg/oriel"
	"github.com/oriel/oriel/pkg/orieltest"
)

func TestMain(m *testing.M) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "DOCS_") {
			_ = os.Unsetenv(name)
		}
	}
	orieltest.Main(m)
}

const corpusDir, corpusSite = "testdata/docs", "https://docs.example.com/{page}"

var readCorpus = sync.OnceValues(func() ([]source.Passage, error) {
	return readPassages(context.Background(), corpusDir, corpusSite)
})

func getCorpus(t testing.TB) []source.Passage {
	t.Helper()
	passages, err := readCorpus()
	requireNoError(t, err)
	return passages
}

func newApp() *oriel.App {
	app := oriel.New(oriel.Options{Name: "docs"})
	Add(app)
	return app
}

func newIndexFS(data []byte) fstest.MapFS { return fstest.MapFS{"docs.index": {Data: data}} }

// newClient serves an app whose index is prebuilt from passages.
func newClient(t testing.TB, passages []source.Passage, options orieltest.Options) *orieltest.Client {
	t.Helper()
	data, err := index.Encode(passages, "", nil)
	requireNoError(t, err)
	options.Files = newIndexFS(data)
	return orieltest.New(t, newApp(), options)
}

// buildTestIndex builds the index with the settings in the environment.
func buildTestIndex(t testing.TB) ([]byte, error) {
	var output bytes.Buffer
	err := (&searcher{settings: readSettings(PublicDocs{})}).buildIndex(t.Context(), &output)
	return output.Bytes(), err
}

func callSearch(t testing.TB, c *orieltest.Client, query string) orieltest.Result[Answer] {
	t.Helper()
	return c.Call[Answer](t, "search_docs", Question{query})
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func assertContains(t testing.TB, text string, substrings ...string) {
	t.Helper()
	for _, expected := range substrings {
		if !strings.Contains(text, expected) {
			t.Errorf("expected %q in:\n%s", expected, text)
		}
	}
}

func TestTextIsTheCompleteCitedAnswer(t *testing.T) {
	t.Setenv("DOCS_DIR", corpusDir)
	t.Setenv("DOCS_URL", corpusSite)
	c := orieltest.New(t, newApp(), orieltest.Options{})
	for _, era := range []orieltest.Era{orieltest.Modern, orieltest.Legacy} {
		assertContains(t, callSearch(t, c.In(era), "webhook retries").Text,
			`The passages that best match "webhook retries", quoted:`,
			"] Webhooks › Retries (page) https://docs.example.com/guides/webhooks#retries\n> A webhook that does not get",
			"You can replay any event from the last thirty days.",
			"] WebhookLog › Failed Retries (story) https://storybook.example.com/?path=/story/admin-webhooklog--failed-retries",
			"] endpoint.disabled (catalog) https://docs.example.com/events#endpoint.disabled",
		)
	}
}

func TestVideoURLPointsToMatchingCue(t *testing.T) {
	c := newClient(t, getCorpus(t), orieltest.Options{})
	for query, expected := range map[string]string{
		"slack":       "[1] Webhooks in production (video at 2:40) https://video.example.com/watch?v=webhooks&t=160\n",
		"feed button": "[1] Warehouse setup (video at 2:07) https://video.example.com/warehouse-setup.mp4#t=127\n",
	} {
		assertContains(t, callSearch(t, c, query).Text, expected)
	}
}

func TestReportsNoMatch(t *testing.T) {
	c := newClient(t, getCorpus(t), orieltest.Options{})
	for _, query := range []string{"banana bread", "?!", " "} {
		result := callSearch(t, c, query)
		assertContains(t, result.Text, "Nothing in the documentation matches")
		assertContains(t, result.Structured, `"sources":[]`)
	}
}

func TestBrowsingPreservesSourceNumbers(t *testing.T) {
	c := newClient(t, getCorpus(t), orieltest.Options{})
	browseAll := func(kind source.Kind) (sources []Source) {
		for {
			request := PageRequest{Question{"webhooks"}, kind, len(sources), ""}
			page := c.Call[Page](t, "browse_docs", request).Data
			if len(page.Sources) == 0 {
				return sources
			}
			sources = append(sources, page.Sources...)
		}
	}
	firstPage := callSearch(t, c, "webhooks").Data
	allSources := browseAll("")
	equalSources := func(a, b Source) bool { return a.formatCitation() == b.formatCitation() }
	if len(allSources) <= pageSize || !slices.EqualFunc(firstPage.Sources, allSources[:pageSize], equalSources) || len(firstPage.Counts) != len(source.Kinds) {
		t.Fatalf("the first page is %v, of %v", firstPage, allSources)
	}
	for _, count := range firstPage.Counts {
		expected := slices.DeleteFunc(slices.Clone(allSources), func(s Source) bool { return s.Kind != count.Kind })
		if actual := browseAll(count.Kind); len(actual) != count.Sources || !slices.EqualFunc(actual, expected, equalSources) {
			t.Errorf("%v: actual %v, expected %v", count, actual, expected)
		}
	}
}

func TestDocsArePublicOnlyWhenDeclaredSo(t *testing.T) {
	published := PublicDocs{Dir: corpusDir, URL: corpusSite}
	app := oriel.New(oriel.Options{Name: "docs"})
	AddPublic(app, published)
	assertContains(t, callSearch(t, orieltest.New(t, app, orieltest.Options{}), "webhooks").Text, "https://docs.example.com/guides/webhooks")
	if s := readSettings(published); len(s.listEgressHostnames()) > 0 || s.getPrivateReason() != "" {
		t.Errorf("the hostnames are %q, and the index is private: %q", s.listEgressHostnames(), s.getPrivateReason())
	}
	assertContains(t, readSettings(PublicDocs{}).getPrivateReason(), "docsearch.AddPublic")
	t.Setenv("DOCS_DIR", "handbook")
	assertContains(t, readSettings(published).getPrivateReason(), "DOCS_PUBLIC=true")
}

func TestCustomDocsArePrivateByDefault(t *testing.T) {
	for name, value := range map[string]string{"DOCS_DIR": corpusDir, "DOCS_ANSWERS_URL": answersURL} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(name, value)
			assertContains(t, readSettings(PublicDocs{}).getPrivateReason(), "DOCS_PUBLIC=true")
			t.Setenv("DOCS_PUBLIC", "true")
			if reason := readSettings(PublicDocs{}).getPrivateReason(); reason != "" {
				t.Error(reason)
			}
		})
	}
}

func TestInvalidSettingPanics(t *testing.T) {
	for name, value := range map[string]string{
		"DOCS_URL": "docs.example.com", "DOCS_EMBEDDINGS_FLOOR": "NaN",
		"DOCS_ANSWERS_URL": "http://rag.example.com", "DOCS_RERANKER_URL": "https://rank.example.com:8443/v1/rerank",
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(name, value)
			defer func() {
				message, _ := recover().(string)
				assertContains(t, message, name+" must be")
			}()
			newApp()
		})
	}
}

func TestMalformedSourceFailsBuild(t *testing.T) {
	dir := t.TempDir()
	requireNoError(t, os.WriteFile(filepath.Join(dir, "parts.csv"), []byte("name,size\nbolt,M4,steel\n"), 0o600))
	t.Setenv("DOCS_DIR", dir)
	_, err := buildTestIndex(t)
	if err == nil || !strings.Contains(err.Error(), "parts.csv:2: the row has 3 values") || strings.Contains(err.Error(), "exit status") {
		t.Errorf("actual %v", err)
	}
}
