package server

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/protocol"
)

// Route is an HTTP route of the app's, or a built-in one under route.BuiltinPrefix.
type Route struct {
	declaration.Route
	// Handler's request context has a [Call].
	Handler http.Handler
}

// AddRoute adds a route. It does not check for reserved paths; see route.ValidatePattern.
func (s *Server) AddRoute(entry *Route) (err error) {
	if err := addEntry(s, &s.routes, entry.Pattern, entry); err != nil {
		return err
	}
	if s.routeMux == nil {
		s.routeMux = http.NewServeMux()
	}
	defer func() {
		if value := recover(); value != nil { // ServeMux reports an invalid or conflicting pattern by panicking
			err = fmt.Errorf("%v", value)
		}
	}()
	s.routeMux.HandleFunc(entry.Pattern, func(w http.ResponseWriter, r *http.Request) {
		s.runRoute(w, r, entry)
	})
	return nil
}

// isRouteRequest reports whether some route serves the path of r, with any method.
func (s *Server) isRouteRequest(r *http.Request) bool {
	if s.routeMux == nil || r.URL.Path == route.Endpoint || strings.HasPrefix(r.URL.Path, route.Endpoint+"/") {
		return false
	}
	for _, method := range route.HTTPMethods() {
		if _, pattern := s.routeMux.Handler(&http.Request{Method: method, URL: r.URL}); pattern != "" {
			return true
		}
	}
	return false
}

// ServeRoute serves a request for an HTTP route. It calls w.Write at most once.
func (s *Server) ServeRoute(w http.ResponseWriter, r *http.Request) {
	s.startOnce.Do(s.start)
	x := newExchange(r.Context(), route.Tools)
	x.record.Method = "http"
	defer s.logRequest(r.Context(), x)
	call := &Call{Request: new(protocol.Request), exchange: x, Server: s}
	r = r.Clone(context.WithValue(r.Context(), callKey{}, call))
	x.Header = r.Header
	if call.isTraced() {
		ctx, endTrace := call.startTrace(r.Context())
		defer endTrace()
		r = r.WithContext(ctx)
	}

	response := newRouteResponse()
	if rejection := s.resolveOrigin(r, x); rejection != nil {
		writeRouteError(response, x, rejection)
	} else if s.routeMux == nil {
		http.NotFound(response, r)
	} else {
		restoreViewerRequest(r, x)
		s.routeMux.ServeHTTP(response, r)
	}
	x.record.Status = cmp.Or(response.status, http.StatusOK)
	if response.header["Content-Type"] == nil && response.body.Len() > 0 {
		// API Gateway's default is application/json.
		response.header.Set("Content-Type", http.DetectContentType(response.body.Bytes()))
	}
	response.header.Set("X-Content-Type-Options", "nosniff")
	response.copyTo(w)
}

// restoreViewerRequest reverts the edge's changes to r.
func restoreViewerRequest(r *http.Request, x *exchange) {
	if origin, err := url.Parse(x.origin); err == nil && origin.Host != "" {
		r.Host = origin.Host
	}
	r.RemoteAddr = net.JoinHostPort(x.ClientIP, "0")
	if apiKeys := r.Header[route.APIKeyHeader]; apiKeys != nil {
		r.Header["X-Api-Key"] = apiKeys
	}
	for _, name := range []string{route.APIKeyHeader, route.PathHeader, route.PublicHostHeader, route.ClientIPHeader} {
		r.Header.Del(name)
	}
}

func (s *Server) runRoute(w http.ResponseWriter, r *http.Request, entry *Route) {
	call := CallFromContext(r.Context())
	call.Route = entry
	call.Definition = entry.Definition()
	call.Method = entry.Pattern
	call.record.Tool = entry.Pattern
	if rejection := s.authorizeRoute(r, call); rejection != nil {
		writeRouteError(w, call.exchange, rejection)
		return
	}
	body, rejection := readBody(r)
	if rejection != nil {
		writeRouteError(w, call.exchange, rejection)
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))

	ctx, cancel := context.WithTimeout(r.Context(), route.BufferedTimeout-time.Second) // as in a function
	defer cancel()
	response := newRouteResponse()
	_, err := s.runHandler(ctx, call, func(ctx context.Context) (protocol.Result, error) {
		entry.Handler.ServeHTTP(response, r.WithContext(ctx))
		return protocol.Result{}, response.err
	})
	switch {
	case errors.Is(err, errTimeout):
		writeRouteError(w, call.exchange, newHTTPError(http.StatusGatewayTimeout, err.Error()))
	case errors.Is(err, errRouteResponseTooLarge):
		writeRouteError(w, call.exchange, &protocol.Error{Status: http.StatusInternalServerError, Cause: errRouteResponseTooLarge})
	case err != nil:
		writeRouteError(w, call.exchange, newHTTPError(http.StatusInternalServerError, asRPCError(err).Message))
	default:
		response.copyTo(w)
	}
}

// authorizeRoute sets the user of a route that is not public. Unlike a tool, it has no anonymous callers.
func (s *Server) authorizeRoute(r *http.Request, call *Call) *protocol.Error {
	if call.Route.Public {
		return nil
	}
	if rejection := s.authenticate(r, call.exchange); rejection != nil {
		return rejection
	}
	if call.User == nil && s.options.Access.Anonymous && len(call.Route.Scopes) == 0 {
		return s.authorizer.RequireSignIn(call.origin)
	}
	return s.authorizer.Authorize(call.User, call.Route.Scopes, call.origin)
}

func writeRouteError(w http.ResponseWriter, x *exchange, rejection *protocol.Error) {
	x.appendError(nil, nil, rejection) // records and sanitizes rejection
	if rejection.Challenge != "" {
		w.Header().Set("WWW-Authenticate", rejection.Challenge)
	}
	http.Error(w, rejection.Message, rejection.Status)
}
