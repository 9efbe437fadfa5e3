package oriel

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/server/collection"
	"github.com/oriel/oriel/pkg/internal/server/table"
)

// Collection describes values that the app stores by key: in DynamoDB on AWS,
// and in an embedded database elsewhere.
type Collection struct {
	// Name is part of each stored key, so a renamed collection starts empty. Required.
	Name string
	// Shared gives all callers the same items. By default each user has their own.
	Shared bool
	// TTL, if set, is how long an item exists after its last write.
	TTL time.Duration
}

// Items reads and writes a collection. Unless the collection is shared, each method uses the items
// of the user in its context, and its error asks an anonymous caller to sign in.
//
// A key is 1 to 768 bytes of UTF-8, and a value at most 380 KiB as JSON. Every read is strongly consistent.
type Items[T any] struct {
	scope itemScope
}

// itemScope is [Items] without its type parameter. Values are pointers to that type.
type itemScope struct {
	app        *App
	definition Collection
	collection *collection.Collection
	getUserID  func(context.Context) (string, error)
}

// ListOptions select one page of a collection.
type ListOptions struct {
	// Prefix selects the keys that start with it.
	Prefix string
	// Limit is the maximum number of items. It defaults to 100, and is capped at 1,000.
	Limit int
	// Cursor is the previous page's NextCursor.
	Cursor string
	// Descending reverses the order.
	Descending bool
}

// Page is consecutive items of a collection. It ends early once it exceeds 4 MiB.
type Page[T any] struct {
	Items []Item[T] `json:"items"`
	// NextCursor is empty on the last page.
	NextCursor string `json:"nextCursor,omitempty"`
}

// Values returns the items without their keys.
func (p Page[T]) Values() []T {
	values := make([]T, len(p.Items))
	for i, item := range p.Items {
		values[i] = item.Value
	}
	return values
}

// Item is a stored value and its key.
type Item[T any] struct {
	Key   string `json:"key"`
	Value T      `json:"value"`
}

// AddCollection adds a collection of values that are stored as JSON. Fields can be added to and removed
// from T: a write preserves the stored fields that T does not declare.
func (a *App) AddCollection[T any](definition Collection) *Items[T] {
	return &Items[T]{a.addCollection(definition, (*T)(nil))}
}

func (a *App) addCollection(definition Collection, nilValue any) itemScope {
	subject := fmt.Sprintf("collection %q", definition.Name)
	s := server.Of(a)
	must(subject, checkName("Name", definition.Name))
	must(subject, checkNotNegative("TTL", definition.TTL))
	if err := checkIdentifiesUsers(s.Options().Access); err != nil && !definition.Shared {
		must(subject, fmt.Errorf("%w, or set Shared", err))
	}
	untyped, err := collection.New(definition.Name, definition.TTL, getTargetType(nilValue))
	must(subject, err)
	must(subject, s.AddCollection(definition.Name))
	return itemScope{app: a, definition: definition, collection: untyped, getUserID: server.RequireUserID}
}

// ForUser returns the items of the user with that [User.ID], whoever the caller is. It is for code that has
// no user of its own, such as a webhook. Never take userID from a caller's arguments.
func (c *Items[T]) ForUser(userID string) *Items[T] {
	clone := *c
	clone.scope.getUserID = func(context.Context) (string, error) { return userID, server.ValidateUserID(userID) }
	return &clone
}

// Get returns the value under key. If there is none, the error matches [ErrNotFound].
func (c *Items[T]) Get(ctx context.Context, key string) (value T, err error) {
	err = c.scope.run(ctx, "get", func(ctx context.Context, partition collection.Partition) error {
		stored, err := c.scope.collection.Get(ctx, partition, key)
		if err != nil {
			return c.scope.describeGetError(key, err)
		}
		value = *stored.(*T)
		return nil
	})
	return value, err
}

// Put stores value under key.
func (c *Items[T]) Put(ctx context.Context, key string, value T) error {
	return c.scope.run(ctx, "put", func(ctx context.Context, partition collection.Partition) error {
		return c.scope.collection.Put(ctx, partition, key, &value)
	})
}

// Update atomically applies modify to the value under key, or to the zero value, and returns what it stored.
// If modify returns an error, nothing is stored. modify runs again after a concurrent write, so it
// must have no side effects.
func (c *Items[T]) Update(ctx context.Context, key string, modify func(*T) error) (value T, err error) {
	err = c.scope.run(ctx, "update", func(ctx context.Context, partition collection.Partition) error {
		stored, err := c.scope.collection.Update(ctx, partition, key, func(current any) error { return modify(current.(*T)) })
		if err == nil {
			value = *stored.(*T)
		}
		return err
	})
	return value, err
}

// Delete removes the value under key, if there is one.
func (c *Items[T]) Delete(ctx context.Context, key string) error {
	return c.scope.run(ctx, "delete", func(ctx context.Context, partition collection.Partition) error {
		return c.scope.collection.Delete(ctx, partition, key)
	})
}

// List returns one page of items, ordered by the bytes of their keys.
func (c *Items[T]) List(ctx context.Context, options ListOptions) (Page[T], error) {
	page := Page[T]{Items: []Item[T]{}}
	err := c.scope.run(ctx, "list", func(ctx context.Context, partition collection.Partition) (err error) {
		page.NextCursor, err = c.scope.collection.List(ctx, partition, collection.ListOptions(options), func(key string, value any) {
			page.Items = append(page.Items, Item[T]{key, *value.(*T)})
		})
		return err
	})
	if err != nil {
		return Page[T]{}, err
	}
	return page, nil
}

// run calls operation with the caller's partition, in a span of that name.
func (s itemScope) run(ctx context.Context, name string, operation func(context.Context, collection.Partition) error) (err error) {
	ctx, endSpan := server.Of(s.app).StartSpan(ctx, server.Operation{Name: name, Collection: s.definition.Name})
	defer func() { endSpan(err) }()
	store, err := server.Of(s.app).Table()
	if err != nil {
		return err
	}
	if s.definition.Shared {
		return operation(ctx, collection.SharedPartition(store, s.definition.Name))
	}
	userID, err := s.getUserID(ctx)
	if err != nil {
		return err
	}
	return operation(ctx, collection.UserPartition(store, userID))
}

func (s itemScope) describeGetError(key string, err error) error {
	if errors.Is(err, table.ErrNotFound) {
		return fmt.Errorf("%s was %w in %s", protocol.Excerpt(key), ErrNotFound, s.definition.Name)
	}
	return err
}
