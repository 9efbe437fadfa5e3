package check_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/oriel/oriel/pkg/internal/check"
	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/oriel"
)

func TestChangesThatBreakOpenConversations(t *testing.T) {
	// Each case patches the earlier tool and the current one.
	changeInput := func(old, current string) [2]string {
		return [2]string{`{"inputSchema":{"properties":{"a":` + old + `}}}`, `{"inputSchema":{"properties":{"a":` + current + `}}}`}
	}
	changeOutput := func(old, current string) [2]string {
		return [2]string{`{"outputSchema":{"properties":{"a":` + old + `}}}`, `{"outputSchema":{"properties":{"a":` + current + `}}}`}
	}
	buildTreeSchema := func(leaf string) string {
		return `{"type":"object","properties":{"leaf":{"type":"` + leaf + `"},"more":{"type":"array","items":{"$ref":"#/properties/a"}}}}`
	}
	for _, c := range []struct {
		patches           [2]string
		rules, substrings string
	}{
		{[2]string{`{}`, `{"description":"Reworded."}`}, "change/description", `warning change/description weather: The tool had the description "Gives the temperature", and now has "Reworded"`},
		{changeInput(`{"description":"Days"}`, `{"description":"Hours"}`), "change/description", `a had description "Days", and now has description "Hours"`},
		{changeInput(`{"default":6}`, `{"default":50}`), "change/default", "error change/default weather: The argument a had default 6, and now has default 50"},
		{changeInput(`{"default":6}`, `{}`), "change/default", "now has no default"},
		{changeInput(`{}`, `{"default":6}`), "", ""},
		{[2]string{`{"name":"old_name"}`, `{}`}, "change/tool", "old_name: The tool was removed"},
		{[2]string{`{}`, `{"_meta":{"ui":{"visibility":["app"]}}}`}, "change/tool", `"model"`},
		{[2]string{`{}`, `{"annotations":{"readOnlyHint":false}}`}, "change/read-only", "no longer"},
		{[2]string{`{"_meta":{"ui":{"resourceUri":"ui://valid/old"}}}`, `{}`}, "change/view", "ui://valid/old"},
		{[2]string{`{}`, `{"securitySchemes":[{"type":"oauth2","scopes":["admin"]}]}`}, "change/scopes sign-in/resource", "needs admin"},
		{[2]string{`{"inputSchema":{"required":[]}}`, `{}`}, "change/input", "city is now required"},
		{changeInput(`null`, `{"type":"string"}`), "", ""},
		{changeInput(`{"type":"string"}`, `null`), "change/input", "a was removed"},
		{changeInput(`{"type":"integer"}`, `{"type":"number"}`), "", ""},
		{changeInput(`{"type":"number"}`, `{"type":"integer"}`), "change/input", "a was number, and is now integer"},
		{changeInput(`{"enum":[1]}`, `{"enum":[1,2]}`), "schema/enum", ""},
		{changeInput(`{"enum":[1,2]}`, `{"enum":[1]}`), "change/input schema/enum", "had enum [1,2], and now has enum [1]"},
		{changeInput(`{"maximum":5}`, `{"maximum":9,"minLength":0}`), "", ""},
		{changeInput(`{}`, `{"maxLength":9}`), "change/input", "had no maxLength"},
		{changeInput(buildTreeSchema("string"), buildTreeSchema("string")), "", ""},
		{changeInput(buildTreeSchema("string"), buildTreeSchema("boolean")), "change/input", "a.leaf was string"},
		{changeOutput(`{"type":"number"}`, `{"type":"integer"}`), "", ""},
		{changeOutput(`{"type":"string"}`, `{"anyOf":[{"type":"string"},{"type":"null"}]}`), "change/output", "is now string or null"},
		{changeOutput(`{"type":"string"}`, `null`), "change/output", "result's a was removed"},
		{[2]string{`{}`, `{"outputSchema":{"required":[]}}`}, "change/output", "celsius may now be missing"},
		{[2]string{`{"outputSchema":{"additionalProperties":false}}`, changeOutput(`{}`, `{}`)[1]}, "change/output", "a is new"},
	} {
		t.Run(c.substrings, func(t *testing.T) {
			report := compareServers(t, injectFaults(newValidApp(nil), patchTool(c.patches[0])), injectFaults(newValidApp(nil), patchTool(c.patches[1])))
			assertFindings(t, report, c.rules, c.substrings)
		})
	}
}

