// Package collection stores typed values in a [table.Table].
package collection

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"reflect"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/table"
	"github.com/oriel/oriel/pkg/internal/util/ctxutil"
)

const (
	// maxKeyBytes leaves room for the collection's name in DynamoDB's 1,024-byte sort key.
	maxKeyBytes = 768

	defaultPageSize = 100
	maxPageSize     = 1000
	maxPageBytes    = 4 << 20

	// An update that conflicts is retried with jittered exponential backoff.
	maxUpdateAttempts = 100
	maxUpdateBackoff  = 200 * time.Millisecond
)

// Partition is the items of one owner.
type Partition struct {
	Table table.Table
	Name  string
}

// UserPartition contains all items of the user with that ID, in every collection.
func UserPartition(store table.Table, userID string) Partition {
	return Partition{store, "user/" + userID}
}

// SharedPartition contains the items of one shared collection.
func SharedPartition(store table.Table, name string) Partition {
	return Partition{store, "shared/" + name}
}

// Collection encodes values of one type, which its methods take and return by pointer. It is not generic, because
// an app's package would compile it again for each type. In the table, an item's key is "NAME/KEY".
type Collection struct {
	prefix    string
	ttl       time.Duration
	valueType reflect.Type
	schema    string
}

// New returns a collection whose items expire ttl after their last write, unless ttl is zero.
// The name must not contain a slash.
func New(name string, ttl time.Duration, valueType reflect.Type) (*Collection, error) {
	schema, err := identifySchema(valueType)
	return &Collection{prefix: name + "/", ttl: ttl, valueType: valueType, schema: schema}, err
}

// Get returns the value under key, or [table.ErrNotFound].
func (c *Collection) Get(ctx context.Context, partition Partition, key string) (any, error) {
	if err := validateKey(key); err != nil {
		return nil, err
	}
	item, err := partition.Table.Get(ctx, partition.Name, c.prefix+key)
	if err != nil {
		return nil, err
	}
	return c.decodeValue(item)
}

// Put stores value under key. It makes one request, unless the stored item may
// have fields that the type does not declare, which it must read to preserve.
func (c *Collection) Put(ctx context.Context, partition Partition, key string, value any) error {
	if err := validateKey(key); err != nil {
		return err
	}
	item, err := c.encodeItem(key, value, table.Item{})
	if err != nil {
		return err
	}
	err = partition.Table.Put(ctx, partition.Name, item, table.Condition{Absent: true, Schema: c.schema})
	if table.IsRaceLost(err) {
		_, err = c.Update(ctx, partition, key, func(stored any) error {
			reflect.ValueOf(stored).Elem().Set(reflect.ValueOf(value).Elem())
			return nil
		})
	}
	return err
}

// Update applies modify to the stored value, or to the zero value, and stores
// the result atomically. It calls modify again if another writer came first.
func (c *Collection) Update(ctx context.Context, partition Partition, key string, modify func(value any) error) (any, error) {
	if err := validateKey(key); err != nil {
		return nil, err
	}
	backoff := 2 * time.Millisecond
	for range maxUpdateAttempts {
		value, isStored, err := c.tryUpdate(ctx, partition, key, modify)
		if err != nil {
			return nil, err
		}
		if isStored {
			return value, nil
		}
		if err := ctxutil.Sleep(ctx, mathrand.N(backoff)); err != nil { //nolint:gosec // jitter
			return nil, err
		}
		backoff = min(2*backoff, maxUpdateBackoff)
	}
	return nil, fmt.Errorf("key %s was not updated after %d conflicts with other writers; spread the writes over more keys",
		protocol.Excerpt(key), maxUpdateAttempts)
}

func (c *Collection) tryUpdate(ctx context.Context, partition Partition, key string, modify func(any) error) (value any, isStored bool, err error) {
	previous, err := partition.Table.Get(ctx, partition.Name, c.prefix+key)
	if err == nil {
		value, err = c.decodeValue(previous)
	} else if errors.Is(err, table.ErrNotFound) {
		value, err = reflect.New(c.valueType).Interface(), nil
	}
	if err != nil {
		return nil, false, err
	}
	if err := modify(value); err != nil {
		return nil, false, err
	}
	item, err := c.encodeItem(key, value, previous)
	if err != nil {
		return nil, false, err
	}
	err = partition.Table.Put(ctx, partition.Name, item, table.IfUnchanged(previous))
	if errors.Is(err, table.ErrConflict) {
		return nil, false, nil
	}
	return value, err == nil, err
}

