package build

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/oriel/oriel/pkg/internal/build/bundler"
	"github.com/oriel/oriel/pkg/internal/build/typegen"
	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/views"
)

// ViewCache reuses the unchanged views of one build in the next. Builds must not use it concurrently.
type ViewCache struct {
	bundler *bundler.Bundler
	views   map[string]*builtView
}

// NewViewCache returns an empty cache, which the caller must close. log receives the output of Vite and Tailwind.
func NewViewCache(log io.Writer) *ViewCache {
	return &ViewCache{bundler: bundler.New(log)}
}

// Close stops the processes that compile views.
func (c *ViewCache) Close() { c.bundler.Close() }

// builtView is a view, ready to store.
type builtView struct {
	bundler.Result
	meta   []byte
	ref    views.Ref
	object []byte
}

// buildViews builds the stored views that app declares, by name.
func (c *ViewCache) buildViews(ctx context.Context, options Options, app *declaration.App) (map[string]*builtView, error) {
	dir := filepath.Join(options.Root, "views")
	if hasDirectoryView(app) {
		if err := bundler.Install(ctx, dir, options.log()); err != nil {
			return nil, err
		}
	}
	results := make([]*builtView, len(app.Views))
	errs := make([]error, len(app.Views))
	var waitGroup sync.WaitGroup
	// esbuild uses every core for one view, and more builds at once only add to the peak memory.
	slots := make(chan struct{}, runtime.GOMAXPROCS(0))
	for i, view := range app.Views {
		if view.Source == declaration.ViewFunc {
			continue
		}
		slots <- struct{}{}
		waitGroup.Go(func() {
			results[i], errs[i] = c.buildView(ctx, dir, app, view, options.Dev)
			<-slots
		})
	}
	waitGroup.Wait()
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	c.views = map[string]*builtView{}
	for _, view := range results {
		if view != nil {
			c.views[view.ref.Name] = view
		}
	}
	return c.views, nil
}

func (c *ViewCache) buildView(ctx context.Context, dir string, app *declaration.App, view declaration.View, dev bool) (_ *builtView, err error) {
	result := &bundler.Result{HTML: view.HTML}
	if view.IsBundled() {
		options := bundler.DeclaredFeatures(dir, app, view)
		options.Dev = dev
		result, err = c.bundler.Bundle(ctx, options)
		if err != nil {
			return nil, err
		}
	}
	if previous := c.views[view.Name]; previous != nil && previous.HTML == result.HTML && bytes.Equal(previous.meta, view.Meta) {
		return previous, nil
	}
	document := views.NewDocument(result.HTML, view.Meta)
	if err := document.CheckSize(); err != nil {
		return nil, fmt.Errorf("the view %s is too large: %w", view.Name, err)
	}
	object, hash := document.Encode()
	return &builtView{Result: *result, meta: view.Meta, ref: views.Ref{Name: view.Name, Hash: hash}, object: object}, nil
}

func hasDirectoryView(app *declaration.App) bool {
	return slices.ContainsFunc(app.Views, func(v declaration.View) bool { return v.Source == declaration.ViewDirectory })
}

// BuildViews writes the views' types, the bucket's objects and each function's
// manifest. If a view fails to build, the previous output is unchanged.
func (o *Output) BuildViews(ctx context.Context) error {
	dir := filepath.Join(o.options.Root, "views")
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		if err := typegen.Write(dir, o.App); err != nil {
			return err
		}
	}
	cache := o.options.ViewCache
	if cache == nil {
		cache = NewViewCache(o.options.log())
		defer cache.Close()
	}
	builtViews, err := cache.buildViews(ctx, o.options, o.App)
	if err != nil {
		return err
	}
	if err := o.writeBucket(builtViews); err != nil {
		return err
	}
	return o.writeManifests()
}

// ReuseViews packages the views of previous with o's functions, for use when [Output.BuildViews] fails.
func (o *Output) ReuseViews(previous *Output) error {
	if err := recreateDirectory(o.BucketDir()); err != nil {
		return err
	}
	if err := os.CopyFS(o.BucketDir(), os.DirFS(previous.BucketDir())); err != nil {
		return err
	}
	o.Manifest = previous.Manifest
	o.ViewBytes = previous.ViewBytes
	o.SourceMaps = previous.SourceMaps
	return o.writeManifests()
}

func (o *Output) writeManifests() error {
	for _, function := range route.Functions() {
		if err := bundler.WriteIfChanged(filepath.Join(o.FunctionDir(function.Group), layout.ManifestFile), protocol.MustMarshal(o.Manifest)); err != nil {
			return err
		}
	}
	return nil
}

// writeBucket makes the bucket's directory and o's fields match builtViews. It rewrites only the views
// that differ from o's previous build.
func (o *Output) writeBucket(builtViews map[string]*builtView) error {
	if o.Manifest == nil {
		if err := recreateDirectory(o.BucketDir()); err != nil {
			return err
		}
	}
	previous := o.Manifest
	o.Manifest = nil // after a failure, the next build rewrites every view
	manifest := views.Manifest{}
	o.ViewBytes = map[string]int{}
	o.SourceMaps = map[string][]byte{}
	for name, view := range builtViews {
		manifest[name] = view.ref.Hash
		o.ViewBytes[name] = len(view.HTML)
		maps.Copy(o.SourceMaps, view.SourceMaps)
		if previous[name] != view.ref.Hash {
			if err := bundler.WriteIfChanged(o.ViewPath(view.ref), view.object); err != nil {
				return err
			}
		}
	}
	for name, hash := range previous {
		if manifest[name] != hash {
			if err := os.Remove(o.ViewPath(views.Ref{Name: name, Hash: hash})); err != nil {
				return err
			}
		}
	}
	o.Manifest = manifest
	return nil
}

// ViewPath returns the path of a view's object in the bucket's directory.
func (o *Output) ViewPath(ref views.Ref) string {
	return filepath.Join(o.BucketDir(), filepath.FromSlash(ref.Key()))
}
