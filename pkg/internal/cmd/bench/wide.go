package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/devstack/fakeoidc"
	"github.com/oriel/oriel/pkg/internal/devstack/fakes3"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/views"
	"github.com/oriel/oriel/pkg/internal/testutil/measure"
	"github.com/oriel/oriel/scripts/benchmarks/workload"
)

// scenario is a list of operations in one configuration. The first is the handshake;
// if coldLabel is set, it is also measured from process start.
type scenario struct {
	configuration
	coldLabel string
	ops       []operation
}

// runWide measures inputs that no implementation was tuned for. A peer's error is printed instead of its measurement.
func (b *bench) runWide(ctx context.Context) error {
	builds, err := b.buildImplementations(ctx)
	if err != nil {
		return err
	}
	issuer := fakeoidc.Start(fakeoidc.Options{})
	defer issuer.Close()

	table := measure.NewTable(os.Stdout, "The wide set: median milliseconds", listColumns()...)
	var rows []row
	addRow := func(r row) {
		rows = append(rows, r)
		table.WriteRow(r.wall.formatCells(r.name)...)
	}
	for _, e := range buildScenarios(builds, issuer) {
		if e.coldLabel != "" {
			addRow(e.measureCold(ctx, e.coldLabel+": start to first response", b.scaleRounds(7), e.ops[0]))
		}
		group, err := e.start(e.ops[0])
		if err != nil {
			return err
		}
		for _, op := range e.ops[1:] {
			addRow(group.measureWarm(ctx, op, b.scaleDuration(700*time.Millisecond)))
		}
		group.stop()
	}
	for _, r := range rows {
		if err := r.joinErrors(oriel, bare); err != nil {
			return err
		}
		if err := r.joinErrors(goSDK, mcpGo, typeScript); err != nil {
			fmt.Printf("\nNo measurement for %v\n", err)
		}
	}
	printCPU("The wide set", rows)
	return b.measureFirstRead(builds.public[oriel])
}

func buildScenarios(builds variants, issuer *fakeoidc.Issuer) []scenario {
	standard := configuration{transport: lambdaTransport{}, commands: builds.public}
	wide := configuration{lambdaTransport{}, builds.public.exclude(bare), []string{workload.WideVariable + "=1"}}
	scenarios := []scenario{{configuration: standard, ops: []operation{newInitializeOperation(), newRowsCall(100), newRowsCall(10_000)}}}

	for _, count := range []int{50, 500} {
		cfg := standard
		label := fmt.Sprint(count+1, " tools")
		cfg.env = []string{workload.ToolsVariable + "=" + strconv.Itoa(count)}
		scenarios = append(scenarios, scenario{cfg, label, []operation{newInitializeOperation(), newListOperation(count, "rows"), newSmallCall().withName(label + ": small call")}})
	}

	deepList := newListOperation(20, "rows", "echo", "measure", "tally", "deep4", "deep40", "progress").withName("deep schemas: list")
	scenarios = append(scenarios, scenario{wide, "deep schemas", []operation{
		newInitializeOperation(), deepList, newDeepCall(4), newDeepCall(40), newNonASCIICall(10_000), newNonASCIICall(100_000),
		newLargeTextCall(300_000), newLargeTextCall(3_000_000), newLargeRowsCall(3_700), newLargeRowsCall(36_000),
	}})

	modern := scenario{configuration: standard, ops: []operation{newInitializeOperation()}}
	stdioCase := scenario{configuration{transport: stdioTransport{}, commands: builds.stdio}, "stdio", []operation{newInitializeOperation()}}
	for _, op := range listWorkloadOperations()[1:] {
		modern.ops = append(modern.ops, op.withModernVersion())
		stdioCase.ops = append(stdioCase.ops, op.withName("stdio: "+op.name))
	}

	oauth := scenario{configuration{lambdaTransport{}, builds.oauth, []string{workload.IssuerVariable + "=" + issuer.URL}}, "OAuth", nil}
	for _, op := range []operation{newInitializeOperation(), newSmallCall(), newRowsCall(1000)} {
		op.header = http.Header{"Authorization": {"Bearer " + issuer.Token("ada", workload.Audience)}}
		oauth.ops = append(oauth.ops, op.withName("OAuth: "+op.name))
	}

	sse := scenario{configuration: wide, ops: []operation{newInitializeOperation(), newProgressCall(10), newProgressCall(100)}}
	sse.env = append(slices.Clone(wide.env), workload.StreamVariable+"=1")

	// The peers' adapter cannot stream a response through the gateway.
	streamed := scenario{configuration: wide, ops: []operation{newInitializeOperation()}}
	streamed.commands = commandSet{oriel: builds.public[oriel]}
	streamed.env = append(slices.Clone(wide.env), env.Stream+"=1")
	for _, op := range []operation{
		newSmallCall(), newRowsCall(1000), newRowsCall(10_000), newProgressCall(10), newProgressCall(100),
		newLargeTextCall(300_000), newLargeTextCall(3_000_000), newLargeRowsCall(3_700), newLargeRowsCall(36_000),
	} {
		op.isStreamed = true
		streamed.ops = append(streamed.ops, op.withName("streamed route: "+op.name))
	}
	return append(scenarios, modern, oauth, sse, streamed, stdioCase)
}

