package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/oriel/oriel/pkg/internal/protocol"
)

// statistics counts a load generator's outcomes.
type statistics struct {
	requestCount, successCount int
	// expectedErrorCount counts errors that match the injected fault; unexpectedErrorCount counts the rest.
	expectedErrorCount, unexpectedErrorCount int
	// successStreak counts successful actions that started after lastExpectedErrorTime.
	successStreak         int
	lastExpectedErrorTime time.Time
	firstUnexpectedError  error
}

// loadGenerator runs clientCount clients until stop is called.
type loadGenerator struct {
	*environment
	// expectedError matches the errors that the injected fault may cause. If nil, no error is expected.
	expectedError *regexp.Regexp
	stop          func()

	mutex     sync.Mutex
	stats     statistics
	latencies []time.Duration
}

func (e *environment) startLoad(ctx context.Context, expectedError *regexp.Regexp) *loadGenerator {
	runCtx, cancel := context.WithCancel(ctx)
	var clients sync.WaitGroup
	g := &loadGenerator{environment: e, expectedError: expectedError, stop: func() { cancel(); clients.Wait() }}
	for clientIndex := range e.clientCount {
		clients.Go(func() {
			user := e.getLoadClient(clientIndex)
			actionMix := e.buildActionMix()
			user.recordLatency = g.recordLatency
			random := rand.New(rand.NewPCG(1, uint64(clientIndex))) //nolint:gosec // the seed makes the order reproducible
			random.Shuffle(len(actionMix), func(i, j int) { actionMix[i], actionMix[j] = actionMix[j], actionMix[i] })
			for i := 0; runCtx.Err() == nil; i++ {
				next := actionMix[i%len(actionMix)]
				version := []string{protocol.Modern, protocol.LastLegacy}[random.IntN(2)]
				startTime := time.Now()
				g.recordOutcome(next.name, startTime, next.run(user, ctx, version))
			}
		})
	}
	return g
}

func (e *environment) getLoadClient(index int) *client {
	if e.services != nil {
		return e.services.users[index]
	}
	return e.newClient()
}

// countAcknowledged returns the number of jobs or, with services, of writes.
func (e *environment) countAcknowledged() int {
	if e.services != nil {
		return int(e.services.writeCount.Load())
	}
	return len(e.jobs.items)
}

func (g *loadGenerator) recordLatency(duration time.Duration) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.stats.requestCount++
	g.latencies = append(g.latencies, duration)
}

// recordOutcome counts the outcome of an action.
func (g *loadGenerator) recordOutcome(name string, startTime time.Time, err error) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	switch s := &g.stats; {
	case err == nil:
		s.successCount++
		if startTime.After(s.lastExpectedErrorTime) {
			s.successStreak++
		}
	case g.isExpected(err):
		s.expectedErrorCount++
		s.successStreak = 0
		s.lastExpectedErrorTime = time.Now()
	default:
		s.unexpectedErrorCount++
		if s.firstUnexpectedError == nil {
			s.firstUnexpectedError = fmt.Errorf("%s: %w", name, err)
		}
	}
}

func (g *loadGenerator) isExpected(err error) bool {
	isReported := errors.As(err, new(reportedError))
	return isReported && g.expectedError != nil && g.expectedError.MatchString(err.Error()) && !strings.Contains(err.Error(), roleARN)
}

func (g *loadGenerator) getStatistics() statistics {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return g.stats
}

// waitForStatistics waits until condition is true, or an unexpected error occurs.
func (g *loadGenerator) waitForStatistics(ctx context.Context, description string, condition func(statistics) bool) error {
	return g.waitUntil(ctx, description, func() (bool, error) {
		s := g.getStatistics()
		return condition(s), s.firstUnexpectedError
	})
}

// waitForRequestCount waits for a total of requestCount requests. It times out only if none completes.
func (g *loadGenerator) waitForRequestCount(ctx context.Context, requestCount int) error {
	for completedCount := g.getStatistics().requestCount; completedCount < requestCount; completedCount = g.getStatistics().requestCount {
		if err := g.waitForStatistics(ctx, "any response", func(s statistics) bool { return s.requestCount > completedCount }); err != nil {
			return err
		}
		time.Sleep(10 * time.Millisecond)
	}
	return nil
}

// getCycleSize returns enough requests for the clients to cover the action mix or, in a quick run, a third as many.
func (g *loadGenerator) getCycleSize() int {
	requestCount := max(len(g.buildActionMix()), 10*g.clientCount)
	if g.isQuick {
		return requestCount / 3
	}
	return requestCount
}

// waitForCycle waits for one more cycle of requests.
func (g *loadGenerator) waitForCycle(ctx context.Context) error {
	return g.waitForRequestCount(ctx, g.getStatistics().requestCount+g.getCycleSize())
}

// stopAndVerify stops the clients, and verifies the outcome of every job and write.
func (g *loadGenerator) stopAndVerify(ctx context.Context) error {
	g.stop()
	err := g.verifyJobs(ctx)
	if g.services != nil {
		err = errors.Join(err, g.services.verify(ctx))
	}
	return errors.Join(err, g.getStatistics().firstUnexpectedError)
}
