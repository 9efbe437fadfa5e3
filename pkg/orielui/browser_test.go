package orielui_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/oriel/oriel/pkg/internal/check"
	"github.com/oriel/oriel/pkg/internal/emulator/browser"
	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/oriel"
	"github.com/oriel/oriel/pkg/orieltest"
	"github.com/oriel/oriel/pkg/orielui"
)

var claude = orieltest.Host{Profile: orieltest.Claude}

func newClient(t *testing.T, app *oriel.App) *orieltest.Client {
	t.Helper()
	testutil.SkipIfShort(t)
	return orieltest.New(t, app, orieltest.Options{})
}

// openSample opens a view of a constant output.
func openSample[Out any](t *testing.T, host orieltest.Host, output Out, components ...orielui.Component) *orieltest.View {
	t.Helper()
	app := oriel.New(oriel.Options{Name: "test"})
	addConstantTool(app, "sample", orielui.NewView(components...), output)
	return newClient(t, app).Open(t, "sample", nil, host)
}

// doubleClick dispatches both clicks of a double click, the second after the first action has completed.
func doubleClick(view *orieltest.View, selector, outcome string) {
	view.Evaluate[any](fmt.Sprintf(`{ const button = document.querySelector(%q); button.click(); button.click() }`, selector))
	view.WaitText("main", outcome)
	view.Wait(`!document.querySelector(".o-part[aria-busy]")`)
	view.Evaluate[any](fmt.Sprintf(`document.querySelector(%q)?.dispatchEvent(new MouseEvent("click", { detail: 2 }))`, selector))
	view.Report()
}

func TestGalleryHasNoLayoutOrViewFinding(t *testing.T) {
	t.Parallel()
	client := newClient(t, newGallery().App)
	chromium, err := browser.Start(t.Context(), browser.Options{LoopbackOnly: true})
	testutil.NoError(t, err)
	defer chromium.Close()
	var renderCount atomic.Int32
	report, err := check.Run(t.Context(), check.Options{
		Endpoint: client.URL, Offline: true, Directories: check.Claude | check.ChatGPT,
		Browser:   func() (*browser.Browser, error) { renderCount.Add(1); return chromium, nil },
		StartStep: func(string) func() { return func() {} },
	})
	testutil.NoError(t, err)
	if renderCount.Load() == 0 {
		t.Error("no view was rendered")
	}
	for _, finding := range report.Findings {
		if strings.HasPrefix(finding.Rule, "layout/") || strings.HasPrefix(finding.Rule, "view/") && !strings.Contains(finding.Rule, "domain") {
			t.Errorf("%+v", finding)
		}
	}
}

func TestTableSortsFiltersActsAndRestores(t *testing.T) {
	t.Parallel()
	g := newGallery()
	view := newClient(t, g.App).Open(t, "table", nil, orieltest.Host{Profile: orieltest.ChatGPT})
	view.CheckAccessible()
	view.Click("button[name=amount]")
	view.WaitText("tbody tr", "$88.00")
	view.Press("Enter")
	view.WaitText("tbody tr", "$21,000.00")
	view.Click("button[name=Next]")
	view.WaitText("tbody tr:last-child", "$88.00")
	view.Type("[type=search]", "elan overdue")
	view.Wait(`document.querySelectorAll("tbody tr").length === 1`)

	doubleClick(view, "tbody button", "Reminded A-1045.")
	view.Click("tbody input")
	view.WaitModelContext(`id "A-1045": A-1045 | Élan Studio | Overdue`)
	view.Type("[type=search]", "studio")
	view.Click("button[name='Mark paid']")
	view.WaitText("tbody .o-badge", "Paid")
	view.WaitModelContext(`called mark_paid with {"ids":["A-1045"]}. Result: Marked 1 paid.`)
	testutil.Equal(t, strings.Join(g.listCalls(), "; "), "send_reminder {A-1045}; mark_paid {[A-1045]}")

	// The host delivers the original result again, in which the invoice is overdue.
	view.Reload()
	view.WaitText("tbody .o-badge", "Paid")
	view.Wait(`document.querySelector("[type=search]").value === "studio" && document.querySelector("[aria-sort=descending]")`)
	view.WaitModelContext("Marked 1 paid.")
	view.Check()
}