func newDeepCall(depth int) operation {
	var in any = "leaf"
	for range depth {
		in = measure.Object{"name": "level", "tags": []string{"a", "b", "c"}, "child": in}
	}
	return newCallOperation(fmt.Sprintf("arguments %d levels deep", depth), "deep"+strconv.Itoa(depth), in, workload.Total{Total: 3})
}

func newNonASCIICall(size int) operation {
	const line = "Grüße, 世界! Привет, مرحبا 🌍 "
	in := workload.Note{Note: strings.Repeat(line, size/len(line))}
	return newCallOperation(fmt.Sprintf("%d kB of non-ASCII text, echoed", size/1000), "echo", in, in)
}

func newLargeTextCall(size int) operation {
	const line = "A line of a \"document\" that someone attached to the conversation.\n"
	in := workload.Note{Note: strings.Repeat(line, size/len(line))}
	return newCallOperation(fmt.Sprintf("%.1f MB of text as an argument", float64(size)/1e6), "measure", in, workload.CountBytes(in))
}

func newLargeRowsCall(count int) operation {
	in := workload.GenerateRows(workload.CountInput{Count: count})
	return newCallOperation(fmt.Sprintf("%.1f MB of rows as an argument", float64(len(protocol.MustMarshal(in)))/1e6), "tally", in, workload.CountRows(in))
}

func newProgressCall(count int) operation {
	var notifications []any
	for done := range count {
		notifications = append(notifications, measure.Object{"method": "notifications/progress", "params": measure.Object{"progressToken": "p", "progress": done + 1}})
	}
	op := newCallOperation(fmt.Sprintf("SSE with %d notifications", count), "progress", workload.CountInput{Count: count}, workload.Total{Total: count}, notifications...)
	op.request = op.request.WithMeta(measure.Object{"progressToken": "p"})
	return op
}

// measureFirstRead measures a new instance's first and second read of a view from the fake S3.
func (b *bench) measureFirstRead(command []string) error {
	s3, err := fakes3.Start("views")
	if err != nil {
		return err
	}
	defer s3.Close()
	table := measure.NewTable(os.Stdout, "A view from the fake S3: median milliseconds", "", "First read", "Second read")
	for _, size := range []int{30_000, 300_000, 3_000_000} {
		object, hash := views.NewDocument(workload.GenerateView(size), []byte("{}")).Encode()
		ref := views.Ref{Name: "stored", Hash: hash}
		dir := filepath.Join(b.dir, "bucket")
		file := filepath.Join(dir, ref.Key())
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(file, object, 0o644); err != nil {
			return err
		}
		if err := s3.Upload("views", dir); err != nil {
			return err
		}
		read := newViewRead(ref.URI(workload.App), size)
		var first, second []float64
		for range b.scaleRounds(11) {
			cost, err := measureColdStart(lambdaTransport{}, command, []string{env.LocalS3 + "=" + s3.URL, env.ViewsBucket + "=views"}, newInitializeOperation(), read, read)
			if err != nil {
				return err
			}
			first = append(first, cost.latencies[1])
			second = append(second, cost.latencies[2])
		}
		table.WriteRow(read.name, measure.FormatNumber(measure.Median(first)), measure.FormatNumber(measure.Median(second)))
	}
	return nil
}
