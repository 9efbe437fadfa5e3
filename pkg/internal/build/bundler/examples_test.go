package bundler_test

import (
	"io"
	"path/filepath"
	"testing"

	"github.com/oriel/oriel/pkg/internal/build/bundler"
	"github.com/oriel/oriel/pkg/internal/testutil"
)

func TestEachExampleViewIsAtMost40kB(t *testing.T) {
	testutil.SkipIfShort(t)
	const views = "../../../../views"
	entries, _ := filepath.Glob(views + "/*/main.tsx")
	if err := bundler.Install(t.Context(), views, io.Discard); err != nil || len(entries) == 0 {
		t.Fatalf("found %d views: %v", len(entries), err)
	}
	for _, entry := range entries {
		// Of the optional features, the reference app declares only live output.
		undeclared := bundler.Features{Jobs: true, Questions: true, SyncState: true, Connections: true}
		view, err := bundler.Bundle(t.Context(), bundler.Options{Dir: filepath.Dir(entry), Without: undeclared})
		testutil.NoError(t, err)
		t.Logf("%s: %d bytes", entry, len(view.HTML))
		if len(view.HTML) > 40_000 {
			t.Errorf("%s is too large", entry)
		}
	}
}
