// Package embedded implements [table.Table] in a bbolt file that several processes can share.
package embedded

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"go.etcd.io/bbolt"

	"github.com/oriel/oriel/pkg/internal/server/table"
)

const (
	// maxBatchBytes is the size at which DynamoDB ends a page.
	maxBatchBytes = 1 << 20
	// sweepCount is how many of its neighbours a write checks for expiry.
	sweepCount = 8
)

// Table is a database file, created by the first write. Each partition is a bbolt bucket.
type Table struct {
	Path string
	// SkipsSync omits fsync, for data that need not survive a power failure.
	SkipsSync bool
}

type record struct {
	Format    int            `json:"format"`
	Revision  string         `json:"revision"`
	Schema    string         `json:"schema,omitempty"`
	ExpiresMs int64          `json:"expiresMs,omitzero"`
	Value     jsontext.Value `json:"value"`
}

// Get implements [table.Table].
func (t Table) Get(ctx context.Context, partition, key string) (item table.Item, err error) {
	err = t.read(ctx, partition, func(bucket *bbolt.Bucket) (err error) {
		item, err = getItem(bucket, key)
		return err
	})
	if err == nil && item.Key == "" {
		err = table.ErrNotFound
	}
	return item, err
}

// Put implements [table.Table].
func (t Table) Put(ctx context.Context, partition string, item table.Item, condition table.Condition) error {
	stored := record{Format: table.Format, Revision: item.Revision, Schema: item.Schema, Value: item.Value}
	if !item.ExpiresAt.IsZero() {
		stored.ExpiresMs = item.ExpiresAt.UnixMilli()
	}
	encoded, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	return t.write(ctx, partition, func(bucket *bbolt.Bucket) error {
		if err := checkCondition(bucket, item.Key, condition); err != nil {
			return err
		}
		if err := deleteExpired(bucket, item.Key); err != nil {
			return err
		}
		return bucket.Put([]byte(item.Key), encoded)
	})
}

// Delete implements [table.Table].
func (t Table) Delete(ctx context.Context, partition, key, revision string) error {
	return t.write(ctx, partition, func(bucket *bbolt.Bucket) error {
		if err := checkCondition(bucket, key, table.Condition{Revision: revision}); err != nil {
			return err
		}
		return bucket.Delete([]byte(key))
	})
}

// ReadBatch implements [table.Table].
func (t Table) ReadBatch(ctx context.Context, partition string, query table.Query) (items []table.Item, after string, err error) {
	err = t.read(ctx, partition, func(bucket *bbolt.Bucket) error {
		cursor := bucket.Cursor()
		advance := cursor.Next
		if query.Descending {
			advance = cursor.Prev
		}
		byteCount := 0
		for key, value := seekFirst(cursor, query); key != nil && bytes.HasPrefix(key, []byte(query.Prefix)); key, value = advance() {
			if len(items) == query.BatchSize || byteCount >= maxBatchBytes {
				after = items[len(items)-1].Key
				break
			}
			item, err := decodeItem(key, value)
			if err != nil {
				return err
			}
			items = append(items, item)
			byteCount += len(value)
		}
		return nil
	})
	return items, after, err
}

func seekFirst(cursor *bbolt.Cursor, query table.Query) (key, value []byte) {
	if !query.Descending {
		// The smallest key greater than After is After and a zero byte.
		return cursor.Seek([]byte(max(query.Prefix, query.After+"\x00")))
	}
	end := query.After
	if end == "" {
		end = query.Prefix + "\xff" // no UTF-8 key contains this byte
	}
	if key, _ := cursor.Seek([]byte(end)); key == nil {
		return cursor.Last()
	}
	return cursor.Prev()
}

// getItem returns the zero Item for an absent or expired one.
func getItem(bucket *bbolt.Bucket, key string) (table.Item, error) {
	value := bucket.Get([]byte(key))
	if value == nil {
		return table.Item{}, nil
	}
	item, err := decodeItem([]byte(key), value)
	if err != nil || item.IsExpired() {
		return table.Item{}, err
	}
	return item, nil
}

func decodeItem(key, value []byte) (table.Item, error) {
	var stored record
	if err := json.Unmarshal(value, &stored); err != nil {
		return table.Item{}, fmt.Errorf("the stored item is corrupt: %w", err)
	}
	item := table.Item{Key: string(key), Value: stored.Value, Revision: stored.Revision, Schema: stored.Schema}
	if stored.ExpiresMs != 0 {
		item.ExpiresAt = time.UnixMilli(stored.ExpiresMs)
	}
	return item, table.CheckFormat(stored.Format)
}

func checkCondition(bucket *bbolt.Bucket, key string, condition table.Condition) error {
	if condition == (table.Condition{}) {
		return nil
	}
	item, err := getItem(bucket, key)
	if err == nil && !condition.Matches(item) {
		return table.ErrConflict
	}
	return err
}

// deleteExpired spreads the removal of expired items over writes. It checks the
// items after key and the first ones, which are the oldest if keys are timestamps.
func deleteExpired(bucket *bbolt.Bucket, key string) error {
	for _, start := range []string{key, ""} {
		var expiredKeys []string
		cursor := bucket.Cursor()
		key, value := cursor.Seek([]byte(start))
		for count := 0; key != nil && count < sweepCount; count++ {
			// The value is the last member, and may be large.
			if bytes.Contains(value[:min(len(value), 256)], []byte(`"expiresMs":`)) {
				if item, err := decodeItem(key, value); err == nil && item.IsExpired() {
					expiredKeys = append(expiredKeys, item.Key)
				}
			}
			key, value = cursor.Next()
		}
		for _, expiredKey := range expiredKeys {
			if err := bucket.Delete([]byte(expiredKey)); err != nil {
				return err
			}
		}
	}
	return nil
}

// read calls visit unless the partition is empty.
func (t Table) read(ctx context.Context, partition string, visit func(*bbolt.Bucket) error) error {
	info, err := os.Stat(t.Path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return nil
	}
	return t.withDatabase(ctx, true, func(database *bbolt.DB) error {
		return database.View(func(tx *bbolt.Tx) error {
			if bucket := tx.Bucket([]byte(partition)); bucket != nil {
				return visit(bucket)
			}
			return nil
		})
	})
}

func (t Table) write(ctx context.Context, partition string, modify func(*bbolt.Bucket) error) error {
	if err := os.MkdirAll(filepath.Dir(t.Path), 0o700); err != nil {
		return err
	}
	return t.withDatabase(ctx, false, func(database *bbolt.DB) error {
		return database.Update(func(tx *bbolt.Tx) error {
			bucket, err := tx.CreateBucketIfNotExists([]byte(partition))
			if err != nil {
				return err
			}
			return modify(bucket)
		})
	})
}

// withDatabase opens the file for one operation, since bbolt allows one writing
// process at a time. It blocks on a lock of its own; bbolt would poll every 50 ms.
func (t Table) withDatabase(ctx context.Context, readOnly bool, use func(*bbolt.DB) error) error {
	lock := flock.New(t.Path + ".lock")
	acquire := lock.Lock
	if readOnly {
		acquire = lock.RLock
	}
	if err := acquire(); err != nil {
		return err
	}
	defer lock.Close()
	if err := ctx.Err(); err != nil {
		return err
	}
	database, err := bbolt.Open(t.Path, 0o600, &bbolt.Options{ReadOnly: readOnly, NoSync: t.SkipsSync})
	if err != nil {
		return fmt.Errorf("opening the app's database: %w", &fs.PathError{Op: "open", Path: t.Path, Err: err}) // only the log gets the path
	}
	defer database.Close()
	return use(database)
}
