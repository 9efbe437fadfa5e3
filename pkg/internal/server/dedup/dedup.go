// Package dedup runs identical calls once, across processes. The first call takes a lease in the
// table and replaces it with its result, for which the others wait.
package dedup

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/table"
	"github.com/oriel/oriel/pkg/internal/util/ctxutil"
)

const (
	// leaseDuration bounds how long a killed process delays a retry.
	leaseDuration     = 15 * time.Second
	heartbeatInterval = 4 * time.Second
	minPollInterval   = 20 * time.Millisecond
	maxPollInterval   = 250 * time.Millisecond
)

// Call identifies one caller's call.
type Call struct {
	Table           table.Table
	Partition, Tool string
	// Digest is equal for identical calls.
	Digest string
	// Window is how long a result is reused after the call ends.
	Window time.Duration
}

// Run returns the result of an identical call, waiting for it if necessary, or else calls handler.
// A failure is not stored, so the next identical call runs.
func (c Call) Run(ctx context.Context, handler func(context.Context) (protocol.Result, error)) (protocol.Result, error) {
	leaseID := rand.Text()
	for {
		err := c.putLease(ctx, leaseID)
		if err == nil {
			return c.runWithLease(ctx, leaseID, handler)
		}
		if !table.IsRaceLost(err) {
			return protocol.Result{}, fmt.Errorf("the call was not run, because checking for a duplicate failed: %w", err)
		}
		result, err := c.waitForResult(ctx)
		if !errors.Is(err, table.ErrNotFound) {
			return result, err
		}
	}
}

// putLease takes or renews the lease.
func (c Call) putLease(ctx context.Context, leaseID string) error {
	lease := table.Item{
		Key: keyPrefix + c.Digest, Value: protocol.MustMarshal(record{Tool: c.Tool}),
		Revision: leaseID, ExpiresAt: time.Now().Add(leaseDuration),
	}
	return c.Table.Put(ctx, c.Partition, lease, table.Condition{Absent: true, Revision: leaseID})
}

// waitForResult returns [table.ErrNotFound] once there is neither a lease nor a result.
func (c Call) waitForResult(ctx context.Context) (protocol.Result, error) {
	for interval := minPollInterval; ; interval = min(2*interval, maxPollInterval) {
		item, err := c.Table.Get(ctx, c.Partition, keyPrefix+c.Digest)
		if err != nil {
			return protocol.Result{}, err
		}
		stored, err := loadRecord(ctx, c.Table, c.Partition, item)
		if err != nil {
			return protocol.Result{}, err
		}
		if stored.Result != nil {
			return *stored.Result, nil
		}
		if err := ctxutil.Sleep(ctx, interval); err != nil {
			return protocol.Result{}, err
		}
	}
}

func (c Call) runWithLease(ctx context.Context, leaseID string, handler func(context.Context) (protocol.Result, error)) (protocol.Result, error) {
	// A client that disconnects is the likeliest to retry, so its cancellation must not prevent these writes.
	storageCtx := context.WithoutCancel(ctx)
	hasSucceeded := false
	defer func() {
		if !hasSucceeded {
			_ = c.Table.Delete(storageCtx, c.Partition, keyPrefix+c.Digest, leaseID) // otherwise the lease expires
		}
	}()
	stopHeartbeat := sync.OnceFunc(c.startHeartbeat(storageCtx, leaseID))
	defer stopHeartbeat()

	result, err := handler(ctx)
	if err != nil || result.IsError() {
		return result, err
	}
	hasSucceeded = true
	stopHeartbeat()
	// The work is done, so reporting this failure would cause the retry that it cannot detect.
	if err := c.saveResult(storageCtx, leaseID, result); err != nil {
		slog.ErrorContext(ctx, "the result was not stored, so an identical call will run again", "tool", c.Tool, "error", err)
	}
	return result, nil
}

func (c Call) startHeartbeat(ctx context.Context, leaseID string) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var heartbeat sync.WaitGroup
	heartbeat.Go(func() {
		for ctxutil.Sleep(ctx, heartbeatInterval) == nil {
			if table.IsRaceLost(c.putLease(ctx, leaseID)) {
				return
			}
		}
	})
	return func() {
		cancel()
		heartbeat.Wait()
	}
}
