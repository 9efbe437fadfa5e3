package check

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"time"

	"github.com/oriel/oriel/pkg/internal/emulator/browser"
	"github.com/oriel/oriel/pkg/internal/emulator/driver"
	"github.com/oriel/oriel/pkg/internal/util/ctxutil"
)

// viewContent is the result of readContent in measure.ts.
type viewContent struct {
	Text    string `json:"text"`
	IsBlank bool   `json:"isBlank"`
}

// browserError matches the messages of the browser's own errors, which a view may catch and display.
var browserError = regexp.MustCompile(`(violates the following Content Security Policy|\b(?:Eval|Range|Reference|Syntax|Type)Error:|` +
	`Cannot (?:read|set) properties of (?:null|undefined)|Cannot destructure property|\w is not a function|Minified React error).*`)

// findVisibleError returns the browser error that the view displays, unless that text is from its data.
func (v *viewCheck) findVisibleError(content viewContent) string {
	match := browserError.FindStringSubmatch(content.Text)
	if match == nil || bytes.Contains(v.call.result.Raw, []byte(match[1])) || bytes.Contains(v.call.arguments, []byte(match[1])) {
		return ""
	}
	return match[0]
}

// waitForContent returns the host's report and the view's content once the view shows something, has
// thrown, or has used up gracePeriod. The emulator's own diagnosis is too early for a cold dev server.
func (v *viewCheck) waitForContent(ctx context.Context, gracePeriod time.Duration) (report driver.Report, content viewContent, err error) {
	deadline := time.Now().Add(gracePeriod)
	for wasLoading := false; ; {
		report, err = v.session.Report(ctx)
		if err != nil || !report.HasView {
			return report, content, err
		}
		if err := v.session.Evaluate(ctx, measureScript()+";orielMeasure.readContent()", &content); err != nil {
			return report, content, err
		}
		// A view may be empty when the result is an error.
		isEmpty := v.call.result != nil && (content.IsBlank || hasDiagnosis(report, "height"))
		isLoading := (isEmpty || hasDiagnosis(report, "handshake")) && !hasDiagnosis(report, "script")
		switch {
		case isLoading && time.Now().Before(deadline):
			err = ctxutil.Sleep(ctx, 100*time.Millisecond)
		case wasLoading && !isLoading:
			err = v.session.WaitUntilIdle(ctx)
		default:
			return report, content, nil
		}
		if err != nil {
			return report, content, err
		}
		wasLoading = isLoading
	}
}

// waitForScripts returns the host's report once the view's scripts have run, or it has failed to load.
func (v *viewCheck) waitForScripts(ctx context.Context) (report driver.Report, err error) {
	const hasRunScripts = `document.URL !== "about:blank" && document.readyState === "complete" && new Promise((resolve) => setTimeout(resolve, 100, true))`
	err = browser.Poll(ctx, "the view to load", func(ctx context.Context) error {
		report, err = v.session.Report(ctx)
		if err != nil || !report.HasView && len(report.Diagnoses) > 0 {
			return err
		}
		ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
		return v.session.Wait(ctx, hasRunScripts)
	})
	if err != nil {
		return report, err
	}
	return v.session.Report(ctx)
}

func hasDiagnosis(report driver.Report, kind string) bool {
	return slices.ContainsFunc(report.Diagnoses, func(diagnosis driver.Diagnosis) bool { return diagnosis.Kind == kind })
}
