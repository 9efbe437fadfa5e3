package oriel

import (
	"context"

	"github.com/oriel/oriel/pkg/internal/contract/logrecord"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server"
)

// Middleware wraps each tool call, resource read, prompt and completion, after authorization and
// argument validation. To reject a request, it returns an error without calling next. For a
// long-running tool it runs twice: when the job is stored, and around the handler in the worker.
type Middleware func(ctx context.Context, request Request, next func(context.Context) error) error

// Use adds middleware. The first one added is the outermost.
func (a *App) Use(middleware Middleware) {
	must("middleware", checkHandler(middleware == nil))
	must("middleware", server.Of(a).Use(server.Middleware{Run: func(ctx context.Context, next server.Handler) error {
		return middleware(ctx, RequestIn(ctx), func(ctx context.Context) error {
			_, err := next(ctx)
			return err
		})
	}}))
}

// Interceptor is [Middleware] that receives the response. It also runs for a request with invalid
// arguments, for which next returns the validation error and calls no handler.
type Interceptor func(ctx context.Context, request Request, next func(context.Context) (Response, error)) error

// Intercept adds an interceptor, in the same chain as [App.Use].
func (a *App) Intercept(interceptor Interceptor) {
	must("interceptor", checkHandler(interceptor == nil))
	must("interceptor", server.Of(a).Use(server.Middleware{RunsForInvalidArguments: true, Run: func(ctx context.Context, next server.Handler) error {
		call := server.CallFromContext(ctx)
		return interceptor(ctx, RequestIn(ctx), func(ctx context.Context) (Response, error) {
			result, err := next(ctx)
			response := Response{Outcome: Outcome(server.ClassifyResult(ctx, result, err)), JobID: call.JobID(), version: call.Version}
			if err == nil {
				response.result = result
			}
			return response, err
		})
	}}))
}

// Response describes how a handler ended.
type Response struct {
	Outcome Outcome
	// JobID is that of the job that the call created, joined or ran as.
	JobID string

	result  protocol.Result
	version string
}

// JSON encodes the MCP result, such as {"content":[...],"structuredContent":{...}}. It returns nil after an error.
func (r Response) JSON() []byte {
	if r.result.Fields == nil {
		return nil
	}
	return r.result.Object(r.version).Encode()
}

// Outcome classifies a [Response]. Its values are those of "outcome" in the log.
type Outcome string

// The outcomes of a handler. A panic has none, since it propagates through the middleware.
const (
	OutcomeSuccess = Outcome(logrecord.Success)
	// OutcomePending is not a failure: the handler is waiting for the user's response to [Ask].
	OutcomePending          = Outcome(logrecord.PendingElicitation)
	OutcomeInvalidArguments = Outcome(logrecord.InvalidArguments)
	// OutcomeRejected means that the handler needs a user, and the caller has not signed in.
	OutcomeRejected = Outcome(logrecord.Rejected)
	// OutcomeHandlerError is an error that the app wrote for the model.
	OutcomeHandlerError = Outcome(logrecord.HandlerError)
	// OutcomeInternalError is an error with a cause of a library's type.
	OutcomeInternalError = Outcome(logrecord.InternalError)
	OutcomeTimeout       = Outcome(logrecord.Timeout)
	OutcomeCancelled     = Outcome(logrecord.Cancelled)
)
