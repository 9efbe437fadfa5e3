package server

import (
	"context"
	"encoding/json/jsontext"
	"net/http"
	"strings"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/auth"
	"github.com/oriel/oriel/pkg/internal/server/jobs"
)

// getIdentity identifies the caller. Key all state that outlives the request by it.
func (c *Call) getIdentity() auth.Identity {
	if c.storedIdentity != (auth.Identity{}) {
		return c.storedIdentity
	}
	return auth.NewIdentity(c.User, c.Params.Meta.Subject, c.Header, c.ClientIP)
}

// computeDigest returns the key of a call's state, for state that the caller finds by
// method, target and arguments alone: cached results and live output.
func (c *Call) computeDigest(method, target string, arguments jsontext.Value, qualifiers ...string) string {
	return protocol.Digest(arguments, append(qualifiers, c.getIdentity().Fingerprint, method, target)...)
}

// computePrincipalDigest is like [Call.computeDigest], for state that the caller also needs an
// unguessable handle to use, such as a requestState.
func (c *Call) computePrincipalDigest(method, target string, arguments jsontext.Value, qualifiers ...string) string {
	return protocol.Digest(arguments, append(qualifiers, c.getIdentity().Principal, method, target)...)
}

// openJobs returns the jobs that the caller owns.
func (c *Call) openJobs() jobs.Store {
	return jobs.Store{
		Bucket: c.Server.runtime.Jobs, Principal: c.getIdentity().Principal, MaxPerCaller: c.Server.options.MaxJobsPerCaller,
		OnAbandoned: c.Server.logAbandonedJob,
	}
}

// Locale returns the user's language tag, if the host sends one.
func (c *Call) Locale() string { return c.Params.Meta.Locale }

// maxClientNameLength bounds a value that the caller controls.
const maxClientNameLength = 64

// ClientName returns the name in the client's clientInfo or, without one, the first product in its User-Agent.
func (c *Call) ClientName() string {
	var meta struct {
		ClientInfo struct {
			Name string `json:"name"`
		} `json:"io.modelcontextprotocol/clientInfo"`
	}
	if rawMeta := c.RawMeta(); rawMeta != nil {
		_ = protocol.Unmarshal(rawMeta, &meta) // clientInfo is optional, so an invalid one is ignored
	}
	name := meta.ClientInfo.Name
	if name == "" {
		name = c.clientName
	}
	if name == "" {
		name, _, _ = strings.Cut(c.Header.Get("User-Agent"), "/")
	}
	return strings.ToValidUTF8(name[:min(len(name), maxClientNameLength)], "")
}

// Caller is the transport's information about the sender of a request.
type Caller struct {
	// Header is nil over stdio and in a job.
	Header   http.Header
	User     *auth.User
	ClientIP string
	// storedIdentity is set in a job, which has no headers to derive an identity from.
	storedIdentity auth.Identity
	// clientName is set in a job, and for a stdio client that sent initialize.
	clientName string
}

// isClaude and isChatGPT select host-specific responses. The client controls User-Agent, so neither
// may be used for authorization.
func (c Caller) isClaude() bool { return c.userAgentContains("claude") }

func (c Caller) isChatGPT() bool {
	return c.userAgentContains("openai") || c.userAgentContains("chatgpt")
}

func (c Caller) userAgentContains(name string) bool {
	return strings.Contains(strings.ToLower(c.Header.Get("User-Agent")), name)
}

type userKey struct{}

// WithUser authenticates requests with the returned context as user, without a token.
func WithUser(ctx context.Context, user *auth.User) context.Context {
	return context.WithValue(ctx, userKey{}, user)
}

func userFromContext(ctx context.Context) *auth.User {
	user, _ := ctx.Value(userKey{}).(*auth.User)
	return user
}
