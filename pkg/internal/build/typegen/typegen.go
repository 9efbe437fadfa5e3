// Package typegen gives views the types of the app's tools, and lets tsc
// and editors resolve "oriel" with nothing installed.
package typegen

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/oriel/oriel/pkg/internal/build/bundler"
	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/viewruntime"
)

// TypesFile is the file under views/ that contains the tools' types.
const TypesFile = "tools.gen.d.ts"

// baseConfig is views/.oriel/tsconfig.json. Its format argument is the JSX package.
const baseConfig = `{
  "compilerOptions": {
    "strict": true,
    "noEmit": true,
    "skipLibCheck": true,
    "target": "es2022",
    "lib": ["es2023", "dom", "dom.iterable"],
    "types": [],
    "module": "preserve",
    "moduleResolution": "bundler",
    "allowImportingTsExtensions": true,
    "isolatedModules": true,
    "jsx": "react-jsx",
    "jsxImportSource": %q,
    "paths": {
      "oriel": ["./index.ts"],
      "oriel/preact": ["./hooks.ts"],
      "oriel/react": ["./hooks.ts"],
      "oriel/ui": ["./ui/index.ts"],
      "oriel/ui/*": ["./jsx.ts"]
    }
  }
}
`

// initialConfig is the initial views/tsconfig.json, which is never overwritten.
const initialConfig = `{
  "extends": "./.oriel/tsconfig.json"
}
`

// Write writes the tools' types to viewsDir, and calls [WriteRuntime].
func Write(viewsDir string, app *declaration.App) error {
	if err := bundler.WriteIfChanged(filepath.Join(viewsDir, TypesFile), []byte(formatDeclarations(app))); err != nil {
		return fmt.Errorf("writing the views' types: %w", err)
	}
	return WriteRuntime(viewsDir)
}

// WriteRuntime writes the runtime's source and a base tsconfig.json to the .oriel directory of
// viewsDir. It adds a tsconfig.json if there is none.
func WriteRuntime(viewsDir string) error {
	jsxSource, err := bundler.JSXSource(viewsDir)
	if err != nil {
		return err
	}
	files := map[string][]byte{
		".oriel/.gitignore":    []byte("*\n"),
		".oriel/tsconfig.json": fmt.Appendf(nil, baseConfig, jsxSource),
	}
	if _, err := os.Stat(filepath.Join(viewsDir, "tsconfig.json")); errors.Is(err, fs.ErrNotExist) {
		files["tsconfig.json"] = []byte(initialConfig)
	}
	err = fs.WalkDir(viewruntime.Source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[".oriel/"+name], err = fs.ReadFile(viewruntime.Source, name)
		}
		return err
	})
	if err != nil {
		return err
	}
	for name, data := range files {
		if err := bundler.WriteIfChanged(filepath.Join(viewsDir, name), data); err != nil {
			return fmt.Errorf("writing the views' types: %w", err)
		}
	}
	return nil
}
