package orieltest

import (
	"cmp"
	"context"

	"github.com/oriel/oriel/pkg/internal/check"
)

// Check fails the test for each of the host's diagnoses, warnings included.
func (v *View) Check() {
	v.t.Helper()
	for _, diagnosis := range v.Report().Diagnoses {
		v.t.Error(diagnosis)
	}
}

// CheckAccessible fails the test for each axe-core violation in the view's current state. It
// requires axe-core in the node_modules of the views directory or of a parent directory of the
// test.
func (v *View) CheckAccessible() {
	v.t.Helper()
	const script = "node_modules/axe-core/axe.min.js"
	path := cmp.Or(findInParents("views/"+script), findInParents(script))
	if path == "" {
		v.t.Fatal(`axe-core is not installed; run "npm install --save-dev axe-core" in the views directory`)
	}
	v.tester.CheckAccessible(path)
}

// CheckLayout fails the test for each layout rule of "oriel check" that the view violates in its
// current state: height, nested scrolling, contrast, background and, on a phone, touch targets.
func (v *View) CheckLayout() {
	v.t.Helper()
	v.getIdleReport()
	v.tester.Run(func(ctx context.Context) error {
		findings, err := check.FindLayoutViolations(ctx, v.session)
		for _, finding := range findings {
			v.t.Errorf("%s: %s %s", finding.Rule, finding.Cause, finding.Remedy)
		}
		return err
	})
}
