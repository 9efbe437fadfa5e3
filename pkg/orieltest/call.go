package orieltest

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"testing"

	"github.com/oriel/oriel/pkg/internal/mcpclient"
	"github.com/oriel/oriel/pkg/internal/protocol"
)

// Result is a tool's result, as the view, the model and the host receive it.
type Result[Out any] struct {
	// Data is the output as a view receives it, including view-only fields.
	Data Out
	// Text is the text content, which the model reads.
	Text string
	// Structured is the structuredContent, in JSON, which some hosts pass to the model instead.
	Structured string
	// Content is every block of the result, text included.
	Content []Content
	// Omitted lists what truncation removed.
	Omitted []Omission
	// Size is the length of the whole result, in bytes.
	Size int
	ServerMessages
}

// ServerMessages contains the elicitations and notifications that preceded a result.
type ServerMessages struct {
	// Questions contains the message of each elicitation.
	Questions []string
	// Progress contains each progress update. For a job, it contains those that polling observed.
	Progress []Progress
	// Logs contains each message as "level: text".
	Logs []string
}

// Progress is one call of [oriel.Progress].
type Progress struct {
	Done, Total float64
	Message     string
}

// Omission is an emptied optional field, or a truncated list, map or string with Kept of Total elements.
type Omission struct {
	Path  string `json:"path"`
	Kept  int    `json:"kept"`
	Total int    `json:"total"`
	// Unit is "entries" for a map, "characters" for a string, and empty for a list.
	Unit string `json:"unit"`
}

// Content is a block of a result or a prompt, or a resource's contents.
type Content struct {
	// Type is "text", "image", "audio", "resource" or "resource_link".
	Type          string
	URI, MIMEType string
	Text          string
	Data          []byte
}

// Error is a call's failure.
type Error struct {
	// Text is the error message. The model reads that of a tool error.
	Text string
	// Code is the JSON-RPC error code, or zero for a tool error.
	Code int
	// Status is the HTTP status: 401 if authentication is required, 403 if a scope is missing.
	Status int
}

// Error returns Text, and the remedy for a missing user or scope.
func (e *Error) Error() string {
	if e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden {
		return e.Text + `; in a test, call with client.As(oriel.User{Subject: "ada", Scopes: ...})`
	}
	return e.Text
}

// Call calls a tool, and fails the test unless it succeeds. It responds to
// elicitations, and polls a job until it completes.
//
// input is the tool's input type, or anything else that encodes as a JSON
// object; a string is parsed as JSON, and nil as no arguments.
func (c *Client) Call[Out any](t testing.TB, tool string, input any) Result[Out] {
	t.Helper()
	result, err := c.Try[Out](t.Context(), tool, input)
	if err != nil {
		t.Fatalf("calling %s: %v", tool, err)
	}
	return result
}

// Fail calls a tool, and fails the test unless the app rejects the call or returns an error.
func (c *Client) Fail(t testing.TB, tool string, input any) *Error {
	t.Helper()
	result, err := c.Try[any](t.Context(), tool, input)
	if err == nil {
		t.Fatalf("%s succeeded, and should have failed: %s", tool, result.Text)
	}
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		t.Fatalf("calling %s: %v", tool, err)
	}
	return failure
}

// Try is [Client.Call] for goroutines, deadlines and calls that may succeed or fail.
// When the app rejects the call or returns an error, the error is an [*Error].
func (c *Client) Try[Out any](ctx context.Context, tool string, input any) (result Result[Out], err error) {
	arguments, err := encodeInput(input)
	if err != nil {
		return result, err
	}
	connection, err := c.connect(ctx, &result.ServerMessages)
	if err != nil {
		return result, asError(err)
	}
	response, err := connection.CallTool(ctx, tool, arguments)
	if err != nil {
		return result, asError(err)
	}
	result.Text = response.Text()
	result.Structured = string(response.Structured)
	result.Size = len(response.Raw)
	for _, block := range response.Content {
		result.Content = append(result.Content, newContent(block))
	}
	if response.IsError {
		return result, &Error{Text: result.Text, Status: http.StatusOK}
	}
	if omitted := response.Meta.Get(protocol.OmittedKey); omitted != nil {
		err = protocol.Unmarshal(omitted, &struct {
			Fields *[]Omission `json:"fields"`
		}{&result.Omitted})
		if err != nil {
			return result, err
		}
	}
	err = decodeOutput(response, &result.Data)
	return result, err
}

func encodeInput(input any) (arguments jsontext.Value, err error) {
	switch input := input.(type) {
	case nil:
		arguments = jsontext.Value("{}")
	case string:
		arguments = jsontext.Value(input)
	default:
		arguments, err = protocol.Marshal(input)
		if err != nil {
			return nil, fmt.Errorf("encoding the input: %w", err)
		}
	}
	if !arguments.IsValid() || arguments.Kind() != '{' {
		return nil, fmt.Errorf("the input %s is not a JSON object", protocol.Excerpt(string(arguments)))
	}
	return arguments, nil
}

func decodeOutput[Out any](response *mcpclient.ToolResult, out *Out) error {
	if response.Structured == nil {
		switch out := any(out).(type) {
		case *string:
			*out = response.Text()
		case *any:
		default:
			return fmt.Errorf("the result has only text, which cannot be decoded as %v; use Call[string]", reflect.TypeFor[Out]())
		}
		return nil
	}
	var fields, viewOnly protocol.Object
	if err := protocol.Unmarshal(response.Structured, &fields); err != nil {
		return fmt.Errorf("decoding structuredContent: %w", err)
	}
	if viewData := response.Meta.Get(protocol.ViewDataKey); viewData != nil {
		if err := protocol.Unmarshal(viewData, &viewOnly); err != nil {
			return fmt.Errorf("decoding the view-only fields: %w", err)
		}
	}
	// As in a view, view-only members replace those of the same name.
	fields = slices.DeleteFunc(fields, func(member protocol.Member) bool {
		return member.Name == protocol.TextMember || viewOnly.Get(member.Name) != nil
	})
	fields = append(fields, viewOnly...)
	err := protocol.Unmarshal(fields.Encode(), out)
	// The server wraps a value that does not encode as an object, such as a slice or a time.Time.
	if wrapped := fields.Get("result"); len(fields) == 1 && wrapped != nil && (err != nil || !isStructOrMap(reflect.TypeFor[Out]())) {
		*out = *new(Out)
		err = protocol.Unmarshal(wrapped, out)
	}
	if err != nil {
		return fmt.Errorf("decoding the result as %v: %w", reflect.TypeFor[Out](), err)
	}
	return nil
}

func isStructOrMap(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.Kind() == reflect.Struct || t.Kind() == reflect.Map
}

func newContent(block mcpclient.Block) Content {
	if block.Type == "resource" {
		embedded := block.Resource
		return Content{Type: block.Type, URI: embedded.URI, MIMEType: embedded.MIMEType, Text: embedded.Text, Data: embedded.Blob}
	}
	return Content{Type: block.Type, URI: block.URI, MIMEType: block.MIMEType, Text: block.Text, Data: block.Data}
}

func asError(err error) error {
	if rpcError, ok := errors.AsType[*mcpclient.Error](err); ok {
		return &Error{Text: rpcError.Message, Code: rpcError.Code, Status: rpcError.Status}
	}
	return err
}
