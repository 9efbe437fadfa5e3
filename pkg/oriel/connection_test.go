package oriel_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/oriel"
	"github.com/oriel/oriel/pkg/orieltest"
)

func newTrackerConnection() oriel.Connection {
	return oriel.Connection{ //nolint:gosec // ClientSecret is a name
		Name: "tracker", AuthURL: "https://login.example.com/auth", TokenURL: "https://login.example.com/token",
		ClientID: "app", ClientSecret: "TRACKER_SECRET", Hosts: []string{"api.example.com"},
	}
}

func TestInvalidConnectionPanics(t *testing.T) {
	type change = func(*oriel.Connection, *oriel.Options)
	for expected, modify := range map[string]change{
		"its Name must be":           func(c *oriel.Connection, _ *oriel.Options) { c.Name = "a/b" },
		"use the provider's HTTPS":   func(c *oriel.Connection, _ *oriel.Options) { c.TokenURL = "http://login.example.com/token" },
		"no ClientID":                func(c *oriel.Connection, _ *oriel.Options) { c.ClientID = "" },
		"and not its value":          func(c *oriel.Connection, _ *oriel.Options) { c.ClientSecret = "f00dfeed1234" },
		"no Hosts":                   func(c *oriel.Connection, _ *oriel.Options) { c.Hosts = nil },
		"in Hosts":                   func(c *oriel.Connection, _ *oriel.Options) { c.Hosts = []string{"https://api.example.com"} },
		"list each scope separately": func(c *oriel.Connection, _ *oriel.Options) { c.Scopes = []string{"read write"} },
		"which Oriel sets":           func(c *oriel.Connection, _ *oriel.Options) { c.AuthParams = map[string]string{"state": "x"} },
		"public access does not":     func(_ *oriel.Connection, o *oriel.Options) { o.Access = oriel.Public{} },
		"bearer access does not":     func(_ *oriel.Connection, o *oriel.Options) { o.Access = oriel.Bearer{} },
		"call AddConnection first":   func(c *oriel.Connection, _ *oriel.Options) { c.Name = "other" },
	} {
		t.Run(expected, func(t *testing.T) {
			defer func() { testutil.Contains(t, fmt.Sprint(recover()), expected) }()
			connection := newTrackerConnection()
			options := oriel.Options{Name: "notes"}
			modify(&connection, &options)
			app := oriel.New(options)
			app.AddConnection(connection)
			app.AddTool(oriel.Tool{Name: "read", Description: "Reads.", Connections: []string{"tracker"}},
				func(context.Context, struct{}) (string, error) { return "", nil })
		})
	}
}

func TestConnectionIsGrantedOnlyToItsHandlers(t *testing.T) {
	app := oriel.New(oriel.Options{Name: "notes", Access: oriel.Cognito{Anonymous: true}})
	tracker := app.AddConnection(newTrackerConnection())
	type input struct {
		Paths []string `json:"paths"`
	}
	// post returns the last response as an error.
	post := func(ctx context.Context, input input) (string, error) {
		client, err := tracker.HTTPClient(ctx)
		if err != nil {
			return "", err
		}
		var body []byte
		for _, path := range input.Paths {
			response, err := client.Post("https://api.example.com"+path, "", nil)
			if err != nil {
				return "", err
			}
			body, _ = io.ReadAll(response.Body)
			_ = response.Body.Close()
		}
		return "", errors.New(string(body))
	}
	app.AddTool(oriel.Tool{Name: "post", Description: "Posts.", Connections: []string{"tracker"}}, post)
	app.AddTool(oriel.Tool{Name: "undeclared", Description: "Posts."}, post)
	app.AddResource(oriel.Resource{URI: "tracker://me", Name: "me", Connections: []string{"tracker"}}, func(context.Context) (string, error) { return "", nil })

	declared := server.Of(app).Declaration()
	testutil.Equal(t, declared.GroupEgress(route.Resources), []string{"api.example.com", "login.example.com"})
	testutil.Equal(t, declared.ListSecrets(route.Resources), []string{"TRACKER_SECRET"})
	testutil.Equal(t, declared.ListSecrets(route.Tools), []string{"TRACKER_SECRET"})
	testutil.Equal(t, len(declared.GroupEgress(route.Prompts))+len(declared.ListSecrets(route.Prompts)), 0)

	api := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/revoked" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = io.WriteString(w, r.Header.Get("Authorization")) //nolint:gosec // a stub
	})
	client := orieltest.New(t, app, orieltest.Options{Egress: map[string]http.Handler{"api.example.com": api}})
	testutil.Equal(t, client.Fail(t, "post", input{[]string{"/"}}).Status, http.StatusUnauthorized)
	ada := client.As(oriel.User{Subject: "ada"})
	_, err := ada.Try[string](t.Context(), "post", input{[]string{"/"}})
	testutil.Contains(t, fmt.Sprint(err), `call client.Connect(t, "tracker"`)

	ada.Connect(t, "tracker", "token-of-ada")
	testutil.Equal(t, ada.Fail(t, "post", input{[]string{"/"}}).Text, "Bearer [secret]")
	testutil.Contains(t, ada.Fail(t, "undeclared", input{[]string{"/"}}).Text, `add "tracker" to its Connections`)

	// After a write, connecting must not run the handler again, so the client is not sent an elicitation.
	testutil.Contains(t, ada.Fail(t, "post", input{[]string{"/", "/revoked"}}).Text, "/oriel/connections/tracker?link=", "partly done")
	testutil.Equal(t, strings.Contains(ada.In(orieltest.Legacy).Fail(t, "post", input{[]string{"/revoked"}}).Text, "partly done"), false)
}

func TestMentionsUseConnectionAndDisconnectRevokesIt(t *testing.T) {
	t.Setenv("TRACKER_SECRET", "client-secret")
	app := oriel.New(oriel.Options{Name: "notes", Access: oriel.Cognito{}})
	connection := newTrackerConnection()
	connection.RevokeURL = "https://login.example.com/revoke"
	connection.SecretInBody = true
	tracker := app.AddConnection(connection)
	app.AddMentions(oriel.Mentions{Connections: []string{"tracker"}}, func(ctx context.Context, _ string) ([]oriel.Mention, error) {
		_, err := tracker.HTTPClient(ctx)
		return nil, err
	})
	app.AddTool(oriel.Tool{Name: "revoke", Description: "A test", Connections: []string{"tracker"}},
		func(ctx context.Context, _ struct{}) (string, error) { return "revoked", tracker.Disconnect(ctx) })
	revocations := make(chan []string, 1)
	provider := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		revocations <- []string{r.URL.Path, r.PostFormValue("token"), r.PostFormValue("client_secret"), r.Header.Get("Authorization")}
	})
	ada := orieltest.New(t, app, orieltest.Options{Egress: map[string]http.Handler{"login.example.com": provider}}).As(oriel.User{Subject: "ada"})
	ada.Connect(t, "tracker", "token-of-ada")
	ada.Call[any](t, "mentions_search", nil)

	ada.Call[string](t, "revoke", nil)
	close(revocations)
	testutil.Equal(t, <-revocations, []string{"/revoke", "token-of-ada", "client-secret", ""})
	_, err := ada.Try[any](t.Context(), "mentions_search", nil)
	testutil.Contains(t, fmt.Sprint(err), "not connected")
}
