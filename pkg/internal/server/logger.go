package server

import (
	"context"
	"crypto/rand"
	"log/slog"
	"sync/atomic"

	"github.com/oriel/oriel/pkg/internal/contract/logrecord"
)

// Logger returns the app's logger, with no request's fields.
func (s *Server) Logger() *slog.Logger {
	if s.runtime.Logger == nil {
		return slog.Default()
	}
	return s.runtime.Logger
}

// Logger returns a logger with the fields that identify the request, named as in [logrecord.Record].
func (c *Call) Logger() *slog.Logger {
	method := c.Method
	tool := ""
	switch {
	case c.Route != nil:
		method = "http"
		tool = c.Route.Pattern
	case c.saveProgress != nil:
		method = logrecord.JobMethod
		tool = c.Tool.Name
	case c.Tool != nil:
		tool = c.Tool.Name
	}
	var attributes []any
	for _, field := range [][2]string{{"requestId", c.RequestID()}, {"Method", method}, {"Tool", tool}, {"jobId", c.JobID()}, {"traceId", c.traceID}} {
		if field[1] != "" {
			attributes = append(attributes, field[0], field[1])
		}
	}
	return c.Server.Logger().With(attributes...)
}

// RequestID returns the ID that [WithRequestID] set, or else generates one. A handler's goroutine may call it.
func (x *exchange) RequestID() string {
	if x.requestID.Load() == nil {
		x.requestID.CompareAndSwap(nil, new(rand.Text()))
	}
	return *x.requestID.Load()
}

func loadString(pointer *atomic.Pointer[string]) string {
	if value := pointer.Load(); value != nil {
		return *value
	}
	return ""
}

type requestIDKey struct{}

// WithRequestID sets the ID that the log and error messages use for a request.
func WithRequestID(ctx context.Context, requestID string) context.Context {
	return context.WithValue(ctx, requestIDKey{}, &requestID)
}
