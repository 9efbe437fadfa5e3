package mcpclient

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/util/ctxutil"
)

const (
	elicitMethod = "elicitation/create"
	// maxRounds limits the elicitation round trips of one call.
	maxRounds = 20
)

// Elicitation is a request for user input: a form or, if URL is set, a web page.
type Elicitation struct {
	Message string         `json:"message"`
	Schema  jsontext.Value `json:"requestedSchema"`
	URL     string         `json:"url"`
}

// Accept returns the result of an accepted elicitation. content is nil in URL mode.
func Accept(content any) Params {
	if content == nil {
		return Params{"action": "accept"}
	}
	return Params{"action": "accept", "content": content}
}

// Decline returns the result of a declined elicitation.
func Decline() Params { return Params{"action": "decline"} }

// Progress is a progress notification. Total is zero if unknown.
type Progress struct {
	Done    float64 `json:"progress"`
	Total   float64 `json:"total"`
	Message string  `json:"message"`
}

type inputRequests map[string]struct {
	Method string      `json:"method"`
	Params Elicitation `json:"params"`
}

// newRoundLimitError describes the requests that are pending after maxRounds.
func (r inputRequests) newRoundLimitError() error {
	errs := []error{fmt.Errorf("the server still requires input after %d rounds", maxRounds)}
	for _, key := range slices.Sorted(maps.Keys(r)) {
		if schema := r[key].Params.Schema; schema != nil {
			errs = append(errs, fmt.Errorf("the answer to %q must fit %s", key, schema))
		}
	}
	return errors.Join(errs...)
}

// interimResult contains the fields that mark a result as not final.
type interimResult struct {
	Type          string        `json:"resultType"`
	InputRequests inputRequests `json:"inputRequests"`
	RequestState  *string       `json:"requestState"`
	Meta          struct {
		Job *struct {
			ID     string `json:"id"`
			PollMs int64  `json:"pollMs"`
			Progress
		} `json:"oriel/job"`
		// Elicitations are the elicitations that an Oriel app asks a model to relay.
		Elicitations map[string]Elicitation `json:"oriel/questions"`
	} `json:"_meta"`
}

// Follow is like Request, but handles elicitations, tasks and jobs, and returns the final result.
func (c *Client) Follow(ctx context.Context, method string, params Params) (jsontext.Value, error) {
	if method == "tools/call" && c.IsModern() { // the tool's schema declares its Mcp-Param headers
		if _, err := c.Tools(ctx); err != nil {
			return nil, err
		}
	}
	reportProgress := c.newProgressReporter()
	var pending inputRequests
	next := params
	for rounds := 0; rounds < maxRounds; {
		result, err := c.Request(ctx, method, next)
		if err != nil {
			return nil, err
		}
		var interim interimResult
		if err := protocol.Unmarshal(result, &interim); err != nil {
			return nil, fmt.Errorf("the result of %s is malformed: %w", method, err)
		}
		switch job := interim.Meta.Job; {
		case interim.Type == "task":
			return c.followTask(ctx, result)
		case interim.Type == "input_required":
			rounds++
			pending = interim.InputRequests
			next = maps.Clone(params)
			if interim.RequestState != nil {
				next["requestState"] = *interim.RequestState
			}
			next["inputResponses"], err = c.collectInputResponses(interim.InputRequests)
		case job != nil:
			if c.options.JobStarted != nil && next["name"] != protocol.JobStatusTool {
				c.options.JobStarted(result)
			}
			reportProgress(job.Progress)
			next = Params{"name": protocol.JobStatusTool, "arguments": Params{"id": job.ID}}
			err = c.waitPollInterval(ctx, job.PollMs)
		case interim.Meta.Elicitations != nil:
			rounds++
			next = c.addRelayedResponses(params, interim.Meta.Elicitations)
			if next == nil || rounds == maxRounds {
				return result, nil
			}
		default:
			return result, nil
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, pending.newRoundLimitError()
}

func (c *Client) followTask(ctx context.Context, state jsontext.Value) (result jsontext.Value, err error) {
	var id string
	defer func() {
		if err != nil && id != "" { // the caller will not read the task's result
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
			defer cancel()
			_, _ = c.Request(ctx, "tasks/cancel", Params{"taskId": id})
		}
	}()
	reportProgress := c.newProgressReporter()
	var pending inputRequests
	for rounds := 0; rounds < maxRounds; {
		var task struct {
			ID            string         `json:"taskId"`
			Status        string         `json:"status"`
			Message       string         `json:"statusMessage"`
			PollMs        int64          `json:"pollIntervalMs"`
			InputRequests inputRequests  `json:"inputRequests"`
			Result        jsontext.Value `json:"result"`
			Error         *Error         `json:"error"`
		}
		if err := protocol.Unmarshal(state, &task); err != nil {
			return nil, fmt.Errorf("the server's task is malformed: %w", err)
		}
		// The result that creates a task never contains its outcome.
		isFirst := id == ""
		id = cmp.Or(id, task.ID, "unnamed")
		switch {
		case task.Result != nil:
			return task.Result, nil
		case task.Error != nil:
			return nil, task.Error
		case !isFirst && task.Status != "working" && task.Status != "input_required":
			return nil, fmt.Errorf("the task ended as %q with no result", task.Status)
		case len(task.InputRequests) > 0:
			rounds++
			pending = task.InputRequests
			responses, err := c.collectInputResponses(task.InputRequests)
			if err == nil {
				_, err = c.Request(ctx, "tasks/update", Params{"taskId": id, "inputResponses": responses})
			}
			if err != nil {
				return nil, err
			}
		}
		reportProgress(Progress{Message: task.Message})
		if err := c.waitPollInterval(ctx, task.PollMs); err != nil {
			return nil, err
		}
		state, err = c.Request(ctx, "tasks/get", Params{"taskId": id})
		if err != nil {
			return nil, err
		}
	}
	return nil, pending.newRoundLimitError()
}

// ErrInputRequired means that the server sent an input request that the client does not support.
var ErrInputRequired = errors.New("the call requires a response")

func (c *Client) collectInputResponses(pending inputRequests) (map[string]jsontext.Value, error) {
	responses := map[string]jsontext.Value{}
	for _, key := range slices.Sorted(maps.Keys(pending)) {
		if pending[key].Method != elicitMethod || c.options.HandleElicitation == nil {
			return nil, fmt.Errorf("%w to %s, which this client does not support", ErrInputRequired, pending[key].Method)
		}
		response, err := c.options.HandleElicitation(key, pending[key].Params)
		if err != nil {
			return nil, err
		}
		responses[key], err = protocol.Marshal(response)
		if err != nil {
			return nil, fmt.Errorf("encoding the input response %q: %w", key, err)
		}
	}
	return responses, nil
}

// newProgressReporter returns a function that forwards polled progress when it changes.
func (c *Client) newProgressReporter() func(Progress) {
	var last Progress
	return func(progress Progress) {
		if progress != last && c.options.Progress != nil {
			c.options.Progress(progress)
		}
		last = progress
	}
}

func (c *Client) waitPollInterval(ctx context.Context, milliseconds int64) error {
	return ctxutil.Sleep(ctx, cmp.Or(c.options.PollInterval, time.Duration(max(milliseconds, 0))*time.Millisecond, time.Second))
}
