package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/devstack/fakeoidc"
	"github.com/oriel/oriel/pkg/internal/mcpclient"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/testutil/datastores"
	"github.com/oriel/oriel/pkg/internal/testutil/measure"
	"github.com/oriel/oriel/pkg/internal/testutil/proxyfunction"
	"github.com/oriel/oriel/scripts/benchmarks/workload"
)

const (
	// The large sizes are ten times the usual: a 10 kB item, a page of 100, a 100 kB API response, a 1 MB file and 10 spans.
	smallBytes         = 100
	largeItemBytes     = 100_000
	largePageSize      = 1000
	largeResponseBytes = 1_000_000
	largeFileBytes     = 10_000_000
	smallSpanCount     = 3
	largeSpanCount     = 100
)

// runServices measures Oriel's features against the same tools on the AWS SDK or net/http.
func (b *bench) runServices(ctx context.Context) error {
	_, err := runCommand(exec.CommandContext(ctx, "env", "CGO_ENABLED=0", "go", "build", "-C", b.root, "-tags=lambda.norpc", "-ldflags=-s -w", "-buildvcs=false",
		"-o", b.dir+"/", "./pkg/internal/cmd/bench/serviceapp", "./pkg/internal/cmd/egressproxy"))
	if err != nil {
		return err
	}
	stores, err := datastores.Start(ctx)
	if err != nil {
		return err
	}
	defer stores.Close()
	issuer := fakeoidc.Start(fakeoidc.Options{})
	defer issuer.Close()
	api := httptest.NewServer(newAPIHandler())
	defer api.Close()

	executable := filepath.Join(b.dir, "serviceapp")
	cfg := configuration{lambdaTransport{}, commandSet{oriel: {executable}, bare: {"env", workload.DirectVariable + "=1", executable}}, append(stores.ListVariables(),
		workload.IssuerVariable+"="+issuer.URL, env.ConnectionKey+"=testing",
		env.LocalS3+"="+api.URL, env.StubServers+"="+workload.APIHostname+"="+api.URL, // stub servers require LocalS3
	)}
	run := &serviceRun{
		header:   http.Header{"Authorization": {"Bearer " + issuer.Token("ada", workload.Audience)}},
		duration: b.scaleDuration(450 * time.Millisecond),
		table:    measure.NewTable(os.Stdout, "Services: median milliseconds", "", "Oriel", "Direct", "Oriel ÷ direct", "Targets"),
	}
	if err := run.measureAll(ctx, cfg, run.prepareOperations); err != nil {
		return err
	}
	if err := run.measureTracing(ctx, cfg); err != nil {
		return err
	}
	return run.measureProxy(ctx, cfg, b.dir, api.URL)
}

// measureProxy compares the egress proxy with one written directly, and then with a request that uses no proxy.
func (s *serviceRun) measureProxy(ctx context.Context, cfg configuration, executableDir, apiURL string) error {
	proxy := proxyfunction.Start(filepath.Join(executableDir, "egressproxy"), workload.APIHostname, apiURL)
	defer proxy.Close()
	directProxy := proxyfunction.Start(filepath.Join(executableDir, "serviceapp"), workload.APIHostname, apiURL)
	defer directProxy.Close()

	cfg.env = slices.Concat(cfg.env, []string{proxy.Variable})
	proxiedCfg := cfg
	proxiedCfg.env = slices.Concat(cfg.env, []string{"AWS_ENDPOINT_URL_LAMBDA=" + directProxy.Server.URL})
	if err := s.measureOperations(ctx, proxiedCfg, newSizedCalls("egress proxy: GET", "fetch", smallBytes, largeResponseBytes)...); err != nil {
		return err
	}
	referenceRun := *s
	referenceRun.hasNoTarget = true
	return referenceRun.measureOperations(ctx, cfg, newSizedCalls("egress proxy, against no proxy: GET", "fetch", smallBytes, largeResponseBytes)...)
}

// newAPIHandler returns as many bytes as the path specifies.
func newAPIHandler() http.Handler {
	content := bytes.Repeat([]byte("x"), largeResponseBytes)
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{access}/{size}", func(w http.ResponseWriter, r *http.Request) {
		if r.PathValue("access") == "private" && r.Header.Get("Authorization") != "Bearer "+workload.APIToken {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		size, _ := strconv.Atoi(r.PathValue("size")) // the validator detects an empty body
		_, _ = w.Write(content[:size])
	})
	return routes
}

// serviceRun is the state of the services section.
type serviceRun struct {
	// header authenticates each request.
	header   http.Header
	duration time.Duration
	table    measure.Table
	// hasNoTarget is set if the direct version does a smaller job.
	hasNoTarget bool
}

func (s *serviceRun) authenticate(op operation) operation {
	op.header = s.header
	return op
}

// measureAll starts the two versions, and writes a row for each operation that prepare returns.
func (s *serviceRun) measureAll(ctx context.Context, cfg configuration, prepare func(context.Context, *serverGroup) ([]operation, error)) error {
	group, err := cfg.start(s.authenticate(newInitializeOperation()))
	if err != nil {
		return err
	}
	defer group.stop()
	ops, err := prepare(ctx, group)
	if err != nil {
		return err
	}
	for _, op := range ops {
		r := group.measureWarm(ctx, s.authenticate(op), s.duration)
		if err := r.joinErrors(oriel, bare); err != nil {
			return err
		}
		overhead := r.wall.getOverhead()
		outcome := formatOutcome("1.2 × direct", overhead <= 1.2)
		if s.hasNoTarget {
			outcome = ""
		}
		s.table.WriteRow(r.name, measure.FormatNumber(r.wall[oriel]), measure.FormatNumber(r.wall[bare]), measure.FormatNumber(overhead), outcome)
	}
	return nil
}

