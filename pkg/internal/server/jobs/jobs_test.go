package jobs_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/jobs"
	"github.com/oriel/oriel/pkg/internal/server/storage"
)

// faultyBucket is one function's connection to the bucket, with fault injection.
type faultyBucket struct {
	storage.Bucket
	isUnavailable atomic.Bool
	// duplicatesWrites sends each write twice, as when the SDK retries one whose response was lost.
	duplicatesWrites bool
}

func (f *faultyBucket) Put(ctx context.Context, key string, body []byte, condition string) (string, error) {
	if f.isUnavailable.Load() {
		return "", errors.New("S3 could not be reached")
	}
	if f.duplicatesWrites {
		_, _ = f.Bucket.Put(ctx, key, body, condition)
	}
	return f.Bucket.Put(ctx, key, body, condition)
}

type jobFixture struct {
	t      *testing.T
	reader jobs.Store
	worker *faultyBucket
	id     string

	triggerCount, runCount atomic.Int32
}

func runWithJob(t *testing.T, test func(*jobFixture)) {
	synctest.Test(t, func(t *testing.T) {
		f := &jobFixture{t: t}
		bucket := &storage.Memory{OnPut: func(key string) {
			if strings.HasPrefix(key, layout.StartPrefix) {
				f.triggerCount.Add(1)
			}
		}}
		f.reader = jobs.Store{Bucket: bucket}
		f.worker = &faultyBucket{Bucket: bucket}
		job, err := f.reader.Create(t.Context(), jobs.Call{Tool: "export"})
		if err != nil {
			t.Fatal(err)
		}
		f.id = job.ID
		test(f)
	})
}

// runWorker delivers the job's event to a worker, whose tool takes a minute.
func (f *jobFixture) runWorker() {
	ctx, cancel := context.WithTimeout(f.t.Context(), 15*time.Minute)
	defer cancel()
	_ = jobs.Store{Bucket: f.worker}.RunJob(ctx, f.id, func(context.Context, jobs.Call, func(jobs.Progress)) jobs.Outcome {
		f.runCount.Add(1)
		time.Sleep(time.Minute)
		return jobs.Outcome{Result: new(protocol.TextResult("done"))}
	})
}

func (f *jobFixture) checkJob(status jobs.Status, expectedRunCount int32) *jobs.Job {
	f.t.Helper()
	job, err := f.reader.Get(f.t.Context(), f.id, nil)
	if err != nil || job.Status != status || f.runCount.Load() != expectedRunCount {
		f.t.Fatalf("actual %+v and %v after %d runs, expected %s after %d", job, err, f.runCount.Load(), status, expectedRunCount)
	}
	return job
}

func TestDuplicateDeliveriesRunAJobOnce(t *testing.T) {
	runWithJob(t, func(f *jobFixture) {
		var deliveries sync.WaitGroup
		for range 20 {
			deliveries.Go(f.runWorker)
		}
		deliveries.Wait()
		f.runWorker()
		f.checkJob(jobs.Completed, 1)
	})
}

func TestRepeatedWritesDoNotLoseAJob(t *testing.T) {
	runWithJob(t, func(f *jobFixture) {
		f.worker.duplicatesWrites = true
		f.runWorker()
		f.checkJob(jobs.Completed, 1)
	})
}

func TestExpiredLeaseFailsJobPermanently(t *testing.T) {
	runWithJob(t, func(f *jobFixture) {
		go f.runWorker()
		time.Sleep(10 * time.Second)
		f.worker.isUnavailable.Store(true)
		f.checkJob(jobs.Working, 1)
		time.Sleep(40 * time.Second)
		if job := f.checkJob(jobs.Failed, 1); !strings.Contains(job.Outcome.Error.Message, "partly done") {
			t.Errorf("the error is %v", job.Outcome.Error)
		}
		f.worker.isUnavailable.Store(false)
		f.runWorker()
		time.Sleep(time.Minute)
		f.checkJob(jobs.Failed, 1)
	})
}

func TestResultIsSavedAfterOutage(t *testing.T) {
	runWithJob(t, func(f *jobFixture) {
		go f.runWorker()
		time.Sleep(55 * time.Second)
		f.worker.isUnavailable.Store(true)
		time.Sleep(15 * time.Second)
		f.checkJob(jobs.Working, 1)
		f.worker.isUnavailable.Store(false)
		time.Sleep(time.Second)
		f.checkJob(jobs.Completed, 1)
	})
}

func TestLostEventIsRetriggeredUntilQueueTimeout(t *testing.T) {
	runWithJob(t, func(f *jobFixture) {
		f.checkJob(jobs.Working, 0)
		time.Sleep(30 * time.Second)
		f.checkJob(jobs.Working, 0)
		f.checkJob(jobs.Working, 0)
		synctest.Wait()
		if f.triggerCount.Load() != 2 {
			t.Errorf("the worker was started %d times, expected 2", f.triggerCount.Load())
		}
		time.Sleep(time.Hour)
		f.checkJob(jobs.Failed, 0)
		f.runWorker()
		f.checkJob(jobs.Failed, 0)
	})
}
