package check_test

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/oriel/oriel/pkg/internal/check"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/oriel"
)

func TestServerViolationsAreReported(t *testing.T) {
	patchArguments := func(schema string) fault { return patchTool(`{"inputSchema":{"properties":` + schema + `}}`) }
	setTextLength := func(size int) fault {
		return patchResult("tools/call", `{"content":[{"type":"text","text":"`+strings.Repeat("é", size)+`"}]}`)
	}
	applyIf := func(applies func(*exchange) bool, modify fault) fault {
		return func(e *exchange) {
			if applies(e) {
				modify(e)
			}
		}
	}
	isModern := func(e *exchange) bool { return e.modern }
	reject := func(e *exchange) { e.setError(http.StatusBadRequest, protocol.CodeInternal) }
	accept := func(e *exchange) {
		e.status = http.StatusOK
		e.response = object{"result": object{}}
	}

	for _, c := range []struct {
		fault             fault
		rules, substrings string
	}{
		{func(*exchange) {}, "", ""},
		{onMethod("initialize", reject), "protocol/legacy", "error protocol/legacy"},
		{applyIf(isModern, reject), "protocol/modern", "warning protocol/modern"},
		{onMethod("tools/list", reject), "protocol/list", "tools/list failed"},
		{patchTool(`{"annotations":{"readOnlyHint":"yes"}}`), "protocol/list", "readOnlyHint"},
		{applyIf(isModern, patchTool(`{"name":"other"}`)), "protocol/eras-differ", `["other"]`},
		{applyIf(func(e *exchange) bool { return e.status == http.StatusAccepted }, accept), "protocol/notification", "HTTP 200"},
		{onMethod("ping", reject), "protocol/ping", "-32603"},
		{applyIf(func(e *exchange) bool { return strings.HasPrefix(e.method, "oriel/") }, reject), "protocol/unknown-method", "HTTP 400"},
		{applyIf(func(e *exchange) bool { return strings.Contains(e.Header.Get("Content-Type"), ";") }, reject), "protocol/content-type", "charset"},
		{applyIf(func(e *exchange) bool { return e.Header.Get("Origin") != "" }, accept), "protocol/origin", "Origin"},
		{applyIf(func(e *exchange) bool { return e.Method == http.MethodGet }, func(e *exchange) {
			e.status = http.StatusOK
			e.response = nil
			e.header.Set("Content-Type", "text/event-stream")
		}), "protocol/get", "closed at once"},
		{patchResult("tools/list", `{"ttlMs":null,"cacheScope":null}`), "protocol/result-fields", "is missing ttlMs and cacheScope"},
		{applyIf(func(e *exchange) bool { return e.modern && e.Header.Get(protocol.MethodHeader) != e.method }, accept), "protocol/headers", "a result"},

		{patchTool(`{"name":"the weather"}`), "tool/name result/failed", `"the weather"`},
		{onMethod("tools/list", func(e *exchange) { e.result()["tools"] = slices.Repeat(e.result()["tools"].([]any), 2) }), "tool/name", "Two tools"},
		{patchTool(`{"name":"` + strings.Repeat("w", 65) + `","annotations":{"readOnlyHint":false}}`), "tool/name-length", "65 characters"},
		{patchTool(`{"name":"records.list"}`), "tool/name result/failed", "error tool/name records.list"},
		{patchTool(`{"name":"3d_view"}`), "tool/name-start result/failed", `starts with "3"`},
		{onMethod("tools/list", func(e *exchange) { e.result()["tools"] = slices.Repeat(e.result()["tools"].([]any), 129) }), "tool/count tool/name", "129 tools"},
		{patchTool(`{"description":null}`), "tool/description", "weather:"},
		{patchTool(`{"annotations":{"title":null}}`), "tool/title", "not in its annotations"},
		{patchTool(`{"annotations":{"openWorldHint":null}}`), "tool/hints", "are missing openWorldHint"},
		{patchTool(`{"annotations":null}`), "tool/hints tool/safety-hint tool/title", "not marked read-only"},
		{patchTool(`{"_meta":{"ui":{"csp":{}}}}`), "tool/csp", "ignore"},
		{patchTool(`{"_meta":{"ui":{"resourceUri":"ui://valid/none"}}}`), "view/resource tool/view-unmentioned", "ui://valid/none"},

		{patchTool(`{"inputSchema":{"type":"array"}}`), "schema/object result/failed", "inputSchema"},
		{patchTool(`{"inputSchema":{"properties":null}}`), "schema/properties schema/required result/failed", "no properties"},
		{patchTool(`{"inputSchema":{"anyOf":[{},{}]}}`), "schema/root-union", "anyOf"},
		{patchArguments(`{"filter[id]":{}}`), "schema/property-name", "filter[id]"},
		{patchArguments(`{"a":{"properties":{"b":true}}}`), "schema/boolean", "inputSchema.a.b"},
		{patchArguments(`{"a":{"anyOf":[{"type":"array"},{"type":"null"}]}}`), "schema/items", "inputSchema.a is"},
		{patchArguments(`{"a":{"type":["string","null"]}}`), "schema/type-list", "warning"},
		{patchTool(`{"inputSchema":{"not":{"required":["a"]}}}`), "schema/root-union", "not at its root"},
		{patchArguments(`{"a":{"type":"integer","exclusiveMinimum":true}}`), "schema/invalid", "exclusiveMinimum true"},
		{patchArguments(`{"a":{"type":"string[]"}}`), "schema/invalid", `type "string[]"`},
		{patchArguments(`{"a":{"type":"array","items":[{}]}}`), "schema/invalid", "items [{}]"},
		{patchArguments(`{"a":{"type":"object","required":true}}`), "schema/invalid", "required true"},
		{patchArguments(`{"a":{"propertyNames":{"pattern":"^\\p{L}"}}}`), "schema/pattern", "Unicode property escape"},
		{patchArguments(`{"a":{"patternProperties":{"(?i)a":{}}}}`), "schema/pattern", "a flag"},
		{patchArguments(`{"a":{"type":"string","enum":["a",""]}}`), "schema/enum", `value ""`},
		{patchArguments(`{"a":{"enum":["a"]}}`), "schema/enum", "no type"},
		{patchArguments(`{"a":{"type":"object","required":["b"]}}`), "schema/required", `requires "b"`},
		{patchArguments(`{"a":{"type":"string","properties":{}}}`), "schema/required", "is string"},
		{patchTool(`{"outputSchema":{"$schema":"http://json-schema.org/draft-07/schema#"}}`), "schema/dialect", "draft-07"},
		{patchArguments(`{"a":{"$ref":"#/$defs/b"}}`), "schema/ref", "#/$defs/b"},
		{patchArguments(`{"type":{"$ref":"#/properties/city"},"items":{"default":{"type":"array"}}}`), "", ""},

		{patchArguments(`{"city":{"examples":null}}`), "", "no example of city; add one"},
		{patchTool(`{"inputSchema":{"properties":{"city":{"examples":null}}},"_meta":{"ui":{"visibility":["app"]}}}`), "", "needs city from a view"},
		{onMethod("tools/call", reject), "result/protocol-error", `{"city":"Oslo"}`},
		{applyIf(isModern, onMethod("tools/call", reject)), "result/protocol-error", protocol.Modern},
		{patchResult("tools/call", `{"isError":true}`), "result/failed", "celsius"},
		{patchResult("tools/call", `{"content":[]}`), "result/text", "error result/text weather"},
		{setTextLength(99_000), "", ""},
		{setTextLength(101_000), "result/text-size", "101,000"},
		{setTextLength(151_000), "result/size", "151,000"},
		{patchResult("tools/call", `{"structuredContent":{"celsius":"4"}}`), "result/schema", "celsius"},
		{patchResult("tools/call", `{"structuredContent":null}`), "result/schema", "no structuredContent"},
		{patchResult("tools/call", `{"structuredContent":[4]}`), "result/schema", "not an object"},
	} {
		t.Run(c.rules, func(t *testing.T) {
			assertFindings(t, runCheck(t, check.Options{Endpoint: startServer(t, injectFaults(newValidApp(nil), c.fault))}), c.rules, c.substrings)
		})
	}
}

