// Package ctxutil contains helpers for contexts.
package ctxutil

import (
	"context"
	"time"
)

// Sleep returns nil after duration, or the cancellation cause if ctx is canceled first.
func Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// WaitUntil polls condition until it returns true or an error, or ctx ends.
// The interval doubles from 1 ms to 50 ms.
func WaitUntil(ctx context.Context, condition func() (bool, error)) error {
	for interval := time.Millisecond; ; interval = min(2*interval, 50*time.Millisecond) {
		if isMet, err := condition(); isMet || err != nil {
			return err
		}
		if err := Sleep(ctx, interval); err != nil {
			return err
		}
	}
}
