package mcpclient

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/oriel/oriel/pkg/internal/protocol"
)

// The official SDK's server has sessions and server-to-client requests, which Oriel's does not.
func TestAgainstTheOfficialServer(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "official"}, &mcp.ServerOptions{PageSize: 1})
	for _, name := range []string{"first", "second"} {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(ctx context.Context, call *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
			err := call.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: call.Params.GetProgressToken(), Progress: 1, Message: "asking"})
			if err != nil {
				return nil, nil, err
			}
			result, err := call.Session.Elicit(ctx, &mcp.ElicitParams{Message: "Sure?"})
			if err != nil {
				return nil, nil, err
			}
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: result.Action}}}, nil, nil
		})
	}
	listener := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	defer listener.Close()

	var messages []string
	c, err := Connect(t.Context(), Options{
		Endpoint: listener.URL,
		Progress: func(progress Progress) { messages = append(messages, progress.Message) },
		HandleElicitation: func(_ string, elicitation Elicitation) (any, error) {
			messages = append(messages, elicitation.Message)
			return Decline(), nil
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	if tools, err := c.Tools(t.Context()); len(tools) != 2 || c.Server.Version != protocol.LastLegacy {
		t.Errorf("listed %v over %s: %v", tools, c.Server.Version, err)
	}
	result, err := c.CallTool(t.Context(), "second", []byte("{}"))
	if err != nil || result.Text() != "decline" || fmt.Sprint(messages) != "[asking Sure?]" {
		t.Errorf("got %+v after %v: %v", result, messages, err)
	}
	c.Close()
	if _, err := c.Request(t.Context(), "ping", nil); err == nil {
		t.Error("the session outlived Close")
	}
}

func TestEventStreams(t *testing.T) {
	for stream, expected := range map[string]string{
		"id: 1\ndata:\n\n: comment\r\ndata: {\"id\":1,\r\ndata: \"result\":{\"a\":1}}\r\n\r\n": `{"a":1}`,
		"data: {\"method\":\"notifications/progress\"}\n\n":                                    "ended before the result",
		"data: <html>\n\n": "not MCP",
	} {
		body, err := new(Client).readStream(t.Context(), strings.NewReader(stream))
		if err == nil {
			body, err = (&Response{Status: http.StatusOK, Body: body}).Result()
		}
		if actual := fmt.Sprint(string(body), err); !strings.Contains(actual, expected) {
			t.Errorf("%q gave %s, expected %s", stream, actual, expected)
		}
	}
}

func FuzzEventStream(f *testing.F) {
	f.Add("data: {\"method\":\"notifications/message\",\"params\":{\"data\":1}}\n\ndata: {\"id\":1,\"result\":{}}\n\n")
	f.Add("data: {\"method\":\"ping\"}\n\n")
	f.Fuzz(func(t *testing.T, stream string) {
		c := &Client{options: Options{Log: func(string, string) {}, Progress: func(Progress) {}}}
		if body, err := c.readStream(t.Context(), strings.NewReader(stream)); err == nil && len(body) == 0 {
			t.Error("an empty event was returned as the response")
		}
	})
}
