// Package mcptest adds assertions to the raw layer of package mcpclient. It is for this
// module's tests, which inspect details that a client library would hide or normalize.
package mcptest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/oriel/oriel/pkg/internal/mcpclient"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/testutil"
)

// Client sends requests to Handler in this process or, if Handler is nil, to URL.
type Client struct {
	T       testing.TB
	Handler http.Handler
	// URL defaults to https://example.com/mcp.
	URL string
	// Version defaults to the last legacy revision.
	Version string
	// Capabilities is the JSON that a modern client declares.
	Capabilities string
	Header       http.Header
}

// With returns a client that also sends a header. An empty value removes it.
func (c Client) With(name, value string) Client {
	header := http.Header{}
	maps.Copy(header, c.Header)
	header.Set(name, value)
	c.Header = header
	return c
}

// Modern returns a client of the newest revision, with the given capabilities.
func (c Client) Modern(capabilities string) Client {
	c.Version, c.Capabilities = protocol.Modern, capabilities
	return c
}

// Call calls a tool. Each of extraParams is an additional JSON member of params.
func (c Client) Call(tool, arguments string, extraParams ...string) Response {
	c.T.Helper()
	members := append([]string{fmt.Sprintf(`"name":%q,"arguments":%s`, tool, arguments)}, extraParams...)
	return c.Send("tools/call", "{"+strings.Join(members, ",")+"}")
}

// Read reads a resource.
func (c Client) Read(uri string) Response {
	c.T.Helper()
	return c.Send("resources/read", fmt.Sprintf(`{"uri":%q}`, uri))
}

// Send sends a request with the headers and _meta that c.Version requires.
func (c Client) Send(method, params string) Response {
	c.T.Helper()
	return c.Do(c.Request(method, params))
}

// Request returns what Send sends.
func (c Client) Request(method, params string) *http.Request {
	c.T.Helper()
	request := mcpclient.Request{Method: method, Version: c.Version, Capabilities: json.RawMessage(cmp.Or(c.Capabilities, "{}"))}
	encodedParams := []byte(params)
	if c.Version >= protocol.Modern {
		// Members other than _meta are sent verbatim, and decoded only for the routing headers.
		var members map[string]json.RawMessage
		if err := json.Unmarshal(encodedParams, &members); err != nil {
			c.T.Fatalf("params %s: %v", params, err)
		}
		_ = json.Unmarshal(encodedParams, &request.Params) // a number may overflow float64
		members["_meta"] = protocol.MustMarshal(request.WithProtocolMeta().Params["_meta"])
		encodedParams = protocol.MustMarshal(members)
	}
	message := request.EncodeWithParams(1, encodedParams)
	return c.newRequest(http.MethodPost, string(message.Body), message.Header)
}

// Post sends a body with no protocol header of its own.
func (c Client) Post(body string) Response {
	c.T.Helper()
	return c.Do(c.newRequest(http.MethodPost, body, mcpclient.NewHeader()))
}

// Get fetches a URL.
func (c Client) Get(url string) Response {
	c.T.Helper()
	c.URL = url
	return c.Do(c.newRequest(http.MethodGet, "", mcpclient.NewHeader()))
}

func (c Client) newRequest(method, body string, header http.Header) *http.Request {
	request := httptest.NewRequestWithContext(c.T.Context(), method, cmp.Or(c.URL, "https://example.com/mcp"), strings.NewReader(body))
	maps.Copy(header, c.Header)
	maps.DeleteFunc(header, func(_ string, values []string) bool { return values[0] == "" })
	request.Header = header
	request.RequestURI = ""
	return request
}

// Do sends a request, and follows no redirect.
func (c Client) Do(request *http.Request) Response {
	c.T.Helper()
	if c.Handler != nil {
		recorder := httptest.NewRecorder()
		c.Handler.ServeHTTP(recorder, request)
		return NewResponse(c.T, recorder.Code, recorder.Header(), recorder.Body.Bytes())
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	testutil.NoError(c.T, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	testutil.NoError(c.T, err)
	return NewResponse(c.T, response.StatusCode, response.Header, body)
}

// NewResponse parses a response. For an event stream, Body is the final event.
func NewResponse(t testing.TB, status int, header http.Header, body []byte) Response {
	parsed := mcpclient.ParseResponse(status, header, body)
	response := Response{t: t, Status: status, Header: header, Body: parsed.Body, Raw: string(body)}
	for _, data := range parsed.Events {
		response.Events = append(response.Events, Response{t: t, Body: data})
	}
	return response
}
