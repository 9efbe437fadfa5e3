package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/egress"
)

// Transport sends each request through the proxy.
type Transport struct {
	// Invoke invokes the proxy, and returns its response stream. If isIdempotent, it may repeat an invocation
	// whose outcome is unknown.
	Invoke func(ctx context.Context, payload []byte, isIdempotent bool) (io.ReadCloser, error)
	// Private sends requests to private services, which the proxy has no route to.
	Private http.RoundTripper
}

// RoundTrip implements http.RoundTripper.
func (t Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	if egress.IsPrivateRequest(ctx) {
		return t.Private.RoundTrip(request)
	}
	payload, err := encodeRequest(request)
	if err != nil {
		return nil, err
	}
	stream, err := t.Invoke(ctx, payload, request.Method == http.MethodGet || request.Method == http.MethodHead)
	if err != nil {
		return nil, err
	}
	response, err := readResponse(stream)
	if err != nil {
		_ = stream.Close() // err is the cause
		return nil, err
	}
	response.Request = request
	return response, nil
}

// ResolveURL is for [egress.ResolveStubURL]. Only the local stack has stub servers.
func (t Transport) ResolveURL(target string) string { return egress.ResolveStubURL(t.Private, target) }

func encodeRequest(request *http.Request) ([]byte, error) {
	call := invocation{Format: wireFormat, Method: request.Method, URL: request.URL.String(), Host: request.Host, Header: encodeHeader(request.Header)}
	if request.Body != nil {
		defer request.Body.Close()
		// Closing the body interrupts a read that would outlast the request.
		defer context.AfterFunc(request.Context(), func() { _ = request.Body.Close() })()
		var err error
		call.Body, err = io.ReadAll(io.LimitReader(request.Body, MaxBodyBytes+1))
		if ctxErr := request.Context().Err(); ctxErr != nil {
			return nil, ctxErr
		} else if err != nil {
			return nil, err
		}
	}
	if len(call.Body) > MaxBodyBytes {
		return nil, egress.Denyf("the request body is over the egress proxy's limit of %d MiB; send it in parts, or deploy with orielcdk.EgressDNS", MaxBodyBytes>>20)
	}
	if deadline, hasDeadline := request.Context().Deadline(); hasDeadline {
		// Rounding up makes the caller's own deadline expire first.
		call.TimeoutMS = max(time.Until(deadline).Milliseconds(), 0) + 1
	}
	return encodeJSON(call), nil
}

func readResponse(stream io.ReadCloser) (*http.Response, error) {
	frameType, content, err := readFrame(stream, nil)
	if err != nil {
		return nil, err
	}
	if frameType == failureFrame {
		return nil, parseFailure(content)
	}
	var head responseHead
	if frameType != headFrame || protocol.Unmarshal(content, &head) != nil {
		return nil, errors.New("the egress proxy's response has no valid head frame")
	}
	response := &http.Response{
		Status: head.Status, StatusCode: head.StatusCode, Proto: head.Proto, Header: decodeHeader(head.Header),
		ContentLength: head.ContentLength, Uncompressed: head.Uncompressed,
	}
	response.ProtoMajor, response.ProtoMinor, _ = http.ParseHTTPVersion(head.Proto)
	response.Body = &responseBody{stream: stream, response: response}
	return response, nil
}

// responseBody reads the frames that follow the head frame.
type responseBody struct {
	stream   io.ReadCloser
	response *http.Response
	// buffer is reused for each frame, and unread is its remainder.
	buffer, unread []byte
	err            error
}

func (b *responseBody) Read(buffer []byte) (int, error) {
	for len(b.unread) == 0 && b.err == nil {
		b.unread, b.err = b.readData()
	}
	if len(b.unread) == 0 {
		return 0, b.err
	}
	n := copy(buffer, b.unread)
	b.unread = b.unread[n:]
	return n, nil
}

func (b *responseBody) readData() ([]byte, error) {
	frameType, content, err := readFrame(b.stream, b.buffer)
	b.buffer = content
	switch {
	case err != nil:
		return nil, err
	case frameType == dataFrame:
		return content, nil
	case frameType == failureFrame:
		return nil, parseFailure(content)
	}
	var trailer map[string][][]byte
	if frameType != endFrame || protocol.Unmarshal(content, &trailer) != nil {
		return nil, fmt.Errorf("the egress proxy sent an invalid frame of type %q", frameType)
	}
	if len(trailer) > 0 {
		b.response.Trailer = decodeHeader(trailer)
	}
	return nil, io.EOF
}

func (b *responseBody) Close() error { return b.stream.Close() }
