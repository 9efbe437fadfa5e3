package check

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/oriel/oriel/pkg/internal/emulator"
	"github.com/oriel/oriel/pkg/internal/emulator/browser"
	"github.com/oriel/oriel/pkg/internal/emulator/driver"
	"github.com/oriel/oriel/pkg/internal/mcpclient"
	"github.com/oriel/oriel/pkg/internal/protocol"
)

const phoneWidth = 402

// viewCheck renders one view in each host configuration.
type viewCheck struct {
	*checker
	tool            mcpclient.Tool
	screenshotCount int

	// call has no result if the tool was not called, or failed.
	call    successfulCall
	session *driver.Session
	// reported contains the diagnoses already reported; hasError is set if any was an error.
	reported    []driver.Diagnosis
	hasError    bool
	screenshots []screenshot
}

// hostConfig is one host configuration.
type hostConfig struct {
	// label describes the configuration in findings. screenshotName is empty if its layout is not checked.
	label, screenshotName string
	settings              driver.Settings
}

func (v *viewCheck) listHostConfigs() []hostConfig {
	host := driver.Claude
	if isOpenAIOnly(v.tool) {
		host = driver.ChatGPT
	}
	configs := []hostConfig{
		{"in the light theme", "light", driver.Settings{Profile: host}},
		{"in the dark theme", "dark", driver.Settings{Profile: host, Dark: true}},
		{"on a phone", "phone", driver.Settings{Profile: host, Width: phoneWidth}},
		{"in ChatGPT", "", driver.Settings{Profile: driver.ChatGPT}},
		{"when the host drops _meta", "", driver.Settings{Profile: driver.ChatGPT, Faults: []driver.Fault{driver.DropMeta}}},
		{"when the host drops structuredContent", "", driver.Settings{Profile: host, Faults: []driver.Fault{driver.DropStructured}}},
	}
	for i := range configs {
		if !v.clients[0].IsModern() {
			configs[i].settings.Era = protocol.LastLegacy
		}
	}
	return configs
}

// run checks the view. It returns an error only if the emulator cannot start.
func (v *viewCheck) run(ctx context.Context, chromium *browser.Browser, calls map[string]successfulCall) error {
	defer v.StartStep("Opening the view of " + v.tool.Name + " in each host")()
	v.call = calls[v.tool.Name]
	filter := &callFilter{checker: v.checker, calls: calls, released: make(chan struct{}), blockedTools: map[string]string{}}
	if v.call.result == nil {
		v.addFinding(uncheckedView, v.tool.Name, "Its view was loaded but not validated, because the tool has no result; this report gives the reason.")
		v.call.arguments, _ = generateArguments(v.tool.InputSchema)
		filter.uncalledTool = v.tool.Name
	}
	host, err := driver.New(chromium, emulator.Options{Endpoint: v.Endpoint, Header: v.Header, Transport: filter, ViewOnly: true})
	if err != nil {
		return err
	}
	defer host.Close()
	releaseCall := sync.OnceFunc(func() { close(filter.released) })
	defer releaseCall()

	configs := v.listHostConfigs()
	v.runWithTimeout(ctx, func(ctx context.Context) {
		v.session, err = host.Start(ctx, driver.Call{Tool: v.tool.Name, Arguments: v.call.arguments, Settings: configs[0].settings})
	})
	if err == nil {
		defer v.session.Close()
		if v.call.result == nil {
			v.runWithTimeout(ctx, func(ctx context.Context) { err = v.loadWithoutResult(ctx, releaseCall) })
		} else {
			err = v.renderInEachHost(ctx, configs)
		}
	}
	if err != nil {
		v.addFinding(viewTimeout, v.tool.Name, "The view did not become idle: %s.", truncateText(err.Error()))
	} else if v.call.result != nil && !v.hasError {
		v.report.Rendered = []string{v.tool.Name}
	}
	blockedTools := filter.getBlockedTools()
	for _, name := range slices.Sorted(maps.Keys(blockedTools)) {
		v.addSkipped(v.tool.Name, "Its view may have shown an error, since its call of %s was blocked: %s.", name, blockedTools[name])
	}
	return nil
}

