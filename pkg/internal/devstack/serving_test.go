package devstack_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/internal/testutil/mcptest"
)

// requests contains a method, its params and its function, for each function.
var requests = [][3]string{
	{"ping", "{}", "lifecycle"},
	{"tools/call", `{"name":"echo","arguments":` + helloArguments + `}`, "tools"},
	{"resources/read", `{"uri":"test://static-text"}`, "resources"},
	{"prompts/get", `{"name":"test_simple_prompt"}`, "prompts"},
}

// padRequest returns a request whose method is beyond the edge's body inspection limit.
func padRequest(method, params string) string {
	return strings.Repeat(" ", 100_000) + fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"params":%s,"method":%q}`, params, method)
}

func TestEachGroupHasItsOwnFunctionWithOrWithoutASlash(t *testing.T) {
	stack, client := startStack(t, nil)
	for _, client.URL = range []string{stack.Endpoint, stack.Endpoint + "/"} {
		for _, r := range requests {
			if function := client.Send(r[0], r[1]).HasStatus(200).Equals("error", "").Header.Get(route.FunctionHeader); function != r[2] {
				t.Errorf("%s reached %s", r[0], function)
			}
		}
	}
}

func TestRoutingNeverChangesAResponse(t *testing.T) {
	_, client := startStack(t, nil)
	methods := rapid.SampledFrom(strings.Fields(`initialize ping logging/setLevel tools/list tools/call tools/fly resources/list resources/read
		resources/templates/list prompts/list prompts/get completion/complete tasks/get server/discover unheard-of`))
	names := rapid.OneOf(rapid.SampledFrom([]string{"greet", "test_error_handling", "test_simple_prompt", "test://static-text", "ui://fixture/echo"}), rapid.StringMatching(`\w*`))
	rapid.Check(t, func(r *rapid.T) {
		method, name := methods.Draw(r, "method"), names.Draw(r, "name")
		params := fmt.Sprintf(`{"name":%q,"uri":%[1]q,"arguments":%s}`, name, rapid.SampledFrom([]string{"{}", `{"name":"Ada"}`, "3"}).Draw(r, "arguments"))
		fallback := client.Post(padRequest(method, params))
		byBody := client.Post(strings.TrimSpace(padRequest(method, params)))
		byHeader := client.With("Mcp-Method", method).Post(padRequest(method, params))
		if fallback.Header.Get(route.FunctionHeader) != "tools" {
			r.Fatal("the padded request did not take the fallback route")
		}
		for _, routed := range []mcptest.Response{byBody, byHeader} {
			if routed.Status != fallback.Status || routed.Raw != fallback.Raw {
				r.Fatalf("routed: %d %s\nfallback: %d %s", routed.Status, routed.Raw, fallback.Status, fallback.Raw)
			}
		}
	})
}

func TestEventsAndLiveOutputArriveWhileTheHandlerRuns(t *testing.T) {
	_, client := startStack(t, nil)
	release := filepath.Join(t.TempDir(), "release")
	arguments := fmt.Sprintf(`{"message":"so far","path":%q}`, release)
	response, err := http.DefaultClient.Do(client.Request("tools/call", `{"name":"wait_for_file","_meta":{"progressToken":1},"arguments":`+arguments+`}`))
	testutil.NoError(t, err)
	defer response.Body.Close()
	events := bufio.NewReader(response.Body)
	if first, err := events.ReadString('}'); err != nil || !strings.Contains(first, "notifications/progress") {
		t.Fatalf("the stream began with %q, %v", first, err)
	}
	testutil.WaitUntil(t, "the live output", func() bool {
		return client.Call("oriel_live", `{"tool":"wait_for_file","arguments":`+arguments+`}`).Text("result structuredContent text") == "so far"
	})
	if err := os.WriteFile(release, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	if rest, err := io.ReadAll(events); err != nil || !strings.Contains(string(rest), "Released so far") {
		t.Errorf("the stream ended with %q, %v", rest, err)
	}

	buffered := client.Post(padRequest("tools/call", `{"name":"test_tool_with_progress","_meta":{"progressToken":1}}`)).HasToolText("Done.")
	if len(buffered.Events) != 3 {
		t.Errorf("the buffered route gave %s", buffered.Raw)
	}
}

func TestADeadFunctionIsReplacedAndNoneOutlivesTheStack(t *testing.T) {
	stack, client := startStack(t, nil)
	client.Call("exit", "{}").HasError(502, -32603, "the tools function ended")
	client.Call("echo", helloArguments).HasToolText("hello")
	instances := stack.Instances("tools")
	stack.Close()
	if len(instances) != 1 || instances[0].Alive() {
		t.Errorf("of %d instances, one is still running", len(instances))
	}
}