func TestTablePagesThroughItsTool(t *testing.T) {
	t.Parallel()
	type query struct {
		Prefix string `json:"prefix"`
		After  int    `json:"after,omitzero"`
	}
	type page struct {
		Rows []identifier `json:"rows"`
		Next int          `json:"next,omitzero"`
	}
	var hasFailed atomic.Bool
	app := oriel.New(oriel.Options{Name: "test"})
	table := orielui.Table{PageSize: 4, Paging: orielui.Paging{Argument: "after", Next: "next"}}
	app.AddTool(oriel.Tool{Name: "list", Description: "Lists.", ReadOnly: true, View: orielui.NewView(table)},
		func(_ context.Context, input query) (output page, err error) {
			if input.After == 8 && !hasFailed.Swap(true) {
				return output, errors.New("the database is busy")
			}
			for i := input.After; i < min(input.After+4, 10); i++ {
				output.Rows = append(output.Rows, identifier{input.Prefix + strconv.Itoa(i)})
			}
			if input.After < 8 {
				output.Next = input.After + 4
			}
			return output, nil
		})
	view := newClient(t, app).Open(t, "list", `{"prefix":"row"}`, claude)
	view.WaitText(".o-pager", "1–4 / 4+")
	for _, expected := range []string{"row7", "the database is busy", "9–10 / 10"} {
		view.Click("button[name=Next]")
		view.WaitText("main", expected)
	}
	view.Reload()
	view.WaitText("tbody", "row9")
}

func TestDataStaysText(t *testing.T) {
	t.Parallel()
	type row struct {
		Name  string  `json:"name"`
		Link  string  `json:"link" display:"link"`
		Image string  `json:"image" display:"image"`
		Count float64 `json:"count"`
	}
	type output struct {
		Rows []row  `json:"rows"`
		Body string `json:"body"`
	}
	const markup = `<b id="injected">{count}</b>`
	view := openSample(t, claude, output{
		Rows: []row{{markup, "javascript:void(0)", "javascript:void(0)", -1}, {"=1+1", " JavaScript:void(0)", "", 2}, {`@a,"b"`, "", "", 3}},
		Body: markup + " [a](javascript:void(0)) ![b](https://example.com/b.png) **c _d_** snake_case_name 2 * 3 * 4 ***e***\n\n1. f\n   - g",
	}, orielui.Table{Title: "{body}"}, orielui.Cards{}, orielui.Picker{}, orielui.Chart{}, orielui.Markdown{Data: "body"})
	view.Wait(`!document.querySelector("#injected, img, a:not([href^='https:'])")`)
	view.WaitText("td", markup)
	testutil.Equal(t, view.Evaluate[string](`document.querySelector(".o-prose").innerHTML.replaceAll(' class=""', "")`),
		`<p>&lt;b id="injected"&gt;{count}&lt;/b&gt; a <a href="https://example.com/b.png">b</a> <strong>c <em>d</em></strong> snake_case_name 2 * 3 * 4 `+
			`<strong><em>e</em></strong></p><ol start="1"><li><p>f</p><ul><li><p>g</p></li></ul></li></ol>`)
	view.Click("button[name=CSV]")
	testutil.Contains(t, view.Report().Downloads[0].Text, `"Name","Link","Image","Count"`+"\r\n", `"-1"`, `"'=1+1"`, `"'@a,""b""",,,"3"`)
	view.Check()
}

func TestDataIsNotMistakenForSyntax(t *testing.T) {
	t.Parallel()
	type output struct {
		USD    int    `display:"currency=USD"`
		Status string `display:"success=ok"`
		Visits map[string]int
		Rows   []map[string]string
	}
	view := openSample(t, claude, output{12, "constructor", map[string]int{"example.com": 7}, []map[string]string{{"a": "first"}, {"b.c": "second"}}})
	values := view.Evaluate[string](`[...document.querySelectorAll("dd, td")].map((value) => value.textContent).join("|")`)
	testutil.Equal(t, values, "$12.00|constructor|7|first|–|–|second")
	view.Check()
}

