package s3files_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/files"
	"github.com/oriel/oriel/pkg/internal/server/files/locals3"
	"github.com/oriel/oriel/pkg/internal/server/files/s3files"
	"github.com/oriel/oriel/pkg/internal/testutil"
)

// openBucket returns the local bucket or, to check it and the signing against another
// implementation, the one at S3_TEST_BUCKET (http://ACCESS_KEY:SECRET_KEY@HOST/BUCKET).
func openBucket(t *testing.T) (*s3files.Bucket, files.Owner) {
	local, err := locals3.Start(t.TempDir())
	testutil.NoError(t, err)
	t.Cleanup(local.Close)
	bucket, err := s3files.NewFromURL(cmp.Or(os.Getenv("S3_TEST_BUCKET"), local.URL))
	testutil.NoError(t, err)
	owner := files.NewOwner(bucket, t.Name())
	testutil.NoError(t, owner.DeleteAll(t.Context()))
	return bucket, owner
}

func sendRequest(t *testing.T, method, url string, headers map[string]string, body io.Reader) (int, http.Header, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, body)
	testutil.NoError(t, err)
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	response, err := http.DefaultClient.Do(request)
	testutil.NoError(t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	testutil.NoError(t, err)
	return response.StatusCode, response.Header, string(content)
}

func TestBucketAcceptsOnlyTheSignedUpload(t *testing.T) {
	_, owner := openBucket(t)
	limits := protocol.UploadLimits{MaxBytes: 5}
	const name = `Sør  "1";.txt`
	createTarget := func() protocol.UploadTarget {
		target, err := owner.CreateUpload(t.Context(), protocol.UploadRequest{Name: name, Size: 5}, limits)
		testutil.NoError(t, err)
		return target
	}
	for description, modify := range map[string]func(target *protocol.UploadTarget, body *io.Reader){
		"larger":       func(_ *protocol.UploadTarget, body *io.Reader) { *body = strings.NewReader("123456") },
		"chunked":      func(_ *protocol.UploadTarget, body *io.Reader) { *body = io.MultiReader(strings.NewReader("123456")) },
		"another type": func(target *protocol.UploadTarget, _ *io.Reader) { target.Headers["Content-Type"] = "text/html" },
		"inline":       func(target *protocol.UploadTarget, _ *io.Reader) { target.Headers["Content-Disposition"] = "inline" },
		"later expiry": func(target *protocol.UploadTarget, _ *io.Reader) {
			target.Headers["X-Amz-Meta-Expires"] = "2100-01-01T00:00:00Z"
		},
		"no precondition": func(target *protocol.UploadTarget, _ *io.Reader) { delete(target.Headers, "If-None-Match") },
		"another key": func(target *protocol.UploadTarget, _ *io.Reader) {
			target.URL = strings.Replace(target.URL, "?", "X?", 1)
		},
		"no signature": func(target *protocol.UploadTarget, _ *io.Reader) { target.URL, _, _ = strings.Cut(target.URL, "?") },
	} {
		target := createTarget()
		var body io.Reader = strings.NewReader("12345")
		modify(&target, &body)
		if status, _, _ := sendRequest(t, http.MethodPut, target.URL, target.Headers, body); status/100 != 4 {
			t.Errorf("%s: status %d, expected a client error", description, status)
		}
	}

	target := createTarget()
	for _, expectedStatus := range []int{http.StatusOK, http.StatusPreconditionFailed} {
		status, _, _ := sendRequest(t, http.MethodPut, target.URL, target.Headers, strings.NewReader("12345"))
		testutil.Equal(t, status, expectedStatus)
	}
	upload, err := owner.ResolveUpload(t.Context(), target.File, limits, nil)
	testutil.NoError(t, err)
	testutil.Equal(t, upload.Metadata, files.Metadata{Name: name, MediaType: "text/plain", Size: 5, Expiry: upload.Expiry})
	status, _, _ := sendRequest(t, http.MethodGet, target.URL, target.Headers, nil)
	testutil.Equal(t, status/100, 4)
}

