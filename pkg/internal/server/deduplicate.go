package server

import (
	"context"
	"maps"
	"time"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/collection"
	"github.com/oriel/oriel/pkg/internal/server/dedup"
	"github.com/oriel/oriel/pkg/internal/server/elicitation"
	"github.com/oriel/oriel/pkg/internal/server/jobs"
)

// isSignedIn reports whether the caller is one known user. A bearer token is shared.
func (c *Call) isSignedIn() bool {
	isStdio := c.Header == nil
	return c.User != nil && (isStdio || c.Server.options.Access.Mode != declaration.Bearer)
}

// isDeduplicated is false for callers that cannot be told apart, since they may be different people.
func (c *Call) isDeduplicated() bool {
	return c.Tool.DeduplicationWindow > 0 && !c.getIdentity().IsAmbiguous
}

// computeRepeatDigest is equal for one caller's calls with the same arguments and elicitation responses.
func (c *Call) computeRepeatDigest(qualifiers ...string) string {
	responses := elicitation.Responses{}
	maps.Copy(responses, c.Elicitation.Received)
	maps.Copy(responses, c.Elicitation.Previous.Responses)
	qualifiers = append(qualifiers, protocol.Digest(protocol.MustMarshal(responses)))
	if c.isSignedIn() {
		return c.computePrincipalDigest(c.Method, c.Tool.Name, c.Params.Arguments, qualifiers...)
	}
	return c.computeDigest(c.Method, c.Tool.Name, c.Params.Arguments, qualifiers...)
}

// withDeduplication wraps handler so that it runs once for identical calls.
func (c *Call) withDeduplication(handler Handler) Handler {
	return func(ctx context.Context) (protocol.Result, error) {
		store, err := c.Server.Table()
		if err != nil {
			return protocol.Result{}, err
		}
		call := dedup.Call{Table: store, Tool: c.Tool.Name, Digest: c.computeRepeatDigest(), Window: c.Tool.DeduplicationWindow}
		call.Partition = "call/" + call.Digest
		if c.User != nil {
			call.Partition = collection.UserPartition(store, c.User.ID()).Name
		}
		return call.Run(ctx, handler)
	}
}

// createOrJoinJob returns the job of an identical call, if the caller may join it, or else a new job.
func (c *Call) createOrJoinJob(ctx context.Context, stored jobs.Call) (*jobs.Job, error) {
	if !c.isSignedIn() && !c.isDeduplicated() {
		return c.openJobs().Create(ctx, stored)
	}
	var qualifiers []string
	if c.Tool.Asks && c.supportsTasks() {
		qualifiers = append(qualifiers, "tasks") // no other client could respond to this job's elicitations
	}
	return c.openJobs().CreateOrJoin(ctx, stored, c.computeRepeatDigest(qualifiers...), func(job *jobs.Job) bool {
		hasSucceeded := job.Status == jobs.Completed && !job.Outcome.Result.IsError()
		return !job.IsTerminal() || hasSucceeded && time.Since(job.UpdatedAt) < c.Tool.DeduplicationWindow
	})
}
