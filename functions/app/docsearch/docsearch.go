// Package docsearch implements search_docs, a documentation search whose view shows each citation unmodified
// by the model. See docs/search.md.
package docsearch

import (
	"context"
	"fmt"

	"github.com/oriel/oriel/functions/app/docsearch/index"
	"github.com/oriel/oriel/functions/app/docsearch/source"
	"github.com/oriel/oriel/pkg/oriel"
)

// pageSize is the number of passages returned to the model. The view pages through the rest.
const pageSize = 5

// Question is the input of search_docs.
type Question struct {
	Query string `json:"query" doc:"A question or keywords, in the words that the documentation would use" example:"How do I deploy?" minLength:"1" maxLength:"500"`
}

// PageRequest is the input of browse_docs.
type PageRequest struct {
	Question
	Kind   source.Kind `json:"kind,omitzero" doc:"Only this kind of source" enum:"page,video,story,catalog"`
	Offset int         `json:"offset,omitzero" doc:"The number of sources to skip" minimum:"0"`
	// With Ranking, a page does not depend on whether an external service is available.
	Ranking string `json:"ranking,omitzero" doc:"The ranking of the first page" maxLength:"2000"`
}

type searcher struct {
	settings
	loadIndex func(context.Context) (*index.Index, error)
}

// PublicDocs is documentation that anyone may read.
type PublicDocs struct {
	// Dir is relative to the project's root, and URL is where its pages are published.
	Dir, URL string
}

// Add adds search_docs to an app, configured by the DOCS_ environment variables.
// The documentation is private, so the app cannot be deployed with public access.
func Add(app *oriel.App) { AddPublic(app, PublicDocs{}) }

// AddPublic is like [Add], but publishes docs to every caller, unless DOCS_DIR or DOCS_ANSWERS_URL replaces them.
func AddPublic(app *oriel.App, docs PublicDocs) {
	d := &searcher{settings: readSettings(docs)}
	indexFile := oriel.File{Name: "docs.index", Build: d.buildIndex, Egress: d.listBuildHostnames(), Private: d.getPrivateReason()}
	d.loadIndex = app.AddFile(indexFile, index.Decode)

	handler := d.searchIndex
	if d.answers.url != "" {
		handler = d.queryAnswerService
	}
	app.AddTool(oriel.Tool{
		Name:  "search_docs",
		Title: "Search the docs",
		Description: "Searches the documentation: pages, video transcripts, component stories and catalogues. " +
			"Returns the complete answer with numbered citations, and shows the user each source as a card. " +
			"Keep the numbers and links as they are when you cite.",
		ReadOnly: true,
		Live:     d.answers.url != "",
		Egress:   d.listEgressHostnames(),
		Running:  "Searching the docs",
		Done:     "Searched the docs",
		View: oriel.View{
			Name: "docs", Description: "The answer, and a card that opens each cited source.",
			Border: oriel.Borderless, DisplayModes: []oriel.DisplayMode{oriel.Fullscreen},
		},
	}, handler)

	app.AddTool(oriel.Tool{
		Name:        "browse_docs",
		Title:       "More sources",
		Description: "Returns a page of a search's sources, of one kind or of all.",
		ReadOnly:    true,
		Visibility:  oriel.AppOnly,
		Egress:      d.listEgressHostnames(),
	}, d.getPage)
}

// searchIndex returns the highest-ranked passages in the index.
func (d *searcher) searchIndex(ctx context.Context, question Question) (Answer, error) {
	page, err := d.getPage(ctx, PageRequest{Question: question})
	return Answer{Query: question.Query, Page: page}, err
}

// queryAnswerService streams the answering service's output to the view, and returns the complete answer to
// the model.
func (d *searcher) queryAnswerService(ctx context.Context, question Question) (Answer, error) {
	endpoint, err := d.answers.newEndpoint(ctx)
	if err != nil {
		return Answer{}, err
	}
	text, citations, err := endpoint.Answer(ctx, question.Query, func(chunk string) { oriel.Emit(ctx, chunk) })
	if err != nil {
		return Answer{}, fmt.Errorf("the answering service failed: %w", err)
	}
	answer := Answer{Query: question.Query, Answer: text}
	query := index.ParseQuery(question.Query)
	for i, citation := range citations {
		passage := toPassage(citation)
		answer.incrementCount(passage.Kind)
		answer.Sources = append(answer.Sources, newSource(i+1, passage, query))
	}
	return answer, nil
}

// getPage returns one page of results. A source's number does not depend on request.Kind.
func (d *searcher) getPage(ctx context.Context, request PageRequest) (page Page, err error) {
	query := index.ParseQuery(request.Query)
	x, err := d.loadIndex(ctx)
	if err != nil {
		return page, err
	}
	ranking := x.ParseRanking(request.Ranking)
	if ranking == nil {
		if ranking, page.Notes, err = d.search(ctx, x, request.Query, query); err != nil {
			return page, err
		}
	}
	// Keyword search alone always gives the same order, so the model need not pay for this value.
	if len(ranking) > pageSize && len(d.listEgressHostnames()) > 0 {
		page.Ranking = x.FormatRanking(ranking)
	}
	passages, err := x.Passages(ranking)
	matchCount := 0
	for i, passage := range passages {
		page.incrementCount(passage.Kind)
		if request.Kind != "" && request.Kind != passage.Kind {
			continue
		}
		matchCount++
		if matchCount > request.Offset && len(page.Sources) < pageSize {
			page.Sources = append(page.Sources, newSource(i+1, passage, query))
		}
	}
	return page, err
}
