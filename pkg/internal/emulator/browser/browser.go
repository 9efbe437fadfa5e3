// Package browser runs headless Chromium and automates its pages with real input events,
// including in cross-origin and sandboxed frames.
package browser

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"

	"github.com/chromedp/chromedp"
)

// PathVariable is the environment variable that contains the browser's path. If it is unset,
// Start searches PATH and the default install locations for Chromium or Chrome.
const PathVariable = "ORIEL_BROWSER"

var disabledFeatures = []string{
	// All frames of a page share one process, so one DevTools session can access them. The
	// same-origin policy and the sandbox still apply.
	"IsolateOrigins", "site-per-process", "IsolateSandboxedIframes", "OriginKeyedProcessesByDefault",
	// These replace a page's process or its frames' compositors on navigation.
	"CrossOriginOpenerPolicy", "BackForwardCache", "RenderDocument", "PaintHolding",
	// These access the network.
	"Translate", "OptimizationHints", "MediaRouter", "AutofillServerCommunication", "NetworkTimeServiceQuerying",
	// Each window would otherwise load the omnibox popups, which use more CPU than the page.
	"WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup",
}

// Options configures a browser.
type Options struct {
	// LoopbackOnly makes every hostname except localhost and 127.0.0.1 fail to resolve.
	LoopbackOnly bool
}

// Browser is one running Chromium. Its pages may be used concurrently.
type Browser struct {
	ctx  context.Context
	stop context.CancelFunc
}

// Start runs a browser with an empty profile, until Close is called or ctx is cancelled.
func Start(ctx context.Context, options Options) (*Browser, error) {
	flags := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.Flag("disable-site-isolation-trials", true),
		chromedp.Flag("disable-features", strings.Join(disabledFeatures, ",")),
		chromedp.Flag("enable-features", "NetworkServiceInProcess2"),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-domain-reliability", true),
		chromedp.Flag("no-pings", true),
		chromedp.DisableGPU,
	)
	if options.LoopbackOnly {
		flags = append(flags,
			chromedp.Flag("no-proxy-server", true),
			chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"))
	}
	if path := os.Getenv(PathVariable); path != "" {
		flags = append(flags, chromedp.ExecPath(path))
	}
	ctx, stop := chromedp.NewExecAllocator(ctx, flags...)
	// By default, chromedp logs unknown events to stderr.
	ctx, closeTab := chromedp.NewContext(ctx, chromedp.WithErrorf(func(string, ...any) {}))
	browser := &Browser{ctx: ctx, stop: func() { closeTab(); stop() }}
	if err := chromedp.Do(ctx); err != nil {
		browser.Close()
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("no browser found: install Chromium or Chrome, or set %s to its path: %w", PathVariable, err)
		}
		return nil, fmt.Errorf("starting the browser: %w", err)
	}
	return browser, nil
}

// Close stops the browser and removes its profile.
func (b *Browser) Close() { b.stop() }
