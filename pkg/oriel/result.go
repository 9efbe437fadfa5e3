package oriel

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/truncate"
)

// Result is the output of an untyped tool. It is never truncated: a Result that
// exceeds [Tool.MaxResultBytes] is an error.
type Result struct {
	// Content defaults to a text block with the JSON of Structured.
	Content []Content
	// Structured is the structuredContent, and must encode as a JSON object.
	// Its fields tagged oriel:"view" are sent only to the view.
	Structured any
	// Meta is the result's _meta, which the model does not read.
	Meta map[string]any
	// IsError marks the result as a tool error.
	IsError bool
}

// viewOnlyText is the text of a result that has only view-only fields and no text of its own.
const viewOnlyText = "The result is displayed to the user in a view, and is not included here."

var errResultTooLarge = errors.New("the result is too large")

// resultParts are the encoded parts of a tool's result.
type resultParts struct {
	content []Content
	// public is nil for a result without structured data, and viewData for one without view-only data.
	public, viewData jsontext.Value
	// isDataIncomplete is set if public alone would not give the model the whole answer.
	isDataIncomplete bool
	omissions        []truncate.Omission
	// hint tells the model how to fetch the omissions.
	hint string
}

// build assembles the result so that the model gets a complete answer from
// either its text blocks or its structuredContent.
func (p resultParts) build(version string) protocol.Result {
	var result protocol.Result
	if p.viewData != nil {
		result.Meta = result.Meta.With(protocol.ViewDataKey, p.viewData)
	}
	content := p.content
	if p.omissions != nil {
		content = append(slices.Clip(content), Text("This result was truncated: "+truncate.Describe(p.omissions)+". "+p.hint))
		result.Meta = result.Meta.With(protocol.OmittedKey, protocol.MustMarshal(map[string]any{"fields": p.omissions, "hint": p.hint}))
	}
	var blocks []jsontext.Value
	var texts []string
	for _, block := range content {
		switch {
		case block.kind == kindDataJSON && len(p.public) == len("{}") && p.viewData != nil:
			// The text stays JSON, which a view parses if the host drops structuredContent.
			block.text = string(protocol.PrependText(p.public, viewOnlyText))
			texts = append(texts, viewOnlyText)
		case block.kind == kindDataJSON:
			block.text = string(p.public)
		case block.kind == kindText && block.text != "" && p.isDataIncomplete:
			texts = append(texts, block.text)
		}
		blocks = append(blocks, block.encode(version))
	}
	result.Fields = protocol.Object{{Name: "content", Value: protocol.Array(blocks...)}}
	if texts != nil && p.public != nil {
		p.public = protocol.PrependText(p.public, strings.Join(texts, "\n"))
	}
	if p.public != nil {
		result.Fields = append(result.Fields, protocol.Member{Name: "structuredContent", Value: p.public})
	}
	return result
}

// extractViewData returns the members of the object full that are missing from
// public or differ there. A view merges them over structuredContent, so a member
// with nested view-only fields is repeated whole.
func extractViewData(full, public jsontext.Value) (jsontext.Value, error) {
	if len(full) == len(public) {
		return nil, nil
	}
	var members protocol.Object
	if err := protocol.Unmarshal(full, &members); err != nil {
		return nil, err
	}
	var publicMembers map[string]jsontext.Value
	if err := protocol.Unmarshal(public, &publicMembers); err != nil {
		return nil, err
	}
	members = slices.DeleteFunc(members, func(member protocol.Member) bool { return bytes.Equal(member.Value, publicMembers[member.Name]) })
	return members.Encode(), nil
}

func (r *Result) encode(version string, limit int) (result protocol.Result, err error) {
	parts := resultParts{content: r.Content}
	if r.Structured != nil {
		parts.public, parts.viewData, err = r.encodeStructured(limit)
		if err != nil {
			return result, err
		}
		parts.isDataIncomplete = parts.viewData != nil
		if len(r.Content) == 0 {
			parts.content = []Content{{kind: kindDataJSON}}
		}
	}
	result = parts.build(version)
	if r.IsError {
		result.Fields = result.Fields.With("isError", jsontext.Value("true"))
	}
	for _, key := range slices.Sorted(maps.Keys(r.Meta)) {
		if result.Meta.Get(key) != nil {
			return result, fmt.Errorf(`Result.Meta[%q] conflicts with the oriel:"view" fields of Result.Structured; use only one of them`, key)
		}
		value, err := protocol.MarshalOutput(r.Meta[key])
		if err != nil {
			return result, fmt.Errorf("Result.Meta[%q] cannot be encoded as JSON: %w", key, err)
		}
		result.Meta = result.Meta.With(key, value)
	}
	if result.Size() > limit {
		return result, errResultTooLarge
	}
	return result, nil
}

func (r *Result) encodeStructured(limit int) (public, viewData jsontext.Value, err error) {
	var encoding truncate.Encoding
	estimate, err := truncate.Measure(&r.Structured, limit)
	switch {
	case err != nil:
	case estimate.MinSize > limit:
		return nil, nil, errResultTooLarge
	case estimate.HasNestedViewFields:
		encoding, err = truncate.NewValue(&r.Structured, limit).Encode(truncate.Unlimited)
	default:
		encoding.Public, err = protocol.MarshalOutput(r.Structured)
		encoding.Full = encoding.Public
	}
	if err != nil || encoding.Public.Kind() != '{' {
		return nil, nil, errors.Join(errors.New("Result.Structured must encode as a JSON object; use a struct or a map"), err)
	}
	viewData, err = extractViewData(encoding.Full, encoding.Public)
	return encoding.Public, viewData, err
}
