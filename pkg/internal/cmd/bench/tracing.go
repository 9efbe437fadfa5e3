package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"

	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"
)

// collector is an OTLP endpoint. It keeps only the last request, so that decoding adds no time to a call.
type collector struct {
	*httptest.Server
	mutex    sync.Mutex
	lastBody []byte
}

func startCollector() *collector {
	c := new(collector)
	c.Server = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the function was stopped during its last export
		}
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.lastBody = body
	}))
	return c
}

func (c *collector) checkSpanCount(expected int) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	var request collectorpb.ExportTraceServiceRequest
	if err := proto.Unmarshal(c.lastBody, &request); err != nil {
		return err
	}
	actual := 0
	for _, resource := range request.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			actual += len(scope.GetSpans())
		}
	}
	if actual != expected {
		return fmt.Errorf("the last export to %s has %d spans, not %d", c.URL, actual, expected)
	}
	return nil
}

// measureTracing measures traced calls. Oriel exports after its response, but before it takes the next
// event, so consecutive calls include the export in both versions.
func (s *serviceRun) measureTracing(ctx context.Context, cfg configuration) error {
	var collectors []*collector
	for _, implementation := range []int{oriel, bare} {
		c := startCollector()
		defer c.Close()
		collectors = append(collectors, c)
		cfg.commands[implementation] = slices.Concat([]string{"env", "OTEL_EXPORTER_OTLP_ENDPOINT=" + c.URL}, cfg.commands[implementation])
	}
	for _, spanCount := range []int{smallSpanCount, largeSpanCount} {
		if err := s.measureOperations(ctx, cfg, newSizedCall(fmt.Sprintf("tracing: a call with %d spans", spanCount), "trace", spanCount)); err != nil {
			return err
		}
		for _, c := range collectors {
			if err := c.checkSpanCount(spanCount); err != nil {
				return err
			}
		}
	}
	return nil
}
