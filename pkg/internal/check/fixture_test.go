package check_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"flag"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/oriel/oriel/pkg/internal/check"
	"github.com/oriel/oriel/pkg/internal/emulator/browser"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/oriel"
)

var sharedBrowser func() (*browser.Browser, error)

func TestMain(m *testing.M) {
	// Many tests wait for a timeout, and use no CPU meanwhile. The command line overrides this.
	_ = flag.Set("test.parallel", strconv.Itoa(max(4, runtime.GOMAXPROCS(0)))) // the flag exists
	var running *browser.Browser
	sharedBrowser = sync.OnceValues(func() (_ *browser.Browser, err error) {
		running, err = browser.Start(context.Background(), browser.Options{LoopbackOnly: true})
		return running, err
	})
	m.Run()
	if running != nil {
		running.Close()
	}
}

type object = map[string]any

type query struct {
	City string `json:"city" example:"Oslo"`
}

type reading struct {
	Celsius int `json:"celsius"`
}

func readTemperature(context.Context, query) (reading, error) { return reading{4}, nil }

// newValidApp returns an app that violates no rule.
func newValidApp(access oriel.Access) *oriel.App {
	app := oriel.New(oriel.Options{Name: "valid", Access: access})
	app.AddTool(oriel.Tool{Name: "weather", Title: "Weather", Description: "Gives the temperature.", ReadOnly: true}, readTemperature)
	return app
}

// exchange is a request and its response, which a fault may modify.
type exchange struct {
	*http.Request
	method string
	modern bool
	status int
	header http.Header
	// response is nil for an empty body.
	response object
}

func (e *exchange) result() object {
	result, _ := e.response["result"].(object)
	return result
}

func (e *exchange) setError(status, code int) {
	e.status = status
	e.response = object{"id": e.response["id"], "error": object{"code": code, "message": "No"}}
}

type fault func(*exchange)

func onMethod(method string, modify fault) fault {
	return func(e *exchange) {
		if e.method == method && e.result() != nil {
			modify(e)
		}
	}
}

// applyMergePatch implements RFC 7386: null removes a member.
func applyMergePatch(target object, changes string) {
	var merge func(target, changes object)
	merge = func(target, changes object) {
		for name, value := range changes {
			inner, isObject := value.(object)
			if old, wasObject := target[name].(object); isObject && wasObject {
				merge(old, inner)
			} else if value == nil {
				delete(target, name)
			} else {
				target[name] = value
			}
		}
	}
	var parsed object
	if err := protocol.Unmarshal([]byte(changes), &parsed); err != nil {
		panic(err)
	}
	merge(target, parsed)
}

func patchResult(method, changes string) fault {
	return onMethod(method, func(e *exchange) { applyMergePatch(e.result(), changes) })
}

// patchTool alters the first tool in the list.
func patchTool(changes string) fault {
	return onMethod("tools/list", func(e *exchange) { applyMergePatch(e.result()["tools"].([]any)[0].(object), changes) })
}

// injectFaults returns a handler that applies faults to app's responses.
func injectFaults(app http.Handler, faults ...fault) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		var request object
		_ = protocol.Unmarshal(body, &request)
		recorder := httptest.NewRecorder()
		app.ServeHTTP(recorder, r)
		e := &exchange{Request: r, modern: r.Header.Get(protocol.VersionHeader) == protocol.Modern, status: recorder.Code, header: recorder.Header()}
		e.method, _ = request["method"].(string)
		_ = protocol.Unmarshal(recorder.Body.Bytes(), &e.response)
		for _, modify := range faults {
			modify(e)
		}
		maps.Copy(w.Header(), e.header)
		w.Header().Del("Content-Length")
		w.WriteHeader(e.status)
		if e.response != nil {
			_, _ = w.Write(protocol.MustMarshal(e.response))
		}
	})
}

func startServer(t *testing.T, handler http.Handler) (endpoint string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL + "/mcp"
}

func runCheck(t *testing.T, options check.Options) *check.Report {
	t.Helper()
	options.StartStep = ignoreStep
	options.GracePeriod = cmp.Or(options.GracePeriod, time.Second)
	if options.Browser == nil {
		options.Browser = sharedBrowser
	}
	report, err := check.Run(t.Context(), options)
	testutil.NoError(t, err)
	return report
}

func ignoreStep(string) func() { return func() {} }

func failBrowserStart() (*browser.Browser, error) { return nil, errors.New("no browser found") }

// assertFindings requires that report violates exactly rules, and contains each of substrings.
func assertFindings(t *testing.T, report *check.Report, rules string, substrings ...string) {
	t.Helper()
	var actual []string
	for _, finding := range report.Findings {
		actual = append(actual, finding.Rule)
		if finding.Cause == "" || finding.Remedy == "" || !strings.HasPrefix(finding.Source, "https://") || strings.Contains(finding.Cause, "%!") {
			t.Errorf("an incomplete finding: %+v", finding)
		}
	}
	reportText := formatReport(report)
	slices.Sort(actual)
	if expected := slices.Sorted(strings.FieldsSeq(rules)); !slices.Equal(slices.Compact(actual), expected) {
		t.Errorf("expected the rules %v, got:\n%s", expected, reportText)
	}
	testutil.Contains(t, reportText, substrings...)
}

func formatReport(report *check.Report) string {
	var lines []string
	for _, finding := range report.Findings {
		lines = append(lines, string(finding.Severity)+" "+finding.Rule+" "+finding.Tool+": "+finding.Cause)
	}
	for _, skipped := range report.Skipped {
		lines = append(lines, skipped.Tool+": "+skipped.Reason)
	}
	return strings.Join(lines, "\n")
}
