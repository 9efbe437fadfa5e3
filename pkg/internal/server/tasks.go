package server

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/oriel/oriel/pkg/internal/contract/logrecord"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/jobs"
)

// jobPollInterval is how often a client should poll a job.
const jobPollInterval = time.Second

func (c *Call) supportsTasks() bool {
	return c.Params.Meta.Capabilities.HasExtension(protocol.TasksExtension)
}

// startJob is the handler of a long-running tool in the request that calls it.
func (c *Call) startJob(ctx context.Context) (protocol.Result, error) {
	meta := c.Params.Meta
	if !c.supportsTasks() {
		meta.Capabilities = new(protocol.Capabilities) // only tasks/update can deliver a response to a job
	}
	state, _ := c.Elicitation.Outcome()
	var trace protocol.TraceContext
	if c.isTraced() {
		trace = c.Server.tracer.Inject(ctx)
	}
	job, err := c.createOrJoinJob(ctx, jobs.Call{
		Tool: c.Tool.Name, Arguments: c.Params.Arguments, Version: c.Version, Meta: meta,
		User: c.User, Identity: c.getIdentity(), ClientIP: c.ClientIP, Origin: c.origin, State: state,
		RawMeta: c.RawMeta(), ClientName: c.ClientName(), Trace: trace,
	})
	if err == nil {
		c.jobID.Store(&job.ID)
	}
	switch {
	case errors.As(err, new(jobs.LimitError)):
		return protocol.Result{}, err
	case err != nil:
		return protocol.Result{}, fmt.Errorf("the job could not be stored: %w; call the tool again", err)
	case c.supportsTasks():
		return protocol.Result{Type: "task", Fields: encodeTaskFields(job)}, nil
	}
	return newJobResult(job), nil
}

type jobIDKey struct{}

// RunJob runs a stored job as the caller that created it.
func (s *Server) RunJob(ctx context.Context, id string) error {
	ctx = context.WithValue(ctx, jobIDKey{}, id)
	return s.openJobs().RunJob(ctx, id, func(ctx context.Context, stored jobs.Call, report func(jobs.Progress)) jobs.Outcome {
		x := newExchange(ctx, route.Tools)
		x.User = stored.User
		x.ClientIP = stored.ClientIP
		x.origin = stored.Origin
		x.clientName = stored.ClientName
		x.jobID.Store(&id)
		x.record.Method = logrecord.JobMethod
		x.storedIdentity = stored.Identity
		defer s.logRequest(ctx, x)
		call := &Call{Server: s, exchange: x, Version: stored.Version, saveProgress: report, Request: &protocol.Request{
			Method: "tools/call", StoredMeta: stored.RawMeta,
			Params: protocol.Params{Name: stored.Tool, Arguments: stored.Arguments, Meta: stored.Meta},
		}}
		call.Elicitation.Previous = stored.State
		call.JobTrace = stored.Trace
		if call.isTraced() {
			var endTrace func()
			ctx, endTrace = call.startTrace(ctx)
			defer endTrace()
		}
		result, err := s.callTool(ctx, call)
		if err != nil {
			x.record.Code = err.Code
			return jobs.Outcome{Error: err}
		}
		if result.Type == inputRequired {
			_, pending := call.Elicitation.Outcome()
			return jobs.Outcome{InputRequests: pending}
		}
		x.record.ToolError = result.IsError()
		return jobs.Outcome{Result: &result}
	})
}

// newJobResult reports a job's status to a client without the Tasks extension.
func newJobResult(job *jobs.Job) protocol.Result {
	switch job.Status {
	case jobs.Completed:
		return *job.Outcome.Result
	case jobs.Failed:
		return protocol.ErrorResult("The job failed: " + job.Outcome.Error.Message)
	case jobs.Cancelled:
		result := protocol.ErrorResult("The job was cancelled.")
		result.Meta = result.Meta.With(protocol.CancelledKey, protocol.MustMarshal(true))
		return result
	}
	handle := protocol.MustMarshal(struct {
		ID     string      `json:"id"`
		Status jobs.Status `json:"status"`
		PollMs int64       `json:"pollMs"`
		jobs.Progress
	}{job.ID, job.Status, jobPollInterval.Milliseconds(), job.Progress})
	text := fmt.Sprintf(`%s is running as a job: %s. Do not call it again. For its result, call %s with {"id":%q,"wait":20}.`,
		job.Call.Tool, handle, protocol.JobStatusTool, job.ID)
	result := protocol.TextResult(text)
	result.Fields = result.Fields.With("structuredContent", protocol.PrependText(protocol.Object{{Name: "job", Value: handle}}.Encode(), text))
	result.Meta = result.Meta.With(protocol.JobKey, handle)
	return result
}

// handleTaskMethod serves the Tasks extension's three methods.
func (s *Server) handleTaskMethod(ctx context.Context, call *Call) (protocol.Result, *protocol.Error) {
	if !s.hasJobs() {
		return protocol.Result{}, call.newMethodNotFoundError()
	}
	if !call.supportsTasks() {
		return protocol.Result{}, newMissingCapabilityError(protocol.TasksExtension, map[string]any{"extensions": map[string]struct{}{protocol.TasksExtension: {}}})
	}
	var result protocol.Result
	var err error
	switch id := call.Params.TaskID; call.Method {
	case "tasks/update":
		err = call.openJobs().AddResponses(ctx, id, call.User, call.Params.InputResponses)
	case "tasks/cancel":
		err = call.openJobs().Cancel(ctx, id, call.User)
	default:
		var job *jobs.Job
		job, err = call.openJobs().Get(ctx, id, call.User)
		if err == nil {
			result.Fields = encodeTaskFields(job)
		}
	}
	if errors.Is(err, jobs.ErrUnknown) {
		return result, protocol.Errorf(protocol.CodeInvalidParams, "params.taskId: %v", err)
	}
	return result, asRPCError(err)
}

func encodeTaskFields(job *jobs.Job) protocol.Object {
	fields := protocol.Object{
		{Name: "taskId", Value: protocol.Quote(job.ID)},
		{Name: "status", Value: protocol.Quote(string(job.Status))},
		{Name: "createdAt", Value: protocol.MustMarshal(job.CreatedAt)},
		{Name: "lastUpdatedAt", Value: protocol.MustMarshal(job.UpdatedAt)},
		{Name: "ttlMs", Value: protocol.MustMarshal(jobs.TTL.Milliseconds())},
		{Name: "pollIntervalMs", Value: protocol.MustMarshal(jobPollInterval.Milliseconds())},
	}
	switch job.Status {
	case jobs.Completed:
		return fields.With("result", job.Outcome.Result.Object(protocol.Modern).Encode())
	case jobs.Failed:
		return fields.With("error", protocol.MustMarshal(job.Outcome.Error))
	case jobs.InputRequired:
		return fields.With("inputRequests", protocol.MustMarshal(job.Outcome.InputRequests))
	case jobs.Working:
		if job.Progress.Message != "" {
			return fields.With("statusMessage", protocol.Quote(job.Progress.Message))
		}
	}
	return fields
}

// JobID returns the ID of the job that the call is running, or that it has created or joined.
func (c *Call) JobID() string { return loadString(&c.jobID) }
