package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/testutil/measure"
)

const (
	// maxGrowthMegabytes is about the variation of a small Go heap between garbage collections.
	maxGrowthMegabytes = 6
	// megabytesPerJob is what the fake S3 stores in the stack's heap for each job, with its share of the latency log.
	megabytesPerJob = 0.007
	stackHeapName   = "the local stack's live heap"
)

// runMixed sends every kind of request concurrently, with no fault injected.
func (cfg config) runMixed(ctx context.Context) error {
	return cfg.withEnvironment(func(e *environment) error { return e.runMixed(ctx) })
}

func (e *environment) runMixed(ctx context.Context) (err error) {
	processNames := append(listRequestFunctions(), env.RoleWorker, stackHeapName)
	memory := map[string][]float64{}
	startTime := time.Now()
	g := e.startLoad(ctx, nil)
	for quarter := 1; quarter <= 4 && err == nil; quarter++ {
		err = g.waitForRequestCount(ctx, e.totalRequests*quarter/4)
		for _, processName := range processNames {
			megabytes, readErr := e.readMegabytes(processName)
			memory[processName] = append(memory[processName], megabytes)
			err = errors.Join(err, readErr)
		}
	}
	rate := float64(g.getStatistics().requestCount) / time.Since(startTime).Seconds()
	verifyErr := g.stopAndVerify(ctx)
	err = cmp.Or(verifyErr, err)

	s := g.getStatistics()
	measure.NewTable(e.out, "Mixed requests", "Clients", "Requests", "Jobs", "Unexpected errors", "Requests a second", "Median, ms", "99th percentile, ms", "").
		WriteRow(strconv.Itoa(e.clientCount), strconv.Itoa(s.requestCount), strconv.Itoa(len(e.jobs.items)), strconv.Itoa(s.unexpectedErrorCount), measure.FormatNumber(rate),
			measure.FormatNumber(measure.Milliseconds(measure.Median(g.latencies))), measure.FormatNumber(measure.Milliseconds(measure.Quantile(g.latencies, 0.99))), formatOutcome(err))
	if err != nil || e.isQuick {
		return err
	}

	table := measure.NewTable(e.out, "Memory of each function's largest process, MB", "", "After a quarter", "Half", "Three quarters", "All", "Flat")
	for _, processName := range processNames {
		samples := memory[processName]
		cells := []string{processName}
		for _, sample := range samples {
			cells = append(cells, measure.FormatNumber(sample))
		}
		storedMegabytes := 0.0
		if processName == stackHeapName {
			storedMegabytes = megabytesPerJob * float64(len(e.jobs.items)) * 3 / 4 // since the first sample
		}
		growthErr := checkMemoryGrowth(processName, samples, storedMegabytes)
		table.WriteRow(append(cells, formatOutcome(growthErr))...)
		err = errors.Join(err, growthErr)
	}
	return err
}

func checkMemoryGrowth(processName string, samples []float64, storedMegabytes float64) error {
	if first, last := samples[0], samples[len(samples)-1]; last-first > maxGrowthMegabytes+storedMegabytes {
		return fmt.Errorf("the memory of %s grew from %.1f MB to %.1f MB", processName, first, last)
	}
	return nil
}

func (e *environment) readMegabytes(processName string) (largest float64, err error) {
	if processName == stackHeapName {
		return readLiveHeapMegabytes(), nil
	}
	for _, instance := range e.listInstances(processName) {
		usage, readErr := measure.ReadUsage(instance.PID())
		largest = max(largest, usage.AnonymousMegabytes)
		err = errors.Join(err, readErr)
	}
	return largest, err
}

// readLiveHeapMegabytes returns the least of several samples. Requests in flight inflate some, and a leak all.
func readLiveHeapMegabytes() float64 {
	samples := make([]float64, 10)
	for i := range samples {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		samples[i] = float64(stats.HeapAlloc+stats.StackInuse) / 1e6
	}
	return slices.Min(samples)
}
