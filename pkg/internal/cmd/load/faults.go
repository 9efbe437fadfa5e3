package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/mcpclient"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/testutil/measure"
)

// fault is a failure to inject under load.
type fault struct {
	name string
	// expectedError matches the errors that clients may receive. If empty, no error is expected.
	expectedError string
	// inject returns after the fault has taken effect and been removed.
	inject func(g *loadGenerator, ctx context.Context) error
}

var faults = []fault{
	{"S3 is down", "S3 could not be reached", newS3Injector(abortConnection)},
	{"S3 is overloaded", "S3 returned 503", newS3Injector(newErrorFault(http.StatusServiceUnavailable, "SlowDown"))},
	{"S3 is slow", "S3 could not be reached: timeout|S3 returned 503", (*loadGenerator).stallS3},
	{"S3 denies access", "S3 returned 403 AccessDenied", newS3Injector(newErrorFault(http.StatusForbidden, "AccessDenied"))},
	{"S3 returns corrupt objects", "corrupt", newS3Injector(corruptObject)},
	{"S3 stores a job's writes but its responses are lost", "", (*loadGenerator).dropS3Responses},
	{"functions are killed mid-call", "status 502: the .*function|unexpected EOF", (*loadGenerator).killFunctions},
	{"workers are killed mid-job", workerStopped, (*loadGenerator).killWorkers},
	{"the issuer is down", "status 503: fetching the issuer's JWKS failed", (*loadGenerator).stopIssuer},
	{"clients disconnect mid-stream", "", (*loadGenerator).abandonStreams},
	{"a deploy and a rollback come between a listing and its read", "", (*loadGenerator).deployAndRollBack},
}

// runFaults runs each fault on a separate stack.
func (cfg config) runFaults(ctx context.Context) (err error) {
	table := cfg.newFaultTable("Faults", "Jobs acknowledged")
	for _, f := range faults {
		if ctx.Err() == nil {
			err = errors.Join(err, cfg.withEnvironment(func(e *environment) error { return f.run(ctx, e, table) }))
		}
	}
	return err
}

func (cfg config) newFaultTable(subject, acknowledgedColumn string) measure.Table {
	return measure.NewTable(cfg.out, fmt.Sprintf("%s under %d clients", subject, cfg.clientCount),
		"Fault", "Requests", "Expected errors", "Unexpected errors", acknowledgedColumn, "Slowest response, s", "Last error after the fault, s", "")
}

func (f fault) run(ctx context.Context, e *environment, table measure.Table) error {
	var expectedError *regexp.Regexp
	if f.expectedError != "" {
		expectedError = regexp.MustCompile(f.expectedError)
	}
	initialCount := e.countAcknowledged()
	g := e.startLoad(ctx, expectedError)
	err := g.waitForCycle(ctx)
	if err == nil && g.getStatistics().expectedErrorCount > 0 {
		err = errors.New("there were errors before the fault")
	}
	if err == nil {
		err = f.inject(g, ctx)
	}
	endTime := time.Now()
	statsAtEnd := g.getStatistics()
	if err == nil {
		err = g.waitForStatistics(ctx, "recovery", func(s statistics) bool {
			return min(s.successStreak, s.successCount-statsAtEnd.successCount) >= g.getCycleSize()
		})
	}
	recoveryTime := g.getStatistics().lastExpectedErrorTime.Sub(endTime)
	verifyErr := g.stopAndVerify(ctx)
	err = cmp.Or(err, verifyErr)

	s := g.getStatistics()
	table.WriteRow(f.name, strconv.Itoa(s.requestCount), strconv.Itoa(s.expectedErrorCount), strconv.Itoa(s.unexpectedErrorCount), strconv.Itoa(e.countAcknowledged()-initialCount),
		measure.FormatNumber(slices.Max(append(g.latencies, 0)).Seconds()), measure.FormatNumber(recoveryTime.Seconds()), formatOutcome(err))
	if err != nil {
		return fmt.Errorf("when %s: %w", f.name, err)
	}
	return nil
}

// exerciseOutage runs load on warm instances and then on new ones, and requires an expected error.
func (g *loadGenerator) exerciseOutage(ctx context.Context) error {
	if err := g.waitForCycle(ctx); err != nil {
		return err
	}
	if err := g.deployRelease(0); err != nil {
		return err
	}
	if err := g.waitForCycle(ctx); err != nil {
		return err
	}
	return g.waitForStatistics(ctx, "an error", func(s statistics) bool { return s.expectedErrorCount > 0 })
}

// requireError records the outcome of an operation that cannot succeed during the fault.
func (g *loadGenerator) requireError(name string, err error) {
	g.recordOutcome(name, time.Now(), cmp.Or(err, errors.New("it succeeded, so the fault had no effect")))
}

func (g *loadGenerator) stopIssuer(ctx context.Context) error {
	g.Issuer.Unavailable.Store(true)
	defer g.Issuer.Unavailable.Store(false)
	return g.exerciseOutage(ctx)
}

func (g *loadGenerator) killFunctions(ctx context.Context) error {
	user := g.newClient()
	for range 3 {
		stream, err := user.startBlockingCall(ctx, filepath.Join(g.dir, "never"))
		if err != nil {
			return err
		}
		g.killInstances(listRequestFunctions()...)
		_, err = io.Copy(io.Discard, stream.Body)
		_ = stream.Body.Close() // the connection is already broken
		if err != nil {
			err = reportedError{err}
		}
		g.requireError("the stream of a killed function", err)
		_, err = user.sendRequest(ctx, rand.Text(), mcpclient.NewCallRequest("exit", measure.Object{}))
		g.requireError("a call that ends its process", err)
		if err := g.waitForCycle(ctx); err != nil {
			return err
		}
	}
	return nil
}

// killWorkers kills the worker of a running job, which must then be reported as failed.
func (g *loadGenerator) killWorkers(ctx context.Context) error {
	longJob, err := g.newClient().startJob(ctx, 600)
	if err != nil {
		return err
	}
	err = g.waitUntil(ctx, "a job to start", func() (bool, error) {
		task, err := longJob.getTask(ctx)
		return task["statusMessage"] == "waiting", err
	})
	g.killInstances(env.RoleWorker)
	return err
}

// abandonStreams disconnects more streams than a function has instances, so that a leak exhausts the pool.
func (g *loadGenerator) abandonStreams(ctx context.Context) error {
	user := g.newClient()
	for round := range 10 {
		file := filepath.Join(g.dir, strconv.Itoa(round))
		for range 4 {
			stream, err := user.startBlockingCall(ctx, file)
			if err == nil {
				err = stream.Body.Close()
			}
			if err != nil {
				return err
			}
		}
		if err := os.WriteFile(file, nil, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func (g *loadGenerator) deployAndRollBack(ctx context.Context) error {
	user := g.newClient()
	for _, nextRelease := range []int{1, 0, 1, 0} {
		releaseIndex, err := user.listTools(ctx, protocol.LastLegacy)
		if err != nil {
			return err
		}
		if releaseIndex == nextRelease {
			return fmt.Errorf("tools/list still has the view URI of release %d", releaseIndex)
		}
		if err := g.deployRelease(nextRelease); err != nil {
			return err
		}
		if err := user.readView(ctx, protocol.LastLegacy, releaseIndex); err != nil {
			return err
		}
		if err := g.waitForCycle(ctx); err != nil {
			return err
		}
	}
	return nil
}
