package main

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"
	"strings"

	lambdaruntime "github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/lambda/types"

	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/oriel"
	"github.com/oriel/oriel/scripts/benchmarks/workload"
)

// proxyRequest is the payload of the direct proxy. Its response is a line with a proxyHead, and then the body.
type proxyRequest struct {
	Method, URL string
	Header      http.Header
}

type proxyHead struct {
	Status int
	Header http.Header
}

// proxyResponse has no exported field, so that aws-lambda-go streams it.
type proxyResponse struct {
	content io.Reader
	body    io.Closer
}

func (r proxyResponse) Read(buffer []byte) (int, error) { return r.content.Read(buffer) }

func (r proxyResponse) Close() error { return r.body.Close() }

// startDirectProxy serves an egress proxy on aws-lambda-go and net/http.
func startDirectProxy() {
	runtime.GOMAXPROCS(1) // as in Oriel's proxy
	allowedHostname, origin, _ := strings.Cut(os.Getenv(env.StubServers), "=")
	lambdaruntime.Start(func(ctx context.Context, in proxyRequest) (io.Reader, error) {
		path, isAllowed := strings.CutPrefix(in.URL, "https://"+allowedHostname+"/")
		if !isAllowed {
			return nil, errors.New("the hostname is not allowed")
		}
		request, err := http.NewRequestWithContext(ctx, in.Method, origin+"/"+path, nil) //nolint:gosec // the benchmark's own server
		if err != nil {
			return nil, err
		}
		request.Header = in.Header
		response, err := http.DefaultTransport.RoundTrip(request) //nolint:bodyclose // aws-lambda-go closes it
		if err != nil {
			return nil, err
		}
		head, err := json.Marshal(proxyHead{response.StatusCode, response.Header})
		return proxyResponse{io.MultiReader(bytes.NewReader(append(head, '\n')), response.Body), response.Body}, err
	})
}

func addDirectProxyTool(app *oriel.App, config aws.Config) {
	config.BaseEndpoint = new(os.Getenv("AWS_ENDPOINT_URL_LAMBDA"))
	client := lambda.NewFromConfig(config)
	addSizeTool(app, oriel.Tool{Name: "fetch"}, func(ctx context.Context, size int) (int, error) {
		payload, err := json.Marshal(proxyRequest{Method: http.MethodGet, URL: fmt.Sprint("https://", workload.APIHostname, "/public/", size)})
		if err != nil {
			return 0, err
		}
		output, err := client.InvokeWithResponseStream(ctx, &lambda.InvokeWithResponseStreamInput{FunctionName: new("proxy"), Payload: payload})
		if err != nil {
			return 0, err
		}
		return countProxiedBytes(output.GetStream())
	})
}

// countProxiedBytes requires that the first chunk has the whole head, as it does on loopback.
func countProxiedBytes(stream *lambda.InvokeWithResponseStreamEventStream) (byteCount int, err error) {
	defer stream.Close()
	var head proxyHead
	for event := range stream.Events() {
		chunk, isChunk := event.(*types.InvokeWithResponseStreamResponseEventMemberPayloadChunk)
		if !isChunk {
			continue
		}
		content := chunk.Value.Payload
		if head.Status == 0 {
			var line []byte
			line, content, _ = bytes.Cut(content, []byte("\n"))
			if err := json.Unmarshal(line, &head); err != nil {
				return 0, err
			}
		}
		byteCount += len(content)
	}
	return byteCount, stream.Err()
}
