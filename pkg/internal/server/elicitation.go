package server

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/elicitation"
)

const inputRequired = "input_required"

// runRound runs a handler that may elicit input, with the responses received so far.
func (s *Server) runRound(ctx context.Context, call *Call, handler Handler) (protocol.Result, error) {
	if err := s.restoreElicitation(ctx, call); err != nil {
		return protocol.Result{}, err
	}
	result, err := s.runHandler(ctx, call, call.withConnections(handler))
	if call.hasUndeclaredEmit.Load() && (s.runtime.Dev || s.runtime.Strict) {
		return protocol.Result{}, errors.New("the handler called oriel.Emit, but no view receives that output; set Live in the tool's definition, or remove the call")
	}
	if !errors.Is(err, elicitation.ErrPending) {
		return result, err
	}

	state, pending := call.Elicitation.Outcome()
	missing := elicitation.MissingCapabilities(pending)
	if len(missing) == 0 {
		return protocol.Result{Type: inputRequired, Fields: protocol.Object{
			{Name: "inputRequests", Value: protocol.MustMarshal(pending)},
			{Name: "requestState", Value: protocol.Quote(elicitation.Seal(s.runtime.SealKey, call.getSealDigest(), state))},
		}}, nil
	}
	if call.Tool != nil {
		instructions, isRelayable := elicitation.FormatRelayInstructions(call.Tool.Name, pending)
		if isRelayable {
			return newRelayResult(instructions, pending), call.getRelayStore().Save(ctx, state)
		}
	}
	names := strings.Join(slices.Sorted(maps.Keys(missing)), " and ")
	if call.Version < protocol.Modern {
		return protocol.Result{}, fmt.Errorf("this needs a client with %s, on protocol %s", names, protocol.Modern)
	}
	return protocol.Result{}, newMissingCapabilityError(names, missing)
}

// restoreElicitation loads the requests that earlier rounds sent.
func (s *Server) restoreElicitation(ctx context.Context, call *Call) error {
	round := &call.Elicitation
	round.Received = call.Params.InputResponses
	// A worker has its state from the job record.
	if len(round.Relayed) > 0 && call.saveProgress == nil {
		state, err := call.getRelayStore().Consume(ctx)
		if err != nil {
			return err
		}
		round.Previous.Merge(state)
	}
	if call.Params.RequestState != "" {
		state, err := elicitation.Open(s.runtime.SealKey, call.getSealDigest(), call.Params.RequestState)
		if err != nil {
			return protocol.Errorf(protocol.CodeInvalidParams, "params.%v", err)
		}
		round.Previous.Merge(state)
	}
	return nil
}

// newRelayResult has instructions for a model, and in _meta the requests for a view to display.
func newRelayResult(instructions string, pending map[string]elicitation.Request) protocol.Result {
	paramsByKey := make(map[string]jsontext.Value, len(pending))
	for key, request := range pending {
		paramsByKey[key] = request.Params
	}
	result := protocol.ErrorResult(instructions)
	result.Meta = result.Meta.With(protocol.QuestionsKey, protocol.MustMarshal(paramsByKey))
	return result
}

func (c *Call) getSealDigest() string {
	target, _ := c.Target()
	return c.computePrincipalDigest(c.Method, target, c.Params.Arguments)
}

// getRelayStore returns the same store for a tool call with and without relayed responses.
func (c *Call) getRelayStore() elicitation.RelayStore {
	var members map[string]jsontext.Value
	_ = protocol.Unmarshal(c.Params.Arguments, &members) // the arguments are absent or already validated
	delete(members, elicitation.RelayArgument)
	computeDigest := c.computeDigest
	if c.User != nil && c.User.Issuer != "" {
		computeDigest = c.computePrincipalDigest // a verified user's other headers may change between rounds
	}
	return elicitation.RelayStore{Bucket: c.Server.runtime.Jobs, CallDigest: computeDigest(c.Method, c.Tool.Name, protocol.MustMarshal(members))}
}

func newMissingCapabilityError(name string, requiredCapabilities any) *protocol.Error {
	return protocol.Errorf(protocol.CodeMissingCapability, "this needs a client that declares %s", name).
		WithData(map[string]any{"requiredCapabilities": requiredCapabilities}).WithStatus(http.StatusBadRequest)
}
