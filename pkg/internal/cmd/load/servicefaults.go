package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/oriel/oriel/pkg/internal/devstack/fakes3"
)

const stillConnected = "the account is still connected"

var serviceFaults = []fault{
	{"DynamoDB throttles each first attempt", "", (*loadGenerator).throttleTable},
	{"DynamoDB and S3 store writes but their responses are lost", "", (*loadGenerator).dropWriteResponses},
	{"the provider is down during a refresh", `status 503\); ` + stillConnected, (*loadGenerator).stopProvider},
	{"the egress proxy is killed mid-request", "network error|" + stillConnected, (*loadGenerator).killProxy},
}

// onFirstAttempt applies fault to a request, and not to its retry, which has the same path and body.
func onFirstAttempt(fault fakes3.Fault) fakes3.Fault {
	var attempted sync.Map
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		body, _ := io.ReadAll(r.Body) // the server rejects a truncated body
		r.Body = io.NopCloser(bytes.NewReader(body))
		key := r.URL.Path + string(body)
		if _, isRetry := attempted.LoadAndDelete(key); isRetry {
			next.ServeHTTP(w, r)
			return
		}
		attempted.Store(key, true)
		fault(w, r, next)
	}
}

// waitForEffects waits for a cycle of requests, and until each counter shows that its fault has occurred.
func (g *loadGenerator) waitForEffects(ctx context.Context, counters ...*atomic.Int64) error {
	for _, counter := range counters {
		if err := g.waitForStatistics(ctx, "the fault to occur", func(statistics) bool { return counter.Load() > 0 }); err != nil {
			return err
		}
	}
	return g.waitForCycle(ctx)
}

func (g *loadGenerator) throttleTable(ctx context.Context) error {
	var throttleCount atomic.Int64
	removeFault := g.services.table.setFault(onFirstAttempt(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		throttleCount.Add(1)
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, `{"__type":"com.amazonaws.dynamodb.v20120810#ThrottlingException","message":"Throttled"}`)
	}))
	defer removeFault()
	return g.waitForEffects(ctx, &throttleCount)
}

func (g *loadGenerator) dropWriteResponses(ctx context.Context) error {
	var tableDropCount, bucketDropCount atomic.Int64
	newFault := func(dropCount *atomic.Int64) fakes3.Fault {
		return onFirstAttempt(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			next.ServeHTTP(w, r)
			isFunctionPut := r.Method == http.MethodPut && r.Header.Get("Amz-Sdk-Request") != ""
			if isFunctionPut || strings.HasSuffix(r.Header.Get("X-Amz-Target"), ".PutItem") {
				dropCount.Add(1)
				panic(http.ErrAbortHandler)
			}
		})
	}
	removeTableFault := g.services.table.setFault(newFault(&tableDropCount))
	defer removeTableFault()
	removeBucketFault := g.services.filesBucket.setFault(newFault(&bucketDropCount))
	defer removeBucketFault()
	return g.waitForEffects(ctx, &tableDropCount, &bucketDropCount)
}

func (g *loadGenerator) stopProvider(ctx context.Context) error {
	g.services.provider.isUnavailable.Store(true)
	defer g.services.provider.isUnavailable.Store(false)
	return g.waitForExpectedError(ctx)
}

// killProxy kills every instance after the provider has stored an order, so that a retry would repeat it.
// That can also interrupt a refresh, whose tokens only a provider's grace period can restore.
func (g *loadGenerator) killProxy(ctx context.Context) error {
	provider := g.services.provider
	provider.hasGracePeriod.Store(true)
	provider.onOrder.Store(new(sync.OnceFunc(func() {
		for _, instance := range g.services.proxy.Pool.Instances() {
			instance.Stop()
		}
	})))
	defer provider.onOrder.Store(nil)
	return g.waitForExpectedError(ctx)
}

func (g *loadGenerator) waitForExpectedError(ctx context.Context) error {
	if err := g.waitForStatistics(ctx, "an error", func(s statistics) bool { return s.expectedErrorCount > 0 }); err != nil {
		return err
	}
	return g.waitForCycle(ctx)
}
