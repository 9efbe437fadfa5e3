// Package logrecord defines the JSON line that a function logs for each request.
package logrecord

import "encoding/json/jsontext"

// Outcome classifies how a request ended.
type Outcome string

// The outcomes of a request.
const (
	Success Outcome = "success"
	// Rejected is a protocol, authentication or authorization error of the caller's.
	Rejected         Outcome = "rejected"
	InvalidArguments Outcome = "invalid_arguments"
	// HandlerError is an error that the app wrote for the model.
	HandlerError       Outcome = "handler_error"
	PendingElicitation Outcome = "pending_elicitation"
	Cancelled          Outcome = "cancelled"
	InternalError      Outcome = "internal_error"
	Panic              Outcome = "panic"
	Timeout            Outcome = "timeout"
)

// IsServerError reports whether the app, and not its caller, needs a fix.
func (o Outcome) IsServerError() bool { return o == InternalError || o == Panic || o == Timeout }

// Record contains no arguments, results or tokens, except what an error's text
// quotes. The capitalized JSON names are CloudWatch metrics and their dimensions.
type Record struct {
	Level     string `json:"level"`
	RequestID string `json:"requestId,omitempty"`
	JobID     string `json:"jobId,omitempty"`
	TraceID   string `json:"traceId,omitempty"`
	Function  string `json:"function"`
	Method    string
	Tool      string  `json:",omitempty"`
	Protocol  string  `json:"protocol,omitempty"`
	Status    int     `json:"status"`
	Outcome   Outcome `json:"outcome"`
	Code      int     `json:"code,omitzero"`
	ToolError bool    `json:"toolError,omitzero"`
	// Error is the text of a HandlerError.
	Error string `json:"error,omitempty"`
	// ServerError is the whole text of a server error.
	ServerError string     `json:"fault,omitempty"`
	ViewError   *ViewError `json:"viewError,omitzero"`
	// View and Host repeat those of ViewError, since a dimension must be a top-level member.
	View, Host string `json:",omitempty"`

	Milliseconds            float64
	Calls, Errors, Fallback int

	InvalidArguments, HandlerErrors, InternalErrors, Panics, Timeouts, FailedJobs, ViewErrors int `json:",omitzero"`

	Metrics jsontext.Value `json:"_aws,omitzero"`
}
