package server

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/oriel/oriel/pkg/internal/contract/logrecord"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/jobs"
)

// Record is a request's log entry. It contains no caller-supplied values, except in error text.
type Record struct {
	Start   time.Time
	Method  string
	Tool    string
	Version string
	Status  int
	// Fallback is true for a request on the fallback route.
	Fallback bool
	// Code is the JSON-RPC error code, and ToolError is the result's isError.
	Code      int
	ToolError bool
	Outcome   logrecord.Outcome
	// RequestID is set by [WithRequestID], or generated on first use.
	RequestID      string
	JobID, TraceID string
	ViewError      *logrecord.ViewError
	// Error is the text of a handler's own error, and ServerError the whole text of a server error.
	Error, ServerError string
}

// inferOutcome classifies a request in which no handler returned an error.
func (r *Record) inferOutcome() logrecord.Outcome {
	switch {
	case r.Code == protocol.CodeInternal, r.Status >= http.StatusInternalServerError:
		return logrecord.InternalError
	case r.Code != 0, r.Status >= http.StatusBadRequest:
		return logrecord.Rejected
	case r.ToolError:
		return logrecord.HandlerError
	}
	return logrecord.Success
}

// snapshotRecord returns the log entry as it is now, with the fields that handlers set.
func (x *exchange) snapshotRecord() *Record {
	record := x.record
	record.Outcome = cmp.Or(record.Outcome, record.inferOutcome())
	record.RequestID = loadString(&x.requestID)
	record.JobID = loadString(&x.jobID)
	record.ViewError = x.viewError.Load()
	return &record
}

func (s *Server) logRequest(ctx context.Context, x *exchange) {
	if s.runtime.Log != nil {
		s.runtime.Log(ctx, x.snapshotRecord())
		return
	}
	if x.record.ServerError != "" {
		slog.ErrorContext(ctx, x.record.ServerError, "requestId", x.RequestID(), "method", x.record.Method, "tool", x.record.Tool)
	}
	if viewError := x.viewError.Load(); viewError != nil {
		slog.WarnContext(ctx, viewError.String())
	}
}

// logAbandonedJob writes the record of a job that no worker finished.
func (s *Server) logAbandonedJob(ctx context.Context, job *jobs.Job) {
	x := newExchange(ctx, route.Tools)
	x.jobID.Store(&job.ID)
	x.record.Start = job.QueuedAt
	x.record.Method = logrecord.JobMethod
	x.record.Tool = job.Call.Tool
	x.record.Outcome = logrecord.InternalError
	x.record.ServerError = job.Outcome.Error.Message
	s.logRequest(ctx, x)
}
