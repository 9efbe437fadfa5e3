package jobs_test

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oriel/oriel/pkg/internal/server/auth"
	"github.com/oriel/oriel/pkg/internal/server/jobs"
	"github.com/oriel/oriel/pkg/internal/server/storage"
	"github.com/oriel/oriel/pkg/internal/testutil"
)

func TestConcurrentCallsCannotExceedCallerLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := jobs.Store{Bucket: &faultyBucket{Bucket: new(storage.Memory), duplicatesWrites: true}, MaxPerCaller: 3}
		var lastID atomic.Pointer[string]
		countCreated := func(call jobs.Call) int32 {
			var count atomic.Int32
			var group sync.WaitGroup
			for range 40 {
				group.Go(func() {
					job, err := store.Create(t.Context(), call)
					if err == nil {
						count.Add(1)
						lastID.Store(&job.ID)
					} else if !errors.As(err, new(jobs.LimitError)) {
						t.Error(err)
					}
				})
			}
			group.Wait()
			return count.Load()
		}
		anonymous := jobs.Call{ClientIP: "192.0.2.1"}
		testutil.Equal(t, countCreated(anonymous), 3)
		testutil.NoError(t, store.Cancel(t.Context(), *lastID.Load(), nil))
		testutil.Equal(t, countCreated(anonymous), 1)

		// A client chooses its own headers, and so its fingerprint.
		testutil.Equal(t, countCreated(jobs.Call{ClientIP: "192.0.2.1", Identity: auth.Identity{Principal: "forged"}}), 0)
		user := &auth.User{Issuer: "https://issuer.example", Subject: "ada"}
		testutil.Equal(t, countCreated(jobs.Call{ClientIP: "192.0.2.1", User: user}), 3)
		testutil.Equal(t, countCreated(jobs.Call{ClientIP: "192.0.2.2", User: user}), 0)
		testutil.Equal(t, countCreated(jobs.Call{ClientIP: "160.79.104.1"}), 30)

		time.Sleep(jobs.QueueTimeout)
		testutil.Equal(t, countCreated(anonymous), 3)
	})
}
