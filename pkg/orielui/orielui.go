// Package orielui declares a tool's view in Go, with no front-end code.
//
//	View: orielui.NewView() // derived from the output type
//
//	View: orielui.NewView(
//		orielui.Metrics{Fields: []string{"openCount", "closedCount"}},
//		orielui.Chart{Type: orielui.Bar, Data: "weeks", X: "week", Y: []string{"opened", "closed"}},
//		orielui.Table{Data: "issues"},
//	)
//
// A path is a field's JSON name, or several joined by dots. A component's Data is a path from the tool's
// output, and its other paths start from that value, or from an item if it is a list. An empty Data selects
// the output's only list, for a component that shows a list, and otherwise the output itself. A template,
// such as a Title, is text in which {path} is replaced by the field's value. Paths are checked against the
// Go types at start-up.
//
// # Tags
//
// The title tag sets a field's label, which defaults to its Go name in words. The display tag is a
// comma-separated list of options:
//
//	currency=USD       an amount; currency=PATH reads the code from a sibling field
//	minor              with currency: the amount is in minor units, such as cents
//	percent            a fraction: 0.25 is 25%
//	unit=celsius       a number with an ECMA-402 unit
//	compact            1,200,000 is 1.2M
//	plain              unformatted text, for a year, an ID or an enum
//	date, datetime     a time.Time, or a string in RFC 3339 or YYYY-MM-DD form
//	link               a URL; link=PATH links this field's text to the URL in a sibling field
//	image              an image's URL, whose origin must be in the view's CSP.Resource, or a data: URL
//	badge              a status; the default for an enum
//	success=a|b        a badge whose values a and b are green; also warning, danger and info
//	change=PATH        in Metrics, the sibling field that contains this number's change
//	inverse            with change: a decrease is good
//	markdown           Markdown text, which a derived view renders as such
//	multiline          in a Form, a text area
//	hidden             not shown unless a component names it
package orielui

import "github.com/oriel/oriel/pkg/oriel"

// NewView returns a view that shows components in a column. With none, it derives them from the tool's
// output type. The caller may set the view's other fields, such as CSP and Domain.
func NewView(components ...Component) oriel.View {
	return oriel.View{
		Layout:       layout(components),
		Border:       oriel.Borderless, // the view draws its own
		DisplayModes: []oriel.DisplayMode{oriel.Fullscreen},
	}
}

// Component is a part of a view. Only this package implements it.
type Component interface {
	// compile returns the JavaScript expression that creates the component.
	compile(c *compiler) expression
}

// Row arranges components side by side, or in a column where the view is too narrow.
type Row []Component

// Column arranges components vertically.
type Column []Component

// Heading is a title for the components after it.
type Heading struct {
	// Title and Subtitle are templates.
	Title, Subtitle string
}

// Table shows a list of structs. The user can sort, filter and page it, and export it as CSV.
type Table struct {
	Title, Data string
	// Columns defaults to every field that is not hidden.
	Columns []string
	// Key identifies a row across refreshes. It defaults to a field named id or key, or else the whole row.
	Key string
	// PageSize defaults to the number of rows that fit the host's height limit.
	PageSize int
	// Paging fetches further rows from a tool.
	Paging Paging
	// Selectable adds a checkbox to each row, and reports the selection to the model. BulkActions implies it.
	Selectable bool
	// Actions are buttons in each row.
	Actions []Action
	// BulkActions apply to the selected rows. Each of their Arguments receives a list, with one value for each row.
	BulkActions []Action
	// Empty is the text for an empty list.
	Empty string
}

// Paging describes a cursor-paged tool.
type Paging struct {
	// Argument is the tool's argument for the cursor.
	Argument string
	// Next is the path, from the output, of the next page's cursor. Its zero value marks the last page.
	Next string
	// Tool defaults to the view's own. It receives the opening call's arguments, and must be read-only
	// and have the same output type.
	Tool string
}

