package server

import (
	"encoding/base64"
	"encoding/json/jsontext"
	"errors"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/protocol"
)

// listTTL is how long a host may cache a list, which bounds how soon it sees a deployment.
const listTTL = time.Minute

// catalog stores the entries of one kind, in definition order.
type catalog[T any] struct {
	entries []T
	keys    []string
	index   map[string]int

	encodeOnce sync.Once
	listing    listing
}

func addEntry[T any](s *Server, c *catalog[T], key string, entry T) error {
	if s.started.Load() {
		return errStarted
	}
	if _, exists := c.index[key]; exists {
		return errors.New("it is defined twice; rename or remove one")
	}
	if c.index == nil {
		c.index = map[string]int{}
	}
	c.index[key] = len(c.entries)
	c.entries = append(c.entries, entry)
	c.keys = append(c.keys, key)
	return nil
}

func (c *catalog[T]) find(key string) (entry T, found bool) {
	i, found := c.index[key]
	if !found {
		return entry, false
	}
	return c.entries[i], true
}

// listing is the content of a list method's result.
type listing struct {
	keys   []string
	values []jsontext.Value
	// whole, if set, is the array of all values.
	whole *protocol.Constant
}

// getListing encodes the entries on the first call, and caches the result.
func (c *catalog[T]) getListing(encode func(T) jsontext.Value) listing {
	c.encodeOnce.Do(func() {
		c.listing.keys = c.keys
		for _, entry := range c.entries {
			c.listing.values = append(c.listing.values, encode(entry))
		}
		c.listing.whole = protocol.NewConstant(protocol.Array(c.listing.values...))
	})
	return c.listing
}

// paginate returns one page of a list. A cursor is the key of the page's first entry, so it stays valid
// when a deployment adds earlier entries.
func (s *Server) paginate(call *Call, field string, list listing, isShared bool) (protocol.Result, *protocol.Error) {
	keys := list.keys
	start := 0
	if cursor := call.Params.Cursor; cursor != "" {
		key, err := base64.RawURLEncoding.DecodeString(cursor)
		start = slices.Index(keys, string(key))
		if err != nil || start < 0 {
			return protocol.Result{}, protocol.Errorf(protocol.CodeInvalidParams, "params.cursor is not a cursor of this list; list again without it")
		}
	}
	end := min(start+s.options.PageSize, len(keys))
	if list.whole != nil && end-start == len(keys) {
		result := s.withCacheHints(call, protocol.Object{{Name: field, Value: list.whole.Value}}, listTTL, isShared)
		result.Constant = list.whole
		return result, nil
	}
	fields := protocol.Object{{Name: field, Value: protocol.Array(list.values[start:end]...)}}
	if end < len(keys) {
		fields = fields.With("nextCursor", protocol.Quote(base64.RawURLEncoding.EncodeToString([]byte(keys[end]))))
	}
	return s.withCacheHints(call, fields, listTTL, isShared), nil
}

// withCacheHints adds the cache hints of a modern result. A shared result is identical for every authorized
// caller.
func (s *Server) withCacheHints(call *Call, fields protocol.Object, ttl time.Duration, isShared bool) protocol.Result {
	if call.Version < protocol.Modern {
		return protocol.Result{Fields: fields}
	}
	if s.runtime.Dev {
		ttl = 0
	}
	scope := `"private"`
	if isShared && s.options.Access.Mode == declaration.Public {
		scope = `"public"`
	}
	return protocol.Result{Fields: fields.
		With("ttlMs", strconv.AppendInt(nil, ttl.Milliseconds(), 10)).
		With("cacheScope", jsontext.Value(scope))}
}
