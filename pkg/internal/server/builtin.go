package server

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"time"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/jobs"
	"github.com/oriel/oriel/pkg/internal/server/liveoutput"
	"github.com/oriel/oriel/pkg/internal/server/views"
	"github.com/oriel/oriel/pkg/internal/util/ctxutil"
)

// JobStatusInput is the input of [protocol.JobStatusTool].
type JobStatusInput struct {
	ID          string `json:"id" doc:"The job's id"`
	WaitSeconds int    `json:"wait,omitempty" doc:"Seconds to wait for the job to end" minimum:"0" maximum:"20"`
}

// GetJobStatus handles [protocol.JobStatusTool].
func GetJobStatus(ctx context.Context, input JobStatusInput) (protocol.Result, error) {
	call := CallFromContext(ctx)
	deadline := time.Now().Add(time.Duration(input.WaitSeconds) * time.Second)
	for {
		job, err := call.openJobs().Get(ctx, input.ID, call.User)
		if err != nil {
			return protocol.Result{}, err
		}
		if job.IsTerminal() || !time.Now().Before(deadline) {
			return newJobResult(job), nil
		}
		if err := ctxutil.Sleep(ctx, jobPollInterval/4); err != nil {
			return protocol.Result{}, err
		}
	}
}

// JobCancelInput is the input of [protocol.JobCancelTool].
type JobCancelInput struct {
	ID string `json:"id" doc:"The job's id"`
}

// CancelJob handles [protocol.JobCancelTool].
func CancelJob(ctx context.Context, input JobCancelInput) (string, error) {
	call := CallFromContext(ctx)
	if err := call.openJobs().Cancel(ctx, input.ID, call.User); err != nil {
		return "", err
	}
	job, err := call.openJobs().Get(ctx, input.ID, call.User)
	if err != nil {
		return "", err
	}
	if job.Status != jobs.Cancelled {
		return fmt.Sprintf("The job had already ended, so it was not cancelled. For its result, call %s.", protocol.JobStatusTool), nil
	}
	return "The job was cancelled. Work that it had already done is not undone.", nil
}

// LiveOutputInput is the input of [protocol.LiveOutputTool].
type LiveOutputInput struct {
	Tool      string         `json:"tool"`
	Arguments jsontext.Value `json:"arguments,omitempty"`
	Offset    int            `json:"offset,omitempty" minimum:"0"`
}

// LiveOutputChunk is the output of [protocol.LiveOutputTool].
type LiveOutputChunk liveoutput.Chunk

// Text avoids sending the chunk a second time, as the result's text.
func (c LiveOutputChunk) Text() string { return fmt.Sprintf("%d more bytes", len(c.Content)) }

// ReadLiveOutput handles [protocol.LiveOutputTool].
func ReadLiveOutput(ctx context.Context, input LiveOutputInput) (LiveOutputChunk, error) {
	call := CallFromContext(ctx)
	tool := call.Server.Tool(input.Tool)
	if tool == nil || !tool.Live {
		return LiveOutputChunk{}, fmt.Errorf("tool %s has no live output; its definition must set Live", protocol.Excerpt(input.Tool))
	}
	chunk, err := liveoutput.Read(ctx, call.Server.Runtime().Jobs, call.getLiveOutputKey(tool, input.Arguments), input.Offset)
	return LiveOutputChunk(chunk), err
}

func (c *Call) getLiveOutputKey(tool *Tool, arguments jsontext.Value) string {
	return c.computeDigest("tools/call", tool.Name, arguments)
}

// ViewStateInput is the input of [protocol.ViewStateTool]. Without State, the call is a read.
type ViewStateInput struct {
	Key      string         `json:"key" maxLength:"200"`
	State    jsontext.Value `json:"state,omitempty"`
	Revision *string        `json:"revision,omitempty"`
}

// ViewStateSnapshot is the output of [protocol.ViewStateTool].
type ViewStateSnapshot views.Snapshot

// Text avoids sending the state a second time, as the result's text.
func (ViewStateSnapshot) Text() string { return "The view's state." }

// SyncViewState handles [protocol.ViewStateTool].
func SyncViewState(ctx context.Context, input ViewStateInput) (ViewStateSnapshot, error) {
	call := CallFromContext(ctx)
	if call.User == nil {
		return ViewStateSnapshot{}, errors.New("view state is stored only for a signed-in user")
	}
	store := views.StateStore{Bucket: call.Server.Runtime().Jobs, UserID: call.User.ID(), Key: input.Key}
	if input.State == nil {
		snapshot, err := store.Load(ctx)
		return ViewStateSnapshot(snapshot), err
	}
	snapshot, err := store.Save(ctx, input.State, input.Revision)
	return ViewStateSnapshot(snapshot), err
}
