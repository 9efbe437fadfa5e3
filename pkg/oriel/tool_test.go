package oriel_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/oriel"
)

type forecast struct {
	Celsius int   `json:"celsius"`
	Hours   []int `json:"hours" oriel:"view"`
}

func (f forecast) Text() string { return fmt.Sprintf("It is %d °C.", f.Celsius) }

func (forecast) Content() []oriel.Content {
	return []oriel.Content{oriel.Image([]byte("png"), "image/png")}
}

func TestOutputProducesContentStructuredContentAndViewData(t *testing.T) {
	app, client := newApp(t)
	app.AddTool(newTool("weather"), newConstantHandler(forecast{7, []int{5, 6}}))
	client.Call("weather", "{}").Equals("result", `{
		"content":[{"type":"text","text":"It is 7 °C."},{"type":"image","mimeType":"image/png","data":"cG5n"}],
		"structuredContent":{"oriel_text":"It is 7 °C.","celsius":7},"_meta":{"oriel/view":{"hours":[5,6]}}}`)
	client.Send("tools/list", "{}").Equals(outputSchema+" properties", `{"celsius":{"type":"integer"}}`)
}

func TestDefaultTextOmitsViewOnlyFields(t *testing.T) {
	type account struct {
		Name  string `json:"name"`
		Token string `json:"token" oriel:"view"`
	}
	app, client := newApp(t)
	app.AddTool(newTool("account"), newConstantHandler(account{"Ada", "secret"}))
	client.Call("account", "{}").Equals("result content", `[{"type":"text","text":"{\"name\":\"Ada\"}"}]`)
}

func TestUntypedResultIsSentUnmodified(t *testing.T) {
	app, client := newApp(t)
	app.AddTool(newTool("all"), newConstantHandler(oriel.Result{
		Content: []oriel.Content{
			oriel.Text(""), oriel.Audio([]byte("wav"), "audio/wav"), oriel.Embed("a://text", "text/plain", "hi"),
			oriel.Embed("a://empty", "image/png", []byte{}), oriel.Link("a://link", "A link", "text/html"),
		},
		Structured: map[string]int{"n": 1}, Meta: map[string]any{"mine": true}, IsError: true,
	}))
	app.AddTool(newTool("list"), newConstantHandler(&oriel.Result{Structured: []int{1}}))
	client.Call("all", "{}").Equals("result", `{"isError":true,"structuredContent":{"n":1},"_meta":{"mine":true},"content":[
		{"type":"text","text":""},{"type":"audio","mimeType":"audio/wav","data":"d2F2"},
		{"type":"resource","resource":{"uri":"a://text","mimeType":"text/plain","text":"hi"}},
		{"type":"resource","resource":{"uri":"a://empty","mimeType":"image/png","blob":""}},
		{"type":"resource_link","uri":"a://link","name":"A link","mimeType":"text/html"}]}`)
	client.Call("list", "{}").HasToolError("must encode as a JSON object")
	client.Version = protocol.Oldest
	client.Call("all", "{}").Equals("result content 4", `{"type":"text","text":"A link a://link"}`)
}

func TestEveryHintIsListedEvenWhenFalse(t *testing.T) {
	for expected, tool := range map[string]oriel.Tool{
		`{"readOnlyHint":false,"destructiveHint":true,"idempotentHint":false,"openWorldHint":false}`:            {},
		`{"readOnlyHint":false,"destructiveHint":false,"idempotentHint":false,"openWorldHint":true}`:            {Additive: true, Egress: []string{"a.example"}},
		`{"title":"T","readOnlyHint":true,"destructiveHint":false,"idempotentHint":true,"openWorldHint":false}`: {ReadOnly: true, Title: "T"},
	} {
		app, client := newApp(t)
		tool.Name = "tool"
		tool.Description = "A test"
		app.AddTool(tool, echo[noArguments])
		client.Send("tools/list", "{}").Equals("result tools 0 annotations", expected)
	}
}