// measureOperations is measureAll for operations that need no preparation.
func (s *serviceRun) measureOperations(ctx context.Context, cfg configuration, ops ...operation) error {
	return s.measureAll(ctx, cfg, func(context.Context, *serverGroup) ([]operation, error) { return ops, nil })
}

func (s *serviceRun) sendOnce(group *serverGroup, implementation int, op operation) error {
	_, err := group.runBatch(implementation, op, group.transport.encode(s.authenticate(op)), 1)
	return err
}

// prepareOperations stores the data that the returned operations read. Each "put" precedes its "get".
func (s *serviceRun) prepareOperations(ctx context.Context, group *serverGroup) ([]operation, error) {
	for _, op := range []operation{newSizedCall("", "fill_list", largePageSize), newSizedCall("", "store_token", 0)} {
		if err := errors.Join(s.sendOnce(group, oriel, op), s.sendOnce(group, bare, op)); err != nil {
			return nil, err
		}
	}
	ops := slices.Concat(
		[]operation{newSizedCall("a call that uses no service", "echo", 0)},
		newSizedCalls("collection: put", "put", smallBytes, largeItemBytes),
		newSizedCalls("collection: get", "get", smallBytes, largeItemBytes),
		newSizedCalls("collection: update", "update", smallBytes, largeItemBytes),
		[]operation{newSizedCall("collection: list 10 items", "list", 10), newSizedCall("collection: list 1,000 items", "list", largePageSize)},
		[]operation{newReceiptCall(smallBytes, false), newReceiptCall(largeItemBytes, false), newReceiptCall(smallBytes, true), newReceiptCall(largeItemBytes, true)},
		newSizedCalls("connection, without the proxy: GET", "fetch_as_user", smallBytes, largeResponseBytes),
		newSizedCalls("files: publish", "publish", smallBytes, largeFileBytes),
		newSizedCalls("files: publish a stream of", "publish_stream", largeFileBytes),
	)
	for _, size := range []int{smallBytes, largeFileBytes} {
		file, err := s.uploadFile(ctx, group, size)
		if err != nil {
			return nil, err
		}
		op := newSizedCall("files: read an upload of "+formatBytes(size), "read_upload", size)
		op.request = mcpclient.NewCallRequest("read_upload", measure.Object{"document": file})
		ops = append(ops, op)
	}
	return ops, nil
}

// uploadFile returns a reference whose name is the object's key, which the direct version reads.
func (s *serviceRun) uploadFile(ctx context.Context, group *serverGroup, size int) (protocol.FileReference, error) {
	var target protocol.UploadTarget
	err := s.sendOnce(group, oriel, operation{
		request: mcpclient.NewCallRequest(protocol.UploadTool, protocol.UploadRequest{Tool: "read_upload", Argument: "document", Name: "a.bin", Size: int64(size)}),
		validate: func(response measure.Response) error {
			if text := response.ErrorText(); text != "" {
				return errors.New(text)
			}
			return protocol.Unmarshal(protocol.MustMarshal(response.Result["structuredContent"]), &target)
		},
	})
	if err != nil {
		return target.File, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPut, target.URL, bytes.NewReader(make([]byte, size)))
	if err != nil {
		return target.File, err
	}
	for name, value := range target.Headers {
		request.Header.Set(name, value)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return target.File, err
	}
	_, target.File.Name, _ = strings.Cut(request.URL.Path[1:], "/")
	return target.File, response.Body.Close() // reading the upload detects a rejected one
}

func newSizedCall(name, tool string, size int) operation {
	in := measure.Object{"size": size}
	return operation{name: name, request: mcpclient.NewCallRequest(tool, in), validate: measure.NewValidator(requestID, measure.Object{"structuredContent": in})}
}

func newSizedCalls(label, tool string, sizes ...int) (ops []operation) {
	for _, size := range sizes {
		ops = append(ops, newSizedCall(label+" "+formatBytes(size), tool, size))
	}
	return ops
}

// newReceiptCall expects a new receipt from each first call, and one for each version from repeated calls.
func newReceiptCall(size int, isRepeated bool) operation {
	const versionCount, idBytes = 2, 26
	tool := "first_call"
	if isRepeated {
		tool = "repeated_call"
	}
	op := newSizedCall("deduplication: "+strings.ReplaceAll(tool, "_", " ")+", "+formatBytes(size), tool, size)
	receiptIDs := map[string]bool{}
	op.validate = func(response measure.Response) error {
		receipt := fmt.Sprint(measure.GetPath(response.Result, "content", 0, "text"))
		if len(receipt) != size || response.ErrorText() != "" {
			return fmt.Errorf("the receipt has %d bytes, not %d: %s", len(receipt), size, response.ErrorText())
		}
		isKnown := receiptIDs[receipt[:idBytes]]
		receiptIDs[strings.Clone(receipt[:idBytes])] = true
		if isRepeated && len(receiptIDs) > versionCount || !isRepeated && isKnown {
			return errors.New("the handler ran for a repeated call, or did not run for a first call")
		}
		return nil
	}
	return op
}

func formatBytes(size int) string {
	switch {
	case size >= 1e6:
		return fmt.Sprint(size/1e6, " MB")
	case size >= 1e3:
		return fmt.Sprint(size/1e3, " kB")
	}
	return fmt.Sprint(size, " B")
}
