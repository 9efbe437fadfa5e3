package files

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/server/storage"
)

const linkPrefix = route.BuiltinPrefix + "files/"

// LinkPattern is the route of published files' links. Its last segment is only for the reader.
const LinkPattern = "GET " + linkPrefix + "{days}/{owner}/{id}/{name}"

// maxPresignLifetime is the limit of Signature Version 4.
const maxPresignLifetime = 7 * 24 * time.Hour

// FindRetentionDays returns the shortest retention period that covers ttl.
func FindRetentionDays(ttl time.Duration) (days int, found bool) {
	for _, days := range layout.ListRetentionDays() {
		if ttl <= time.Duration(days)*24*time.Hour {
			return days, true
		}
	}
	return 0, false
}

// Publish stores body until file.Expiry, and returns its link on the app's origin.
func (o Owner) Publish(ctx context.Context, origin string, file Metadata, body io.Reader) (string, error) {
	mediaType, parameters, err := mime.ParseMediaType(file.MediaType)
	if err != nil || !strings.Contains(mediaType, "/") {
		return "", fmt.Errorf(`mediaType is %q; expected a type such as "text/csv"`, file.MediaType)
	}
	file.MediaType = mime.FormatMediaType(mediaType, parameters)
	file.Name = sanitizeName(file.Name)
	days, _ := FindRetentionDays(time.Until(file.Expiry))
	key := layout.FormatRetentionPrefix(days) + o.digest + "/" + rand.Text()
	if err := o.bucket.Write(ctx, key, file.encodeHeader(), body); err != nil {
		return "", err
	}
	return o.createLink(ctx, origin, key, file)
}

func (o Owner) createLink(ctx context.Context, origin, key string, file Metadata) (string, error) {
	if origin == "" { // over stdio, there are no routes
		return o.bucket.Presign(ctx, http.MethodGet, key, nil, min(time.Until(file.Expiry), maxPresignLifetime))
	}
	return origin + linkPrefix + strings.TrimPrefix(key, layout.PublishedPrefix) + "/" + url.PathEscape(file.Name), nil
}

// ResolveLink returns a newly presigned URL for a request that matches [LinkPattern].
func ResolveLink(r *http.Request, bucket Bucket) (string, error) {
	days, _ := strconv.Atoi(r.PathValue("days"))
	if !slices.Contains(layout.ListRetentionDays(), days) || !isValidSegment(r.PathValue("owner")) || !isValidSegment(r.PathValue("id")) {
		return "", storage.ErrNotFound
	}
	key := layout.FormatRetentionPrefix(days) + r.PathValue("owner") + "/" + r.PathValue("id")
	file, err := readMetadata(r.Context(), bucket, key)
	if err != nil {
		return "", err
	}
	return bucket.Presign(r.Context(), r.Method, key, nil, min(time.Until(file.Expiry), urlLifetime))
}

// ExportedFile is a file in the export of a user's data.
type ExportedFile struct {
	Metadata
	// URL is a published file's link, or a presigned URL of an upload.
	URL string `json:"url"`
}

// Export lists the owner's unexpired files.
func (o Owner) Export(ctx context.Context, origin string) ([]ExportedFile, error) {
	keys, err := o.listKeys(ctx)
	if err != nil {
		return nil, err
	}
	exportedFiles := []ExportedFile{}
	for _, key := range keys {
		file, err := readMetadata(ctx, o.bucket, key)
		if errors.Is(err, storage.ErrNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		var link string
		if file.Store != "" {
			link, err = o.createLink(ctx, origin, key, file)
		} else {
			link, err = o.bucket.Presign(ctx, http.MethodGet, key, nil, urlLifetime)
		}
		if err != nil {
			return nil, err
		}
		exportedFiles = append(exportedFiles, ExportedFile{file, link})
	}
	return exportedFiles, nil
}

// DeleteAll deletes the owner's uploads and published files.
func (o Owner) DeleteAll(ctx context.Context) error {
	keys, err := o.listKeys(ctx)
	if err != nil {
		return err
	}
	for _, key := range keys {
		if err := o.bucket.Delete(ctx, key); err != nil {
			return err
		}
	}
	return nil
}

func (o Owner) listKeys(ctx context.Context) ([]string, error) {
	prefixes := []string{layout.UploadsPrefix}
	for _, days := range layout.ListRetentionDays() {
		prefixes = append(prefixes, layout.FormatRetentionPrefix(days))
	}
	var allKeys []string
	for _, prefix := range prefixes {
		keys, err := o.bucket.List(ctx, prefix+o.digest+"/")
		if err != nil {
			return nil, err
		}
		allKeys = append(allKeys, keys...)
	}
	return allKeys, nil
}
