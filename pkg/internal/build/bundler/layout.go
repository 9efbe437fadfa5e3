package bundler

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"golang.org/x/net/html"
)

// privateProperties matches the runtime's property names that no browser API, message or stored state has.
// A layout's bundle has no other code, and it quotes the names of the app's fields, so these can be shortened.
const privateProperties = `^(subscribe|partialInput|definition|setUp|initialState|stateKey|setState|props|` +
	`hasMore|fetchNext|wrapCells|createButtons|replacement|argumentChanges|` +
	`liveText|renderPending|hasViewFields|pageSize|rowKey|render|footer|paging|initial|migrate|columns|` +
	`root|element|reload|call|input|capabilities|empty|actions|bulkActions|selectable|constants|effect|when|run|live|reset)$`

// bundleLayout bundles a view that is declared in Go. It reads no file of the project, and is the
// same in development and production.
func bundleLayout(options Options) (*Result, error) {
	source := fmt.Sprintf(defaultPage, html.EscapeString(filepath.Base(options.Dir)))
	page, err := parsePage(options.Dir, source)
	if err != nil {
		return nil, err
	}
	options.Dev = false
	build := newBuildOptions(options, page, "")
	build.Stdin.Contents = options.Script
	build.Charset = api.CharsetUTF8 // escapes would double the size of the translations
	build.MangleProps = privateProperties
	build.TsconfigRaw = "{}"
	result := api.Build(build)
	if len(result.Errors) > 0 {
		return nil, newCompileError(options.Dir, result.Errors)
	}
	document, err := page.render(compiledCode{script: strings.TrimSpace(string(result.OutputFiles[0].Contents))})
	return &Result{HTML: document}, err
}
