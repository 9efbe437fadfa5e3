// Package egress provides an HTTP client that connects only to the hostnames in a handler's allowlist.
package egress

import (
	"cmp"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/oriel/oriel/pkg/internal/util/netutil"
)

// ValidateHostname checks that an allowlist entry is a hostname such as api.example.com or
// *.example.com.
func ValidateHostname(host string) error {
	const allowedCharacters = "abcdefghijklmnopqrstuvwxyz0123456789-"
	name := strings.TrimPrefix(host, "*.")
	labels := strings.Split(name, ".")
	if local, _, _ := strings.Cut(strings.TrimPrefix(name, "http://"), ":"); netutil.IsLoopback(local) {
		return fmt.Errorf(`%q is a loopback address; use the service's real hostname, and run "oriel dev --stand-in HOST=URL"`, host)
	}
	if _, err := netip.ParseAddr(name); err == nil {
		return fmt.Errorf("%q is an address; use a hostname, since the network firewall filters by hostname", host)
	}
	if len(labels) < 2 || slices.ContainsFunc(labels, func(label string) bool { return label == "" || strings.Trim(label, allowedCharacters) != "" }) {
		return fmt.Errorf(`%q is not a host name; write it in lower case with no scheme, port or path, such as "api.example.com" or "*.example.com"`, host)
	}
	return nil
}

// NewClient returns the HTTP client of a handler, such as "tool get_weather". The transport enforces the
// allowlist, so it covers each redirect.
func NewClient(handler string, hosts []string, transport http.RoundTripper) *http.Client {
	return &http.Client{Transport: allowlist{handler, hosts, transport}}
}

type allowlist struct {
	handler   string
	hostnames []string
	next      http.RoundTripper
}

func (a allowlist) RoundTrip(request *http.Request) (*http.Response, error) {
	sanitized, err := sanitizeRedirect(request)
	isPrivateService := allowsPrivateService(a.hostnames, normalizeHostname(request.URL), GetPort(request.URL))
	if policyErr := a.validateURL(request.URL); policyErr != nil && !isPrivateService {
		err = policyErr
	}
	if err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, err
	}
	if isPrivateService {
		sanitized = sanitized.WithContext(markPrivate(sanitized.Context()))
	}
	response, err := a.next.RoundTrip(sanitized)
	if err == nil {
		response.Request = request // sanitizeRedirect follows this link
	}
	return response, err
}

// DeniedError is a rejection by the egress policy.
type DeniedError struct{ error }

// IsPublic implements redact.PublicError.
func (DeniedError) IsPublic() {}

// Denyf returns a [DeniedError].
func Denyf(format string, args ...any) error { return DeniedError{fmt.Errorf(format, args...)} }

// AllowsHostname reports whether one of the public hostnames in entries matches hostname.
func AllowsHostname(entries []string, hostname string) bool {
	return slices.ContainsFunc(entries, func(pattern string) bool {
		return !strings.HasPrefix(pattern, PrivatePrefix) && matchesHostname(pattern, normalizeName(hostname))
	})
}

func matchesHostname(pattern, hostname string) bool {
	suffix, isWildcard := strings.CutPrefix(pattern, "*")
	return hostname == pattern || isWildcard && strings.HasSuffix(hostname, suffix)
}

// GetPort returns the port of an HTTP or HTTPS URL, and "" for other schemes.
func GetPort(target *url.URL) string {
	defaultPort := map[string]string{"http": "80", "https": "443"}[target.Scheme]
	if defaultPort == "" {
		return ""
	}
	return cmp.Or(target.Port(), defaultPort)
}

func (a allowlist) validateURL(target *url.URL) error {
	host := normalizeHostname(target)
	isAllowed := AllowsHostname(a.hostnames, host)
	switch {
	case a.handler == "":
		return Denyf("only handlers can reach external hosts; pass the context of a handler that lists %s in its Egress", host)
	case netutil.IsLoopback(host):
		return Denyf(`%s may not reach %s; use the service's real hostname, and run "oriel dev --stand-in HOST=http://%s"`,
			a.handler, host, target.Host)
	case !isAllowed:
		return Denyf("%s may not reach %s; to allow it, add %q to its Egress", a.handler, host, host)
	case target.Scheme != "https" || target.Port() != "" && target.Port() != "443":
		return Denyf("%s may reach %s only by HTTPS on port 443; use https://%s", a.handler, host, host)
	}
	return nil
}
