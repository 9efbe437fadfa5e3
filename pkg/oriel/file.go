package oriel

import (
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/server/egress"
)

// File is data, such as a search index, that is generated at build time and packaged with the
// functions.
type File struct {
	// Name is the file's name in the package. Required.
	Name string
	// Build writes the file. It runs on the build machine, in the project's root directory.
	Build func(ctx context.Context, w io.Writer) error
	// Egress lists the hostnames that [HTTPClient] may reach in Build. The deployment does not allow them.
	Egress []string
	// Private, if set, is the reason that the file is confidential. The app then cannot be deployed with
	// public access.
	Private string
}

// AddFile packages a file with the app, and returns a function that loads it. The first load reads and
// decodes the file, and later loads return that value. Without a build, as in tests, the first load
// calls Build.
func (a *App) AddFile[T any](file File, decode func([]byte) (T, error)) (load func(context.Context) (T, error)) {
	read := a.addFile(file, decode == nil)
	var mutex sync.Mutex
	var cachedValue *T
	return func(ctx context.Context) (value T, err error) {
		mutex.Lock()
		defer mutex.Unlock()
		if cachedValue != nil {
			return *cachedValue, nil
		}
		data, err := read(ctx)
		if err != nil {
			return value, err
		}
		value, err = decode(data)
		if err == nil {
			cachedValue = &value
		}
		return value, err
	}
}

func (a *App) addFile(file File, isDecodeNil bool) (read func(context.Context) ([]byte, error)) {
	subject := fmt.Sprintf("file %q", file.Name)
	s := server.Of(a)
	must(subject, checkName("Name", file.Name))
	must(subject, checkHandler(file.Build == nil || isDecodeNil))
	must(subject, checkPermissions(file.Egress, nil))
	file.Build = a.withBuildClient(file)
	entry := &server.File{Name: file.Name, Private: file.Private, Build: file.Build}
	must(subject, s.AddFile(entry))
	return func(ctx context.Context) ([]byte, error) { return s.ReadFile(ctx, entry) }
}

type buildClientKey struct{}

// withBuildClient returns file.Build, with the client that [HTTPClient] returns in it.
func (a *App) withBuildClient(file File) func(context.Context, io.Writer) error {
	return func(ctx context.Context, w io.Writer) error {
		client := egress.NewClient("file "+file.Name, file.Egress, server.Of(a).BuildTransport())
		return file.Build(context.WithValue(ctx, buildClientKey{}, client), w)
	}
}
