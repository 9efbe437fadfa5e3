package devstack

import (
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/internal/devstack/fakes3"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/util/ctxutil"
)

const (
	// The queue redelivers an event that fails, though with minutes between attempts.
	workerAttempts = 3
	workerBackoff  = time.Second
)

// notifyWorker is the jobs bucket's event notification.
func (s *Stack) notifyWorker(request fakes3.Request) {
	if request.Method != http.MethodPut || request.Status != http.StatusOK ||
		request.Bucket != JobsBucket || !strings.HasPrefix(request.Key, layout.StartPrefix) {
		return
	}
	event := protocol.MustMarshal(events.S3Event{Records: []events.S3EventRecord{{
		EventVersion: "2.1", EventSource: "aws:s3", EventName: "ObjectCreated:Put", EventTime: time.Now(),
		S3: events.S3Entity{Bucket: events.S3Bucket{Name: request.Bucket}, Object: events.S3Object{Key: request.Key}},
	}}})
	// On AWS the notification waits in a queue.
	event = protocol.MustMarshal(events.SQSEvent{Records: []events.SQSMessage{{EventSource: "aws:sqs", Body: string(event)}}})
	s.workers.Go(func() {
		select {
		case s.workerSlots <- struct{}{}:
			defer func() { <-s.workerSlots }()
		case <-s.closed.Done():
			return
		}
		for range workerAttempts {
			if response, err := s.pools[env.RoleWorker].Invoke(s.closed, event); err == nil {
				_ = response.Close() // the worker's response is unused
				return
			}
			if ctxutil.Sleep(s.closed, workerBackoff) != nil {
				return
			}
		}
	})
}