// Action is a button that calls a tool or sends a chat message. Its paths start from its row or item.
// After a tool that is not read-only succeeds, the view refreshes its data.
type Action struct {
	Label string
	// Tool is the tool to call.
	Tool string
	// Arguments maps each of the tool's arguments to the path of its value.
	Arguments map[string]string
	// Constants are arguments with fixed values.
	Constants map[string]any
	// Message is a template that is posted to the chat as the user, after Tool has succeeded if both are set.
	Message string
	// Confirm is a template for a question that the user must confirm first.
	Confirm string
	// When shows the button only where each path has the given value.
	When map[string]any
}

// Cards shows a list of structs as a carousel or a grid. One item, or a struct, is shown in detail.
type Cards struct {
	Title, Data string
	// Name, Subtitle, Description, Image, Link and Note are the paths of a card's parts. Each defaults to
	// a field of that name or with that display tag. Name also defaults to title, or the first string.
	Name, Subtitle, Description, Image, Link, Note string
	// Fields are labelled values. They default to the remaining fields.
	Fields []string
	// Grid wraps the cards. They are always a grid in full screen.
	Grid    bool
	Actions []Action
	// Empty is the text for an empty list.
	Empty string
}

// Detail shows a struct's fields with their labels.
type Detail struct {
	Title, Data string
	// Fields defaults to every field that is not hidden.
	Fields  []string
	Actions []Action
}

// Metrics shows headline numbers, each with its change if its display tag names one.
type Metrics struct {
	Title, Data string
	// Fields defaults to every number that is not hidden.
	Fields []string
}

// ChartType selects how a [Chart] draws its series.
type ChartType string

// The chart types. A Donut has one series.
const (
	Line  ChartType = "line"
	Bar   ChartType = "bar"
	Area  ChartType = "area"
	Donut ChartType = "donut"
)

// Chart plots a list of structs.
type Chart struct {
	Title, Data string
	// Type defaults to Line if X is a time, and otherwise to Bar.
	Type ChartType
	// X defaults to the first field. Times and numbers get a proportional axis, except in a Bar chart.
	X string
	// Y has one path for each series. It defaults to every other number.
	Y []string
	// Stacked adds the series of a Bar or Area chart.
	Stacked bool
}

// Form collects a tool's arguments, and calls it. The inputs derive from the tool's input schema.
type Form struct {
	Title string
	Tool  string
	// Data is the struct that prefills the form: each argument takes the field of the same name.
	Data string
	// Prefill maps further arguments to paths from Data.
	Prefill map[string]string
	// Fields are the arguments that the user can edit, by default all that are not hidden. The others are sent as prefilled.
	Fields []string
	// Submit is the button's label.
	Submit string
}

// Picker lets the user choose an item of a list, and posts the choice to the chat.
type Picker struct {
	Title, Data string
	// Name and Description are the paths of an item's two lines. They default to the first strings that are not the Key.
	Name, Description string
	// Key identifies an item. It defaults to a field named id or key, or else the whole item.
	Key string
	// Message is the template of the chat message. It defaults to the item's Name and Key.
	Message string
	// Search is the argument with which the view's tool searches. Without it, the list is filtered in the view.
	Search string
	// Empty is the text for an empty list.
	Empty string
}

// Confirm asks the user to approve or decline once, and posts the decision to the chat.
type Confirm struct {
	Title, Data string
	// Fields defaults to every field that is neither hidden nor in Title.
	Fields []string
	// Action is the approving button. Its Tool is optional, and its Message replaces the default message.
	Action Action
}

// Progress follows a LongRunning tool's job, and can cancel it. Such a tool's view gets one by default.
type Progress struct {
	Title string
}

// Markdown renders text. HTML in it stays text, and links open through the host.
type Markdown struct {
	Title string
	// Data is the path of a string. It defaults to the result's text. A Live tool's output is shown while it runs.
	Data string
}
