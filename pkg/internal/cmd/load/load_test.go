package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/internal/testutil"
	fixture "github.com/oriel/oriel/pkg/internal/testutil/fixture/functions/app"
	"github.com/oriel/oriel/pkg/internal/testutil/measure"
)

// TestLoad is a small run of scripts/load. The fault cases mostly wait, so they run in parallel.
func TestLoad(t *testing.T) {
	testutil.SkipIfShort(t)
	releases, err := buildReleases(t.Context(), "../../testutil/fixture", t.TempDir())
	testutil.NoError(t, err)
	run := func(name string, test func(*testing.T, config) error) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if err := test(t, config{totalRequests: 600, clientCount: 3, timeout: 2 * time.Minute, isQuick: true, releases: releases, out: t.Output()}); err != nil {
				t.Error(err)
			}
		})
	}
	for _, f := range faults {
		run(f.name, func(t *testing.T, cfg config) error {
			return cfg.withEnvironment(func(e *environment) error { return f.run(t.Context(), e, measure.NewTable(io.Discard, "")) })
		})
	}
	run("mixed", func(t *testing.T, cfg config) error {
		cfg.clientCount = 8
		return cfg.runMixed(t.Context())
	})
	run("limits", func(t *testing.T, cfg config) error { return cfg.runLimits(t.Context()) })
	run("services", func(t *testing.T, cfg config) error {
		cfg.clientCount = 2
		return cfg.runServices(t.Context())
	})
	run("kills a function that exceeds a cap", func(t *testing.T, cfg config) error {
		return cfg.withEnvironment(func(e *environment) error {
			for _, caps := range []cost{{time.Hour, 1}, {time.Nanosecond, 1e6}} {
				err := e.runWithCaps(t.Context(), caps, func() error {
					_, err := e.newClient().sendRequest(t.Context(), "1", newBlockingCall("", filepath.Join(e.dir, "never")))
					return err
				})
				testutil.Contains(t, fmt.Sprint(err), "a function was killed")
			}
			return nil
		})
	})

	for expected, injectDefect := range map[string]func(*environment){
		"is for":                      rewriteResponses(`"id":"[A-Z2-7]{26}"`, `"id":"another"`),
		"structuredContent.user is":   rewriteResponses(`"user":"\w+"`, `"user":"another"`),
		"notifications has 0 items":   rewriteResponses(`data: .*notifications/progress.*`, ""),
		"an acknowledged job is lost": discardJobWrites,
	} {
		run("detects: "+expected, func(t *testing.T, cfg config) error {
			return cfg.withEnvironment(func(e *environment) error {
				injectDefect(e)
				e.totalRequests = 400
				if err := e.runMixed(t.Context()); err == nil || !strings.Contains(err.Error(), expected) {
					t.Errorf("the error is %v", err)
				}
				return nil
			})
		})
	}
	run("detects an error that does not name the fault", func(t *testing.T, cfg config) error {
		return cfg.withEnvironment(func(e *environment) error {
			mismatchedFault := fault{"S3 is down", "something else", newS3Injector(abortConnection)}
			if err := mismatchedFault.run(t.Context(), e, measure.NewTable(io.Discard, "")); err == nil || !strings.Contains(err.Error(), "S3 could not be reached") {
				t.Errorf("the error is %v", err)
			}
			return nil
		})
	})
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// rewriteResponses replaces pattern in every response body.
func rewriteResponses(pattern, replacement string) func(*environment) {
	return func(e *environment) {
		inner := e.mcpEndpoint.Transport
		matcher := regexp.MustCompile(pattern)
		e.mcpEndpoint.Transport = roundTripper(func(request *http.Request) (*http.Response, error) {
			response, err := inner.RoundTrip(request)
			if err != nil {
				return nil, err
			}
			original := response.Body
			defer original.Close()
			body, err := io.ReadAll(original)
			response.Body = io.NopCloser(bytes.NewReader(matcher.ReplaceAll(body, []byte(replacement))))
			return response, err
		})
	}
}

// discardJobWrites makes S3 acknowledge job records without storing them.
func discardJobWrites(e *environment) {
	e.S3.SetFault(func(w http.ResponseWriter, request *http.Request, s3 http.Handler) {
		if request.Method != http.MethodPut || !strings.Contains(request.URL.Path, "/jobs/"+layout.JobsPrefix) {
			s3.ServeHTTP(w, request)
		}
	})
}

func TestCheckCosts(t *testing.T) {
	baseline := cost{10 * time.Millisecond, 20}
	for name, c := range map[string]struct {
		rejectionCost, fullCost cost
		isValid                 bool
	}{
		"linear":                {baseline, cost{80 * time.Millisecond, 100}, true},
		"quadratic time":        {baseline, cost{640 * time.Millisecond, 100}, false},
		"quadratic memory":      {baseline, cost{80 * time.Millisecond, 400}, false},
		"slow rejection":        {cost{time.Second, 20}, baseline, false},
		"high-memory rejection": {cost{time.Millisecond, 200}, baseline, false},
	} {
		if err := checkCosts(c.rejectionCost, baseline, c.fullCost); (err == nil) != c.isValid {
			t.Errorf("%s: the error is %v", name, err)
		}
	}
	if checkMemoryGrowth("steady", []float64{10, 14, 9, 12}, 0) != nil || checkMemoryGrowth("leaking", []float64{10, 13, 16, 19}, 0) == nil {
		t.Error("checkMemoryGrowth does not distinguish steady from growing samples")
	}
}

func TestCheckLedger(t *testing.T) {
	acknowledged := userData{entryKeys: []string{"a"}, journalKeys: []string{"a", "b"}}
	for _, c := range []struct {
		ledger   fixture.Ledger
		expected string
	}{
		{fixture.Ledger{Owners: map[string]string{"a": "ada"}, Journal: []string{"b", "unacknowledged", "a"}}, "<nil>"},
		{fixture.Ledger{Journal: []string{"a", "b"}}, "is lost"},
		{fixture.Ledger{Owners: map[string]string{"a": "ada"}, Journal: []string{"a"}}, "is lost"},
		{fixture.Ledger{Owners: map[string]string{"a": "ada"}, Journal: []string{"a", "b", "a"}}, "applied twice"},
		{fixture.Ledger{Owners: map[string]string{"a": "ada", "c": "bob"}, Journal: []string{"a", "b"}}, "another user's"},
	} {
		testutil.Contains(t, fmt.Sprint(checkLedger(c.ledger, "ada", acknowledged)), c.expected)
	}
}

func TestProviderDetectsRepetition(t *testing.T) {
	for expected, step := range map[string]func(*provider){
		"a refresh token was used twice": func(p *provider) { p.issueTokens("", "refresh.ada.1") },
		"an order was sent twice":        func(p *provider) { p.storeOrder("key", "ada", 1) },
	} {
		p := newProvider()
		p.issueTokens("ada", "")
		step(p)
		testutil.NoError(t, p.getViolation())
		step(p)
		testutil.Contains(t, fmt.Sprint(p.getViolation()), expected)
	}
}
