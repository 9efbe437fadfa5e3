package main

import (
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/oriel/oriel/functions/app/docsearch/source"
)

// value is any JSON value, with its members in the file's order and its numbers as written.
type value struct {
	kind jsontext.Kind
	// name is the value's key in its parent object.
	name, text string
	members    []value
}

// resemblesSource decides whether invalid JSON is a mistake in a source, or an unrelated file.
var resemblesSource = regexp.MustCompile(`(?i)\[\s*\{[^{}]*"[\w ]*(?:name|title)"\s*:|"(?:entries|stories)"\s*:\s*\{`)

// parseJSON reads a Storybook index, or else a catalogue: a list of entries, or an object of such lists.
func parseJSON(f file) (passages []source.Passage, err error) {
	root, err := decodeJSON(f)
	if err != nil && !resemblesSource.MatchString(f.text) {
		return nil, errNotASource
	} else if err != nil {
		return nil, err
	}
	if stories := root.get("entries", "stories"); root.get("v").text != "" && stories.kind == '{' {
		return f.parseStories(stories.members), nil
	}
	lists := root.members
	if root.kind == '[' {
		lists = []value{root}
	}
	hasTitle := func(entry value) bool { return entry.kind == '{' && findTitleField(entry.listFields()) >= 0 }
	for _, list := range lists {
		if list.kind == '[' && slices.ContainsFunc(list.members, hasTitle) {
			for _, entry := range list.members {
				passages = append(passages, f.parseEntry(entry.listFields())...)
			}
		}
	}
	if passages == nil {
		return nil, errNotASource
	}
	return passages, nil
}

func decodeJSON(f file) (value, error) {
	decoder := jsontext.NewDecoder(strings.NewReader(f.text))
	root, err := decodeValue(decoder)
	offset := decoder.InputOffset()
	if err == nil {
		rest := strings.TrimSpace(f.text[offset:])
		if rest == "" {
			return root, nil
		}
		offset, err = int64(strings.LastIndex(f.text, rest)), errors.New("there is more after the value; put the entries in one list")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = syntax.ByteOffset, syntax.Err
	} else if errors.Is(err, io.EOF) {
		return root, errNotASource
	}
	return root, newParseError(f.name, strings.Count(f.text[:offset], "\n")+1, "not valid JSON: %v", err)
}

func decodeValue(decoder *jsontext.Decoder) (v value, err error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return v, err
	}
	v.kind = token.Kind()
	if v.kind != '{' && v.kind != '[' {
		if v.kind != 'n' {
			v.text = source.CollapseSpace(token.String())
		}
		return v, nil
	}
	for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		var name value
		if v.kind == '{' {
			if name, err = decodeValue(decoder); err != nil {
				return v, err
			}
		}
		member, err := decodeValue(decoder)
		if err != nil {
			return v, err
		}
		member.name = name.text
		v.members = append(v.members, member)
	}
	_, err = decoder.ReadToken()
	return v, err
}

// get returns the first member with one of the names.
func (v value) get(names ...string) value {
	for _, member := range v.members {
		if slices.Contains(names, member.name) {
			return member
		}
	}
	return value{}
}

func (v value) listFields() (fields []field) {
	if v.kind != '{' {
		return []field{{value: v.flatten()}}
	}
	for _, member := range v.members {
		fields = append(fields, field{member.name, member.flatten()})
	}
	return fields
}

// flatten renders the value as plain text.
func (v value) flatten() string {
	var parts []string
	for _, member := range v.members {
		if words := member.flatten(); words != "" {
			parts = append(parts, strings.TrimSpace(member.name+" "+words))
		}
	}
	return cmp.Or(v.text, strings.Join(parts, ", "))
}
