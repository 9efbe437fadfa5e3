// Package s3store implements storage.Bucket on S3.
package s3store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"

	"github.com/oriel/oriel/pkg/internal/server/storage"
)

// operationTimeout limits one operation with its retries, so that a caller gets
// an error well before the gateway times out.
const operationTimeout = 8 * time.Second

// NewClient returns a client for S3 or, if endpoint is set, for a compatible server.
func NewClient(config aws.Config, endpoint string) *s3.Client {
	options := s3.Options{
		Region:      config.Region,
		Credentials: config.Credentials,
		Retryer:     retry.AddWithMaxBackoffDelay(retry.NewStandard(), 100*time.Millisecond),
		// A view is verified against the hash in its key.
		ResponseChecksumValidation: aws.ResponseChecksumValidationWhenRequired,
		RequestChecksumCalculation: aws.RequestChecksumCalculationWhenRequired,
	}
	if endpoint != "" {
		options.BaseEndpoint = &endpoint
		options.UsePathStyle = true
	}
	return s3.New(options)
}

// Bucket is one S3 bucket.
type Bucket struct {
	Name string
	// Client is called for each operation, so that the client can be created lazily.
	Client func() *s3.Client
}

// Get implements storage.Reader.
func (b Bucket) Get(ctx context.Context, key, knownETag string) (storage.Object, error) {
	ctx, cancel := context.WithTimeout(ctx, operationTimeout)
	defer cancel()
	input := &s3.GetObjectInput{Bucket: &b.Name, Key: &key}
	if knownETag != "" {
		input.IfNoneMatch = &knownETag
	}
	output, err := b.Client().GetObject(ctx, input)
	if err != nil {
		return storage.Object{}, TranslateError(err)
	}
	defer output.Body.Close()
	body, err := io.ReadAll(output.Body)
	return storage.Object{Body: body, ETag: aws.ToString(output.ETag)}, TranslateError(err)
}

// Put implements storage.Bucket.
func (b Bucket) Put(ctx context.Context, key string, body []byte, condition string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, operationTimeout)
	defer cancel()
	input := &s3.PutObjectInput{Bucket: &b.Name, Key: &key, Body: bytes.NewReader(body)}
	switch condition {
	case storage.Always:
	case storage.IfAbsent:
		input.IfNoneMatch = &condition
	default:
		input.IfMatch = &condition
	}
	output, err := b.Client().PutObject(ctx, input)
	err = TranslateError(err)
	if errors.Is(err, storage.ErrNotFound) {
		return "", storage.ErrConflict // If-Match on a deleted object returns 404
	} else if err != nil {
		return "", err
	}
	return aws.ToString(output.ETag), nil
}

// Delete implements storage.Bucket.
func (b Bucket) Delete(ctx context.Context, key string) error {
	ctx, cancel := context.WithTimeout(ctx, operationTimeout)
	defer cancel()
	_, err := b.Client().DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.Name, Key: &key})
	return TranslateError(err)
}

// List implements storage.Bucket.
func (b Bucket) List(ctx context.Context, prefix string, visit func(key string) error) error {
	pages := s3.NewListObjectsV2Paginator(b.Client(), &s3.ListObjectsV2Input{Bucket: &b.Name, Prefix: &prefix})
	for pages.HasMorePages() {
		pageCtx, cancel := context.WithTimeout(ctx, operationTimeout)
		page, err := pages.NextPage(pageCtx)
		cancel()
		if err != nil {
			return TranslateError(err)
		}
		for _, object := range page.Contents {
			if err := visit(aws.ToString(object.Key)); err != nil {
				return err
			}
		}
	}
	return nil
}

// TranslateError maps S3's errors to package storage's. Any other error remains the cause, which only the log
// gets, because it can contain the names of the bucket and the role.
func TranslateError(err error) error {
	if err == nil {
		return nil
	}
	response, hasResponse := errors.AsType[*awshttp.ResponseError](err)
	if !hasResponse || response.HTTPStatusCode() == 0 {
		return fmt.Errorf("S3 could not be reached: %w", err)
	}
	code := ""
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		code = api.ErrorCode()
	}
	switch status := response.HTTPStatusCode(); {
	case status == http.StatusNotModified:
		return storage.ErrNotModified
	case code == "NoSuchKey":
		return storage.ErrNotFound
	case status == http.StatusPreconditionFailed, status == http.StatusConflict:
		return storage.ErrConflict
	default:
		return fmt.Errorf("S3 returned %d %s: %w", status, code, err)
	}
}
