package emulator

import (
	"embed"
	"fmt"
	"path"
	"sync"

	"github.com/evanw/esbuild/pkg/api"
)

//go:embed web profile/profiles.json
var webFiles embed.FS

// assets contains a page, and its bundled scripts and stylesheet.
type assets struct {
	page, script, style string
	// proxy runs in the sandbox's outer frame, and probe in the view itself.
	proxy, probe string
}

var (
	loadFullAssets     = sync.OnceValues(func() (*assets, error) { return bundleAssets("index.html", "main.ts") })
	loadViewOnlyAssets = sync.OnceValues(func() (*assets, error) { return bundleAssets("view-only.html", "view-only.ts") })
)

func bundleAssets(pageName, scriptName string) (*assets, error) {
	page, err := webFiles.ReadFile("web/" + pageName)
	if err != nil {
		return nil, err
	}
	a := &assets{page: string(page)}
	for entry, output := range map[string]*string{
		scriptName: &a.script, "style/index.css": &a.style, "sandbox/proxy.ts": &a.proxy, "sandbox/probe.ts": &a.probe,
	} {
		result := api.Build(api.BuildOptions{
			EntryPoints: []string{"./web/" + entry},
			Bundle:      true,
			Format:      api.FormatIIFE,
			Plugins:     []api.Plugin{{Name: "embedded", Setup: resolveEmbeddedFiles}},
		})
		if len(result.Errors) > 0 {
			return nil, fmt.Errorf("bundling the emulator: %s", api.FormatMessages(result.Errors, api.FormatMessagesOptions{}))
		}
		*output = string(result.OutputFiles[0].Contents)
	}
	return a, nil
}

// resolveEmbeddedFiles makes esbuild read from webFiles instead of the file system.
func resolveEmbeddedFiles(build api.PluginBuild) {
	build.OnResolve(api.OnResolveOptions{Filter: `^\.`}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
		name := path.Join(path.Dir(args.Importer), args.Path)
		if path.Ext(name) == "" {
			name += ".ts"
		}
		return api.OnResolveResult{Path: name, Namespace: "emulator"}, nil
	})
	build.OnLoad(api.OnLoadOptions{Filter: ".", Namespace: "emulator"}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
		source, err := webFiles.ReadFile(args.Path)
		loader := map[string]api.Loader{".ts": api.LoaderTS, ".css": api.LoaderCSS, ".json": api.LoaderJSON}[path.Ext(args.Path)]
		return api.OnLoadResult{Contents: new(string(source)), Loader: loader}, err
	})
}
