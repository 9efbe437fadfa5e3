// Package s3files implements files.Bucket on S3.
package s3files

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/oriel/oriel/pkg/internal/server/storage"
	"github.com/oriel/oriel/pkg/internal/server/storage/s3store"
)

const (
	// partBytes is the memory that a write needs. S3's minimum is 5 MiB, and its 10,000 parts then allow 83 GB.
	partBytes = 8 << 20
	// maxPutBytes is within S3's limit for one PutObject.
	maxPutBytes    = 5e9
	metadataPrefix = "X-Amz-Meta-"
	abortTimeout   = 500 * time.Millisecond
)

// Bucket is one S3 bucket.
type Bucket struct {
	name   string
	config aws.Config
	origin string
	// baseURL is followed by a key.
	baseURL   string
	getClient func() *s3.Client
}

// New returns a bucket in S3 or, if endpoint is set, in a compatible server.
func New(config aws.Config, endpoint, name string) *Bucket {
	bucket := &Bucket{name: name, config: config, origin: endpoint, baseURL: endpoint + "/" + name + "/"}
	if endpoint == "" {
		bucket.origin = "https://" + name + ".s3." + config.Region + ".amazonaws.com"
		bucket.baseURL = bucket.origin + "/"
	}
	bucket.getClient = sync.OnceValue(func() *s3.Client { return s3store.NewClient(config, endpoint) })
	return bucket
}

// NewFromURL returns the bucket at a URL of the form http://ACCESS_KEY:SECRET_KEY@HOST/BUCKET.
func NewFromURL(bucketURL string) (*Bucket, error) {
	parsed, err := url.Parse(bucketURL)
	if err != nil {
		return nil, err
	}
	secretKey, _ := parsed.User.Password()
	credentials := aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
		return aws.Credentials{AccessKeyID: parsed.User.Username(), SecretAccessKey: secretKey}, nil
	})
	return New(aws.Config{Region: "us-east-1", Credentials: credentials}, parsed.Scheme+"://"+parsed.Host, strings.TrimPrefix(parsed.Path, "/")), nil
}

// Origin implements files.Bucket.
func (b *Bucket) Origin() string { return b.origin }

// Presign implements files.Bucket. Unlike the SDK's presign client, it signs every header that it is given.
func (b *Bucket) Presign(ctx context.Context, method, key string, header http.Header, lifetime time.Duration) (string, error) {
	seconds := max(int(lifetime.Seconds()), 1)
	request, err := http.NewRequestWithContext(ctx, method, b.baseURL+key+"?X-Amz-Expires="+strconv.Itoa(seconds), nil)
	if err != nil {
		return "", err
	}
	maps.Copy(request.Header, header)
	request.ContentLength, _ = strconv.ParseInt(header.Get("Content-Length"), 10, 64) // zero without the header
	request.Header.Del("Content-Length")
	credentials, err := b.config.Credentials.Retrieve(ctx)
	if err != nil {
		return "", err
	}
	signedURL, _, err := v4.NewSigner().PresignHTTP(ctx, credentials, request, "UNSIGNED-PAYLOAD", "s3", b.config.Region, time.Now(),
		func(options *v4.SignerOptions) { options.DisableURIPathEscaping = true })
	return signedURL, err
}

// Head implements files.Bucket.
func (b *Bucket) Head(ctx context.Context, key string) (http.Header, int64, error) {
	output, err := b.getClient().HeadObject(ctx, &s3.HeadObjectInput{Bucket: &b.name, Key: &key})
	if _, isMissing := errors.AsType[*types.NotFound](err); isMissing {
		return nil, 0, storage.ErrNotFound
	} else if err != nil {
		return nil, 0, s3store.TranslateError(err)
	}
	return buildHeader(output.ContentType, output.ContentDisposition, output.Metadata), aws.ToInt64(output.ContentLength), nil
}

// ReadPrefix implements files.Bucket.
func (b *Bucket) ReadPrefix(ctx context.Context, key string, maxBytes int) (http.Header, int64, []byte, error) {
	output, err := b.getClient().GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: &key, Range: new("bytes=0-" + strconv.Itoa(maxBytes-1))})
	if err != nil {
		return nil, 0, nil, s3store.TranslateError(err)
	}
	defer output.Body.Close()
	_, sizeText, _ := strings.Cut(aws.ToString(output.ContentRange), "/")
	size, err := strconv.ParseInt(sizeText, 10, 64)
	if err != nil {
		return nil, 0, nil, errors.New("S3's response to a range request has no valid Content-Range")
	}
	prefix, err := io.ReadAll(output.Body)
	return buildHeader(output.ContentType, output.ContentDisposition, output.Metadata), size, prefix, s3store.TranslateError(err)
}

func buildHeader(mediaType, disposition *string, metadata map[string]string) http.Header {
	header := http.Header{"Content-Type": {aws.ToString(mediaType)}, "Content-Disposition": {aws.ToString(disposition)}}
	for name, value := range metadata {
		header.Set(metadataPrefix+name, value)
	}
	return header
}

