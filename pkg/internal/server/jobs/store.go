package jobs

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/auth"
	"github.com/oriel/oriel/pkg/internal/server/elicitation"
	"github.com/oriel/oriel/pkg/internal/server/storage"
)

const (
	// TTL is how long a job can be read.
	TTL = layout.JobDays * 24 * time.Hour
	// S3 delivers an event at least once, but may take a minute or more.
	retriggerInterval = 20 * time.Second
	// QueueTimeout is how long a job waits for a worker before it fails.
	QueueTimeout = time.Hour
)

// ErrUnknown is also the error for another caller's job, so that IDs cannot be probed.
var ErrUnknown = fmt.Errorf("there is no such job; check the id, and note that jobs are kept for %d days", layout.JobDays)

// Store reads and writes the jobs in one bucket.
type Store struct {
	Bucket storage.Bucket
	// Principal is the [auth.Identity] principal of the caller that reads or changes jobs.
	Principal string
	// MaxPerCaller limits a caller's queued and running jobs. Zero means no limit.
	MaxPerCaller int
	// OnAbandoned, if set, is called once for a job that [Store.Get] fails because no worker finished it.
	OnAbandoned func(ctx context.Context, job *Job)
}

// Create stores a job durably and triggers a worker.
func (s Store) Create(ctx context.Context, call Call) (*Job, error) {
	return s.createWithID(ctx, rand.Text(), call)
}

// createWithID returns a nil job if it was not stored.
func (s Store) createWithID(ctx context.Context, id string, call Call) (*Job, error) {
	if err := s.addToIndex(ctx, id, call); err != nil {
		return nil, err
	}
	now := time.Now().UTC()
	job := &Job{Format: recordFormat, ID: id, Status: Working, CreatedAt: now, UpdatedAt: now, QueuedAt: now, Call: call}
	_, err := s.Bucket.Put(ctx, getObjectKey(job.ID), protocol.MustMarshal(job), storage.IfAbsent)
	// The ID is new, so a conflict means that the SDK retried this write.
	if err != nil && !errors.Is(err, storage.ErrConflict) {
		return nil, err
	}
	// The job is stored first, so that a concurrent call finds every job in the ledger.
	if err := s.addToLedger(ctx, job); err != nil {
		_ = s.Bucket.Delete(ctx, getObjectKey(job.ID)) // no worker was triggered, and the object expires
		return nil, err
	}
	return job, s.triggerWorker(ctx, job.ID)
}

// Get returns a job of user. It also does recovery: it fails a job whose lease
// has expired, and triggers a worker again for a job that is still queued.
func (s Store) Get(ctx context.Context, id string, user *auth.User) (*Job, error) {
	needsTrigger := false
	isAbandoned := false
	job, err := s.updateOwnedJob(ctx, id, user, func(job *Job) bool {
		isAbandoned = false // after a conflict, another request may have failed the job
		switch {
		case job.Status == Working && job.WorkerID != "" && time.Now().After(job.LeaseExpiry):
			job.setFailure("the job's worker stopped before it finished, so the work may be partly done; check, then call the tool again")
		case job.isQueued() && time.Since(job.QueuedAt) > QueueTimeout:
			job.setFailure("no worker started the job within an hour; call the tool again")
		case job.isQueued() && time.Since(job.UpdatedAt) > retriggerInterval:
			needsTrigger = true
		default:
			return false
		}
		isAbandoned = job.Status == Failed
		return true
	})
	if err == nil && isAbandoned && s.OnAbandoned != nil {
		s.OnAbandoned(ctx, job)
	}
	if err == nil && needsTrigger {
		err = s.triggerWorker(ctx, id)
	}
	return job, err
}

// Cancel cancels a job. Its worker's context is cancelled at the next heartbeat.
func (s Store) Cancel(ctx context.Context, id string, user *auth.User) error {
	_, err := s.updateOwnedJob(ctx, id, user, func(job *Job) bool {
		if job.IsTerminal() {
			return false
		}
		job.setOutcome(Outcome{})
		job.Status = Cancelled
		return true
	})
	return err
}

// AddResponses records responses to a job's pending input requests, and queues the job when none remains.
func (s Store) AddResponses(ctx context.Context, id string, user *auth.User, responses elicitation.Responses) error {
	job, err := s.updateOwnedJob(ctx, id, user, func(job *Job) bool {
		if job.Status != InputRequired {
			return false
		}
		for key, request := range job.Outcome.InputRequests {
			if responses[key] != nil {
				job.Call.Set(key, request, responses[key])
				delete(job.Outcome.InputRequests, key)
			}
		}
		if len(job.Outcome.InputRequests) == 0 {
			job.Status = Working
			job.QueuedAt = time.Now().UTC()
		}
		return true
	})
	if err != nil || !job.isQueued() {
		return err
	}
	return s.triggerWorker(ctx, id)
}

// triggerWorker writes the object whose S3 event invokes the worker.
func (s Store) triggerWorker(ctx context.Context, id string) error {
	_, err := s.Bucket.Put(ctx, layout.StartPrefix+id, []byte("{}"), storage.Always)
	return err
}

func (s Store) updateOwnedJob(ctx context.Context, id string, user *auth.User, modify func(*Job) bool) (*Job, error) {
	isOwner := func(job *Job) bool {
		if principal := job.Call.Identity.Principal; principal != "" {
			return principal == s.Principal
		}
		// An earlier release stored only the user.
		return job.Call.User == nil || job.Call.User.ID() == user.ID()
	}
	job, err := s.updateJob(ctx, id, func(job *Job) bool { return isOwner(job) && modify(job) })
	if err == nil && !isOwner(job) {
		return nil, ErrUnknown
	}
	return job, err
}

// readJob returns a job, whoever owns it.
func (s Store) readJob(ctx context.Context, id string) (*Job, error) {
	return s.updateJob(ctx, id, func(*Job) bool { return false })
}

// updateJob atomically applies modify, which reports whether it changed the job.
func (s Store) updateJob(ctx context.Context, id string, modify func(*Job) bool) (job *Job, err error) {
	if id == "" || len(id) > 64 || strings.Trim(id, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") != "" {
		return nil, ErrUnknown
	}
	_, err = storage.Update(ctx, s.Bucket, getObjectKey(id), func(current storage.Object) ([]byte, error) {
		job = new(Job)
		switch {
		case current.Body == nil:
			return nil, ErrUnknown
		case protocol.Unmarshal(current.Body, job) != nil:
			return nil, errors.New("the job's record is corrupt")
		case job.Format != recordFormat:
			return nil, fmt.Errorf("the job is stored in format %d, which a newer Oriel wrote", job.Format)
		case !modify(job):
			return nil, nil
		}
		job.UpdatedAt = time.Now().UTC()
		return protocol.MustMarshal(job), nil
	})
	if err != nil {
		return nil, err
	}
	return job, nil
}

func getObjectKey(id string) string { return layout.JobsPrefix + id + ".json" }
