package collection

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"

	"github.com/oriel/oriel/pkg/internal/server/table"
)

type object = map[string]jsontext.Value

// preserveUnknownFields copies into updated the members of the stored value that
// the type does not declare, which another version of the app wrote.
func (c *Collection) preserveUnknownFields(stored table.Item, updated jsontext.Value) (merged jsontext.Value, hasUnknownFields bool, err error) {
	value, err := c.decodeValue(stored)
	if err != nil {
		return nil, false, err
	}
	known, err := encodeValue(value)
	if err != nil {
		return nil, false, err
	}
	merged, hasUnknownFields = merge(stored.Value, known, updated)
	return merged, hasUnknownFields, nil
}

// merge is a three-way merge. known is stored as this version of the app sees it,
// so a member that only stored has is unknown, and one that only updated omits was removed.
func merge(stored, known, updated jsontext.Value) (merged jsontext.Value, isChanged bool) {
	kind := stored.Kind()
	switch {
	case kind != known.Kind() || kind != updated.Kind() || bytes.Equal(stored, known):
	case kind == '{':
		if members, isChanged := mergeObjects(parseParts[object](stored), parseParts[object](known), parseParts[object](updated)); isChanged {
			return formatParts(members), true
		}
	case kind == '[':
		type array = []jsontext.Value
		if elements, isChanged := mergeArrays(parseParts[array](stored), parseParts[array](known), parseParts[array](updated)); isChanged {
			return formatParts(elements), true
		}
	}
	return updated, false
}

func mergeObjects(stored, known, updated object) (merged object, isChanged bool) {
	merged = maps.Clone(updated)
	for name, storedMember := range stored {
		switch {
		case known[name] == nil && updated[name] == nil:
			merged[name] = storedMember
			isChanged = true
		case known[name] != nil && updated[name] != nil:
			member, isMemberChanged := merge(storedMember, known[name], updated[name])
			merged[name] = member
			isChanged = isChanged || isMemberChanged
		}
	}
	return merged, isChanged
}

func mergeArrays(stored, known, updated []jsontext.Value) (merged []jsontext.Value, isChanged bool) {
	if len(stored) != len(known) {
		return updated, false // a custom marshaler reshaped it
	}
	for updatedIndex, knownIndex := range matchElements(known, updated) {
		element, isElementChanged := merge(stored[knownIndex], known[knownIndex], updated[updatedIndex])
		updated[updatedIndex] = element
		isChanged = isChanged || isElementChanged
	}
	return updated, isChanged
}

// matchElements maps each index of updated to the index of the same element in
// known. Elements match by their "id" member, or else by equality. An element
// without an ID that matches neither way was edited if an unmatched element had
// the same position, counted from the last match.
func matchElements(known, updated []jsontext.Value) map[int]int {
	indexesByIdentity := map[string][]int{}
	for index, element := range known {
		identity, _ := identifyElement(element)
		indexesByIdentity[identity] = append(indexesByIdentity[identity], index)
	}
	matches := map[int]int{}
	isMatched := make([]bool, len(known))
	hasID := make([]bool, len(updated))
	for index, element := range updated {
		var identity string
		identity, hasID[index] = identifyElement(element)
		if candidates := indexesByIdentity[identity]; len(candidates) > 0 {
			matches[index] = candidates[0]
			isMatched[candidates[0]] = true
			indexesByIdentity[identity] = candidates[1:]
		}
	}
	nextIndex := 0
	for index := range updated {
		if knownIndex, found := matches[index]; found {
			nextIndex = knownIndex + 1
		} else if !hasID[index] && nextIndex < len(known) && !isMatched[nextIndex] {
			matches[index] = nextIndex
			isMatched[nextIndex] = true
			nextIndex++
		}
	}
	return matches
}

func identifyElement(element jsontext.Value) (identity string, hasID bool) {
	if element.Kind() == '{' {
		members := parseParts[object](element)
		for _, name := range []string{"id", "ID"} {
			if id := members[name]; id != nil {
				return "id:" + string(id), true
			}
		}
	}
	return string(element), false
}

// parseParts splits JSON that has already been validated.
func parseParts[T any](value jsontext.Value) (parts T) {
	_ = json.Unmarshal(value, &parts)
	return parts
}

func formatParts(parts any) jsontext.Value {
	value, _ := json.Marshal(parts, jsonOptions) // every part is valid JSON
	return value
}
