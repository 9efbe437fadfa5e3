// Package orieleval tests, from go test, how a model uses an app's tools.
//
// The model receives what a host would give it, and the app's real handlers run.
// Each case is recorded once against an OpenAI-compatible endpoint, which
// OPENAI_API_KEY and OPENAI_BASE_URL select, and is replayed from then on.
// Set ORIEL_EVAL_RECORD=1 to record again.
package orieleval

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/oriel/oriel/pkg/orieltest"
)

// Suite contains the settings that cases share.
type Suite struct {
	// NewClient serves a new instance of the app. It is called for each run, so
	// that no run sees another's data. Required.
	NewClient func(t testing.TB) *orieltest.Client
	// Model is the model's name at the endpoint. Required.
	Model string
	// Profile is the host whose treatment of results the model gets. The default is the specification's.
	Profile orieltest.Profile
	// SystemPrompt precedes the app's own instructions.
	SystemPrompt string
	// Volatile matches values in results that differ between runs, such as
	// timestamps. They do not make a recording stale. UUIDs and job IDs are included.
	Volatile []*regexp.Regexp
	// RecordingDir defaults to "testdata/evals".
	RecordingDir string
}

// Case is one conversation.
type Case struct {
	Turns []Turn
	// Runs is how many times the conversation is run. It defaults to 1.
	Runs int
	// PassRate is the fraction of runs that must pass. It defaults to 1.
	PassRate float64
}

// Turn is a user message, and the assertions on the model's response to it.
//
// A turn also fails if the model calls a tool again after a successful result,
// as it does when a result does not answer it, unless Calls lists both calls or
// the tool is in Repeatable.
type Turn struct {
	// User is the text of the user's message.
	User string
	// Answers are the user's responses to elicitations, in a host that supports them.
	// One without a response is declined.
	Answers orieltest.Answers

	// Calls are all the expected tool calls, in order. If it is nil, any calls are
	// accepted; if it is empty, none. Calls of job_status are ignored.
	Calls []Call
	// AnyOrder accepts Calls in any order.
	AnyOrder bool
	// NeverCalls lists tools that must not be called.
	NeverCalls []string
	// Repeatable lists tools that may be called again, for example to page.
	Repeatable []string
	// TextContains lists substrings of the model's final text, in any letter case.
	TextContains []string
	// Check makes any other assertion.
	Check func(Response) error
}

// Call is an expected tool call.
type Call struct {
	Tool string
	// Arguments lists expected arguments; others are ignored. Each value is
	// compared as JSON, except a *regexp.Regexp, which must match a string.
	Arguments map[string]any
}

// Response is what the model did in one turn.
type Response struct {
	Calls []CallResult
	// Text is the model's final text.
	Text string
}

// CallResult is a tool call that the model made.
type CallResult struct {
	Tool string
	// Arguments is the model's output, which may not be valid JSON.
	Arguments string
	// Result is what the model was given.
	Result  string
	IsError bool

	// step is the index of the model's message. Parallel calls share it.
	step int
}

// Report summarizes a case.
type Report struct {
	Runs, Passes int
	// The token counts are totals over all runs, as recorded.
	InputTokens, OutputTokens int64
}

// Run evaluates a case, and fails t if too few runs pass or the recording is
// stale. It skips t if there is neither a recording nor an endpoint. The
// recording is named after t, so call Run once in each test or subtest.
func (s Suite) Run(t testing.TB, c Case) Report {
	t.Helper()
	c.Runs = cmp.Or(c.Runs, 1)
	c.PassRate = cmp.Or(c.PassRate, 1)
	if err := s.validate(c); err != nil {
		t.Fatal("orieleval: ", err)
	}
	recorder := s.openRecorder(t, c)
	report := Report{Runs: c.Runs}
	var failures []string
	for runIndex := range c.Runs {
		failure, err := s.runConversation(t, c, recorder, runIndex)
		if err != nil {
			t.Fatal(err)
		}
		if failure == "" {
			report.Passes++
		} else {
			failures = append(failures, fmt.Sprintf("run %d: %s", runIndex+1, failure))
		}
	}
	if err := recorder.save(); err != nil {
		t.Fatal(err)
	}
	report.InputTokens, report.OutputTokens = recorder.countTokens()
	summary := fmt.Sprintf("%d of %d runs passed on %s (%s), with %d input and %d output tokens",
		report.Passes, report.Runs, s.Model, recorder.describeMode(), report.InputTokens, report.OutputTokens)
	if float64(report.Passes)/float64(report.Runs) < c.PassRate {
		t.Errorf("%s; PassRate is %g\n%s", summary, c.PassRate, strings.Join(failures, "\n"))
	} else {
		t.Log(strings.Join(append([]string{summary}, failures...), "\n"))
	}
	return report
}

func (s Suite) validate(c Case) error {
	switch {
	case s.NewClient == nil || s.Model == "":
		return errors.New("the Suite needs both NewClient and Model")
	case len(c.Turns) == 0:
		return errors.New("the Case has no Turns")
	case c.Runs < 0 || c.PassRate < 0 || c.PassRate > 1:
		return fmt.Errorf("the Case has Runs %d and PassRate %g; Runs must be positive, and PassRate between 0 and 1", c.Runs, c.PassRate)
	}
	return nil
}
