// Package scaffold writes a new project, laid out as this repository is.
package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"go/format"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/oriel/oriel/pkg/internal/build/typegen"
)

// accessValues are the Go expressions of the access modes.
//
//nolint:gosec // names of types, not credentials
var accessValues = map[string]string{
	"public": "oriel.Public{}", "cognito": "oriel.Cognito{}", "bearer": "oriel.Bearer{}",
	"oauth": `oriel.OAuth{
		// Replace this before you deploy; dev uses a fake issuer. docs/sign-in.md has a recipe for each provider.
		Issuer: "https://login.example.com",
	}`,
}

// AccessModes lists the values of [Options.Access].
func AccessModes() []string { return slices.Sorted(maps.Keys(accessValues)) }

// Options describe a project. The command's flags validate Kind, Framework and Access.
type Options struct {
	// Dir must be empty or absent. The app is named after it.
	Dir string
	// Module is the project's module path. It defaults to one under example.com.
	Module string
	// Kind defaults to Dashboard, or to Picker if Framework or Tailwind is set.
	Kind      Kind
	Framework Framework
	// Tailwind sets up Tailwind CSS for a hand-written view.
	Tailwind bool
	// Access, when empty, leaves the choice to the owner.
	Access string
	Oriel  *Origin
}

// project is the data of the templates.
type project struct {
	Options
	names
}

// Write creates a project. It writes nothing if options are invalid.
func Write(options Options) error {
	dir, err := filepath.Abs(options.Dir)
	if err != nil {
		return err
	}
	p := project{options, deriveNames(filepath.Base(dir))}
	if p.Framework != "" || p.Tailwind {
		p.Kind = cmp.Or(p.Kind, Picker)
	}
	p.Kind = cmp.Or(p.Kind, Dashboard)
	p.Module = cmp.Or(p.Module, "example.com/"+p.Name)
	p.Access = accessValues[p.Access]
	if err := checkModule(p.Module); err != nil {
		return err
	}
	if err := checkEmpty(options.Dir); err != nil {
		return err
	}
	files, err := Files(p.Kind, p.Framework)
	if err != nil {
		return err
	}
	if p.Tailwind {
		if err := addTailwind(files, p.Kind); err != nil {
			return err
		}
	}
	if err := p.render(files); err != nil {
		return err
	}
	for name, text := range files {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			return err
		}
	}
	if p.Kind == Dashboard {
		return nil
	}
	// Generate the view's types now, so that editors resolve them before the first build.
	return typegen.Write(filepath.Join(dir, "views"), Declaration(p.Kind))
}

func checkModule(path string) error {
	err := module.CheckImportPath(path)
	if path == orielModule {
		err = errors.New("the module path is Oriel's own")
	}
	if err != nil {
		return fmt.Errorf("%w; give another with --module, such as github.com/you/myapp", err)
	}
	return nil
}

// checkEmpty returns an error if dir contains anything but .git or .DS_Store.
func checkEmpty(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; name a new or empty directory", err)
	}
	for _, entry := range entries {
		if name := entry.Name(); name != ".git" && name != ".DS_Store" {
			return fmt.Errorf("%s already contains %s; name a new or empty directory", dir, name)
		}
	}
	return nil
}

// render adds each template's file to files.
func (p project) render(files map[string]string) error {
	return fs.WalkDir(templates, "templates/project", func(source string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		var text strings.Builder
		if err := template.Must(template.ParseFS(templates, source)).Execute(&text, p); err != nil {
			return err
		}
		name := strings.TrimSuffix(strings.TrimPrefix(source, "templates/project/"), ".tmpl")
		formatted, err := formatFile(name, []byte(text.String()))
		files[name] = string(formatted)
		return err
	})
}

func formatFile(name string, text []byte) ([]byte, error) {
	switch path.Ext(name) {
	case ".go":
		return format.Source(text)
	case ".mod":
		file, err := modfile.Parse(name, text, nil)
		if err != nil {
			return nil, err
		}
		file.SortBlocks()
		return file.Format()
	}
	return text, nil
}
