package driver

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"

	"github.com/oriel/oriel/pkg/internal/emulator/browser"
)

// Session is one tool call in a dedicated page.
type Session struct {
	// Frame is the view: Click, Type, Select, Text, WaitText, Wait and Evaluate act in it.
	browser.Frame
	// Page is the emulator page that contains the view.
	Page     *browser.Page
	driver   *Driver
	viewport browser.PageOptions
}

// Report is a snapshot of the host's state for one call.
type Report struct {
	Diagnoses []Diagnosis `json:"diagnoses"`
	// Protocol is the negotiated protocol version.
	Protocol string `json:"protocol"`
	// Result is the unmodified tool result. Failure is the error message if there is no result.
	Result  jsontext.Value `json:"result"`
	Failure string         `json:"failure"`
	// Size is the result's length in characters, which hosts limit.
	Size int `json:"size"`
	// ModelText is the part of the result that the model receives.
	ModelText string `json:"modelText"`
	// ModelContext is the view's latest model context update.
	ModelContext string `json:"modelContext"`
	// ModelContextImages are the images in that update.
	ModelContextImages []Image `json:"modelContextImages"`
	// ViewTools are the names of the tools that the view provides, if the host lists them.
	ViewTools []string `json:"viewTools"`
	// Messages are the view's ui/message requests.
	Messages  []string   `json:"messages"`
	Links     []string   `json:"links"`
	Downloads []Download `json:"downloads"`
	// Logs are the log messages of the server and the view, as "level: text".
	Logs []string `json:"logs"`
	// Progress contains each displayed progress update, such as "2/3 Reading".
	Progress []string `json:"progress"`
	// State is the view state that the host stores.
	State jsontext.Value `json:"state"`
	// HasView reports whether the host loaded a view. Height is the view's last reported height.
	HasView     bool   `json:"hasView"`
	Height      int    `json:"height"`
	DisplayMode string `json:"displayMode"`
	// SignInURL is the authorization URL, while an OAuth flow is pending.
	SignInURL string `json:"signInUrl"`
}

// Diagnosis describes an error or warning in a view or a result.
type Diagnosis struct {
	// Kind is one of those in docs/emulator.md, such as "handshake" or "csp".
	Kind string `json:"kind"`
	// Severity is "error" or "warning".
	Severity string `json:"severity"`
	Title    string `json:"title"`
	Cause    string `json:"cause"`
	Remedy   string `json:"remedy"`
	// Where is a source location in the view, and Excerpt is the source line at that location.
	Where   string `json:"where,omitempty"`
	Excerpt string `json:"excerpt,omitempty"`
}

func (d Diagnosis) String() string {
	title := d.Title
	if d.Where != "" {
		title += " at " + d.Where
	}
	return fmt.Sprintf("%s: %s. %s %s", d.Severity, title, d.Cause, d.Remedy)
}

// Download is a file from the view's ui/download-file request.
type Download struct {
	Name     string `json:"name"`
	MIMEType string `json:"mimeType"`
	Text     string `json:"text"`
}

// Image is an image content block.
type Image struct {
	MIMEType string `json:"mimeType"`
	Data     []byte `json:"data"`
}

// Close closes the page.
func (s *Session) Close() { s.Page.Close() }

// WaitUntilIdle waits until the call has completed and the view has rendered, has no pending
// request and has stopped resizing. Call it between an action and Report.
func (s *Session) WaitUntilIdle(ctx context.Context) error {
	return s.Page.Wait(ctx, "oriel.checkIdle()")
}

// Report returns the host's current state.
func (s *Session) Report(ctx context.Context) (Report, error) {
	var report Report
	err := s.Page.Evaluate(ctx, "oriel.getReport()", &report)
	return report, err
}

// Change applies settings and waits until the view is idle. A change of profile or faults
// reloads the view with its result; other changes are sent to the running view.
func (s *Session) Change(ctx context.Context, settings Settings) error {
	if err := s.setViewport(ctx, s.driver.getViewport(settings, s.viewport.Scale)); err != nil {
		return err
	}
	if err := s.Page.Evaluate(ctx, `oriel.applySettings("`+settings.encodeQuery().Encode()+`")`, nil); err != nil {
		return err
	}
	return s.WaitUntilIdle(ctx)
}

// Reload reloads the view with its result and saved state, as when a user reopens a
// conversation, and waits until it is idle.
func (s *Session) Reload(ctx context.Context) error {
	if err := s.Page.Evaluate(ctx, "oriel.reloadView()", nil); err != nil {
		return err
	}
	return s.WaitUntilIdle(ctx)
}

// CallViewTool calls a tool that the view provides, as the model would, and returns the tool
// result. arguments is anything that encodes as a JSON object, or nil.
func (s *Session) CallViewTool(ctx context.Context, name string, arguments any) (jsontext.Value, error) {
	if err := s.WaitUntilIdle(ctx); err != nil {
		return nil, err
	}
	var result jsontext.Value
	err := s.callPageFunction(ctx, "callViewTool", &result, name, arguments)
	return result, err
}

// FollowLink follows a deep link in ChatGPT, and waits until the view is idle. link is a path
// within the open global entrypoint, or a URL that a deepLink entrypoint matches.
func (s *Session) FollowLink(ctx context.Context, link string) error {
	if err := s.callPageFunction(ctx, "followLink", nil, link); err != nil {
		return err
	}
	return s.WaitUntilIdle(ctx)
}

// callPageFunction calls a function of window.oriel, and decodes its value into result.
func (s *Session) callPageFunction(ctx context.Context, name string, result any, arguments ...any) error {
	encoded, err := json.Marshal(arguments)
	if err != nil {
		return fmt.Errorf("encoding the arguments of %s: %w", name, err)
	}
	return s.Page.Evaluate(ctx, "oriel."+name+"(..."+string(encoded)+")", result)
}

// SetScale changes the page's device pixel ratio, which is that of its screenshots.
func (s *Session) SetScale(ctx context.Context, scale float64) error {
	viewport := s.viewport
	viewport.Scale = scale
	return s.setViewport(ctx, viewport)
}

func (s *Session) setViewport(ctx context.Context, viewport browser.PageOptions) error {
	if viewport == s.viewport {
		return nil
	}
	s.viewport = viewport
	return s.Page.Emulate(ctx, viewport)
}

// Screenshot returns a PNG of the whole view, on the host's background.
func (s *Session) Screenshot(ctx context.Context) ([]byte, error) {
	report, err := s.Report(ctx)
	if err != nil {
		return nil, err
	}
	if !report.HasView {
		return nil, errors.New("the call shows no view")
	}
	if report.DisplayMode == "inline" {
		// The scroll container would clip a view that is taller than its part of the viewport.
		viewport := s.viewport
		viewport.Height = max(viewport.Height, min(report.Height, 5000)+200)
		if err := s.setViewport(ctx, viewport); err != nil {
			return nil, err
		}
	}
	return s.Page.ScreenshotElement(ctx, ".turn.selected .view")
}
