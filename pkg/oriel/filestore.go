package oriel

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/server/files"
)

// FileStore describes files that the app publishes for download.
type FileStore struct {
	// Name identifies the store's files in the export of a user's data. Required.
	Name string
	// TTL is how long a link is valid. It defaults to a day, and is at most 365 days.
	TTL time.Duration
}

// Publisher publishes the files of one store.
type Publisher struct{ definition FileStore }

// AddFileStore adds a store of published files.
func (a *App) AddFileStore(definition FileStore) *Publisher {
	subject := fmt.Sprintf("file store %q", definition.Name)
	must(subject, checkName("Name", definition.Name))
	definition.TTL = cmp.Or(definition.TTL, 24*time.Hour)
	if _, found := files.FindRetentionDays(definition.TTL); !found || definition.TTL < time.Second {
		must(subject, fmt.Errorf("its TTL is %v; use a duration from a second to 365 days", definition.TTL))
	}
	must(subject, server.Of(a).AddFileStore(definition.Name))
	return &Publisher{definition}
}

// Publish streams content to storage, and returns a link that downloads it under name. The link is
// unguessable, and works for anyone who has it until the store's TTL has passed. If content returns an
// error, nothing is published. ctx must be the context of a tool's or an HTTP route's handler.
func (p *Publisher) Publish(ctx context.Context, name, mediaType string, content io.Reader) (url string, err error) {
	return server.PublishFile(ctx, files.Metadata{Name: name, MediaType: mediaType, Store: p.definition.Name}, p.definition.TTL, content)
}
