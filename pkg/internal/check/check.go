// Package check validates an MCP server against the requirements of hosts and their app directories.
package check

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/oriel/oriel/pkg/internal/emulator/browser"
	"github.com/oriel/oriel/pkg/internal/mcpclient"
)

// Options configure a check.
type Options struct {
	Endpoint string
	// Header is added to each request to Endpoint.
	Header http.Header
	// Directories are those whose requirements are errors, not warnings.
	Directories Directories
	// Calls maps tool names to arguments. These tools are called even if they are not read-only.
	// Nil arguments are generated from the tool's schema.
	Calls map[string]jsontext.Value
	// Skip names tools that are never called.
	Skip []string
	// Offline skips open-world tools, and fetches OAuth metadata only from Endpoint's host or localhost.
	Offline bool
	// Against is the previous lists, which open conversations have cached.
	Against *Catalog
	// RetainsOldViews means that the deployed server retains previous views, although Endpoint does not.
	RetainsOldViews bool
	// Browser returns the browser for views. It is called only if there are any.
	Browser func() (*browser.Browser, error)
	// Screenshots is the output directory for screenshots. If empty, none are taken.
	Screenshots string
	// Timeout limits each step. It defaults to a minute.
	Timeout time.Duration
	// GracePeriod is how long a view may take to show its content before it counts as broken.
	// It defaults to half of Timeout.
	GracePeriod time.Duration
	// StartStep is called at the start of each step, and done at its end.
	StartStep func(description string) (done func())
}

// ErrUnknownTool means that Options.Calls or Options.Skip names a tool that is not in tools/list.
var ErrUnknownTool = errors.New("the server has no such tool")

type checker struct {
	Options
	report *Report
	// clients contains a session for each revision that the server supports, oldest first.
	clients          []*mcpclient.Client
	tools            []mcpclient.Tool
	recordedFindings map[Finding]bool
}

// Run checks a server. It returns an error only if no report can be produced.
func Run(ctx context.Context, options Options) (*Report, error) {
	options.Timeout = cmp.Or(options.Timeout, time.Minute)
	options.GracePeriod = cmp.Or(options.GracePeriod, options.Timeout/2)
	c := &checker{Options: options, report: &Report{Format: reportFormat}, recordedFindings: map[Finding]bool{}}
	defer func() {
		for _, client := range c.clients {
			client.Close()
		}
	}()

	var err error
	c.runStep(ctx, "Connecting", func(ctx context.Context) { err = c.connect(ctx) })
	if err != nil && !mcpclient.RequiresAuthentication(err) {
		return nil, err
	}
	for _, name := range slices.AppendSeq(slices.Clone(c.Skip), maps.Keys(c.Calls)) {
		if _, found := mcpclient.FindTool(c.tools, name); !found && c.tools != nil {
			return nil, fmt.Errorf("%w as %q", ErrUnknownTool, name)
		}
	}
	c.runStep(ctx, "Checking sign-in", c.checkAuthentication)
	if err != nil {
		c.report.RequiresAuthentication = true
		c.addSkipped("", "Nothing behind sign-in was checked (%v). Pass --sign-in, or a valid token with --header.", err)
		return c.report.finalize(), context.Cause(ctx)
	}

	c.runStep(ctx, "Checking the protocol", c.checkProtocol)
	c.checkTools()
	if c.Against != nil && c.tools != nil {
		c.runStep(ctx, "Comparing with the earlier lists", c.checkChanges)
	}
	if err := c.checkViews(ctx, c.callTools(ctx)); err != nil {
		return nil, err
	}
	return c.report.finalize(), context.Cause(ctx)
}

func (c *checker) runStep(ctx context.Context, description string, action func(context.Context)) {
	defer c.StartStep(description)()
	c.runWithTimeout(ctx, action)
}

func (c *checker) runWithTimeout(ctx context.Context, action func(context.Context)) {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	action(ctx)
}

// addFinding records a violation of r by tool or, if tool is empty, by the server.
func (c *checker) addFinding(r rule, tool, cause string, args ...any) {
	c.recordFinding(r.newFinding(tool, fmt.Sprintf(cause, args...), c.Directories))
}

// recordFinding ignores a duplicate, which different revisions and hosts often produce.
func (c *checker) recordFinding(finding Finding) {
	if !c.recordedFindings[finding] {
		c.recordedFindings[finding] = true
		c.report.Findings = append(c.report.Findings, finding)
	}
}

func (c *checker) addSkipped(tool, reason string, args ...any) {
	c.report.Skipped = append(c.report.Skipped, Skipped{Tool: tool, Reason: fmt.Sprintf(reason, args...)})
}
