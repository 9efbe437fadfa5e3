package oriel_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/oriel/oriel/pkg/oriel"
)

func addConstant[T any](app *oriel.App, uri string, value T) {
	app.AddResource(oriel.Resource{URI: uri, Name: "constant", CacheFor: time.Minute}, func(context.Context) (T, error) { return value, nil })
}

func TestResourceEncodingFollowsGoType(t *testing.T) {
	app, client := newApp(t)
	addConstant(app, "a://text", "hi")
	addConstant(app, "a://bytes", []byte("hi"))
	addConstant(app, "a://json", cityInput{"Oslo"})
	client.Send("resources/list", "{}").Equals("result resources 0", `{"uri":"a://text","name":"constant","mimeType":"text/plain"}`)
	client.Read("a://text").Equals("result contents", `[{"uri":"a://text","mimeType":"text/plain","text":"hi"}]`)
	client.Read("a://bytes").Equals("result contents", `[{"uri":"a://bytes","mimeType":"application/octet-stream","blob":"aGk="}]`)
	client.Modern("{}").Read("a://json").Equals("result ttlMs", "60000").Equals("result cacheScope", `"private"`).
		Equals("result contents", `[{"uri":"a://json","mimeType":"application/json","text":"{\"city\":\"Oslo\"}"}]`)
}

func TestTemplateVariablesAreTypedAndValidated(t *testing.T) {
	type page struct {
		Book   string `json:"book"`
		Number int    `json:"number" minimum:"1"`
	}
	app, client := newApp(t)
	app.AddResourceTemplate(oriel.Resource{URI: "books://{book}/{number}", Name: "page"}, func(_ context.Context, p page) (string, error) {
		if p.Number > 10 {
			return "", fmt.Errorf("page %d: %w", p.Number, oriel.ErrNotFound)
		}
		return fmt.Sprint(p.Book, "|", p.Number), nil
	})
	client.Send("resources/templates/list", "{}").Contains("result resourceTemplates 0 uriTemplate", "books://{book}/{number}")
	client.Read("books://s%C3%B8r%2F1/3").Contains("result contents 0 text", "sør/1|3")
	client.Read("books://a/0").HasError(200, -32602, "number: got 0")
	client.Read("books://a/11").HasError(200, -32002)
	client.Read("books://a").HasError(200, -32002)
}

func TestPromptsAreTypedAndComplete(t *testing.T) {
	type trip struct {
		City string `json:"city" doc:"Where to"`
		Days int    `json:"days" default:"2"`
		Pace string `json:"pace,omitempty" enum:"slow,steady,fast"`
	}
	app, client := newApp(t)
	completeCity := func(_ context.Context, prefix string, arguments map[string]string) (matches []string, _ error) {
		if prefix == "" {
			return nil, errors.New("type a letter first")
		}
		for i := range 150 {
			matches = append(matches, fmt.Sprint(prefix, arguments["pace"], i))
		}
		return matches, nil
	}
	app.AddPrompt(oriel.Prompt{Name: "plan", Complete: oriel.Completers{"city": completeCity}}, func(_ context.Context, in trip) ([]oriel.Message, error) {
		return []oriel.Message{{Content: oriel.Text(fmt.Sprint(in.City, "|", in.Days))}, {Content: oriel.Text("Gladly."), FromAssistant: true}}, nil
	})
	client.Send("prompts/list", "{}").Equals("result prompts 0 arguments", `[{"name":"city","description":"Where to","required":true},
		{"name":"days","required":false},{"name":"pace","required":false}]`)
	client.Send("prompts/get", `{"name":"plan","arguments":{"city":"Oslo","days":"5"}}`).Equals("result messages",
		`[{"role":"user","content":{"type":"text","text":"Oslo|5"}},{"role":"assistant","content":{"type":"text","text":"Gladly."}}]`)
	client.Send("prompts/get", `{"name":"plan"}`).HasError(200, -32602, "city: required but missing")
	client.Send("prompts/get", `{"name":"plot"}`).HasError(200, -32602, "the prompts are: plan")

	const ref = `{"ref":{"type":"ref/prompt","name":"plan"},`
	client.Send("completion/complete", ref+`"argument":{"name":"pace","value":"S"}}`).Equals("result completion values", `["slow","steady"]`)
	client.Send("completion/complete", ref+`"argument":{"name":"city"}}`).HasError(200, -32603, "type a letter first")
	client.Send("completion/complete", ref+`"argument":{"name":"days","value":""}}`).Equals("result completion values", `[]`)
	client.Send("completion/complete", ref+`"argument":{"name":"city","value":"O"},"context":{"arguments":{"pace":"-"}}}`).
		Equals("result completion values 99", `"O-99"`).Equals("result completion values 100", "").
		Equals("result completion total", "150").Equals("result completion hasMore", "true")
}

func TestAFileIsLoadedOnFirstUseAndAgainAfterAFailure(t *testing.T) {
	app, client := newApp(t)
	buildCount := 0
	load := app.AddFile(oriel.File{Name: "index", Build: func(_ context.Context, w io.Writer) error {
		buildCount++
		if buildCount == 1 {
			return errors.New("the disk is busy")
		}
		_, err := fmt.Fprint(w, "build ", buildCount)
		return err
	}}, func(data []byte) (string, error) { return string(data), nil })
	app.AddTool(newTool("load"), func(ctx context.Context, _ noArguments) (string, error) { return load(ctx) })
	client.Send("tools/list", "{}").HasStatus(200)
	client.Call("load", "{}").HasToolError("the disk is busy")
	client.Call("load", "{}").HasToolText("build 2")
	client.Call("load", "{}").HasToolText("build 2")
}
