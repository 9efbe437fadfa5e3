package main

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"

	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/internal/devstack"
	"github.com/oriel/oriel/pkg/internal/devstack/fakes3"
	"github.com/oriel/oriel/pkg/internal/protocol"
)

// roleARN is in S3's error messages, which no client may receive.
const roleARN = "arn:aws:iam::111122223333:role/function"

// newS3Injector returns an injector that applies fault to every S3 request.
func newS3Injector(fault fakes3.Fault) func(*loadGenerator, context.Context) error {
	return func(g *loadGenerator, ctx context.Context) error {
		g.S3.SetFault(fault)
		defer g.S3.SetFault(nil)
		if err := g.exerciseOutage(ctx); err != nil {
			return err
		}
		return g.readUncachedView(ctx)
	}
}

// readUncachedView reads the view of the release that was never deployed, which no instance has cached.
func (g *loadGenerator) readUncachedView(ctx context.Context) error {
	err := g.S3.Upload(devstack.ViewsBucket, g.releases[1].output.BucketDir())
	g.requireError("the first read of a view", g.newClient().readView(ctx, protocol.LastLegacy, 1))
	return err
}

func abortConnection(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }

func newErrorFault(status int, code string) fakes3.Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(status)
		fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%s</Message></Error>", code, roleARN)
	}
}

// corruptObject changes a word in a view, which remains valid JSON, and zeroes the second half of any other object.
func corruptObject(w http.ResponseWriter, r *http.Request, s3 http.Handler) {
	recorder := httptest.NewRecorder()
	s3.ServeHTTP(recorder, r)
	body := recorder.Body.Bytes()
	if r.Method == http.MethodGet && recorder.Code == http.StatusOK {
		if strings.HasPrefix(r.URL.Path, "/"+devstack.ViewsBucket+"/") {
			body = bytes.Replace(body, []byte("release"), []byte("RELEASE"), 1)
		} else {
			clear(body[len(body)/2:])
		}
	}
	maps.Copy(w.Header(), recorder.Header())
	w.WriteHeader(recorder.Code)
	_, _ = w.Write(body) // w is a ResponseRecorder
}

// stallS3 blocks every request for longer than a function's S3 timeout.
func (g *loadGenerator) stallS3(ctx context.Context) error {
	stallCtx, resume := context.WithCancel(ctx)
	defer resume()
	g.S3.SetFault(func(w http.ResponseWriter, r *http.Request, s3 http.Handler) {
		<-stallCtx.Done()
		newErrorFault(http.StatusServiceUnavailable, "SlowDown")(w, r, s3)
	})
	defer g.S3.SetFault(nil)
	return g.readUncachedView(ctx)
}

// dropS3Responses drops the first response to each job write, so that the SDK's retry repeats the write.
func (g *loadGenerator) dropS3Responses(ctx context.Context) error {
	var dropCount atomic.Int64
	g.S3.SetFault(func(w http.ResponseWriter, r *http.Request, s3 http.Handler) {
		s3.ServeHTTP(w, r)
		if r.Method == http.MethodPut && strings.HasPrefix(r.URL.Path, "/"+devstack.JobsBucket+"/"+layout.JobsPrefix) &&
			strings.Contains(r.Header.Get("Amz-Sdk-Request"), "attempt=1;") {
			dropCount.Add(1)
			panic(http.ErrAbortHandler)
		}
	})
	defer g.S3.SetFault(nil)
	if err := g.waitForCycle(ctx); err != nil {
		return err
	}
	return g.waitForStatistics(ctx, "dropped responses", func(statistics) bool { return dropCount.Load() >= 9 })
}
