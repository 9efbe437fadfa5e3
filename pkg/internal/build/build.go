// Package build compiles a project into its deployment artifacts: a package for each function, and the
// objects of the views bucket.
package build

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/server/views"
)

// Options select the project and the target platform.
type Options struct {
	// Root is the project directory, and OutputDir the output directory.
	Root, OutputDir string
	// GOOS and GOARCH, when set, select a static, reproducible release build. Otherwise the functions are built
	// for the native platform, sharing the build cache of "go test".
	GOOS, GOARCH string
	// Dev produces a source map for each view, and implies LocalOnly.
	Dev bool
	// LocalOnly builds the functions for the local stack alone, which is faster.
	LocalOnly bool
	// ViewCache, if set, is shared with earlier and later builds.
	ViewCache *ViewCache
	// Env is added to the environment of the app's build steps.
	Env []string
	// Log receives the output of npm and of the app's build steps, which run concurrently. The default is stderr.
	Log io.Writer

	// omitsS3 builds a local app that stores only views in S3.
	omitsS3 bool
}

func (o Options) isLocalOnly() bool { return o.Dev || o.LocalOnly }

func (o Options) log() io.Writer { return cmp.Or[io.Writer](o.Log, os.Stderr) }

// Output is a build on disk.
type Output struct {
	App *declaration.App
	// ViewBytes is the size of each stored view's document.
	ViewBytes map[string]int
	Manifest  views.Manifest
	// SourceMaps contains the source maps of a development build, by URL path.
	SourceMaps map[string][]byte

	options Options
	// executableGroups maps each function to the one whose executable it runs.
	executableGroups map[route.Group]route.Group
	// nativeExecutable is the tools function, compiled for the native platform.
	nativeExecutable string
	hasFiles         bool
}

// Dir returns the output directory.
func (o *Output) Dir() string { return o.options.OutputDir }

// FunctionDir returns the directory of one function's package.
func (o *Output) FunctionDir(group route.Group) string {
	return filepath.Join(o.options.OutputDir, string(group))
}

// Executable returns the path of one function's executable. Run it with [Output.FunctionEnv].
func (o *Output) Executable(group route.Group) string {
	return filepath.Join(o.FunctionDir(o.executableGroups[group]), o.options.executableName())
}

// BucketDir returns the directory that is uploaded to the views bucket.
func (o *Output) BucketDir() string { return filepath.Join(o.options.OutputDir, "bucket") }

// Run builds the functions, the data files and the views.
func Run(ctx context.Context, options Options) (*Output, error) {
	output, err := Functions(ctx, options)
	if err != nil {
		return nil, err
	}
	var filesErr error
	var waitGroup sync.WaitGroup
	waitGroup.Go(func() { filesErr = output.BuildFiles(ctx) })
	viewsErr := output.BuildViews(ctx)
	waitGroup.Wait()
	return output, cmp.Or(filesErr, viewsErr)
}

// FindRoot returns the root of the project that contains dir.
func FindRoot(dir string) (string, error) {
	startDir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	for dir = startDir; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "functions", string(route.Tools))); err == nil {
			return dir, nil
		}
		if dir == filepath.Dir(dir) {
			return "", fmt.Errorf(`%s is not in an Oriel project: no parent directory contains functions/tools; create one with "oriel new DIR"`, startDir)
		}
	}
}

// WorkDir creates and returns a directory under root/.oriel for files that persist between builds. Git and
// the go command both ignore it.
func WorkDir(root string, path ...string) (string, error) {
	workRoot := filepath.Join(root, ".oriel")
	dir := filepath.Join(append([]string{workRoot}, path...)...)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	return dir, os.WriteFile(filepath.Join(workRoot, ".gitignore"), []byte("*\n"), 0o644)
}
