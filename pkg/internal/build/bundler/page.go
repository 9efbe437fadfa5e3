package bundler

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"mime"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	pageFile        = "index.html"
	inlineNamespace = "inline"
	byteOrderMark   = "\ufeff"
)

// defaultPage is the document of a view with no index.html. Without color-scheme, a dark
// host would paint the frame white.
const defaultPage = `<!doctype html><html lang="en"><meta charset="utf-8">` +
	`<meta name="viewport" content="width=device-width,initial-scale=1">` +
	`<meta name="color-scheme" content="light dark"><title>%s</title>` +
	`<style>body{margin:0;font-family:var(--font-sans,system-ui,sans-serif);color:var(--color-text-primary,CanvasText)}</style>` +
	`<div id="root"></div>`

// page is a view's document, with its local scripts and style sheets extracted for bundling.
type page struct {
	dir        string
	document   *html.Node
	head, body *html.Node
	// imports are the page's scripts and style sheets, in document order.
	imports []string
	// inlineModules contains the source of each inline module, by its name in imports.
	inlineModules map[string]string
	// inlinedFiles are the paths of the images and media that the document contains.
	inlinedFiles []string
	// mayPerformHandshake is set when an unbundled script could perform the handshake.
	mayPerformHandshake bool
}

func readPage(dir string) (*page, error) {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil, newFileError(dir, "", "no such directory; create it, with a main.ts, or correct the tool's View.Name")
	}
	mainFile := findMainFile(dir)
	source, err := os.ReadFile(filepath.Join(dir, pageFile))
	switch {
	case errors.Is(err, fs.ErrNotExist) && mainFile == "":
		return nil, newFileError(dir, "", "a view's directory needs a main.ts, main.tsx or index.html")
	case errors.Is(err, fs.ErrNotExist):
		source = fmt.Appendf(nil, defaultPage, html.EscapeString(filepath.Base(dir)))
	case err != nil:
		return nil, err
	}
	p, err := parsePage(dir, string(source))
	if err == nil && mainFile != "" {
		p.imports = append(p.imports, mainFile)
	}
	return p, err
}

func parsePage(dir, source string) (*page, error) {
	// The parser also normalizes line endings, and extractScript searches source for the parsed text.
	source = strings.ReplaceAll(strings.TrimPrefix(source, byteOrderMark), "\r\n", "\n")
	document, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return nil, newFileError(dir, pageFile, "%v", err)
	}
	p := &page{dir: dir, document: document, inlineModules: map[string]string{}}
	for _, node := range slices.Collect(document.Descendants()) {
		if err := p.extractNode(node, source); err != nil {
			return nil, err
		}
	}
	if p.body == nil {
		return nil, newFileError(dir, pageFile, "a view needs a <body>, not a <frameset>")
	}
	return p, nil
}

func findMainFile(dir string) string {
	for _, name := range []string{"main.ts", "main.tsx", "main.js", "main.jsx"} {
		if fileExists(filepath.Join(dir, name)) {
			return "./" + name
		}
	}
	return ""
}

// extractNode moves any local file that node references into the bundle.
func (p *page) extractNode(node *html.Node, source string) error {
	switch node.DataAtom {
	case atom.Head:
		p.head = node
	case atom.Body:
		p.body = node
	case atom.Script:
		p.extractScript(node, source)
	case atom.Link:
		if path, ok := parseLocalPath(findAttribute(node, "href")); ok && findAttribute(node, "rel").Val == "stylesheet" {
			p.extractImport(node, path)
		}
	case atom.Img, atom.Audio, atom.Video, atom.Source:
		src := findAttribute(node, "src")
		if path, ok := parseLocalPath(src); ok {
			data, err := os.ReadFile(filepath.Join(p.dir, path))
			if err != nil {
				return newFileError(p.dir, pageFile, "cannot inline %q: %v", src.Val, errors.Unwrap(err))
			}
			p.inlinedFiles = append(p.inlinedFiles, filepath.Join(p.dir, path))
			src.Val = "data:" + mime.TypeByExtension(filepath.Ext(path)) + ";base64," + base64.StdEncoding.EncodeToString(data)
		}
	}
	return nil
}

