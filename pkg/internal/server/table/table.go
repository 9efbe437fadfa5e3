// Package table defines the key-value store behind an app's data. Package
// dynamo implements it on AWS, and package embedded everywhere else.
package table

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"
)

// Format is the version of a stored item. Every later release must still read this one.
const Format = 1

// MaxValueBytes leaves room for the key and metadata in DynamoDB's 400 KiB item.
const MaxValueBytes = 380 << 10

// Errors that a [Table] reports besides failures.
var (
	ErrNotFound = errors.New("item not found")
	// ErrConflict means that the condition was false, and nothing was written.
	ErrConflict = errors.New("the item changed since it was read")
	// ErrOutcomeUnknown means that a write failed in a way that does not show whether it was applied.
	ErrOutcomeUnknown = errors.New("the write may or may not have been applied")
	// ErrSuperseded is the ErrOutcomeUnknown of a write whose response was lost, and whose retry found the condition false.
	ErrSuperseded = fmt.Errorf("%w, and another write followed it", ErrOutcomeUnknown)
)

// IsRaceLost reports whether err shows that the item is now another writer's. It suits a write that can be
// repeated, such as taking a lease. Only after [ErrConflict] is it safe to repeat an increment.
func IsRaceLost(err error) bool { return errors.Is(err, ErrConflict) || errors.Is(err, ErrSuperseded) }

// Item is one stored value. Items are ordered by the bytes of Key within a partition.
type Item struct {
	Key string
	// Value is JSON.
	Value []byte
	// Revision is unique to the write that stored the item. The writer generates it.
	Revision string
	// Schema identifies a Go type that represents all of Value. It is empty if none is known.
	Schema string
	// ExpiresAt is zero for a permanent item. It is stored to the millisecond.
	ExpiresAt time.Time
}

// IsExpired reports whether the item must be treated as absent. DynamoDB can take days to delete it.
func (i Item) IsExpired() bool { return !i.ExpiresAt.IsZero() && !time.Now().Before(i.ExpiresAt) }

// Condition restricts a write. It is true if any field that is set matches the
// stored item. The zero value is always true.
type Condition struct {
	// Absent matches when there is no item, or the item has expired.
	Absent           bool
	Revision, Schema string
}

// Matches reports whether a condition that is not zero is true of stored. The zero Item stands for an absent one.
func (c Condition) Matches(stored Item) bool {
	return c.Absent && stored.Key == "" || c.Revision != "" && c.Revision == stored.Revision || c.Schema != "" && c.Schema == stored.Schema
}

// IfUnchanged returns the condition that the item is as it was read. The zero Item stands for an absent one.
func IfUnchanged(item Item) Condition {
	return Condition{Absent: item.Revision == "", Revision: item.Revision}
}

// Query selects items of one partition.
type Query struct {
	Prefix string
	// After is the key at which the previous batch ended. It must start with Prefix.
	After      string
	Descending bool
	// BatchSize is the maximum number of items in one batch. It must be positive.
	BatchSize int
}

// Table stores items by partition and key. Every read is strongly consistent.
type Table interface {
	// Get returns ErrNotFound for an absent or expired item.
	Get(ctx context.Context, partition, key string) (Item, error)
	// Put returns ErrConflict if condition is false.
	Put(ctx context.Context, partition string, item Item, condition Condition) error
	// Delete succeeds for an absent item, unless revision is set. It then returns
	// ErrConflict if the stored item does not have that revision.
	Delete(ctx context.Context, partition, key, revision string) error
	// ReadBatch returns items in key order, including expired ones, and the After
	// of the next batch, which is empty at the end. Most callers need [Scan].
	ReadBatch(ctx context.Context, partition string, query Query) (items []Item, after string, err error)
}

// Scan iterates over the unexpired items that match query, reading batches as needed.
func Scan(ctx context.Context, table Table, partition string, query Query) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		for {
			items, after, err := table.ReadBatch(ctx, partition, query)
			if err != nil {
				yield(Item{}, err)
				return
			}
			for _, item := range items {
				if !item.IsExpired() && !yield(item, nil) {
					return
				}
			}
			if after == "" {
				return
			}
			query.After = after
		}
	}
}

// CheckFormat returns an error for an item that this release cannot read.
func CheckFormat(format int) error {
	if format != Format {
		return fmt.Errorf("the stored item has format version %d, and this release of Oriel reads version %d; upgrade Oriel", format, Format)
	}
	return nil
}
