//go:build oriel.nos3

// The local commands set this tag for an app that stores only its views in S3. The S3 client would take
// most of its first build, and a tenth of each link.

package oriellambda

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/server/files"
	"github.com/oriel/oriel/pkg/internal/server/storage"
)

func openBuckets(_ aws.Config, getenv func(string) string) (views, jobs storage.Bucket) {
	missing := newMissingBucket(env.JobsBucket)
	return localViews{missing, getenv(env.LocalS3) + "/" + getenv(env.ViewsBucket)}, missing
}

func findFileBucket(aws.Config, func(string) string) func() (files.Bucket, error) { return nil }

func serveFilesOnDemand(*server.Server) func() (files.Bucket, error) { return nil }

// localViews reads from the local stack's S3, which requires no signature.
type localViews struct {
	storage.Missing
	bucketURL string
}

// Get ignores knownETag, because a view's key is its hash.
func (v localViews) Get(ctx context.Context, key, _ string) (storage.Object, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, v.bucketURL+"/"+key, nil)
	if err != nil {
		return storage.Object{}, err
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return storage.Object{}, err
	}
	body, err := io.ReadAll(response.Body)
	err = errors.Join(err, response.Body.Close())
	switch response.StatusCode {
	case http.StatusOK:
		return storage.Object{Body: body}, err
	case http.StatusNotFound:
		return storage.Object{}, storage.ErrNotFound
	}
	return storage.Object{}, fmt.Errorf("the local S3 responded with %s", response.Status)
}
