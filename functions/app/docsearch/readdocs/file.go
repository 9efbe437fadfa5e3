package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/oriel/oriel/functions/app/docsearch/source"
)

const maxFileBytes = 64 << 20

// skipError is the reason that a file is not indexed. Unlike other errors, it does not stop the build.
type skipError string

func (e skipError) Error() string { return string(e) }

const errNotASource = skipError("it is neither a Storybook index nor a list of entries with a name or title")

// toolingFiles have a supported extension, but configure a tool.
var toolingFiles = regexp.MustCompile(`^(?:package|composer|manifest|.*-lock|[jt]sconfig.*)\.json$|^(?:robots|requirements.*|CMakeLists|llms.*)\.txt$`)

// file is a source being read.
type file struct {
	name, text string
	// link is the URL in the sibling .url file, if there is one.
	link     string
	site     site
	settings frontMatter
}

// applyFrontMatter moves the front matter from f.text to f.settings, and returns a skipError for an unpublished page.
func (f *file) applyFrontMatter() (err error) {
	f.settings, f.text, err = parseFrontMatter(f.text)
	if reason := f.settings.findUnpublishedReason(); reason != "" {
		return skipError(reason)
	}
	return err
}

type parser func(file) ([]source.Passage, error)

func selectParser(extension string) parser {
	switch extension {
	case ".txt":
		return parseText
	case ".md", ".markdown", ".mdx":
		return parseMarkdown
	case ".html", ".htm":
		return parseHTML
	case ".vtt", ".srt":
		return parseTranscript
	case ".json":
		return parseJSON
	case ".csv", ".tsv":
		return parseCSV
	}
	return nil
}

func parseFile(fsys fs.FS, f file, parse parser) (passages []source.Passage, err error) {
	if toolingFiles.MatchString(path.Base(f.name)) {
		return nil, skipError("it configures a tool")
	}
	f.text, err = readText(fsys, f.name)
	// A data file that cannot be read is not known to be documentation.
	if err != nil && slices.Contains([]string{".json", ".csv", ".tsv", ".txt"}, strings.ToLower(path.Ext(f.name))) {
		return nil, skipError(err.Error())
	} else if err != nil {
		return nil, err
	}
	if f.link, err = readLink(fsys, f.name); err != nil {
		return nil, err
	}
	return parse(f)
}

// readText returns a file's text with LF line endings.
func readText(fsys fs.FS, name string) (string, error) {
	if info, err := fs.Stat(fsys, name); err == nil && info.Size() > maxFileBytes {
		return "", fmt.Errorf("%s: it is over the limit of %d MB; split it, or move it out of the directory", name, maxFileBytes>>20)
	}
	data, err := fs.ReadFile(fsys, name)
	if err != nil {
		return "", err
	}
	data, _, err = transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), data)
	if before, _, hasNUL := bytes.Cut(data, []byte{0}); err != nil || hasNUL {
		return "", newParseError(name, bytes.Count(before, []byte("\n"))+1, "the text is not UTF-8; save the file as UTF-8")
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), nil
}

func newParseError(name string, line int, format string, values ...any) error {
	return fmt.Errorf("%s:%d: %s", name, line, fmt.Sprintf(format, values...))
}

// getDefaultTitle derives a title from the file name, for a source without one.
func (f file) getDefaultTitle() string {
	name := trimExtension(path.Base(f.name))
	if !strings.Contains(name, " ") {
		name = strings.NewReplacer("-", " ", "_", " ").Replace(name)
	}
	if name != "" && 'a' <= name[0] && name[0] <= 'z' {
		name = strings.ToUpper(name[:1]) + name[1:]
	}
	return name
}

func trimExtension(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }
