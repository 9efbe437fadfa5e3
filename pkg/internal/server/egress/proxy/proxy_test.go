package proxy_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/oriel/oriel/pkg/internal/devstack/fakelambda"
	"github.com/oriel/oriel/pkg/internal/server/egress"
	"github.com/oriel/oriel/pkg/internal/server/egress/proxy"
	"github.com/oriel/oriel/pkg/internal/server/redact"
	"github.com/oriel/oriel/pkg/internal/testutil"
)

const secretARN = "arn:aws:secretsmanager:eu-west-1:111122223333:secret:key-AbCdEf" //nolint:gosec // a name, not a value

// httptest's certificate is valid for example.com and its subdomains.
var allowlist = []string{"*.example.com", "untrusted.example"}

var testConfig = aws.Config{Region: "eu-west-1", Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
	return aws.Credentials{AccessKeyID: "testing", SecretAccessKey: "testing", SessionToken: "session"}, nil
})}

// environment has one upstream server, and clients that reach it directly and through the proxy.
type environment struct {
	direct, proxied *http.Client
	handler         *proxy.Handler
	transport       proxy.Transport
	// throttleCount is the number of further invocations that Lambda throttles.
	throttleCount atomic.Int32
}

func startEnvironment(t *testing.T, upstream http.HandlerFunc) *environment {
	server := httptest.NewUnstartedServer(upstream)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	newTransport := func() *http.Transport {
		transport := egress.NewTransport()
		transport.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig.Clone()
		transport.DialContext = egress.Dialer{Resolve: resolveHostname, Dial: func(_ context.Context, network, address string) (net.Conn, error) {
			if address == "203.0.113.2:443" {
				return nil, &net.OpError{Op: "dial", Net: network, Addr: net.TCPAddrFromAddrPort(netip.MustParseAddrPort(address)), Err: os.NewSyscallError("connect", syscall.ECONNREFUSED)}
			}
			return net.Dial(network, server.Listener.Addr().String())
		}}.DialContext
		t.Cleanup(transport.CloseIdleConnections)
		return transport
	}
	e := &environment{handler: &proxy.Handler{Hostnames: allowlist, SecretARNs: []string{secretARN}, Transport: newTransport()}}
	lambda := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if e.throttleCount.Add(-1) >= 0 {
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		fakelambda.ServeInvocation(w, r, func(ctx context.Context, payload []byte) (io.ReadCloser, error) {
			return e.handler.Invoke(ctx, payload), nil
		})
	}))
	t.Cleanup(lambda.Close)
	e.transport = proxy.Transport{Invoke: proxy.NewInvoker(testConfig, lambda.URL+proxy.FormatInvokePath("proxy")).Invoke}
	e.direct = egress.NewClient("fetch", allowlist, newTransport())
	e.proxied = egress.NewClient("fetch", allowlist, e.transport)
	return e
}

func resolveHostname(_ context.Context, _, hostname string) ([]netip.Addr, error) {
	switch hostname {
	case "missing.example.com":
		return nil, &net.DNSError{Err: "no such host", Name: hostname, IsNotFound: true}
	case "refused.example.com":
		return []netip.Addr{netip.MustParseAddr("203.0.113.2")}, nil
	case "internal.example.com":
		return []netip.Addr{netip.MustParseAddr("10.0.0.1")}, nil
	}
	return []netip.Addr{netip.MustParseAddr("203.0.113.1")}, nil
}

func serveUpstream(w http.ResponseWriter, r *http.Request) {
	w.Header()["Date"] = nil
	switch r.URL.Path {
	case "/redirect":
		http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusTemporaryRedirect) //nolint:gosec // the test chooses the target
	case "/gzip":
		w.Header().Set("Content-Encoding", "gzip")
		writer := gzip.NewWriter(w)
		_, _ = io.WriteString(writer, "compressed")
		_ = writer.Close()
	case "/large":
		_, _ = w.Write(bytes.Repeat([]byte{0, 255, 7}, 3<<20))
	case "/trailer":
		w.Header().Set("Trailer", "Checksum")
		w.WriteHeader(http.StatusTeapot)
		w.Header().Set("Checksum", "1")
	case "/truncated":
		w.Header().Set("Content-Length", "10")
		_, _ = io.WriteString(w, "short")
	case "/abort":
		panic(http.ErrAbortHandler)
	default:
		body, _ := io.ReadAll(r.Body)
		w.Header()["Set-Cookie"] = []string{"a=1", "b=caf\xe9"}
		fmt.Fprintf(w, "%s %s%s %q %d %x", r.Method, r.Host, r.RequestURI, r.Header, r.ContentLength, sha256.Sum256(body)) //nolint:gosec // no browser reads it
	}
}

