package docsearch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/oriel/oriel/functions/app/docsearch/index"
	"github.com/oriel/oriel/functions/app/docsearch/service"
	"github.com/oriel/oriel/functions/app/docsearch/source"
)

// Answer is the output of search_docs.
type Answer struct {
	Query  string `json:"query"`
	Answer string `json:"answer,omitzero" doc:"The answering service's words, in which [1] cites source 1. Without it, the sources are the answer."`
	Page
}

// Page is one page of a search's sources.
type Page struct {
	Sources []Source `json:"sources"`
	Counts  []Count  `json:"counts" doc:"How many sources of each kind the search found"`
	Ranking string   `json:"ranking,omitzero" doc:"Identifies this order of the sources, for the view to page through"`
	Notes   []string `json:"notes,omitempty" doc:"The steps that the search skipped, and why"`
}

// Count is the number of matching sources of one kind.
type Count struct {
	Kind    source.Kind `json:"kind"`
	Sources int         `json:"sources"`
}

// Source is a cited passage and its origin.
type Source struct {
	Number  int         `json:"number"`
	Kind    source.Kind `json:"kind"`
	Title   string      `json:"title"`
	Section string      `json:"section,omitzero"`
	File    string      `json:"file,omitzero"`
	URL     string      `json:"url,omitzero"`
	Time    string      `json:"time,omitzero" doc:"Where in a video the link opens, such as 1:05"`
	// The passage is split at its best-matching sentence, so that a card's excerpt can start there.
	Before  string   `json:"before,omitzero" doc:"The passage up to text"`
	Text    string   `json:"text" doc:"The passage, from the sentence that matches best"`
	Matches []string `json:"matches,omitempty" doc:"The passage's words that match the query"`
}

// Text renders the complete answer for the model, and for hosts that do not support views.
func (a Answer) Text() string {
	var paragraphs []string
	switch {
	case a.Answer != "":
		paragraphs = append(paragraphs, a.Answer)
	case len(a.Sources) > 0:
		paragraphs = append(paragraphs, fmt.Sprintf("The passages that best match %q, quoted:", a.Query))
	default:
		paragraphs = append(paragraphs, fmt.Sprintf("Nothing in the documentation matches %q. Other words may find something.", a.Query))
	}
	for _, s := range a.Sources {
		paragraphs = append(paragraphs, s.formatCitation())
	}
	return strings.Join(append(paragraphs, a.Notes...), "\n\n")
}

func (s Source) formatCitation() string {
	kind := string(s.Kind)
	if s.Time != "" {
		kind += " at " + s.Time
	}
	lines := []string{strings.TrimSpace(fmt.Sprintf("[%d] %s (%s) %s", s.Number, formatHeading(s.Title, s.Section), kind, cmp.Or(s.URL, s.File)))}
	for line := range strings.Lines(s.Before + s.Text) {
		lines = append(lines, "> "+strings.TrimSuffix(line, "\n"))
	}
	return strings.Join(lines, "\n")
}

func formatHeading(title, section string) string {
	return strings.TrimSuffix(title+" › "+section, " › ")
}

func (p *Page) incrementCount(kind source.Kind) {
	i := slices.IndexFunc(p.Counts, func(c Count) bool { return c.Kind == kind })
	if i < 0 {
		i = len(p.Counts)
		p.Counts = append(p.Counts, Count{Kind: kind})
	}
	p.Counts[i].Sources++
}

// newSource converts passage to a numbered citation. A video's URL points to the best-matching cue, not to the
// start of the passage.
func newSource(number int, passage source.Passage, query index.Query) Source {
	focusOffset, matches := query.Focus(passage)
	s := Source{Number: number, Kind: passage.Kind, Title: passage.Title, Section: passage.Section, File: passage.File, URL: passage.URL, Matches: matches}
	text := passage.Text
	if seconds := passage.Seconds; len(seconds) > 0 {
		second := seconds[min(strings.Count(text[:focusOffset], "\n"), len(seconds)-1)]
		s.URL = source.WithStartTime(s.URL, second)
		s.Time = formatTimestamp(second)
		text = strings.ReplaceAll(text, "\n", " ")
	}
	s.Before = text[:focusOffset]
	s.Text = text[focusOffset:]
	return s
}

func formatTimestamp(second int) string {
	if second < 3600 {
		return fmt.Sprintf("%d:%02d", second/60, second%60)
	}
	return fmt.Sprintf("%d:%02d:%02d", second/3600, second/60%60, second%60)
}

// toPassage normalizes a citation from the answering service: it truncates the text fields, and validates the
// URL and kind.
func toPassage(c service.Citation) source.Passage {
	normalizeLine := func(text string, limit int) string { return source.Truncate(source.CollapseSpace(text), limit) }
	passage := source.Passage{Kind: source.Page, Section: normalizeLine(c.Section, 150), URL: source.NormalizeURL(c.URL), Text: normalizeLine(c.Text, 600)}
	passage.Title = normalizeLine(cmp.Or(c.Title, passage.URL, "Untitled"), 150)
	if kind := source.Kind(c.Kind); slices.Contains(source.Kinds[:], kind) {
		passage.Kind = kind
	}
	if c.Second != nil && *c.Second >= 0 {
		passage.Kind = source.Video
		passage.Seconds = []int{int(min(*c.Second, 1e6))}
	}
	return passage
}
