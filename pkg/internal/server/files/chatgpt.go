package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/oriel/oriel/pkg/internal/protocol"
)

// ChatGPTHostname is the allowlist entry for the files that ChatGPT serves from its own domain.
const ChatGPTHostname = "*.oaiusercontent.com"

// In some regions ChatGPT uses Azure's domain instead. Anyone can have a hostname there, so the
// tool must list it in its Egress.
const (
	azureHostnamePrefix = "oaisdmntpr"
	azureHostnameSuffix = ".blob.core.windows.net"
)

// isChatGPTURL reports whether target may be fetched. The caller supplies it, and it must not reach the
// tool's other hostnames.
func isChatGPTURL(target *url.URL) bool {
	hostname := strings.ToLower(target.Hostname())
	return strings.HasSuffix(hostname, strings.TrimPrefix(ChatGPTHostname, "*")) ||
		strings.HasPrefix(hostname, azureHostnamePrefix) && strings.HasSuffix(hostname, azureHostnameSuffix)
}

var errForeignURL = errors.New("download_url is not that of a file attached in ChatGPT; do not write this argument yourself, but ask the user to attach the file, or to upload it in the app's view")

// importFile streams a file of ChatGPT's to key. client enforces the egress policy.
func (o Owner) importFile(ctx context.Context, key string, reference protocol.FileReference, limits protocol.UploadLimits, client *http.Client) (Metadata, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, reference.DownloadURL, nil)
	if err != nil || !isChatGPTURL(request.URL) {
		return Metadata{}, errForeignURL
	}
	restrictedClient := *client
	restrictedClient.CheckRedirect = func(redirect *http.Request, previous []*http.Request) error {
		if len(previous) > 3 || !isChatGPTURL(redirect.URL) {
			return http.ErrUseLastResponse
		}
		return nil
	}
	response, err := restrictedClient.Do(request)
	if err != nil {
		return Metadata{}, fmt.Errorf("downloading the file from ChatGPT: %w", errors.Unwrap(err)) // the wrapper quotes the signed URL
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return Metadata{}, fmt.Errorf("downloading the file from ChatGPT: status %d; ask the user to attach it again", response.StatusCode)
	}

	file := Metadata{Name: sanitizeName(reference.Name), Size: response.ContentLength, Expiry: time.Now().Add(uploadTTL)}
	file.MediaType = normalizeMediaType(cmp.Or(reference.MediaType, response.Header.Get("Content-Type")), file.Name)
	if err := checkLimits(limits, file); err != nil {
		return Metadata{}, err
	}
	file.Size = 0
	body := &limitedBody{response.Body, file, limits}
	err = o.bucket.Write(ctx, key, file.encodeHeader(), body)
	return body.file, err
}

// limitedBody counts a file's bytes, and fails once they exceed the limit, or if there are none.
type limitedBody struct {
	source io.Reader
	file   Metadata
	limits protocol.UploadLimits
}

func (b *limitedBody) Read(buffer []byte) (int, error) {
	byteCount, err := b.source.Read(buffer)
	b.file.Size += int64(byteCount)
	if limitErr := checkLimits(b.limits, b.file); limitErr != nil {
		return 0, limitErr
	}
	if err == io.EOF && b.file.Size == 0 {
		return 0, newEmptyFileError(b.file)
	}
	return byteCount, err
}
