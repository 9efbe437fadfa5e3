package oriel

import (
	"context"
	"io"

	"github.com/oriel/oriel/pkg/internal/server"
)

// ExportUserData writes, as one JSON object, everything that the app stores for the user with that [User.ID]:
// collection items, deduplicated results, jobs, synced view state, and lists of connections and files.
// It contains no tokens. Call it from a tool or an HTTP route.
func (a *App) ExportUserData(ctx context.Context, userID string, w io.Writer) error {
	return server.Of(a).ExportUserData(ctx, userID, w)
}

// DeleteUserData deletes everything that [App.ExportUserData] covers, and stops the user's other jobs.
// It does not affect shared collections. After an error or a timeout, calling it again resumes.
func (a *App) DeleteUserData(ctx context.Context, userID string) error {
	return server.Of(a).DeleteUserData(ctx, userID)
}
