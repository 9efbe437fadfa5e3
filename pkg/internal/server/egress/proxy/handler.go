package proxy

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/egress"
	"github.com/oriel/oriel/pkg/internal/util/netutil"
)

// Handler is the proxy of one function group. It trusts nothing in a payload: its allowlist comes from its own
// configuration, and IAM decides which functions may invoke it.
type Handler struct {
	Hostnames []string
	// SecretARNs are the secrets that the group may read from Secrets Manager, with its own credentials.
	SecretARNs []string
	// Transport validates resolved addresses, as [egress.NewTransport] does.
	Transport http.RoundTripper
}

// Invoke sends the request in payload, and returns the stream of frames. It follows no redirects, since the
// calling function's client does.
func (h *Handler) Invoke(ctx context.Context, payload []byte) io.ReadCloser {
	stream := &frameStream{cancel: func() {}}
	var call invocation
	if protocol.Unmarshal(payload, &call) != nil || call.Format != wireFormat {
		stream.appendFailure(fmt.Errorf("the egress proxy expected a request in format %d", wireFormat))
		return stream
	}
	if call.TimeoutMS > 0 {
		ctx, stream.cancel = context.WithTimeout(ctx, time.Duration(call.TimeoutMS)*time.Millisecond)
	}
	response, err := h.send(ctx, call) //nolint:bodyclose // stream closes it
	if err != nil {
		stream.appendFailure(err)
		return stream
	}
	stream.response = response
	stream.unread = appendFrame(nil, headFrame, encodeJSON(responseHead{
		Status: response.Status, StatusCode: response.StatusCode, Proto: response.Proto, Header: encodeHeader(response.Header),
		ContentLength: response.ContentLength, Uncompressed: response.Uncompressed,
	}))
	return stream
}

func (h *Handler) send(ctx context.Context, call invocation) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, call.Method, call.URL, bytes.NewReader(call.Body))
	if err != nil {
		return nil, err
	}
	request.Header = decodeHeader(call.Header)
	if call.Host != "" {
		request.Host = call.Host
	}
	if err := h.authorize(request, call.Body); err != nil {
		return nil, err
	}
	return h.Transport.RoundTrip(request)
}

func (h *Handler) authorize(request *http.Request, body []byte) error {
	hostname := request.URL.Hostname()
	switch port := request.URL.Port(); {
	case request.URL.Scheme != "https" || port != "" && port != "443":
		return egress.Denyf("the egress proxy reaches %s only by HTTPS on port 443", hostname)
	case h.isSecretRequest(request, body):
		// CloudTrail would deliver this header to the account that signed the request.
		request.Header.Del("User-Agent")
		return nil
	}
	// A shared CDN routes by the Host header, whichever name the connection used.
	for _, name := range []string{hostname, netutil.Hostname(request.Host)} {
		if !egress.AllowsHostname(h.Hostnames, name) {
			return egress.Denyf("the egress proxy rejected %s, which no handler of this function lists in its Egress", name)
		}
	}
	return nil
}

// isSecretRequest reports whether request only reads one of SecretARNs. Any other operation could store data in
// another account, with that account's credentials.
func (h *Handler) isSecretRequest(request *http.Request, body []byte) bool {
	var input struct {
		ARN string `json:"SecretId"`
	}
	if !slices.Equal(request.Header.Values("X-Amz-Target"), []string{"secretsmanager.GetSecretValue"}) ||
		json.Unmarshal(body, &input, json.RejectUnknownMembers(true)) != nil || !slices.Contains(h.SecretARNs, input.ARN) {
		return false
	}
	_, regionAndName, _ := strings.Cut(input.ARN, ":secretsmanager:")
	region, _, _ := strings.Cut(regionAndName, ":")
	hostname := "secretsmanager." + region + ".amazonaws.com"
	return request.URL.String() == "https://"+hostname+"/" && request.Host == hostname
}

// frameStream encodes a response as it is read. It has no exported field, since aws-lambda-go sends a reader only
// if it encodes as an empty object.
type frameStream struct {
	// response is nil if the request failed.
	response *http.Response
	cancel   context.CancelFunc
	// buffer has the size of io.Copy's, so that each data frame is sent in one write.
	buffer     [32 << 10]byte
	unread     []byte
	isComplete bool
}

func (s *frameStream) Read(buffer []byte) (int, error) {
	if len(s.unread) == 0 {
		if s.isComplete {
			return 0, io.EOF
		}
		s.readBody()
	}
	byteCount := copy(buffer, s.unread)
	s.unread = s.unread[byteCount:]
	return byteCount, nil
}

// readBody encodes a data frame in place, and the final frame if the body has ended.
func (s *frameStream) readBody() {
	content := s.buffer[framePrefixBytes:]
	byteCount, err := s.response.Body.Read(content)
	s.unread = appendFrame(s.buffer[:0], dataFrame, content[:byteCount])
	if err == io.EOF {
		s.unread = appendFrame(s.unread, endFrame, encodeJSON(encodeHeader(s.response.Trailer)))
		s.isComplete = true
	} else if err != nil {
		s.appendFailure(err)
	}
}

func (s *frameStream) appendFailure(err error) {
	s.unread = appendFrame(s.unread, failureFrame, encodeJSON(encodeFailure(err)))
	s.isComplete = true
}

func (s *frameStream) Close() error {
	defer s.cancel()
	if s.response == nil {
		return nil
	}
	return s.response.Body.Close()
}