// loadWithoutResult loads the view while its call is pending, and then fails the call. An exception
// before that is an error, since it would also precede a real result.
func (v *viewCheck) loadWithoutResult(ctx context.Context, releaseCall func()) error {
	report, err := v.waitForScripts(ctx)
	if err != nil {
		return err
	}
	for _, diagnosis := range report.Diagnoses {
		if diagnosis.Kind == "script" {
			v.reportDiagnosis(diagnosis, hostConfig{label: "as it loads"})
		}
	}
	releaseCall()
	if err := v.session.WaitUntilIdle(ctx); err != nil {
		return err
	}
	report, _, err = v.waitForContent(ctx, v.GracePeriod)
	for _, diagnosis := range report.Diagnoses {
		switch {
		case diagnosis.Kind == "height" || slices.Contains(v.reported, diagnosis):
		case diagnosis.Kind == "script":
			diagnosis.Severity = string(Warning)
			v.reportDiagnosis(diagnosis, hostConfig{label: "when the result is an error"})
		default:
			v.reportDiagnosis(diagnosis, hostConfig{})
		}
	}
	return err
}

func (v *viewCheck) renderInEachHost(ctx context.Context, configs []hostConfig) (err error) {
	gracePeriod := v.GracePeriod
	for i, config := range configs {
		v.runWithTimeout(ctx, func(ctx context.Context) {
			startTime := time.Now()
			if i == 0 {
				err = v.session.WaitUntilIdle(ctx)
			} else {
				err = v.session.Change(ctx, config.settings)
			}
			if err == nil {
				err = v.inspectView(ctx, config, i == 0, gracePeriod)
			}
			if i == 0 { // later loads are no colder than the first
				gracePeriod = min(gracePeriod, 2*time.Since(startTime))
			}
		})
		if err != nil || v.hasError {
			break
		}
	}
	return err
}

func (v *viewCheck) inspectView(ctx context.Context, config hostConfig, isFirst bool, gracePeriod time.Duration) error {
	report, content, err := v.waitForContent(ctx, gracePeriod)
	if err != nil {
		return err
	}
	if report.Failure != "" {
		return fmt.Errorf("the host's call failed: %s", report.Failure)
	}
	findingConfig := config
	if isFirst {
		findingConfig.label = ""
	}
	for _, diagnosis := range report.Diagnoses {
		// checkResult already reports a result's size and missing text.
		isCheckedElsewhere := diagnosis.Kind == "size" || diagnosis.Kind == "text" && strings.TrimSpace(v.call.result.Text()) == ""
		if !isCheckedElsewhere && !slices.Contains(v.reported, diagnosis) {
			v.reportDiagnosis(diagnosis, findingConfig)
		}
	}
	switch visibleError := v.findVisibleError(content); {
	case v.hasError || hasDiagnosis(report, "script") || hasDiagnosis(report, "height"):
	case visibleError != "":
		v.reportProblem(displayedError, findingConfig, "The view displays an error", fmt.Sprintf("Its text has %q.", truncateText(visibleError)))
	case content.IsBlank:
		v.reportProblem(blankView, findingConfig, "The view is blank", "It has neither text nor graphics.")
	}
	if config.screenshotName == "" || v.hasError || !report.HasView {
		return nil
	}
	layout := layoutCheck{
		session: v.session, skipsSize: config.settings.Dark, skipsColor: config.settings.Width == phoneWidth,
		addFinding: func(r rule, cause string, args ...any) { v.addFinding(r, v.tool.Name, cause, args...) },
	}
	if err := layout.run(ctx, report, config.label); err != nil || len(v.screenshots) == v.screenshotCount {
		return err
	}
	return v.takeScreenshot(ctx, config.screenshotName)
}

func (v *viewCheck) reportDiagnosis(diagnosis driver.Diagnosis, config hostConfig) {
	v.reported = append(v.reported, diagnosis)
	title := strings.TrimSuffix(diagnosis.Title, ".")
	if diagnosis.Where != "" {
		title += " at " + diagnosis.Where
	}
	violatedRule := rule{id: "view/" + diagnosis.Kind, severity: Severity(diagnosis.Severity), remedy: diagnosis.Remedy, source: appsSpec}
	v.reportProblem(violatedRule, config, title, diagnosis.Cause)
}

// reportProblem adds a finding that names config. Under an injected fault, it is only a warning.
func (v *viewCheck) reportProblem(violatedRule rule, config hostConfig, title, cause string) {
	if config.settings.Faults != nil {
		violatedRule = droppedFieldError
	}
	if config.label != "" {
		title += ", " + config.label
	}
	v.hasError = v.hasError || violatedRule.severity == Error
	v.addFinding(violatedRule, v.tool.Name, "%s. %s", title, cause)
}
