package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/internal/devstack"
	"github.com/oriel/oriel/pkg/internal/mcpclient"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/jobs"
	"github.com/oriel/oriel/pkg/internal/server/storage"
	"github.com/oriel/oriel/pkg/internal/server/storage/s3store"
	"github.com/oriel/oriel/pkg/internal/testutil/measure"
)

const workerStopped = "the job's worker stopped"

// job is a job that the server acknowledged.
type job struct {
	id, label string
	owner     *client
}

// jobList records every acknowledged job.
type jobList struct {
	mutex sync.Mutex
	items []job
}

func (c *client) startJob(ctx context.Context, seconds int) (job, error) {
	j := job{label: rand.Text(), owner: c}
	result, err := c.expectResult(ctx, withVersion(protocol.Modern, mcpclient.NewCallRequest("slow_compute", measure.Object{"seconds": seconds, "label": j.label})), measure.Object{"resultType": "task"})
	if err == nil {
		j.id = fmt.Sprint(result["taskId"])
		c.jobs.mutex.Lock()
		defer c.jobs.mutex.Unlock()
		c.jobs.items = append(c.jobs.items, j)
	}
	return j, err
}

func (j job) getTask(ctx context.Context) (measure.Object, error) {
	return j.owner.expectResult(ctx, mcpclient.Request{Method: "tasks/get", Params: measure.Object{"taskId": j.id}, Version: protocol.Modern}, measure.Object{"taskId": j.id})
}

// verifyJobs requires each job to end with its own result, or with an expected error.
func (g *loadGenerator) verifyJobs(ctx context.Context) error {
	expireLease := g.expectedError != nil && g.expectedError.MatchString(workerStopped)
	for _, j := range g.jobs.items {
		var task measure.Object
		err := g.waitUntil(ctx, "the job to end", func() (hasEnded bool, err error) {
			task, err = j.getTask(ctx)
			hasEnded = task["status"] != string(jobs.Working)
			if !hasEnded && g.isQuick {
				err = g.backdateJob(ctx, j, expireLease)
			}
			return hasEnded, err
		})
		if err != nil {
			return fmt.Errorf("an acknowledged job is lost: %w", err)
		}
		if message := measure.GetPath(task, "error", "message"); message != nil {
			err = reportedError{fmt.Errorf("%v", message)}
		} else if text := measure.GetPath(task, "result", "content", 0, "text"); text != "Computed "+j.label {
			err = fmt.Errorf("job %s ended as %v", j.label, task)
		}
		g.recordOutcome("job", time.Now(), err)
	}
	return nil
}

// backdateJob moves a pending job's update time back by a minute, or with expireLease a running job's lease.
func (e *environment) backdateJob(ctx context.Context, j job, expireLease bool) error {
	client := s3store.NewClient(aws.Config{Region: "local", Credentials: aws.AnonymousCredentials{}}, e.S3.URL)
	bucket := s3store.Bucket{Name: devstack.JobsBucket, Client: func() *s3.Client { return client }}
	key := layout.JobsPrefix + j.id + ".json"
	object, err := bucket.Get(ctx, key, "")
	var record jobs.Job
	if err == nil {
		err = protocol.Unmarshal(object.Body, &record)
	}
	switch {
	case err != nil || record.IsTerminal():
		return err
	case record.WorkerID == "" && time.Since(record.UpdatedAt) > time.Second:
		record.UpdatedAt = record.UpdatedAt.Add(-time.Minute)
	case record.WorkerID != "" && expireLease:
		record.LeaseExpiry = record.LeaseExpiry.Add(-time.Minute)
	default:
		return nil
	}
	_, err = bucket.Put(ctx, key, protocol.MustMarshal(record), object.ETag)
	if errors.Is(err, storage.ErrConflict) {
		return nil // a worker updated the record concurrently
	}
	return err
}
