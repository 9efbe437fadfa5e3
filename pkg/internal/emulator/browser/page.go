package browser

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"fmt"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// PageOptions describes a page's window. The zero value is 1280 by 900, light.
type PageOptions struct {
	Width, Height int
	// Scale is the device pixel ratio.
	Scale float64
	// Dark is the operating system's colour scheme.
	Dark bool
	// AllowMotion turns off prefers-reduced-motion. Animations are rendered in software, so they use much CPU time.
	AllowMotion bool
}

// Page is a tab with isolated storage. Its Frame is the top document.
type Page struct {
	Frame
	target *chromedp.Target
	close  context.CancelFunc

	mu       sync.Mutex
	contexts map[cdp.FrameID]runtime.ExecutionContextID
}

// Open loads url in a new page.
func (b *Browser) Open(ctx context.Context, url string, options PageOptions) (*Page, error) {
	p := &Page{contexts: map[cdp.FrameID]runtime.ExecutionContextID{}}
	p.page = p
	tab, closeTab := chromedp.NewContext(b.ctx, chromedp.WithNewBrowserContext(), chromedp.WithListener(p.recordExecutionContext))
	p.close = closeTab
	defer context.AfterFunc(ctx, closeTab)()

	err := chromedp.Do(tab,
		chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
			p.target = target
			return p.Emulate(ctx, options)
		}),
		chromedp.Navigate(url),
		chromedp.Func(disableUnusedDomains))
	if err != nil {
		closeTab()
		return nil, fmt.Errorf("opening %s: %w", url, cmp.Or(ctx.Err(), err))
	}
	return p, nil
}

// disableUnusedDomains stops the DevTools agents that chromedp enables, which would report every
// request, stylesheet and DOM change.
func disableUnusedDomains(ctx context.Context, target *chromedp.Target) error {
	for _, domain := range []string{"Network", "Log", "CSS", "DOM"} {
		if err := target.Call(ctx, domain+".disable", cdp.Empty{}, nil); err != nil {
			return err
		}
	}
	return nil
}

// Emulate applies the viewport and the media features in options.
func (p *Page) Emulate(ctx context.Context, options PageOptions) error {
	width := int64(cmp.Or(options.Width, 1280))
	height := int64(cmp.Or(options.Height, 900))
	if _, err := chromedp.EmulateViewport(width, height, chromedp.EmulateScale(cmp.Or(options.Scale, 1)))(ctx, p.target); err != nil {
		return err
	}
	scheme := &emulation.MediaFeature{Name: "prefers-color-scheme", Value: "light"}
	if options.Dark {
		scheme.Value = "dark"
	}
	motion := &emulation.MediaFeature{Name: "prefers-reduced-motion", Value: "reduce"}
	if options.AllowMotion {
		motion.Value = "no-preference"
	}
	_, err := cdp.Call(ctx, p.target, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{scheme, motion}})
	return err
}

// recordExecutionContext stores the execution context of each frame's current document.
func (p *Page) recordExecutionContext(event any) {
	creation, ok := event.(*runtime.EventExecutionContextCreated)
	if !ok {
		return
	}
	var auxData struct {
		FrameID   cdp.FrameID `json:"frameId"`
		IsDefault bool        `json:"isDefault"`
	}
	if json.Unmarshal(creation.Context.AuxData, &auxData) == nil && auxData.IsDefault {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.contexts[auxData.FrameID] = creation.Context.ID
	}
}

// Close closes the page and discards its storage.
func (p *Page) Close() { p.close() }

// Press sends a key to the page's focused element. The key is named as in KeyboardEvent.key,
// after any modifiers: "a", "Enter", "Shift+Tab".
func (f Frame) Press(ctx context.Context, key string) error {
	var modifiers []chromedp.Modifier
	for _, modifier := range []struct {
		prefix string
		value  chromedp.Modifier
	}{
		{"Control+", chromedp.ModifierCtrl}, {"Meta+", chromedp.ModifierMeta},
		{"Alt+", chromedp.ModifierAlt}, {"Shift+", chromedp.ModifierShift},
	} {
		if strings.Contains(key, modifier.prefix) {
			key = strings.Replace(key, modifier.prefix, "", 1)
			modifiers = append(modifiers, modifier.value)
		}
	}
	for code, definition := range kb.Keys {
		if definition.Key == key {
			_, err := chromedp.KeyEvent(string(code), chromedp.KeyModifiers(modifiers...))(ctx, f.page.target)
			return err
		}
	}
	return fmt.Errorf(`unknown key %q: use a KeyboardEvent.key value such as "Enter" or "ArrowDown"`, key)
}
