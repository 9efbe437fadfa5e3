package cli

import (
	"context"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/oriel/oriel/pkg/oriel"
)

func TestCheck(t *testing.T) {
	t.Chdir(t.TempDir())
	validURL, untitledURL := serveMCP(t, newEchoApp(nil)), serveMCP(t, newCallableApp())
	emptyResultApp := newEchoApp(nil)
	emptyResultApp.AddTool(oriel.Tool{Name: "mute", Title: "Mute", Description: "Says nothing.", ReadOnly: true},
		func(context.Context, struct{}) (string, error) { return "", nil })
	baselineURL := serveMCP(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("--against was sent the token of the server under check")
		}
		emptyResultApp.ServeHTTP(w, r)
	}))

	for _, testCase := range []struct {
		line     string
		status   int
		expected string
	}{
		{validURL, 0, "echo 0.0.0, over 2025-11-25 and 2026-07-28\n1 tool: 1 called, 0 views rendered\n\nPassed: 0 errors, 0 warnings.\n"},
		{untitledURL, 0, "warning tool/title (blocks a listing in Claude)\n  fail: The tool has no title.\n  ask: The tool has no title.\n"},
		{untitledURL, 0, "Not checked\n  fail: Not called: it is not marked read-only; --call fail allows it.\n"},
		{untitledURL + " --call fail", 0, `fail: Called with {}, it failed: "out of ink".`},
		{untitledURL + " --directory claude", exitFailure, "Failed: 3 errors, 0 warnings."},
		{untitledURL + " --json", 0, "\"severity\": \"warning\",\n      \"blocks\": [\n        \"claude\"\n      ],\n      \"tool\": \"fail\""},
		{baselineURL, exitFailure, "error result/text\n  mute: The result has no text.\n  Fix: "},
		{validURL + " -H Authorization:secret --against " + baselineURL, exitFailure, "mute: The tool was removed."},

		{untitledURL + " --save tools.json", 0, "Passed"},
		{untitledURL + " --against tools.json --save tools.json", 0, "Passed"},
		{validURL + " --against tools.json --save tools.json", exitFailure, "tools.json was not written"},
		{validURL + " --against tools.json", exitFailure, "job: The tool was removed."},

		{validURL + " --against none.json", exitUsage, "--against none.json: no such file"},
		{validURL + " --timeout 0", exitUsage, "--timeout is 0s; it must be positive"},
		{validURL + " --directory gemini", exitUsage, "claude, chatgpt or all"},
		{validURL + " --call ecko", exitUsage, `no such tool as "ecko"`},
		{validURL + " --call echo={", exitUsage, "the arguments of --call echo"},
		{serveMCP(t, http.RedirectHandler("/elsewhere", http.StatusTemporaryRedirect)), exitUnreachable, "redirects to /elsewhere"},
		{serveMCP(t, newEchoApp(oriel.Bearer{})), exitSignIn, "Stopped at sign-in"},
		{serveMCP(t, newEchoApp(oriel.Bearer{})) + " --save none.json", exitSignIn, "none.json was not written, because the tools could not be listed"},
		{"", exitUnreachable, "oriel new"},
	} {
		if status, output := runCommandLine(t.Context(), "check "+testCase.line); status != testCase.status || !strings.Contains(output, testCase.expected) {
			t.Errorf("check %s: status %d, expected %d and %q in:\n%s", testCase.line, status, testCase.status, testCase.expected, output)
		}
	}
	if entries, _ := os.ReadDir("."); len(entries) != 1 {
		t.Errorf("beside tools.json, it left %v", entries)
	}
}