func TestAppRecoversFromHandlerFailure(t *testing.T) {
	app, client := newApp(t)
	app.AddTool(newTool("perform"), func(_ context.Context, in struct{ Action string }) (struct{ N float64 }, error) {
		var out struct{ N float64 }
		switch in.Action {
		case "fail":
			return out, errors.New("the shop is closed")
		case "panic":
			panic("private detail")
		case "exit":
			runtime.Goexit()
		case "nan":
			out.N = math.NaN()
		}
		return out, nil
	})
	client.Call("perform", `{"Action":"fail"}`).HasToolError("the shop is closed")
	client.Call("perform", `{"Action":"nan"}`).HasToolError("perform ran, but its result cannot be written as JSON", "NaN")
	client.Call("perform", `{"Action":"exit"}`).HasError(200, -32603, "crashed")
	if response := client.Call("perform", `{"Action":"panic"}`).HasError(200, -32603, "crashed"); strings.Contains(string(response.Body), "private") {
		t.Errorf("the panic's value reached the caller: %s", response.Body)
	}
	client.Call("perform", `{"Action":"work"}`).HasToolText(`{"N":0}`)
}

// initial is an argument whose decoder panics on an empty text.
type initial struct{ letter byte }

func (i initial) MarshalText() ([]byte, error) { return []byte{i.letter}, nil }

func (i *initial) UnmarshalText(text []byte) error {
	i.letter = text[0]
	return nil
}

func TestAppRecoversFromUnmarshalPanic(t *testing.T) {
	client := newEchoClient[struct{ Of initial }](t)
	client.Call("echo", `{"Of":""}`).HasError(200, -32603, "crashed")
	client.Call("echo", `{"Of":"Oslo"}`).Equals("result structuredContent", `{"Of":"O"}`)
}

func TestInvalidUTF8IsReplaced(t *testing.T) {
	app, client := newApp(t)
	app.AddTool(newTool("split_rune"), func(_ context.Context, in cityInput) (cityInput, error) { return cityInput{in.City + "é"[:1]}, nil })
	client.Call("split_rune", `{"city":"\ud83d</script>\u2028"}`).Equals("result structuredContent city", `"\ufffd</script>\u2028\ufffd"`)
}

func TestMiddlewareRunsInOrderAndCanReject(t *testing.T) {
	app, client := newApp(t)
	var callOrder []string
	for _, name := range []string{"outer", "inner"} {
		app.Use(func(ctx context.Context, request oriel.Request, next func(context.Context) error) error {
			callOrder = append(callOrder, fmt.Sprintf("%s %s %s %s", name, request.Method, request.Name, request.Arguments))
			switch string(request.Arguments) {
			case `{"city":"Rome"}`:
				return errors.New("the city is not allowed")
			case `{"city":"Nowhere"}`:
				return nil
			}
			return next(ctx)
		})
	}
	app.AddTool(newTool("echo"), echo[cityInput])
	client.Call("echo", `{"city":"Oslo"}`).HasToolText("Oslo")
	if expected := []string{`outer tools/call echo {"city":"Oslo"}`, `inner tools/call echo {"city":"Oslo"}`}; !slices.Equal(callOrder, expected) {
		t.Errorf("middleware saw %q, expected %q", callOrder, expected)
	}
	client.Call("echo", `{"city":"Rome"}`).HasToolError("the city is not allowed")
	client.Call("echo", `{"city":"Nowhere"}`).HasToolError("neither a result nor an error")
}

