package mcpclient

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"net/http"

	"github.com/oriel/oriel/pkg/internal/protocol"
)

// Error is a JSON-RPC error, or an HTTP response that is not MCP.
type Error struct {
	// Code is zero unless the server sent a JSON-RPC error.
	Code    int            `json:"code"`
	Message string         `json:"message"`
	Data    jsontext.Value `json:"data,omitzero"`
	Status  int            `json:"-"`
	Header  http.Header    `json:"-"`
}

func (e *Error) Error() string {
	switch {
	case e.Code == 0 || e.Code == e.Status:
		return fmt.Sprintf("HTTP %d: %s", e.Status, e.Message)
	case e.Status >= http.StatusBadRequest:
		return fmt.Sprintf("HTTP %d, error %d: %s", e.Status, e.Code, e.Message)
	}
	return fmt.Sprintf("error %d: %s", e.Code, e.Message)
}

// ErrorCode returns the JSON-RPC error code in err, or zero.
func ErrorCode(err error) int {
	if serverErr, isServerErr := errors.AsType[*Error](err); isServerErr {
		return serverErr.Code
	}
	return 0
}

// RequiresAuthentication reports whether err is a 401, or a 403 with a WWW-Authenticate challenge.
func RequiresAuthentication(err error) bool {
	e, isServerErr := errors.AsType[*Error](err)
	return isServerErr && (e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden && e.Header.Get("WWW-Authenticate") != "")
}

// Response is the HTTP response to a [Message].
type Response struct {
	Status int
	Header http.Header
	// Body is the HTTP body or, for an event stream, the data of the final event.
	Body []byte
	// Events contains the data of the preceding events. [Client.Post] dispatches them instead.
	Events [][]byte
}

// ParseResponse splits body into events if header declares an event stream, or is nil.
func ParseResponse(status int, header http.Header, body []byte) *Response {
	response := &Response{Status: status, Header: header, Body: body}
	if header != nil && !isEventStream(header) {
		return response
	}
	for data := range ReadEvents(bytes.NewReader(body)) { //nolint:errcheck // a bytes.Reader cannot fail
		response.Events = append(response.Events, data)
	}
	if last := len(response.Events) - 1; last >= 0 {
		response.Body = response.Events[last]
		response.Events = response.Events[:last]
	}
	return response
}

// serverMessage is a JSON-RPC response, notification or request from a server.
type serverMessage struct {
	ID     jsontext.Value `json:"id"`
	Method string         `json:"method"`
	Params jsontext.Value `json:"params"`
	Result jsontext.Value `json:"result"`
	Error  *Error         `json:"error"`
}

// Result returns the JSON-RPC result, or an [*Error].
func (r *Response) Result() (jsontext.Value, error) {
	var message serverMessage
	err := protocol.Unmarshal(r.Body, &message)
	switch {
	case err == nil && message.Error != nil:
		message.Error.Status = r.Status
		message.Error.Header = r.Header
		return nil, message.Error
	case err == nil && r.Status/100 == 2 && message.Result.Kind() == '{':
		return message.Result, nil
	}
	httpErr := &Error{Status: r.Status, Header: r.Header, Message: cmp.Or(http.StatusText(r.Status), "unknown status")}
	switch {
	case r.Status/100 == 3:
		httpErr.Message = "it redirects to " + r.Header.Get("Location") + ", and hosts may not follow"
	case len(r.Body) > 0 || r.Status/100 == 2:
		httpErr.Message = "the response is not MCP: " + protocol.Excerpt(string(r.Body))
	}
	return nil, httpErr
}
