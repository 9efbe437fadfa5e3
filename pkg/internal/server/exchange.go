package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/jsontext"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/oriel/oriel/pkg/internal/contract/logrecord"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/protocol"
)

// exchange is the state of one request body and its response.
type exchange struct {
	Caller
	group  route.Group
	origin string
	// negotiatedVersion is the revision that a stdio client negotiated in initialize.
	negotiatedVersion string
	// stream is nil if the client does not accept notifications.
	stream    stream
	challenge string
	// constant, if set, is a part of the response.
	constant *protocol.Constant
	record   Record
	// A handler's goroutine can set these, so [exchange.snapshotRecord] copies them to the record.
	requestID, jobID atomic.Pointer[string]
	viewError        atomic.Pointer[logrecord.ViewError]
}

func newExchange(ctx context.Context, group route.Group) *exchange {
	x := &exchange{group: group, record: Record{Start: time.Now(), Method: "other", Status: http.StatusOK, Fallback: group == ""}}
	requestID, _ := ctx.Value(requestIDKey{}).(*string)
	x.requestID.Store(requestID)
	return x
}

// appendError appends an error response to dst, and records its status, code and challenge.
func (x *exchange) appendError(dst []byte, id jsontext.Value, err *protocol.Error) []byte {
	x.record.Status = cmp.Or(err.Status, http.StatusOK)
	x.record.Code = err.Code
	x.challenge = err.Challenge
	if err.Cause != nil {
		err.Message = x.sanitizeError(err.Cause).Error()
		x.record.Outcome = logrecord.InternalError
		x.record.ServerError = cmp.Or(x.record.ServerError, x.record.Error)
		x.record.Error = ""
	}
	// JSON-RPC 2.0 uses a null id, which the schema of 2025-11-25 and later does not allow.
	return protocol.Response{ID: id, Error: err, OmitsNullID: x.legacyVersion() >= protocol.LastLegacy}.Append(dst)
}

// handleBody appends the response to body to dst. A notification has no response.
func (s *Server) handleBody(ctx context.Context, x *exchange, body, dst []byte) []byte {
	switch {
	case len(body) > protocol.MaxBodyBytes:
		return x.appendError(dst, nil, newBodyTooLargeError())
	case bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")):
		return s.handleBatch(ctx, x, body, dst)
	}
	return s.handleMessage(ctx, x, body, dst)
}

func (s *Server) handleBatch(ctx context.Context, x *exchange, body, dst []byte) []byte {
	batch, err := protocol.ParseBatch(body)
	if err == nil && x.legacyVersion() > protocol.Oldest {
		err = newHTTPError(http.StatusBadRequest, "only protocol "+protocol.Oldest+" has batches; send one message in each request")
	}
	if err != nil {
		return x.appendError(dst, nil, err)
	}
	x.stream = nil // the responses are sent as one array
	separator := byte('[')
	for _, message := range batch {
		extended := s.handleMessage(ctx, x, message, append(dst, separator))
		if len(extended) > len(dst)+1 {
			dst = extended
			separator = ','
		}
	}
	x.record.Method = "batch"
	x.record.Tool = ""
	x.record.Status = http.StatusOK
	x.challenge = ""
	if separator == '[' {
		return dst
	}
	return append(dst, ']')
}

func (s *Server) handleMessage(ctx context.Context, x *exchange, body, dst []byte) []byte {
	request, err := protocol.Parse(body)
	if err != nil {
		return x.appendError(dst, request.ID, err)
	}
	call := &Call{Request: request, exchange: x, Server: s}
	call.progressLimiter.First = progressBurst
	call.progressLimiter.Interval = progressInterval
	if call.isTraced() {
		var endTrace func()
		ctx, endTrace = call.startTrace(ctx)
		defer endTrace()
	}
	result, err := s.dispatch(ctx, call)
	if err != nil {
		return x.appendError(dst, request.ID, err)
	}
	if !request.ExpectsResponse() {
		return dst
	}
	if call.Version >= protocol.Modern {
		result.Meta = result.Meta.With(protocol.ServerInfoKey, s.getServerInfo(call.Method))
	}
	x.record.ToolError = result.IsError()
	x.constant = result.Constant
	response := protocol.Response{ID: request.ID, Result: result.Object(call.Version)}.Append(dst)
	// Escaping at most doubles the size, so a small response needs no exact count.
	if sizeLimit := call.remainingResponseBytes(); len(response) > sizeLimit/2 && protocol.ResponseSize(response) > sizeLimit {
		return x.appendError(dst, request.ID, protocol.Errorf(protocol.CodeInternal, "the response is over Lambda's limit of 6 MiB; request less data"))
	}
	return response
}
