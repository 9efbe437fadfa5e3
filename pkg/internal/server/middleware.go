package server

import (
	"context"
	"errors"
	"slices"

	"github.com/oriel/oriel/pkg/internal/contract/logrecord"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/elicitation"
)

// Middleware wraps each of the app's handlers.
type Middleware struct {
	Run func(ctx context.Context, next Handler) error
	// RunsForInvalidArguments also runs it for a request that failed validation, around a handler that returns that error.
	RunsForInvalidArguments bool
}

// Use adds middleware inside the existing middleware.
func (s *Server) Use(middleware Middleware) error {
	if s.started.Load() {
		return errStarted
	}
	s.middleware = append(s.middleware, middleware)
	return nil
}

// selectMiddleware returns the middleware that applies to the call.
func (c *Call) selectMiddleware() []Middleware {
	switch {
	case c.Route != nil:
		return nil
	case c.hasInvalidArguments:
		return slices.DeleteFunc(slices.Clone(c.Server.middleware), func(middleware Middleware) bool { return !middleware.RunsForInvalidArguments })
	}
	return c.Server.middleware
}

func applyMiddleware(ctx context.Context, middleware []Middleware, handler Handler) (protocol.Result, error) {
	if len(middleware) == 0 {
		return handler(ctx)
	}
	var result protocol.Result
	err := middleware[0].Run(ctx, func(ctx context.Context) (_ protocol.Result, err error) {
		result, err = applyMiddleware(ctx, middleware[1:], handler)
		return result, err
	})
	if err == nil && result.Fields == nil {
		err = errors.New("middleware returned neither a result nor an error; it must return what next returns, or an error of its own")
	}
	return result, err
}

// invalidArgumentsError quotes the caller's values, so it is never logged.
type invalidArgumentsError struct{ message string }

func (e *invalidArgumentsError) Error() string { return e.message }

// rejectArguments passes a validation error through the middleware. It returns an *invalidArgumentsError, or the
// error that the middleware replaced it with.
func (c *Call) rejectArguments(ctx context.Context, validationErr error) error {
	err := &invalidArgumentsError{"Invalid arguments for " + c.Definition.Name + ": " + validationErr.Error()}
	c.hasInvalidArguments = true
	if len(c.selectMiddleware()) == 0 {
		return c.sanitizeError(err)
	}
	_, finalErr := c.Server.runHandler(ctx, c, func(context.Context) (protocol.Result, error) { return protocol.Result{}, err })
	if errors.Is(finalErr, elicitation.ErrPending) {
		return c.sanitizeError(err) // no response could make the arguments valid
	}
	return finalErr
}

// ClassifyResult returns the outcome that a request has if its middleware returns err unchanged.
func ClassifyResult(ctx context.Context, result protocol.Result, err error) logrecord.Outcome {
	rpcError, isRPCError := errors.AsType[*protocol.Error](err)
	switch {
	case err == nil && result.IsError():
		return logrecord.HandlerError
	case err == nil:
		return logrecord.Success
	case errors.Is(ctx.Err(), context.Canceled):
		return logrecord.Cancelled
	case ctx.Err() != nil:
		return logrecord.Timeout
	case isRPCError && rpcError.Challenge != "":
		return logrecord.Rejected
	}
	var scratch exchange
	_ = scratch.sanitizeError(err) // only the outcome is needed
	return scratch.record.Outcome
}