// describeOutcome returns everything that a handler, and then its caller, can observe of a request.
func describeOutcome(client *http.Client, method, url string, body []byte) string {
	request, _ := http.NewRequest(method, url, bytes.NewReader(body))
	request.Header["X-Api-Key"] = []string{"first", "caf\xe9"}
	var description string
	response, err := client.Do(request)
	if err == nil {
		defer response.Body.Close()
		body, err = io.ReadAll(response.Body)
		description = fmt.Sprintf("%s %s %s %q %d %t %q %.300q %x", response.Request.URL, response.Proto, response.Status, response.Header,
			response.ContentLength, response.Uncompressed, response.Trailer, body, sha256.Sum256(body))
	}
	if err == nil {
		return description
	}
	dnsError, isDNSError := errors.AsType[*net.DNSError](err)
	callerText, _ := redact.ForCaller(err)
	return fmt.Sprintf("%s error %q, for the caller %q; not found %t, refused %t, EOF %t, truncated %t, certificate %t", description, err, callerText,
		isDNSError && dnsError.IsNotFound, errors.Is(err, syscall.ECONNREFUSED), errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF),
		errors.As(err, new(*tls.CertificateVerificationError)))
}

func TestOutcomesMatchDirectRequests(t *testing.T) {
	e := startEnvironment(t, serveUpstream)
	for _, c := range []struct {
		method, url string
		bodyBytes   int
		expected    string
	}{
		{"GET", "https://user:pw@api.example.com/a%2Fb?q=%ff#fragment", 0, "GET api.example.com/a%2Fb?q=%ff"},
		{"HEAD", "https://api.example.com/", 0, "200 OK"},
		{"PUT", "https://api.example.com/", proxy.MaxBodyBytes, " 4194304 "},
		{"POST", "https://api.example.com/redirect?to=/moved", 9, "POST api.example.com/moved"},
		{"GET", "https://api.example.com/redirect?to=https://cdn.example.com/", 0, "GET cdn.example.com/"},
		{"GET", "https://api.example.com/redirect?to=https://other.example/", 0, "may not reach other.example"},
		{"GET", "https://api.example.com/gzip", 0, `"compressed"`},
		{"GET", "https://api.example.com/large", 0, "200 OK"},
		{"GET", "https://api.example.com/trailer", 0, "Checksum"},
		{"GET", "https://api.example.com/truncated", 0, "truncated true"},
		{"POST", "https://api.example.com/abort", 0, "EOF true"},
		{"GET", "https://missing.example.com/", 0, "not found true"},
		{"GET", "https://refused.example.com/", 0, "refused true"},
		{"GET", "https://untrusted.example/", 0, "certificate true"},
		{"GET", "https://internal.example.com/", 0, "resolves to a private"},
	} {
		body := bytes.Repeat([]byte{0xfe}, c.bodyBytes)
		actual := describeOutcome(e.proxied, c.method, c.url, body)
		testutil.Equal(t, actual, describeOutcome(e.direct, c.method, c.url, body))
		testutil.Contains(t, actual, c.expected)
	}
	testutil.Contains(t, describeOutcome(e.proxied, "PUT", "https://api.example.com/", make([]byte, proxy.MaxBodyBytes+1)),
		`for the caller "Put api.example.com: the request body is over the egress proxy's limit of 4 MiB`)
}

func TestResponseStreamsUntilCancelled(t *testing.T) {
	upstreamDone := make(chan struct{})
	e := startEnvironment(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "first")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
		close(upstreamDone)
	})
	ctx, cancel := context.WithCancel(t.Context())
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, "https://api.example.com/", nil)
	response, err := e.proxied.Do(request)
	testutil.NoError(t, err)
	defer response.Body.Close()
	_, err = io.ReadFull(response.Body, make([]byte, len("first")))
	testutil.NoError(t, err)
	cancel()
	_, err = io.ReadAll(response.Body)
	testutil.Equal(t, errors.Is(err, context.Canceled), true)
	<-upstreamDone
}

