package collection

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/oriel/oriel/pkg/internal/server/table"
	"github.com/oriel/oriel/pkg/internal/server/table/embedded"
	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/internal/testutil/dynalite"
)

const tableName = "items"

var dynaliteURL string

func TestMain(m *testing.M) {
	server, err := dynalite.Start(context.Background(), tableName)
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	dynaliteURL = server.URL
	m.Run()
}

func newDynamoTable(url string) table.Table {
	return dynalite.NewTable(url, tableName)
}

// forEachTable runs test with an empty partition in each implementation.
func forEachTable(t *testing.T, test func(*testing.T, Partition)) {
	t.Run("embedded", func(t *testing.T) {
		test(t, UserPartition(embedded.Table{Path: filepath.Join(t.TempDir(), "data", "table.db")}, "ada"))
	})
	t.Run("dynalite", func(t *testing.T) { test(t, UserPartition(newDynamoTable(dynaliteURL), rand.Text())) })
}

func newCollection[T any](t testing.TB, name string) *Collection {
	collection, err := New(name, 0, reflect.TypeFor[T]())
	testutil.NoError(t, err)
	return collection
}

func getValue[T any](t *testing.T, collection *Collection, partition Partition, key string) T {
	t.Helper()
	value, err := collection.Get(t.Context(), partition, key)
	testutil.NoError(t, err)
	return *value.(*T)
}

func listKeys(t *testing.T, collection *Collection, partition Partition, options ListOptions) (keys []string, pageCount int) {
	t.Helper()
	for {
		cursor, err := collection.List(t.Context(), partition, options, func(key string, _ any) { keys = append(keys, key) })
		testutil.NoError(t, err)
		pageCount++
		if cursor == "" {
			return keys, pageCount
		}
		options.Cursor = cursor
	}
}

func increment(count any) error {
	*count.(*int)++
	return nil
}

func TestOperationsMatchAMap(t *testing.T) {
	forEachTable(t, func(t *testing.T, base Partition) {
		generateKey := rapid.StringOfN(rapid.RuneFrom([]rune("ab/ é\uffff😀")), 1, 3, -1)
		rapid.Check(t, func(r *rapid.T) {
			partition := UserPartition(base.Table, rand.Text())
			notes, expected := newCollection[int](t, "notes"), map[string]int{}
			// Neither a collection with a similar name nor another user's items may show.
			testutil.NoError(t, newCollection[int](t, "notes2").Put(t.Context(), partition, "a", new(-1)))
			testutil.NoError(t, notes.Put(t.Context(), Partition{base.Table, partition.Name + "/notes"}, "a", new(-1)))
			for range rapid.IntRange(0, 6).Draw(r, "operationCount") {
				key := generateKey.Draw(r, "key")
				if rapid.IntRange(0, 3).Draw(r, "operation") == 0 {
					testutil.NoError(t, notes.Delete(t.Context(), partition, key))
					delete(expected, key)
					continue
				}
				count, err := notes.Update(t.Context(), partition, key, increment)
				expected[key]++
				if err != nil || *count.(*int) != expected[key] {
					r.Fatalf("Update(%q) = %v, %v", key, count, err)
				}
			}
			options := ListOptions{
				Prefix: rapid.SampledFrom([]string{"", "a", "😀"}).Draw(r, "prefix"),
				Limit:  rapid.IntRange(1, 3).Draw(r, "limit"), Descending: rapid.Bool().Draw(r, "descending"),
			}
			expectedKeys := slices.DeleteFunc(slices.Sorted(maps.Keys(expected)), func(key string) bool { return !strings.HasPrefix(key, options.Prefix) })
			if options.Descending {
				slices.Reverse(expectedKeys)
			}
			keys, pageCount := listKeys(t, notes, partition, options)
			if !slices.Equal(keys, expectedKeys) || pageCount != max(1, (len(keys)+options.Limit-1)/options.Limit) {
				r.Fatalf("List returned %q in %d pages, expected %q", keys, pageCount, expectedKeys)
			}
		})
	})
}

