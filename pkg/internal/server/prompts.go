package server

import (
	"context"
	"encoding/json/jsontext"
	"errors"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/connection"
)

// maxCompletions is the protocol's limit on the values in one response.
const maxCompletions = 100

// Completers maps an argument's name to its completion function.
type Completers map[string]func(ctx context.Context, prefix string, otherArguments map[string]string) ([]string, error)

// Prompt is the dispatcher's untyped entry for a prompt.
type Prompt struct {
	Name       string
	Definition declaration.Handler
	Scopes     []string
	Listing    func() jsontext.Value
	// Bind validates and decodes a request's arguments.
	Bind       func(arguments jsontext.Value) (Handler, error)
	Completers Completers
}

// AddPrompt adds a prompt.
func (s *Server) AddPrompt(prompt *Prompt) error { return addEntry(s, &s.prompts, prompt.Name, prompt) }

func (s *Server) listPrompts(_ context.Context, call *Call) (protocol.Result, *protocol.Error) {
	return s.paginate(call, "prompts", s.prompts.getListing(func(prompt *Prompt) jsontext.Value { return prompt.Listing() }), true)
}

func (s *Server) getPrompt(ctx context.Context, call *Call) (protocol.Result, *protocol.Error) {
	prompt, found := s.prompts.find(call.Params.Name)
	if !found {
		return protocol.Result{}, newUnknownNameError("prompt", call.Params.Name, s.prompts.keys)
	}
	if rejection := s.authorizer.Authorize(call.User, prompt.Scopes, call.origin); rejection != nil {
		return protocol.Result{}, rejection
	}
	call.Definition = prompt.Definition
	_, endSpan := s.StartSpan(ctx, Operation{Name: "validate"})
	handler, err := prompt.Bind(call.Params.Arguments)
	endSpan(err)
	if err != nil {
		err = call.rejectArguments(ctx, err)
		if _, isInvalid := errors.AsType[*invalidArgumentsError](err); isInvalid {
			return protocol.Result{}, &protocol.Error{Code: protocol.CodeInvalidParams, Message: err.Error()}
		}
		return protocol.Result{}, asRPCError(err)
	}
	result, err := s.runRound(ctx, call, handler)
	if errors.Is(err, ErrNotFound) {
		return result, &protocol.Error{Code: protocol.CodeInvalidParams, Message: err.Error()}
	}
	return result, asRPCError(err)
}

func (s *Server) complete(ctx context.Context, call *Call) (protocol.Result, *protocol.Error) {
	completers, scopes, rejection := s.findCompleters(call)
	if rejection == nil {
		rejection = s.authorizer.Authorize(call.User, scopes, call.origin)
	}
	if rejection != nil {
		return protocol.Result{}, rejection
	}
	result, err := s.runHandler(ctx, call, func(ctx context.Context) (_ protocol.Result, err error) {
		var values []string
		if complete := completers[call.Params.Argument.Name]; complete != nil {
			values, err = complete(ctx, call.Params.Argument.Value, call.Params.Context.Arguments)
		}
		if errors.Is(err, connection.ErrNotConnected) {
			values = nil // a completion cannot elicit
			err = nil
		}
		completion := map[string]any{"values": values[:min(len(values), maxCompletions)], "total": len(values), "hasMore": len(values) > maxCompletions}
		return protocol.Result{Fields: protocol.Object{{Name: "completion", Value: protocol.MustMarshal(completion)}}}, err
	})
	return result, asRPCError(err)
}

// findCompleters also sets call.Definition.
func (s *Server) findCompleters(call *Call) (_ Completers, scopes []string, _ *protocol.Error) {
	switch ref := call.Params.Ref; ref.Type {
	case "ref/prompt":
		if prompt, found := s.prompts.find(ref.Name); found {
			call.Definition = prompt.Definition
			return prompt.Completers, prompt.Scopes, nil
		}
		return nil, nil, newUnknownNameError("prompt", ref.Name, s.prompts.keys)
	case "ref/resource":
		if template, found := s.templates.find(ref.URI); found {
			call.Definition = template.Definition
			return template.Completers, template.Scopes, nil
		}
		return nil, nil, newUnknownNameError("resource template", ref.URI, s.templates.keys)
	}
	return nil, nil, protocol.Errorf(protocol.CodeInvalidParams, `params.ref.type must be "ref/prompt" or "ref/resource"`)
}
