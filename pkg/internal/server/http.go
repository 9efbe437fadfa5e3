package server

import (
	"bytes"
	"context"
	"io"
	"mime"
	"net/http"
	"strings"
	"sync"

	"github.com/oriel/oriel/pkg/internal/contract/logrecord"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/protocol"
)

var responseBuffers = sync.Pool{New: func() any { return new([]byte) }}

// Serve serves one HTTP request. If group is not empty, it serves only that group's methods.
func (s *Server) Serve(w http.ResponseWriter, r *http.Request, group route.Group) {
	if s.isRouteRequest(r) {
		s.ServeRoute(w, r)
		return
	}
	s.startOnce.Do(s.start)
	x := newExchange(r.Context(), group)
	x.Header = r.Header
	defer s.logRequest(r.Context(), x)

	rejection := s.resolveOrigin(r, x)
	if rejection == nil && (strings.HasPrefix(r.URL.Path, route.WellKnownPath+"/") || r.URL.Path == route.RegisterPath) {
		s.serveDiscovery(w, r, x)
		return
	}
	if rejection == nil {
		rejection = s.checkOrigin(w, r, x)
	}
	if rejection == nil && isPreflight(r) {
		writePreflight(w, r, x)
		return
	}
	var body []byte
	if rejection == nil {
		body, rejection = s.validateRequest(r, x)
	}
	if rejection != nil {
		writeResponse(w, x, x.appendError(nil, nil, rejection))
		return
	}

	if strings.Contains(strings.Join(r.Header["Accept"], ","), eventStreamType) {
		x.stream = &eventStream{w: w}
	}
	buffer := responseBuffers.Get().(*[]byte)
	defer responseBuffers.Put(buffer)
	*buffer = s.handleBody(r.Context(), x, body, (*buffer)[:0])
	if x.stream == nil || !x.stream.finish(*buffer) {
		writeResponse(w, x, *buffer)
	}
}

// serveDiscovery serves the OAuth documents, which are public and so allow every origin.
func (s *Server) serveDiscovery(w http.ResponseWriter, r *http.Request, x *exchange) {
	w.Header().Set("Access-Control-Allow-Origin", "*")
	if isPreflight(r) {
		writePreflight(w, r, x)
		return
	}
	if r.URL.Path == verificationPath && s.options.VerificationToken != "" {
		s.serveVerificationToken(w, x)
		return
	}
	status, document, err := s.authorizer.Discover(r, x.origin)
	if err != nil {
		status = http.StatusServiceUnavailable
		document = map[string]string{"error": "temporarily_unavailable", "error_description": x.sanitizeError(err).Error()}
		x.record.Outcome = logrecord.InternalError
	}
	x.record.Method = "discovery"
	x.record.Status = status
	writeJSON(w, status, protocol.MustMarshal(document), nil)
}

// Reject responds with 400 to an event that could not be decoded as a request, and logs it.
func (s *Server) Reject(ctx context.Context, w http.ResponseWriter, group route.Group, message string) {
	x := newExchange(ctx, group)
	defer s.logRequest(ctx, x)
	writeResponse(w, x, x.appendError(nil, nil, newHTTPError(http.StatusBadRequest, message)))
}

// validateRequest authenticates the request and validates its headers, then reads the body.
func (s *Server) validateRequest(r *http.Request, x *exchange) ([]byte, *protocol.Error) {
	if r.Method != http.MethodPost {
		return nil, newHTTPError(http.StatusMethodNotAllowed, "this server is stateless and has no stream to open or session to end; use POST")
	}
	if rejection := s.authenticate(r, x); rejection != nil {
		return nil, rejection
	}
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != "application/json" {
		return nil, newHTTPError(http.StatusUnsupportedMediaType, "the body must be JSON; send Content-Type: application/json")
	}
	return readBody(r)
}

// authenticate sets x.User, which stays nil for an anonymous caller.
func (s *Server) authenticate(r *http.Request, x *exchange) (rejection *protocol.Error) {
	x.User = userFromContext(r.Context())
	if x.User == nil {
		x.User, rejection = s.authorizer.Authenticate(r.Context(), r.Header.Get("Authorization"), x.origin)
	}
	return rejection
}

// readBody returns a copy of the body, since a handler that times out can outlive the event's buffer.
func readBody(r *http.Request) ([]byte, *protocol.Error) {
	if r.ContentLength > protocol.MaxBodyBytes {
		return nil, newBodyTooLargeError()
	}
	body := bytes.NewBuffer(make([]byte, 0, max(r.ContentLength, 0)+bytes.MinRead))
	if _, err := body.ReadFrom(io.LimitReader(r.Body, protocol.MaxBodyBytes+1)); err != nil {
		return nil, newHTTPError(http.StatusBadRequest, "the body could not be read: "+err.Error())
	}
	if body.Len() > protocol.MaxBodyBytes {
		return nil, newBodyTooLargeError()
	}
	return body.Bytes(), nil
}

func writeResponse(w http.ResponseWriter, x *exchange, response []byte) {
	if len(response) == 0 {
		x.record.Status = http.StatusAccepted
		w.WriteHeader(http.StatusAccepted)
		return
	}
	if x.challenge != "" {
		w.Header().Set("WWW-Authenticate", x.challenge)
	}
	if x.record.Status == http.StatusMethodNotAllowed {
		w.Header().Set("Allow", http.MethodPost)
	}
	writeJSON(w, x.record.Status, response, x.constant)
}

// writeJSON writes body, which may contain constant.
func writeJSON(w http.ResponseWriter, status int, body []byte, constant *protocol.Constant) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	if writer, ok := w.(protocol.ConstantWriter); ok && constant != nil {
		if before, after, found := constant.Cut(body); found {
			_, _ = w.Write(before) //nolint:gosec // as below
			writer.WriteConstant(constant)
			body = after
		}
	}
	_, _ = w.Write(body) //nolint:gosec // the Content-Type is JSON; a write fails only if the client has disconnected
}

func newHTTPError(status int, message string) *protocol.Error {
	return &protocol.Error{Code: protocol.CodeInvalidRequest, Message: message, Status: status}
}

func newBodyTooLargeError() *protocol.Error {
	return newHTTPError(http.StatusRequestEntityTooLarge, "the body is over the limit of 4 MiB; send less, or pass a link to the data")
}
