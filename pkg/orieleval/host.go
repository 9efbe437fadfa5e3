package orieleval

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oriel/oriel/pkg/internal/emulator/profile"
	"github.com/oriel/oriel/pkg/internal/mcpclient"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/orieltest"
)

// tool is a tool as the model is offered it.
type tool struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	InputSchema jsontext.Value `json:"inputSchema"`
}

// formatSchema removes the indentation that a recording adds.
func (t tool) formatSchema() string {
	schema := t.InputSchema.Clone()
	_ = schema.Compact() // it was decoded as JSON
	return string(schema)
}

func hasTool(tools []tool, name string) bool {
	return slices.ContainsFunc(tools, func(t tool) bool { return t.Name == name })
}

// host calls the app for the model, as one host profile does.
type host struct {
	profile      profile.Profile
	client       *mcpclient.Client
	tools        []tool
	instructions string
	answers      orieltest.Answers
	// jobHandle is the first result of the current call, if it started a job.
	jobHandle jsontext.Value
}

func connectHost(ctx context.Context, app *orieltest.Client, profileID orieltest.Profile) (*host, error) {
	hostProfile, err := profile.Get(cmp.Or(profile.Name(profileID), profile.Specification))
	if err != nil {
		return nil, err
	}
	h := &host{profile: hostProfile}
	options := mcpclient.Options{
		Endpoint: app.URL, Header: app.Header(), Tasks: hostProfile.Tasks, PollInterval: 5 * time.Millisecond,
		JobStarted: func(handle jsontext.Value) { h.jobHandle = handle },
	}
	if hostProfile.LegacyOnly {
		options.Version = protocol.LastLegacy
	}
	if len(hostProfile.Elicitation) > 0 {
		options.HandleElicitation = h.respondToElicitation
	}
	h.client, err = mcpclient.Connect(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("orieleval: connecting to the app: %w", err)
	}
	var handshake struct {
		Instructions string `json:"instructions"`
	}
	if err := protocol.Unmarshal(h.client.Server.InitializeResult, &handshake); err != nil {
		return nil, err
	}
	h.instructions = handshake.Instructions
	tools, err := h.client.Tools(ctx)
	for _, listed := range tools {
		if listed.VisibleTo("model") {
			h.tools = append(h.tools, tool{listed.Name, listed.Description, listed.InputSchema})
		}
	}
	return h, err
}

func (h *host) respondToElicitation(key string, _ mcpclient.Elicitation) (any, error) {
	answer, found := h.answers[key]
	if _, isDecline := answer.(orieltest.Decline); isDecline || !found {
		return mcpclient.Decline(), nil
	}
	return mcpclient.Accept(answer), nil
}

// callTool returns what the model reads. A mistake by the model is a result, not an error.
func (h *host) callTool(ctx context.Context, call toolCall) (CallResult, error) {
	output := CallResult{Tool: call.Tool, Arguments: call.Arguments, IsError: true}
	arguments := normalizeArguments(call.Arguments)
	if !hasTool(h.tools, call.Tool) {
		output.Result = fmt.Sprintf("There is no tool named %q.", call.Tool)
		return output, nil
	}
	if !arguments.IsValid() || arguments.Kind() != '{' {
		output.Result = "The arguments are not a valid JSON object."
		return output, nil
	}
	h.jobHandle = nil
	result, err := h.client.CallTool(ctx, call.Tool, arguments)
	if rpcError, isRPC := errors.AsType[*mcpclient.Error](err); isRPC && !mcpclient.RequiresAuthentication(err) {
		output.Result = rpcError.Message
		return output, nil
	}
	if err != nil {
		return output, fmt.Errorf("orieleval: calling %s: %w", call.Tool, err)
	}
	// The job has ended by now, so job_status returns the same result in every run.
	if h.jobHandle != nil {
		result = &mcpclient.ToolResult{Raw: h.jobHandle}
	}
	input, err := h.profile.ExtractModelInput(result.Raw)
	output.Result = input.Text
	output.IsError = result.IsError
	return output, err
}

// normalizeArguments accepts the empty string that some models generate for no arguments.
func normalizeArguments(arguments string) jsontext.Value {
	if strings.TrimSpace(arguments) == "" {
		return jsontext.Value("{}")
	}
	return jsontext.Value(arguments)
}
