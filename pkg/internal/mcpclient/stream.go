package mcpclient

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/oriel/oriel/pkg/internal/protocol"
)

// maxResponseBytes is far above any host's limit.
const maxResponseBytes = 64 << 20

// Post sends message, and dispatches the server's notifications and requests until
// the response arrives. JSON-RPC errors are reported by [Response.Result].
func (c *Client) Post(ctx context.Context, message Message) (*Response, error) {
	httpResponse, err := c.Endpoint.Open(ctx, http.MethodPost, message)
	if err != nil {
		return nil, err
	}
	defer httpResponse.Body.Close()
	response := &Response{Status: httpResponse.StatusCode, Header: httpResponse.Header}
	body := http.MaxBytesReader(nil, httpResponse.Body, maxResponseBytes)
	if isEventStream(httpResponse.Header) && message.hasID {
		response.Body, err = c.readStream(ctx, body)
	} else {
		response.Body, err = io.ReadAll(body)
	}
	if _, isTooLarge := errors.AsType[*http.MaxBytesError](err); isTooLarge {
		err = errors.New("it exceeds the limit of 64 MiB; request less data")
	}
	if err != nil {
		return nil, fmt.Errorf("reading the response: %w", err)
	}
	return response, nil
}

// readStream dispatches server-sent events, and returns the first that is not a notification or request.
func (c *Client) readStream(ctx context.Context, body io.Reader) ([]byte, error) {
	for data, err := range ReadEvents(body) {
		if err != nil {
			return nil, err
		}
		var message serverMessage
		if protocol.Unmarshal(data, &message) != nil || message.Method == "" {
			return data, nil // Response.Result validates it
		}
		if err := c.handleMessage(ctx, message); err != nil {
			return nil, err
		}
	}
	return nil, errors.New("the event stream ended before the result")
}

// handleMessage handles a notification, or a request from a legacy server.
func (c *Client) handleMessage(ctx context.Context, message serverMessage) error {
	if strings.HasPrefix(message.Method, "notifications/") {
		c.handleNotification(message.Method, message.Params)
		return nil
	}
	response := Params{"jsonrpc": "2.0", "id": message.ID}
	switch {
	case message.Method == "ping":
		response["result"] = Params{}
	case message.Method == elicitMethod && c.options.HandleElicitation != nil:
		var elicitation Elicitation
		if err := protocol.Unmarshal(message.Params, &elicitation); err != nil {
			return fmt.Errorf("the server's elicitation is malformed: %w", err)
		}
		result, err := c.options.HandleElicitation("", elicitation)
		if err != nil {
			return err
		}
		response["result"] = result
	default:
		response["error"] = protocol.Errorf(protocol.CodeMethodNotFound, "this client does not support %s", message.Method)
	}
	body, err := protocol.Marshal(response)
	if err != nil {
		return err
	}
	_, err = c.Post(ctx, Message{Header: c.buildHeader(), Body: body})
	return err
}

func (c *Client) handleNotification(method string, params jsontext.Value) {
	var notification struct {
		Progress
		Level string         `json:"level"`
		Data  jsontext.Value `json:"data"`
	}
	switch {
	case protocol.Unmarshal(params, &notification) != nil:
	case method == "notifications/progress" && c.options.Progress != nil:
		c.options.Progress(notification.Progress)
	case method == "notifications/message" && c.options.Log != nil:
		text, err := jsontext.AppendUnquote(nil, notification.Data)
		if err != nil {
			text = notification.Data
		}
		c.options.Log(notification.Level, string(text))
	}
}
