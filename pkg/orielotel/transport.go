package orielotel

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/oriel/oriel/pkg/internal/server/egress"
)

// transport records a span for each HTTP request, until its response's headers arrive. Unlike otelhttp, it omits the
// path and the query, which usually contain arguments.
type transport struct {
	spans trace.Tracer
	next  http.RoundTripper
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if !trace.SpanContextFromContext(request.Context()).IsValid() {
		return t.next.RoundTrip(request)
	}
	method := cmp.Or(request.Method, http.MethodGet)
	ctx, span := t.spans.Start(request.Context(), method, trace.WithSpanKind(trace.SpanKindClient),
		trace.WithAttributes(attribute.String("http.request.method", method), attribute.String("server.address", request.URL.Hostname())))
	defer span.End()
	traced := request.Clone(ctx)
	propagation.TraceContext{}.Inject(ctx, propagation.HeaderCarrier(traced.Header))
	response, err := t.next.RoundTrip(traced)
	if err != nil {
		setError(span, fmt.Sprintf("%T", err))
		return nil, err
	}
	response.Request = request
	span.SetAttributes(attribute.Int("http.response.status_code", response.StatusCode))
	if response.StatusCode >= http.StatusBadRequest {
		setError(span, strconv.Itoa(response.StatusCode))
	}
	return response, nil
}

// ResolveURL is for [egress.ResolveStubURL].
func (t transport) ResolveURL(target string) string { return egress.ResolveStubURL(t.next, target) }
