package oriel_test

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"math/big"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"pgregory.net/rapid"

	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/internal/testutil/mcptest"
	"github.com/oriel/oriel/pkg/oriel"
)

const structuredText = "result structuredContent oriel_text"

type report struct {
	Title string    `json:"title"`
	Chart string    `json:"chart" oriel:"view,optional"`
	Rows  []section `json:"rows"`
}

type section struct {
	Lines []string `json:"lines"`
}

func (r report) Text() string { return fmt.Sprint(len(r.Rows), " rows") }

// callWithLimit also checks the response against the limit and the advertised output schema.
func callWithLimit[Out any](t *testing.T, limit int, out Out) mcptest.Response {
	t.Helper()
	app, client := newApp(t)
	tool := oriel.Tool{Name: "report", Description: "A test", MaxResultBytes: limit, More: "Call page.", View: oriel.View{HTML: "<p>"}}
	app.AddTool(tool, func(context.Context, struct{}) (Out, error) { return out, nil })
	response := client.Modern("{}").Call("report", "{}")
	if len(response.Body) > limit {
		t.Errorf("the response is %d bytes, expected at most %d", len(response.Body), limit)
	}
	advertised := client.Send("tools/list", "{}").JSON("result tools 0 outputSchema")
	if structured := response.JSON("result structuredContent"); advertised != "" && structured != "" {
		var outputSchema jsonschema.Schema
		var instance any
		testutil.NoError(t, json.Unmarshal([]byte(advertised), &outputSchema))
		testutil.NoError(t, json.Unmarshal([]byte(structured), &instance))
		validator, err := outputSchema.Resolve(nil)
		testutil.NoError(t, err)
		testutil.NoError(t, validator.Validate(instance))
	}
	return response
}

func TestOptionalFieldsAreEmptiedBeforeListsAreTruncated(t *testing.T) {
	out := report{Chart: strings.Repeat("x", 200_000), Rows: make([]section, 3)}
	callWithLimit(t, 130_000, out).HasToolText("3 rows").
		Contains("result content 1 text", "chart is omitted", "Call page.").
		Equals("result _meta oriel/omitted", `{"fields":[{"path":"chart"}],"hint":"Call page."}`)

	out.Rows = make([]section, 50_000)
	response := callWithLimit(t, 130_000, out).Equals("result _meta oriel/omitted fields 1 total", "50000")
	notice := "rows shows " + response.JSON("result _meta oriel/omitted fields 1 kept") + " of 50000"
	response.HasToolText("50000 rows").Contains("result content 1 text", notice).Contains(structuredText, "50000 rows", notice, "Call page.")
	if size := len(response.Body); size < 129_000 {
		t.Errorf("the response is %d bytes, expected just under 130,000", size)
	}
}

type transcript struct {
	PageCount int `json:"pageCount"`
	body      string
}

func (r transcript) Text() string { return r.body }

func TestLongTextIsTruncatedAsText(t *testing.T) {
	body := strings.Repeat("é\"", 50_000)
	callWithLimit(t, 5000, body).Contains("result content 0 text", body[:1500], "…").
		Contains("result content 1 text", "of 100000 characters", "Call page.")
	callWithLimit(t, 5000, transcript{7, body}).Equals("result structuredContent pageCount", "7").
		Contains(structuredText, body[:900], "of 100000 characters")
}

func TestTruncatedMapIsValidAgainstItsSchema(t *testing.T) {
	counts := map[int]int{}
	for i := range 5000 {
		counts[i] = i
	}
	callWithLimit(t, 2000, counts).Contains(structuredText, "of 5000 entries")
	callWithLimit(t, 2000, map[string]int{"oriel_text": 1}).HasToolError("reserved")
}

func TestResultThatCannotBeTruncatedIsAnError(t *testing.T) {
	blob := make([]byte, 10_000)
	callWithLimit(t, 2000, struct{ Blob []byte }{blob}).HasToolError("report ran", "over the limit of 2000", "MaxResultBytes")
	callWithLimit(t, 2000, oriel.Result{Structured: map[string]any{"blob": blob}}).HasToolError("over the limit of 2000")
	callWithLimit(t, 2000, oriel.Result{Content: []oriel.Content{oriel.Image(blob, "image/png")}}).HasToolError("over the limit of 2000")
}

func TestTruncatedResultIsValidAndHasTrueTextAndCounts(t *testing.T) {
	lines := rapid.SliceOfN(rapid.StringN(0, 40, -1), 0, 40)
	sections := rapid.SliceOfN(rapid.Custom(func(r *rapid.T) section { return section{lines.Draw(r, "lines")} }), 0, 30)
	rapid.Check(t, func(r *rapid.T) {
		original := report{"Title", rapid.StringN(0, 3000, -1).Draw(r, "chart"), sections.Draw(r, "rows")}
		response := callWithLimit(t, rapid.IntRange(1500, 6000).Draw(r, "limit"), original)
		testutil.Equal(t, response.Text("result content 0 text"), original.Text())
		response.Contains(structuredText, original.Text())
		var actual report
		testutil.NoError(t, json.Unmarshal([]byte(response.JSON("result structuredContent")), &actual))
		for path, counts := range map[string][2]int{
			"rows": {len(actual.Rows), len(original.Rows)}, "rows[].lines": {countLines(actual), countLines(original)},
		} {
			// The lines of omitted rows need no notice of their own.
			if counts[0] < counts[1] && (path == "rows" || len(actual.Rows) == len(original.Rows)) {
				notice := fmt.Sprintf("%s shows %d of %d", path, counts[0], counts[1])
				response.Contains(structuredText, notice).Contains("result content 1 text", notice)
			}
		}
	})
}

