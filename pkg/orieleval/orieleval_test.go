package orieleval_test

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/oriel"
	"github.com/oriel/oriel/pkg/orieleval"
	"github.com/oriel/oriel/pkg/orieltest"
)

type cityQuery struct {
	City string `json:"city" minLength:"1"`
}

type forecast struct {
	Celsius int    `json:"celsius"`
	Chart   string `json:"chart" oriel:"view"`
}

func (f forecast) Text() string { return fmt.Sprintf("It is %d degrees.", f.Celsius) }

// appVariant changes what the model would see.
type appVariant struct {
	description, inputSchema, instructions string
	celsius                                int
}

func newSuite(directory string, variant appVariant) orieleval.Suite {
	return orieleval.Suite{Model: "scripted", Profile: orieltest.Claude, RecordingDir: directory, NewClient: func(t testing.TB) *orieltest.Client {
		app := oriel.New(oriel.Options{Name: "weather", Instructions: cmp.Or(variant.instructions, "Use metric units.")})
		app.AddTool(oriel.Tool{Name: "get_weather", Description: cmp.Or(variant.description, "Gets a forecast."), InputSchema: variant.inputSchema, ReadOnly: true},
			func(context.Context, cityQuery) (forecast, error) {
				return forecast{cmp.Or(variant.celsius, 7), "view-only"}, nil
			})
		app.AddTool(oriel.Tool{Name: "page", Description: "For the view.", Visibility: oriel.AppOnly},
			func(context.Context, struct{}) (string, error) { return "hidden", nil })
		app.AddTool(oriel.Tool{Name: "export", Description: "Exports.", LongRunning: true},
			func(context.Context, struct{}) (string, error) { return "Exported 3 rows.", nil })
		app.AddTool(oriel.Tool{Name: "reset", Description: "Resets.", Asks: true}, func(ctx context.Context, _ struct{}) (string, error) {
			_, err := oriel.Ask[struct{}](ctx, "confirm", "Reset?")
			return "Reset.", err
		})
		return orieltest.New(t, app, orieltest.Options{})
	}}
}

// capturingT records the outcome of a case that may fail or skip.
type capturingT struct {
	testing.TB
	failure, skipReason string
}

func (c *capturingT) Errorf(format string, args ...any) { c.failure += fmt.Sprintf(format, args...) }
func (c *capturingT) Fatalf(format string, args ...any) { c.Fatal(fmt.Sprintf(format, args...)) }

func (c *capturingT) Fatal(args ...any) {
	c.failure += fmt.Sprint(args...)
	runtime.Goexit()
}

