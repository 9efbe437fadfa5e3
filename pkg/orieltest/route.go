package orieltest

import (
	"maps"
	"net/http"
	"net/url"
	"testing"

	"github.com/oriel/oriel/pkg/internal/contract/edge"
)

// Response is the response of an HTTP route or a download.
type Response struct {
	Status int
	Header http.Header
	Body   string
}

// Do sends a request to one of the app's HTTP routes, as the client's user. Only the path and query of its URL
// are used, so it can come from [net/http/httptest.NewRequest]. Do follows no redirects, and fails the test
// if AWS would reject the request.
func (c *Client) Do(t testing.TB, request *http.Request) Response {
	t.Helper()
	if status, cause := edge.ValidateRouteRequest(request); status != 0 {
		t.Fatalf("a deployment would respond with status %d: %s", status, cause)
	}
	endpoint, err := url.Parse(c.URL)
	requireNoError(t, err)
	request = request.Clone(t.Context())
	request.URL.Scheme = endpoint.Scheme
	request.URL.Host = endpoint.Host
	request.Host = ""
	request.RequestURI = ""
	maps.Copy(request.Header, c.Header())
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	requireNoError(t, err)
	return readResponse(t, response)
}