func TestRoundedIntegerIsNeverSent(t *testing.T) {
	t.Parallel()
	type record struct {
		ID int64 `json:"id,omitzero" display:"hidden"`
	}
	type page struct {
		record
		Rows []record `json:"rows"`
	}
	action := orielui.Action{Label: "Delete", Tool: "delete", Arguments: map[string]string{"id": "id"}}
	layout := orielui.NewView(
		orielui.Form{Tool: "delete"}, orielui.Detail{Actions: []orielui.Action{action}},
		orielui.Table{Columns: []string{"id"}, Paging: orielui.Paging{Argument: "id", Next: "id"}},
	)
	var callCount atomic.Int32
	handler := func(context.Context, record) (page, error) {
		callCount.Add(1)
		return page{record{1<<53 + 1}, []record{{1}}}, nil
	}
	app := oriel.New(oriel.Options{Name: "test"})
	app.AddTool(oriel.Tool{Name: "list", Description: "Lists.", ReadOnly: true, View: layout}, handler)
	app.AddTool(oriel.Tool{Name: "delete", Description: "Deletes."}, handler)
	view := newClient(t, app).Open(t, "list", nil, claude)
	view.Click("button[name=submit]")
	view.Click("button[name=Delete]")
	for _, component := range []string{".o-form", ".o-detail", ".o-table"} {
		view.WaitText(component, "id exceeds 2^53")
	}
	testutil.Equal(t, callCount.Load(), 1)
}

func TestFormatsFollowTheHost(t *testing.T) {
	t.Parallel()
	type output struct {
		Price    int     `json:"price" display:"currency=currency,minor"`
		Currency string  `json:"currency"`
		Cents    int     `json:"cents" display:"currency=EUR,minor"`
		Exact    string  `json:"exact" display:"currency=EUR"`
		Share    float64 `json:"share" display:"percent"`
		Small    float64 `json:"small"`
		Day      string  `json:"day" display:"date"`
		Invalid  string  `json:"invalid" display:"date"`
		Year     int     `json:"year"`
		Absent   *int    `json:"absent"`
		Rows     []Room  `json:"rows"`
	}
	host := orieltest.Host{Profile: orieltest.Claude, Locale: "de-DE"}
	view := openSample(t, host, output{1500, "JPY", 1999, "90071992547409.93", 0.125, 0.00042, "2027-03-01", "soon", 2027, nil, nil}, orielui.Detail{}, orielui.Table{})
	values := view.Evaluate[string](`[...document.querySelectorAll("dd, .o-empty")].map((value) => value.textContent).join("|").replaceAll("\u00a0", " ")`)
	testutil.Equal(t, values, "1.500 ¥|19,99 €|90.071.992.547.409,93 €|12,5 %|0,00042|01.03.2027|soon|2027|–|Keine Ergebnisse")
	host.Locale = "he"
	view.Change(host)
	view.Wait(`document.dir === "rtl" && document.querySelector(".o-empty").textContent === "אין תוצאות"`)
}

func TestFormValidatesPrefillsAndSendsOnce(t *testing.T) {
	t.Parallel()
	g := newGallery()
	view := newClient(t, g.App).Open(t, "form", nil, claude)
	view.Type("[type=email]", "nobody")
	view.Press("Enter")
	view.WaitText(".o-field:has([type=email][aria-invalid=true]) .o-danger", "@")
	view.Type("[type=email]", "taken@example.com")
	view.Press("Enter")
	view.WaitText(".o-field:has([type=email]) .o-danger", "this address is blocked")
	view.CheckAccessible()
	view.Type("[type=email]", "ada@example.com")
	view.Select("select", "Low")
	view.Reload()
	view.Wait(`document.querySelector("[type=email]")?.value === "ada@example.com"`)
	doubleClick(view, "button[name=submit]", "Saved.")
	view.Wait(`document.querySelector("button[name=submit]").disabled`)
	testutil.Equal(t, fmt.Sprint(g.listCalls()[1:]), "[save_ticket {T-208 Export times out Low ada@example.com 2027-01-15  true}]")
	view.Check()
}

func TestConfirmApprovesOnce(t *testing.T) {
	t.Parallel()
	g := newGallery()
	view := newClient(t, g.App).Open(t, "confirm", nil, claude)
	doubleClick(view, "button[name=Refund]", "Confirmed")
	view.Reload()
	view.Wait(`document.querySelector(".o-badge") && !document.querySelector("button")`)
	testutil.Equal(t, fmt.Sprint(g.listCalls(), view.Report().Messages), "[issue_refund {5520}] [Confirmed: Refund $84.00 for order 5520?]")
}