// Delete removes the value under key, if there is one.
func (c *Collection) Delete(ctx context.Context, partition Partition, key string) error {
	if err := validateKey(key); err != nil {
		return err
	}
	return partition.Table.Delete(ctx, partition.Name, c.prefix+key, "")
}

// ListOptions select one page.
type ListOptions struct {
	Prefix     string
	Limit      int
	Cursor     string
	Descending bool
}

// List calls visit for each item of one page, in key order, and returns the
// cursor of the next page, which is empty after the last.
func (c *Collection) List(ctx context.Context, partition Partition, options ListOptions, visit func(key string, value any)) (string, error) {
	query, err := c.buildQuery(options)
	if err != nil {
		return "", err
	}
	var lastKey string
	var itemCount, byteCount int
	for item, err := range table.Scan(ctx, partition.Table, partition.Name, query) {
		if err != nil {
			return "", err
		}
		if itemCount == query.BatchSize-1 || byteCount >= maxPageBytes {
			return base64.RawURLEncoding.EncodeToString([]byte(lastKey)), nil
		}
		value, err := c.decodeValue(item)
		if err != nil {
			return "", err
		}
		lastKey = strings.TrimPrefix(item.Key, c.prefix)
		visit(lastKey, value)
		itemCount++
		byteCount += len(item.Value)
	}
	return "", nil
}

// buildQuery requests one item more than the page, which shows whether another page follows.
func (c *Collection) buildQuery(options ListOptions) (table.Query, error) {
	query := table.Query{Prefix: c.prefix + options.Prefix, Descending: options.Descending, BatchSize: defaultPageSize + 1}
	if options.Limit < 0 {
		return query, fmt.Errorf("the Limit is %d; make it positive, or leave it out for %d", options.Limit, defaultPageSize)
	}
	if options.Limit > 0 {
		query.BatchSize = min(options.Limit, maxPageSize) + 1
	}
	if options.Prefix != "" {
		if err := validateKey(options.Prefix); err != nil {
			return query, fmt.Errorf("invalid Prefix: %w", err)
		}
	}
	if options.Cursor != "" {
		key, err := base64.RawURLEncoding.DecodeString(options.Cursor)
		if err != nil || validateKey(string(key)) != nil || !strings.HasPrefix(string(key), options.Prefix) {
			return query, errors.New("the cursor is invalid; pass the previous page's cursor unchanged with the same prefix, or none to start again")
		}
		query.After = c.prefix + string(key)
	}
	return query, nil
}

// encodeItem returns the item that replaces previous, which is zero if there is none.
func (c *Collection) encodeItem(key string, value any, previous table.Item) (table.Item, error) {
	item := table.Item{Key: c.prefix + key, Revision: rand.Text(), Schema: c.schema}
	if c.ttl > 0 {
		item.ExpiresAt = time.Now().Add(c.ttl)
	}
	encoded, err := encodeValue(value)
	if err != nil {
		return item, fmt.Errorf("the value for key %s cannot be encoded as JSON: %v", protocol.Excerpt(key), err) //nolint:errorlint // the caller may read the cause
	}
	item.Value = encoded
	if previous.Value != nil && previous.Schema != c.schema {
		merged, hasUnknownFields, err := c.preserveUnknownFields(previous, encoded)
		if err != nil {
			return item, err
		}
		if hasUnknownFields {
			item.Value = merged
			item.Schema = ""
		}
	}
	if len(item.Value) > table.MaxValueBytes {
		return item, fmt.Errorf("the value for key %s is %d bytes as JSON, over the limit of %d, and was not stored; split it over several keys",
			protocol.Excerpt(key), len(item.Value), table.MaxValueBytes)
	}
	return item, nil
}

func validateKey(key string) error {
	switch {
	case key == "":
		return errors.New("the key is empty; use at least one character")
	case len(key) > maxKeyBytes:
		return fmt.Errorf("the key is %d bytes, over the limit of %d; shorten or hash it", len(key), maxKeyBytes)
	case !utf8.ValidString(key):
		return errors.New("the key is not valid UTF-8; encode binary keys as hex")
	}
	return nil
}
