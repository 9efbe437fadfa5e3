package docsearch

import (
	"encoding/json/v2"
	"flag"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/oriel/oriel/functions/app/docsearch/source"
	"github.com/oriel/oriel/pkg/orieltest"
)

var screenshots = flag.String("screenshots", "", "the output directory for screenshots")

// checkView checks the view against the hosts' rules and axe-core, and saves a screenshot named after state.
func checkView(t *testing.T, v *orieltest.View, state string) {
	t.Helper()
	v.Check()
	v.CheckAccessible()
	// The body's height excludes the host's safe area.
	if height := v.Evaluate[int]("document.body.offsetHeight"); height > 500 {
		t.Errorf("%s is %d pixels high", state, height)
	}
	if v.Evaluate[bool]("document.documentElement.scrollWidth > innerWidth") {
		t.Errorf("%s overflows horizontally", state)
	}
	saveScreenshot(v, state)
}

func saveScreenshot(v *orieltest.View, state string) {
	if *screenshots != "" {
		v.Screenshot(filepath.Join(*screenshots, "search-"+state+".png"))
	}
}

func openSearch(t *testing.T, c *orieltest.Client, query string, host orieltest.Host) *orieltest.View {
	t.Helper()
	if testing.Short() {
		t.Skip("starts a browser")
	}
	return c.Open(t, "search_docs", Question{query}, host)
}

func TestViewInEveryHost(t *testing.T) {
	t.Parallel()
	c := newClient(t, getCorpus(t), orieltest.Options{})
	v := openSearch(t, c, "webhook retries", orieltest.Host{Profile: orieltest.TextOnly})
	assertContains(t, v.Report().ModelText, "Webhooks › Retries")
	for _, profile := range []orieltest.Profile{orieltest.Specification, orieltest.Claude, orieltest.ChatGPT} {
		for name, host := range map[string]orieltest.Host{
			"light": {}, "dark": {Dark: true}, "light-phone": {Width: 360}, "dark-phone": {Width: 320, Dark: true},
		} {
			host.Profile = profile
			v.Change(host)
			v.WaitText("ol", "Webhooks › Retries")
			checkView(t, v, string(profile)+"-"+name)
		}
	}
}

func TestViewByKeyboard(t *testing.T) {
	t.Parallel()
	c := newClient(t, getCorpus(t), orieltest.Options{})
	v := openSearch(t, c, "webhooks", orieltest.Host{Profile: orieltest.Claude})
	v.Click("nav button") // All

	v.Press("Tab", "Tab", "Tab", "Tab", "Tab", "Tab", "Enter") // past four filters and Previous, to More
	v.WaitText("#source-6", "6")
	v.WaitText("nav [role=status]", "6–10 of")
	v.Press("Shift+Tab", "Shift+Tab", "Shift+Tab", "Shift+Tab", " ") // Videos
	v.Wait(`document.querySelector("ol[aria-busy=false] .video") && !document.querySelector(".card:not(.video)")`)

	v.Press("Tab", "Tab", "Tab", "Tab", "Tab", "Tab", "Enter") // the first card
	const link = "https://video.example.com/watch?v=webhooks&t=0"
	v.WaitModelContext("Webhooks in production at 0:00 " + link)
	checkView(t, v, "videos")
	v.Press("Tab", "Enter")
	v.WaitText(".expanded .address", "videos/webhooks.vtt · "+link)
	if links := v.Report().Links; !slices.Equal(links, []string{link}) {
		t.Errorf("the view opened %q", links)
	}

	v.Reload()
	v.Click(".chip.video")
	v.WaitText(".opened", "Opened")
}

func TestViewWithNoMatch(t *testing.T) {
	t.Parallel()
	v := openSearch(t, newClient(t, getCorpus(t), orieltest.Options{}), "banana bread", orieltest.Host{})
	v.WaitText("[role=status]", "Nothing matches “banana bread”")
	checkView(t, v, "empty")
}

func TestViewShowsNoteForSkippedReranking(t *testing.T) {
	t.Setenv("DOCS_RERANKER_URL", "https://rank.example.com/v1/rerank")
	c := newClient(t, getCorpus(t), orieltest.Options{Egress: map[string]http.Handler{"rank.example.com": respondWithStatus(503)}})
	// This host also drops structured content, so the view has to fetch it.
	v := openSearch(t, c, "manifest", orieltest.Host{Dark: true, Faults: []orieltest.Fault{orieltest.DropStructured}})
	v.WaitText(".note", "The results are not reranked")
	v.WaitText("#source-1", "Manifests")
	v.CheckAccessible()
	saveScreenshot(v, "note")
}

func TestViewStreamsAnswer(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a browser")
	}
	start, rest, _ := strings.Cut(readSampleStream(t), `{"type":"text","text":"and you can`)
	chunks := make(chan string, 1)
	c := newAnswerClient(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		for range 2 {
			select {
			case chunk := <-chunks:
				_, _ = io.WriteString(w, chunk)
				_ = http.NewResponseController(w).Flush()
			case <-r.Context().Done():
			}
		}
	})
	v := c.Start(t, "search_docs", Question{"webhook retries when my server is down"}, orieltest.Host{Profile: orieltest.Claude})
	v.WaitText("[role=status]", "Searching the docs")
	chunks <- start
	v.WaitText(".answer[aria-busy=true]", "the endpoint is switched off")
	v.CheckAccessible()
	saveScreenshot(v, "live")

	chunks <- `{"type":"text","text":"and you can` + rest
	v.Click(`.answer [aria-label^="Source 3"]`)
	v.WaitText("#source-3 blockquote", "carry on for three days")
	v.Wait(`document.activeElement.closest("#source-3")`)
	assertContains(t, v.Report().ModelText, "from the dashboard [1][3].", "t=122")
	checkView(t, v, "answer")
}

