// Package oriellambda runs an app as an AWS Lambda function behind API Gateway.
//
// Each function is a main of a few lines:
//
//	func main() { oriellambda.Start(app.New(), oriellambda.Tools) }
package oriellambda

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"
	"strconv"

	"github.com/aws/aws-lambda-go/lambda"

	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/oriel"
)

// Group is the part of the protocol that one function serves.
type Group route.Group

// The four functions.
const (
	// Lifecycle serves initialize, server/discover, ping, notifications and OAuth discovery.
	Lifecycle = Group(route.Lifecycle)
	// Tools serves tools and tasks. On the plain /mcp route it serves everything.
	Tools = Group(route.Tools)
	// Resources serves resources and views.
	Resources = Group(route.Resources)
	// Prompts serves prompts and completions.
	Prompts = Group(route.Prompts)
)

// Start serves one group of an app's methods, and never returns. The oriel command runs the same
// executable with arguments, to read the app's declaration or to serve it over stdio.
func Start(app *oriel.App, group Group) {
	if err := run(server.Of(app), route.Group(group), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func run(s *server.Server, group route.Group, args []string) error {
	if len(args) > 0 {
		return runCommand(context.Background(), s, args)
	}
	if os.Getenv("AWS_LAMBDA_RUNTIME_API") == "" {
		return fmt.Errorf(`this is the %s function of %s, which Lambda runs; to run it locally, use "go tool oriel dev"`, group, s.Options().Name)
	}
	if override := os.Getenv(env.Group); override != "" && os.Getenv(env.LocalS3) != "" {
		group = route.Group(override)
	}
	setMemoryLimit(os.Getenv)
	if hasOneCPU(os.Getenv) {
		runtime.GOMAXPROCS(1)
	}
	f, err := newFunction(s, group, os.Getenv, os.Stdout)
	if err != nil {
		return err
	}
	enlargeRuntimeWriteBuffer()
	isStreaming := os.Getenv(env.Stream) == "1"
	switch {
	case s.Tracer() != nil:
		lambda.Start(func(ctx context.Context, e *event) (io.Reader, error) { return f.invokeTraced(ctx, e, isStreaming) })
	case isStreaming:
		// Only a handler that aws-lambda-go calls by reflection may return a stream.
		lambda.Start(f.invokeStreaming)
	default:
		lambda.Start(f)
	}
	return nil
}

// enlargeRuntimeWriteBuffer lets aws-lambda-go send each 32 KiB chunk of a response in one system call, and not in
// three. Its client is a clone of the default transport, and has no option of its own.
func enlargeRuntimeWriteBuffer() {
	if transport, ok := http.DefaultTransport.(*http.Transport); ok && transport.WriteBufferSize == 0 {
		transport.WriteBufferSize = 33 << 10
	}
}

// hasOneCPU reports whether the function's CPU share is at most one core, although it detects two. A
// second thread then only adds a wake-up to each goroutine switch. An explicit GOMAXPROCS takes
// precedence.
func hasOneCPU(getenv func(string) string) bool {
	const megabytesPerCPU = 1769
	megabytes, _ := strconv.Atoi(getenv("AWS_LAMBDA_FUNCTION_MEMORY_SIZE")) // unset on this machine, which stands for the default of 512
	return megabytes <= megabytesPerCPU && getenv("GOMAXPROCS") == ""
}
