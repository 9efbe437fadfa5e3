package oriellambda

import (
	"bufio"
	"bytes"
	"context"
	"encoding/base64"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"pgregory.net/rapid"

	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/devstack/fakegateway"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/server/egress"
	"github.com/oriel/oriel/pkg/internal/testutil/mcptest"
	"github.com/oriel/oriel/pkg/oriel"
)

// instance is one function of a small app, invoked in this process.
type instance struct {
	*function
	t   *testing.T
	log bytes.Buffer
	// modifyEvent modifies each event before the invocation.
	modifyEvent func(*events.APIGatewayProxyRequest)
}

func newInstance(t *testing.T, group route.Group, variables map[string]string) *instance {
	app := oriel.New(oriel.Options{Name: "test", Access: oriel.Public{}})
	type commandInput struct {
		Do string `json:"do"`
	}
	app.AddTool(oriel.Tool{Name: "execute", Description: "A test"}, func(ctx context.Context, in commandInput) (string, error) {
		switch verb, object, _ := strings.Cut(in.Do, " "); verb {
		case "panic":
			panic(object)
		case "sleep":
			time.Sleep(time.Minute)
		case "reveal":
			return oriel.Secret(ctx, object)
		}
		return in.Do, nil
	})
	i := &instance{t: t, modifyEvent: func(*events.APIGatewayProxyRequest) {}}
	var err error
	if i.function, err = newFunction(server.Of(app), group, func(name string) string { return variables[name] }, &i.log); err != nil {
		t.Fatal(err)
	}
	return i
}

// ServeHTTP acts as a buffered gateway route.
func (i *instance) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	event := fakegateway.Event(r, r.URL.Path, string(body))
	i.modifyEvent(&event)
	payload, err := i.Invoke(r.Context(), protocol.MustMarshal(event))
	var response events.APIGatewayProxyResponse
	if err != nil || protocol.Unmarshal(payload, &response) != nil || response.IsBase64Encoded {
		i.t.Fatalf("the function responded %q, %v", payload, err)
	}
	w.WriteHeader(response.StatusCode)
	_, _ = io.WriteString(w, response.Body)
}

func (i *instance) newClient(path string) mcptest.Client {
	return mcptest.Client{T: i.t, Handler: i, URL: "https://example.com" + path}
}

func TestFunctionServesOnlyItsGroupExceptOnFallbackRoute(t *testing.T) {
	methods := map[route.Group]string{route.Lifecycle: "ping", route.Tools: "tools/list", route.Resources: "resources/list", route.Prompts: "prompts/list"}
	for group := range methods {
		function := newInstance(t, group, nil)
		for owner, method := range methods {
			if response := function.newClient(group.Path()).Send(method, "{}"); owner == group {
				response.HasStatus(200).Equals("error", "")
			} else {
				response.HasError(400, -32601, "the "+string(group)+" function does not serve")
			}
			if response := function.newClient("/mcp").Send(method, "{}"); (response.Status == 200) != (group == route.Tools || owner == group) {
				t.Errorf("at /mcp, %s responded %s with %s", group, method, response.Body)
			}
		}
	}
}

func TestNotificationResponseHasEmptyBody(t *testing.T) {
	newInstance(t, route.Lifecycle, nil).newClient("/mcp/lifecycle").
		Post(`{"jsonrpc":"2.0","method":"notifications/initialized"}`).HasStatus(202).Equals("", "")
}

func TestBase64EventMatchesPlainEvent(t *testing.T) {
	function := newInstance(t, route.Tools, nil)
	client := function.newClient("/mcp")
	plain := client.Send("tools/list", "{}")
	function.modifyEvent = func(e *events.APIGatewayProxyRequest) {
		e.Body, e.IsBase64Encoded = base64.StdEncoding.EncodeToString([]byte(e.Body)), true
	}
	client.Send("tools/list", "{}").Equals("", string(plain.Body))
	padBody := func(size int) string { return `{"jsonrpc":"2.0","id":1,"method":"ping"}` + strings.Repeat(" ", size) }
	client.Post(padBody(protocol.MaxBodyBytes-100)).Equals("result", "{}")
	client.Post(padBody(protocol.MaxBodyBytes)).HasError(413, -32600)

	function.modifyEvent = func(e *events.APIGatewayProxyRequest) {
		e.Body, e.IsBase64Encoded = base64.StdEncoding.EncodeToString([]byte("{\"jsonrpc\":\"2.0\",\"id\":\"\xff\",\"method\":\"ping\"}")), true
	}
	client.Post("").Equals("result", "{}")
	function.modifyEvent = func(e *events.APIGatewayProxyRequest) { e.Body, e.IsBase64Encoded = "!!", true }
	client.Post("").HasError(400, -32600, "could not be decoded")
}

func TestFunctionRespondsBeforeDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := newInstance(t, route.Tools, nil).newClient("/mcp").With("Accept", "application/json")
		for _, timeout := range []time.Duration{time.Second, time.Minute} {
			ctx, cancel := context.WithTimeout(t.Context(), timeout)
			started := time.Now()
			client.Do(client.Request("tools/call", `{"name":"execute","arguments":{"do":"sleep"}}`).WithContext(ctx)).HasToolError("out of time")
			if elapsed := time.Since(started); elapsed >= min(timeout, route.BufferedTimeout) {
				t.Errorf("with %s left, it responded after %s of simulated time", timeout, elapsed)
			}
			cancel()
		}
		time.Sleep(time.Minute)
	})
}

func TestRequestLogsOneLineWithoutCallerData(t *testing.T) {
	function := newInstance(t, route.Tools, map[string]string{env.Metrics: "Oriel/test"})
	client := function.newClient("/mcp/tools").With("Authorization", "Bearer private")
	client.Call("execute", `{"do":"say private"}`).HasToolText("private")
	client.Call("execute", `{"do":"panic private"}`).HasError(200, -32603)
	client.Call("execute", `{"private":1}`).HasToolError("private")
	client.Call("private", "{}").HasError(200, -32602)
	client.Send("tools/private", "{}").HasError(200, -32601)
	client.With(protocol.VersionHeader, "private").Send("tools/list", "{}").HasStatus(400)
	client.Post("private").HasStatus(400)

	var lines []mcptest.Response
	for line := range bytes.Lines(function.log.Bytes()) {
		lines = append(lines, mcptest.NewResponse(t, 0, nil, line).Equals("function", `"tools"`).Equals("Calls", "1"))
	}
	if len(lines) != 7 || strings.Contains(function.log.String(), "private") {
		t.Fatalf("the log is %s", &function.log)
	}
	lines[0].Equals("Tool", `"execute"`).Equals("Errors", "0").Equals("_aws CloudWatchMetrics 0 Dimensions", `[["Method"],["Tool"]]`)
	lines[1].Equals("level", `"ERROR"`).Equals("Errors", "1").Contains("fault", "panic", "function_test.go")
	lines[2].Equals("toolError", "true").Equals("Errors", "0")
}

func TestNonHTTPEventIsAcknowledged(t *testing.T) {
	function := newInstance(t, route.Prompts, nil)
	if response, err := function.Invoke(t.Context(), []byte(`{"source":"aws.events"}`)); err != nil || string(response) != "{}" || function.log.Len() > 0 {
		t.Errorf("actual %s and %v, and logged %s", response, err, &function.log)
	}
}

func TestBufferedResponseConcatenatesWrites(t *testing.T) {
	var buffer []byte
	rapid.Check(t, func(t *rapid.T) {
		writes := rapid.SliceOf(rapid.Map(rapid.String(), func(text string) string { return string(protocol.Quote(text)) + "\r\n\t" })).Draw(t, "writes")
		payload := serveBuffered(&buffer, func(w http.ResponseWriter) {
			w.Header().Set("Allow", "POST")
			for _, text := range writes {
				_, _ = io.WriteString(w, text)
			}
		})
		var response events.APIGatewayProxyResponse
		if err := protocol.Unmarshal(payload, &response); err != nil || response.Body != strings.Join(writes, "") ||
			response.StatusCode != http.StatusOK || response.MultiValueHeaders["Allow"][0] != "POST" {
			t.Fatalf("actual %s, %v", payload, err)
		}
	})
}

func TestEventWithSingleValueHeaders(t *testing.T) {
	function := newInstance(t, route.Tools, nil)
	function.modifyEvent = func(e *events.APIGatewayProxyRequest) { e.MultiValueHeaders = nil }
	function.newClient("/mcp").Send("ping", "{}").Equals("result", "{}")
}

func TestStreamedResponseHasPreludeAndNonEmptyBody(t *testing.T) {
	for body, expected := range map[string]string{"": "\n", "hello": "hello"} {
		reader := bufio.NewReader(new(function).serveStreaming(&event{}, func(w http.ResponseWriter) {
			w.WriteHeader(http.StatusAccepted)
			_, _ = io.WriteString(w, body)
		}))
		prelude, _ := reader.ReadString(0)
		rest, _ := io.ReadAll(reader)
		if !strings.Contains(prelude, `"statusCode":202`) || string(rest) != strings.Repeat("\x00", 7)+expected {
			t.Errorf("actual %q and %q", prelude, rest)
		}
	}
}

