// Package orieltest tests an app from go test: typed calls as any user in
// either protocol era, stub servers for external services, and views in a
// headless browser with an emulated host.
//
// The app runs in the test's process. No build step is required, and
// [oriel.HTTPClient] and the browser can connect only to localhost.
package orieltest

import (
	"context"
	"crypto/rand"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oriel/oriel/pkg/internal/build/bundler"
	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/mcpclient"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/server/auth"
	"github.com/oriel/oriel/pkg/internal/server/table/embedded"
	"github.com/oriel/oriel/pkg/oriel"
)

// userHeader contains the authenticated user of a request. Only the test server reads it.
const userHeader = "X-Orieltest-User"

// Options configure an app's test environment.
type Options struct {
	// Egress maps a hostname, such as "api.example.com", to its stub handler. A tool's
	// allowlist still applies, and a request to a hostname without a stub fails.
	Egress map[string]http.Handler
	// Files replace those of [oriel.App.AddFile], by name. Without them each is
	// built on first use, in the test's directory rather than the project root.
	Files fs.FS
	// Views is the views directory. It defaults to the nearest directory named
	// "views" in the test's directory or a parent of it.
	Views string
}

// Client calls one app. By default it is unauthenticated and uses the newest
// protocol revision. As, In and Answering return modified copies.
type Client struct {
	// URL is the app's MCP endpoint, on loopback.
	URL string

	app      *server.Server
	bundlers map[string]func() (*bundler.Result, error)
	user     *auth.User
	era      Era
	answers  Answers
}

// Era is a generation of the protocol.
type Era string

// The eras.
const (
	// Modern supports elicitation and the Tasks extension.
	Modern Era = protocol.Modern
	// Legacy supports neither: the model relays elicitations, and polls jobs with job_status.
	Legacy Era = protocol.LastLegacy
)

// Answers are the elicitation responses, by the key passed to [oriel.Ask]: the form's values,
// nil to accept an [oriel.AskURL], or [Decline].
type Answers map[string]any

// Decline is the response that declines an elicitation.
type Decline struct{}

// New serves an app, which must not have served a request yet, until the test ends.
// Its collections start empty.
func New(t testing.TB, app *oriel.App, options Options) *Client {
	t.Helper()
	c := &Client{app: server.Of(app), era: Modern}
	c.bundlers = bundleOnDemand(c.app, options.Views)
	c.app.Configure(server.Runtime{
		Strict: true, ConnectionKey: rand.Text(), Files: options.Files, Transport: serveStubs(t, options.Egress),
		Table: embedded.Table{Path: filepath.Join(t.TempDir(), layout.TableFile), SkipsSync: true},
	})
	c.app.SetFileBucket(serveFilesOnDemand(t))
	c.URL = startServer(t, withTestUser(app)).URL + route.Endpoint
	return c
}

// As returns a client authenticated as user. In addition to user.Scopes, it has
// the scopes that the app requires in every token.
func (c *Client) As(user oriel.User) *Client {
	clone := *c
	clone.user = &auth.User{Subject: user.Subject, Issuer: user.Issuer, Claims: user.Claims}
	clone.user.Scopes = slices.Concat(user.Scopes, c.app.Options().Access.Scopes)
	return &clone
}

// In returns a client that uses the given era.
func (c *Client) In(era Era) *Client {
	clone := *c
	clone.era = era
	return &clone
}

// Answering returns a client that responds to elicitations with answers. An
// elicitation without a response fails the call.
func (c *Client) Answering(answers Answers) *Client {
	clone := *c
	clone.answers = answers
	return &clone
}

// Connect connects the client's user to the named [oriel.Connection]. Handlers then send
// accessToken to the connection's Hosts, whose stubs are in [Options.Egress].
func (c *Client) Connect(t testing.TB, connection, accessToken string) {
	t.Helper()
	service := c.app.Connection(connection)
	if service == nil {
		t.Fatalf("the app has no connection named %q", connection)
	}
	if c.user == nil {
		t.Fatal(`a connection belongs to a user; call Connect on client.As(oriel.User{Subject: "ada"})`)
	}
	account, err := c.app.OpenAccount(service, c.user.ID())
	requireNoError(t, err)
	requireNoError(t, account.StoreAccessToken(t.Context(), accessToken))
}

// Header returns the headers that authenticate a request to URL as the client's user, for another MCP client.
func (c *Client) Header() http.Header {
	if c.user == nil {
		return nil
	}
	return http.Header{userHeader: {url.QueryEscape(string(protocol.MustMarshal(c.user)))}}
}

// connect opens a connection that records notifications and elicitations in messages.
func (c *Client) connect(ctx context.Context, messages *ServerMessages) (*mcpclient.Client, error) {
	return mcpclient.Connect(ctx, mcpclient.Options{
		Endpoint: c.URL, Header: c.Header(), Version: string(c.era), Tasks: true, PollInterval: 5 * time.Millisecond,
		Progress: func(progress mcpclient.Progress) { messages.Progress = append(messages.Progress, Progress(progress)) },
		Log:      func(level, text string) { messages.Logs = append(messages.Logs, level+": "+text) },
		HandleElicitation: func(key string, elicitation mcpclient.Elicitation) (any, error) {
			messages.Questions = append(messages.Questions, elicitation.Message)
			answer, ok := c.answers[key]
			if name, isConnect := strings.CutPrefix(key, protocol.ConnectToolPrefix); !ok && isConnect && c.app.Connection(name) != nil {
				return nil, fmt.Errorf("the user is not connected to %s; call client.Connect(t, %[1]q, accessToken) first", name)
			}
			if !ok {
				return nil, fmt.Errorf("the app asked %q; answer it with Answering(orieltest.Answers{%q: ...})", elicitation.Message, key)
			}
			if _, isDecline := answer.(Decline); isDecline {
				return mcpclient.Decline(), nil
			}
			return mcpclient.Accept(answer), nil
		},
	})
}

func withTestUser(app http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var user auth.User
		if encoded, _ := url.QueryUnescape(r.Header.Get(userHeader)); protocol.Unmarshal([]byte(encoded), &user) == nil {
			r = r.WithContext(server.WithUser(r.Context(), &user))
		}
		r.Header.Del(userHeader)
		app.ServeHTTP(w, r)
	})
}