func countLines(r report) (count int) {
	for _, row := range r.Rows {
		count += len(row.Lines)
	}
	return count
}

type session struct {
	User  string `json:"user"`
	Token string `json:"token" oriel:"view"`
}

type customSession struct {
	Token string `oriel:"view"`
}

func (s customSession) MarshalJSON() ([]byte, error) { return json.Marshal([]string{s.Token}) }

func TestViewOnlyFieldsInDynamicValuesReachOnlyTheView(t *testing.T) {
	value := session{"ada", "secret"}
	for viewData, response := range map[string]mcptest.Response{
		`{"result":{"user":"ada","token":"secret"}}`: callWithLimit[any](t, 2000, &value),
		`{"a":[{"user":"ada","token":"secret"}]}`:    callWithLimit(t, 2000, map[string]any{"a": []session{value}, "b": 1}),
		`{"Data":{"user":"ada","token":"secret"}}`:   callWithLimit(t, 2000, struct{ Data any }{value}),
		`{"token":"secret"}`:                         callWithLimit(t, 2000, oriel.Result{Structured: value}),
		`{"last":{"user":"ada","token":"secret"}}`:   callWithLimit(t, 2000, map[string]any{"first": make([]int, 9000), "last": value}),
	} {
		response.Equals("result _meta oriel/view", viewData)
		for _, path := range []string{"result content", "result structuredContent"} {
			if actual := response.JSON(path); strings.Contains(actual, "secret") || !strings.Contains(actual, "ada") {
				t.Errorf("%s = %s, expected the user without the token", path, actual)
			}
		}
	}
	callWithLimit[any](t, 2000, customSession{"secret"}).HasToolError("custom JSON encoding")
}

type closedSession session

func (closedSession) JSONSchema() string {
	return `{"type":"object","properties":{"user":{"type":"string"}},"additionalProperties":false}`
}

func (closedSession) Text() string { return "Signed in" }

func TestOutputWithCustomSchemaPermitsTheTextMember(t *testing.T) {
	callWithLimit(t, 2000, closedSession{"ada", "secret"}).
		Equals("result structuredContent", `{"oriel_text":"Signed in","user":"ada"}`).Equals("result _meta oriel/view", `{"token":"secret"}`)
}

func TestStructuredContentHasTextOnlyIfItsDataIsIncomplete(t *testing.T) {
	callWithLimit(t, 2000, section{}).Equals("result structuredContent", `{"lines":[]}`)
	callWithLimit(t, 2000, transcript{1, "Hello"}).Equals("result structuredContent", `{"oriel_text":"Hello","pageCount":1}`)
	callWithLimit(t, 2000, oriel.Result{Content: []oriel.Content{oriel.Text("Signed in")}, Structured: session{}}).Contains(structuredText, "Signed in")
	callWithLimit(t, 2000, struct {
		Token string `oriel:"view"`
	}{}).Contains(structuredText, "in a view").HasToolText("in a view")
}

type (
	textWithError  struct{ Count int }
	contentAsBlock struct{ Count int }
)

func (*textWithError) Text() (string, error)  { return "", nil }
func (contentAsBlock) Content() oriel.Content { return oriel.Text("") }

func TestInvalidOutputDefinitionsPanicAtStartup(t *testing.T) {
	for expected, addTool := range map[string]func(){
		"Text() string":             func() { callWithLimit(t, 2000, textWithError{}) },
		"Content() []oriel.Content": func() { callWithLimit(t, 2000, &contentAsBlock{}) },
		"MaxResultBytes is 130,":    func() { callWithLimit(t, 130, "") },
		"MaxResultBytes is 1000,":   func() { callWithLimit(t, 1000, &[500]int{}) },
	} {
		testutil.Contains(t, recoverPanicMessage(addTool), expected)
	}
	callWithLimit(t, 2000, big.NewInt(7)).Equals("result structuredContent result", "7")
}

func TestCacheIsPerCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app, client := newApp(t)
		callCount := 0
		tool := oriel.Tool{Name: "count", Description: "A test", ReadOnly: true, CacheFor: time.Minute}
		app.AddTool(tool, func(_ context.Context, in map[string]int) (string, error) {
			callCount++
			if in["fail"] == 1 {
				return "", fmt.Errorf("failure %d", callCount)
			}
			return fmt.Sprint("run ", callCount), nil
		})
		const arguments = `{"a":1,"b":2}`
		client.Call("count", arguments).HasToolText("run 1")
		client.With("X-Amzn-Trace-Id", "another").Call("count", `{"b":2, "a":1}`).HasToolText("run 1")
		client.Call("count", `{"a":2,"b":2}`).HasToolText("run 2")

		otherAddress := client.Request("tools/call", `{"name":"count","arguments":`+arguments+`}`)
		otherAddress.RemoteAddr = "192.0.2.2:1"
		client.Do(otherAddress).HasToolText("run 3")
		client.Call("count", arguments, `"_meta":{"openai/subject":"other"}`).HasToolText("run 4")
		client.With("X-Team-Key", "for the app's own middleware").Call("count", arguments).HasToolText("run 5")

		client.Call("count", `{"fail":1}`).HasToolError("failure 6")
		client.Call("count", `{"fail":1}`).HasToolError("failure 7")
		time.Sleep(time.Minute)
		client.Call("count", arguments).HasToolText("run 8")
	})
}
