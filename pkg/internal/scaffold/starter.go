package scaffold

import (
	"embed"
	"fmt"
	"strings"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/scaffold/templates/confirm"
	"github.com/oriel/oriel/pkg/internal/scaffold/templates/dashboard"
	"github.com/oriel/oriel/pkg/internal/scaffold/templates/display"
	"github.com/oriel/oriel/pkg/internal/scaffold/templates/picker"
	"github.com/oriel/oriel/pkg/internal/scaffold/templates/progress"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/oriel"
)

// Each starter's directory under templates is a Go package, so its tool is
// compiled and tested with this module. A hand-written view has one source in plain
// TypeScript and one in JSX.
//
//go:embed all:templates
var templates embed.FS

// Kind is a starter's purpose, and the name of its view.
type Kind string

// The kinds. Dashboard declares its view in Go, and the others have hand-written views.
const (
	Dashboard Kind = "dashboard"
	Picker    Kind = "picker"
	Confirm   Kind = "confirm"
	Progress  Kind = "progress"
	Display   Kind = "display"
)

// Kinds lists every kind, the default first.
func Kinds() []Kind { return []Kind{Dashboard, Picker, Confirm, Progress, Display} }

// App returns an app that has the tools of the given kinds.
func App(kinds ...Kind) *oriel.App {
	addFuncs := map[Kind]func(*oriel.App){
		Dashboard: dashboard.Add, Picker: picker.Add, Confirm: confirm.Add, Progress: progress.Add, Display: display.Add,
	}
	app := oriel.New(oriel.Options{Name: "starter"})
	for _, kind := range kinds {
		addFuncs[kind](app)
	}
	return app
}

// Declaration describes that app.
func Declaration(kinds ...Kind) *declaration.App {
	return server.Of(App(kinds...)).Declaration()
}

// Framework is what a view is written in.
type Framework string

// The frameworks. Plain TypeScript needs no npm.
const (
	TypeScript Framework = "typescript"
	Preact     Framework = "preact"
	React      Framework = "react"
)

// Frameworks lists every framework, the default first.
func Frameworks() []Framework { return []Framework{TypeScript, Preact, React} }

// Files returns a starter's files by their slash-separated paths in a project:
// the package functions/app/<kind>, whose Add is for the app to call, and for a hand-written
// view views/<kind>/ and any views/package.json. An empty framework is the kind's default.
func Files(kind Kind, framework Framework) (map[string]string, error) {
	if kind == Dashboard && framework != "" {
		return nil, fmt.Errorf("the starter %s declares its view in Go; omit --framework, or choose one of %v", kind, Kinds()[1:])
	}
	kindDir := string(kind) + "/"
	viewDir := "views/" + kindDir
	toolPath := kindDir + string(kind)
	sources := map[string]string{
		"functions/app/" + toolPath + ".go":      toolPath + ".go",
		"functions/app/" + toolPath + "_test.go": toolPath + "_test.go",
	}
	switch {
	case kind == Dashboard:
	case framework == "", framework == TypeScript:
		sources[viewDir+"main.ts"] = kindDir + "main.ts"
	default:
		sources[viewDir+"App.tsx"] = kindDir + "App.tsx"
		sources[viewDir+"main.tsx"] = "shared/" + string(framework) + ".tsx"
		sources["views/package.json"] = "shared/" + string(framework) + ".json"
	}
	files := make(map[string]string, len(sources))
	for path, source := range sources {
		text, err := templates.ReadFile("templates/" + source)
		if err != nil {
			return nil, err
		}
		files[path] = string(text)
	}
	if framework == React {
		// The JSX is written for Preact, in the forms that React shares.
		files[viewDir+"App.tsx"] = strings.ReplaceAll(files[viewDir+"App.tsx"], `preact"`, `react"`)
	}
	return files, nil
}
