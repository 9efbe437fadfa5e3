package main

import (
	"context"
	"errors"
	"os"

	"github.com/aws/aws-lambda-go/lambdacontext"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/oriel/oriel/pkg/oriel"
	"github.com/oriel/oriel/scripts/benchmarks/workload"
)

// requestSpanCount counts the spans of the request, its validation and its handler.
const requestSpanCount = 3

// addTracedTool adds a tool whose call has spanCount spans in total.
func addTracedTool(app *oriel.App) {
	tracer := otel.Tracer(workload.App)
	addSizeTool(app, oriel.Tool{Name: "trace"}, func(ctx context.Context, spanCount int) (int, error) {
		for range spanCount - requestSpanCount {
			_, span := tracer.Start(ctx, "step")
			span.End()
		}
		return spanCount, nil
	})
}

// instrumentDirectly records the spans that orielotel does. It exports them before the response, as
// OpenTelemetry's Lambda instrumentation does.
func instrumentDirectly(app *oriel.App) {
	if os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT") == "" {
		return
	}
	exporter, err := otlptracehttp.New(context.Background())
	if err != nil {
		panic(err)
	}
	appResource, err := resource.New(context.Background(), resource.WithTelemetrySDK(), resource.WithAttributes(
		attribute.String("service.name", workload.App), attribute.String("service.version", "0.0.0"), attribute.String("faas.name", lambdacontext.FunctionName)))
	if err != nil {
		panic(err)
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(appResource))
	otel.SetTracerProvider(provider)
	tracer := provider.Tracer("direct")
	app.Use(func(ctx context.Context, request oriel.Request, next func(context.Context) error) error {
		ctx = propagation.TraceContext{}.Extract(ctx, propagation.HeaderCarrier(request.Header))
		ctx, requestSpan := tracer.Start(ctx, request.Method+" "+request.Name, trace.WithSpanKind(trace.SpanKindServer), trace.WithAttributes(
			attribute.String("mcp.method.name", request.Method), attribute.String("mcp.protocol.version", request.ProtocolVersion),
			attribute.String("gen_ai.operation.name", "execute_tool"), attribute.String("gen_ai.tool.name", request.Name)))
		_, validationSpan := tracer.Start(ctx, "validate")
		validationSpan.End()
		handlerCtx, handlerSpan := tracer.Start(ctx, "handler")
		err := next(handlerCtx)
		handlerSpan.End()
		requestSpan.End()
		return errors.Join(err, provider.ForceFlush(ctx))
	})
}