func TestCallTimeoutIsReported(t *testing.T) {
	t.Parallel()
	app := newValidApp(nil)
	app.AddTool(oriel.Tool{Name: "stall", Title: "Stall", Description: "Waits.", ReadOnly: true},
		func(context.Context, struct{}) (string, error) {
			<-t.Context().Done()
			return "", nil
		})
	assertFindings(t, runCheck(t, check.Options{Endpoint: startServer(t, app), Timeout: 5 * time.Second}), "result/slow", "stall:")
}

func TestDirectoryPromotesItsWarningsToErrors(t *testing.T) {
	endpoint := startServer(t, injectFaults(newValidApp(nil), patchTool(`{"annotations":{"title":null}}`)))
	for directories, expectedPassed := range map[check.Directories]bool{0: true, check.ChatGPT: true, check.Claude: false, check.Claude | check.ChatGPT: false} {
		if report := runCheck(t, check.Options{Endpoint: endpoint, Directories: directories}); report.Passed != expectedPassed {
			t.Errorf("for %v, passed is %v", directories.Names(), report.Passed)
		}
	}
}

// callLog records the calls of the tools that it adds.
type callLog struct {
	mutex sync.Mutex
	calls []string
}

func (l *callLog) addTool(app *oriel.App, tool oriel.Tool) {
	tool.Title = tool.Name
	tool.Description = "Shows a reading."
	app.AddTool(tool, func(ctx context.Context, in query) (reading, error) {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		l.calls = append(l.calls, tool.Name+":"+in.City)
		return readTemperature(ctx, in)
	})
}

