package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oriel/oriel/pkg/internal/mcpclient"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/testutil/measure"
)

const (
	// A rejection must fit in the smallest Lambda function, and an accepted request in the deployed size.
	maxRejectionCPU       = 250 * time.Millisecond
	maxRejectionMegabytes = 128
	maxAcceptedMegabytes  = 512
	// An input sizeFactor times larger may cost sizeFactor × noiseFactor times more.
	// Quadratic growth would cost sizeFactor × 8.
	sizeFactor  = 8
	noiseFactor = 2.5
)

// cost is the resource usage of one request.
type cost struct {
	cpu       time.Duration
	megabytes float64
}

// runLimits tests each limit with sizes below and above it.
func (cfg config) runLimits(ctx context.Context) error {
	selectedLimits := limits
	if !cfg.isQuick {
		selectedLimits = slices.Concat(limits, costlyBodies)
	}
	return cfg.withEnvironment(func(e *environment) error { return e.runLimitCases(ctx, "Limits", selectedLimits) })
}

func (e *environment) runLimitCases(ctx context.Context, subject string, cases []limit) (err error) {
	table := measure.NewTable(e.out, subject+": the functions' CPU time in ms, and peak memory in MB",
		"Limit", "Costliest rejection, ms", "MB", "An eighth of the limit, ms", "MB", "At the limit, ms", "MB", "Growth in time", "")
	for _, l := range cases {
		if limitErr := l.run(ctx, e.newClient(), table); limitErr != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", l.name, limitErr))
		}
	}
	return err
}

func (l limit) run(ctx context.Context, c *client, table measure.Table) error {
	smallCost, smallErr := l.measureCost(ctx, c, l.maxSize/sizeFactor)
	fullCost, err := l.measureCost(ctx, c, l.maxSize)
	err = cmp.Or(smallErr, err)
	var rejectionCost cost
	for _, size := range l.excessSizes {
		usage, excessErr := l.measureCost(ctx, c, size)
		rejectionCost = cost{max(rejectionCost.cpu, usage.cpu), max(rejectionCost.megabytes, usage.megabytes)}
		err = cmp.Or(err, excessErr)
	}
	if err == nil && !c.isQuick {
		err = checkCosts(rejectionCost, smallCost, fullCost)
	}
	cells := []string{l.name}
	for _, usage := range []cost{rejectionCost, smallCost, fullCost} {
		cells = append(cells, measure.FormatNumber(measure.Milliseconds(usage.cpu)), measure.FormatNumber(usage.megabytes))
	}
	table.WriteRow(append(cells, measure.FormatNumber(fullCost.cpu.Seconds()/smallCost.cpu.Seconds()), formatOutcome(err))...)
	return err
}

func checkCosts(rejectionCost, smallCost, fullCost cost) error {
	switch {
	case rejectionCost.cpu > maxRejectionCPU || rejectionCost.megabytes > maxRejectionMegabytes:
		return fmt.Errorf("a rejection took %s and %.0f MB; the limits are %s and %d MB", rejectionCost.cpu, rejectionCost.megabytes, maxRejectionCPU, maxRejectionMegabytes)
	case fullCost.megabytes > maxAcceptedMegabytes:
		return fmt.Errorf("serving it took %.0f MB; the limit is %d MB", fullCost.megabytes, maxAcceptedMegabytes)
	case fullCost.cpu.Seconds() > smallCost.cpu.Seconds()*sizeFactor*noiseFactor || fullCost.megabytes > smallCost.megabytes*sizeFactor:
		return fmt.Errorf("%d times the input took %s and %.0f MB, up from %s and %.0f MB", sizeFactor, fullCost.cpu, fullCost.megabytes, smallCost.cpu, smallCost.megabytes)
	}
	return nil
}

// measureCost sends a probe to new processes three times, and returns the median CPU time and the peak memory.
// A single time can be too low, because the kernel adds that of a running thread later.
func (l limit) measureCost(ctx context.Context, c *client, size int) (usage cost, err error) {
	p := l.newProbe(size)
	if c.isQuick {
		return usage, l.sendProbe(ctx, c, p, size)
	}
	if err := c.deployRelease(0); err != nil {
		return usage, err
	}
	for _, warmUp := range []func(context.Context, string) error{c.callEcho, c.readResource} {
		if err := warmUp(ctx, protocol.LastLegacy); err != nil {
			return usage, err
		}
	}
	var cpuTimes []time.Duration
	for range 3 {
		before, beforeErr := c.readTotalCost()
		sendErr := l.sendProbe(ctx, c, p, size)
		after, err := c.readTotalCost()
		if err := cmp.Or(sendErr, beforeErr, err); err != nil {
			return cost{}, err
		}
		cpuTimes = append(cpuTimes, after.cpu-before.cpu)
		usage.megabytes = after.megabytes
	}
	usage.cpu = measure.Median(cpuTimes)
	return usage, nil
}

func (l limit) sendProbe(ctx context.Context, c *client, p probe, size int) error {
	var raw *mcpclient.Response
	err := c.runWithCaps(ctx, probeCaps, func() (err error) {
		raw, err = c.post(ctx, p.Message)
		return err
	})
	if err != nil {
		return err
	}
	if bytes.HasPrefix(raw.Body, []byte("[")) {
		raw.Body = fmt.Appendf(nil, `{"id":%q,"result":{"batch":%s}}`, probeID, raw.Body)
	}
	body := raw.Body
	response, err := measure.DecodeResponse(raw)
	switch {
	case err != nil:
	case size > l.maxSize:
		if !strings.Contains(response.ErrorText(), l.errorText) {
			err = fmt.Errorf("the response does not contain %q: %.200s", l.errorText, body)
		}
	case p.expected["isError"] == true:
		if !strings.HasPrefix(response.ErrorText(), "Invalid arguments") || len(body) > 10_000 {
			err = fmt.Errorf("the response of %d bytes is not a short validation error: %.200s", len(body), body)
		}
	default:
		err = measure.NewValidator(probeID, p.expected)(response)
	}
	if err != nil {
		return fmt.Errorf("at a size of %d: %w", size, err)
	}
	return nil
}

// readTotalCost returns the total CPU time of the processes that serve a request, and the largest peak memory.
func (e *environment) readTotalCost() (total cost, err error) {
	for _, instance := range e.listMeasuredInstances() {
		if !instance.Alive() {
			continue // a pool lists a killed process until it next needs one
		}
		usage, err := measure.ReadUsage(instance.PID())
		if err != nil {
			return cost{}, err
		}
		total = cost{total.cpu + usage.CPU, max(total.megabytes, usage.PeakMegabytes)}
	}
	return total, nil
}
