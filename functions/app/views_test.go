package app_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/oriel/oriel/functions/app"
	"github.com/oriel/oriel/functions/app/weather/meteotest"
	"github.com/oriel/oriel/pkg/oriel"
	"github.com/oriel/oriel/pkg/orieltest"
)

var screenshots = flag.String("screenshots", "", "the output directory for a screenshot of each view in each host")

func TestMain(m *testing.M) { orieltest.Main(m) }

// examples are the calls that open each view, with some text that an element then shows.
var examples = []struct{ tool, input, selector, text string }{
	{"get_weather", `{"city":"Lisbon"}`, ".chart ol", "1 PM"},
	{"pick_contact", `{}`, "[role=listbox]", "Ada Quill"},
}

func newClient(t *testing.T, app *oriel.App) *orieltest.Client {
	t.Helper()
	if testing.Short() {
		t.Skip("starts a browser")
	}
	return orieltest.New(t, app, orieltest.Options{Egress: meteotest.Egress(meteotest.Handler())})
}

func TestEachViewInEachHost(t *testing.T) {
	for _, example := range examples {
		t.Run(example.tool, func(t *testing.T) {
			t.Parallel()
			view := newClient(t, app.New()).Open(t, example.tool, example.input, orieltest.Host{})
			for _, profile := range []orieltest.Profile{orieltest.Specification, orieltest.Claude, orieltest.ChatGPT} {
				for name, host := range map[string]orieltest.Host{
					"light": {}, "dark": {Dark: true}, "light-phone": {Width: 320}, "dark-phone": {Width: 320, Dark: true},
				} {
					host.Profile = profile
					t.Log(profile, name)
					view.Change(host)
					view.WaitText(example.selector, example.text)
					view.Check()
					view.CheckAccessible()
					if view.Evaluate[bool]("document.documentElement.scrollWidth > innerWidth") {
						t.Error("the view overflows horizontally")
					}
					// The body's height excludes the host's safe area.
					if height := view.Evaluate[int]("document.body.offsetHeight"); height > 500 {
						t.Errorf("the view is %d pixels high, expected at most 500", height)
					}
					if *screenshots != "" {
						view.Screenshot(fmt.Sprintf("%s/%s-%s-%s.png", *screenshots, example.tool, profile, name))
					}
				}
			}
		})
	}
}

func TestEachViewLoadsFailsAndRecovers(t *testing.T) {
	for _, example := range examples {
		t.Run(example.tool, func(t *testing.T) {
			t.Parallel()
			blockCtx, unblock := context.WithCancel(t.Context())
			defer unblock()
			var failed atomic.Bool
			flakyApp := app.New()
			flakyApp.Use(func(ctx context.Context, request oriel.Request, next func(context.Context) error) error {
				if request.Method != "tools/call" || failed.Swap(true) {
					return next(ctx)
				}
				<-blockCtx.Done()
				return errors.New("<b>out of order</b>")
			})
			view := newClient(t, flakyApp).Start(t, example.tool, example.input, orieltest.Host{PartialInput: true})
			view.Wait(`document.querySelector(".skeleton")`)
			view.CheckAccessible()
			unblock()
			view.WaitText("[role=alert]", "<b>out of order</b>")
			view.CheckAccessible()
			view.Click("[role=alert] button")
			view.WaitText(example.selector, example.text)
		})
	}
}

func TestEachViewFollowsTheLocaleAndOffersFullScreen(t *testing.T) {
	t.Setenv("DOCS_DIR", "docsearch/testdata/docs")
	for _, example := range []struct{ tool, input, selector, arabicNumber string }{
		{"get_weather", `{"city":"Lisbon"}`, ".temperature", "٢٣"},
		{"pick_contact", `{}`, "footer", "٢٤"},
		{"search_docs", `{"query":"webhook retries"}`, "#source-3 .number", "٣"},
	} {
		t.Run(example.tool, func(t *testing.T) {
			view := newClient(t, app.New()).Open(t, example.tool, example.input, orieltest.Host{Profile: orieltest.Claude, Locale: "ar-EG"})
			view.WaitText(example.selector, example.arabicNumber)
			view.Wait(`document.dir === "rtl" && document.querySelector(".fullscreen").getBoundingClientRect().right < innerWidth / 2`)
			if *screenshots != "" {
				view.Screenshot(fmt.Sprintf("%s/%s-rtl.png", *screenshots, example.tool))
			}
			view.Click(".fullscreen")
			view.Wait(`document.documentElement.dataset.displayMode === "fullscreen"`)
			view.Check()
		})
	}
}

func TestEachViewToleratesHostFaults(t *testing.T) {
	for _, example := range examples {
		t.Run(example.tool, func(t *testing.T) {
			t.Parallel()
			view := newClient(t, app.New()).Open(t, example.tool, example.input, orieltest.Host{})
			for _, fault := range []orieltest.Fault{orieltest.DropMeta, orieltest.DropStructured, orieltest.StaleState} {
				t.Log(fault)
				view.Change(orieltest.Host{Faults: []orieltest.Fault{fault, orieltest.ExtraResults}})
				view.WaitText(example.selector, example.text)
			}
		})
	}
}