func TestWriteStoresAllOrNothing(t *testing.T) {
	_, owner := openBucket(t)
	file := files.Metadata{Name: "a.html", MediaType: "text/html", Store: "pages", Expiry: time.Now().Add(time.Hour)}
	sizes := []int{0, 256 << 10, 8 << 20, 8<<20 + 1}
	for _, size := range sizes {
		content := bytes.Repeat([]byte("1234567"), size/7+1)[:size]
		_, err := owner.Publish(t.Context(), "", file, io.MultiReader(bytes.NewReader(content), iotest.ErrReader(io.ErrUnexpectedEOF)))
		testutil.Equal(t, errors.Is(err, io.ErrUnexpectedEOF), true)

		for _, reader := range []io.Reader{io.MultiReader(bytes.NewReader(content)), bytes.NewReader(content)} {
			link, err := owner.Publish(t.Context(), "", file, reader)
			testutil.NoError(t, err)
			_, header, body := sendRequest(t, http.MethodGet, link, nil, nil)
			testutil.Equal(t, body == string(content), true)
			testutil.Equal(t, header.Get("Content-Disposition"), "attachment; filename=a.html")
		}
	}
	exportedFiles, err := owner.Export(t.Context(), "")
	testutil.NoError(t, err)
	testutil.Equal(t, len(exportedFiles), 2*len(sizes))
}

func TestWriteConsumesOnlyTheUnreadBytesOfAReaderInMemory(t *testing.T) {
	_, owner := openBucket(t)
	for _, reader := range []io.Reader{bytes.NewReader([]byte("12345")), strings.NewReader("12345"), bytes.NewBufferString("12345")} {
		_, _ = io.CopyN(io.Discard, reader, 2)
		link, err := owner.Publish(t.Context(), "", files.Metadata{MediaType: "text/plain", Expiry: time.Now().Add(time.Hour)}, reader)
		testutil.NoError(t, err)
		_, _, body := sendRequest(t, http.MethodGet, link, nil, nil)
		remainder, _ := io.ReadAll(reader)
		testutil.Equal(t, []string{body, string(remainder)}, []string{"345", ""})
	}
}

// countingBucket counts the calls of Open.
type countingBucket struct {
	files.Bucket
	openCount int
}

func (b *countingBucket) Open(ctx context.Context, key string) (io.ReadCloser, error) {
	b.openCount++
	return b.Bucket.Open(ctx, key)
}

func TestSmallUploadIsReadWithItsMetadata(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	s3Bucket, _ := openBucket(t)
	limits := protocol.UploadLimits{MaxBytes: 1 << 20}
	for size, expectedOpenCount := range map[int]int{1: 1, 64 << 10: 1, 64<<10 + 1: 2} {
		bucket := &countingBucket{Bucket: s3Bucket}
		owner := files.NewOwner(bucket, t.Name())
		expected := strings.Repeat("1234567", size)[:size]
		target, err := owner.CreateUpload(t.Context(), protocol.UploadRequest{Size: int64(size)}, limits)
		testutil.NoError(t, err)
		sendRequest(t, http.MethodPut, target.URL, target.Headers, strings.NewReader(expected))
		upload, err := owner.ResolveUpload(t.Context(), target.File, limits, nil)
		testutil.NoError(t, err)
		testutil.Equal(t, upload.Size, int64(size))
		for range 2 {
			content, err := upload.Open(t.Context())
			testutil.NoError(t, err)
			actual, err := io.ReadAll(content)
			testutil.NoError(t, errors.Join(err, content.Close()))
			testutil.Equal(t, string(actual) == expected, true)
			runtime.GC() // this frees the prefetched content
		}
		testutil.Equal(t, bucket.openCount, expectedOpenCount)
	}
}

func TestPresignedURLExpires(t *testing.T) {
	bucket, _ := openBucket(t)
	link, err := bucket.Presign(t.Context(), http.MethodGet, "missing", nil, time.Second)
	testutil.NoError(t, err)
	testutil.WaitUntil(t, "the URL to expire", func() bool {
		status, _, body := sendRequest(t, http.MethodGet, link, nil, nil)
		return status == http.StatusForbidden && strings.Contains(body, "expired")
	})
}

func TestAWSURLHasTheSessionToken(t *testing.T) {
	credentials := aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
		return aws.Credentials{AccessKeyID: "id", SecretAccessKey: "secret", SessionToken: "session"}, nil
	})
	bucket := s3files.New(aws.Config{Region: "eu-west-1", Credentials: credentials}, "", "name")
	target, err := files.NewOwner(bucket, "").CreateUpload(t.Context(), protocol.UploadRequest{Size: 1}, protocol.UploadLimits{MaxBytes: 1})
	testutil.NoError(t, err)
	testutil.Contains(t, target.URL, "https://name.s3.eu-west-1.amazonaws.com/uploads/", "X-Amz-Security-Token=session", "X-Amz-Expires=300",
		"X-Amz-SignedHeaders=content-disposition%3Bcontent-length%3Bcontent-type%3Bhost%3Bif-none-match%3Bx-amz-meta-expires%3Bx-amz-meta-format&")
}
