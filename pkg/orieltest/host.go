package orieltest

import "github.com/oriel/oriel/pkg/internal/emulator/driver"

// Host is the chat host that renders a view. The zero value strictly follows
// the specification, in the light theme, 720 pixels wide.
type Host struct {
	Profile Profile
	// Dark selects the dark theme.
	Dark bool
	// Width is the view's width in CSS pixels, or 0 for the profile's own. At 480 or less, a phone is emulated.
	Width int
	// SafeArea adds a phone's safe-area insets.
	SafeArea bool
	// PartialInput streams the arguments to the view before the complete input.
	PartialInput bool
	// Locale defaults to "en-US".
	Locale string
	// DisplayMode is "inline", which is the default, "fullscreen" or "pip".
	DisplayMode string
	// Entrypoint, if set, opens the view as a user would: "global", "thread" or "deepLink".
	Entrypoint string
	// Path is the deep link with which a global entrypoint opens, such as "/parts/7".
	Path string
	// Faults are injected into the host's messages.
	Faults []Fault
}

// Profile selects the host whose behavior and styles are emulated.
type Profile string

// The profiles. docs/emulator.md lists their differences and sources.
const (
	// Specification follows the MCP Apps draft, and StableSpecification follows revision 2026-01-26.
	Specification       = Profile(driver.Specification)
	StableSpecification = Profile(driver.StableSpecification)
	Claude              = Profile(driver.Claude)
	ClaudeIOS           = Profile(driver.ClaudeIOS)
	ChatGPT             = Profile(driver.ChatGPT)
	ChatGPTIOS          = Profile(driver.ChatGPTIOS)
	VSCode              = Profile(driver.VSCode)
	Cursor              = Profile(driver.Cursor)
	// ClaudeCode and TextOnly render no views. The model of ClaudeCode reads structuredContent.
	ClaudeCode = Profile(driver.ClaudeCode)
	TextOnly   = Profile(driver.TextOnly)
)

// Fault is a fault that has been reported in a real host, and that the emulated one injects.
type Fault string

// The faults.
const (
	// DropMeta drops the opening result's _meta, and therefore its view-only fields.
	DropMeta = Fault(driver.DropMeta)
	// DropStructured drops the opening result's structuredContent.
	DropStructured = Fault(driver.DropStructured)
	// StaleState restores view state with a schema that the view never saved.
	StaleState = Fault(driver.StaleState)
	// ExtraResults also sends the response to each of the view's own calls as an opening result.
	ExtraResults = Fault(driver.ExtraResults)
)

func (h Host) toSettings(era Era) driver.Settings {
	settings := driver.Settings{
		Profile: driver.Profile(h.Profile), Dark: h.Dark, Width: h.Width, SafeArea: h.SafeArea,
		PartialInput: h.PartialInput, Locale: h.Locale, DisplayMode: h.DisplayMode, Era: string(era),
	}
	for _, fault := range h.Faults {
		settings.Faults = append(settings.Faults, driver.Fault(fault))
	}
	return settings
}

// Report is the host's state for a view.
type Report struct {
	// ModelText is the part of the opening result that the model receives.
	ModelText string
	// ModelContext is the view's last model context update.
	ModelContext string
	// ModelContextImages are the images in that update.
	ModelContextImages []Content
	// ViewTools are the names of the tools that the view provides.
	ViewTools []string
	// Messages are the user messages that the view sent.
	Messages []string
	// Links are the URLs that the view requested to open.
	Links     []string
	Downloads []Download
	// Logs contains the app's and the view's messages as "level: text".
	Logs []string
	// Height is the height that the view last reported, in CSS pixels.
	Height      int
	DisplayMode string
	// Diagnoses are the problems that the host detected.
	Diagnoses []Diagnosis
}

// Download is a file that a view offered for download.
type Download struct{ Name, MIMEType, Text string }

// Diagnosis is a problem with a view or its result.
type Diagnosis struct {
	// Kind is an identifier such as "handshake" or "csp".
	Kind string
	// Severity is "error" or "warning".
	Severity             string
	Title, Cause, Remedy string
	// Where is a source location in the view, and Excerpt is the source line.
	Where, Excerpt string
}

// String formats the diagnosis as a test failure shows it.
func (d Diagnosis) String() string { return driver.Diagnosis(d).String() }

func newReport(source driver.Report) Report {
	report := Report{
		ModelText: source.ModelText, ModelContext: source.ModelContext, Messages: source.Messages,
		Links: source.Links, Logs: source.Logs, Height: source.Height, DisplayMode: source.DisplayMode, ViewTools: source.ViewTools,
	}
	for _, image := range source.ModelContextImages {
		report.ModelContextImages = append(report.ModelContextImages, Content{Type: "image", MIMEType: image.MIMEType, Data: image.Data})
	}
	for _, download := range source.Downloads {
		report.Downloads = append(report.Downloads, Download(download))
	}
	for _, diagnosis := range source.Diagnoses {
		report.Diagnoses = append(report.Diagnoses, Diagnosis(diagnosis))
	}
	return report
}