func TestSecretIsCachedAndErrorOmitsARN(t *testing.T) {
	fetchCount := 0
	manager := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fetchCount++
		if body, _ := io.ReadAll(r.Body); r.Header.Get("X-Amz-Target") == "secretsmanager.GetSecretValue" && string(body) == `{"SecretId":"arn:good"}` {
			_, _ = io.WriteString(w, `{"SecretString":"hunter2"}`)
			return
		}
		w.WriteHeader(http.StatusBadRequest)
		_, _ = io.WriteString(w, `{"__type":"AccessDeniedException","Message":"role may not read arn:denied"}`)
	}))
	defer manager.Close()
	t.Setenv(env.SecretPrefix+"GOOD", "arn:good")
	t.Setenv(env.SecretPrefix+"DENIED", "arn:denied")
	client := newInstance(t, route.Tools, map[string]string{
		"AWS_ENDPOINT_URL": manager.URL, "AWS_REGION": "us-east-1", "AWS_ACCESS_KEY_ID": "testing", "AWS_SECRET_ACCESS_KEY": "testing",
	}).newClient("/mcp")
	client.Call("execute", `{"do":"reveal GOOD"}`).HasToolText("hunter2")
	client.Call("execute", `{"do":"reveal GOOD"}`).HasToolText("hunter2")
	client.Call("execute", `{"do":"reveal UNSET"}`).HasToolError("secret UNSET not found", "set that environment variable")
	if response := client.Call("execute", `{"do":"reveal DENIED"}`).HasToolError("AccessDeniedException"); strings.Contains(response.Raw, "arn:") || fetchCount != 2 {
		t.Errorf("after %d fetches, actual %s", fetchCount, response.Raw)
	}
}

func TestHasOneCPU(t *testing.T) {
	for settings, expected := range map[[2]string]bool{{"512", ""}: true, {"1769", ""}: true, {"1770", ""}: false, {"512", "2"}: false} {
		variables := map[string]string{"AWS_LAMBDA_FUNCTION_MEMORY_SIZE": settings[0], "GOMAXPROCS": settings[1]}
		if actual := hasOneCPU(func(name string) string { return variables[name] }); actual != expected {
			t.Errorf("%v: actual %v", variables, actual)
		}
	}
}

func TestStubServersApplyOnlyInLocalStack(t *testing.T) {
	for localS3, expected := range map[string]string{"": "", "http://127.0.0.1:1": "127.0.0.1:2"} {
		i := newInstance(t, route.Tools, map[string]string{env.LocalS3: localS3, env.StubServers: "a.example=http://127.0.0.1:2"})
		if transport, _ := i.server.Runtime().Transport.(egress.StubTransport); transport.Servers["a.example"] != expected {
			t.Errorf("with %s=%q, the stub servers are %v", env.LocalS3, localS3, transport.Servers)
		}
	}
}

func TestBufferedResponseWithConstantEqualsDirectResponse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// The description precedes the HTML in a response, and may start like it.
		text := rapid.StringOfN(rapid.SampledFrom([]rune("\"\\\n<é a")), 1, 80, -1).Draw(t, "text")
		view := oriel.View{HTML: text + rapid.String().Draw(t, "suffix"), Description: text}
		app := oriel.New(oriel.Options{Name: "test", Access: oriel.Public{}})
		app.AddTool(oriel.Tool{Name: "show", Description: text, View: view}, func(context.Context, struct{}) (string, error) { return "", nil })
		for _, members := range []string{`"method":"tools/list"`, `"method":"resources/read","params":{"uri":"ui://test/show"}`} {
			serve := func(w http.ResponseWriter) {
				request := httptest.NewRequest(http.MethodPost, "http://localhost/mcp", strings.NewReader(`{"jsonrpc":"2.0","id":1,`+members+`}`))
				request.Header.Set("Content-Type", "application/json")
				app.ServeHTTP(w, request)
			}
			expected := httptest.NewRecorder()
			serve(expected)
			var actual events.APIGatewayProxyResponse
			err := protocol.Unmarshal(serveBuffered(new([]byte), serve), &actual)
			if err != nil || actual.Body != expected.Body.String() || !strings.Contains(actual.Body, `"result"`) {
				t.Fatalf("actual %s and %v, expected %s", actual.Body, err, expected.Body)
			}
		}
	})
}
