package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/oriel/oriel/functions/app/docsearch/source"
)

func parseHTML(f file) ([]source.Passage, error) {
	if err := f.applyFrontMatter(); err != nil {
		return nil, err
	}
	return parsePage(f, &outline{})
}

// noIndexPattern matches the robots directives that exclude a page. Search engines ignore their case.
var noIndexPattern = regexp.MustCompile(`(?i)noindex|(?:^|,)\s*none\s*(?:,|$)`)

// outline groups a page's text under its headings.
type outline struct {
	title string
	// slugs is nil for HTML, where a heading without an id has no anchor.
	slugs    slugs
	sections []section
	// headings are the ancestors of the current text, by level.
	headings [6]string
	line     strings.Builder
}

type section struct {
	path, anchor string
	lines        []string
}

func parsePage(f file, o *outline) (passages []source.Passage, err error) {
	document, err := html.Parse(strings.NewReader(f.text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	var canonical, documentTitle string
	description := f.settings.getText("description")
	content := document
	for node := range document.Descendants() {
		switch {
		case node.Type != html.ElementNode || node.Namespace != "":
		case node.Data == "title":
			documentTitle = cmp.Or(documentTitle, source.CollapseSpace(extractText(node)))
		case node.Data == "link" && getAttribute(node, "rel") == "canonical":
			canonical = source.NormalizeURL(getAttribute(node, "href"))
		case node.Data == "meta" && getAttribute(node, "name") == "description":
			description = cmp.Or(description, getAttribute(node, "content"))
		case node.Data == "meta" && strings.EqualFold(getAttribute(node, "name"), "robots") && noIndexPattern.MatchString(getAttribute(node, "content")):
			return nil, skipError("it is marked noindex")
		case content == document && (node.Data == "main" || getAttribute(node, "role") == "main"):
			content = node
		}
	}
	o.sections = []section{{}}
	o.title = f.settings.getText("title")
	o.read(content)
	o.endLine()
	o.addDescription(source.CollapseSpace(description))

	title := cmp.Or(o.title, documentTitle, f.getDefaultTitle())
	link := cmp.Or(f.link, canonical, f.site.getPageLink(f.name, f.settings))
	for _, s := range o.sections {
		passage := source.Passage{Kind: source.Page, Title: title, Section: s.path, File: f.name, URL: source.WithFragment(link, s.anchor)}
		passages = append(passages, splitPassage(passage, s.lines)...)
	}
	return passages, nil
}

// addDescription puts the description before the page's introduction, unless the page repeats it.
func (o *outline) addDescription(description string) {
	containsDescription := func(s section) bool { return strings.Contains(strings.Join(s.lines, "\n"), description) }
	if slices.ContainsFunc(o.sections, containsDescription) {
		return
	}
	introduction := &o.sections[0]
	if introduction.lines == nil && len(o.sections) > 1 && o.sections[1].path == "" {
		introduction = &o.sections[1]
	}
	introduction.lines = slices.Insert(introduction.lines, 0, description)
}

func (o *outline) read(parent *html.Node) {
	for node := range parent.ChildNodes() {
		if node.Type == html.TextNode {
			o.line.WriteString(node.Data)
		}
		if node.Type != html.ElementNode || isBoilerplate(node) {
			continue
		}
		switch node.Data {
		case "h1", "h2", "h3", "h4", "h5", "h6":
			o.startSection(node)
		case "pre":
			o.endLine()
			o.addLine(strings.Trim(extractText(node), "\n"))
		case "img":
			o.line.WriteString(" " + getAttribute(node, "alt") + " ")
		case "td", "th":
			if o.line.Len() > 0 {
				o.line.WriteString(" | ")
			}
			o.read(node)
		case "p", "div", "li", "dt", "dd", "tr", "br", "ul", "ol", "table", "caption", "blockquote",
			"section", "article", "aside", "header", "figure", "figcaption", "details", "summary":
			o.endLine()
			o.read(node)
			o.endLine()
		default:
			o.read(node)
		}
	}
}

func (o *outline) startSection(heading *html.Node) {
	o.endLine()
	// Site generators append a permalink symbol to headings.
	text := source.CollapseSpace(strings.TrimRight(extractText(heading), "¶\u200b \n"))
	anchor := findAnchor(heading)
	if o.slugs != nil && anchor == "" {
		anchor = o.slugs.generate(text)
	}
	level := int(heading.Data[1] - '1')
	clear(o.headings[level:])
	if level == 0 && cmp.Or(o.title, text) == text {
		o.title = text
	} else {
		o.headings[level] = text
	}
	path := slices.DeleteFunc(slices.Clone(o.headings[:]), func(h string) bool { return h == "" })
	o.sections = append(o.sections, section{path: strings.Join(path, " › "), anchor: anchor})
}

func (o *outline) endLine() {
	// White space between a row's cells counts as a first cell.
	o.addLine(strings.TrimPrefix(source.CollapseSpace(o.line.String()), "| "))
	o.line.Reset()
}

func (o *outline) addLine(line string) {
	if current := &o.sections[len(o.sections)-1]; strings.TrimSpace(line) != "" {
		current.lines = append(current.lines, line)
	}
}

// findAnchor finds the id on a heading, inside it, or on the section that it opens.
func findAnchor(heading *html.Node) string {
	anchor := getAttribute(heading, "id")
	for node := range heading.Descendants() {
		anchor = cmp.Or(anchor, getAttribute(node, "id"), getAttribute(node, "name"))
	}
	if heading.Parent.Data == "section" {
		anchor = cmp.Or(anchor, getAttribute(heading.Parent, "id"))
	}
	return anchor
}

// isBoilerplate reports whether node is navigation or other site markup rather than page content.
func isBoilerplate(node *html.Node) bool {
	switch node.Data {
	case "head", "script", "style", "template", "noscript", "nav", "footer", "button", "svg", "iframe":
		return true
	case "a":
		return node.FirstChild != nil && node.FirstChild.Data == "#"
	}
	return getAttribute(node, "aria-hidden") == "true" || getAttribute(node, "role") == "navigation"
}

func extractText(parent *html.Node) string {
	var text strings.Builder
	for node := range parent.ChildNodes() {
		switch {
		case node.Type == html.TextNode:
			text.WriteString(node.Data)
		case node.Data == "br":
			text.WriteByte('\n')
		case node.Type == html.ElementNode && !isBoilerplate(node):
			text.WriteString(extractText(node))
		}
	}
	return text.String()
}

func getAttribute(node *html.Node, name string) string {
	for _, a := range node.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}
