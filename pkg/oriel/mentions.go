package oriel

import (
	"context"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server"
)

const mentionsTool = "mentions_search"

// Mentions describes the search behind @-mentions in ChatGPT's composer. Other hosts ignore it.
type Mentions struct {
	// Hint names what the user can search for, such as "issues".
	Hint string
	// Scopes, Egress, Secrets and Connections are as for a [Tool].
	Scopes, Egress, Secrets, Connections []string
}

// Mention is an item that the user can mention.
type Mention struct {
	// URI identifies the item to the model. Serve it with [App.AddResourceTemplate].
	URI string `json:"uri"`
	// The other fields are as for a [Resource].
	Name        string `json:"name"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	MIMEType    string `json:"mimeType,omitempty"`
	Icons       []Icon `json:"icons,omitempty"`
}

type mentionQuery struct {
	Query string `json:"query" default:"" doc:"The text after the @, which may be empty."`
}

type mentionLink struct {
	Type string `json:"type"`
	Mention
}

type mentionResults struct {
	Items []mentionLink `json:"items"`
}

// AddMentions lets the user @-mention the items that search returns, best match first.
// The host calls search as the user types, so query may be empty.
func (a *App) AddMentions(mentions Mentions, search func(ctx context.Context, query string) ([]Mention, error)) {
	const subject = "mentions"
	must(subject, checkHandler(search == nil))
	capability := protocol.Object{{Name: "searchTool", Value: protocol.Quote(mentionsTool)}}
	if mentions.Hint != "" {
		capability = capability.With("searchHint", protocol.Quote(mentions.Hint))
	}
	must(subject, server.Of(a).AddExtension("openai/mentions", capability.Encode()))
	a.AddTool(Tool{
		Name: mentionsTool, Title: "Search mentions", Description: "Returns the items that the user can mention in a message.",
		ReadOnly: true, Visibility: AppOnly,
		Scopes: mentions.Scopes, Egress: mentions.Egress, Secrets: mentions.Secrets, Connections: mentions.Connections,
	}, func(ctx context.Context, input mentionQuery) (results mentionResults, err error) {
		matches, err := search(ctx, input.Query)
		for _, match := range matches {
			results.Items = append(results.Items, mentionLink{Type: kindLink, Mention: match})
		}
		return results, err
	})
}