func (p *page) extractScript(node *html.Node, source string) {
	src := findAttribute(node, "src")
	text := ""
	if node.FirstChild != nil {
		text = node.FirstChild.Data
	}
	if path, ok := parseLocalPath(src); ok {
		p.extractImport(node, path)
	} else if src.Val == "" && findAttribute(node, "type").Val == "module" {
		// Blank lines give errors and the source map the line numbers of index.html.
		precedingText := source[:max(0, strings.Index(source, text))]
		name := fmt.Sprintf("%s:%d", inlineNamespace, len(p.inlineModules))
		p.inlineModules[name] = strings.Repeat("\n", strings.Count(precedingText, "\n")) + text
		p.extractImport(node, name)
		p.mayPerformHandshake = p.mayPerformHandshake || strings.Contains(text, "/ext-apps")
	} else if strings.Contains(text, handshakeMethod) || strings.Contains(src.Val+text, "/ext-apps") {
		p.mayPerformHandshake = true
	}
}

func (p *page) extractImport(node *html.Node, path string) {
	p.imports = append(p.imports, path)
	node.Parent.RemoveChild(node)
}

// newInlinePlugin serves the page's inline modules.
func (p *page) newInlinePlugin() api.Plugin {
	return api.Plugin{Name: inlineNamespace, Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: "^" + inlineNamespace + ":"}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			suffix := "#" + strings.TrimPrefix(args.Path, inlineNamespace+":")
			return api.OnResolveResult{Namespace: inlineNamespace, Path: projectPath(p.dir, pageFile), Suffix: suffix, PluginData: p.inlineModules[args.Path]}, nil
		})
		build.OnLoad(api.OnLoadOptions{Filter: ".", Namespace: inlineNamespace}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
			text, _ := args.PluginData.(string)
			text = rewriteAssetURLs(text, filepath.Join(p.dir, pageFile))
			return api.OnLoadResult{Contents: &text, ResolveDir: p.dir}, nil
		})
	}}
}

// render returns the document with the code inlined.
func (p *page) render(code compiledCode) (string, error) {
	style, fontScript := extractFonts(code.style)
	if style != "" {
		p.head.AppendChild(newElement(atom.Style, style))
	}
	if fontScript != "" {
		p.head.AppendChild(newElement(atom.Script, fontScript))
	}
	p.body.AppendChild(newElement(atom.Script, code.script, html.Attribute{Key: "type", Val: "module"}))
	var out strings.Builder
	if p.document.FirstChild.Type != html.DoctypeNode {
		out.WriteString("<!DOCTYPE html>") // in quirks mode the body fills its frame, and cannot be measured
	}
	err := html.Render(&out, p.document)
	return out.String(), err
}

func newElement(tag atom.Atom, text string, attributes ...html.Attribute) *html.Node {
	node := &html.Node{Type: html.ElementNode, DataAtom: tag, Data: tag.String(), Attr: attributes}
	node.AppendChild(&html.Node{Type: html.TextNode, Data: text})
	return node
}

// findAttribute returns the node's attribute, or an empty one.
func findAttribute(node *html.Node, key string) *html.Attribute {
	for i := range node.Attr {
		if node.Attr[i].Key == key {
			return &node.Attr[i]
		}
	}
	return &html.Attribute{}
}

// parseLocalPath returns the import path of a reference to a file in the view's directory.
func parseLocalPath(reference *html.Attribute) (string, bool) {
	u, err := url.Parse(reference.Val)
	if err != nil || u.Scheme != "" || u.Host != "" || u.Path == "" {
		return "", false
	}
	return "./" + strings.TrimPrefix(strings.TrimPrefix(u.Path, "./"), "/"), true
}
