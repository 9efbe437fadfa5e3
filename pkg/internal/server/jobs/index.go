package jobs

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path"
	"time"

	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/storage"
	"github.com/oriel/oriel/pkg/internal/util/ctxutil"
)

const (
	// creationTimeout is how long a repeat waits for the record of a job that another process is creating.
	creationTimeout      = 20 * time.Second
	creationPollInterval = 50 * time.Millisecond
)

// latestJob is the index entry that maps a call's digest to its most recent job.
type latestJob struct {
	Format    int       `json:"format"`
	ID        string    `json:"id"`
	CreatedAt time.Time `json:"created"`
}

// getIndexPrefix returns the prefix of a user's "calls/DIGEST" and "ids/ID" entries.
func getIndexPrefix(userID string) string {
	return layout.JobIndexPrefix + cmp.Or(userID, "anonymous") + "/"
}

// addToIndex lists a user's job, before its record exists, so that no record is missed by a deletion.
func (s Store) addToIndex(ctx context.Context, id string, call Call) error {
	if call.User == nil {
		return nil
	}
	_, err := s.Bucket.Put(ctx, getIndexPrefix(call.User.ID())+"ids/"+id, []byte("{}"), storage.Always)
	return err
}

// CreateOrJoin returns the latest job with callDigest if canJoin accepts it, and otherwise
// creates one. Of any number of concurrent calls, one creates the job.
func (s Store) CreateOrJoin(ctx context.Context, call Call, callDigest string, canJoin func(*Job) bool) (*Job, error) {
	key := getIndexPrefix(call.User.ID()) + "calls/" + callDigest
	id := rand.Text()
	for {
		var joinedJob *Job
		isBeingCreated := false
		_, err := storage.Update(ctx, s.Bucket, key, func(current storage.Object) ([]byte, error) {
			var latest latestJob
			_ = protocol.Unmarshal(current.Body, &latest) // an absent entry refers to no job
			if latest.ID == id {
				return nil, nil // the SDK retried this call's own write
			}
			job, err := s.Get(ctx, latest.ID, call.User)
			switch {
			case errors.Is(err, ErrUnknown):
				isBeingCreated = time.Since(latest.CreatedAt) < creationTimeout
			case err != nil:
				return nil, err
			case canJoin(job):
				joinedJob = job
			}
			if joinedJob != nil || isBeingCreated {
				return nil, nil
			}
			return protocol.MustMarshal(latestJob{recordFormat, id, time.Now()}), nil
		})
		if err != nil || joinedJob != nil {
			return joinedJob, err
		}
		if !isBeingCreated {
			break
		}
		if err := ctxutil.Sleep(ctx, creationPollInterval); err != nil {
			return nil, err
		}
	}
	job, err := s.createWithID(ctx, id, call)
	if job == nil {
		_ = s.Bucket.Delete(context.WithoutCancel(ctx), key) // otherwise a retry waits for creationTimeout
	}
	return job, err
}

// VisitUserJobs calls visit with each job of a user.
func (s Store) VisitUserJobs(ctx context.Context, userID string, visit func(*Job) error) error {
	return s.Bucket.List(ctx, getIndexPrefix(userID)+"ids/", func(key string) error {
		job, err := s.readJob(ctx, path.Base(key))
		if errors.Is(err, ErrUnknown) {
			return nil // it has expired
		} else if err != nil {
			return err
		}
		return visit(job)
	})
}

// DeleteUserJobs deletes a user's jobs, except the one with currentID. If a worker
// was running one, it returns after the heartbeat that cancels that handler's context.
func (s Store) DeleteUserJobs(ctx context.Context, userID, currentID string) error {
	hasRunningJob := false
	err := s.VisitUserJobs(ctx, userID, func(job *Job) error {
		if job.ID == currentID {
			return nil
		}
		hasRunningJob = hasRunningJob || !job.IsTerminal()
		if !job.IsTerminal() {
			// Cancelling first releases whatever a running job has reserved.
			owner := s
			owner.Principal = job.Call.Identity.Principal
			if err := owner.Cancel(ctx, job.ID, job.Call.User); err != nil && !errors.Is(err, ErrUnknown) {
				return err
			}
		}
		return s.Bucket.Delete(ctx, getObjectKey(job.ID))
	})
	if err == nil {
		err = s.Bucket.List(ctx, getIndexPrefix(userID), func(key string) error {
			if path.Base(key) == currentID {
				return nil
			}
			return s.Bucket.Delete(ctx, key)
		})
	}
	if err == nil && hasRunningJob {
		err = ctxutil.Sleep(ctx, heartbeatInterval+2*tickInterval)
	}
	if err != nil {
		return fmt.Errorf("deleting jobs: %w", err)
	}
	return nil
}
