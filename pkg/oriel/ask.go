package oriel

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"strings"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/server/elicitation"
)

// ErrDeclined is the error of [Ask] and [AskURL] when the user declines or cancels.
var ErrDeclined = elicitation.ErrDeclined

var errOutsideHandler = errors.New("ctx must be the context that Oriel passed to the handler")

// Ask elicits a Form from the user: a struct of strings, numbers, booleans and
// lists of enum strings, tagged as for [App.AddTool]. key identifies the question
// within the call. For a confirmation, Form is struct{}, and "no" is [ErrDeclined].
//
// Until the user has answered, Ask returns an error, which the handler must
// return. The handler then runs again from the start, and Ask returns the
// answer; so call it before any side effect. To ask several questions at once,
// call Ask for each and return the errors joined.
//
// An answer is valid only for the message and form that the user saw. If either
// differs when the handler runs again, the user is asked again.
//
// If the host does not support elicitation, the model is told to ask the user.
func Ask[Form any](ctx context.Context, key, message string) (form Form, err error) {
	err = askForm(ctx, key, message, &form)
	return form, err
}

// askForm decodes the user's answer into *form.
func askForm(ctx context.Context, key, message string, form any) error {
	call, modes, err := prepareElicitation(ctx)
	if err != nil {
		return err
	}
	input, err := call.Server.Schemas().Input(getTargetType(form))
	if err != nil {
		return fmt.Errorf("the form %s: %w", getTargetType(form), err)
	}
	requestedSchema, err := elicitation.EncodeFormSchema(input.Schema)
	if err != nil {
		return fmt.Errorf("the form %s: %w", getTargetType(form), err)
	}
	request := elicitation.Request{
		Params:           protocol.MustMarshal(map[string]any{"mode": "form", "message": message, "requestedSchema": requestedSchema}),
		RelayInstruction: fmt.Sprintf("ask the user %q, and give their answer as an object that fits %s", message, requestedSchema),
	}
	if len(input.Schema.Properties) == 0 { // any relayed object is a confirmation
		request.RelayInstruction = fmt.Sprintf("ask the user %q, and only if they agree give {}", message)
	}
	// A client that declares elicitation with neither mode supports forms.
	if modes == nil {
		request.MissingCapability = "elicitation"
	} else if modes.Form == nil && modes.URL != nil {
		request.MissingCapability = "elicitation.form"
	}
	return call.Elicitation.Elicit(key, request, func(content jsontext.Value) bool { return input.Decode(content, form) == nil })
}

// AskURL sends the user to url, for data that must not pass through the host,
// such as a payment or a password. It works as [Ask] does, so message and url must
// be the same each time that the handler runs. A nil error means only that the
// user agreed to open the page; verify the outcome in your own system.
func AskURL(ctx context.Context, key, message, url string) error {
	call, modes, err := prepareElicitation(ctx)
	if err != nil {
		return err
	}
	request := elicitation.Request{
		Params:           protocol.MustMarshal(map[string]any{"mode": "url", "message": message, "url": url}),
		RelayInstruction: fmt.Sprintf("tell the user %q, give them the link %s, and when they say that they are done give {}", message, url),
	}
	if modes == nil || modes.URL == nil {
		request.MissingCapability = "elicitation.url"
	}
	return call.Elicitation.Elicit(key, request, func(jsontext.Value) bool { return true })
}

// AskClient sends one of the requests that MCP has deprecated,
// "sampling/createMessage" or "roots/list", and decodes its result. It works as [Ask] does.
func AskClient[Answer any](ctx context.Context, key, method string, params map[string]any) (answer Answer, err error) {
	err = askClient(ctx, key, method, params, &answer)
	return answer, err
}

// askClient decodes the client's result into *answer.
func askClient(ctx context.Context, key, method string, params map[string]any, answer any) (err error) {
	call := server.CallFromContext(ctx)
	if call == nil {
		return errOutsideHandler
	}
	request := elicitation.Request{Method: method}
	request.Params, err = protocol.Marshal(params)
	if err != nil {
		return err
	}
	name, _, _ := strings.Cut(method, "/")
	capabilities := call.Params.Meta.Capabilities
	isSupported := capabilities != nil && (name == "sampling" && capabilities.Sampling != nil || name == "roots" && capabilities.Roots != nil)
	if !isSupported {
		request.MissingCapability = name
	}
	return call.Elicitation.Ask(key, request, func(response jsontext.Value) bool { return protocol.Unmarshal(response, answer) == nil })
}

// prepareElicitation returns the call in ctx, and the client's elicitation capability or nil.
func prepareElicitation(ctx context.Context) (*server.Call, *protocol.Elicitation, error) {
	call := server.CallFromContext(ctx)
	switch {
	case call == nil:
		return nil, nil, errOutsideHandler
	case call.Tool != nil && !call.Tool.Asks:
		return nil, nil, fmt.Errorf("tool %s asks a question, so its definition must set Asks", call.Tool.Name)
	case call.Params.Meta.Capabilities == nil:
		return call, nil, nil
	}
	return call, call.Params.Meta.Capabilities.Elicitation, nil
}
