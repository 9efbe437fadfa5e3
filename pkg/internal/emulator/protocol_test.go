package emulator_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/oriel/oriel/pkg/internal/emulator"
	"github.com/oriel/oriel/pkg/internal/emulator/driver"
	"github.com/oriel/oriel/pkg/internal/testutil"
)

// runForEachProtocolVersion runs test against a stateless server and a server with sessions.
func runForEachProtocolVersion(t *testing.T, f fixture, test func(t *testing.T, a *app, era string)) {
	for era, sessions := range map[string]bool{"2026-07-28": false, "2025-11-25": true} {
		t.Run(era, func(t *testing.T) {
			t.Parallel()
			f := f
			f.sessions = sessions
			test(t, startApp(t, f), era)
		})
	}
}

func TestViewWorksWhileItsCallStreams(t *testing.T) {
	t.Parallel()
	runForEachProtocolVersion(t, fixture{html: buildValidView(`await request("tools/call", { name: "save" }); out.textContent = "Live"`)}, func(t *testing.T, a *app, era string) {
		release := make(chan struct{})
		a.addTool(newViewTool("slow", a.view.URI), func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			progress := &mcp.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Progress: 1, Total: 2, Message: "Reading"}
			if err := r.Session.NotifyProgress(ctx, progress); err != nil {
				return nil, err
			}
			//nolint:staticcheck // deprecated, and still sent by servers
			if err := r.Session.Log(ctx, &mcp.LoggingMessageParams{Level: "info", Data: "halfway"}); err != nil {
				return nil, err
			}
			select {
			case <-release:
			case <-t.Context().Done():
			}
			return newTextResult("2 read"), nil
		})
		session := startSession(t, a.Driver, driver.Call{Tool: "slow"})
		session.page.WaitText(".status", "1/2 Reading")
		session.view.WaitText("#out", "Live")
		close(release)
		actual := session.getIdleReport()
		testutil.Equal(t, append(actual.Logs, actual.Protocol, actual.ModelText), []string{"info: halfway", era, "2 read"})
	})
}

func TestStopCancelsTheCallAndNotifiesTheView(t *testing.T) {
	t.Parallel()
	runForEachProtocolVersion(t, fixture{html: buildValidView("")}, func(t *testing.T, a *app, _ string) {
		started, cancelled := make(chan struct{}), make(chan struct{})
		a.addTool(newViewTool("endless", a.view.URI), newEndlessHandler(t, started, cancelled))
		session := startSession(t, a.Driver, driver.Call{Tool: "endless"})
		waitUntilClosed(t, started)
		session.page.Click(".stop")
		session.view.Wait(`received.at(-1).method.endsWith("tool-cancelled")`)
		waitUntilClosed(t, cancelled)
	})
}

func TestElicitationPromptsTheUser(t *testing.T) {
	t.Parallel()
	runForEachProtocolVersion(t, fixture{}, func(t *testing.T, a *app, _ string) {
		a.addTool(&mcp.Tool{Name: "order"}, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			size, hasResponse := r.Params.InputResponses["size"].(*mcp.ElicitResult)
			if hasResponse {
				paymentResult, _ := r.Params.InputResponses["visit"].(*mcp.ElicitResult)
				return newTextResult(fmt.Sprint(r.Params.RequestState, " ", size.Content, " ", paymentResult.Action)), nil
			}
			return &mcp.CallToolResult{RequestState: "sealed", InputRequests: mcp.InputRequestMap{
				"size":  &mcp.ElicitParams{Message: "How many?", RequestedSchema: object{"type": "object", "properties": object{"n": object{"type": "integer"}}}},
				"visit": &mcp.ElicitParams{Mode: "url", Message: "Pay here", URL: "https://pay.example/1", ElicitationID: "1"},
			}}, nil
		})
		session := startSession(t, a.Driver, driver.Call{Tool: "order"})
		session.page.Type(`.elicitation [name="n"]`, "3")
		session.page.Press("Enter")
		session.page.Click(`.elicitation:has(a[href="https://pay.example/1"]) [value="decline"]`)
		testutil.Equal(t, session.getIdleReport().ModelText, "sealed map[n:3] decline")
	})
}

func TestServerReceivesHostHeaders(t *testing.T) {
	t.Parallel()
	var receivedHeaders atomic.Value
	var expire atomic.Bool
	a := startApp(t, fixture{sessions: true, html: buildValidView(""), header: http.Header{"X-Key": {"secret"}}, middleware: func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			receivedHeaders.Store(fmt.Sprint(r.UserAgent(), r.Header["X-Key"], r.Header["Origin"], r.Header["Sec-Fetch-Site"]))
			if expire.Swap(false) {
				http.NotFound(w, r)
				return
			}
			w.Header().Set("X-Oriel-Function", "the-function")
			next.ServeHTTP(w, r)
		})
	}})
	session := openSession(t, a.Driver, driver.Call{Tool: "show", Profile: driver.Claude})
	testutil.Equal(t, receivedHeaders.Load(), "Claude-User[secret] [] []")
	session.page.WaitText("#traffic", "the-function")

	// An expired session is renewed automatically.
	expire.Store(true)
	assertJSON(session.view, `request("tools/call", { name: "save" }).then((r) => r.content[0].text)`, `"Saved 1"`)
}

func TestConnectionErrorsNameTheCause(t *testing.T) {
	t.Parallel()
	for expected, handler := range map[string]http.HandlerFunc{
		"HTTP 404":           http.NotFound,
		"redirects to /mcp/": http.RedirectHandler("/mcp/", http.StatusTemporaryRedirect).ServeHTTP,
		"AWS renamed": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("X-Amzn-Remapped-WWW-Authenticate", "Bearer")
			w.WriteHeader(http.StatusUnauthorized)
		},
	} {
		_, err := startDriver(t, emulator.Options{Endpoint: startServer(t, handler), ViewOnly: true}).Open(t.Context(), driver.Call{Tool: "show"})
		testutil.Contains(t, fmt.Sprint(err), expected)
	}
	_, err := startApp(t, fixture{viewOnly: true}).Open(t.Context(), driver.Call{Tool: "shoe"})
	testutil.Contains(t, fmt.Sprint(err), "no tool named shoe; it has save, show")
}

func TestServerNeedsNoTools(t *testing.T) {
	t.Parallel()
	server := mcp.NewServer(&mcp.Implementation{Name: "prompts only"}, nil)
	server.AddPrompt(&mcp.Prompt{Name: "review"}, nil)
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if method == "tools/list" {
				return nil, errors.New("method not found")
			}
			return next(ctx, method, request)
		}
	})
	endpoint := startServer(t, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	page := openPage(t, startDriver(t, emulator.Options{Endpoint: endpoint}).URL)
	page.WaitText("#server", "prompts only")
	page.Click(`#tabs [value="prompts"]`)
	page.WaitText("#prompts", "review")
}

func TestStoppedServerHasOneDiagnosis(t *testing.T) {
	t.Parallel()
	a := startApp(t, fixture{html: buildValidView("")})
	server := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return a.server }, &mcp.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(server.Close)
	session := openSession(t, startDriver(t, emulator.Options{Endpoint: server.URL}), driver.Call{Tool: "show"})
	server.Close()
	session.page.Click("#composer .primary")
	diagnoses := session.getIdleReport().Diagnoses
	testutil.Equal(t, len(diagnoses), 1)
	testutil.Contains(t, diagnoses[0].String(), "The server is not running", server.URL, "Start the server")
	assertJSON(session.page, `document.querySelector(".turn.selected .result").textContent`, `""`)
}
