package bundler

import (
	"bytes"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

const (
	assetNamespace = "url"
	scriptFilter   = `\.[cm]?[jt]sx?$`
)

var (
	scriptPattern   = regexp.MustCompile(scriptFilter)
	assetURLPattern = regexp.MustCompile(`\bnew\s+URL\(\s*(["'` + "`" + `])([^"'` + "`" + `$\\\n]+)["'` + "`" + `]\s*,\s*(import\.meta\.url|ORIEL_MODULE_URL)\s*,?\s*\)`)
)

func newAssetLoaders() map[string]api.Loader {
	loaders := map[string]api.Loader{}
	for ext := range strings.FieldsSeq(".png .jpg .jpeg .gif .webp .avif .svg .mp3 .wav .woff .woff2 .ttf .otf .eot") {
		loaders[ext] = api.LoaderDataURL
	}
	return loaders
}

// newAssetPlugin inlines the file in new URL("./file", import.meta.url) as a data URL, since a view
// has no URL of its own to resolve it against.
func (b *viewBuild) newAssetPlugin() api.Plugin {
	return api.Plugin{Name: assetNamespace, Setup: func(build api.PluginBuild) {
		build.OnLoad(api.OnLoadOptions{Filter: scriptFilter, Namespace: "file"}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
			source, err := os.ReadFile(args.Path)
			if err != nil || !bytes.Contains(source, []byte("import.meta.url")) {
				return api.OnLoadResult{}, err
			}
			text := rewriteAssetURLs(string(source), args.Path)
			return api.OnLoadResult{Contents: &text, Loader: api.LoaderDefault}, nil
		})
		build.OnResolve(api.OnResolveOptions{Filter: "^" + assetNamespace + ":"}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			path := resolveAsset(args.ResolveDir, strings.TrimPrefix(args.Path, assetNamespace+":"))
			relativePath, err := filepath.Rel(projectRoot(b.options.Dir), path)
			return api.OnResolveResult{Namespace: assetNamespace, Path: filepath.ToSlash(relativePath)}, err
		})
		build.OnLoad(api.OnLoadOptions{Filter: ".", Namespace: assetNamespace}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
			path := filepath.Join(projectRoot(b.options.Dir), args.Path)
			b.inputs.add(path)
			data, err := os.ReadFile(path)
			return api.OnLoadResult{Contents: new(string(data)), Loader: api.LoaderDataURL}, err
		})
	}}
}

// rewriteAssetURLs replaces each such expression in the module at path with an import of the file.
// Every other token keeps its line and column, for errors and the source map.
func rewriteAssetURLs(source, path string) string {
	// esbuild substitutes the define only in code, which excludes matches in comments and strings.
	parsed := api.Transform(source, api.TransformOptions{
		Sourcefile: path, Loader: selectScriptLoader(path), Define: map[string]string{"import.meta.url": "ORIEL_MODULE_URL"},
	})
	var references []string
	for _, match := range assetURLPattern.FindAllStringSubmatch(string(parsed.Code), -1) {
		if match[3] == "ORIEL_MODULE_URL" && resolveAsset(filepath.Dir(path), match[2]) != "" {
			references = append(references, match[2])
		}
	}
	return assetURLPattern.ReplaceAllStringFunc(source, func(expression string) string {
		match := assetURLPattern.FindStringSubmatch(expression)
		quote, reference := match[1], match[2]
		if !slices.Contains(references, reference) {
			return expression
		}
		replacement := "new URL(require(" + quote + assetNamespace + ":" + reference + quote + ")"
		padding := len(expression) - len(replacement) - 1
		if index := strings.LastIndexByte(expression, '\n'); index >= 0 {
			replacement += strings.Repeat("\n", strings.Count(expression, "\n"))
			padding = len(expression) - index - 2
		}
		return replacement + strings.Repeat(" ", padding) + ")"
	})
}

func selectScriptLoader(path string) api.Loader {
	if strings.HasSuffix(path, "ts") {
		return api.LoaderTS
	}
	return api.LoaderTSX
}

// resolveAsset returns the file that a relative URL names, or "" if there is none. A script is not
// an asset, because its own imports would not resolve.
func resolveAsset(dir, reference string) string {
	parsed, err := url.Parse(reference)
	if err != nil || parsed.Scheme != "" || parsed.Host != "" || scriptPattern.MatchString(parsed.Path) {
		return ""
	}
	path := filepath.Join(dir, parsed.Path)
	if !fileExists(path) {
		return ""
	}
	return path
}
