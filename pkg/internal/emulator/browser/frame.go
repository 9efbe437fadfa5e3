package browser

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/oriel/oriel/pkg/internal/util/ctxutil"
)

// DefaultTimeout bounds a wait whose context has no deadline.
const DefaultTimeout = time.Minute

// Frame is a document in a page. It is resolved on each use, so it remains valid after a
// reload. Selectors are CSS, and methods wait until an element matches.
type Frame struct {
	page *Page
	path []string
}

// In returns the document inside the iframe that matches selector.
func (f Frame) In(selector string) Frame {
	return Frame{f.page, append(slices.Clip(f.path), selector)}
}

// Page returns the page that contains the frame.
func (f Frame) Page() *Page { return f.page }

// Evaluate runs a JavaScript expression once, awaits it, and decodes its value
// into result, which may be nil.
func (f Frame) Evaluate(ctx context.Context, expression string, result any) error {
	var id runtime.ExecutionContextID
	if err := Poll(ctx, "the frame", func(ctx context.Context) (err error) {
		id, err = f.findExecutionContext(ctx)
		return err
	}); err != nil {
		return err
	}
	value, err := f.page.evaluate(ctx, id, expression, true)
	if err != nil || result == nil || len(value.Value) == 0 {
		return err
	}
	return json.Unmarshal(value.Value, result)
}

// Wait returns once a JavaScript expression is truthy.
func (f Frame) Wait(ctx context.Context, expression string) error {
	return Poll(ctx, expression, func(ctx context.Context) error {
		value, err := f.evaluateObject(ctx, "(async () => Boolean(await ("+expression+")))()")
		if err == nil && string(value.Value) != "true" {
			return errors.New("it is false")
		}
		return err
	})
}

// Text returns the rendered text of an element.
func (f Frame) Text(ctx context.Context, selector string) (text string, err error) {
	err = Poll(ctx, selector, func(ctx context.Context) error {
		value, err := f.evaluateObject(ctx, buildElementScript(selector, "return element.innerText ?? element.textContent"))
		if err != nil {
			return err
		}
		return json.Unmarshal(value.Value, &text)
	})
	return text, err
}

// WaitText returns once the rendered text of an element contains expected.
func (f Frame) WaitText(ctx context.Context, selector, expected string) error {
	return Poll(ctx, fmt.Sprintf("%q in %s", expected, selector), func(ctx context.Context) error {
		_, err := f.evaluateObject(ctx, buildElementScript(selector, `const text = element.innerText ?? element.textContent;
			if (!text.includes(`+quoteJavaScript(expected)+`)) throw "its text is " + JSON.stringify(text.slice(0, 2000))`))
		return err
	})
}

// Click clicks an element with the mouse.
func (f Frame) Click(ctx context.Context, selector string) error { return f.click(ctx, selector, 1) }

// DoubleClick double-clicks an element with the mouse.
func (f Frame) DoubleClick(ctx context.Context, selector string) error {
	return f.click(ctx, selector, 2)
}

func (f Frame) click(ctx context.Context, selector string, clickCount int) error {
	box, err := f.waitForStableBox(ctx, selector, `if (element.disabled) throw "it is disabled"`)
	for count := 1; count <= clickCount && err == nil; count++ {
		_, err = chromedp.MouseClickXY(box.X+box.Width/2, box.Y+box.Height/2, chromedp.ClickCount(count))(ctx, f.page.target)
	}
	return err
}

// Type replaces the content of a field by typing text into it.
func (f Frame) Type(ctx context.Context, selector, text string) error {
	if _, err := f.waitForStableBox(ctx, selector, `if (element.disabled) throw "it is disabled"; element.focus(); element.select?.()`); err != nil {
		return err
	}
	if text == "" {
		return f.page.Press(ctx, "Backspace")
	}
	_, err := chromedp.KeyEvent(text)(ctx, f.page.target)
	return err
}

// Select selects the option of a <select> that has the given value or label.
func (f Frame) Select(ctx context.Context, selector, option string) error {
	return Poll(ctx, selector, func(ctx context.Context) error {
		_, err := f.evaluateObject(ctx, buildElementScript(selector, `const requested = `+quoteJavaScript(option)+`;
			const option = [...element.options].find((o) => o.value === requested || o.label === requested);
			if (!option) throw "it has no option " + requested;
			option.selected = true;
			for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true }))`))
		return err
	})
}

