package keyfile

import (
	"slices"
	"sync"
	"testing"

	"github.com/oriel/oriel/pkg/internal/testutil"
)

func TestConcurrentCallersLoadOneKey(t *testing.T) {
	path := t.TempDir() + "/data/key"
	keys := make([]string, 8)
	var group sync.WaitGroup
	for i := range keys {
		group.Go(func() { keys[i], _ = Load(path) })
	}
	group.Wait()
	expected, err := Load(path)
	testutil.NoError(t, err)
	testutil.Equal(t, keys, slices.Repeat([]string{expected}, len(keys)))
	testutil.Equal(t, len(expected), 52)
}
