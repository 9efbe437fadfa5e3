//go:build unix

package dev

import (
	"os"
	"testing"

	"github.com/oriel/oriel/pkg/internal/testutil"
)

func TestDevAndCallShareDataUntilReset(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.editFile(appFile, "oriel.Public{}})", `oriel.Cognito{}})
		counters := app.AddCollection[int](oriel.Collection{Name: "counters"})
		app.AddTool(oriel.Tool{Name: "count", Description: "Counts"}, func(ctx context.Context, _ struct{}) (Card, error) {
			count, err := counters.Update(ctx, "calls", func(count *int) error { *count++; return nil })
			return Card{"Count " + string(rune('0'+count))}, err
		})`)
	run := func(expectedOutput string, expectedStatus int, args ...string) {
		t.Helper()
		command := startOriel(t, p.root, nil, args...)
		command.waitForOutput(expectedOutput)
		command.assertExitStatus(expectedStatus)
	}
	run("Count 1", 0, "call", "count")
	dev, _ := p.startDev()
	run("Count 2", 0, "call", "count")
	run("the data is in use", 1, "reset")
	testutil.NoError(t, dev.Process.Signal(os.Interrupt))
	dev.assertExitStatus(0)

	run("Deleted", 0, "reset")
	run("Count 1", 0, "call", "count")
}
