package oriel

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/server/auth"
)

// Request describes the request that a handler is serving.
type Request struct {
	// Method is the JSON-RPC method, such as "tools/call".
	Method string
	// Name is the tool's or prompt's name, or the resource's URI.
	Name string
	// Arguments are the arguments as the client sent them, in JSON.
	Arguments []byte
	// User is nil for an unauthenticated caller.
	User *User
	// ClientIP is the request's source address. For Claude and ChatGPT that is their server's, which many
	// users share.
	ClientIP string
	// Locale is the user's language tag, if the host sends one.
	Locale string
	// ProtocolVersion is the MCP revision, such as "2026-07-28".
	ProtocolVersion string
	// Header is nil over stdio and in a job.
	Header http.Header
	// Meta is the request's _meta, in JSON, or nil.
	Meta []byte
	// ClientName is the name in the client's clientInfo or, since older revisions send that only in initialize, the first
	// product in its User-Agent. The client controls it, so do not use it for authorization.
	ClientName string
	// JobID is set in a job.
	JobID string
}

// User is a caller whose token has been verified.
type User struct {
	// Subject identifies the user at the Issuer.
	Subject string
	// Issuer is the URL of the token's issuer.
	Issuer string
	// Scopes are those that the token grants.
	Scopes []string
	// Claims are all of the token's claims.
	Claims map[string]any
}

// ID returns an opaque identifier that depends only on Issuer and Subject. It keys the user's stored data.
func (u *User) ID() string { return (*auth.User)(u).ID() }

// RequestIn returns the request of a handler's context; for any other context it is zero.
func RequestIn(ctx context.Context) Request {
	call := server.CallFromContext(ctx)
	if call == nil {
		return Request{}
	}
	name, _ := call.Target()
	return Request{
		Method: call.Method, Name: name, Arguments: call.Params.Arguments, User: (*User)(call.User),
		ClientIP: call.ClientIP, Locale: call.Locale(), ProtocolVersion: call.Version, Header: call.Header,
		Meta: call.RawMeta(), ClientName: call.ClientName(), JobID: call.JobID(),
	}
}

// Logger returns a logger whose lines have the request ID, the method, the tool, and any job ID and trace ID.
// Unlike [Log], it writes to the server's log, and never to the client. For a context that is not a handler's, it is slog's default.
func Logger(ctx context.Context) *slog.Logger {
	call := server.CallFromContext(ctx)
	if call == nil {
		return slog.Default()
	}
	return call.Logger()
}
