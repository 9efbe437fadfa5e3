package oriel_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/server/auth"
	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/internal/testutil/mcptest"
	"github.com/oriel/oriel/pkg/oriel"
)

const testIssuer = "https://login.example"

type noteInput struct {
	Key  string `json:"key"`
	Text string `json:"text,omitempty"`
}

// newDataApp returns an app with optional sign-in, whose data is in the directory that env.DataDirectory names.
func newDataApp(t *testing.T, runtime server.Runtime) (*oriel.App, mcptest.Client) {
	return newAppWith(t, oriel.Options{Access: oriel.OAuth{Issuer: testIssuer, SignIn: oriel.SignIn{Anonymous: true}}}, runtime)
}

func addNoteTools(app *oriel.App, definition oriel.Collection) *oriel.Items[string] {
	notes := app.AddCollection[string](definition)
	app.AddTool(newTool("put"), func(ctx context.Context, in noteInput) (string, error) {
		return "stored", notes.Put(ctx, in.Key, in.Text)
	})
	app.AddTool(newTool("get"), func(ctx context.Context, in noteInput) (string, error) { return notes.Get(ctx, in.Key) })
	app.AddResourceTemplate(oriel.Resource{URI: "notes://{key}", Name: "note"}, func(ctx context.Context, in noteInput) (string, error) {
		return notes.Get(ctx, in.Key)
	})
	return notes
}

func signInAs(client mcptest.Client, subject string) mcptest.Client {
	next := client.Handler
	client.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, r.WithContext(server.WithUser(r.Context(), &auth.User{Subject: subject, Issuer: testIssuer})))
	})
	return client
}

func getUserID(subject string) string {
	return (&oriel.User{Subject: subject, Issuer: testIssuer}).ID()
}

func TestCollectionBelongsToCallerAndOutlivesApp(t *testing.T) {
	t.Setenv(env.DataDirectory, t.TempDir())
	app, client := newDataApp(t, server.Runtime{})
	addNoteTools(app, oriel.Collection{Name: "notes"})
	signInAs(client, "ada").Call("put", `{"key":"a","text":"Ada's"}`).HasToolText("stored")

	app, client = newDataApp(t, server.Runtime{})
	notes := addNoteTools(app, oriel.Collection{Name: "notes"})
	signInAs(client, "ada").Read("notes://a").Equals("result contents 0 text", `"Ada's"`)
	signInAs(client, "bob").Call("get", `{"key":"a"}`).HasToolError(`"a" was not found in notes`)
	signInAs(client, "bob").Read("notes://a").HasError(200, -32002, "no resource")

	page, err := notes.ForUser(getUserID("ada")).List(t.Context(), oriel.ListOptions{})
	testutil.NoError(t, err)
	testutil.Equal(t, page, oriel.Page[string]{Items: []oriel.Item[string]{{Key: "a", Value: "Ada's"}}})
	_, err = notes.ForUser(getUserID("bob")).Get(t.Context(), "a")
	testutil.Equal(t, errors.Is(err, oriel.ErrNotFound), true)
	testutil.Contains(t, fmt.Sprint(notes.ForUser("ada").Put(t.Context(), "a", "")), "is not a user ID")
	testutil.Contains(t, fmt.Sprint(notes.Put(t.Context(), "a", "")), "the context has no user")
}

func TestAnonymousCallerMustSignInUnlessCollectionIsShared(t *testing.T) {
	t.Setenv(env.DataDirectory, t.TempDir())
	app, client := newDataApp(t, server.Runtime{})
	addNoteTools(app, oriel.Collection{Name: "notes"})
	client.Call("put", `{"key":"a"}`).HasError(401, 401, "sign in")
	client.Read("notes://a").HasError(401, 401, "sign in")
	client.With("User-Agent", "openai-mcp").Call("put", `{"key":"a"}`).HasToolError("sign in")

	app, client = newDataApp(t, server.Runtime{})
	addNoteTools(app, oriel.Collection{Name: "notes", Shared: true})
	client.Call("put", `{"key":"a","text":"everyone's"}`).HasToolText("stored")
	signInAs(client, "ada").Call("get", `{"key":"a"}`).HasToolText("everyone's")
}

func TestPerUserCollectionRequiresSignIn(t *testing.T) {
	for _, access := range []oriel.Access{oriel.Public{}, oriel.Bearer{}} {
		app := oriel.New(oriel.Options{Name: "test", Access: access})
		testutil.Contains(t, recoverPanicMessage(func() { app.AddCollection[string](oriel.Collection{Name: "notes"}) }), "does not identify users", "or set Shared")
	}
}

func TestStorageErrorOmitsItsCause(t *testing.T) {
	directory := t.TempDir()
	t.Setenv(env.DataDirectory, directory)
	testutil.NoError(t, os.WriteFile(filepath.Join(directory, "table.db"), []byte(strings.Repeat("corrupt", 4096)), 0o600))
	var record server.Record
	app, client := newDataApp(t, server.Runtime{Log: func(_ context.Context, logged *server.Record) { record = *logged }})
	addNoteTools(app, oriel.Collection{Name: "notes", Shared: true})

	client.Call("get", `{"key":"a"}`).HasToolError("opening the app's database: internal error (request ID ")
	testutil.Contains(t, record.ServerError, directory)
	client.Call("get", `{"key":""}`).HasToolError("the key is empty")
}

func TestCollectionOfLocalUserOutlivesStdioSession(t *testing.T) {
	t.Setenv(env.DataDirectory, t.TempDir())
	callOverStdio := func(params string) string {
		app := oriel.New(oriel.Options{Name: "test"})
		addNoteTools(app, oriel.Collection{Name: "notes"})
		var output strings.Builder
		input := strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":` + params + "}")
		testutil.NoError(t, server.Of(app).ServeStdio(t.Context(), input, &output))
		return output.String()
	}
	testutil.Contains(t, callOverStdio(`{"name":"put","arguments":{"key":"a","text":"from the desktop"}}`), "stored")
	testutil.Contains(t, callOverStdio(`{"name":"get","arguments":{"key":"a"}}`), "from the desktop")
}
