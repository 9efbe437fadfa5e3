package main

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"strconv"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/v2/extension"
	markdown "github.com/yuin/goldmark/v2/parser"
	render "github.com/yuin/goldmark/v2/renderer/html"

	"github.com/oriel/oriel/functions/app/docsearch/source"
)

// parseMarkdown renders f to HTML first, so that Markdown and HTML pages are split identically.
func parseMarkdown(f file) ([]source.Passage, error) {
	if err := f.applyFrontMatter(); err != nil {
		return nil, err
	}
	text := []byte(removeMarkup(f.text, strings.EqualFold(path.Ext(f.name), ".mdx")))
	tree := markdown.New(markdown.WithAttribute(), markdown.WithExtensions(extension.NewTableParser())).Parse(text)
	var page bytes.Buffer
	// Raw HTML is preserved for text extraction only; it is never displayed.
	renderer := render.New(render.WithUnsafe(), render.WithExtensions(extension.NewTableHTMLRenderer()))
	if err := renderer.Render(&page, text, tree); err != nil {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	f.text = page.String()
	return parsePage(f, &outline{slugs: slugs{}})
}

// parseText reads plain text as one section, with a line for each paragraph.
func parseText(f file) ([]source.Passage, error) {
	var paragraphs []string
	for paragraph := range strings.SplitSeq(f.text, "\n\n") {
		paragraphs = append(paragraphs, source.CollapseSpace(paragraph))
	}
	link := cmp.Or(f.link, f.site.formatLink(f.name, f.name))
	return splitPassage(source.Passage{Kind: source.Page, Title: f.getDefaultTitle(), File: f.name, URL: link}, paragraphs), nil
}

// slugs generates GitHub-style heading anchors, and counts the uses of each.
type slugs map[string]int

func (s slugs) generate(heading string) string {
	slug := strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
	s[slug]++
	if repeats := s[slug] - 1; repeats > 0 {
		return slug + "-" + strconv.Itoa(repeats)
	}
	return slug
}
