package server

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/oriel/oriel/pkg/internal/contract/logrecord"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/elicitation"
	"github.com/oriel/oriel/pkg/internal/server/redact"
)

// MissingSecretError matches [ErrNotFound] inside a handler, which may treat a
// secret as optional. The dispatcher reports it as an internal error.
type MissingSecretError struct{ Name string }

func (e *MissingSecretError) Error() string {
	return fmt.Sprintf("secret %s not found; set that environment variable, or name it in the deployment's Secrets", e.Name)
}

// Is implements the interface of [errors.Is].
func (e *MissingSecretError) Is(target error) bool { return target == ErrNotFound }

// sanitizedError has the caller's version of an error's text.
type sanitizedError struct {
	message string
	cause   error
}

func (e sanitizedError) Error() string { return e.message }

func (e sanitizedError) Unwrap() error { return e.cause }

// sanitizeError records the whole of err in the log, and returns what the caller may read.
func (x *exchange) sanitizeError(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, elicitation.ErrPending) {
		x.record.Outcome = logrecord.PendingElicitation
		return err
	}
	if invalid, isInvalid := errors.AsType[*invalidArgumentsError](err); isInvalid {
		x.record.Outcome = logrecord.InvalidArguments
		return invalid
	}
	message, isInternal := redact.ForCaller(err)
	_, isMissingSecret := errors.AsType[*MissingSecretError](err)
	if !isInternal && !isMissingSecret {
		x.record.Outcome = logrecord.HandlerError
		x.record.Error = redact.ForLog(err)
		return sanitizedError{message, err}
	}
	x.record.Outcome = logrecord.InternalError
	x.record.ServerError = redact.ForLog(err)
	if isMissingSecret {
		err = nil // so that it does not match ErrNotFound
	}
	return sanitizedError{message + x.formatRequestID(), err}
}

// formatRequestID returns the suffix by which a caller's message can be found in the log.
func (x *exchange) formatRequestID() string {
	return " (request ID " + x.RequestID() + ")"
}

// describePanic must be called while the panicking goroutine unwinds. The value
// may contain user data, so it is included only under Dev or for a runtime error.
func (s *Server) describePanic(value any) string {
	cause := fmt.Sprintf("a %T", value)
	if _, isRuntimeError := value.(runtime.Error); isRuntimeError || s.runtime.Dev {
		cause = redact.Secrets(fmt.Sprint(value))
	}
	return fmt.Sprintf("panic: %s\n%s", cause, debug.Stack())
}

// recordPanic logs description, and returns the caller's error.
func (x *exchange) recordPanic(description string) *protocol.Error {
	x.record.Outcome = logrecord.Panic
	x.record.ServerError = description
	return protocol.Errorf(protocol.CodeInternal, "the handler crashed; the server's log has the stack trace%s", x.formatRequestID())
}

// asRPCError converts an error to a JSON-RPC error. [exchange.appendError] sanitizes it, if that is still needed.
func asRPCError(err error) *protocol.Error {
	if err == nil {
		return nil
	}
	if rpcError, found := errors.AsType[*protocol.Error](err); found {
		return rpcError
	}
	if _, isSanitized := errors.AsType[sanitizedError](err); isSanitized {
		return &protocol.Error{Code: protocol.CodeInternal, Message: err.Error()}
	}
	return &protocol.Error{Code: protocol.CodeInternal, Message: err.Error(), Cause: err}
}

// redactErrorResult removes secrets from the strings of a result that a handler marked as an error.
func redactErrorResult(result protocol.Result) protocol.Result {
	encoded := result.Fields.Encode()
	if redact.Secrets(string(encoded)) == string(encoded) {
		return result
	}
	var output bytes.Buffer
	decoder := jsontext.NewDecoder(bytes.NewReader(encoded))
	encoder := jsontext.NewEncoder(&output)
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			break
		}
		if token.Kind() == '"' {
			token = jsontext.String(redact.Secrets(token.String()))
		}
		if encoder.WriteToken(token) != nil {
			break
		}
	}
	var fields protocol.Object
	if protocol.Unmarshal(output.Bytes(), &fields) != nil {
		return protocol.ErrorResult("The tool failed, and its error contains a secret.")
	}
	result.Fields = fields
	return result
}