func TestProgressAndLogsPrecedeTheResult(t *testing.T) {
	app, client := newApp(t)
	app.AddTool(newTool("work"), func(ctx context.Context, _ noArguments) (string, error) {
		oriel.Progress(ctx, 1, 4, "two\nlines")
		oriel.Log(ctx, slog.LevelInfo, "info message")
		oriel.Log(ctx, slog.LevelError, "error message")
		return "done", nil
	})
	events := client.Call("work", "{}", `"_meta":{"progressToken":"p"}`).HasToolText("done").Events
	if len(events) != 3 {
		t.Fatalf("got %d events, expected 3", len(events))
	}
	events[0].Equals("params", `{"progressToken":"p","progress":1,"total":4,"message":"two\nlines"}`)
	events[1].Equals("params", `{"level":"info","data":"info message"}`)

	modern := client.Modern("{}")
	if events := modern.Call("work", "{}").HasToolText("done").Events; len(events) != 0 {
		t.Errorf("a client that asked for nothing got %d events", len(events))
	}
	events = modern.Call("work", "{}", `"_meta":{"io.modelcontextprotocol/logLevel":"warning"}`).Events
	if len(events) != 1 || events[0].Text("params data") != "error message" {
		t.Errorf("a client that asked for warnings got %v", events)
	}
}

func TestNonFiniteProgressIsZero(t *testing.T) {
	app, client := newApp(t)
	app.AddTool(newTool("work"), func(ctx context.Context, _ noArguments) (string, error) {
		oriel.Progress(ctx, math.NaN(), math.Inf(1), "")
		return "done", nil
	})
	client.Call("work", "{}", `"_meta":{"progressToken":1}`).HasToolText("done").Events[0].Equals("params", `{"progressToken":1,"progress":0}`)
}

func TestNotificationsAreRateLimited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app, client := newApp(t)
		app.AddTool(newTool("report"), func(ctx context.Context, _ noArguments) (string, error) {
			for done := range 10_000 {
				oriel.Progress(ctx, float64(done), 0, "")
				time.Sleep(time.Millisecond)
			}
			return "done", nil
		})
		app.AddTool(newTool("log"), func(ctx context.Context, _ noArguments) (string, error) {
			for range 1000 {
				oriel.Log(ctx, slog.LevelInfo, strings.Repeat("x", 10_000))
			}
			return "done", nil
		})
		// The first hundred, and then ten a second.
		if events := client.Call("report", "{}", `"_meta":{"progressToken":1}`).HasToolText("done").Events; len(events) != 199 {
			t.Errorf("got %d reports, expected 199", len(events))
		}
		if size := len(client.Call("log", "{}").HasToolText("done").Raw); size < 1_000_000 || size > 1<<20 {
			t.Errorf("the response is %d bytes, expected just under 1 MiB", size)
		}
	})
}

func TestIdleStreamReceivesKeepAlive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app, client := newApp(t)
		app.AddTool(newTool("slow"), func(context.Context, noArguments) (string, error) {
			time.Sleep(25 * time.Second)
			return "done", nil
		})
		if raw := client.Call("slow", "{}").HasToolText("done").Raw; strings.Count(raw, ": working\n\n") != 2 {
			t.Errorf("expected a comment every ten seconds, got %q", raw)
		}
	})
}

func TestHandlerThatIgnoresDeadlineTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app, client := newApp(t)
		app.AddTool(newTool("slow"), func(context.Context, noArguments) (string, error) {
			time.Sleep(5 * time.Second)
			return "late", nil
		})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		client.Do(client.Request("tools/call", `{"name":"slow"}`).WithContext(ctx)).HasToolError("out of time after 1 s", "LongRunning")
		time.Sleep(5 * time.Second)
	})
}

func TestErrorRedactsSecretAndURL(t *testing.T) {
	t.Setenv("API_KEY", "hunter 2")
	app, client := newApp(t)
	app.AddTool(newTool("fetch"), func(ctx context.Context, _ noArguments) (string, error) {
		key, _ := oriel.Secret(ctx, "API_KEY")
		response, err := oriel.HTTPClient(ctx).Get("https://unlisted.example/hook/1234?token=5678")
		if err == nil {
			_ = response.Body.Close()
		}
		return "", fmt.Errorf("with %s (%s): %w", key, url.QueryEscape(key), err)
	})
	client.Call("fetch", "{}").HasToolError("with [secret] ([secret]): Get unlisted.example: tool fetch may not reach")
}
