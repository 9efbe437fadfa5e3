package server

import (
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/util/netutil"
)

// resolveOrigin sets the client's address and the app's public origin. That origin
// determines the token audience, so it never comes from a header that the client controls.
func (s *Server) resolveOrigin(r *http.Request, x *exchange) *protocol.Error {
	if secret := s.runtime.OriginSecret; secret != "" {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get(route.OriginSecretHeader)), []byte(secret)) != 1 {
			return newHTTPError(http.StatusForbidden, "this address is private; use the app's connector URL")
		}
		// Handlers can log the headers. The secret is also the gateway's API key.
		r.Header.Del(route.OriginSecretHeader)
		r.Header.Del("X-Api-Key")
		x.origin = formatOrigin(r.Header.Get(route.PublicHostHeader))
		x.ClientIP = r.Header.Get(route.ClientIPHeader)
		return nil
	}
	x.ClientIP = netutil.Hostname(r.RemoteAddr)
	origin := formatOrigin(r.Host)
	listenAddress, hasListener := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
	isLoopbackListener := hasListener && netutil.IsLoopback(listenAddress.String())
	switch {
	case strings.TrimSuffix(s.options.Access.Audience, "/") == origin+route.Endpoint:
		x.origin = origin
	case slices.Contains(s.options.Origins, origin):
		// A listed origin may belong to another service, whose tokens must not be accepted here.
		if !s.options.Access.UsesIssuer() {
			x.origin = origin
		}
	case !hasListener, isLoopbackListener && netutil.IsLoopback(r.Host): // without a listener, a gateway set the Host
		x.origin = origin
	case isLoopbackListener: // DNS rebinding
		return newHTTPError(http.StatusForbidden, "the Host "+protocol.Excerpt(r.Host)+" is not this server's; if a proxy sends it, add it to Options.Origins")
	}
	return nil
}

// checkOrigin rejects a browser request from an unlisted origin, and sets the CORS headers for any other.
func (s *Server) checkOrigin(w http.ResponseWriter, r *http.Request, x *exchange) *protocol.Error {
	origin := r.Header.Get("Origin")
	if origin == "" {
		return nil
	}
	if origin != x.origin && !slices.Contains(s.options.Origins, origin) && !isSameLoopbackPort(origin, x.origin) {
		return newHTTPError(http.StatusForbidden, "pages at "+protocol.Excerpt(origin)+" may not call this server; to allow them, add the origin to Options.Origins")
	}
	w.Header().Set("Access-Control-Allow-Origin", origin)
	w.Header().Set("Access-Control-Expose-Headers", "WWW-Authenticate")
	w.Header().Add("Vary", "Origin")
	return nil
}

func isPreflight(r *http.Request) bool {
	return r.Method == http.MethodOptions && r.Header.Get("Access-Control-Request-Method") != ""
}

func writePreflight(w http.ResponseWriter, r *http.Request, x *exchange) {
	// GET and DELETE are allowed so that a client can read their status, 405.
	w.Header().Set("Access-Control-Allow-Methods", "POST, GET, DELETE")
	// Tools define their own Mcp-Param headers, and "*" does not cover Authorization.
	w.Header().Set("Access-Control-Allow-Headers", strings.Join(r.Header.Values("Access-Control-Request-Headers"), ","))
	w.Header().Set("Access-Control-Max-Age", "7200") // Chromium's maximum
	x.record.Method = "preflight"
	x.record.Status = http.StatusNoContent
	w.WriteHeader(http.StatusNoContent)
}

// isSameLoopbackPort treats localhost and 127.0.0.1 as one origin.
func isSameLoopbackPort(firstOrigin, secondOrigin string) bool {
	first, firstErr := url.Parse(firstOrigin)
	second, secondErr := url.Parse(secondOrigin)
	return firstErr == nil && secondErr == nil && netutil.IsLoopback(first.Host) && netutil.IsLoopback(second.Host) && first.Port() == second.Port()
}

func formatOrigin(host string) string {
	switch {
	case host == "":
		return ""
	case netutil.IsLoopback(host):
		return "http://" + host
	}
	return "https://" + strings.ToLower(host)
}

// Origin returns the app's public origin, such as "https://mcp.example.com". It is empty over stdio, and
// where the Host header cannot be trusted.
func (c *Call) Origin() string { return c.origin }
