package bundler_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/oriel/oriel/pkg/internal/build/bundler"
	"github.com/oriel/oriel/pkg/internal/testutil"
)

func TestConcurrentInstallsRunNpmOnce(t *testing.T) {
	binDir := t.TempDir()
	testutil.NoError(t, os.WriteFile(filepath.Join(binDir, "npm"), []byte("#!/bin/sh\necho run >>runs\n/bin/sleep 0.1\n"), 0o755))
	t.Setenv("PATH", binDir)
	// npm accepts a byte order mark and a repeated name.
	views := filepath.Dir(files{"../package.json": "\ufeff" + `{"dependencies": {"a": "1", "a": "2"}}`}.writeProject(t))
	var group errgroup.Group
	for range 4 {
		group.Go(func() error { return bundler.Install(t.Context(), views, io.Discard) })
	}
	testutil.NoError(t, group.Wait())
	runs, err := os.ReadFile(filepath.Join(views, "runs"))
	testutil.NoError(t, err)
	testutil.Equal(t, string(runs), "run\n")
}

func TestInstallRunsNpmOnlyWhenDependenciesChange(t *testing.T) {
	views := filepath.Dir(files{
		"package.json": `{"name": "demo", "version": "1.0.0", "scripts": {"postinstall": "exit 1"}}`,
	}.writeProject(t))
	writeDependencies := func(dependencies string) {
		testutil.NoError(t, os.WriteFile(filepath.Join(views, "package.json"), []byte(`{"dependencies": {`+dependencies+`}}`), 0o644))
	}
	installWithoutNpm := func() (err error) {
		path := os.Getenv("PATH")
		t.Setenv("PATH", "")
		defer t.Setenv("PATH", path)
		return bundler.Install(t.Context(), views, io.Discard)
	}
	t.Setenv("npm_config_offline", "true")

	testutil.NoError(t, installWithoutNpm())
	writeDependencies("")
	testutil.NoError(t, installWithoutNpm())

	writeDependencies(`"first": "file:demo"`)
	testutil.NoError(t, bundler.Install(t.Context(), views, t.Output()))
	_, err := os.Stat(filepath.Join(views, "node_modules/first/package.json"))
	testutil.NoError(t, err)
	testutil.NoError(t, installWithoutNpm())

	writeDependencies(`"second": "file:demo"`)
	if err := installWithoutNpm(); err == nil || !strings.Contains(err.Error(), "install Node.js") {
		t.Errorf("after a change, with no npm: %v", err)
	}
}
