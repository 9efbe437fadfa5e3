package oriel

import (
	"cmp"
	"encoding/json/jsontext"
	"slices"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server"
)

type toolListing struct {
	Name         string         `json:"name"`
	Title        string         `json:"title,omitempty"`
	Description  string         `json:"description"`
	Icons        []Icon         `json:"icons,omitempty"`
	InputSchema  jsontext.Value `json:"inputSchema"`
	OutputSchema jsontext.Value `json:"outputSchema,omitzero"`
	// OpenAI's app review requires every hint, even when false.
	Annotations struct {
		Title       string `json:"title,omitempty"`
		ReadOnly    bool   `json:"readOnlyHint"`
		Destructive bool   `json:"destructiveHint"`
		Idempotent  bool   `json:"idempotentHint"`
		OpenWorld   bool   `json:"openWorldHint"`
	} `json:"annotations"`
	SecuritySchemes []map[string]any `json:"securitySchemes,omitempty"`
	Meta            map[string]any   `json:"_meta,omitempty"`
}

func encodeToolListing(s *server.Server, t *Tool, entry *server.Tool, viewURI string) jsontext.Value {
	listing := toolListing{Name: t.Name, Title: t.Title, Description: t.Description, Icons: t.Icons, InputSchema: entry.InputSchema()}
	// A job's first result is its handle, which is not valid against the schema.
	if entry.Output != nil && !t.LongRunning {
		listing.OutputSchema = entry.Output.Advertised()
	}
	hints := &listing.Annotations
	hints.Title = t.Title
	hints.ReadOnly = t.ReadOnly
	hints.Destructive = !t.ReadOnly && !t.Additive
	hints.Idempotent = t.Idempotent || t.ReadOnly
	hints.OpenWorld = t.OpenWorld || len(t.Egress) > 0

	listing.Meta = t.buildViewMeta(viewURI)
	if access := s.Options().Access; access.UsesIssuer() {
		if access.Anonymous && len(t.Scopes) == 0 {
			listing.SecuritySchemes = []map[string]any{{"type": "noauth"}}
		}
		scopes := s.Authorizer().PrefixScopes(slices.Concat(access.Scopes, t.Scopes))
		listing.SecuritySchemes = append(listing.SecuritySchemes, map[string]any{"type": "oauth2", "scopes": scopes})
		listing.Meta["securitySchemes"] = listing.SecuritySchemes
	}
	for key, value := range t.Meta {
		listing.Meta[key] = mergeMetaValue(listing.Meta[key], value)
	}
	return protocol.MustMarshal(listing)
}

// mergeMetaValue adds the members of declared to generated if both are objects. Otherwise it returns declared.
func mergeMetaValue(generated, declared any) any {
	merged, isObject := generated.(map[string]any)
	var members map[string]jsontext.Value
	if !isObject || protocol.Unmarshal(protocol.MustMarshal(declared), &members) != nil {
		return declared
	}
	for name, value := range members {
		merged[name] = value
	}
	return merged
}

// buildViewMeta links the tool to its view, with the MCP Apps keys and ChatGPT's keys.
func (t *Tool) buildViewMeta(viewURI string) map[string]any {
	meta := map[string]any{}
	ui := map[string]any{}
	if viewURI != "" {
		ui["resourceUri"] = viewURI
		meta["ui/resourceUri"] = viewURI
		meta["openai/outputTemplate"] = viewURI
	}
	if entrypoints := t.Entrypoints.list(); entrypoints != nil {
		ui["entrypoints"] = entrypoints
	}
	if entrypoints := t.Entrypoints.listForOpenAI(); entrypoints != nil {
		meta["openai/ui"] = map[string]any{"entrypoints": entrypoints}
	}
	if t.Visibility != "" {
		ui["visibility"] = []Visibility{t.Visibility}
	}
	if t.Visibility == AppOnly {
		meta["openai/visibility"] = "private"
	}
	if len(ui) > 0 {
		meta["ui"] = ui
		meta["openai/widgetAccessible"] = t.Visibility != ModelOnly
	}
	if cmp.Or(t.Running, t.Done) != "" {
		meta["openai/toolInvocation/invoking"] = cmp.Or(t.Running, t.Title)
		meta["openai/toolInvocation/invoked"] = cmp.Or(t.Done, t.Title)
	}
	return meta
}
