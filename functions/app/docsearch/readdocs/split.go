package main

import "github.com/oriel/oriel/functions/app/docsearch/source"

const (
	// maxPassageBytes is about 200 words: one topic, and short enough to return five in one result.
	maxPassageBytes = 1200
	maxTitleBytes   = 200
)

// splitPassage distributes lines over copies of passage, each within maxPassageBytes.
func splitPassage(passage source.Passage, lines []string) (parts []source.Passage) {
	passage.Title = source.Truncate(passage.Title, maxTitleBytes)
	passage.Section = source.Truncate(passage.Section, maxTitleBytes)
	for _, line := range lines {
		for line != "" {
			var chunk string
			chunk, line = source.Split(line, maxPassageBytes)
			if last := len(parts) - 1; last >= 0 && len(parts[last].Text)+len(chunk) < maxPassageBytes {
				parts[last].Text += "\n" + chunk
				continue
			}
			passage.Text = chunk
			parts = append(parts, passage)
		}
	}
	return parts
}
