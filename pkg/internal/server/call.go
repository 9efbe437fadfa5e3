package server

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/logrecord"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/elicitation"
	"github.com/oriel/oriel/pkg/internal/server/jobs"
	"github.com/oriel/oriel/pkg/internal/server/liveoutput"
)

// keepAliveInterval is well under CloudFront's 30 s origin read timeout.
const keepAliveInterval = 10 * time.Second

// Call is the state of one JSON-RPC request.
type Call struct {
	*protocol.Request
	*exchange
	Server  *Server
	Version string
	// Tool is set for tools/call.
	Tool *Tool
	// Definition declares what the running handler may access.
	Definition declaration.Handler
	// Route is set for a request to an HTTP route, whose pattern is the Method.
	Route *Route
	// Elicitation contains this round's elicitation requests and responses.
	Elicitation elicitation.Round
	// JobTrace is set in a job, to the trace context of the request that created it.
	JobTrace protocol.TraceContext

	traceID             string
	hasInvalidArguments bool
	strictHeaders       bool
	progressLimiter     rate.Sometimes
	notifiedBytes       atomic.Int64
	progressMutex       sync.Mutex
	// lastProgress is nil until the first progress notification.
	lastProgress      *float64
	live              *liveoutput.Writer
	hasUndeclaredEmit atomic.Bool
	connectionState   connectionState
	// saveProgress stores progress. It is set only in a job.
	saveProgress func(jobs.Progress)
}

type callKey struct{}

// CallFromContext returns the call of a handler's context, or nil.
func CallFromContext(ctx context.Context) *Call {
	call, _ := ctx.Value(callKey{}).(*Call)
	return call
}

// Handler is an app's handler, bound to its decoded arguments.
type Handler func(ctx context.Context) (protocol.Result, error)

var errTimeout = errors.New("out of time")

// handlerOutcome is what a handler's goroutine returns.
type handlerOutcome struct {
	result protocol.Result
	err    error
	// panicDescription is set if the handler panicked or called runtime.Goexit.
	panicDescription string
}

// runHandler calls handler inside the middleware. The handler runs in its own goroutine, so the client gets a
// response by the deadline even if it never returns.
func (s *Server) runHandler(ctx context.Context, call *Call, handler Handler) (protocol.Result, error) {
	middleware := call.selectMiddleware()
	outcomes := make(chan handlerOutcome, 1)
	go func() {
		var outcome handlerOutcome
		hasReturned := false
		defer func() {
			if !hasReturned {
				outcome.panicDescription = s.describePanic(recover())
			}
			outcomes <- outcome
		}()
		outcome.result, outcome.err = applyMiddleware(context.WithValue(ctx, callKey{}, call), middleware, call.withSpan(handler))
		if outcome.err != nil {
			_ = outcome.err.Error() // a nil pointer in an error interface panics here, in the handler's goroutine
		}
		hasReturned = true
	}()
	ticker := time.NewTicker(keepAliveInterval)
	defer ticker.Stop()
	for {
		select {
		case outcome := <-outcomes:
			if outcome.panicDescription != "" {
				return protocol.Result{}, call.recordPanic(outcome.panicDescription)
			}
			if outcome.err == nil && outcome.result.IsError() {
				return redactErrorResult(outcome.result), nil
			}
			if outcome.err == nil || ctx.Err() == nil {
				return outcome.result, call.sanitizeError(outcome.err)
			}
		case <-ticker.C:
			if call.stream != nil {
				call.stream.send(nil)
			}
			continue
		case <-ctx.Done():
		}
		if errors.Is(ctx.Err(), context.Canceled) {
			call.record.Outcome = logrecord.Cancelled
			return protocol.Result{}, protocol.Errorf(protocol.CodeInternal, "the request was cancelled")
		}
		call.record.Outcome = logrecord.Timeout
		call.record.ServerError = errTimeout.Error()
		return protocol.Result{}, sanitizedError{fmt.Sprintf("%v after %.0f s", errTimeout, time.Since(call.record.Start).Seconds()), errTimeout}
	}
}
