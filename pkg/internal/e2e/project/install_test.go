package project

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"github.com/oriel/oriel/pkg/internal/testutil"
)

// install publishes the working tree to a git repository and a module proxy, and installs the command.
// It returns a shell whose directory contains the command, and whose environment does not name Oriel's source.
// Each source gets its own module cache, and the developer's is only read.
func install(t *testing.T, replacements string) shell {
	publisher := shell{dir: t.TempDir()}
	repository, version := publishToGit(t, publisher)
	proxy := publishToProxy(t, publisher, repository, version)
	dependencies := "file://" + filepath.Join(publisher.run(t, "go", "env", "GOMODCACHE"), "cache/download")
	newHome := func() shell { return shell{dir: t.TempDir()}.withEnv("GOMODCACHE="+t.TempDir(), "GOSUMDB=off") }

	// -n downloads and validates everything that the install needs, but compiles nothing.
	archiveHome := newHome()
	archiveHome.withEnv("GOPROXY="+proxy+","+dependencies).run(t, "go", "install", "-n", "-modcacherw", orielModule+"/cmd/oriel@"+version)
	gitHome := newHome()
	gitHome.withEnv(
		"GOPROXY="+dependencies, "GONOPROXY="+orielModule,
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url."+repository+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+orielModule,
	).run(t, "go", "mod", "download", "-modcacherw", orielModule+"@"+version)

	// Compile the downloaded module. The executable records its version and checksum, as an installed one does.
	installer := archiveHome.withEnv("GOBIN=" + archiveHome.dir).withDir("installer")
	testutil.NoError(t, os.Mkdir(installer.dir, 0o755))
	installer.writeFile(t, "go.mod", publisher.readFile(t, "clone/go.mod")+replacements)
	installer.writeFile(t, "go.sum", publisher.readFile(t, "clone/go.sum"))
	installer.run(t, "go", "mod", "edit", "-module=installer", "-require="+orielModule+"@"+version)
	installer.withEnv("GOPROXY="+dependencies).run(t, "go", "install", "-mod=mod", "-modcacherw", orielModule+"/cmd/oriel")

	executable := filepath.Join(archiveHome.dir, "oriel")
	testutil.Contains(t, archiveHome.run(t, executable, "--version"), version)
	for _, home := range []shell{archiveHome, gitHome} {
		testutil.Contains(t, home.run(t, executable, "new", "Tea Shop", "--access", "public"), "cd 'Tea Shop'")
		testutil.Equal(t, home.withDir("Tea Shop").run(t, "go", "list", "-m", orielModule), orielModule+" "+version)
	}
	// Equal checksums prove that both sources contain the same files, so the archive's tests cover both.
	testutil.Equal(t, gitHome.withDir("Tea Shop").readFile(t, "go.sum"), archiveHome.withDir("Tea Shop").readFile(t, "go.sum"))
	return archiveHome
}

func TestCommandFromACheckoutCreatesAProjectThatCompiles(t *testing.T) {
	testutil.SkipIfShort(t)
	project := shell{dir: filepath.Join(t.TempDir(), "shop")}
	shell{dir: checkout}.runOriel(t, "new", project.dir)
	testutil.Equal(t, project.run(t, "go", "list", "-m", "-f", "{{.Dir}}", orielModule), checkout)
	project.run(t, "go", "build", "./...", orielModule+"/cmd/oriel")
}

// publishToGit commits the working tree to a new repository, and returns its URL and tag.
func publishToGit(t *testing.T, s shell) (url, version string) {
	dir := filepath.Join(s.dir, "oriel.git")
	s = s.withEnv("GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_DIR="+dir)
	s.run(t, "git", "init", "--bare")
	s.run(t, "git", "-C", checkout, "--work-tree=.", "add", "--all")
	tree := s.run(t, "git", "write-tree")
	commit := s.run(t, "git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit-tree", "-m", "Test", tree)
	version = "v0.0.1-test.t" + tree[:12]
	s.run(t, "git", "update-ref", "HEAD", commit)
	s.run(t, "git", "tag", version)
	return "file://" + dir, version
}

// publishToProxy builds the module's archive, and returns a GOPROXY that serves it.
func publishToProxy(t *testing.T, s shell, repository, version string) string {
	s.run(t, "git", "clone", repository, "clone")
	var archive bytes.Buffer
	testutil.NoError(t, zip.CreateFromDir(&archive, module.Version{Path: orielModule, Version: version}, s.withDir("clone").dir))
	versions := s.withDir("proxy/" + orielModule + "/@v")
	testutil.NoError(t, os.MkdirAll(versions.dir, 0o755))
	versions.writeFile(t, "list", version+"\n")
	versions.writeFile(t, version+".info", fmt.Sprintf(`{"Version":%q}`, version))
	versions.writeFile(t, version+".mod", s.readFile(t, "clone/go.mod"))
	versions.writeFile(t, version+".zip", archive.String())
	return "file://" + s.withDir("proxy").dir
}

// listReplacements returns replace directives that point each dependency at the developer's
// module cache. The build cache is keyed by source directory, so they prevent recompilation.
func listReplacements(t *testing.T) string {
	const format = `{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}} {{.Dir}}{{end}}{{end}}`
	modules := shell{dir: checkout}.run(t, "go", "list", "-deps", "-f", format, "./cmd/oriel", "./pkg/...")
	var directives strings.Builder
	for _, line := range slices.Compact(slices.Sorted(strings.SplitSeq(modules, "\n"))) {
		fields := strings.SplitN(line, " ", 3)
		if len(fields) < 3 {
			continue
		}
		// A directory without a go.mod cannot be a replacement.
		if _, err := os.Stat(filepath.Join(fields[2], "go.mod")); err == nil {
			fmt.Fprintf(&directives, "\nreplace %s %s => %q\n", fields[0], fields[1], fields[2])
		}
	}
	return directives.String()
}