func (l *callLog) String() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return strings.Join(l.calls, " ")
}

func TestOnlyPermittedToolsAreCalled(t *testing.T) {
	for expected, options := range map[string]check.Options{
		"local:Oslo local:Oslo external:Oslo external:Oslo": {},
		"local:Oslo local:Oslo":                             {Offline: true},
		"write:Bergen":                                      {Skip: []string{"local", "external"}, Calls: map[string]jsontext.Value{"write": []byte(`{"city":"Bergen"}`)}},
		"write:Oslo":                                        {Skip: []string{"local"}, Offline: true, Calls: map[string]jsontext.Value{"write": nil}},
	} {
		app := oriel.New(oriel.Options{Name: "calls"})
		log := new(callLog)
		log.addTool(app, oriel.Tool{Name: "local", ReadOnly: true})
		log.addTool(app, oriel.Tool{Name: "external", ReadOnly: true, OpenWorld: true})
		log.addTool(app, oriel.Tool{Name: "write"})
		options.Endpoint = startServer(t, app)
		assertFindings(t, runCheck(t, options), "")
		if log.String() != expected {
			t.Errorf("called %s, expected %s", log, expected)
		}
	}

	// If a misspelt name were accepted, the intended tool would be called.
	_, err := check.Run(t.Context(), check.Options{Endpoint: startServer(t, newValidApp(nil)), Skip: []string{"wether"}, StartStep: ignoreStep})
	if !errors.Is(err, check.ErrUnknownTool) {
		t.Errorf("skipping an unknown tool returned %v", err)
	}
}

func TestEachRuleIsTestedAndDocumented(t *testing.T) {
	readFiles := func(pattern string) (all string) {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			data, err := os.ReadFile(path)
			testutil.NoError(t, err)
			all += string(data)
		}
		return all
	}
	tests := readFiles("*_test.go")
	manual := readFiles("../../../docs/check.md")
	rules := regexp.MustCompile(`rule\{"(.*?)"`).FindAllStringSubmatch(readFiles("rules.go"), -1)
	for _, rule := range rules {
		if !regexp.MustCompile(rule[1] + `[ "]`).MatchString(tests) {
			t.Errorf("no test breaks %s", rule[1])
		}
		if !strings.Contains(manual, "`"+rule[1]+"`") {
			t.Errorf("docs/check.md does not list %s", rule[1])
		}
	}
	if len(rules) == 0 {
		t.Error("found no rules")
	}
}
