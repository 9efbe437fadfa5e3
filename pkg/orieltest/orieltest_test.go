package orieltest_test

import (
	"context"
	"errors"
	"fmt"
	"image/png"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/oriel"
	"github.com/oriel/oriel/pkg/orieltest"
)

func TestMain(m *testing.M) { orieltest.Main(m) }

type countInput struct {
	To     int    `json:"to" minimum:"0"`
	Region string `json:"region,omitempty" header:"Region"`
}

type count struct {
	N      int    `json:"n"`
	User   string `json:"user"`
	Secret string `json:"secret" oriel:"view"`
}

type size struct {
	Size int `json:"size"`
}

type urlInput struct {
	URL string `json:"url"`
}

func countTo(ctx context.Context, in countInput) (count, error) {
	oriel.Progress(ctx, 1, 2, "half")
	oriel.Log(ctx, slog.LevelWarn, "counting")
	out := count{N: in.To, User: "nobody", Secret: "for the view"}
	if user := oriel.RequestIn(ctx).User; user != nil {
		out.User = user.Subject
	}
	return out, nil
}

func elicitSize(ctx context.Context, _ struct{}) (size, error) {
	return oriel.Ask[size](ctx, "size", "How big?")
}

func fetchURL(ctx context.Context, in urlInput) (string, error) {
	response, err := oriel.HTTPClient(ctx).Get(in.URL)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func newClient(t *testing.T) *orieltest.Client {
	app := oriel.New(oriel.Options{Name: "test", PageSize: 2, Access: oriel.Cognito{Anonymous: true}})
	app.AddTool(oriel.Tool{Name: "broken", Description: "Shows faults.", View: oriel.View{Name: "broken"}}, countTo)
	app.AddTool(oriel.Tool{Name: "private", Description: "Counts.", Scopes: []string{"count"}}, countTo)
	app.AddTool(oriel.Tool{Name: "count", Description: "Shows a count.", View: oriel.View{Name: "counter"}}, countTo)
	app.AddTool(oriel.Tool{Name: "job", Description: "Counts.", LongRunning: true}, countTo)
	app.AddTool(oriel.Tool{Name: "ask", Description: "Asks.", Asks: true}, elicitSize)
	app.AddTool(oriel.Tool{Name: "ask_later", Description: "Asks.", Asks: true, LongRunning: true}, elicitSize)
	app.AddTool(oriel.Tool{Name: "fetch", Description: "Fetches.", Egress: []string{"*.example.com"}}, fetchURL)
	app.AddTool(oriel.Tool{Name: "list", Description: "Lists.", MaxResultBytes: 2000},
		func(_ context.Context, in countInput) ([]int, error) { return make([]int, in.To), nil })
	app.AddResource(oriel.Resource{URI: "notes://été", Name: "notes"}, func(context.Context) (string, error) { return "Notes", nil })
	app.AddPrompt(oriel.Prompt{Name: "visit"}, func(_ context.Context, in urlInput) ([]oriel.Message, error) {
		return []oriel.Message{{Content: oriel.Text("Visit " + in.URL)}}, nil
	})
	stub := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/redirect" {
			http.Redirect(w, r, "https://other.example.org/", http.StatusFound)
		}
		fmt.Fprintf(w, "from %q", r.Host) //nolint:gosec // no browser reads it
		if r.URL.Path == "/abort" {
			_ = http.NewResponseController(w).Flush()
			panic(http.ErrAbortHandler)
		}
	})
	return orieltest.New(t, app, orieltest.Options{
		Views:  "testdata/views",
		Egress: map[string]http.Handler{"api.example.com": stub, "other.example.org": stub},
	})
}

func TestCallsInBothEras(t *testing.T) {
	for _, era := range []orieltest.Era{orieltest.Modern, orieltest.Legacy} {
		t.Run(string(era), func(t *testing.T) {
			c := newClient(t).In(era)
			result := c.Call[count](t, "count", countInput{To: 3, Region: " é\n"})
			testutil.Equal(t, result.Data, count{3, "nobody", "for the view"})
			testutil.Equal(t, result.Structured, `{"n":3,"user":"nobody"}`)
			testutil.Equal(t, fmt.Sprint(result.Progress, result.Logs), "[{1 2 half}] [warning: counting]")

			zoe := c.As(oriel.User{Subject: "zoë"})
			testutil.Equal(t, zoe.Call[count](t, "job", `{"to":4}`).Data, count{4, "zoë", "for the view"})
			testutil.Equal(t, c.Fail(t, "private", countInput{}).Status, http.StatusUnauthorized)
			testutil.Equal(t, zoe.Fail(t, "private", countInput{}).Status, http.StatusForbidden)
			testutil.Contains(t, c.Fail(t, "private", countInput{}).Error(), "client.As(")
			testutil.Equal(t, c.As(oriel.User{Subject: "al", Scopes: []string{"count"}}).Call[count](t, "private", countInput{}).Data.User, "al")
			testutil.Contains(t, c.Fail(t, "count", countInput{To: -1}).Text, "Invalid arguments")
			testutil.Equal(t, c.Fail(t, "missing", nil).Code, -32602)

			list := c.Call[[]int](t, "list", countInput{To: 5000})
			testutil.Equal(t, list.Omitted[0].Kept, len(list.Data))
			testutil.Equal(t, list.Omitted[0].Total, 5000)

			testutil.Equal(t, c.Read(t, "notes://été").Text, "Notes")
			testutil.Equal(t, c.Prompt(t, "visit", map[string]string{"url": "home"})[0].Text, "Visit home")
		})
	}
}