func TestDeadlineAppliesInCallerAndInProxy(t *testing.T) {
	e := startEnvironment(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	// Lambda does not stop a function whose caller disconnects, so only the payload can carry the deadline.
	detached := proxy.Transport{Invoke: func(ctx context.Context, payload []byte, _ bool) (io.ReadCloser, error) {
		return e.handler.Invoke(context.WithoutCancel(ctx), payload), nil
	}}
	for _, transport := range []proxy.Transport{e.transport, detached} {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		request, _ := http.NewRequestWithContext(ctx, http.MethodGet, "https://api.example.com/", nil)
		_, err := transport.RoundTrip(request) //nolint:bodyclose // it must fail
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) || !os.IsTimeout(err) {
			t.Errorf("actual %v, expected a timeout", err)
		}
	}
}

// These requests skip the in-process allowlist, as any code in a function can.
func TestProxyEnforcesItsOwnAllowlist(t *testing.T) {
	e := startEnvironment(t, nil)
	var forwarded *http.Request
	e.handler.Transport = roundTripFunc(func(request *http.Request) (*http.Response, error) {
		forwarded = request
		return httptest.NewRecorder().Result(), nil
	})
	const (
		secretsURL = "https://secretsmanager.eu-west-1.amazonaws.com/" //nolint:gosec // not a credential
		getSecret  = "secretsmanager.GetSecretValue"
		input      = `{"SecretId":"` + secretARN + `"}`
	)
	for _, c := range []struct {
		url, host, target, body string
		isAllowed               bool
	}{
		{url: "https://API.example.com.:443/", isAllowed: true},
		{url: "https://other.example/"},
		{url: "https://203.0.113.1/"},
		{url: "http://api.example.com/"},
		{url: "https://api.example.com:8443/"},
		{url: "https://api.example.com/", host: "other.example"},
		{url: secretsURL, target: getSecret, body: input, isAllowed: true},
		{url: secretsURL, target: "secretsmanager.PutSecretValue", body: input},
		{url: secretsURL, target: getSecret, body: `{"SecretId":"other"}`},
		{url: secretsURL, target: getSecret, body: `{"VersionId":"data",` + input[1:]},
		{url: secretsURL + "?data", target: getSecret, body: input},
		{url: "https://other.example/", target: getSecret, body: input},
	} {
		forwarded = nil
		request, _ := http.NewRequest(http.MethodPost, c.url, strings.NewReader(c.body))
		request.Host = c.host
		request.Header.Set("X-Amz-Target", c.target)
		response, err := e.transport.RoundTrip(request)
		if err == nil {
			_ = response.Body.Close()
		}
		if (forwarded != nil) != c.isAllowed || errors.As(err, new(egress.DeniedError)) == c.isAllowed {
			t.Errorf("%+v: forwarded %t, error %v", c, forwarded != nil, err)
		}
	}
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

func TestThrottledInvocationIsRetried(t *testing.T) {
	e := startEnvironment(t, serveUpstream)
	e.throttleCount.Store(2)
	testutil.Contains(t, describeOutcome(e.proxied, "POST", "https://api.example.com/", []byte("a")), "200 OK")
}

func FuzzStream(f *testing.F) {
	head := "H\x00\x00\x00\x12{\"statusCode\":200}"
	for _, seed := range []string{head + "D\x00\x00\x00\x01aE\x00\x00\x00\x02{}", head + "D\x00\x00\x00\x01a", "F\x00\x00\x00\x10{\"operation\":{}}", "H\xff\xff\xff\xff"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		// A payload is untrusted too.
		_, _ = io.ReadAll(new(proxy.Handler).Invoke(t.Context(), data))
		transport := proxy.Transport{Invoke: func(context.Context, []byte, bool) (io.ReadCloser, error) {
			return io.NopCloser(bytes.NewReader(data)), nil
		}}
		response, err := transport.RoundTrip(httptest.NewRequest(http.MethodGet, "https://api.example.com/", nil))
		if err != nil {
			return
		}
		defer response.Body.Close()
		if _, err := io.ReadAll(response.Body); err == nil && !bytes.Contains(data, []byte("E\x00")) && !bytes.Contains(data, []byte("F\x00")) {
			t.Errorf("a stream without a final frame succeeded: %q", data)
		}
	})
}
