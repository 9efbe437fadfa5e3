package server

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/jobs"
	"github.com/oriel/oriel/pkg/internal/server/redact"
)

const (
	// Progress is rate-limited: after the first progressBurst notifications, one is sent per progressInterval.
	progressBurst    = 100
	progressInterval = 100 * time.Millisecond
	// On a buffered route, notifications count towards Lambda's response size limit.
	maxNotificationBytes = 1 << 20
)

func (c *Call) notify(method string, params any) {
	message := protocol.Notification(method, params)
	if c.notifiedBytes.Add(int64(protocol.ResponseSize(message)+eventFramingBytes)) <= maxNotificationBytes {
		c.stream.send(message)
	}
}

// remainingResponseBytes returns the response size limit, less the notifications already sent.
func (c *Call) remainingResponseBytes() int {
	return protocol.MaxResponseBytes - int(min(c.notifiedBytes.Load(), maxNotificationBytes))
}

// Progress sends a progress notification or, in a job, stores the progress.
func (c *Call) Progress(progress jobs.Progress) {
	progress.Message = redact.Secrets(progress.Message)
	token := c.Params.Meta.ProgressToken
	switch {
	case c.saveProgress != nil:
		c.saveProgress(progress)
	case c.stream != nil && (token.Kind() == '"' || token.Kind() == '0'):
		c.progressMutex.Lock()
		defer c.progressMutex.Unlock()
		if c.lastProgress != nil && progress.Done <= *c.lastProgress {
			return // the protocol requires progress to increase
		}
		c.lastProgress = &progress.Done
		params := map[string]any{"progressToken": token, "progress": progress.Done}
		if progress.Total > 0 {
			params["total"] = progress.Total
		}
		if progress.Message != "" {
			params["message"] = progress.Message
		}
		c.progressLimiter.Do(func() { c.notify("notifications/progress", params) })
	}
}

var logLevels = []string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}

// checkLogLevel accepts an RFC 5424 level, or "" for none.
func checkLogLevel(level string) *protocol.Error {
	if level == "" || slices.Contains(logLevels, level) {
		return nil
	}
	return protocol.Errorf(protocol.CodeInvalidParams, "log level %s is unknown; use one of %s", protocol.Excerpt(level), strings.Join(logLevels, ", "))
}

// setLogLevel only validates the level, which a stateless server cannot store.
func (s *Server) setLogLevel(_ context.Context, call *Call) (protocol.Result, *protocol.Error) {
	return protocol.Result{}, checkLogLevel(call.Params.Level)
}

// Log sends the client a log message at or above its requested level. A legacy client's level cannot
// be stored, so it gets info and above.
func (c *Call) Log(level, message string) {
	requestedLevel := c.Params.Meta.LogLevel
	if c.Version < protocol.Modern {
		requestedLevel = "info"
	}
	if minLevelIndex := slices.Index(logLevels, requestedLevel); c.stream != nil && minLevelIndex >= 0 && slices.Index(logLevels, level) >= minLevelIndex {
		c.notify("notifications/message", map[string]string{"level": level, "data": redact.Secrets(message)})
	}
}

// Emit adds to the live output of a tool that has one.
func (c *Call) Emit(text string) {
	if c.live != nil {
		c.live.Write(text)
	} else if c.Tool == nil || !c.Tool.Live {
		c.hasUndeclaredEmit.Store(true)
	}
}