// compareServers checks current against a file that was saved from old.
func compareServers(t *testing.T, old, current http.Handler) *check.Report {
	saved, err := runCheck(t, check.Options{Endpoint: startServer(t, old)}).Catalog.Encode()
	testutil.NoError(t, err)
	catalog, err := check.ParseCatalog(saved)
	testutil.NoError(t, err)
	return runCheck(t, check.Options{Endpoint: startServer(t, current), Against: catalog})
}

func TestPromptAndResourceChanges(t *testing.T) {
	newApp := func(method, field, changes string) http.Handler {
		app := newValidApp(nil)
		app.AddPrompt(oriel.Prompt{Name: "plan"}, func(context.Context, query) ([]oriel.Message, error) { return nil, nil })
		app.AddResource(oriel.Resource{URI: "docs://index", Name: "index"}, func(context.Context) (string, error) { return "a", nil })
		app.AddResourceTemplate(oriel.Resource{URI: "cities://all/{city}", Name: "city"}, readTemperature)
		return injectFaults(app, onMethod(method, func(e *exchange) { applyMergePatch(e.result()[field].([]any)[0].(object), changes) }))
	}
	for _, c := range []struct{ field, old, current, rules, substring string }{
		{"prompts", `{}`, `{}`, "", ""},
		{"prompts", `{"name":"trip"}`, `{}`, "change/prompt", "The prompt trip was removed"},
		{"prompts", `{"arguments":[{"name":"city"}]}`, `{}`, "change/prompt", "now requires the argument city"},
		{"prompts", `{}`, `{"arguments":[]}`, "change/prompt", "no longer has the argument city"},
		{"prompts", `{}`, `{"description":"Plans."}`, "change/description", "The prompt plan had"},
		{"resources", `{"uri":"docs://old"}`, `{}`, "change/resource", "docs://old was removed"},
		{"resources", `{"uri":"cities://all/Oslo"}`, `{}`, "", ""},
		{"resources", `{}`, `{"mimeType":"text/html"}`, "change/resource", `is now "text/html"`},
		{"resourceTemplates", `{"uriTemplate":"cities://{city}"}`, `{}`, "change/resource", "cities://{city} was removed"},
		{"resourceTemplates", `{"uriTemplate":"cities://all/{+city}"}`, `{}`, "change/resource", "was removed"},
		{"resourceTemplates", `{"uriTemplate":"cities://all/{city}{?units}"}`, `{}`, "change/resource", "was removed"},
		{"resourceTemplates", `{}`, `{"uriTemplate":"cities://all/{name}{?units}"}`, "", ""},
	} {
		t.Run(c.field+c.old+c.current, func(t *testing.T) {
			method := strings.Replace(c.field, "resourceTemplates", "resources/templates", 1) + "/list"
			assertFindings(t, compareServers(t, newApp(method, c.field, c.old), newApp(method, c.field, c.current)), c.rules, c.substring)
		})
	}
	toolsOnly, err := check.ParseCatalog([]byte(`{"format":1,"tools":[]}`))
	testutil.NoError(t, err)
	assertFindings(t, runCheck(t, check.Options{Endpoint: startServer(t, newApp("none", "", "")), Against: toolsOnly}), "", "were not compared")
}

func TestParseCatalog(t *testing.T) {
	for _, text := range []string{`{"format":1,"tools":[{"name":"a"}]}`, ` [{"name":"a"}]`, `{"id":1,"result":{"tools":[{"name":"a"}]}}`} {
		if catalog, err := check.ParseCatalog([]byte(text)); err != nil || len(catalog.Tools) != 1 || catalog.Tools[0].Name != "a" {
			t.Errorf("%s returned %v, %v", text, catalog, err)
		}
	}
	for text, expected := range map[string]string{
		``: "not a list", `{"findings":[]}`: `no "tools"`, `{"format":2}`: "newer Oriel", `{"tools":[],"nextCursor":"2"}`: "first page",
	} {
		if _, err := check.ParseCatalog([]byte(text)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s returned %v, expected %q", text, err, expected)
		}
	}
}