func TestPickerWorksInAHostWithoutMessages(t *testing.T) {
	t.Parallel()
	view := newClient(t, newGallery().App).Open(t, "picker", nil, orieltest.Host{Profile: orieltest.VSCode})
	view.Type("input", "stage")
	view.Press("ArrowDown", "Enter")
	view.WaitText(".o-notice", "Reserve Fjell (r6).")
	view.WaitModelContext("The user chose Fjell")
}

func TestActionAsksItsQuestions(t *testing.T) {
	t.Parallel()
	type seats struct {
		Count int `json:"count" title:"Seats" minimum:"1"`
	}
	app := oriel.New(oriel.Options{Name: "test"})
	action := orielui.Action{Label: "Book", Tool: "book", Arguments: map[string]string{"id": "id"}, Confirm: "Book {name}?"}
	addConstantTool(app, "room", orielui.NewView(orielui.Detail{Actions: []orielui.Action{action}}), Room{"r1", "Aurora", ""})
	app.AddTool(oriel.Tool{Name: "book", Description: "Books.", Asks: true}, func(ctx context.Context, room identifier) (string, error) {
		answer, err := oriel.Ask[seats](ctx, "seats", "How many seats?")
		if err != nil {
			return "", err
		}
		_, err = oriel.Ask[struct{}](ctx, "terms", "Accept the terms?")
		return fmt.Sprintf("Booked %d in %s.", answer.Count, room.ID), err
	})
	view := newClient(t, app).In(orieltest.Legacy).Open(t, "room", nil, claude)
	view.Click("button[name=Book]")
	view.WaitText(".o-notice", "Book Aurora?")
	view.Press("Tab", "Enter")
	view.Type(".o-question input", "3")
	view.CheckAccessible()
	view.Press("Enter")
	view.WaitText(".o-question", "Accept the terms?")
	view.Click(".o-question .o-primary")
	view.WaitText(".o-success", "Booked 3 in r1.")
}

func TestProgressFollowsAndCancelsAJob(t *testing.T) {
	t.Parallel()
	g := newGallery().addProgress()
	client := newClient(t, g.App).In(orieltest.Legacy)
	view := client.Start(t, "progress", nil, claude)
	view.WaitText(".o-progress", "62%")
	view.CheckAccessible()
	view.Click(".o-progress button")
	view.WaitText(".o-notice", "ancelled")
	close(g.finishImport)
	view.Click("button[name=Retry]")
	view.WaitText(".o-metrics", "1,984")
}

func TestMarkdownShowsLiveOutput(t *testing.T) {
	t.Parallel()
	finish := make(chan struct{})
	closeOnce := sync.OnceFunc(func() { close(finish) })
	defer closeOnce()
	app := oriel.New(oriel.Options{Name: "test"})
	app.AddTool(oriel.Tool{Name: "write", Description: "Writes.", Live: true, View: orielui.NewView()},
		func(ctx context.Context, _ struct{}) (string, error) {
			oriel.Emit(ctx, "**First**")
			<-finish
			return "**First**, then [more](https://example.com/more).", nil
		})
	view := newClient(t, app).Start(t, "write", nil, claude)
	view.WaitText("strong", "First")
	closeOnce()
	view.Click("a")
	testutil.Equal(t, fmt.Sprint(view.Report().Links), "[https://example.com/more]")
}

func TestChartIsReadableByKeyboard(t *testing.T) {
	t.Parallel()
	view := newClient(t, newGallery().App).Open(t, "chart", nil, claude)
	view.Evaluate[any](`document.querySelector(".o-plot").focus()`)
	view.Press("End", "ArrowLeft")
	view.WaitText(".o-tooltip", "Jan 6, 2027")
	view.Wait(`document.querySelectorAll(".o-offscreen")[0].querySelectorAll("tr").length === 31`)
	view.CheckAccessible()
	view.Check()
}

type notes struct {
	Rooms []Room `json:"rooms" oriel:"view"`
	Count int    `json:"count"`
}

func (notes) Text() string { return "There is one room." }

