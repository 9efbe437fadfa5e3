package jobs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/auth"
	"github.com/oriel/oriel/pkg/internal/server/storage"
)

const (
	// DefaultConcurrency is the number of workers that a stack runs at once.
	DefaultConcurrency = 4
	// DefaultMaxPerCaller is the number of queued and running jobs that one caller may have.
	DefaultMaxPerCaller = 5
	// hostedMultiplier raises the limit of an address that a host's anonymous users share.
	hostedMultiplier = 10
	ledgerFormat     = 1
)

// LimitError rejects a job whose caller already has Limit queued or running.
type LimitError struct{ Limit int }

func (e LimitError) Error() string {
	return fmt.Sprintf("you already have %d jobs running or waiting, which is the limit; wait for one to finish or cancel it, then call the tool again", e.Limit)
}

// ledger lists the jobs that count against one caller's limit. Finished jobs are removed only when it is full, so
// a worker that crashes leaks nothing.
type ledger struct {
	Format int      `json:"format"`
	IDs    []string `json:"ids"`
}

// addToLedger adds a stored job to its caller's ledger, or returns a [LimitError].
func (s Store) addToLedger(ctx context.Context, job *Job) error {
	if s.MaxPerCaller == 0 {
		return nil
	}
	caller, limit := s.identifyCaller(job.Call)
	_, err := storage.Update(ctx, s.Bucket, layout.CallersPrefix+protocol.Digest(nil, caller), func(current storage.Object) ([]byte, error) {
		var entries ledger
		_ = protocol.Unmarshal(current.Body, &entries) // a missing or corrupt ledger is empty
		if slices.Contains(entries.IDs, job.ID) {
			return nil, nil // the SDK retried this write
		}
		if len(entries.IDs) >= limit {
			var err error
			entries.IDs, err = s.listActiveJobs(ctx, entries.IDs)
			if err != nil {
				return nil, err
			}
		}
		if len(entries.IDs) >= limit {
			return nil, LimitError{limit}
		}
		return protocol.MustMarshal(ledger{ledgerFormat, append(entries.IDs, job.ID)}), nil
	})
	return err
}

// identifyCaller uses only what a client cannot vary at will: a verified user, or else its address.
func (s Store) identifyCaller(call Call) (caller string, limit int) {
	switch {
	case call.User != nil && call.User.Issuer != "":
		return call.User.ID(), s.MaxPerCaller
	case auth.IsHostedAddress(call.ClientIP):
		return call.ClientIP, s.MaxPerCaller * hostedMultiplier
	}
	return call.ClientIP, s.MaxPerCaller
}

// listActiveJobs returns the IDs of the jobs that occupy a worker or are waiting for one.
func (s Store) listActiveJobs(ctx context.Context, ids []string) ([]string, error) {
	var activeIDs []string
	for _, id := range ids {
		job, err := s.readJob(ctx, id)
		switch {
		case errors.Is(err, ErrUnknown):
		case err != nil:
			return nil, err
		case job.isQueued() && time.Since(job.QueuedAt) < QueueTimeout, job.Status == Working && time.Now().Before(job.LeaseExpiry):
			activeIDs = append(activeIDs, id)
		}
	}
	return activeIDs, nil
}
