package oriel

import (
	"context"
	"encoding/json/jsontext"
	"fmt"
	"slices"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/server/schema"
)

// Prompt describes messages that a user can select to start a task.
type Prompt struct {
	// Name identifies the prompt. Required.
	Name string
	// Title, Description and Icons are what a host displays.
	Title, Description string
	Icons              []Icon
	// Scopes are the OAuth scopes that a caller needs.
	Scopes []string
	// Egress, Secrets and Connections are as for a [Tool], and also apply to Complete. [Secret] returns only a listed secret.
	Egress, Secrets, Connections []string
	// Complete suggests values for the prompt's arguments.
	Complete Completers
}

// Message is one turn of a prompt.
type Message struct {
	Content Content
	// FromAssistant gives the message the role "assistant" instead of "user".
	FromAssistant bool
}

// AddPrompt adds a prompt. In is a struct of its arguments, tagged as for [App.AddTool].
func (a *App) AddPrompt[In any](prompt Prompt, handler func(context.Context, In) ([]Message, error)) {
	a.addPrompt(prompt, eraseTypes(handler))
}

func (a *App) addPrompt(prompt Prompt, handler erasedHandler) {
	subject := fmt.Sprintf("prompt %q", prompt.Name)
	s := server.Of(a)
	must(subject, checkName("Name", prompt.Name))
	must(subject, checkHandler(handler.call == nil))
	must(subject, checkScopes(s.Options().Access, prompt.Scopes))
	must(subject, checkPermissions(prompt.Egress, prompt.Secrets))
	must(subject, checkIcons(prompt.Icons))
	prompt.Egress, prompt.Secrets = a.grantConnections(subject, prompt.Connections, prompt.Egress, prompt.Secrets)
	input, err := s.Schemas().Input(getTargetType(handler.input))
	must(subject, err)
	completers, err := addEnumCompleters(prompt.Complete, input)
	must(subject, err)
	must(subject, s.AddPrompt(&server.Prompt{
		Name: prompt.Name, Scopes: prompt.Scopes, Completers: completers,
		Definition: declaration.Handler{
			Kind: declaration.PromptHandler, Name: prompt.Name, Groups: []route.Group{route.Prompts}, Egress: prompt.Egress, Secrets: prompt.Secrets,
			Connections: prompt.Connections,
		},
		Listing: func() jsontext.Value { return encodePromptListing(&prompt, input.Schema) },
		Bind:    bindHandler(input, handler, encodeMessages),
	}))
}

func encodePromptListing(p *Prompt, input *schema.Schema) jsontext.Value {
	var arguments []jsontext.Value
	for _, name := range input.PropertyOrder {
		argument := newListing(name, input.Properties[name].Title, input.Properties[name].Description)
		arguments = append(arguments, argument.With("required", protocol.MustMarshal(slices.Contains(input.Required, name))).Encode())
	}
	return withIcons(newListing(p.Name, p.Title, p.Description), p.Icons).With("arguments", protocol.Array(arguments...)).Encode()
}

func encodeMessages(ctx context.Context, output any) (protocol.Result, error) {
	messages := *output.(*[]Message)
	encoded := make([]jsontext.Value, len(messages))
	for i, message := range messages {
		role := "user"
		if message.FromAssistant {
			role = "assistant"
		}
		encoded[i] = protocol.Object{
			{Name: "role", Value: protocol.Quote(role)},
			{Name: "content", Value: message.Content.encode(server.CallFromContext(ctx).Version)},
		}.Encode()
	}
	return protocol.Result{Fields: protocol.Object{{Name: "messages", Value: protocol.Array(encoded...)}}}, nil
}
