package main

import (
	"bytes"
	"encoding/json/v2"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/oriel/oriel/functions/app/docsearch/source"
)

// readProject writes files to a project, where a value that starts with "->" is a symbolic link, and indexes its docs directory.
func readProject(t *testing.T, files map[string]string) (urlsByFile map[string]string, summary string) {
	t.Helper()
	root := filepath.Join(t.TempDir(), "a", "project")
	for name, text := range files {
		path := filepath.Join(root, name)
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if target, isLink := strings.CutPrefix(text, "->"); isLink && err == nil {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(text), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	var stdout, stderr bytes.Buffer
	var passages []source.Passage
	if err := run([]string{filepath.Join(root, "docs"), "https://d.example/docs/{page}"}, &stdout, &stderr); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(stdout.Bytes(), &passages); err != nil {
		t.Fatal(err)
	}
	urlsByFile = map[string]string{}
	for _, passage := range passages {
		urlsByFile[passage.File] = strings.TrimPrefix(passage.URL, "https://d.example")
	}
	return urlsByFile, stderr.String()
}

func TestUnpublishedFrontMatterIsSkipped(t *testing.T) {
	for frontMatter, isPublished := range map[string]bool{
		"---\nDraft: yes # soon\n---": false, "\ufeff--- \r\n\"draft\": 'TRUE'\r\n...": false, "+++\ndraft = true # soon\n+++": false,
		"{\n\"draft\": true\n}": false, "Title: Plan\nDraft: true\n": false, "---\npublished: False\n---": false,
		"---\nunlisted: true\n---": false, "---\nsearch:\n  exclude: true\n---": false, "+++\n[build]\nrender = 'never'\n+++": false,
		"---\ndate: 2999-01-01 10:00:00 +0100\n---": false, "+++\npublishDate = 2999-01-01\n+++": false, "---\nexpiryDate: 2001-01-01\n---": false,
		"---\ntitle: a: b\ndraft: true\n---":       false,
		"---\ndraft: false\ndate: 2001-01-01\n---": true, "---\nparams:\n  draft: true\n---": true, "---\n---": true, "---\nA rule.\n---": true,
	} {
		passages, skipped, err := readFiles("page.md", frontMatter+"\nSome text.\n")
		if err != nil || len(passages) > 0 != isPublished || len(skipped) > 0 == isPublished {
			t.Errorf("%q: read %q and skipped %q: %v", frontMatter, passages, skipped, err)
		}
	}
}

func TestRobotsDirectivesExcludeAPage(t *testing.T) {
	for attributes, isPublished := range map[string]bool{
		`name=robots content=noindex`: false, `NAME="ROBOTS" CONTENT="NOINDEX, NOFOLLOW"`: false, `name=robots content=none`: false,
		`name=robots content="index, max-image-preview: none"`: true,
	} {
		if passages, _, err := readFiles("page.html", "<meta "+attributes+">Some text."); err != nil || len(passages) > 0 != isPublished {
			t.Errorf("%s: read %q: %v", attributes, passages, err)
		}
	}
}

func TestEachGeneratorsPagesAndLinks(t *testing.T) {
	for name, c := range map[string]struct{ files, expected map[string]string }{
		"Docusaurus": {map[string]string{
			"docusaurus.config.ts": "", "docs/01-basics/02-First.md": "x", "docs/api/API.md": "x", "docs/_partial.mdx": "x",
			"docs/api/A.md": "---\nid: alpha\n---\nx", "docs/api/b.md": "---\nid: no\nslug: ../beta\n---\nx", "docs/api/c.md": "---\nslug: /\n---\nx",
		}, map[string]string{
			"01-basics/02-First.md": "/docs/basics/First", "api/API.md": "/docs/api/", "api/A.md": "/docs/api/alpha", "api/b.md": "/docs/beta", "api/c.md": "/docs/",
		}},
		"Hugo": {map[string]string{
			"hugo.toml": "", "docs/Guide/_index.md": "x", "docs/Guide/My Page.md": "---\nid: no\n---\nx", "docs/old/index.md": "---\nslug: new\n---\nx",
			"docs/u.md": "---\nurl: /docs/moved/\n---\nx", "docs/plan/_index.md": "---\ncascade:\n- draft: true\n---\nx", "docs/plan/a.md": "x",
			"docs/bundle/index.md": "---\ndraft: true\n---\nx", "docs/bundle/notes.txt": "x",
		}, map[string]string{"Guide/_index.md": "/docs/guide/", "Guide/My Page.md": "/docs/guide/my-page", "old/index.md": "/docs/new", "u.md": "/docs/moved/"}},
		"Jekyll": {map[string]string{
			"docs/_config.yml":  "exclude: [notes.md]\ncollections: {guides: {output: true}, staff: {}}\ndefaults: [{scope: {path: beta}, values: {published: false}}]",
			"docs/_guides/a.md": "x", "docs/_staff/a.md": "x", "docs/_drafts/a.md": "x", "docs/notes.md": "x", "docs/beta/a.md": "x",
			"docs/_posts/2001-02-03-old.md": "x", "docs/_posts/2999-01-01-new.md": "x", "docs/p.html": "---\npermalink: /about/\n---\nx",
		}, map[string]string{"_guides/a.md": "/docs/guides/a", "_posts/2001-02-03-old.md": "/docs/2001/02/03/old", "p.html": "/docs/about/"}},
		"MkDocs": {map[string]string{
			"mkdocs.yml":         "x: !!python/name:a.b\ny: !ENV [A]\ndraft_docs: |\n  drafts/ # all\n  *_wip.md\n  !/keep_wip.md\nexclude_docs: /secret.md",
			"docs/a/drafts/a.md": "x", "docs/a/b_wip.md": "x", "docs/keep_wip.md": "x", "docs/secret.md": "x", "docs/a/secret.md": "x",
			"docs/blog/.meta.yml": "draft: true", "docs/blog/a.md": "x",
		}, map[string]string{"keep_wip.md": "/docs/keep_wip", "a/secret.md": "/docs/a/secret"}},
		"symbolic links": {map[string]string{
			"shared/a.txt": "x", "private.md": "x", "docs/z/a.md": "x", "docs/_drafts/a.md": "x",
			"docs/shared": "->../shared", "docs/alias": "->z", "docs/root": "->..", "docs/z/loop": "->..", "docs/preview": "->_drafts", "docs/gone": "->absent",
		}, map[string]string{"shared/a.txt": "/docs/shared/a.txt", "z/a.md": "/docs/z/a"}},
	} {
		if actual, _ := readProject(t, c.files); !maps.Equal(actual, c.expected) {
			t.Errorf("%s:\n  actual %v\nexpected %v", name, actual, c.expected)
		}
	}
}

func TestSummaryAccountsForEveryFile(t *testing.T) {
	_, summary := readProject(t, map[string]string{
		"docs/a.md": "x", "docs/empty.md": "", "docs/a.pdf": "", "docs/visits.csv": "day,count\n1,2", "docs/theme.json": "{ // dark\n}", "docs/old.csv": "\xe9",
	})
	for _, expected := range []string{"indexed 1 passages", "1 .md", "empty.md: it has no text", "1 .pdf", "visits.csv: no header", "theme.json", "old.csv"} {
		if !strings.Contains(summary, expected) {
			t.Errorf("expected %q in:\n%s", expected, summary)
		}
	}
}

func TestMarkupHidesNoText(t *testing.T) {
	const page = "---\ndescription: A summary.\n---\nimport Tabs from '@theme/Tabs';\nimport {\n  A,\n} from './a'\n\nexport const x = 1;\n\n" +
		"<Button onClick={() => a > b} label=\"Save\" /> it.\n\n<iframe src=\"x\" />\n\nAdd a <script> or <textarea> to List<T>, as in `<Foo />`.\n\n" +
		"{/* hidden */}\n<!--\n```\nhidden\n```\n-->\n<Tabs>\n## Next {/* #n */}\n:::tip Note\nimport the **file**.\n:::\n</Tabs>\n\n```js\nimport a from 'a'\n<App />\n```\n"
	assertPassages(t, []string{"a.mdx", page},
		"A |  | https://d.example/a | A summary.\nSave it.\nAdd a <script> or <textarea> to List<T>, as in <Foo />.",
		"A | Next | https://d.example/a#n | Note import the file.\nimport a from 'a'\n<App />")
	if passages, _, _ := readFiles("a.md", "Use:\n\n    <Button />\n"); !slices.Equal(passages, []string{"A |  | https://d.example/a | Use:\n<Button />"}) {
		t.Errorf("indented code became %q", passages)
	}
}
