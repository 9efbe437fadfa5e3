package bundler

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// entryFile names the generated module that imports each of the page's parts.
const entryFile = "(entry)"

// compiledCode is everything that a page imports, as one script and one style sheet.
type compiledCode struct {
	script, style string
	sourceMap     []byte
	// sourceFiles are the absolute paths of the modules.
	sourceFiles []string
}

func (b *viewBuild) compile(ctx context.Context, options Options, page *page, vite *viteOutput) (code compiledCode, err error) {
	if err := ctx.Err(); err != nil {
		return code, err
	}
	manifest, err := readManifest(filepath.Dir(options.Dir))
	if err != nil {
		return code, err
	}
	build := newBuildOptions(options, page, manifest.jsxSource())
	if vite != nil {
		build.Plugins = append(build.Plugins, vite.newPlugin(options.Dir))
	}
	build.Plugins = append(build.Plugins, b.newTailwindPlugin(ctx, manifest), b.newAssetPlugin())
	if b.options.Dev {
		build.Sourcemap = api.SourceMapExternal
	}
	result := api.Build(build)
	if len(result.Errors) > 0 {
		return code, newCompileError(options.Dir, result.Errors)
	}
	for _, file := range result.OutputFiles {
		switch filepath.Base(file.Path) {
		case "view.js":
			code.script = string(file.Contents)
		case "view.css":
			code.style = string(file.Contents)
		case "view.js.map":
			code.sourceMap = file.Contents
		}
	}
	code.sourceFiles, err = parseSourceFiles(result.Metafile, build.AbsWorkingDir)
	b.inputs.add(code.sourceFiles...)
	return code, err
}

var urlSuffixPattern = regexp.MustCompile(`[?#][^/]*$`)

// parseSourceFiles returns the inputs in esbuild's metafile that are files outside npm packages.
func parseSourceFiles(metafile, root string) (paths []string, err error) {
	var parsed struct {
		Inputs map[string]struct{} `json:"inputs"`
	}
	err = json.Unmarshal([]byte(metafile), &parsed, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	for name := range parsed.Inputs {
		// A name can end in its URL's query or fragment, and a plugin's module is not a file.
		for _, candidate := range []string{name, urlSuffixPattern.ReplaceAllString(name, "")} {
			if path := filepath.Join(root, candidate); !isInstalled(path) && fileExists(path) {
				paths = append(paths, path)
				break
			}
		}
	}
	return paths, err
}

func newBuildOptions(options Options, page *page, jsxSource string) api.BuildOptions {
	var entry strings.Builder
	for _, path := range page.imports {
		fmt.Fprintf(&entry, "import %s;\n", encodeLiteral(path))
	}
	modes := options.DisplayModes
	if len(modes) == 0 {
		modes = []string{"inline"}
	}
	root := projectRoot(options.Dir)
	return api.BuildOptions{
		Stdin:             &api.StdinOptions{Contents: entry.String(), ResolveDir: options.Dir, Sourcefile: entryFile},
		AbsWorkingDir:     root,
		Outfile:           filepath.Join(root, "view.js"),
		Bundle:            true,
		Format:            api.FormatESModule,
		Target:            api.ES2022,
		JSX:               api.JSXAutomatic,
		JSXImportSource:   jsxSource,
		Loader:            newAssetLoaders(),
		MinifyWhitespace:  !options.Dev,
		MinifyIdentifiers: !options.Dev,
		MinifySyntax:      !options.Dev,
		Metafile:          true,
		// esbuild escapes "</script". But after "<!--" and "<script" in a string, an HTML parser
		// also ignores the real closing tag, until it has read "-->".
		Footer: map[string]string{"js": "//-->"},
		Define: map[string]string{
			"process.env.NODE_ENV": encodeLiteral(options.mode()),
			"ORIEL_VIEW":           encodeLiteral(filepath.Base(options.Dir)),
			"ORIEL_DISPLAY_MODES":  encodeLiteral(modes),
			"ORIEL_JOBS":           encodeLiteral(!options.Without.Jobs),
			"ORIEL_LIVE":           encodeLiteral(!options.Without.LiveOutput),
			"ORIEL_ASKS":           encodeLiteral(!options.Without.Questions),
			"ORIEL_SYNC":           encodeLiteral(!options.Without.SyncState),
			"ORIEL_CONNECTIONS":    encodeLiteral(!options.Without.Connections),
			"ORIEL_TEXT_TOOLS":     encodeLiteral(options.TextTools),
		},
		Plugins: []api.Plugin{newRuntimePlugin(options.Dir), page.newInlinePlugin()},
	}
}

// encodeLiteral encodes value as a JavaScript literal.
func encodeLiteral[T bool | string | []string](value T) string {
	text, _ := json.Marshal(value, jsontext.AllowInvalidUTF8(true)) // these always encode
	return string(text)
}
