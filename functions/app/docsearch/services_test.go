package docsearch

import (
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/oriel/oriel/pkg/oriel"
	"github.com/oriel/oriel/pkg/orieltest"
)

const answersURL = "https://answers.example.com/ask"

func respondWithStatus(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

// newEmbeddingsHandler is a fake service that treats "money back" and "refunded" as synonyms.
func newEmbeddingsHandler(t *testing.T, textCount *atomic.Int64) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Input []string `json:"input"`
		}
		if err := json.UnmarshalRead(r.Body, &request); err != nil || r.Header.Get("Authorization") != "Bearer sesame" {
			t.Errorf("the request has the key %q: %v", r.Header.Get("Authorization"), err)
		}
		var data []string
		for i, text := range request.Input {
			textCount.Add(1)
			vector := "[0,1]"
			if strings.Contains(text, "refunded") || strings.Contains(text, "money back") {
				vector = "[1,0]"
			}
			data = append(data, fmt.Sprintf(`{"object":"embedding","index":%d,"embedding":%s}`, i, vector))
		}
		fmt.Fprintf(w, `{"object":"list","data":[%s]}`, strings.Join(data, ","))
	}
}

// buildWith builds the corpus's index, with handler as the stub server of the embeddings service.
func buildWith(t *testing.T, handler http.Handler) ([]byte, error) {
	app := oriel.New(oriel.Options{Name: "docs"})
	d := searcher{settings: readSettings(PublicDocs{})}
	load := app.AddFile(oriel.File{Name: "index", Build: d.buildIndex, Egress: d.listBuildHostnames()}, func(data []byte) ([]byte, error) { return data, nil })
	orieltest.New(t, app, orieltest.Options{Egress: map[string]http.Handler{"embed.example.com": handler}})
	return load(t.Context())
}

func TestEmbeddings(t *testing.T) {
	t.Setenv("DOCS_DIR", corpusDir)
	t.Setenv("DOCS_EMBEDDINGS_URL", "https://embed.example.com/v1/embeddings")
	t.Setenv("DOCS_EMBEDDINGS_KEY", "sesame")
	t.Setenv("DOCS_EMBEDDINGS_CACHE", t.TempDir())
	if _, err := buildWith(t, respondWithStatus(401)); err == nil || !strings.Contains(err.Error(), "401 Unauthorized; check its key") {
		t.Errorf("a build with a wrong key returned %v", err)
	}
	var textCount atomic.Int64
	data, err := buildWith(t, newEmbeddingsHandler(t, &textCount))
	requireNoError(t, err)
	rebuiltData, err := buildWith(t, newEmbeddingsHandler(t, &textCount))
	if err != nil || !slices.Equal(data, rebuiltData) || int(textCount.Load()) != len(getCorpus(t)) {
		t.Errorf("two builds embedded %d texts for %d passages, or differ: %v", textCount.Load(), len(getCorpus(t)), err)
	}
	newClientWith := func(handler http.Handler) *orieltest.Client {
		return orieltest.New(t, newApp(), orieltest.Options{Files: newIndexFS(data), Egress: map[string]http.Handler{"embed.example.com": handler}})
	}

	if result := callSearch(t, newClientWith(newEmbeddingsHandler(t, &textCount)), "money back"); result.Data.Notes != nil || !strings.Contains(result.Text, "Void a label") {
		t.Errorf("semantic search did not find the refund:\n%s", result.Text)
	}
	for cause, handler := range map[string]http.HandlerFunc{
		"429 Too Many Requests": respondWithStatus(429), "503 Service Unavailable": respondWithStatus(503), "its response is empty": respondWithStatus(200),
		"its vector has 3 dimensions, and the index's have 2": func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, `{"data":[{"index":0,"embedding":[1,2,3]}]}`)
		},
	} {
		assertContains(t, callSearch(t, newClientWith(handler), "void a label").Text, "[1] Labels › Void a label", "Searched by keywords only.", cause)
	}
	requireNoError(t, os.Unsetenv("DOCS_EMBEDDINGS_URL"))
	assertContains(t, callSearch(t, newClientWith(respondWithStatus(500)), "void a label").Text, "[1] Labels › Void a label", "both for the build and for the tools function")
}

