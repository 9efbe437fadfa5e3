// Package fakegateway emulates an API Gateway REST API with Lambda proxy integrations.
package fakegateway

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"github.com/oriel/oriel/pkg/internal/contract/edge"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/devstack/fakelambda"
	"github.com/oriel/oriel/pkg/internal/protocol"
)

// Invoker runs a function.
type Invoker interface {
	Invoke(ctx context.Context, payload []byte) (io.ReadCloser, error)
}

// Integration maps a route to its function.
type Integration struct {
	Route   route.Route
	Invoker Invoker
}

// New returns a gateway with the given routes.
func New(integrations []Integration) http.Handler {
	routes := http.NewServeMux()
	for _, integration := range integrations {
		pattern := integration.Route.Method + " " + strings.Replace(integration.Route.Resource, "{proxy+}", "{proxy...}", 1)
		routes.Handle(strings.TrimPrefix(pattern, route.AnyMethod+" "), integration)
	}
	routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		writeError(w, http.StatusNotFound, "there is nothing at this path; MCP is at "+route.Endpoint)
	})
	return routes
}

func (i Integration) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var payload []byte
	body, err := io.ReadAll(io.LimitReader(r.Body, fakelambda.MaxPayloadBytes+1))
	if err == nil {
		payload, err = protocol.Marshal(Event(r, i.Route.Resource, string(body)))
	}
	if err != nil {
		writeError(w, http.StatusBadRequest, "the request could not be read: "+err.Error())
		return
	}
	if len(payload) > fakelambda.MaxPayloadBytes {
		writeError(w, http.StatusRequestEntityTooLarge, "the body is over the limit of 4 MiB, or over Lambda's 6 MiB once quoted; send less")
		return
	}
	response, err := i.Invoker.Invoke(r.Context(), payload)
	if err == nil {
		// Closing waits for the function, which continues after the client disconnects.
		defer response.Close()
		if i.Route.Streamed {
			err = relayStreamed(w, response)
		} else {
			err = relayBuffered(w, r, response)
		}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		writeError(w, http.StatusGatewayTimeout, err.Error())
	} else if err != nil {
		w.Header().Set("Retry-After", edge.UnavailableRetryAfter)
		writeError(w, http.StatusBadGateway, err.Error())
	}
}

// Event returns the REST proxy event for a request to a resource.
func Event(r *http.Request, resource, body string) events.APIGatewayProxyRequest {
	address, _, _ := net.SplitHostPort(r.RemoteAddr)
	// API Gateway also splits the query at semicolons.
	query, _ := url.ParseQuery(strings.ReplaceAll(r.URL.RawQuery, ";", "&"))
	event := events.APIGatewayProxyRequest{
		Resource: resource, Path: r.URL.Path, HTTPMethod: r.Method, Body: body,
		Headers: map[string]string{}, MultiValueHeaders: r.Header, MultiValueQueryStringParameters: query,
		RequestContext: events.APIGatewayProxyRequestContext{
			AccountID: "000000000000", APIID: "local", Stage: "local", DomainName: r.Host, RequestID: rand.Text(),
			Protocol: r.Proto, HTTPMethod: r.Method, ResourcePath: resource, Path: "/local" + r.URL.Path,
			RequestTimeEpoch: time.Now().UnixMilli(),
			Identity:         events.APIGatewayRequestIdentity{SourceIP: address, UserAgent: r.UserAgent()},
		},
	}
	if resource == route.HTTPPath {
		event.Body = base64.StdEncoding.EncodeToString([]byte(body))
		event.IsBase64Encoded = true
	}
	for name, values := range r.Header {
		event.Headers[name] = values[len(values)-1]
	}
	return event
}

func relayBuffered(w http.ResponseWriter, r *http.Request, source io.Reader) error {
	payload, err := io.ReadAll(io.LimitReader(source, fakelambda.MaxPayloadBytes+1))
	if err != nil {
		return fmt.Errorf("the function's response was truncated: %w", err)
	}
	if len(payload) > fakelambda.MaxPayloadBytes {
		return errors.New("the function's response is over Lambda's limit of 6 MiB")
	}
	response, err := parseResponse(payload)
	if err != nil {
		return err
	}
	body := []byte(response.Body)
	if response.IsBase64Encoded {
		body, err = base64.StdEncoding.DecodeString(response.Body)
		if err != nil {
			return err
		}
	}
	copyHeader(w.Header(), response)
	if len(body) >= route.MinCompressionBytes && w.Header().Get("Content-Encoding") == "" && route.AcceptsGzip(r.Header.Values("Accept-Encoding")) {
		writeCompressed(w, response.StatusCode, body)
		return nil
	}
	w.WriteHeader(response.StatusCode)
	_, _ = w.Write(body) // fails only if the client disconnected
	return nil
}

// gzipWriters reuses the tables of a writer, which take a megabyte.
var gzipWriters = sync.Pool{New: func() any {
	writer, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // the level is valid
	return writer
}}

func writeCompressed(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Encoding", "gzip")
	w.Header().Del("Content-Length")
	w.WriteHeader(status)
	writer := gzipWriters.Get().(*gzip.Writer)
	defer gzipWriters.Put(writer)
	writer.Reset(w)
	_, _ = writer.Write(body) // fails only if the client disconnected
	_ = writer.Close()
}

// relayStreamed reads a JSON prelude, eight zero bytes, and then the body.
func relayStreamed(w http.ResponseWriter, source io.Reader) error {
	reader := bufio.NewReaderSize(source, 32<<10)
	prelude, err := reader.ReadBytes(0)
	if err == nil {
		_, err = reader.Discard(7)
	}
	if err != nil {
		return fmt.Errorf("the function's response is not a stream: %w", err)
	}
	response, err := parseResponse(bytes.TrimSuffix(prelude, []byte{0}))
	if err != nil {
		return err
	}
	copyHeader(w.Header(), response)
	w.WriteHeader(response.StatusCode)
	if _, err := io.Copy(flushWriter{w}, reader); err != nil {
		// The client must get the status, and then detect the truncation.
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}
	return nil
}

type flushWriter struct{ w http.ResponseWriter }

func (f flushWriter) Write(data []byte) (int, error) {
	n, err := f.w.Write(data)
	_ = http.NewResponseController(f.w).Flush() // the next write reports a disconnected client
	return n, err
}

func parseResponse(payload []byte) (response events.APIGatewayProxyResponse, err error) {
	if protocol.Unmarshal(payload, &response) != nil || response.StatusCode < 100 {
		err = fmt.Errorf("the function's response is not a proxy response: %.200q", payload)
	}
	return response, err
}

func copyHeader(header http.Header, response events.APIGatewayProxyResponse) {
	for name, value := range response.Headers {
		header.Set(name, value)
	}
	for name, values := range response.MultiValueHeaders {
		header[http.CanonicalHeaderKey(name)] = values
	}
	// API Gateway renames this header, and the edge has to restore it.
	if challenge := header.Values("WWW-Authenticate"); challenge != nil {
		header[http.CanonicalHeaderKey(edge.RemappedChallengeHeader)] = challenge
		header.Del("WWW-Authenticate")
	}
}

func writeError(w http.ResponseWriter, status int, message string) {
	code := protocol.CodeInvalidRequest
	if status >= http.StatusInternalServerError {
		code = protocol.CodeInternal
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(protocol.Response{Error: &protocol.Error{Code: code, Message: message}}.Append(nil)) // fails only if the client disconnected
}
