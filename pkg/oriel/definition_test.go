package oriel_test

import (
	"context"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/oriel"
)

func withTool(change func(*oriel.Tool)) func(*oriel.App) {
	return func(app *oriel.App) {
		tool := newTool("t")
		change(&tool)
		app.AddTool(tool, echo[cityInput])
	}
}

func withTypes[In, Out any](app *oriel.App) {
	app.AddTool(newTool("t"), func(context.Context, In) (out Out, err error) { return out, nil })
}

func withView(view oriel.View) func(*oriel.App) {
	return withTool(func(tool *oriel.Tool) { tool.View = view })
}

func TestInvalidDefinitionPanics(t *testing.T) {
	for expected, define := range map[string]func(*oriel.App){
		`tool "get weather": Name must be`:        withTool(func(tool *oriel.Tool) { tool.Name = "get weather" }),
		`tool "t": it has no Description; say`:    withTool(func(tool *oriel.Tool) { tool.Description = "" }),
		`tool "t": its Visibility is "user"; use`: withTool(func(tool *oriel.Tool) { tool.Visibility = "user" }),
		`tool "t": CacheFor works only with`:      withTool(func(tool *oriel.Tool) { tool.CacheFor = time.Minute }),
		`tool "t": ReadOnly and Additive are`: withTool(func(tool *oriel.Tool) {
			*tool = oriel.Tool{Name: "t", Description: "A test", ReadOnly: true, Additive: true}
		}),
		`tool "t": Scopes need sign-in; set`:      withTool(func(tool *oriel.Tool) { tool.Scopes = []string{"admin"} }),
		`tool "t": InputSchema: the schema must`:  withTool(func(tool *oriel.Tool) { tool.InputSchema = `{"type":"string"}` }),
		`in Egress, "https://a.example" is not a`: withTool(func(tool *oriel.Tool) { tool.Egress = []string{"https://a.example"} }),
		`in Egress, "10.0.0.1" is an address`:     withTool(func(tool *oriel.Tool) { tool.Egress = []string{"10.0.0.1"} }),
		`in Egress, "*.com" is not a host name`:   withTool(func(tool *oriel.Tool) { tool.Egress = []string{"*.com"} }),
		`tool "t": View has no content; use`:      withView(oriel.View{Domain: "https://a.example"}),
		`tool "t": View.Name must be`:             withView(oriel.View{Name: "../secrets"}),
		`View.CSP.Connect has "a.example", which`: withView(oriel.View{Name: "v", CSP: oriel.CSP{Connect: []string{"a.example"}}}),
		`View.CSP.Frame has "https://a;x", which`: withView(oriel.View{Name: "v", CSP: oriel.CSP{Frame: []string{"https://a;x"}}}),
		`View.Permissions is ["usb"]; use`:        withView(oriel.View{Name: "v", Permissions: []oriel.Permission{"usb"}}),
		`tool "t": CacheFor is -1s; omit it`: withTool(func(tool *oriel.Tool) {
			*tool = oriel.Tool{Name: "t", Description: "A test", ReadOnly: true, CacheFor: -time.Second}
		}),
		`tool "t": its handler is nil`: func(app *oriel.App) { app.AddTool[noArguments, noArguments](newTool("t"), nil) },
		`tool "t": it is defined twice`: func(app *oriel.App) {
			withTypes[noArguments, noArguments](app)
			withTypes[noArguments, noArguments](app)
		},
		`tool "t": input string: arguments are a`:  withTypes[string, noArguments],
		`field Done: chan bool cannot be written`:  withTypes[noArguments, struct{ Done chan bool }],
		`field Wait: time.Duration has no agreed`:  withTypes[struct{ Wait time.Duration }, noArguments],
		`has no exported field; start its fields'`: withTypes[struct{ city string }, noArguments],
		`field N: the minLength tag applies only`: withTypes[struct {
			N int `minLength:"1"`
		}, noArguments],
		`field N: tag default:"0": the value violates the field's constraints`: withTypes[struct {
			N int `minimum:"1" default:"0"`
		}, noArguments],
		`field S: tag pattern:"(":`: withTypes[struct {
			S string `pattern:"("`
		}, noArguments],
		`field S: unknown option "veiw" in the oriel tag`: withTypes[noArguments, struct {
			S string `oriel:"veiw"`
		}],
		`field S: the tag minlength has no effect; use minLength`: withTypes[struct {
			S string `minlength:"1"`
		}, noArguments],
		`field Days: field Hours: oriel:"view" works only on`: withTypes[noArguments, struct{ Days []forecast }],
		`View "v" differs from another tool's`: func(app *oriel.App) {
			withView(oriel.View{Name: "v"})(app)
			app.AddTool(oriel.Tool{Name: "u", Description: "A test", View: oriel.View{Name: "v", Border: oriel.Bordered}}, echo[noArguments])
		},
		`resource "notes": its URI must be absolute`: func(app *oriel.App) {
			app.AddResource(oriel.Resource{URI: "notes", Name: "n"}, func(context.Context) (string, error) { return "", nil })
		},
		`resource "a://b": CacheFor is -1s; omit it`: func(app *oriel.App) {
			app.AddResource(oriel.Resource{URI: "a://b", Name: "n", CacheFor: -time.Second}, func(context.Context) (string, error) { return "", nil })
		},
		`route "GET /a": a Public route has no user`: func(app *oriel.App) {
			app.HandleHTTP(oriel.Route{Pattern: "GET /a", Public: true, Connections: []string{"tracker"}}, http.NotFound)
		},
		`"town" must be both a {variable}`: func(app *oriel.App) {
			app.AddResourceTemplate(oriel.Resource{URI: "a://{town}", Name: "n"}, echo[cityInput])
		},
		`app "a": OAuth.Issuer is "http://login.example"; give`: func(*oriel.App) {
			oriel.New(oriel.Options{Name: "a", Access: oriel.OAuth{Issuer: "http://login.example"}})
		},
	} {
		app, _ := newApp(t)
		testutil.Contains(t, recoverPanicMessage(func() { define(app) }), expected)
	}
}

func TestAppIsImmutableAfterFirstRequest(t *testing.T) {
	app, client := newApp(t)
	client.Send("tools/list", "{}").Equals("result tools", "[]")
	testutil.Contains(t, recoverPanicMessage(func() { withTypes[noArguments, noArguments](app) }), "before the first request")
}

func recoverPanicMessage(run func()) (message string) {
	defer func() { message = fmt.Sprint(recover()) }()
	run()
	return ""
}
