package check

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"image"
	"image/png"
	"math"
	"slices"
	"sync"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/oriel/oriel/pkg/internal/emulator/driver"
)

const (
	maxInlineHeight = 500
	maxPhoneWidth   = 480
	// maxSafeAreaHeight is the sum of Claude's top and bottom insets.
	maxSafeAreaHeight = 24
)

//go:embed measure.ts
var measureSource string

// measureScript defines orielMeasure in a view.
var measureScript = sync.OnceValue(func() string {
	options := api.TransformOptions{Loader: api.LoaderTS, Format: api.FormatIIFE, GlobalName: "orielMeasure"}
	return string(api.Transform(measureSource, options).Code)
})

// layout is the Layout of measure.ts.
type layout struct {
	Width                  float64   `json:"width"`
	RootPadding            float64   `json:"rootPadding"`
	ScrollContainers       []string  `json:"scrollContainers"`
	SmallTargets           []string  `json:"smallTargets"`
	ElementsWithBackground []string  `json:"elementsWithBackground"`
	HasColorScheme         bool      `json:"hasColorScheme"`
	Texts                  []textRun `json:"texts"`
}

type textRun struct {
	Text string `json:"text"`
	// Color is red, green, blue and alpha, each from 0 to 1.
	Color [4]float64 `json:"color"`
	// Box is left, top, width and height, in CSS pixels.
	Box     [4]float64 `json:"box"`
	IsLarge bool       `json:"isLarge"`
}

// layoutCheck applies the layout rules to a view as its host currently shows it.
type layoutCheck struct {
	session *driver.Session
	// skipsSize and skipsColor omit rules whose outcome an earlier configuration has determined.
	skipsSize, skipsColor bool
	addFinding            func(r rule, cause string, args ...any)
}

// FindLayoutViolations applies the layout rules to the view of session, in its current state.
func FindLayoutViolations(ctx context.Context, session *driver.Session) (findings []Finding, err error) {
	report, err := session.Report(ctx)
	if err != nil {
		return nil, err
	}
	layout := layoutCheck{session: session, addFinding: func(r rule, cause string, args ...any) {
		findings = append(findings, r.newFinding("", fmt.Sprintf(cause, args...), 0))
	}}
	err = layout.run(ctx, report, "in this theme")
	return findings, err
}

// run reports low contrast with themeLabel.
func (l layoutCheck) run(ctx context.Context, report driver.Report, themeLabel string) error {
	var measured layout
	if err := l.session.Evaluate(ctx, measureScript()+";orielMeasure.measure()", &measured); err != nil {
		return err
	}
	if !l.skipsSize {
		l.checkSize(report, measured)
	}
	if l.skipsColor {
		return nil
	}
	if len(measured.ElementsWithBackground) > 0 {
		l.addFinding(opaqueBackground, "The view paints the background of %s.", formatList(measured.ElementsWithBackground))
	}
	if !measured.HasColorScheme {
		l.addFinding(opaqueBackground, "The view declares no color-scheme, so a dark host shows it on white.")
	}
	return l.checkContrast(ctx, themeLabel, measured)
}

func (l layoutCheck) checkSize(report driver.Report, measured layout) {
	isPhone := measured.Width <= maxPhoneWidth
	location := fmt.Sprintf("at %.0f px wide", measured.Width)
	if isPhone {
		location = "on a phone"
	}
	if isPhone && len(measured.SmallTargets) > 0 {
		l.addFinding(smallTargets, "Too small to touch: %s.", formatShortList(measured.SmallTargets))
	}
	if report.DisplayMode != "inline" {
		return
	}
	// The view does not choose its safe-area padding.
	if height := report.Height - int(min(measured.RootPadding, maxSafeAreaHeight)); height > maxInlineHeight {
		l.addFinding(excessHeight, "The view is %d px high %s.", height, location)
	}
	if len(measured.ScrollContainers) > 0 {
		l.addFinding(nestedScroll, "Scrolling inside the view %s: %s.", location, formatShortList(measured.ScrollContainers))
	}
}

// checkContrast compares each text's color with the pixels behind it, which accounts
// for gradients, images and the host's background.
func (l layoutCheck) checkContrast(ctx context.Context, themeLabel string, measured layout) error {
	if err := l.session.Evaluate(ctx, "orielMeasure.hideText(true)", nil); err != nil {
		return err
	}
	screenshotPNG, err := l.session.Screenshot(ctx)
	if err != nil {
		return err
	}
	if err := l.session.Evaluate(ctx, "orielMeasure.hideText(false)", nil); err != nil {
		return err
	}
	background, err := png.Decode(bytes.NewReader(screenshotPNG))
	if err != nil {
		return err
	}
	var lowContrastTexts []string
	for _, run := range measured.Texts {
		minRatio := 4.5
		if run.IsLarge {
			minRatio = 3
		}
		if ratio, isVisible := run.measureContrast(background, float64(background.Bounds().Dx())/measured.Width); isVisible && ratio < minRatio {
			lowContrastTexts = append(lowContrastTexts, fmt.Sprintf("%q (%.1f:1)", run.Text, math.Floor(ratio*10)/10))
		}
	}
	if lowContrastTexts != nil {
		l.addFinding(lowContrast, "Low contrast %s: %s.", themeLabel, formatShortList(lowContrastTexts))
	}
	return nil
}

// measureContrast returns the median ratio at nine points in the text's box, which ignores thin lines behind it.
func (t textRun) measureContrast(background image.Image, scale float64) (ratio float64, isVisible bool) {
	var ratios []float64
	for i := range 9 {
		x, y := t.Box[0]+t.Box[2]*float64(i+1)/10, t.Box[1]+t.Box[3]*float64(i%3+1)/4
		point := image.Pt(int(x*scale), int(y*scale))
		if !point.In(background.Bounds()) {
			return 0, false
		}
		r, g, b, _ := background.At(point.X, point.Y).RGBA()
		backgroundColor := [3]float64{float64(r) / 0xffff, float64(g) / 0xffff, float64(b) / 0xffff}
		var textColor [3]float64
		for channel := range textColor {
			textColor[channel] = t.Color[channel]*t.Color[3] + backgroundColor[channel]*(1-t.Color[3])
		}
		textLuminance, backgroundLuminance := computeLuminance(textColor)+0.05, computeLuminance(backgroundColor)+0.05
		ratios = append(ratios, max(textLuminance, backgroundLuminance)/min(textLuminance, backgroundLuminance))
	}
	slices.Sort(ratios)
	return ratios[len(ratios)/2], true
}

// computeLuminance returns WCAG's relative luminance of an sRGB color.
func computeLuminance(color [3]float64) (sum float64) {
	for channel, weight := range [3]float64{0.2126, 0.7152, 0.0722} {
		if value := color[channel]; value <= 0.04045 {
			sum += weight * value / 12.92
		} else {
			sum += weight * math.Pow((value+0.055)/1.055, 2.4)
		}
	}
	return sum
}
