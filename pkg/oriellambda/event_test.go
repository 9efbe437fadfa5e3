package oriellambda

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/oriel"
)

type benchmarkRow struct {
	ID    int     `json:"id"`
	Name  string  `json:"name"`
	URL   string  `json:"url"`
	Score float64 `json:"score"`
}

type benchmarkInput struct {
	Note string         `json:"note,omitempty"`
	Rows []benchmarkRow `json:"rows,omitempty"`
}

func (benchmarkInput) Text() string { return "Done." }

func BenchmarkArguments(b *testing.B) {
	app := oriel.New(oriel.Options{Name: "benchmark", Access: oriel.Public{}})
	app.AddTool(oriel.Tool{Name: "discard", Description: "Returns nothing"},
		func(context.Context, benchmarkInput) (benchmarkInput, error) { return benchmarkInput{}, nil })
	app.AddTool(oriel.Tool{Name: "echo", Description: "Returns its input"},
		func(_ context.Context, input benchmarkInput) (benchmarkInput, error) { return input, nil })
	handler := &function{server: server.Of(app), group: route.Tools}
	rows := generateRows(40_000)
	const line = "A line of a \"document\" that someone attached to the conversation.\n"
	for _, testCase := range []struct {
		name, tool string
		input      benchmarkInput
	}{
		{"small", "echo", benchmarkInput{Note: "Oslo"}},
		{"text_300kB", "discard", benchmarkInput{Note: strings.Repeat(line, 4_500)}},
		{"text_3MB", "discard", benchmarkInput{Note: strings.Repeat(line, 45_000)}},
		{"rows_300kB", "discard", benchmarkInput{Rows: rows[:4_000]}},
		{"rows_3MB", "discard", benchmarkInput{Rows: rows}},
		{"non_ascii_100kB", "echo", benchmarkInput{Note: strings.Repeat("Grüße, 世界! Привет, مرحبا 🌍 ", 2_100)}},
	} {
		b.Run(testCase.name, func(b *testing.B) { runCallBenchmark(b, handler, testCase.tool, testCase.input) })
	}
}

func BenchmarkResult(b *testing.B) {
	app := oriel.New(oriel.Options{Name: "benchmark", Access: oriel.Public{}})
	app.AddTool(oriel.Tool{Name: "rows", Description: "Returns rows", MaxResultBytes: protocol.MaxResponseBytes},
		func(_ context.Context, input struct{ Count int }) (benchmarkInput, error) {
			return benchmarkInput{Rows: generateRows(input.Count)}, nil
		})
	handler := &function{server: server.Of(app), group: route.Tools}
	for _, count := range []int{1, 1_000, 10_000} {
		b.Run(fmt.Sprint(count, "_rows"), func(b *testing.B) { runCallBenchmark(b, handler, "rows", map[string]int{"Count": count}) })
	}
}

func generateRows(count int) []benchmarkRow {
	rows := make([]benchmarkRow, count)
	for index := range rows {
		number := strconv.Itoa(index)
		rows[index] = benchmarkRow{index, "row " + number, "https://example.com/rows/" + number, float64(index) / 4}
	}
	return rows
}

func runCallBenchmark(b *testing.B, handler *function, tool string, arguments any) {
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, tool, protocol.MustMarshal(arguments))
	payload := protocol.MustMarshal(map[string]any{
		"httpMethod": "POST", "path": route.Tools.Path(), "body": body,
		"headers": map[string]string{"Content-Type": "application/json"}, "requestContext": map[string]string{"domainName": "example.com"},
	})
	var response []byte
	var err error
	for b.Loop() {
		response, err = handler.Invoke(b.Context(), payload)
	}
	testutil.NoError(b, err)
	testutil.Contains(b, string(response), "Done.")
}
