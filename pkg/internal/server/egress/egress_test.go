package egress_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/oriel/oriel/pkg/internal/server/egress"
)

// recordingTransport records each request's host, and redirects to the "to" query parameter if there is one.
type recordingTransport struct{ requestedHosts []string }

func (r *recordingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	r.requestedHosts = append(r.requestedHosts, request.URL.Host)
	recorder := httptest.NewRecorder()
	if to := request.URL.Query().Get("to"); to != "" {
		recorder.Header().Set("Location", to)
		recorder.WriteHeader(http.StatusFound)
	}
	return recorder.Result(), nil
}

func TestClientEnforcesAllowlist(t *testing.T) {
	for url, expectedError := range map[string]string{
		"https://api.example.com/":                                   "",
		"https://API.example.com.:443/":                              "",
		"https://a.b.cdn.example/":                                   "",
		"https://api.example.com/?to=https://img.cdn.example/":       "",
		"https://other.example/":                                     `add "other.example" to its Egress`,
		"https://api.example.com/?to=https://other.example/":         "may not reach other.example",
		"https://api.example.com/?to=http://api.example.com/":        "only by HTTPS",
		"https://api.example.com:8443/":                              "port 443",
		"https://cdn.example/":                                       "may not reach cdn.example",
		"https://notcdn.example/":                                    "may not reach notcdn.example",
		"https://api.example.com.other.example/":                     "may not reach",
		"https://api.example.com@other.example/":                     "may not reach other.example",
		"https://api.example.com/?to=https://192.0.2.1/.cdn.example": "may not reach 192.0.2.1",
	} {
		var fake recordingTransport
		response, err := egress.NewClient("tool lookup", []string{"api.example.com", "*.cdn.example"}, &fake).Get(url)
		if err == nil {
			_ = response.Body.Close()
		}
		if (err == nil) != (expectedError == "") || err != nil && !strings.Contains(err.Error(), expectedError) {
			t.Errorf("%s: actual %v, expected %q", url, err, expectedError)
		}
		if expectedError != "" && slices.ContainsFunc(fake.requestedHosts, func(host string) bool { return host != "api.example.com" }) {
			t.Errorf("%s: reached %v", url, fake.requestedHosts)
		}
	}
}

// recordDials uses a fake resolver that returns addresses, and a fake dialer that records its arguments.
func recordDials(t *testing.T, addresses ...string) (dialed []string, err error) {
	dialer := egress.Dialer{
		Resolve: func(context.Context, string, string) (resolvedAddresses []netip.Addr, _ error) {
			for _, address := range addresses {
				resolvedAddresses = append(resolvedAddresses, netip.MustParseAddr(address))
			}
			return resolvedAddresses, nil
		},
		Dial: func(_ context.Context, _, address string) (net.Conn, error) {
			dialed = append(dialed, address)
			return nil, errors.New("connection refused")
		},
	}
	_, err = dialer.DialContext(t.Context(), "tcp", "api.example.com:443")
	return dialed, err
}

func TestDialerRejectsInternalAddresses(t *testing.T) {
	for address := range strings.FieldsSeq(`127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1
		192.0.0.8 198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1 fd00:ec2::254 fec0::1 ff02::1 ::ffff:127.0.0.1 ::ffff:10.0.0.1
		::10.0.0.1 64:ff9b::a00:1 2002:a00:1:: 2001::1 2001:db8::1%eth0`) {
		dialed, err := recordDials(t, "203.0.113.1", address)
		if len(dialed) > 0 || !strings.Contains(err.Error(), "api.example.com resolves to a private") {
			t.Errorf("%s: dialed %v, with %v", address, dialed, err)
		}
	}
}

func TestDialerTriesValidatedAddressesInOrder(t *testing.T) {
	dialed, _ := recordDials(t, "2001:db8::1", "::ffff:203.0.113.1")
	if expected := []string{"[2001:db8::1]:443", "203.0.113.1:443"}; !slices.Equal(dialed, expected) {
		t.Errorf("dialed %v, expected %v", dialed, expected)
	}
}
