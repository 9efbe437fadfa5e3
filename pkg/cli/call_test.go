package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/oriel/oriel/pkg/internal/devstack/fakeoidc"
	"github.com/oriel/oriel/pkg/oriel"
)

type echoMessage struct {
	Words string `json:"words" example:"hello" header:"Words"`
	ID    int64  `json:"id,omitempty"`
}

func (e echoMessage) Text() string { return e.Words }

func newEchoApp(access oriel.Access) *oriel.App {
	app := oriel.New(oriel.Options{Name: "echo", Access: access})
	app.AddTool(oriel.Tool{Name: "echo", Title: "Echo", Description: "Repeats words.", ReadOnly: true},
		func(_ context.Context, in echoMessage) (echoMessage, error) { return in, nil })
	return app
}

func newCallableApp() *oriel.App {
	app := newEchoApp(nil)
	app.AddTool(oriel.Tool{Name: "fail", Description: "Fails."},
		func(context.Context, struct{}) (string, error) { return "", errors.New("out of ink") })
	app.AddTool(oriel.Tool{Name: "ask", Description: "Asks.", Asks: true},
		func(ctx context.Context, _ struct{}) (echoMessage, error) {
			return oriel.Ask[echoMessage](ctx, "which", "Which words?")
		})
	app.AddTool(oriel.Tool{Name: "job", Description: "Runs as a job.", LongRunning: true},
		func(context.Context, struct{}) (string, error) { return "finished", nil })
	return app
}

func serveMCP(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL + "/mcp"
}

// runWithInput runs the command and captures stdout and stderr separately.
func runWithInput(t *testing.T, input string, args ...string) (status int, stdout, stderr string) {
	var out, errOut strings.Builder
	root := newRoot()
	root.SetArgs(args)
	root.SetIn(strings.NewReader(input))
	root.SetOut(&out)
	root.SetErr(&errOut)
	return execute(t.Context(), root), out.String(), errOut.String()
}

func TestCall(t *testing.T) {
	url := serveMCP(t, newCallableApp())
	closedServer := httptest.NewServer(nil)
	closedServer.Close()
	for _, testCase := range []struct {
		line           string
		status         int
		stdout, stderr string
	}{
		{``, 0, "echo(words, id?)\n    Repeats words.\n", ""},
		{`--json`, 0, `"inputSchema": {`, ""},
		{`echo {"words":"héllo"}`, 0, "héllo\n", "--json shows it all"},
		{`echo {"words":"old"} --era legacy`, 0, "old\n", ""},
		{`echo -`, 0, "piped\n", ""},
		{`echo {"words":"a\u001b[2Jb"}`, 0, "a[2Jb\n", ""},
		{`echo {"words":"x","id":9007199254740993} --json`, 0, `"id": 9007199254740993`, ""},
		{`job`, 0, "finished\n", ""},
		{`job --era legacy`, 0, "finished\n", ""},
		{`ask --answer which={"words":"these"}`, 0, "these\n", ""},
		{`ask --answer which=decline`, exitFailure, "", "declined"},
		{`ask --answer which={"words":"these"} --answer witch={}`, 0, "these\n", "--answer witch was not used"},
		{`ask --answer which={"words":"these"} --era legacy`, 0, "these\n", ""},
		{`ask --answer which=decline --era legacy`, exitFailure, "", "declined"},
		{`fail`, exitFailure, "", "error: out of ink"},
		{`fail --json`, exitFailure, `"isError": true`, ""},
		{`echo`, exitFailure, "", "words"},
		{`ask`, exitUsage, "", "Which words?\nAnswer with --answer 'which={...}'"},
		{`ecko`, exitUsage, "", `no tool named "ecko"`},
		{`echo {words:1}`, exitUsage, "", "in single quotes"},
		{`echo [1]`, exitUsage, "", "a JSON object"},
		{`echo --era old`, exitUsage, "", "auto, legacy, modern"},
		{`echo {"words":"public"} --user ada`, 0, "public\n", ""},
		{`echo --url localhost:3000`, exitUsage, "", "such as http://localhost:3000/mcp"},
		{`--messages none.jsonl`, exitUsage, "", "none.jsonl"},
		{`echo --url ` + closedServer.URL, exitUnreachable, "", "the server is running"},
		{`echo --url ` + serveMCP(t, http.NotFoundHandler()), exitUnreachable, "", "often ends in /mcp"},
		{`echo --url ` + serveMCP(t, newEchoApp(oriel.Bearer{})), exitSignIn, "", "--header"},
	} {
		status, stdout, stderr := runWithInput(t, `{"words":"piped"}`, append([]string{"call", "--url", url}, strings.Fields(testCase.line)...)...)
		if status != testCase.status || !strings.Contains(stdout, testCase.stdout) || testCase.stdout == "" && stdout != "" || !strings.Contains(stderr, testCase.stderr) {
			t.Errorf("call %s: status %d, output %q and %q; expected %d, %q and %q", testCase.line, status, stdout, stderr, testCase.status, testCase.stdout, testCase.stderr)
		}
	}
	if _, _, stderr := runWithInput(t, "", "call", "--url", url, "ask", "--answer", `which={"words":"these"}`); strings.Contains(stderr, "not used") {
		t.Errorf("an answer that was used caused the warning %q", stderr)
	}
}

func TestCallRejectsOversizedArguments(t *testing.T) {
	status, _, stderr := runWithInput(t, "{}"+strings.Repeat(" ", maxMessageBytes), "call", "--url", serveMCP(t, newEchoApp(nil)), "echo", "-")
	if status != exitUsage || !strings.Contains(stderr, "over 32 MiB") {
		t.Errorf("status %d: %s", status, stderr)
	}
}

