package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/oriel/oriel/pkg/internal/build/bundler"
	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/emulator/browser"
	"github.com/oriel/oriel/pkg/internal/mcpclient"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/testutil/bridgetest"
	"github.com/oriel/oriel/pkg/internal/testutil/measure"
	"github.com/oriel/oriel/scripts/benchmarks/views"
)

const hostContext = `{"theme":"light","locale":"en-US","timeZone":"UTC","displayMode":"inline","availableDisplayModes":["inline","fullscreen"]}`

// paintObserver resolves the promise "painted" to the time at which the browser first painted the first row's customer.
const paintObserver = `window.painted = new Promise((resolve) => new PerformanceObserver((list) =>
	resolve(performance.timeOrigin + list.getEntries()[0].renderTime)).observe({ type: "element" }));
new MutationObserver(() => {
	for (const element of document.querySelectorAll("p, td, bdi")) {
		if (element.textContent === "Customer 0") element.setAttribute("elementtiming", "row");
	}
}).observe(document, { subtree: true, childList: true });`

// handshakeOnlyView is a view with no runtime.
const handshakeOnlyView = `<p>Hello</p><script>
	const post = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
	post({ id: 1, method: "ui/initialize", params: { protocolVersion: "2026-01-26", appInfo: { name: "", version: "" }, appCapabilities: {} } });
	addEventListener("message", () => post({ method: "ui/notifications/initialized" }), { once: true })</script>`

// viewRun is the state of the views section.
type viewRun struct {
	host       *bridgetest.Host
	client     *mcpclient.Client
	roundCount int
}

// runViews measures the size and first paint of the views in scripts/benchmarks/views, under the official host bridge.
func (b *bench) runViews(ctx context.Context) error {
	app := views.NewApp()
	declared := server.Of(app).Declaration()
	var documents []string
	for _, view := range []declaration.View{{Name: "oriel-list"}, {Name: "official-list"}, declared.Views[0], {Name: "oriel-table"}, {Name: "official-table"}} {
		bundle, err := bundler.Bundle(ctx, bundler.DeclaredFeatures(filepath.Join(b.root, "scripts/benchmarks/views"), declared, view))
		if err != nil {
			return err
		}
		documents = append(documents, bundle.HTML)
	}
	appServer := httptest.NewServer(app)
	defer appServer.Close()
	client, err := mcpclient.Connect(ctx, mcpclient.Options{Endpoint: appServer.URL + "/mcp"})
	if err != nil {
		return err
	}
	defer client.Close()
	host, err := bridgetest.Start(ctx)
	if err != nil {
		return err
	}
	defer host.Close()

	run := viewRun{host, client, b.scaleRounds(15)}
	if err := run.compareRuntimes(ctx, documents[:2]); err != nil {
		return err
	}
	return run.compareTables(ctx, documents[2:])
}

// compareRuntimes measures a list on Oriel's runtime and on the official one.
func (r viewRun) compareRuntimes(ctx context.Context, documents []string) error {
	table := measure.NewTable(os.Stdout, "A list of 20 rows on each runtime", "", "Oriel", "Official runtime", "Official ÷ Oriel", "Target")
	writeRow := func(name string, values []float64, target float64) {
		speedup := values[1] / values[0]
		table.WriteRow(name, measure.FormatNumber(values[0]), measure.FormatNumber(values[1]), measure.FormatNumber(speedup),
			formatOutcome(fmt.Sprint(target, " ×"), speedup >= target))
	}
	writeRow("size, kB", measureKilobytes(documents), 10)
	times, err := r.measureFirstPaints(ctx, documents, 20)
	if err != nil {
		return err
	}
	writeRow("first paint, ms", times, 2)
	return nil
}

// compareTables measures a table that is declared in Go, and hand-written on Oriel's runtime and on the official one.
func (r viewRun) compareTables(ctx context.Context, documents []string) error {
	table := measure.NewTable(os.Stdout, "A table declared in Go, and written directly on each runtime",
		"", "Go", "Direct", "Direct, official runtime", "Go ÷ direct", "Official ÷ Go", "Target")
	writeRow := func(name string, values []float64, outcome string) {
		cells := []string{name}
		for _, value := range append(values, values[0]/values[1], values[2]/values[0]) {
			cells = append(cells, measure.FormatNumber(value))
		}
		table.WriteRow(append(cells, outcome)...)
	}
	writeRow("size, kB", measureKilobytes(documents), "")
	for _, rowCount := range []int{10, 1000} {
		times, err := r.measureFirstPaints(ctx, documents, rowCount)
		if err != nil {
			return err
		}
		writeRow(fmt.Sprintf("first paint of %d rows, ms", rowCount), times, formatOutcome("1.2 × direct", times[0]/times[1] <= 1.2))
	}
	return nil
}

func measureKilobytes(documents []string) (sizes []float64) {
	for _, document := range documents {
		sizes = append(sizes, float64(len(document))/1000)
	}
	return sizes
}

// measureFirstPaints returns each document's median time. The documents alternate in a random order each round.
func (r viewRun) measureFirstPaints(ctx context.Context, documents []string, rowCount int) (medians []float64, _ error) {
	result, err := r.client.CallTool(ctx, views.ToolName, fmt.Appendf(nil, `{"count":%d}`, rowCount))
	if err != nil {
		return nil, err
	}
	times := make([][]float64, len(documents))
	for range r.roundCount {
		for _, i := range rand.Perm(len(documents)) { //nolint:gosec // the order is not security-sensitive
			milliseconds, err := r.measureFirstPaint(ctx, documents[i], string(result.Raw))
			if err != nil {
				return nil, err
			}
			times[i] = append(times[i], milliseconds)
		}
	}
	for _, documentTimes := range times {
		medians = append(medians, measure.Median(documentTimes))
	}
	return medians, nil
}

// measureFirstPaint returns the time from loading document's frame to painting result, in a new page with no cache.
func (r viewRun) measureFirstPaint(ctx context.Context, document, result string) (milliseconds float64, _ error) {
	ctx, cancel := context.WithTimeout(ctx, browser.DefaultTimeout)
	defer cancel()
	page, err := r.host.Browser.Open(ctx, r.host.URL(), browser.PageOptions{Width: 720, Height: 900})
	if err != nil {
		return 0, err
	}
	defer page.Close()
	// An empty view loads first, so that the time excludes the host's warm-up.
	for _, html := range []string{handshakeOnlyView, document} {
		if err := r.host.Show(ctx, page, bridgetest.Options{HTML: html, Result: result, Context: hostContext, Prelude: paintObserver}); err != nil {
			return 0, err
		}
	}
	var paintTime float64
	if err := page.In("iframe").Evaluate(ctx, "painted", &paintTime); err != nil {
		return 0, fmt.Errorf("waiting for the first row to be painted: %w", err)
	}
	err = page.Evaluate(ctx, fmt.Sprintf("%f - shownAt", paintTime), &milliseconds)
	return milliseconds, err
}
