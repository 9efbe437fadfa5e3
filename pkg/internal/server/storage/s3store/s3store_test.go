package s3store_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/oriel/oriel/pkg/internal/devstack/fakes3"
	"github.com/oriel/oriel/pkg/internal/server/redact"
	"github.com/oriel/oriel/pkg/internal/server/storage"
	"github.com/oriel/oriel/pkg/internal/server/storage/s3store"
	"github.com/oriel/oriel/pkg/internal/testutil"
)

func newBucket(endpoint string) s3store.Bucket {
	client := s3store.NewClient(aws.Config{Region: "us-east-1", Credentials: aws.AnonymousCredentials{}}, endpoint)
	return s3store.Bucket{Name: "jobs", Client: func() *s3.Client { return client }}
}

func checkError(t *testing.T, actual, expected error) {
	t.Helper()
	if !errors.Is(actual, expected) {
		t.Errorf("error = %v, expected %v", actual, expected)
	}
}

func TestS3AndMemoryHaveSameSemantics(t *testing.T) {
	server, err := fakes3.Start("jobs")
	testutil.NoError(t, err)
	defer server.Close()
	for name, bucket := range map[string]storage.Bucket{"S3": newBucket(server.URL), "memory": new(storage.Memory)} {
		t.Run(name, func(t *testing.T) {
			ctx := t.Context()
			_, err := bucket.Get(ctx, "key", "")
			checkError(t, err, storage.ErrNotFound)
			firstETag, err := bucket.Put(ctx, "key", []byte("first"), storage.IfAbsent)
			testutil.NoError(t, err)
			_, err = bucket.Put(ctx, "key", []byte("duplicate"), storage.IfAbsent)
			checkError(t, err, storage.ErrConflict)
			_, err = bucket.Get(ctx, "key", firstETag)
			checkError(t, err, storage.ErrNotModified)

			secondETag, err := bucket.Put(ctx, "key", []byte("second"), firstETag)
			testutil.NoError(t, err)
			_, err = bucket.Put(ctx, "key", []byte("stale"), firstETag)
			checkError(t, err, storage.ErrConflict)
			object, err := bucket.Get(ctx, "key", firstETag)
			testutil.NoError(t, err)
			testutil.Equal(t, object, storage.Object{Body: []byte("second"), ETag: secondETag})

			for prefix, expectedKeys := range map[string][]string{"ke": {"key"}, "other": nil} {
				var keys []string
				testutil.NoError(t, bucket.List(ctx, prefix, func(key string) error {
					keys = append(keys, key)
					return nil
				}))
				testutil.Equal(t, keys, expectedKeys)
			}

			testutil.NoError(t, bucket.Delete(ctx, "key"))
			testutil.NoError(t, bucket.Delete(ctx, "key"))
			_, err = bucket.Put(ctx, "key", []byte("deleted"), secondETag)
			checkError(t, err, storage.ErrConflict)
		})
	}
}

func TestOnlyTheLogGetsResourceNames(t *testing.T) {
	for _, testCase := range []struct {
		status         int
		code, expected string
	}{
		{http.StatusNotFound, "NoSuchKey", storage.ErrConflict.Error()},
		{http.StatusConflict, "ConditionalRequestConflict", storage.ErrConflict.Error()},
		{http.StatusNotFound, "NoSuchBucket", "S3 returned 404 NoSuchBucket: internal error"},
		{http.StatusForbidden, "AccessDenied", "S3 returned 403 AccessDenied: internal error"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(testCase.status)
			fmt.Fprintf(w, "<Error><Code>%s</Code><Message>arn:aws:iam::123456789012:role/tools</Message></Error>", testCase.code)
		}))
		_, err := newBucket(server.URL).Put(t.Context(), "key", nil, `"etag"`)
		server.Close()
		message, isInternal := redact.ForCaller(err)
		testutil.Equal(t, message, testCase.expected)
		testutil.Equal(t, isInternal, !errors.Is(err, storage.ErrConflict))
		testutil.Equal(t, strings.Contains(redact.ForLog(err), "role/tools"), isInternal)
	}
}
