package server

import (
	"context"
	"time"

	"github.com/oriel/oriel/pkg/internal/protocol"
)

type cachedResult struct {
	result    protocol.Result
	expiresAt time.Time
}

// withResultCache wraps handler so that one caller's successful results are reused for the tool's CacheTTL.
func (c *Call) withResultCache(handler Handler) Handler {
	return func(ctx context.Context) (protocol.Result, error) {
		// The handler can also read the locale, the version and the exact address.
		key := c.computeDigest(c.Method, c.Tool.Name, c.Params.Arguments, c.Locale(), c.Version, c.ClientIP)
		entry, found := c.Server.resultCache.Get(key)
		if found && time.Now().Before(entry.expiresAt) {
			return entry.result, nil
		}
		result, err := handler(ctx)
		if err == nil && !result.IsError() {
			c.Server.resultCache.Put(key, cachedResult{result, time.Now().Add(c.Tool.CacheTTL)}, result.Size())
		}
		return result, err
	}
}
