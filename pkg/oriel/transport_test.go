package oriel_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/testutil/mcptest"
	"github.com/oriel/oriel/pkg/oriel"
)

func TestInvalidMessageErrorsAndRecovery(t *testing.T) {
	client := newEchoClient[cityInput](t)
	buildCall := func(params string) string {
		return `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":` + params + `}`
	}
	for _, testCase := range []struct {
		body         string
		status, code int
		id, message  string
	}{
		{``, 400, -32700, "null", "not valid JSON"},
		{`{"jsonrpc":"2.0","id":7,`, 400, -32700, "null", "not valid JSON"},
		{`{"jsonrpc":"2.0","id":7,"method":"ping"} x`, 400, -32700, "null", "not valid JSON"},
		{`{"jsonrpc":"2.0","id":7,"method":"ping","method":"tools/list"}`, 400, -32700, "null", "duplicate"},
		{`"ping"`, 400, -32600, "null", "must be a JSON object"},
		{`[]`, 400, -32600, "null", "1 to 100 messages"},
		{`{"id":7,"method":"ping"}`, 400, -32600, "7", "jsonrpc"},
		{`{"jsonrpc":"2.0","id":7}`, 400, -32600, "7", "method is missing"},
		{`{"jsonrpc":"2.0","id":7,"method":3}`, 400, -32600, "7", "method must be a string"},
		{`{"jsonrpc":"2.0","id":{},"method":"ping"}`, 400, -32600, "null", "id must be a string or a number"},
		{`{"jsonrpc":"2.0","id":"a","method":"tools/fly"}`, 200, -32601, `"a"`, "tools/fly"},
		{buildCall(`[]`), 200, -32602, "7", "params must be an object"},
		{buildCall(`{}`), 200, -32602, "7", "params.name is missing"},
		{buildCall(`{"name":3}`), 200, -32602, "7", "params.name must be a string"},
		{buildCall(`{"name":"ecko"}`), 200, -32602, "7", `"ecko"; the tools are: echo`},
		{buildCall(`{"name":"echo","arguments":{"city":3}}`), 200, -32602, "7", "city: got 3"},
		{buildCall(`{"name":"echo","arguments":` + strings.Repeat("[", 101)), 400, -32600, "null", "100 levels"},
		{buildCall(`{"name":"` + strings.Repeat("x", protocol.MaxBodyBytes) + `"}`), 413, -32600, "null", "4 MiB"},
	} {
		client.Post(testCase.body).HasError(testCase.status, testCase.code, testCase.message).Equals("id", testCase.id)
		client.Call("echo", `{"city":"Oslo"}`).HasToolText("Oslo")
	}
}

func TestInputJustUnderTheLimitsIsServed(t *testing.T) {
	app, client := newApp(t)
	app.AddTool(newTool("measure"), func(_ context.Context, in struct{ Value any }) (string, error) {
		return fmt.Sprint(len(fmt.Sprint(in.Value))), nil
	})
	const envelopeDepth = 3
	depth := protocol.MaxDepth - envelopeDepth
	client.Call("measure", `{"Value":`+strings.Repeat("[", depth)+strings.Repeat("]", depth)+`}`).HasToolText(fmt.Sprint(2 * depth))
	size := protocol.MaxBodyBytes - 200
	client.Call("measure", `{"Value":"`+strings.Repeat("{", size)+`"}`).HasToolText(fmt.Sprint(size))
}

func TestBodyWithoutContentLengthIsLimited(t *testing.T) {
	client := newEchoClient[cityInput](t)
	request := client.Request("ping", `{"name":"`+strings.Repeat("x", protocol.MaxBodyBytes)+`"}`)
	request.ContentLength = -1
	client.Do(request).HasError(413, -32600, "4 MiB")
}

func TestContentTypeValidation(t *testing.T) {
	client := newEchoClient[cityInput](t)
	for _, contentType := range []string{"application/json; charset=utf-8", "Application/JSON"} {
		client.With("Content-Type", contentType).Send("ping", "{}").HasStatus(200).Equals("result", "{}")
	}
	for _, contentType := range []string{"text/plain", ""} {
		client.With("Content-Type", contentType).Send("ping", "{}").HasError(415, -32600, "application/json")
	}
}

func TestResponseIsJSONUnlessEventStreamIsAccepted(t *testing.T) {
	app, client := newApp(t)
	app.AddTool(newTool("work"), func(ctx context.Context, _ noArguments) (string, error) {
		oriel.Progress(ctx, 1, 2, "")
		return "done", nil
	})
	for _, accept := range []string{"*/*", "application/json", ""} {
		response := client.With("Accept", accept).Call("work", "{}", `"_meta":{"progressToken":1}`).HasToolText("done")
		if contentType := response.Header.Get("Content-Type"); contentType != "application/json" {
			t.Errorf("with Accept %q, the Content-Type is %s", accept, contentType)
		}
	}
}

func TestServerIsStateless(t *testing.T) {
	client := newEchoClient[cityInput](t)
	for _, method := range []string{http.MethodGet, http.MethodDelete} {
		request := client.Request("ping", "{}")
		request.Method = method
		if allow := client.Do(request).HasStatus(405).Header.Get("Allow"); allow != "POST" {
			t.Errorf("%s: Allow is %q", method, allow)
		}
	}
	response := client.With("Mcp-Session-Id", "left-over").Send("initialize", `{"protocolVersion":"2025-11-25"}`).HasStatus(200)
	if id := response.Header.Get("Mcp-Session-Id"); id != "" {
		t.Errorf("the server issued session ID %q", id)
	}
}