func (c *capturingT) Skipf(format string, args ...any) {
	c.skipReason = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func captureRun(t *testing.T, suite orieleval.Suite, c orieleval.Case) *capturingT {
	captured := &capturingT{TB: t}
	var group sync.WaitGroup
	group.Go(func() { suite.Run(captured, c) })
	group.Wait()
	return captured
}

func newCase(turns ...orieleval.Turn) orieleval.Case { return orieleval.Case{Turns: turns} }

var (
	callOslo = respondWithCalls("get_weather", `{"city":"Oslo"}`)
	osloTurn = orieleval.Turn{
		User:         "Weather in Oslo?",
		Calls:        []orieleval.Call{{Tool: "get_weather", Arguments: map[string]any{"city": "Oslo"}}},
		TextContains: []string{"7 DEGREES"},
	}
)

func TestRecordingIsReplayedWithoutAnEndpoint(t *testing.T) {
	endpoint := startEndpoint(t, callOslo, echoLastText, respondWithText("Bye."))
	suite := newSuite(t.TempDir(), appVariant{})
	conversation := newCase(osloTurn, orieleval.Turn{User: "Thanks.", Calls: []orieleval.Call{}})
	expected := orieleval.Report{Runs: 1, Passes: 1, InputTokens: 300, OutputTokens: 30}
	testutil.Equal(t, suite.Run(t, conversation), expected)

	request := endpoint.requests[0]
	testutil.Equal(t, *request.Messages[0].Content, "Use metric units.")
	testutil.Contains(t, fmt.Sprint(request.Tools), "get_weather Gets a forecast.", "minLength:1")
	if strings.Contains(fmt.Sprint(request.Tools), "For the view") {
		t.Error("the model was offered an app-only tool")
	}
	removeEndpoint(t)
	testutil.Equal(t, suite.Run(t, conversation), expected)
}

func TestStaleRecordingNamesTheChange(t *testing.T) {
	startEndpoint(t, callOslo, echoLastText)
	directory := t.TempDir()
	original := newSuite(directory, appVariant{})
	original.Run(t, newCase(osloTurn))
	for variant, expected := range map[appVariant][]string{
		{description: "Gets the weather."}: {"the description of get_weather changed", "Gets a forecast.", "Gets the weather."},
		{celsius: 9}:                       {"the result of get_weather changed", "7 degrees", "9 degrees"},
		{instructions: "Be brief."}:        {"instructions changed", "Be brief."},
		{inputSchema: `{"type":"object","properties":{"city":{"type":"string","minLength":1,"maxLength":5}},"required":["city"]}`}: {"the input schema of get_weather changed"},
	} {
		testutil.Contains(t, captureRun(t, newSuite(directory, variant), newCase(osloTurn)).failure, append(expected, "is stale", "ORIEL_EVAL_RECORD=1")...)
	}
	testutil.Contains(t, captureRun(t, original, newCase(orieleval.Turn{User: "Rain?"})).failure, "the user's message changed")
	testutil.Contains(t, captureRun(t, original, newCase(osloTurn, orieleval.Turn{User: "Thanks."})).failure, "a new turn")
	testutil.Contains(t, captureRun(t, original, orieleval.Case{Turns: []orieleval.Turn{osloTurn}, Runs: 2}).failure, "the case needs 2")

	startEndpoint(t, callOslo, respondWithText("7 degrees"))
	t.Setenv("ORIEL_EVAL_RECORD", "1")
	newSuite(directory, appVariant{celsius: 9}).Run(t, newCase(osloTurn))
	removeEndpoint(t)
	testutil.Contains(t, captureRun(t, original, newCase(osloTurn)).failure, "the result of get_weather changed")
}

func TestAssertions(t *testing.T) {
	type calls = []orieleval.Call
	oslo := orieleval.Call{Tool: "get_weather", Arguments: map[string]any{"city": regexp.MustCompile("(?i)oslo")}}
	rome := orieleval.Call{Tool: "get_weather", Arguments: map[string]any{"city": "Rome"}}
	parallel := respondWithCalls("get_weather", `{"city":"Oslo"}`, "get_weather", `{"city":"Rome"}`)
	reworded := respondWithCalls("get_weather", `{"city":"Oslo, Norway"}`)
	for name, c := range map[string]struct {
		script  []scriptStep
		turn    orieleval.Turn
		failure string
	}{
		"parallel calls": {[]scriptStep{parallel}, orieleval.Turn{Calls: calls{oslo, rome}}, ""},
		"wrong order":    {[]scriptStep{parallel}, orieleval.Turn{Calls: calls{rome, oslo}}, "expected the calls"},
		"any order":      {[]scriptStep{parallel}, orieleval.Turn{Calls: calls{{Tool: "get_weather"}, oslo}, AnyOrder: true}, ""},
		"many calls, any order": {
			[]scriptStep{respondWithCalls(slices.Repeat([]string{"get_weather", `{"city":"Oslo"}`}, 20)...)},
			orieleval.Turn{Calls: append(slices.Repeat(calls{oslo}, 19), rome), AnyOrder: true}, "expected the calls",
		},
		"wrong argument":      {[]scriptStep{callOslo}, orieleval.Turn{Calls: calls{rome}}, "expected the calls"},
		"no call expected":    {[]scriptStep{callOslo}, orieleval.Turn{Calls: calls{}}, "expected the calls"},
		"reworded repeat":     {[]scriptStep{callOslo, reworded}, orieleval.Turn{}, "called again"},
		"expected repeat":     {[]scriptStep{callOslo, reworded}, orieleval.Turn{Calls: calls{oslo, oslo}}, ""},
		"repeatable":          {[]scriptStep{callOslo, reworded}, orieleval.Turn{Repeatable: []string{"get_weather"}}, ""},
		"retry of malformed":  {[]scriptStep{respondWithCalls("get_weather", `{"city":`), callOslo}, orieleval.Turn{TextContains: []string{"7"}}, ""},
		"malformed arguments": {[]scriptStep{respondWithCalls("get_weather", `{"city":`)}, orieleval.Turn{Calls: calls{oslo}}, "not a valid JSON object"},
		"invalid arguments":   {[]scriptStep{respondWithCalls("get_weather", "")}, orieleval.Turn{TextContains: []string{"invalid arguments", "city"}}, ""},
		"app-only tool":       {[]scriptStep{respondWithCalls("page", "{}")}, orieleval.Turn{TextContains: []string{"no tool named"}}, ""},
		"forbidden tool":      {[]scriptStep{callOslo}, orieleval.Turn{NeverCalls: []string{"get_weather"}}, "is in NeverCalls"},
		"misspelled tool":     {nil, orieleval.Turn{NeverCalls: []string{"get_wether"}}, "does not offer"},
		"missing text":        {[]scriptStep{callOslo}, orieleval.Turn{TextContains: []string{"rain"}}, `expected "rain"`},
		"custom check":        {nil, orieleval.Turn{Check: func(r orieleval.Response) error { return errors.New("saw " + r.Text) }}, "saw Go."},
	} {
		t.Run(name, func(t *testing.T) {
			startEndpoint(t, append(c.script, echoLastText)...)
			c.turn.User = "Go."
			failure := captureRun(t, newSuite(t.TempDir(), appVariant{}), newCase(c.turn)).failure
			if (failure == "") != (c.failure == "") || !strings.Contains(failure, c.failure) {
				t.Errorf("the failure is %q, expected %q", failure, c.failure)
			}
		})
	}
}

func TestPassRate(t *testing.T) {
	startEndpoint(t, callOslo, echoLastText, respondWithText("No idea."), callOslo, echoLastText)
	suite, c := newSuite(t.TempDir(), appVariant{}), orieleval.Case{Turns: []orieleval.Turn{osloTurn}, Runs: 3, PassRate: 0.6}
	testutil.Equal(t, suite.Run(t, c), orieleval.Report{Runs: 3, Passes: 2, InputTokens: 500, OutputTokens: 50})
	c.PassRate = 0.7
	testutil.Contains(t, captureRun(t, suite, c).failure, "2 of 3 runs passed", "run 2", "No idea.")
}

func TestModelReceivesWhatTheHostGivesIt(t *testing.T) {
	for profile, expected := range map[orieltest.Profile]string{
		orieltest.Claude:  "It is 7 degrees.",
		orieltest.ChatGPT: `{"oriel_text":"It is 7 degrees.","celsius":7}`,
	} {
		endpoint := startEndpoint(t, callOslo, echoLastText)
		suite := newSuite(t.TempDir(), appVariant{})
		suite.Profile = profile
		suite.Run(t, newCase(osloTurn))
		testutil.Equal(t, *endpoint.requests[1].Messages[3].Content, expected)
	}
}

func TestElicitationIsAnsweredOrDeclined(t *testing.T) {
	callReset := respondWithCalls("reset", "{}")
	startEndpoint(t, callReset, echoLastText, callReset, echoLastText)
	suite := newSuite(t.TempDir(), appVariant{})
	suite.Profile = orieltest.Specification
	suite.Run(t, newCase(
		orieleval.Turn{User: "Reset.", TextContains: []string{"declined"}},
		orieleval.Turn{User: "Again.", Answers: orieltest.Answers{"confirm": struct{}{}}, TextContains: []string{"Reset."}},
	))
}

func TestReplayPassesBackANewJobID(t *testing.T) {
	pollJob := func(handle string) chatMessage {
		return respondWithCalls("job_status", fmt.Sprintf(`{"id":%q}`, regexp.MustCompile(`[A-Z2-7]{26}`).FindString(handle)))("")
	}
	startEndpoint(t, respondWithCalls("export", "{}"), pollJob, echoLastText)
	suite := newSuite(t.TempDir(), appVariant{})
	c := newCase(orieleval.Turn{User: "Export.", Calls: []orieleval.Call{{Tool: "export"}}, TextContains: []string{"3 rows"}})
	suite.Run(t, c)
	removeEndpoint(t)
	suite.Run(t, c)
}

func TestCaseWithoutAKeyOrRecordingIsSkipped(t *testing.T) {
	removeEndpoint(t)
	testutil.Contains(t, captureRun(t, newSuite(t.TempDir(), appVariant{}), newCase(osloTurn)).skipReason, "no recording", "OPENAI_API_KEY")
}

func TestEndpointErrorLeavesNoRecording(t *testing.T) {
	startEndpoint(t, callOslo)
	suite := newSuite(t.TempDir(), appVariant{})
	testutil.Contains(t, captureRun(t, suite, newCase(osloTurn)).failure, "calling the model scripted", "400")
	removeEndpoint(t)
	testutil.Contains(t, captureRun(t, suite, newCase(osloTurn)).skipReason, "no recording")
}

// Never edit this test's recording: every later release must replay it.
func TestFormat1RecordingIsReplayed(t *testing.T) {
	startEndpoint(t) // any request fails, and a missing recording is not skipped
	suite := orieleval.Suite{Model: "scripted", NewClient: func(t testing.TB) *orieltest.Client {
		app := oriel.New(oriel.Options{Name: "weather"})
		app.AddTool(oriel.Tool{Name: "get_weather", Description: "Gets a forecast."}, func(context.Context, cityQuery) (string, error) {
			return "It is 7 degrees. Forecast " + rand.Text(), nil
		})
		return orieltest.New(t, app, orieltest.Options{})
	}}
	testutil.Equal(t, suite.Run(t, newCase(osloTurn)), orieleval.Report{Runs: 1, Passes: 1, InputTokens: 200, OutputTokens: 20})
}
