// Package mcpb packs an app as an MCP Bundle: a zip that a desktop host
// installs and runs over stdio.
package mcpb

import (
	"archive/zip"
	_ "embed"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/layout"
)

// serverDir contains the executables, the function package's files and the views bucket's objects.
const (
	serverDir    = "server"
	launcherPath = serverDir + "/start.sh"
)

//go:embed start.sh
var launcher []byte

var variableNamePattern = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// Bundle is the contents of an .mcpb file.
type Bundle struct {
	App *declaration.App
	// Author and Description default to the app's title.
	Author, Description string
	// Secrets are environment variables that the host prompts its user for.
	Secrets []string
	// WithPrivate allows the files that the app marks private.
	WithPrivate bool

	// Executables contains the path of the tools function's executable for each platform.
	Executables map[Platform]string
	// Package is that function's package, whose own executable is excluded.
	Package fs.FS
	// Bucket contains the views.
	Bucket fs.FS
}

// Validate returns the error that Write would return for invalid options. It does not need Executables.
func (b Bundle) Validate() error {
	for _, file := range b.App.Files {
		if file.Private != "" && !b.WithPrivate {
			return fmt.Errorf("anyone with the bundle could read the app's file %q, which is private (%s); "+
				"build without it, or pass --with-private if the bundle is only for people who may read it", file.Name, file.Private)
		}
	}
	// The error omits the argument, since a likely mistake is NAME=value.
	if slices.ContainsFunc(b.Secrets, func(name string) bool { return !variableNamePattern.MatchString(name) }) {
		return errors.New("each --secret must be the name of an environment variable, such as API_KEY, with no value; the host asks its user for that")
	}
	return nil
}

// Write writes the bundle to w. The output is deterministic.
func (b Bundle) Write(w io.Writer) error {
	if err := b.Validate(); err != nil {
		return err
	}
	manifest, err := json.Marshal(b.buildManifest(), json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	if err := addFile(archive, "manifest.json", 0o644, manifest); err != nil {
		return err
	}
	if err := addFile(archive, launcherPath, 0o755, launcher); err != nil {
		return err
	}
	for _, directory := range []fs.FS{b.Package, b.Bucket} {
		if err := addDirectory(archive, directory); err != nil {
			return err
		}
	}
	for _, platform := range slices.Sorted(maps.Keys(b.Executables)) {
		executable, err := os.ReadFile(b.Executables[platform])
		if err == nil {
			err = addFile(archive, platform.executablePath(), 0o755, executable)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

func addFile(archive *zip.Writer, name string, mode fs.FileMode, data []byte) error {
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
	header.SetMode(mode)
	file, err := archive.CreateHeader(header)
	if err == nil {
		_, err = file.Write(data)
	}
	return err
}

func addDirectory(archive *zip.Writer, directory fs.FS) error {
	return fs.WalkDir(directory, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.TrimSuffix(name, ".exe") == layout.Bootstrap {
			return err
		}
		data, err := fs.ReadFile(directory, name)
		if err != nil {
			return err
		}
		return addFile(archive, serverDir+"/"+name, 0o644, data)
	})
}