// Open implements files.Bucket.
func (b *Bucket) Open(ctx context.Context, key string) (io.ReadCloser, error) {
	output, err := b.getClient().GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: &key})
	if err != nil {
		return nil, s3store.TranslateError(err)
	}
	return output.Body, nil
}

// List implements files.Bucket.
func (b *Bucket) List(ctx context.Context, prefix string) ([]string, error) {
	var keys []string
	err := s3store.Bucket{Name: b.name, Client: b.getClient}.List(ctx, prefix, func(key string) error {
		keys = append(keys, key)
		return nil
	})
	return keys, err
}

// Delete implements files.Bucket.
func (b *Bucket) Delete(ctx context.Context, key string) error {
	return s3store.Bucket{Name: b.name, Client: b.getClient}.Delete(ctx, key)
}

// Write implements files.Bucket.
func (b *Bucket) Write(ctx context.Context, key string, header http.Header, body io.Reader) error {
	metadata := map[string]string{}
	for name := range header {
		if suffix, isMetadata := strings.CutPrefix(name, metadataPrefix); isMetadata {
			metadata[strings.ToLower(suffix)] = header.Get(name)
		}
	}
	mediaType := header.Get("Content-Type")
	disposition := header.Get("Content-Disposition")
	putObject := func(content io.Reader) error {
		_, err := b.getClient().PutObject(ctx, &s3.PutObjectInput{
			Bucket: &b.name, Key: &key, ContentType: &mediaType, ContentDisposition: &disposition, Metadata: metadata, Body: content,
		})
		return s3store.TranslateError(err)
	}
	if content := findInMemoryContent(body); content != nil {
		return putObject(content)
	}
	var part bytes.Buffer
	if err := readPart(&part, body); err != nil {
		return err
	}
	if part.Len() < partBytes {
		return putObject(bytes.NewReader(part.Bytes()))
	}

	upload, err := b.getClient().CreateMultipartUpload(ctx, &s3.CreateMultipartUploadInput{
		Bucket: &b.name, Key: &key, ContentType: &mediaType, ContentDisposition: &disposition, Metadata: metadata,
	})
	if err != nil {
		return s3store.TranslateError(err)
	}
	err = b.writeParts(ctx, key, upload.UploadId, &part, body)
	if err != nil {
		abortContext, cancel := context.WithTimeout(context.WithoutCancel(ctx), abortTimeout)
		defer cancel()
		// If this fails, a lifecycle rule deletes the parts.
		_, _ = b.getClient().AbortMultipartUpload(abortContext, &s3.AbortMultipartUploadInput{Bucket: &b.name, Key: &key, UploadId: upload.UploadId})
	}
	return err
}

// findInMemoryContent returns a seekable reader of body if it can be sent in one request without a copy, or else nil.
func findInMemoryContent(body io.Reader) io.Reader {
	if sized, hasLength := body.(interface{ Len() int }); !hasLength || int64(sized.Len()) > maxPutBytes {
		return nil
	}
	switch body := body.(type) {
	case *bytes.Reader, *strings.Reader:
		return body
	case *bytes.Buffer:
		return bytes.NewReader(body.Next(body.Len()))
	}
	return nil
}

// writeParts completes a multipart upload with part and then the rest of body.
func (b *Bucket) writeParts(ctx context.Context, key string, uploadID *string, part *bytes.Buffer, body io.Reader) error {
	var parts []types.CompletedPart
	for partNumber := int32(1); part.Len() > 0; partNumber++ {
		output, err := b.getClient().UploadPart(ctx, &s3.UploadPartInput{
			Bucket: &b.name, Key: &key, UploadId: uploadID, PartNumber: &partNumber, Body: bytes.NewReader(part.Bytes()),
		})
		if err != nil {
			return s3store.TranslateError(err)
		}
		parts = append(parts, types.CompletedPart{ETag: output.ETag, PartNumber: new(partNumber)})
		if err := readPart(part, body); err != nil {
			return err
		}
	}
	_, err := b.getClient().CompleteMultipartUpload(ctx, &s3.CompleteMultipartUploadInput{
		Bucket: &b.name, Key: &key, UploadId: uploadID, MultipartUpload: &types.CompletedMultipartUpload{Parts: parts},
	})
	return s3store.TranslateError(err)
}

// readPart replaces the content of part. Unlike io.ReadFull, it distinguishes the end of body from its io.ErrUnexpectedEOF.
func readPart(part *bytes.Buffer, body io.Reader) error {
	const smallFileBytes = 256 << 10
	part.Reset()
	if _, err := part.ReadFrom(io.LimitReader(body, smallFileBytes)); err != nil || part.Len() < smallFileBytes {
		return err
	}
	part.Grow(partBytes - smallFileBytes + bytes.MinRead) // repeated doubling would allocate four times as much
	_, err := part.ReadFrom(io.LimitReader(body, partBytes-smallFileBytes))
	return err
}
