package server

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/logrecord"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/elicitation"
	"github.com/oriel/oriel/pkg/internal/server/liveoutput"
	"github.com/oriel/oriel/pkg/internal/server/schema"
)

// Tool is the dispatcher's untyped entry for a tool.
type Tool struct {
	Name, Description       string
	Egress, Secrets, Scopes []string
	Connections             []string
	LongRunning, Live, Asks bool
	IsReadOnly, IsModelOnly bool
	CacheTTL                time.Duration
	DeduplicationWindow     time.Duration
	View                    *View
	Input                   *schema.Input
	// Output is nil for a tool with no structured result.
	Output *schema.Output
	// These describe the tool to a view's [Layout].
	Title                 string
	InputType, OutputType reflect.Type
	// Listing returns the tool's entry in tools/list.
	Listing func(viewURI string) jsontext.Value
	// Bind validates and decodes a call's arguments.
	Bind func(arguments jsontext.Value) (Handler, error)

	paramHeaders []paramHeader
}

// AddTool adds a tool.
func (s *Server) AddTool(tool *Tool) (err error) {
	if tool.paramHeaders, err = findParamHeaders(tool.Input.Schema, nil, nil); err != nil {
		return err
	}
	if tool.DeduplicationWindow > 0 && !tool.LongRunning { // a job's record already contains its result
		s.requireTable()
	}
	return addEntry(s, &s.tools, tool.Name, tool)
}

// Tool returns the named tool, or nil.
func (s *Server) Tool(name string) *Tool {
	tool, _ := s.tools.find(name)
	return tool
}

func (s *Server) listTools(_ context.Context, call *Call) (protocol.Result, *protocol.Error) {
	return s.paginate(call, "tools", s.tools.getListing(func(tool *Tool) jsontext.Value {
		if tool.View == nil {
			return tool.Listing("")
		}
		return tool.Listing(s.getViewURI(tool.View))
	}), true)
}

func (s *Server) callTool(ctx context.Context, call *Call) (protocol.Result, *protocol.Error) {
	tool := s.Tool(call.Params.Name)
	if tool == nil {
		return protocol.Result{}, newUnknownNameError("tool", call.Params.Name, s.tools.keys)
	}
	call.Tool = tool
	call.Definition = declaration.Handler{Kind: declaration.ToolHandler, Name: tool.Name, Egress: tool.Egress, Secrets: tool.Secrets, Connections: tool.Connections}
	call.record.Tool = tool.Name
	if err := call.checkParamHeaders(tool.paramHeaders); err != nil {
		return protocol.Result{}, err
	}
	if rejection := s.authorizer.Authorize(call.User, tool.Scopes, call.origin); rejection != nil {
		return call.rejectToolCall(rejection)
	}

	_, endSpan := s.StartSpan(ctx, Operation{Name: "validate"})
	handler, err := call.bind()
	endSpan(err)
	if err != nil {
		err = call.rejectArguments(ctx, err)
		if rpc, isRPC := errors.AsType[*protocol.Error](err); isRPC {
			return call.rejectToolCall(rpc)
		}
		if call.Version < protocol.LastLegacy {
			return protocol.Result{}, &protocol.Error{Code: protocol.CodeInvalidParams, Message: err.Error()}
		}
		return call.addViewMeta(protocol.ErrorResult(err.Error())), nil
	}
	if tool.LongRunning && call.saveProgress == nil {
		// The middleware still runs, so it can reject or elicit before the job is created.
		handler = call.startJob
	} else if tool.Live {
		call.live = liveoutput.Open(ctx, s.runtime.Jobs, call.getLiveOutputKey(tool, call.Params.Arguments))
		defer call.live.Close()
	}
	if !tool.LongRunning && call.isDeduplicated() {
		handler = call.withDeduplication(handler)
	}
	if tool.CacheTTL > 0 {
		handler = call.withResultCache(handler)
	}

	result, err := s.runRound(ctx, call, handler)
	if rpc, isRPC := errors.AsType[*protocol.Error](err); isRPC {
		return call.rejectToolCall(rpc)
	}
	switch {
	case errors.Is(err, errTimeout):
		result = protocol.ErrorResult(fmt.Sprintf("%s ran %v, and may be partly done. Ask for less at once; "+
			"the app's author can allow up to 15 minutes with LongRunning.", tool.Name, err))
	case err != nil:
		result = protocol.ErrorResult(fmt.Sprintf("%.10000s", err))
	}
	return call.addViewMeta(result), nil
}

// InputSchema returns the handler's input schema, extended with the argument for elicitation
// responses.
func (t *Tool) InputSchema() jsontext.Value {
	if !t.Asks {
		return t.Input.JSON()
	}
	extended := t.Input.Schema.CloneSchemas()
	if extended.Properties == nil {
		extended.Properties = map[string]*schema.Schema{}
	}
	extended.Properties[elicitation.RelayArgument] = &schema.Schema{
		Type:        "object",
		Description: "Leave this out, unless a result of this tool has told you what to ask the user.",
	}
	return protocol.MustMarshal(extended)
}

// bind decodes the arguments, after removing any elicitation responses that the model relays.
func (c *Call) bind() (Handler, error) {
	arguments := c.Params.Arguments
	if c.Tool.Asks {
		var members map[string]jsontext.Value
		if protocol.Unmarshal(arguments, &members) == nil && members[elicitation.RelayArgument] != nil {
			if protocol.Unmarshal(members[elicitation.RelayArgument], &c.Elicitation.Relayed) != nil {
				return nil, errors.New(elicitation.RelayArgument + ": expected an object")
			}
			delete(members, elicitation.RelayArgument)
			arguments = protocol.MustMarshal(members)
		}
	}
	return c.Tool.Bind(arguments)
}

// rejectToolCall returns rejection in the form that the caller's host acts on.
func (c *Call) rejectToolCall(rejection *protocol.Error) (protocol.Result, *protocol.Error) {
	if rejection.Challenge == "" {
		return protocol.Result{}, rejection
	}
	c.record.Outcome = logrecord.Rejected
	if c.isChatGPT() {
		return convertChallengeToResult(rejection), nil
	}
	return protocol.Result{}, rejection
}

// convertChallengeToResult converts an OAuth challenge to the tool result that ChatGPT expects. ChatGPT
// starts the OAuth flow only if the challenge has an error parameter.
func convertChallengeToResult(rejection *protocol.Error) protocol.Result {
	challenge := rejection.Challenge
	if !strings.Contains(challenge, "error=") {
		challenge += fmt.Sprintf(`, error="insufficient_scope", error_description=%q`, rejection.Message)
	}
	result := protocol.ErrorResult(rejection.Message)
	result.Meta = result.Meta.With("mcp/www_authenticate", protocol.Array(protocol.Quote(challenge)))
	return result
}

func newUnknownNameError(kind, name string, knownNames []string) *protocol.Error {
	return protocol.Errorf(protocol.CodeInvalidParams, "there is no %s named %s; the %ss are: %.500s",
		kind, protocol.Excerpt(name), kind, strings.Join(knownNames, ", "))
}