func TestConcurrentUpdatesAreAtomic(t *testing.T) {
	forEachTable(t, func(t *testing.T, partition Partition) {
		counters := newCollection[int](t, "counters")
		var group sync.WaitGroup
		for range 20 {
			group.Go(func() {
				if _, err := counters.Update(t.Context(), partition, "views", increment); err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
		testutil.Equal(t, getValue[int](t, counters, partition, "views"), 20)
	})
}

func TestRejectedWriteLeavesTheStoredValue(t *testing.T) {
	forEachTable(t, func(t *testing.T, partition Partition) {
		notes := newCollection[string](t, strings.Repeat("n", 128))
		key, largest := strings.Repeat("k", maxKeyBytes), strings.Repeat("x", table.MaxValueBytes-2)
		testutil.NoError(t, notes.Put(t.Context(), partition, key, new(largest)))
		testutil.Contains(t, fmt.Sprint(notes.Put(t.Context(), partition, key, new(largest+"x"))), "over the limit", "was not stored")
		testutil.Contains(t, fmt.Sprint(notes.Put(t.Context(), partition, key, new("\xff"))), "UTF-8")
		_, err := notes.Update(t.Context(), partition, key, func(text any) error {
			*text.(*string) = "changed"
			return table.ErrConflict // the caller's own error is never retried
		})
		if !errors.Is(err, table.ErrConflict) || getValue[string](t, notes, partition, key) != largest {
			t.Errorf("the stored value changed; Update returned %v", err)
		}
		for key, expected := range map[string]string{"": "empty", key + "k": "over the limit", "\xff": "UTF-8"} {
			testutil.Contains(t, fmt.Sprint(notes.Put(t.Context(), partition, key, new(""))), expected)
		}
		for _, options := range []ListOptions{{Cursor: "!"}, {Cursor: "YQ", Prefix: "b"}} {
			_, err := notes.List(t.Context(), partition, options, nil)
			testutil.Contains(t, fmt.Sprint(err), "cursor is invalid")
		}
	})
}

func TestLargeItemsArePagedBySize(t *testing.T) {
	forEachTable(t, func(t *testing.T, partition Partition) {
		notes := newCollection[string](t, "notes")
		for i := range 13 {
			testutil.NoError(t, notes.Put(t.Context(), partition, fmt.Sprint(10+i), new(strings.Repeat("x", 380_000))))
		}
		keys, pageCount := listKeys(t, notes, partition, ListOptions{})
		testutil.Equal(t, []int{len(keys), pageCount}, []int{13, 2})
	})
}

func TestExpiredItemsAreAbsentBeforeTheyAreDeleted(t *testing.T) {
	forEachTable(t, func(t *testing.T, partition Partition) {
		counters, err := New("counters", time.Hour, reflect.TypeFor[int]())
		testutil.NoError(t, err)
		testutil.NoError(t, counters.Put(t.Context(), partition, "d", new(1)))
		stored, err := partition.Table.Get(t.Context(), partition.Name, "counters/d")
		if err != nil || stored.ExpiresAt.IsZero() {
			t.Errorf("the item has no expiry: %v", err)
		}
		for _, key := range []string{"a", "b", "c"} {
			item := table.Item{Key: "counters/" + key, Value: []byte("7"), Revision: "old", ExpiresAt: time.Now().Add(-time.Second)}
			testutil.NoError(t, partition.Table.Put(t.Context(), partition.Name, item, table.Condition{}))
		}
		if _, err := counters.Get(t.Context(), partition, "c"); !errors.Is(err, table.ErrNotFound) {
			t.Errorf("Get returned %v", err)
		}
		keys, _ := listKeys(t, counters, partition, ListOptions{Limit: 1})
		testutil.Equal(t, keys, []string{"d"})
		count, err := counters.Update(t.Context(), partition, "c", increment)
		testutil.NoError(t, err)
		testutil.Equal(t, *count.(*int), 1)
	})
}

func TestConditionalDelete(t *testing.T) {
	forEachTable(t, func(t *testing.T, partition Partition) {
		item := table.Item{Key: "lease", Value: []byte("1"), Revision: "first"}
		testutil.NoError(t, partition.Table.Put(t.Context(), partition.Name, item, table.Condition{Absent: true}))
		if err := partition.Table.Delete(t.Context(), partition.Name, "lease", "second"); !errors.Is(err, table.ErrConflict) {
			t.Errorf("deleting another revision returned %v", err)
		}
		testutil.NoError(t, partition.Table.Delete(t.Context(), partition.Name, "lease", "first"))
		if _, err := partition.Table.Get(t.Context(), partition.Name, "lease"); !errors.Is(err, table.ErrNotFound) {
			t.Errorf("Get returned %v", err)
		}
	})
}

func TestOldAndNewVersionsBothWrite(t *testing.T) {
	type oldStep struct{ Text string }
	type newStep struct{ Text, Owner string }
	type oldNote struct {
		Title, Removed string
		Steps          []oldStep
	}
	type newNote struct {
		Title string
		Added int64
		Steps []newStep
	}
	forEachTable(t, func(t *testing.T, partition Partition) {
		oldNotes, newNotes := newCollection[oldNote](t, "notes"), newCollection[newNote](t, "notes")
		testutil.NoError(t, oldNotes.Put(t.Context(), partition, "n", &oldNote{Title: "1", Removed: "kept"}))
		testutil.NoError(t, newNotes.Put(t.Context(), partition, "n", &newNote{"2", 1<<62 + 1, []newStep{{"a", "Ada"}, {"b", "Bob"}}}))
		testutil.Equal(t, getValue[oldNote](t, oldNotes, partition, "n"), oldNote{"2", "kept", []oldStep{{"a"}, {"b"}}})
		// The second write follows one by the same version, which must not make it overwrite.
		for range 2 {
			testutil.NoError(t, oldNotes.Put(t.Context(), partition, "n", &oldNote{"3", "kept", []oldStep{{"b"}, {"c"}}}))
		}
		testutil.Equal(t, getValue[newNote](t, newNotes, partition, "n"), newNote{"3", 1<<62 + 1, []newStep{{"b", "Bob"}, {"c", ""}}})

		retyped := newCollection[struct{ Title int }](t, "notes")
		testutil.Contains(t, fmt.Sprint(retyped.Put(t.Context(), partition, "n", &struct{ Title int }{})), "new JSON name")
	})
}
