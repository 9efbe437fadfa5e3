package orielotel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/server/egress"
	"github.com/oriel/oriel/pkg/internal/server/redact"
	"github.com/oriel/oriel/pkg/internal/util/netutil"
)

const (
	// defaultExportTimeout is shorter than the standard 10 s, because Lambda bills for the wait.
	defaultExportTimeout = 2 * time.Second
	// suspensionDuration is how long spans are dropped after a failed export, so that not every invocation waits for the timeout.
	suspensionDuration = 30 * time.Second
)

// exporter is the official exporter, behind the app's egress policy.
type exporter struct {
	sdktrace.SpanExporter
	server *server.Server
	// allowlist is empty for a collector on loopback.
	allowlist     []string
	headersSecret string
	timeout       time.Duration
	// transport is the runtime's, without tracing. It is set when the server starts.
	transport http.RoundTripper
	// suspendedUntil needs no lock, since the SDK never calls ExportSpans concurrently.
	suspendedUntil time.Time
}

// getExporterVariable returns the variable for traces, or else the one for every signal.
func getExporterVariable(suffix string) string {
	return strings.TrimSpace(cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+suffix), os.Getenv("OTEL_EXPORTER_OTLP_"+suffix)))
}

func newExporter(s *server.Server, headersSecret string) (*exporter, error) {
	if getExporterVariable("PROTOCOL") == "grpc" {
		return nil, errors.New(`OTEL_EXPORTER_OTLP_PROTOCOL is "grpc", which is not supported; use "http/protobuf" and the collector's HTTP endpoint`)
	}
	allowlist, err := deriveAllowlist(getExporterVariable("ENDPOINT"))
	if err != nil {
		return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_ENDPOINT: %w", err)
	}
	e := &exporter{server: s, allowlist: allowlist, headersSecret: headersSecret, timeout: defaultExportTimeout}
	if milliseconds, err := strconv.Atoi(getExporterVariable("TIMEOUT")); err == nil && milliseconds > 0 {
		e.timeout = time.Duration(milliseconds) * time.Millisecond
	}
	e.SpanExporter, err = otlptracehttp.New(context.Background(),
		otlptracehttp.WithHTTPClient(&http.Client{Transport: e}),
		otlptracehttp.WithRetry(otlptracehttp.RetryConfig{
			Enabled: true, InitialInterval: e.timeout / 20, MaxInterval: e.timeout / 4, MaxElapsedTime: e.timeout,
		}))
	return e, err
}

// deriveAllowlist returns the egress entry that reaches endpoint. Public hosts are reached only by HTTPS on port 443, so
// any other endpoint is a private service.
func deriveAllowlist(endpoint string) ([]string, error) {
	parsed, err := url.Parse(endpoint)
	if err != nil || parsed.Host == "" || egress.GetPort(parsed) == "" {
		return nil, errors.New(`expected a URL, such as "https://otlp.example.com" or "http://localhost:4318"`)
	}
	if netutil.IsLoopback(parsed.Host) {
		return nil, nil
	}
	entry := strings.ToLower(parsed.Hostname())
	port := egress.GetPort(parsed)
	if parsed.Scheme != "https" || port != "443" {
		entry = egress.PrivatePrefix + net.JoinHostPort(entry, port)
	}
	return []string{entry}, egress.ValidateEntry(entry)
}

// ExportSpans logs a failure and does not return it, since the SDK would log it again without redaction.
func (e *exporter) ExportSpans(ctx context.Context, spans []sdktrace.ReadOnlySpan) error {
	if time.Now().Before(e.suspendedUntil) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, e.timeout)
	defer cancel()
	if err := e.SpanExporter.ExportSpans(ctx, spans); err != nil {
		e.suspendedUntil = time.Now().Add(suspensionDuration)
		e.server.Logger().Warn("exporting spans failed; spans are dropped for "+suspensionDuration.String(), "error", redact.ForLog(err))
	}
	return nil
}

// RoundTrip sends a request to the collector.
func (e *exporter) RoundTrip(request *http.Request) (*http.Response, error) {
	runtime := e.server.Runtime()
	if e.headersSecret != "" && request.Response == nil { // a redirect may lead to another host
		request = request.Clone(request.Context())
		headers, err := server.ReadSecret(request.Context(), runtime.Secret, e.headersSecret)
		if err == nil {
			err = e.setHeaders(request.Header, headers)
		}
		if err != nil {
			return nil, errors.Join(err, request.Body.Close())
		}
	}
	if len(e.allowlist) == 0 && netutil.IsLoopback(request.URL.Host) {
		return http.DefaultTransport.RoundTrip(request)
	}
	return egress.NewClient("the span exporter", e.allowlist, e.transport).Transport.RoundTrip(request)
}

func (e *exporter) setHeaders(header http.Header, list string) error {
	for entry := range strings.SplitSeq(list, ",") {
		name, encodedValue, hasValue := strings.Cut(entry, "=")
		value, err := url.PathUnescape(strings.TrimSpace(encodedValue))
		if !hasValue || err != nil {
			return fmt.Errorf(`the secret %s is not a list of headers; write it as "name=value,name=value", with percent-encoded values`, e.headersSecret)
		}
		header.Set(strings.TrimSpace(name), value)
	}
	return nil
}

// declare adds the collector to the allowlist of each function that runs handlers, and passes on the variables.
func (e *exporter) declare(app *declaration.App) {
	handler := declaration.Handler{Kind: declaration.BuiltinHandler, Name: "span exporter", Groups: []route.Group{route.Tools, route.Resources, route.Prompts}, Egress: e.allowlist}
	if e.headersSecret != "" {
		handler.Secrets = []string{e.headersSecret}
	}
	app.OtherHandlers = append(app.OtherHandlers, handler)
	app.TracingVariables = map[string]string{}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		// Headers contain credentials, which must not enter a template.
		if strings.HasPrefix(name, "OTEL_") && !strings.HasSuffix(name, "_HEADERS") && name != e.headersSecret && value != "" {
			app.TracingVariables[name] = value
		}
	}
}
