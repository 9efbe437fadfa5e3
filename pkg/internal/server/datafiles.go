package server

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/internal/util/ctxutil"
)

// File is data that the build packages with the functions.
type File struct {
	declaration.File
	Build func(ctx context.Context, w io.Writer) error

	isLoaded atomic.Bool
}

// AddFile adds a packaged file.
func (s *Server) AddFile(file *File) error { return addEntry(s, &s.files, file.Name, file) }

// Files lists the packaged files.
func (s *Server) Files() []*File { return s.files.entries }

// ReadFile returns the content of file from the package or, without one, generates it.
// It does not start the server, so it works while the app is being defined.
func (s *Server) ReadFile(ctx context.Context, file *File) ([]byte, error) {
	file.isLoaded.Store(true)
	packagedFiles := s.findPackagedFiles()
	if packagedFiles == nil {
		var content bytes.Buffer
		err := file.Build(ctx, &content)
		return content.Bytes(), err
	}
	if s.runtime.Dev { // a rebuilt function starts before its files have been generated
		err := ctxutil.WaitUntil(ctx, func() (bool, error) {
			_, err := fs.Stat(packagedFiles, ".")
			return err == nil, nil
		})
		if err != nil {
			return nil, fmt.Errorf(`"oriel dev" is still generating the file %s; call again when it has finished: %w`, file.Name, err)
		}
	}
	return fs.ReadFile(packagedFiles, file.Name)
}

func (s *Server) findPackagedFiles() fs.FS {
	if s.runtime.Files != nil {
		return s.runtime.Files
	}
	directory := layout.FindPackageDirectory(os.Getenv("LAMBDA_TASK_ROOT"))
	if directory == "" {
		return nil
	}
	return os.DirFS(filepath.Join(directory, layout.FilesDir))
}

// BuildTransport returns the transport of a file's Build function. Unlike [Server.Runtime], it does not
// start the server, since a file can be loaded while the app is being defined.
func (s *Server) BuildTransport() http.RoundTripper {
	if s.runtime.Transport == nil {
		return http.DefaultTransport
	}
	return s.runtime.Transport
}
