package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/url"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/storage/s3store"
	"github.com/oriel/oriel/pkg/oriel"
)

// directBucket stores files with the SDK's client.
type directBucket struct {
	client *s3.Client
	name   *string
}

func addDirectFileTools(app *oriel.App) {
	bucketURL, err := url.Parse(os.Getenv(env.LocalFilesBucket))
	if err != nil {
		panic(err)
	}
	secretKey, _ := bucketURL.User.Password()
	client := s3store.NewClient(newConfig(bucketURL.User.Username(), secretKey), "http://"+bucketURL.Host)
	presigner := s3.NewPresignClient(client)
	bucket := directBucket{client, new(strings.TrimPrefix(bucketURL.Path, "/"))}
	for name, write := range map[string]func(context.Context, *string, int) error{"publish": bucket.putBytes, "publish_stream": bucket.putStream} {
		addSizeTool(app, oriel.Tool{Name: name}, func(ctx context.Context, size int) (int, error) {
			key := new(layout.FormatRetentionPrefix(1) + "direct/" + rand.Text())
			if err := write(ctx, key, size); err != nil {
				return 0, err
			}
			_, err := presigner.PresignGetObject(ctx, &s3.GetObjectInput{Bucket: bucket.name, Key: key})
			return size, err
		})
	}
	type uploadInput struct {
		Document protocol.FileReference `json:"document"`
	}
	// The benchmark puts the object's key in the reference's name.
	app.AddTool(oriel.Tool{Name: "read_upload", Description: "Reads an upload"}, func(ctx context.Context, in uploadInput) (sizeOutput, error) {
		output, err := client.GetObject(ctx, &s3.GetObjectInput{Bucket: bucket.name, Key: &in.Document.Name})
		if err != nil {
			return sizeOutput{}, err
		}
		size, err := countBytes(output.Body, nil)
		return sizeOutput{size}, err
	})
}

func (b directBucket) putBytes(ctx context.Context, key *string, size int) error {
	_, err := b.client.PutObject(ctx, &s3.PutObjectInput{Bucket: b.name, Key: key, Body: newContent(size)})
	return err
}

// putStream uses a multipart upload, because PutObject needs the length in advance.
func (b directBucket) putStream(ctx context.Context, key *string, size int) error {
	upload, err := b.client.CreateMultipartUpload(ctx, &s3.CreateMultipartUploadInput{Bucket: b.name, Key: key})
	if err != nil {
		return err
	}
	stream := newStream(size)
	buffer := make([]byte, 8<<20)
	var parts []types.CompletedPart
	for partNumber := int32(1); ; partNumber++ {
		byteCount, err := io.ReadFull(stream, buffer)
		if errors.Is(err, io.EOF) {
			break
		}
		output, err := b.client.UploadPart(ctx, &s3.UploadPartInput{
			Bucket: b.name, Key: key, UploadId: upload.UploadId, PartNumber: &partNumber, Body: bytes.NewReader(buffer[:byteCount]),
		})
		if err != nil {
			return err
		}
		parts = append(parts, types.CompletedPart{ETag: output.ETag, PartNumber: &partNumber})
	}
	_, err = b.client.CompleteMultipartUpload(ctx, &s3.CompleteMultipartUploadInput{
		Bucket: b.name, Key: key, UploadId: upload.UploadId, MultipartUpload: &types.CompletedMultipartUpload{Parts: parts},
	})
	return err
}
