package bundler

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/oriel/oriel/pkg/internal/viewruntime"
)

const runtimeName = "oriel"

// inlineSuffix marks an import of a style sheet's text.
const inlineSuffix = "?inline"

// entryModule is a module of the runtime that views import by name.
type entryModule struct {
	file string
	// hooks and jsx are the packages that replace the file's imports of "oriel:framework" and "oriel:jsx".
	hooks, jsx string
}

// entryModules maps each import path to its module. Preact and React share one implementation.
var entryModules = map[string]entryModule{
	"oriel":           {file: "index.ts"},
	"oriel/preact":    {"hooks.ts", "preact/hooks", "preact"},
	"oriel/react":     {"hooks.ts", "react", "react"},
	"oriel/ui":        {file: "ui/index.ts"},
	"oriel/ui/preact": {"jsx.ts", "preact/hooks", "preact"},
	"oriel/ui/react":  {"jsx.ts", "react", "react"},
}

// readSource returns the module's TypeScript, with the imports of its framework.
func (m entryModule) readSource() (string, error) {
	source, err := fs.ReadFile(viewruntime.Source, m.file)
	return strings.NewReplacer(`"oriel:framework"`, encodeLiteral(m.hooks), `"oriel:jsx"`, encodeLiteral(m.jsx)).Replace(string(source)), err
}

// newRuntimePlugin serves the runtime from memory to the view in dir.
func newRuntimePlugin(dir string) api.Plugin {
	return api.Plugin{Name: runtimeName, Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: `^oriel(/|$)`}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			module, found := entryModules[args.Path]
			if !found {
				return api.OnResolveResult{}, fmt.Errorf("there is no %q: import one of %q", args.Path, slices.Sorted(maps.Keys(entryModules)))
			}
			if module.jsx != "" {
				return api.OnResolveResult{Namespace: runtimeName, Path: module.jsx + "-" + module.file, PluginData: module}, nil
			}
			return api.OnResolveResult{Namespace: runtimeName, Path: module.file}, nil
		})
		build.OnResolve(api.OnResolveOptions{Filter: `^\.\.?/`, Namespace: runtimeName}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			file, isStyle := strings.CutSuffix(path.Join(path.Dir(args.Importer), args.Path), inlineSuffix)
			if !isStyle {
				file += ".ts"
			}
			return api.OnResolveResult{Namespace: runtimeName, Path: file}, nil
		})
		build.OnLoad(api.OnLoadOptions{Filter: `.`, Namespace: runtimeName}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
			module, isEntry := args.PluginData.(entryModule)
			if !isEntry {
				module.file = args.Path
			}
			text, err := module.readSource()
			if path.Ext(module.file) != ".css" {
				return api.OnLoadResult{Contents: &text, Loader: api.LoaderTS, ResolveDir: dir}, err
			}
			// As a string, a component's style sheet is omitted from a view together with the component.
			minified := api.Transform(text, api.TransformOptions{Loader: api.LoaderCSS, MinifyWhitespace: true, MinifySyntax: true})
			text = strings.NewReplacer(", ", ",", ": ", ":", " / ", "/", "\n", "").Replace(string(minified.Code)) // esbuild leaves these in custom properties
			return api.OnLoadResult{Contents: &text, Loader: api.LoaderText}, err
		})
	}}
}