func TestViewRecoversFromHostFaults(t *testing.T) {
	t.Parallel()
	app := oriel.New(oriel.Options{Name: "test"})
	output := notes{[]Room{{"r1", "Aurora", ""}}, 1}
	addConstantTool(app, "read", orielui.NewView(), output)
	var writeCount atomic.Int32
	app.AddTool(oriel.Tool{Name: "write", Description: "Writes.", View: orielui.NewView()}, func(context.Context, struct{}) (notes, error) {
		writeCount.Add(1)
		return output, nil
	})
	client := newClient(t, app)
	view := client.Open(t, "read", nil, claude)
	for _, fault := range []orieltest.Fault{orieltest.DropMeta, orieltest.DropStructured, orieltest.StaleState, orieltest.ExtraResults} {
		view.Change(orieltest.Host{Profile: orieltest.Claude, Faults: []orieltest.Fault{fault}})
		view.WaitText("tbody", "Aurora")
		view.WaitText("strong", "1")
	}
	// A tool that is not read-only is never called again.
	view = client.Open(t, "write", nil, orieltest.Host{Profile: orieltest.Claude, Faults: []orieltest.Fault{orieltest.DropStructured}})
	view.WaitText(".o-notice", "There is one room.")
	testutil.Equal(t, writeCount.Load(), 1)
}

type extremeRow struct {
	Name   string   `json:"name"`
	Status string   `json:"status" display:"badge"`
	Day    string   `json:"day" display:"date"`
	Amount *float64 `json:"amount" display:"currency=USD"`
	Link   string   `json:"link" display:"link"`
}

type extremeRows []extremeRow

// Text keeps 1,000 rows within the size limit, which the JSON as text would exceed.
func (extremeRows) Text() string { return "These are the rows." }

// newExtremeRows has long text and missing values.
func newExtremeRows(count int) extremeRows {
	rows := make([]extremeRow, count)
	for i := range rows {
		rows[i] = extremeRow{Name: fmt.Sprint("שורה ", i), Day: fmt.Sprintf("%d-%02d-%02d", 2024+i/336, i/28%12+1, i%28+1)}
		if i%7 != 1 {
			rows[i].Amount = new(float64((i*7919)%1000) - 200)
			rows[i].Status = "פעיל"
		}
		if i%9 == 0 {
			rows[i].Name = strings.Repeat("Unbreakable", 6) + strings.Repeat(" long text", 5)
			rows[i].Link = "https://example.com/" + strings.Repeat("path/", 20)
		}
	}
	return rows
}

var listComponents = []orielui.Component{
	orielui.Table{Title: "Table", Selectable: true}, orielui.Chart{Title: "Line", X: "day"}, orielui.Chart{Title: "Bar"},
	orielui.Chart{Title: "Donut", Type: orielui.Donut}, orielui.Cards{Title: "Cards"}, orielui.Picker{Title: "Picker"},
}

func TestListsFitAPhoneWithAnyRowCount(t *testing.T) {
	t.Parallel()
	for _, count := range []int{0, 1, 1000} {
		view := openSample(t, orieltest.Host{Profile: orieltest.ChatGPT, Width: 320, Locale: "he", Dark: count == 1}, newExtremeRows(count), listComponents...)
		view.Wait(`document.documentElement.scrollWidth <= innerWidth && document.documentElement.offsetHeight <= 500`)
		view.Wait(`!/NaN|undefined|Infinity/.test(document.querySelector("main").innerHTML)`)
		if count < 1000 {
			view.CheckAccessible()
		} else {
			view.Wait(`document.querySelector(".o-pager").textContent.includes("1,000")`)
		}
		view.Check()
	}
}

func TestTableFillsTheHeightLimit(t *testing.T) {
	t.Parallel()
	view := openSample(t, claude, newExtremeRows(30), orielui.Table{})
	const fillsLimit = `document.body.offsetHeight > 450 && document.body.offsetHeight <= 500 && !document.querySelector(".o-clipped")`
	view.Wait(fillsLimit)
	// The page size is fitted to a restored search, which needs no page buttons.
	view.Type("[type=search]", "שורה 29")
	view.Reload()
	view.Wait(`document.querySelectorAll("tbody tr").length === 1`)
	view.Type("[type=search]", "2024")
	view.Wait(fillsLimit)
}

func TestTruncatedResultShowsItsCounts(t *testing.T) {
	t.Parallel()
	view := openSample(t, orieltest.Host{}, newExtremeRows(5000))
	view.WaitText(".o-warning", "/ 5,000")
	view.Wait(`document.documentElement.offsetHeight <= 500 && !document.querySelector(".o-clipped")`)
}

