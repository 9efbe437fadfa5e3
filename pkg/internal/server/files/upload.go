package files

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
	"weak"

	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/storage"
)

const (
	uploadTTL = layout.UploadDays * 24 * time.Hour
	// urlLifetime is how long a client has to start a transfer; S3 does not interrupt one. A presigned URL also
	// expires with the credentials that signed it, so none is valid for long.
	urlLifetime = 5 * time.Minute
	// uploadIDPrefix distinguishes Oriel's IDs from ChatGPT's.
	uploadIDPrefix = "oriel_"
	// uploadDownloadURL is the value of a member that ChatGPT's schema requires, and that Oriel's references do not use.
	uploadDownloadURL = "oriel:upload"
	// prefetchBytes is the size up to which an upload is read in the same request as its metadata.
	prefetchBytes = 64 << 10
)

// Upload is a stored upload.
type Upload struct {
	Metadata
	bucket Bucket
	key    string
	// content is that of a small file. The pointer is weak, because a call can have any number of uploads.
	content weak.Pointer[[]byte]
}

// Open returns the upload's content as a stream.
func (u *Upload) Open(ctx context.Context) (io.ReadCloser, error) {
	if content := u.content.Value(); content != nil {
		return io.NopCloser(bytes.NewReader(*content)), nil
	}
	return u.bucket.Open(ctx, u.key)
}

func (u *Upload) load(ctx context.Context) error {
	header, size, prefix, err := u.bucket.ReadPrefix(ctx, u.key, prefetchBytes)
	if err != nil {
		return err
	}
	if int64(len(prefix)) == size {
		u.content = weak.Make(&prefix)
	}
	u.Metadata, err = decodeMetadata(header, size)
	return err
}

func (o Owner) formatUploadKey(id string) string { return layout.UploadsPrefix + o.digest + "/" + id }

// CreateUpload returns the target for one file. The signature covers its size, type and metadata, and
// If-None-Match, so S3 rejects any other file and any replacement.
func (o Owner) CreateUpload(ctx context.Context, request protocol.UploadRequest, limits protocol.UploadLimits) (protocol.UploadTarget, error) {
	file := Metadata{Name: sanitizeName(request.Name), Size: request.Size, Expiry: time.Now().Add(uploadTTL)}
	file.MediaType = normalizeMediaType(request.MediaType, file.Name)
	if err := checkLimits(limits, file); err != nil {
		return protocol.UploadTarget{}, err
	}
	if file.Size <= 0 { // the signer omits a Content-Length of zero, which would allow any size
		return protocol.UploadTarget{}, newEmptyFileError(file)
	}
	id := rand.Text()
	target := protocol.UploadTarget{
		Headers: map[string]string{},
		File:    protocol.FileReference{DownloadURL: uploadDownloadURL, ID: uploadIDPrefix + id, MediaType: file.MediaType, Name: file.Name},
	}
	header := file.encodeHeader()
	header.Set("If-None-Match", "*")
	for name := range header {
		target.Headers[name] = header.Get(name)
	}
	header.Set("Content-Length", strconv.FormatInt(file.Size, 10)) // a browser sets this header itself
	var err error
	target.URL, err = o.bucket.Presign(ctx, http.MethodPut, o.formatUploadKey(id), header, urlLifetime)
	return target, err
}

// ResolveUpload returns the owner's file that reference identifies. It first copies a file of ChatGPT's to
// the bucket, with client.
func (o Owner) ResolveUpload(ctx context.Context, reference protocol.FileReference, limits protocol.UploadLimits, client *http.Client) (*Upload, error) {
	id, isStored := strings.CutPrefix(reference.ID, uploadIDPrefix)
	if !isStored {
		// A repeated call, such as the next round of an elicitation, finds the copy.
		id = protocol.Digest(nil, reference.ID, reference.DownloadURL)
	}
	if !isValidSegment(id) {
		return nil, errUnknownUpload
	}
	upload := &Upload{bucket: o.bucket, key: o.formatUploadKey(id)}
	err := upload.load(ctx)
	if errors.Is(err, storage.ErrNotFound) && !isStored {
		upload.Metadata, err = o.importFile(ctx, upload.key, reference, limits, client)
	}
	if errors.Is(err, storage.ErrNotFound) {
		return nil, errUnknownUpload
	} else if err != nil {
		return nil, err
	}
	// The file may have been uploaded for an argument with other limits.
	return upload, checkLimits(limits, upload.Metadata)
}

var errUnknownUpload = errors.New("the file is not one of this user's uploads, or it has expired; ask the user to upload it again")
