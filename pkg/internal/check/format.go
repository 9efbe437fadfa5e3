package check

import (
	"fmt"
	"strings"
)

// formatList joins items with commas and "and".
func formatList(items []string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

// formatShortList formats the first three items and a count of the rest.
func formatShortList(items []string) string {
	const maxItems = 3
	if len(items) > maxItems+1 {
		items = append(items[:maxItems:maxItems], fmt.Sprintf("%d more", len(items)-maxItems))
	}
	return formatList(items)
}

// truncateText shortens server-supplied text for use inside a sentence.
func truncateText(text string) string {
	text = strings.TrimSuffix(strings.TrimSpace(text), ".")
	if len(text) > 300 {
		return strings.ToValidUTF8(text[:300], "") + "…"
	}
	return text
}
