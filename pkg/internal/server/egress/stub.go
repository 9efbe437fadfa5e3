package egress

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/oriel/oriel/pkg/internal/util/netutil"
)

// StubTransport routes requests for external hostnames to stub servers on loopback.
type StubTransport struct {
	// Servers maps a hostname to its stub server's host:port.
	Servers map[string]string
	// Local connects to the stub servers, and External to every other host.
	Local, External http.RoundTripper
}

// NewStubTransport returns a transport for the space-separated HOST=URL entries in list. It reaches other hosts
// through [NewTransport].
func NewStubTransport(list string) (StubTransport, error) {
	servers, err := ParseStubServers(strings.Fields(list))
	return StubTransport{Servers: servers, Local: new(http.Transport), External: NewTransport()}, err
}

// RoundTrip implements http.RoundTripper. A stub server receives the original Host header.
func (s StubTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	address := s.Servers[normalizeHostname(request.URL)]
	if address == "" {
		return s.External.RoundTrip(request)
	}
	local := request.Clone(request.Context())
	local.URL.Scheme = "http"
	local.URL.Host = address
	local.Host = request.URL.Host
	response, err := s.Local.RoundTrip(local)
	if err == nil {
		response.Request = request
	}
	return response, err
}

// ResolveURL returns the URL at which a browser reaches the stub server for target, or target if it has none.
func (s StubTransport) ResolveURL(target string) string {
	parsed, err := url.Parse(target)
	if err != nil || s.Servers[normalizeHostname(parsed)] == "" {
		return target
	}
	parsed.Scheme = "http"
	parsed.Host = s.Servers[normalizeHostname(parsed)]
	return parsed.String()
}

// ResolveStubURL calls the ResolveURL method of transport, if it has one. A transport that wraps another forwards it.
func ResolveStubURL(transport http.RoundTripper, target string) string {
	if stubs, hasStubs := transport.(interface{ ResolveURL(string) string }); hasStubs {
		return stubs.ResolveURL(target)
	}
	return target
}

// ParseStubServers parses entries of the form HOST=URL into [StubTransport.Servers].
func ParseStubServers(entries []string) (map[string]string, error) {
	servers := map[string]string{}
	for _, entry := range entries {
		host, address, _ := strings.Cut(entry, "=")
		target, err := url.Parse(address)
		if err != nil || ValidateHostname(host) != nil || strings.HasPrefix(host, "*") ||
			!netutil.IsLoopback(target.Host) || strings.TrimSuffix(address, "/") != "http://"+target.Host {
			return nil, errors.New("write one host and the origin of an HTTP server on loopback, such as api.example.com=http://127.0.0.1:8080")
		}
		servers[host] = target.Host
	}
	return servers, nil
}

func normalizeHostname(target *url.URL) string { return normalizeName(target.Hostname()) }

func normalizeName(hostname string) string { return strings.TrimSuffix(strings.ToLower(hostname), ".") }
