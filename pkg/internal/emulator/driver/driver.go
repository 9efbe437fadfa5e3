// Package driver automates the emulator in a headless browser: it makes a tool call, interacts
// with the view, and reports the host's state.
package driver

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/oriel/oriel/pkg/internal/emulator"
	"github.com/oriel/oriel/pkg/internal/emulator/browser"
	"github.com/oriel/oriel/pkg/internal/emulator/profile"
	"github.com/oriel/oriel/pkg/internal/util/netutil"
)

// Profile is a host to emulate. Package profile has its data.
type Profile = profile.Name

// The profiles.
const (
	Specification       = profile.Specification
	StableSpecification = profile.StableSpecification
	Claude              = profile.Claude
	ClaudeIOS           = profile.ClaudeIOS
	ClaudeCode          = profile.ClaudeCode
	ChatGPT             = profile.ChatGPT
	ChatGPTIOS          = profile.ChatGPTIOS
	VSCode              = profile.VSCode
	Cursor              = profile.Cursor
	TextOnly            = profile.TextOnly
)

// Fault is an injected fault that reproduces a misbehaviour observed in a real host.
type Fault string

// The faults.
const (
	DropMeta       Fault = "drop-meta"
	DropStructured Fault = "drop-structured"
	// StaleState restores view state of a shape that the view never saved.
	StaleState Fault = "stale-state"
	// ExtraResults also sends the result of each view-initiated call as a tool-result
	// notification.
	ExtraResults Fault = "extra-results"
)

// Settings configures the emulated host. The zero value is the Specification profile, the
// light theme, the host's own width, and the newest protocol version that the server
// supports.
type Settings struct {
	Profile Profile
	Dark    bool
	// Width is the view's width in CSS pixels, or 0 for the host's own. At 480 or less the platform is mobile.
	Width    int
	SafeArea bool
	// PartialInput streams partial arguments to the view before the complete input.
	PartialInput bool
	Locale       string
	// DisplayMode is "inline", "fullscreen" or "pip".
	DisplayMode string
	// Era is "2026-07-28" or "2025-11-25".
	Era    string
	Faults []Fault
}

// Call is a tool call to make in the emulator.
type Call struct {
	Tool string
	// Arguments is anything that encodes as a JSON object, or nil.
	Arguments any
	// Result, if set, is a tool result to preview instead of calling the server.
	Result any
	// Entrypoint, if set, opens the tool as a user would: "global", "thread" or "deepLink".
	Entrypoint string
	// Path is the deep link within a global entrypoint, such as "/parts/7".
	Path string
	Settings
	// Scale is the device pixel ratio of screenshots. It is 1 if unset.
	Scale float64
}

// Driver is an emulator for one MCP server, served on loopback.
type Driver struct {
	// Emulator receives the build events for open pages.
	Emulator *emulator.Emulator
	// URL is the emulator's page.
	URL        string
	browser    *browser.Browser
	server     *http.Server
	isViewOnly bool
}

// New serves an emulator to be opened in b, which many drivers may share.
func New(b *browser.Browser, options emulator.Options) (*Driver, error) {
	e, err := emulator.New(options)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	server := netutil.Serve(listener, e)
	return &Driver{Emulator: e, URL: "http://" + listener.Addr().String() + "/", browser: b, server: server, isViewOnly: options.ViewOnly}, nil
}

// Close stops the emulator, and leaves the browser running.
func (d *Driver) Close() error { return errors.Join(d.Emulator.Close(), d.server.Close()) }

// Open makes a call in a new page, and returns once the call has completed and its view, if
// any, is idle. Errors in the view are returned in Report.Diagnoses.
func (d *Driver) Open(ctx context.Context, call Call) (*Session, error) {
	session, err := d.Start(ctx, call)
	if err != nil {
		return nil, err
	}
	if err := session.WaitUntilIdle(ctx); err != nil {
		session.Close()
		return nil, err
	}
	return session, nil
}

// Start is Open without the wait, for a call that involves elicitation or authentication, or
// that is observed while it runs. If call.Tool is empty, it only opens the page.
func (d *Driver) Start(ctx context.Context, call Call) (*Session, error) {
	link := call.encodeQuery()
	viewport := d.getViewport(call.Settings, call.Scale)
	page, err := d.browser.Open(ctx, d.URL+"#"+link.Encode(), viewport)
	if err != nil {
		return nil, err
	}
	s := &Session{Frame: page.In(".turn.selected iframe").In("iframe"), Page: page, driver: d, viewport: viewport}
	if err := s.startCall(ctx, call, link); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Session) startCall(ctx context.Context, call Call, link url.Values) error {
	link.Set("tool", call.Tool)
	if call.Entrypoint != "" {
		link.Set("entrypoint", call.Entrypoint)
	}
	if call.Path != "" {
		link.Set("path", call.Path)
	}
	for name, value := range map[string]any{"args": call.Arguments, "result": call.Result} {
		encoded, err := json.Marshal(value)
		if err != nil {
			return fmt.Errorf("encoding the %s of %s: %w", name, call.Tool, err)
		}
		if string(encoded) != "null" {
			link.Set(name, string(encoded))
		}
	}
	if err := s.Page.Wait(ctx, "window.oriel"); err != nil {
		return err
	}
	return s.Page.Evaluate(ctx, `oriel.startCall("`+link.Encode()+`")`, nil)
}

// getViewport returns a viewport that fits the widest host's view, and settings.Width.
func (d *Driver) getViewport(settings Settings, scale float64) browser.PageOptions {
	viewport := browser.PageOptions{Width: 1460, Height: 900, Scale: scale, Dark: settings.Dark}
	marginWidth := 940 // the emulator's other columns, and padding
	if d.isViewOnly {
		// The view is under test, so its animation code must run.
		viewport = browser.PageOptions{Width: 820, Height: 800, Scale: scale, Dark: settings.Dark, AllowMotion: true}
		marginWidth = 52
	}
	if settings.Width > 768 {
		viewport.Width = settings.Width + marginWidth
	}
	return viewport
}

// encodeQuery encodes the settings in the format of the page's URL fragment.
func (s Settings) encodeQuery() url.Values {
	query := url.Values{
		"host":         {string(cmp.Or(s.Profile, Specification))},
		"theme":        {"light"},
		"safeArea":     {strconv.FormatBool(s.SafeArea)},
		"partialInput": {strconv.FormatBool(s.PartialInput)},
		"locale":       {cmp.Or(s.Locale, "en-US")},
		"mode":         {cmp.Or(s.DisplayMode, "inline")},
		"era":          {cmp.Or(s.Era, "auto")},
	}
	if s.Width != 0 {
		query.Set("width", strconv.Itoa(s.Width))
	}
	if s.Dark {
		query.Set("theme", "dark")
	}
	var faults []string
	for _, fault := range s.Faults {
		faults = append(faults, string(fault))
	}
	if faults != nil {
		query.Set("faults", strings.Join(faults, ","))
	}
	return query
}
