// Package testutil contains the assertions that this module's tests share.
package testutil

import (
	"context"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/oriel/oriel/pkg/internal/util/ctxutil"
)

// Timeout bounds each wait in a test. It allows for a first build on a busy machine.
const Timeout = 5 * time.Minute

// NoError stops the test if err is not nil.
func NoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Contains reports each expected substring that is missing from text.
func Contains(t testing.TB, text string, expected ...string) {
	t.Helper()
	for _, substring := range expected {
		if !strings.Contains(text, substring) {
			t.Errorf("expected %q in:\n%.3000s", substring, text)
		}
	}
}

// Equal reports the difference between actual and expected, if there is one.
func Equal[T any](t testing.TB, actual, expected T, options ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(expected, actual, options...); diff != "" {
		t.Errorf("mismatch (-expected +actual):\n%s", diff)
	}
}

// WaitUntil polls condition until it is true, and stops the test after [Timeout].
func WaitUntil(t testing.TB, description string, condition func() bool) {
	t.Helper()
	// t.Context is already canceled when a cleanup function runs.
	ctx, cancel := context.WithTimeout(context.Background(), Timeout)
	defer cancel()
	if ctxutil.WaitUntil(ctx, func() (bool, error) { return condition(), nil }) != nil {
		t.Fatal("timed out waiting for " + description)
	}
}

// ModulePath joins elements to the directory that contains this module's go.mod.
func ModulePath(elements ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "../../../..", filepath.Join(elements...))
}

// SkipIfShort skips a test under -short. Call it in tests that start a browser,
// compile an app or synthesize a stack.
func SkipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("skipped by -short")
	}
}