func TestNotificationsAndResponsesGetAnEmpty202(t *testing.T) {
	client := newEchoClient[cityInput](t)
	for _, body := range []string{
		`{"jsonrpc":"2.0","method":"notifications/initialized"}`,
		`{"jsonrpc":"2.0","method":"notifications/unheard-of","params":null}`,
		`{"jsonrpc":"2.0","id":4,"result":{}}`,
		`[{"jsonrpc":"2.0","method":"notifications/initialized"}]`,
	} {
		client.Post(body).HasStatus(202).Equals("", "")
	}
}

func TestBatchIsRejectedAfter20250326(t *testing.T) {
	client := newEchoClient[cityInput](t)
	const batch = `[{"jsonrpc":"2.0","id":1,"method":"ping"},{"jsonrpc":"2.0","method":"notifications/initialized"},7,
		{"jsonrpc":"2.0","id":"b","method":"tools/call","params":{"name":"echo","arguments":{"city":"Oslo"}}}]`
	client.Post(batch).HasStatus(200).
		Equals("0", `{"jsonrpc":"2.0","id":1,"result":{}}`).Equals("1 error code", "-32600").
		Equals("2 id", `"b"`).Contains("2 result content 0 text", "Oslo").Equals("3", "")
	client.With(protocol.VersionHeader, "2025-06-18").Post(batch).HasError(400, -32600, "batches")

	buildPingBatch := func(n int) string {
		return "[" + strings.Repeat(`,{"jsonrpc":"2.0","id":1,"method":"ping"}`, n)[1:] + "]"
	}
	client.Post(buildPingBatch(protocol.MaxBatch)).Equals("99 result", "{}")
	client.Post(buildPingBatch(protocol.MaxBatch+1)).HasError(400, -32600, "100")
}

func TestOriginAllowlist(t *testing.T) {
	_, client := newAppWith(t, oriel.Options{Origins: []string{"https://partner.example"}}, server.Runtime{})
	for origin, status := range map[string]int{
		"": 200, "https://example.com": 200, "https://partner.example": 200,
		"https://other.example": 403, "http://example.com": 403, "null": 403, "https://example.com.other.example": 403,
	} {
		client.With("Origin", origin).Send("ping", "{}").HasStatus(status)
	}
}

func TestOnLoopbackOnlyListedHostsAreServed(t *testing.T) {
	app, _ := newAppWith(t, oriel.Options{Origins: []string{"https://tunnel.example"}}, server.Runtime{})
	httpServer := httptest.NewServer(app)
	defer httpServer.Close()
	client := mcptest.Client{T: t, URL: httpServer.URL + "/mcp"}
	for host, status := range map[string]int{"localhost:1": 200, "tunnel.example": 200, "rebound.example": 403} {
		request := client.Request("ping", "{}")
		request.Host = host
		client.Do(request).HasStatus(status)
	}
}

func TestClientIPHeaderRequiresOriginSecret(t *testing.T) {
	getClientAddress := func(ctx context.Context, _ noArguments) (string, error) {
		request := oriel.RequestIn(ctx)
		return request.ClientIP + "|" + request.Header.Get("X-Oriel-Origin-Secret"), nil
	}
	app, plainClient := newApp(t)
	app.AddTool(newTool("address"), getClientAddress)
	plainClient.With("X-Oriel-Client-Ip", "203.0.113.9").With("X-Forwarded-For", "203.0.113.9").Call("address", "{}").HasToolText("192.0.2.1|")

	app, originClient := newAppWith(t, oriel.Options{}, server.Runtime{OriginSecret: "s3cret"})
	app.AddTool(newTool("address"), getClientAddress)
	originClient = originClient.With("X-Oriel-Client-Ip", "203.0.113.9")
	originClient.Call("address", "{}").HasError(403, -32600, "connector URL")
	originClient.With("X-Oriel-Origin-Secret", "guess").Call("address", "{}").HasStatus(403)
	originClient.With("X-Oriel-Origin-Secret", "s3cret").Call("address", "{}").Equals("result content 0 text", `"203.0.113.9|"`)
}

func FuzzResponseIsJSONRPCOrEmpty(f *testing.F) {
	for _, seed := range []string{
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo","arguments":{"Names":["a"],"Count":"3","Inner":{"city":"x"}}}}`,
		`[{"jsonrpc":"2.0","id":"\ud800","method":"resources/read","params":{"uri":"ui://test/echo"}},{"jsonrpc":"2.0","method":"ping"}]`,
		`{"jsonrpc":"2.0","id":1,"method":"completion/complete","params":{"ref":{"type":"ref/prompt","name":"p"},"argument":{"name":"city"}}}`,
		`{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"cursor":"ZWNobw","_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}}}`,
	} {
		f.Add(seed)
	}
	app := oriel.New(oriel.Options{Name: "test"})
	app.AddTool(oriel.Tool{Name: "echo", Description: "A test", Asks: true, View: oriel.View{HTML: "<p>"}}, echo[struct {
		Names []string `json:",omitempty" maxItems:"3"`
		Count int      `default:"2"`
		Inner *cityInput
	}])
	app.AddPrompt(oriel.Prompt{Name: "p"}, func(context.Context, cityInput) ([]oriel.Message, error) { return nil, nil })
	f.Fuzz(func(t *testing.T, body string) {
		response := mcptest.Client{T: t, Handler: app}.With("User-Agent", "Claude-User").Post(body)
		if response.Status >= 500 || response.JSON("error code") == "-32603" {
			t.Errorf("invalid input caused a server error: %d %s", response.Status, response.Body)
		}
		if response.Status != 202 && response.JSON("jsonrpc")+response.JSON("0 jsonrpc") != `"2.0"` {
			t.Errorf("the response is not JSON-RPC: %q", response.Body)
		}
	})
}
