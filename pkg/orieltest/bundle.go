package orieltest

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/oriel/oriel/pkg/internal/build/bundler"
	"github.com/oriel/oriel/pkg/internal/build/typegen"
	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/server"
)

// installMutex prevents parallel tests from running npm concurrently in one directory.
var installMutex sync.Mutex

// bundleOnDemand configures the app to bundle each view directory when that view
// is first read, so that a test which only calls tools bundles nothing. It
// returns the bundlers by view name.
func bundleOnDemand(app *server.Server, dir string) map[string]func() (*bundler.Result, error) {
	if dir == "" {
		dir = findInParents("views")
	}
	bundlers := map[string]func() (*bundler.Result, error){}
	appDeclaration := app.Declaration()
	for _, viewDeclaration := range appDeclaration.Views {
		if !viewDeclaration.IsBundled() {
			continue
		}
		bundle := sync.OnceValues(func() (*bundler.Result, error) { return bundleView(dir, appDeclaration, viewDeclaration) })
		bundlers[viewDeclaration.Name] = bundle
		view := app.View(viewDeclaration.Name)
		view.Source = declaration.ViewFunc
		view.Render = func(context.Context) (string, error) {
			result, err := bundle()
			if err != nil {
				return "", err
			}
			return result.HTML, nil
		}
	}
	return bundlers
}

func bundleView(dir string, app *declaration.App, view declaration.View) (*bundler.Result, error) {
	if view.Script != "" {
		// A view that is declared in Go needs no directory.
		return bundler.Bundle(context.Background(), bundler.DeclaredFeatures("views", app, view))
	}
	if dir == "" {
		return nil, errors.New("no views directory found in the test's directory or its parents; set orieltest.Options.Views")
	}
	if err := prepareViews(dir); err != nil {
		return nil, err
	}
	options := bundler.DeclaredFeatures(dir, app, view)
	options.Dev = true // produces the source map, so that errors have source locations
	return bundler.Bundle(context.Background(), options)
}

func prepareViews(dir string) error {
	installMutex.Lock()
	defer installMutex.Unlock()
	// Vite fails if the generated base of views/tsconfig.json is missing, as it is in a new clone.
	if bundler.UsesVite(dir) {
		if err := typegen.WriteRuntime(dir); err != nil {
			return err
		}
	}
	return bundler.Install(context.Background(), dir, io.Discard)
}

// findInParents resolves path in the working directory or its nearest parent where it exists, or returns "".
func findInParents(path string) string {
	for dir, _ := os.Getwd(); ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, path)); err == nil {
			return filepath.Join(dir, path)
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}