func TestViewRecoversFromAFailure(t *testing.T) {
	var calls atomic.Int64
	stream := readSampleStream(t)
	c := newAnswerClient(t, func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1) == 1 {
			respondWithStream(stream[:200])(w, r)
		} else {
			respondWithStream(stream)(w, r)
		}
	})
	v := openSearch(t, c, "outage", orieltest.Host{Width: 360})
	v.WaitText("[role=alert]", "the answer is incomplete")
	if text := v.Text("main"); strings.Contains(text, "Nothing is lost") {
		t.Errorf("part of the answer still shows: %s", text)
	}
	v.CheckAccessible()
	saveScreenshot(v, "error")
	v.Click("[role=alert] button")
	v.WaitText("#source-2", "endpoint.disabled")
	v.WaitModelContext("The user searched again. Nothing is lost.")
	saveScreenshot(v, "answer-phone")
	v.Reload()
	v.WaitText(".answer", "Nothing is lost")
	v.WaitModelContext("The user searched again. Nothing is lost.")
	if calls.Load() != 2 {
		t.Errorf("the service was called %d times, expected 2", calls.Load())
	}
}

func TestViewShowsTheModelsAnswerWhenStructuredContentIsDropped(t *testing.T) {
	var calls atomic.Int64
	c := newAnswerClient(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"type":"text","text":"Answer %d."}`+"\n"+`{"type":"done"}`, calls.Add(1))
	})
	v := openSearch(t, c, "outage", orieltest.Host{Faults: []orieltest.Fault{orieltest.DropStructured}})
	v.WaitText(".answer", "Answer 1.")
	if report := v.Report(); report.ModelText != "Answer 1." || calls.Load() != 1 {
		t.Errorf("the model read %q, and the service was called %d times", report.ModelText, calls.Load())
	}
}

func TestOnlyCitationsBecomeButtons(t *testing.T) {
	c := newAnswerClient(t, respondWithStream(`{"type":"text","text":"Read os.Args[1] or args[2] first [1, 2]. Pass [0, 1], or \u0060x [1]\u0060 today[2]."}
		{"type":"source","title":"A page title that is far too long to fit on the screen of a phone","section":"Flags","text":"Yes"}
		{"type":"source","title":"B"}
		{"type":"done"}`))
	v := openSearch(t, c, "arguments", orieltest.Host{Width: 360})
	v.WaitText(".answer", "Read os.Args[1] or args[2] first12. Pass [0, 1], or `x [1]` today2.")
	v.Wait(`document.querySelectorAll(".answer button").length === 3`)
	// The heading is not clipped, and the one-word passage gets its context.
	v.Wait(`[document.querySelector("#source-1 h2")].every((heading) => heading.scrollWidth <= heading.clientWidth)`)
	v.Wait(`document.querySelector("#source-1 blockquote").textContent === "Flags: Yes"`)
}

func TestSecondPageFollowsTheFirstAfterTheRerankerFails(t *testing.T) {
	t.Setenv("DOCS_RERANKER_URL", "https://rank.example.com/v1/rerank")
	var calls atomic.Int64
	reverseOnce := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Documents []string `json:"documents"`
		}
		if json.UnmarshalRead(r.Body, &request) != nil || calls.Add(1) > 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		var results []string
		for i := range request.Documents {
			results = append(results, fmt.Sprintf(`{"index":%d,"relevance_score":%d}`, len(request.Documents)-1-i, 100-i))
		}
		fmt.Fprintf(w, `{"results":[%s]}`, strings.Join(results, ","))
	})
	var passages []source.Passage
	for i := range 10 {
		passages = append(passages, source.Passage{Kind: source.Page, Title: fmt.Sprint("Page ", i), Text: "About webhooks."})
	}
	c := newClient(t, passages, orieltest.Options{Egress: map[string]http.Handler{"rank.example.com": reverseOnce}})
	v := openSearch(t, c, "webhooks", orieltest.Host{})
	v.WaitText("#source-1", "Page 9")
	v.Click(`[aria-label="More sources"]`)
	v.WaitText("#source-6", "Page 4")
	v.WaitText("#source-10", "Page 0")
}

func TestMarkupStaysText(t *testing.T) {
	const markup = `<img src=x><b id=bold>loud</b>`
	for name, client := range map[string]func(*testing.T) *orieltest.Client{
		"index": func(t *testing.T) *orieltest.Client {
			passage := source.Passage{Kind: source.Page, Title: markup, Section: markup, File: markup, Text: markup}
			return newClient(t, []source.Passage{passage}, orieltest.Options{})
		},
		"service": func(t *testing.T) *orieltest.Client {
			return newAnswerClient(t, respondWithStream(strings.ReplaceAll(`{"type":"text","text":"@ [1] [2]"}
				{"type":"source","kind":"@","title":"@","section":"@","text":"@","url":"javascript:void(0)"}
				{"type":"done"}`, "@", markup)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			v := openSearch(t, client(t), "loud", orieltest.Host{})
			v.Click(".card button")
			v.WaitText(".expanded blockquote", markup)
			if text := v.Text("main"); strings.Count(text, markup) < 4 || v.Evaluate[bool](`!!document.querySelector("img, #bold, a")`) {
				t.Errorf("markup became an element, and the text is:\n%s", text)
			}
		})
	}
}