func TestCallReadsMessagesInAnyEncoding(t *testing.T) {
	url := serveMCP(t, newCallableApp())
	const clean = `{"jsonrpc":"2.0","id":"a","method":"tools/call","params":{"name":"echo","arguments":{"words":"é","id":9007199254740993}}}
{"method":"notifications/initialized"}

{"method":"tools/call","params":{"name":"fail"}}
not json
{"method":"resources/nothing"}
`
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), strings.TrimSpace(clean), utf16} {
		path := filepath.Join(t.TempDir(), "messages.jsonl")
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		status, stdout, _ := runWithInput(t, "", "call", "--url", url, "--messages", path)
		lines := strings.Split(strings.TrimSpace(stdout), "\n")
		if status != exitUnreachable || len(lines) != 4 {
			t.Fatalf("status %d, output:\n%s", status, stdout)
		}
		for i, expected := range [][2]string{
			{`"id":"a"`, `{"words":"é","id":9007199254740993}`}, {`"id":4`, "out of ink"}, {`"id":5`, "line 5 is not"}, {`"id":6`, "-32601"},
		} {
			if !strings.Contains(lines[i], expected[0]) || !strings.Contains(lines[i], expected[1]) {
				t.Errorf("%s is missing %s", lines[i], expected)
			}
		}
	}
}

// startCommand runs the command in the background, and returns its input and its lines of output.
func startCommand(ctx context.Context, args ...string) (input io.Writer, output *bufio.Scanner, status <-chan int) {
	stdin, toCommand := io.Pipe()
	fromCommand, stdout := io.Pipe()
	root := newRoot()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stdout)
	exitStatus := make(chan int, 1)
	go func() {
		exitStatus <- execute(ctx, root)
		_, _ = stdout.Close(), stdin.Close()
	}()
	return toCommand, bufio.NewScanner(fromCommand), exitStatus
}

func TestCallRespondsToEachMessageBeforeTheNextAndStopsWhenInterrupted(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	input, output, status := startCommand(ctx, "call", "--url", serveMCP(t, newEchoApp(nil)), "--messages", "-")
	for _, words := range []string{"first", "second"} {
		fmt.Fprintf(input, `{"method":"tools/call","params":{"name":"echo","arguments":{"words":%q}}}`+"\n", words)
		if !output.Scan() || !strings.Contains(output.Text(), words) {
			t.Fatalf("the response to %s is %q", words, output.Text())
		}
	}
	interrupt()
	if output.Scan(); output.Text() != "error: interrupted" || <-status == 0 {
		t.Errorf("after Ctrl-C it printed %q", output.Text())
	}
}

// serveOAuthApp serves an app whose tool "who" returns the user's subject.
func serveOAuthApp(t *testing.T) (endpoint, issuerURL string) {
	issuer := fakeoidc.Start(fakeoidc.Options{})
	t.Cleanup(issuer.Close)
	app := newEchoApp(oriel.OAuth{Issuer: issuer.URL})
	app.AddTool(oriel.Tool{Name: "who", Description: "Names the user.", Scopes: []string{"profile.read"}},
		func(ctx context.Context, _ struct{}) (string, error) { return oriel.RequestIn(ctx).User.Subject, nil })
	return serveMCP(t, app), issuer.URL
}

func TestCallSignsInWithOAuth(t *testing.T) {
	endpoint, issuerURL := serveOAuthApp(t)
	_, output, status := startCommand(t.Context(), "call", "who", "--url", endpoint, "--sign-in")
	var last string
	for output.Scan() {
		last = strings.TrimSpace(output.Text())
		if !strings.HasPrefix(last, issuerURL) {
			continue
		}
		if !strings.Contains(last, "scope=profile.read") {
			t.Errorf("%s does not ask for the tool's scope", last)
		}
		go func(page string) {
			response, err := http.PostForm(page, map[string][]string{"user": {"ada"}, "scope": {"profile.read"}}) //nolint:gosec // it is the test's own issuer
			if err == nil {
				_ = response.Body.Close()
			}
		}(last)
	}
	if <-status != 0 || last != "ada" {
		t.Errorf("it ended with %q", last)
	}
}

func TestCallSignsInToDevAsUser(t *testing.T) {
	endpoint, _ := serveOAuthApp(t)
	for arguments, expected := range map[string]string{
		endpoint + " --user ada":             "ada\n",
		endpoint + " --user bo --era legacy": "bo\n",
		endpoint:                             `or --user for "oriel dev"`,
		endpoint + " --user ada --sign-in":   "without --sign-in",
	} {
		if _, output := runCommandLine(t.Context(), "call who --url "+arguments); !strings.Contains(output, expected) {
			t.Errorf("with %s, the output is %q, expected %q", arguments, output, expected)
		}
	}
}

func FuzzParseMessage(f *testing.F) {
	f.Add(`{"id":1,"method":"tools/call","params":{"name":"a","arguments":{"n":1e999},"_meta":{"k":[]}}}`)
	f.Add(`{"method":"x","params":{"_meta":3}}`)
	f.Fuzz(func(t *testing.T, line string) {
		if _, method, params, err := parseMessage([]byte(line)); err == nil {
			if err := printJSON(io.Discard, params); err != nil || method == "" {
				t.Errorf("accepted the method %q, with params that give %v", method, err)
			}
		}
	})
}
