package orieltest

import (
	"context"
	"testing"

	"github.com/oriel/oriel/pkg/internal/mcpclient"
	"github.com/oriel/oriel/pkg/internal/protocol"
)

// Message is one turn of a prompt.
type Message struct {
	// Role is "user" or "assistant".
	Role string
	Content
}

// Read reads a resource, and fails the test on an error.
func (c *Client) Read(t testing.TB, uri string) Content {
	t.Helper()
	connection, err := c.connect(t.Context(), new(ServerMessages))
	requireNoError(t, err)
	contents, err := connection.Read(t.Context(), uri)
	if err != nil {
		t.Fatalf("reading %s: %v", uri, err)
	}
	return newContent(mcpclient.Block{Type: "resource", Resource: contents})
}

// Prompt gets a prompt's messages, and fails the test on an error.
func (c *Client) Prompt(t testing.TB, name string, arguments map[string]string) []Message {
	t.Helper()
	result, err := c.Request[struct {
		Messages []struct {
			Role    string          `json:"role"`
			Content mcpclient.Block `json:"content"`
		} `json:"messages"`
	}](t.Context(), "prompts/get", map[string]any{"name": name, "arguments": arguments})
	if err != nil {
		t.Fatalf("getting the prompt %s: %v", name, err)
	}
	var messages []Message
	for _, message := range result.Messages {
		messages = append(messages, Message{message.Role, newContent(message.Content)})
	}
	return messages
}

// Request sends any MCP request, such as "completion/complete", and decodes
// its result. If the app rejects it, the error is an [*Error].
func (c *Client) Request[Result any](ctx context.Context, method string, params map[string]any) (result Result, err error) {
	if _, err := protocol.Marshal(params); err != nil {
		return result, err
	}
	connection, err := c.connect(ctx, new(ServerMessages))
	if err != nil {
		return result, asError(err)
	}
	raw, err := connection.Follow(ctx, method, params)
	if err != nil {
		return result, asError(err)
	}
	err = protocol.Unmarshal(raw, &result)
	return result, err
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