// ScreenshotElement returns a PNG of an element's bounding box.
func (f Frame) ScreenshotElement(ctx context.Context, selector string) ([]byte, error) {
	box, err := f.waitForStableBox(ctx, selector, "")
	if err != nil {
		return nil, err
	}
	// Clip coordinates are relative to the document, not the viewport.
	var scroll [2]float64
	if err := f.page.Evaluate(ctx, "[scrollX, scrollY]", &scroll); err != nil {
		return nil, err
	}
	box.X += scroll[0]
	box.Y += scroll[1]
	screenshot, err := cdp.Call(ctx, f.page.target, page.CaptureScreenshot, page.CaptureScreenshotParams{Clip: &box, OptimizeForSpeed: new(true)})
	return screenshot.Data, err
}

// waitForStableBox runs the prepare script on an element, scrolls it into view, and returns
// its bounding box in the viewport once two consecutive measurements are equal.
func (f Frame) waitForStableBox(ctx context.Context, selector, prepare string) (box page.Viewport, err error) {
	err = Poll(ctx, selector, func(ctx context.Context) error {
		element, err := f.evaluateObject(ctx, buildElementScript(selector, prepare+`;
			element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" }); return element`))
		if err != nil {
			return err
		}
		result, err := cdp.Call(ctx, f.page.target, dom.GetContentQuads, dom.GetContentQuadsParams{ObjectID: element.ObjectID})
		if err != nil {
			return err
		}
		if len(result.Quads) == 0 {
			return errors.New("it is not visible")
		}
		quad := result.Quads[0]
		previous := box
		box = page.Viewport{X: quad[0], Y: quad[1], Width: quad[4] - quad[0], Height: quad[5] - quad[1], Scale: 1}
		if box != previous {
			return errors.New("it is moving")
		}
		return nil
	})
	return box, err
}

// evaluateObject evaluates an expression and returns a reference to its value.
func (f Frame) evaluateObject(ctx context.Context, expression string) (*runtime.RemoteObject, error) {
	id, err := f.findExecutionContext(ctx)
	if err != nil {
		return nil, err
	}
	return f.page.evaluate(ctx, id, expression, false)
}

// findExecutionContext follows f.path from the top document, whose context ID is zero.
func (f Frame) findExecutionContext(ctx context.Context) (id runtime.ExecutionContextID, err error) {
	for _, selector := range f.path {
		element, err := f.page.evaluate(ctx, id, buildElementScript(selector, "return element"), false)
		if err != nil {
			return 0, err
		}
		description, err := cdp.Call(ctx, f.page.target, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: element.ObjectID})
		if err != nil {
			return 0, err
		}
		f.page.mu.Lock()
		id = f.page.contexts[description.Node.FrameID]
		f.page.mu.Unlock()
		if id == 0 {
			return 0, fmt.Errorf("%s contains no document", selector)
		}
	}
	return id, nil
}

func (p *Page) evaluate(ctx context.Context, id runtime.ExecutionContextID, expression string, byValue bool) (*runtime.RemoteObject, error) {
	evaluation, err := cdp.Call(ctx, p.target, runtime.Evaluate, runtime.EvaluateParams{
		Expression: expression, ContextID: id, ReturnByValue: &byValue, AwaitPromise: new(true),
	})
	if err != nil {
		return nil, err
	}
	if evaluation.ExceptionDetails == nil {
		return evaluation.Result, nil
	}
	var exception string
	if json.Unmarshal(evaluation.Result.Value, &exception) != nil {
		exception = evaluation.Result.Description
	}
	return nil, errors.New(exception)
}

// buildElementScript returns an expression that runs body with the variable element bound to
// the first match of selector.
func buildElementScript(selector, body string) string {
	return fmt.Sprintf(`(() => { const element = document.querySelector(%[1]s);
		if (!element) throw "nothing matches " + %[1]s; %[2]s })()`, quoteJavaScript(selector), body)
}

// quoteJavaScript returns text as a JavaScript string literal.
func quoteJavaScript(text string) string {
	// The only error is invalid UTF-8, which AppendQuote replaces in the output.
	quoted, _ := jsontext.AppendQuote(nil, text)
	return string(quoted)
}

// Poll repeats attempt until it succeeds. After a timeout it returns the last attempt's error.
// The interval is fixed and longer than an animation frame, which waitForStableBox depends on.
func Poll(ctx context.Context, description string, attempt func(context.Context) error) error {
	if _, hasDeadline := ctx.Deadline(); !hasDeadline {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, DefaultTimeout)
		defer cancel()
	}
	lastErr := errors.New("the page did not respond")
	for {
		err := attempt(ctx)
		if err == nil {
			return nil
		}
		if ctx.Err() == nil {
			lastErr = err
		}
		if ctxutil.Sleep(ctx, 25*time.Millisecond) != nil {
			return fmt.Errorf("waiting for %s: %w: %w", description, lastErr, ctx.Err())
		}
	}
}
