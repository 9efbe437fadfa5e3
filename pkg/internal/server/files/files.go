// Package files stores uploads and published files. Clients transfer their bytes to and from the bucket
// directly, with presigned URLs.
package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"
	"time"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/storage"
)

// objectFormat is the version of an object's key and headers. Every later release must read it.
const objectFormat = "1"

// The user-defined metadata of an object.
const (
	formatHeader = "X-Amz-Meta-Format"
	expiryHeader = "X-Amz-Meta-Expires"
	storeHeader  = "X-Amz-Meta-Store"
)

// Bucket is the subset of S3 that files need. A header contains Content-Type, Content-Disposition and
// X-Amz-Meta-*. A missing key is reported as [storage.ErrNotFound].
type Bucket interface {
	// Origin is the origin of the presigned URLs.
	Origin() string
	Head(ctx context.Context, key string) (header http.Header, size int64, err error)
	// ReadPrefix is Head for an object that is not empty. In the same request, it reads up to maxBytes of the body.
	ReadPrefix(ctx context.Context, key string, maxBytes int) (header http.Header, size int64, prefix []byte, err error)
	Open(ctx context.Context, key string) (io.ReadCloser, error)
	// Write stores body in constant memory. It stores nothing if body returns an error.
	Write(ctx context.Context, key string, header http.Header, body io.Reader) error
	List(ctx context.Context, prefix string) (keys []string, err error)
	Delete(ctx context.Context, key string) error
	// Presign returns a URL that accepts only method, with exactly the values in header.
	Presign(ctx context.Context, method, key string, header http.Header, lifetime time.Duration) (string, error)
}

// Metadata describes a stored file.
type Metadata struct {
	Name      string    `json:"name"`
	MediaType string    `json:"mediaType"`
	Size      int64     `json:"size"`
	Expiry    time.Time `json:"expires"`
	// Store is empty for an upload.
	Store string `json:"store,omitempty"`
}

// encodeHeader returns the object's headers. With the disposition "attachment", a browser never renders the file.
func (m Metadata) encodeHeader() http.Header {
	header := http.Header{}
	header.Set("Content-Type", m.MediaType)
	header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": m.Name}))
	header.Set(formatHeader, objectFormat)
	header.Set(expiryHeader, m.Expiry.UTC().Format(time.RFC3339))
	if m.Store != "" {
		header.Set(storeHeader, m.Store)
	}
	return header
}

func readMetadata(ctx context.Context, bucket Bucket, key string) (Metadata, error) {
	header, size, err := bucket.Head(ctx, key)
	if err != nil {
		return Metadata{}, err
	}
	return decodeMetadata(header, size)
}

// decodeMetadata returns [storage.ErrNotFound] for an expired file, since S3 deletes it up to days later.
func decodeMetadata(header http.Header, size int64) (Metadata, error) {
	if format := header.Get(formatHeader); format != objectFormat {
		return Metadata{}, fmt.Errorf("the file is stored in format %q, which a newer Oriel wrote; upgrade to read it", format)
	}
	_, parameters, dispositionErr := mime.ParseMediaType(header.Get("Content-Disposition"))
	expiry, expiryErr := time.Parse(time.RFC3339, header.Get(expiryHeader))
	if err := errors.Join(dispositionErr, expiryErr); err != nil {
		return Metadata{}, fmt.Errorf("the file's metadata is corrupt: %w", err)
	}
	if time.Now().After(expiry) {
		return Metadata{}, storage.ErrNotFound
	}
	return Metadata{Name: parameters["filename"], MediaType: header.Get("Content-Type"), Size: size, Expiry: expiry, Store: header.Get(storeHeader)}, nil
}

// Owner is the files of one user or anonymous caller.
type Owner struct {
	bucket Bucket
	// digest is a segment of each key. It appears in links, so it is not the user's ID.
	digest string
}

// NewOwner returns the files of the caller with that ID.
func NewOwner(bucket Bucket, id string) Owner {
	return Owner{bucket, protocol.Digest(nil, "files", id)[:32]}
}

// isValidSegment reports whether a caller's text is safe as a segment of a key.
func isValidSegment(text string) bool {
	return text != "" && len(text) <= 64 && strings.Trim(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789abcdef") == ""
}
