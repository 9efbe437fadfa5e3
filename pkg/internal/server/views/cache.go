package views

import (
	"context"
	"encoding/json/jsontext"
	"time"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/storage"
	"github.com/oriel/oriel/pkg/internal/util/lru"
)

const (
	// DefaultTTL is how long a cached view is served before it is revalidated.
	DefaultTTL = 5 * time.Minute
	cacheBytes = 64 << 20
	// Revalidation has a short timeout, because the cached copy is a valid fallback.
	revalidateTimeout = 500 * time.Millisecond
)

// Page is a view as it is served.
type Page struct {
	Meta jsontext.Value
	HTML *protocol.Constant
}

// Cache reads views from a bucket on first use.
type Cache struct {
	bucket  storage.Reader
	ttl     time.Duration
	prepare func(Document, Ref) (Page, error)
	entries *lru.Cache[cacheEntry]
}

type cacheEntry struct {
	page        Page
	etag        string
	validatedAt time.Time
}

// NewCache returns an empty cache, which calls prepare once for each document that it fetches.
func NewCache(bucket storage.Reader, ttl time.Duration, prepare func(Document, Ref) (Page, error)) *Cache {
	return &Cache{bucket: bucket, ttl: ttl, prepare: prepare, entries: lru.New[cacheEntry](cacheBytes)}
}

// Read returns one build of a view, or storage.ErrNotFound.
func (c *Cache) Read(ctx context.Context, ref Ref) (Page, error) {
	key := ref.Key()
	entry, isCached := c.entries.Get(key)
	if isCached {
		if time.Since(entry.validatedAt) < c.ttl {
			return entry.page, nil
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, revalidateTimeout)
		defer cancel()
	}
	fetchedEntry, err := c.fetchEntry(ctx, ref, entry.etag)
	switch {
	case err == nil:
		entry = fetchedEntry
	case !isCached:
		return Page{}, err
	}
	// A copy that matched its hash stays valid, so a failed revalidation also
	// resets the TTL, and the next read does not wait for S3.
	entry.validatedAt = time.Now()
	c.entries.Put(key, entry, 3*len(entry.page.HTML.Value)) // with the buffer of its escaped copy
	return entry.page, nil
}

func (c *Cache) fetchEntry(ctx context.Context, ref Ref, knownETag string) (cacheEntry, error) {
	object, err := c.bucket.Get(ctx, ref.Key(), knownETag)
	if err != nil {
		return cacheEntry{}, err
	}
	document, err := decodeDocument(object.Body, ref.Hash)
	if err != nil {
		return cacheEntry{}, err
	}
	page, err := c.prepare(document, ref)
	return cacheEntry{page: page, etag: object.ETag}, err
}
