// Package datastores runs an app's table and its files bucket on loopback.
package datastores

import (
	"context"
	"errors"
	"os"

	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/server/files/locals3"
	"github.com/oriel/oriel/pkg/internal/testutil/dynalite"
)

const tableName = "data"

// Stores are dynalite and the local bucket.
type Stores struct {
	TableURL, BucketURL string
	// Close stops both, and deletes their data.
	Close func()
}

// Start starts both, empty.
func Start(ctx context.Context) (Stores, error) {
	directory, err := os.MkdirTemp("", "oriel-files-")
	if err != nil {
		return Stores{}, err
	}
	bucket, err := locals3.Start(directory)
	if err != nil {
		return Stores{}, errors.Join(err, os.Remove(directory))
	}
	database, err := dynalite.Start(ctx, tableName)
	if err != nil {
		bucket.Close()
		return Stores{}, errors.Join(err, os.Remove(directory))
	}
	return Stores{database.URL, bucket.URL, func() {
		database.Close()
		bucket.Close()
		_ = os.RemoveAll(directory) // it is temporary
	}}, nil
}

// ListVariables returns the environment entries with which a function uses TableURL and BucketURL.
func (s Stores) ListVariables() []string {
	return []string{
		env.Table + "=" + tableName, "AWS_ENDPOINT_URL_DYNAMODB=" + s.TableURL, env.LocalFilesBucket + "=" + s.BucketURL,
		"AWS_REGION=us-east-1", "AWS_ACCESS_KEY_ID=testing", "AWS_SECRET_ACCESS_KEY=testing",
	}
}