func TestReranker(t *testing.T) {
	titles := func(c *orieltest.Client) (titles []string, text string) {
		result := callSearch(t, c, "manifest")
		for _, s := range result.Data.Sources {
			titles = append(titles, s.Title)
		}
		return titles, result.Text
	}
	lexical, _ := titles(newClient(t, getCorpus(t), orieltest.Options{}))
	t.Setenv("DOCS_RERANKER_URL", "https://rank.example.com/v1/rerank")
	newClientWith := func(handler http.HandlerFunc) *orieltest.Client {
		return newClient(t, getCorpus(t), orieltest.Options{Egress: map[string]http.Handler{"rank.example.com": handler}})
	}

	actual, _ := titles(newClientWith(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"results":[{"index":1,"relevance_score":0.9},{"index":0,"relevance_score":0.2}]}`)
	}))
	if !slices.Equal(lexical, []string{"Labels", "Warehouse setup"}) || !slices.Equal(actual, []string{"Warehouse setup", "Labels"}) {
		t.Errorf("reranked order %q, lexical order %q", actual, lexical)
	}
	for _, code := range []int{429, 502, 200} {
		actual, text := titles(newClientWith(respondWithStatus(code)))
		assertContains(t, text, "The results are not reranked.")
		if !slices.Equal(actual, lexical) {
			t.Errorf("after a %d the order is %q", code, actual)
		}
	}
}

// newAnswerClient serves an app that uses handler as its answering service.
func newAnswerClient(t *testing.T, handler http.HandlerFunc) *orieltest.Client {
	t.Setenv("DOCS_ANSWERS_URL", answersURL)
	return orieltest.New(t, newApp(), orieltest.Options{Egress: map[string]http.Handler{"answers.example.com": handler}})
}

func respondWithStream(stream string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, stream) }
}

func readSampleStream(t *testing.T) string {
	stream, err := os.ReadFile("testdata/answer.ndjson")
	requireNoError(t, err)
	return string(stream)
}

func TestAnsweringServiceReturnsOneCompleteResult(t *testing.T) {
	assertContains(t, callSearch(t, newAnswerClient(t, respondWithStream(readSampleStream(t))), "What if my server is down?").Text,
		"Nothing is lost. A webhook that gets no 2xx reply is sent again for up to three days [1]. After that",
		"\n\n[1] Webhooks › Retries (page) https://docs.example.com/guides/webhooks#retries\n> A webhook",
		"\n\n[3] Webhooks in production (video at 2:02) https://video.example.com/watch?v=webhooks&t=122\n",
	)
	assertContains(t, callSearch(t, newAnswerClient(t, respondWithStream(`{"type":"done"}`)), "bread").Text, "Nothing in the documentation matches")
}

func TestTruncatedStreamReturnsErrorWithoutPartialAnswer(t *testing.T) {
	stream, _, _ := strings.Cut(readSampleStream(t), `{"type":"done"}`)
	failure := newAnswerClient(t, respondWithStream(stream)).Fail(t, "search_docs", Question{"outage"})
	assertContains(t, failure.Text, "the answer is incomplete")
	if strings.Contains(failure.Text, "Nothing is lost") {
		t.Error(failure.Text)
	}
}

func TestLongestAnswerIsNotTruncated(t *testing.T) {
	// JSON escaping doubles newlines and quotes, and each quoted line also gets a "> " prefix.
	answer := "Start" + strings.Repeat(`"`, 15_990) + "End"
	text, _ := json.Marshal(map[string]string{"type": "text", "text": answer})
	sourceLine, _ := json.Marshal(map[string]string{
		"type": "source", "title": strings.Repeat("t", 900), "section": strings.Repeat("s", 900),
		"url": "https://docs.example.com/" + strings.Repeat("u", 200), "text": strings.Repeat("a\n\"", 2000),
	})
	stream := string(text) + "\n" + strings.Repeat(string(sourceLine)+"\n", 20) + `{"type":"done"}`
	result := callSearch(t, newAnswerClient(t, respondWithStream(stream)), "everything")
	if result.Omitted != nil || result.Data.Answer != answer || len(result.Data.Sources) != 20 {
		t.Errorf("a result of %d bytes omitted %v", result.Size, result.Omitted)
	}
}
