//go:build !oriel.nos3

package oriellambda

import (
	"path/filepath"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/server/files"
	"github.com/oriel/oriel/pkg/internal/server/files/locals3"
	"github.com/oriel/oriel/pkg/internal/server/files/s3files"
	"github.com/oriel/oriel/pkg/internal/server/storage"
	"github.com/oriel/oriel/pkg/internal/server/storage/s3store"
)

// openBuckets returns the function's buckets, whose client is created on first use.
func openBuckets(config aws.Config, getenv func(string) string) (views, jobs storage.Bucket) {
	client := sync.OnceValue(func() *s3.Client {
		if local := getenv(env.LocalS3); local != "" {
			return s3store.NewClient(aws.Config{Region: "local", Credentials: aws.AnonymousCredentials{}}, local)
		}
		return s3store.NewClient(config, getEndpointOverride(getenv, "S3"))
	})
	openBucket := func(variable string) storage.Bucket {
		if name := getenv(variable); name != "" {
			return s3store.Bucket{Name: name, Client: client}
		}
		return newMissingBucket(variable)
	}
	return openBucket(env.ViewsBucket), openBucket(env.JobsBucket)
}

// findFileBucket returns the argument of SetFileBucket in a function.
func findFileBucket(config aws.Config, getenv func(string) string) func() (files.Bucket, error) {
	if bucketURL := getenv(env.LocalFilesBucket); bucketURL != "" {
		return sync.OnceValues(func() (files.Bucket, error) { return s3files.NewFromURL(bucketURL) })
	}
	if name := getenv(env.FilesBucket); name != "" {
		return sync.OnceValues(func() (files.Bucket, error) { return s3files.New(config, getEndpointOverride(getenv, "S3"), name), nil })
	}
	return nil
}

// serveFilesOnDemand returns the argument of SetFileBucket over stdio. The server runs until the process exits.
func serveFilesOnDemand(s *server.Server) func() (files.Bucket, error) {
	return sync.OnceValues(func() (files.Bucket, error) {
		directory, err := s.FindDataDirectory()
		if err != nil {
			return nil, err
		}
		local, err := locals3.Start(filepath.Join(directory, layout.FilesDir))
		if err != nil {
			return nil, err
		}
		return s3files.NewFromURL(local.URL)
	})
}