func TestTruncatedTextShowsANotice(t *testing.T) {
	t.Parallel()
	view := openSample(t, orieltest.Host{}, struct{ Body string }{strings.Repeat("word ", 50_000)}, orielui.Markdown{Data: "Body"})
	view.WaitText(".o-prose", "word word")
	testutil.Equal(t, view.Evaluate[bool](`!!document.querySelector(".o-warning")`), true)
}

func TestMarkdownAcceptsAnyText(t *testing.T) {
	t.Parallel()
	tokens := strings.Split("*|**|_|~~|`|```|[|](|)|![|\\|\n|\n\n|\r|\t|  |# |> |- |1. |---|<script>|javascript:|https://example.com|word", "|")
	tokens = append(tokens, "|", "\n|-|\n")
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // the input must be reproducible
	var text strings.Builder
	for _, token := range tokens {
		text.WriteString("\n\n" + strings.Repeat(token+"a", 500) + "\n\n" + strings.Repeat(token, 500) + "a")
	}
	for range 10_000 {
		text.WriteString(tokens[random.IntN(len(tokens))])
	}
	// Without its code fences, the random part is parsed as blocks.
	source := strings.ReplaceAll(strings.ReplaceAll(text.String(), "```", "`a"), "~~~", "~a")
	type document struct{ Body string }
	app := oriel.New(oriel.Options{Name: "test"})
	app.AddTool(oriel.Tool{Name: "sample", Description: "Shows a sample.", MaxResultBytes: 1 << 20, View: orielui.NewView(orielui.Markdown{Data: "Body"})},
		func(context.Context, struct{}) (document, error) { return document{source + "\n\nThe end."}, nil })
	view := newClient(t, app).Open(t, "sample", nil, orieltest.Host{})
	view.Wait(`document.querySelector(".o-prose")?.textContent.endsWith("The end.")`)
	view.Wait(`!document.querySelector(".o-prose :is(script, img, a:not([href^='https:']))")`)
}

func TestFormOmitsUntouchedOptionalArguments(t *testing.T) {
	t.Parallel()
	type address struct {
		City string `json:"city"`
	}
	type patch struct {
		Note     *string   `json:"note"`
		IsPublic *bool     `json:"isPublic"`
		Labels   []string  `json:"labels,omitzero" enum:"bug,idea"`
		Emails   []string  `json:"emails,omitzero"`
		Count    int       `json:"count" minimum:"1" default:"2"`
		Address  *address  `json:"address"`
		Due      time.Time `json:"due,omitzero"`
	}
	app := oriel.New(oriel.Options{Name: "test"})
	addConstantTool(app, "edit", orielui.NewView(orielui.Form{Tool: "patch"}), patch{Note: new("Old"), Count: 2})
	app.AddTool(oriel.Tool{Name: "patch", Description: "Patches."}, func(context.Context, patch) (string, error) { return "Done.", nil })
	view := newClient(t, app).Open(t, "edit", nil, claude)
	view.Evaluate[any](`{ const note = document.querySelector("input"); note.focus(); note.value = ""; note.dispatchEvent(new Event("input", { bubbles: true })) }`)
	view.CheckAccessible()
	view.Click("button[name=submit]")
	view.WaitModelContext(`called patch with {"count":2,"note":""}.`)
}

func TestFormUploadsAFile(t *testing.T) {
	t.Parallel()
	type attachment struct {
		Title string        `json:"title"`
		File  *oriel.Upload `json:"file" maxSize:"1KB"`
	}
	app := oriel.New(oriel.Options{Name: "test"})
	addConstantTool(app, "edit", orielui.NewView(orielui.Form{Tool: "attach"}), struct{}{})
	app.AddTool(oriel.Tool{Name: "attach", Description: "Attaches."}, func(_ context.Context, input attachment) (string, error) {
		return fmt.Sprintf("Received %s, %d bytes.", input.File.Name, input.File.Size), nil
	})
	view := newClient(t, app).Open(t, "edit", nil, claude)
	view.ChooseFile("[type=file]", "large.txt", make([]byte, 5000))
	view.WaitText(".o-field:has([type=file]) .o-danger", "large.txt")
	view.ChooseFile("[type=file]", "notes.txt", []byte("hello"))
	view.WaitText(".o-field [role=status]", "✓")
	view.CheckAccessible()
	view.Click("button[name=submit]")
	view.WaitText(".o-success", "Received notes.txt, 5 bytes.")
	view.Check()
}
