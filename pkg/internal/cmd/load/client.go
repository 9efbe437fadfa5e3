package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/oriel/oriel/pkg/internal/mcpclient"
	"github.com/oriel/oriel/pkg/internal/testutil/measure"
)

// reportedError is an error that a real client would detect: an error response or a transport error.
type reportedError struct{ error }

// client is an authenticated user that sends one request at a time.
type client struct {
	*environment
	user, token string
	// stateKey is the key of the user's view state.
	stateKey      string
	recordLatency func(time.Duration)
	data          userData
}

func (e *environment) newClient() *client {
	user := rand.Text()
	return &client{
		environment: e, user: user, token: e.Issuer.Token(user, e.Endpoint), stateKey: rand.Text(),
		recordLatency: func(time.Duration) {}, data: userData{fileContents: map[string]string{}},
	}
}

func (c *client) authorize(message mcpclient.Message) mcpclient.Message {
	message.Header.Set("Authorization", "Bearer "+c.token)
	return message
}

// post sends message and records its latency. Its only error is a reportedError.
func (c *client) post(ctx context.Context, message mcpclient.Message) (*mcpclient.Response, error) {
	startTime := time.Now()
	response, err := c.mcpEndpoint.Do(ctx, http.MethodPost, c.authorize(message))
	c.recordLatency(time.Since(startTime))
	if err != nil {
		return nil, reportedError{err}
	}
	return response, nil
}

// sendRequest returns an error unless the response is a successful result with the given id.
func (c *client) sendRequest(ctx context.Context, id string, request mcpclient.Request) (measure.Response, error) {
	raw, err := c.post(ctx, measure.Encode(request, id))
	if err != nil {
		return measure.Response{}, err
	}
	response, err := measure.DecodeResponse(raw)
	switch {
	case err != nil:
		return response, err
	case response.ID != id && (response.ID != nil || response.Error == nil): // an error has no id if the body was not read
		return response, fmt.Errorf("the response to %.40s is for %.40v", id, response.ID)
	case response.ErrorText() != "":
		return response, reportedError{fmt.Errorf("status %d: %s", raw.Status, response.ErrorText())}
	}
	return response, nil
}

// expectResult sends request, and validates its result and the preceding notifications.
func (c *client) expectResult(ctx context.Context, request mcpclient.Request, expected measure.Object, notifications ...any) (measure.Object, error) {
	id := rand.Text()
	response, err := c.sendRequest(ctx, id, request)
	if err != nil {
		return response.Result, err
	}
	return response.Result, measure.NewValidator(id, expected, notifications...)(response)
}

// newBlockingCall returns a call that reports message as progress, and then blocks until path exists.
func newBlockingCall(message, path string) mcpclient.Request {
	request := mcpclient.NewCallRequest("wait_for_file", measure.Object{"message": message, "path": path})
	return request.WithMeta(measure.Object{"progressToken": message})
}

// startBlockingCall starts a call that blocks until path exists, and returns after its first event begins.
func (c *client) startBlockingCall(ctx context.Context, path string) (*http.Response, error) {
	message := newBlockingCall(rand.Text(), path).Encode("blocking")
	response, err := c.mcpEndpoint.Open(ctx, http.MethodPost, c.authorize(message))
	if err != nil {
		return nil, err
	}
	if line, err := bufio.NewReader(response.Body).ReadString('\n'); line != "event: message\n" {
		return nil, errors.Join(fmt.Errorf("the stream of a blocking call began with %q", line), err, response.Body.Close())
	}
	return response, nil
}