func TestOnlyAWrappedResultIsUnwrapped(t *testing.T) {
	app := oriel.New(oriel.Options{Name: "test"})
	date := time.Date(2027, 1, 5, 0, 0, 0, 0, time.UTC)
	totals := map[string]int{"result": 5}
	app.AddTool(oriel.Tool{Name: "date", Description: "A test"}, func(context.Context, struct{}) (time.Time, error) { return date, nil })
	app.AddTool(oriel.Tool{Name: "totals", Description: "A test"}, func(context.Context, struct{}) (map[string]int, error) { return totals, nil })
	c := orieltest.New(t, app, orieltest.Options{})
	testutil.Equal(t, c.Call[time.Time](t, "date", nil).Data, date)
	testutil.Equal[any](t, c.Call[any](t, "date", nil).Data, "2027-01-05T00:00:00Z")
	testutil.Equal(t, c.Call[map[string]int](t, "totals", nil).Data, totals)
}

func TestElicitation(t *testing.T) {
	c := newClient(t)
	for _, tool := range []string{"ask", "ask_later"} {
		result := c.Answering(orieltest.Answers{"size": size{9}}).Call[size](t, tool, nil)
		testutil.Equal(t, result.Data.Size, 9)
		testutil.Equal(t, result.Questions[0], "How big?")
		for _, era := range []orieltest.Era{orieltest.Modern, orieltest.Legacy} {
			testutil.Equal(t, c.In(era).Answering(orieltest.Answers{"size": size{7}}).Call[size](t, tool, nil).Data.Size, 7)
			testutil.Equal(t, c.In(era).Answering(orieltest.Answers{"size": orieltest.Decline{}}).Fail(t, tool, nil).Text, oriel.ErrDeclined.Error())
		}

		_, err := c.Try[size](t.Context(), tool, nil)
		testutil.Contains(t, fmt.Sprint(err), `orieltest.Answers{"size"`)
		if _, isAppError := errors.AsType[*orieltest.Error](err); isAppError {
			t.Error("a test's missing answer would satisfy Fail")
		}
		_, err = c.Answering(orieltest.Answers{"size": urlInput{}}).Try[size](t.Context(), tool, nil)
		testutil.Contains(t, fmt.Sprint(err), `the answer to "size" must fit {"type":"object"`)
	}
	testutil.Contains(t, c.In(orieltest.Legacy).Fail(t, "ask", nil).Text, "answers.size")
}

func TestAllowlistAppliesToStubs(t *testing.T) {
	c := newClient(t)
	testutil.Equal(t, c.Call[string](t, "fetch", urlInput{"https://api.example.com/"}).Data, `from "api.example.com"`)
	testutil.Contains(t, c.Fail(t, "fetch", urlInput{"https://www.example.com/"}).Text, "has no stub handler")
	testutil.Contains(t, c.Fail(t, "fetch", urlInput{"https://api.example.com/abort"}).Text, "unexpected EOF")
	for _, url := range []string{"https://other.example.org/", "https://api.example.com/redirect"} {
		testutil.Contains(t, c.Fail(t, "fetch", urlInput{url}).Text, "Egress")
	}
}

func TestView(t *testing.T) {
	testutil.SkipIfShort(t)
	c := newClient(t).As(oriel.User{Subject: "ada"})
	v := c.Open(t, "count", countInput{To: 3}, orieltest.Host{Profile: orieltest.Claude, Width: 400})
	testutil.Equal(t, v.Text("#count"), "3 for ada")
	testutil.Equal(t, v.Text("#secret"), "for the view")
	v.Click("button")
	v.WaitModelContext("Now at 7")
	v.Select("select", "Large")
	v.WaitText("#size", "l")
	v.Select("select", "s")
	v.WaitText("#size", "s")
	v.Type("#note", "hello")
	v.Press("Enter")
	if report := v.Report(); fmt.Sprint(report.Messages) != "[hello]" || strings.Contains(report.ModelText, "for the view") {
		t.Errorf("report: %+v", report)
	}
	v.Check()
	v.CheckAccessible()

	path := filepath.Join(t.TempDir(), "shots", "count.png")
	v.Screenshot(path)
	file, err := os.Open(path)
	testutil.NoError(t, err)
	defer file.Close()
	if config, err := png.DecodeConfig(file); err != nil || config.Width < 400 || config.Width > 410 {
		t.Errorf("the screenshot is %d pixels wide: %v", config.Width, err)
	}

	v.Change(orieltest.Host{Dark: true, Faults: []orieltest.Fault{orieltest.DropMeta}})
	v.WaitText("#secret", "no secret")
	testutil.Equal(t, v.Evaluate[string]("document.documentElement.dataset.theme"), "dark")
	v.CheckLayout()
}

// recorder collects the errors that would fail a test.
type recorder struct {
	testing.TB
	errors string
}

func (r *recorder) Error(args ...any) { r.errors += fmt.Sprintln(args...) }

func (r *recorder) Errorf(format string, args ...any) { r.Error(fmt.Sprintf(format, args...)) }

func TestChecksFailABrokenView(t *testing.T) {
	testutil.SkipIfShort(t)
	errorLog := &recorder{TB: t}
	v := newClient(t).Open(errorLog, "broken", countInput{}, orieltest.Host{})
	v.Check()
	testutil.Contains(t, errorLog.errors, "images.example.com")
	v.CheckAccessible()
	testutil.Contains(t, errorLog.errors, "color-contrast")
	v.CheckLayout()
	testutil.Contains(t, errorLog.errors, "layout/contrast: Low contrast")
}
