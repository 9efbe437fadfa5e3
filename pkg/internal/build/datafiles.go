package build

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/internal/contract/route"
)

// HasPendingFiles reports whether the app has data files that are not in its packages yet.
func (o *Output) HasPendingFiles() bool { return len(o.App.Files) > 0 && !o.hasFiles }

// LoadsFileAtStartup reports whether the functions cannot start without their data files.
func (o *Output) LoadsFileAtStartup() bool {
	return slices.ContainsFunc(o.App.Files, func(file declaration.File) bool { return file.LoadedAtStartup })
}

// BuildFiles generates the app's data files into the function packages.
func (o *Output) BuildFiles(ctx context.Context) error {
	if !o.HasPendingFiles() {
		return nil
	}
	dir, err := os.MkdirTemp(o.Dir(), "")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	command := exec.CommandContext(ctx, o.nativeExecutable, env.WriteFiles, dir)
	command.Env = append(os.Environ(), o.options.Env...)
	command.Dir = o.options.Root
	if err := runBuildStep(command, o.options.log()); err != nil {
		return err
	}
	return o.packageFiles(dir)
}

// ReuseFiles packages the data files of previous with o's functions, for use when [Output.BuildFiles] fails.
func (o *Output) ReuseFiles(previous *Output) error {
	if !previous.hasFiles {
		return o.packageFiles("")
	}
	return o.packageFiles(filepath.Join(previous.FunctionDir(route.Tools), layout.FilesDir))
}

// packageFiles copies the files in sourceDir, if it is set. The lifecycle function runs no
// handlers, so it gets them only if the app loads one at start-up.
func (o *Output) packageFiles(sourceDir string) error {
	for _, function := range route.Functions() {
		// Under "oriel dev", a running function reads the directory as soon as it exists.
		dir := filepath.Join(o.FunctionDir(function.Group), layout.FilesDir)
		err := recreateDirectory(dir + ".new")
		if err == nil && sourceDir != "" && (function.Group != route.Lifecycle || o.LoadsFileAtStartup()) {
			err = os.CopyFS(dir+".new", os.DirFS(sourceDir))
		}
		if err != nil {
			return err
		}
		if err := os.Rename(dir+".new", dir); err != nil && !errors.Is(err, os.ErrExist) {
			return err
		}
	}
	o.hasFiles = true
	return nil
}
