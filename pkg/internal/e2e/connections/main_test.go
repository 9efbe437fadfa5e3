package connections

import (
	"bufio"
	"context"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/oriel/oriel/pkg/internal/emulator/browser"
	"github.com/oriel/oriel/pkg/internal/emulator/browsertest"
	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/internal/util/netutil"
	"github.com/oriel/oriel/pkg/internal/util/process"
	"github.com/oriel/oriel/pkg/oriel"
	"github.com/oriel/oriel/pkg/orieltest"
	"github.com/oriel/oriel/pkg/orielui"
)

const clientSecret = "tracker-client-secret"

func TestMain(m *testing.M) {
	if os.Getenv(providerVariable) != "" {
		if err := serveStdio(context.Background(), os.Stdin, os.Stdout); err != nil {
			panic(err)
		}
		return
	}
	_ = os.Setenv("TRACKER_SECRET", clientSecret)
	orieltest.Main(m)
	for _, stop := range stopFunctions {
		stop()
	}
}

var stopFunctions []func()

var startProvider = sync.OnceValues(func() (*url.URL, error) {
	command := exec.Command("node", "--no-warnings", "testdata/provider.mjs")
	stdout, stdoutWriter := io.Pipe()
	command.Stdout = stdoutWriter
	child, err := process.Start(command)
	if err != nil {
		return nil, err
	}
	stopFunctions = append(stopFunctions, child.Kill)
	go func() { stdoutWriter.CloseWithError(child.Wait()) }()
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "http://") {
			go func() { _, _ = io.Copy(io.Discard, stdout) }()
			return url.Parse(lines.Text())
		}
	}
	return nil, fmt.Errorf("oidc-provider did not start; run npm ci")
})

var startBrowser = sync.OnceValues(func() (*browser.Browser, error) {
	chromium, err := browser.Start(context.Background(), browser.Options{LoopbackOnly: true})
	if err == nil {
		stopFunctions = append(stopFunctions, chromium.Close)
	}
	return chromium, err
})

// providerProxy is the network between an app and oidc-provider.
type providerProxy struct {
	next              http.Handler
	isUnavailable     atomic.Bool
	tokenRequestCount atomic.Int64
	// accessToken is that of the last API request that was forwarded.
	accessToken atomic.Value
	// rejectedToken gets 401, as if it had expired. Each such response first calls onRejection.
	rejectedToken atomic.Value
	onRejection   func()
}

func newProviderProxy(t *testing.T) *providerProxy {
	t.Helper()
	testutil.SkipIfShort(t)
	target, err := startProvider()
	testutil.NoError(t, err)
	return &providerProxy{next: netutil.NewReverseProxy(httputil.NewSingleHostReverseProxy(target)), onRejection: func() {}}
}

func (p *providerProxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	token, isAPIRequest := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if r.URL.Path == "/token" {
		p.tokenRequestCount.Add(1)
	}
	switch {
	case r.URL.Path == "/token" && p.isUnavailable.Load():
		w.WriteHeader(http.StatusServiceUnavailable)
	case isAPIRequest && token == p.rejectedToken.Load():
		p.onRejection()
		w.WriteHeader(http.StatusUnauthorized)
	default:
		if isAPIRequest {
			p.accessToken.Store(token)
		}
		p.next.ServeHTTP(w, r)
	}
}

func (p *providerProxy) expireAccessToken() { p.rejectedToken.Store(p.accessToken.Load()) }

// callProvider sends a request with the last access token, and returns the status.
func (p *providerProxy) callProvider(t *testing.T, path string) int {
	t.Helper()
	target, _ := startProvider()
	form := url.Values{"access_token": {p.accessToken.Load().(string)}}
	if path == "/token/revocation" {
		form = url.Values{"token": form["access_token"], "client_id": {"app"}, "client_secret": {clientSecret}}
	}
	response, err := http.PostForm(target.String()+path, form)
	testutil.NoError(t, err)
	defer response.Body.Close()
	return response.StatusCode
}

// newApp has one handler of each kind. Each returns the name of the user's account at the provider.
func newApp(access oriel.Access) *oriel.App {
	app := oriel.New(oriel.Options{Name: "notes", Title: "Notes", Access: access})
	tracker := app.AddConnection(oriel.Connection{ //nolint:gosec // ClientSecret is a name
		Name: "tracker", Title: "Tracker", ClientID: "app", ClientSecret: "TRACKER_SECRET",
		AuthURL: "https://login.example.com/auth", TokenURL: "https://login.example.com/token", RevokeURL: "https://login.example.com/token/revocation",
		Scopes: []string{"openid", "offline_access"}, Hosts: []string{"api.example.com"},
	})
	getAccount := func(ctx context.Context, _ struct{}) (string, error) {
		client, err := tracker.HTTPClient(ctx)
		if err != nil {
			return "", err
		}
		response, err := client.Get("https://api.example.com/me")
		if err != nil {
			return "", fmt.Errorf("reading the account: %w", err)
		}
		defer response.Body.Close()
		var claims map[string]string
		err = json.UnmarshalRead(response.Body, &claims)
		return "account " + claims["sub"], err
	}
	connections := []string{"tracker"}
	view := oriel.View{Name: "account"}
	app.AddTool(oriel.Tool{Name: "get_account", Description: "Reads.", ReadOnly: true, Connections: connections, View: view}, getAccount)
	app.AddTool(oriel.Tool{Name: "export_account", Description: "Exports.", LongRunning: true, Connections: connections, View: view}, getAccount)
	app.AddTool(oriel.Tool{Name: "show_account", Description: "Shows.", ReadOnly: true, Connections: connections, View: orielui.NewView()},
		func(ctx context.Context, input struct{}) (details struct{ Account string }, err error) {
			details.Account, err = getAccount(ctx, input)
			return details, err
		})
	app.AddResource(oriel.Resource{URI: "tracker://account", Name: "account", Connections: connections},
		func(ctx context.Context) (string, error) { return getAccount(ctx, struct{}{}) })
	complete := func(ctx context.Context, _ string, _ map[string]string) ([]string, error) {
		account, err := getAccount(ctx, struct{}{})
		return []string{account}, err
	}
	type promptInput struct {
		Name string `json:"name,omitempty"`
	}
	app.AddPrompt(oriel.Prompt{Name: "welcome", Connections: connections, Complete: oriel.Completers{"name": complete}},
		func(ctx context.Context, _ promptInput) ([]oriel.Message, error) {
			account, err := getAccount(ctx, struct{}{})
			return []oriel.Message{{Content: oriel.Text(account)}}, err
		})
	return app
}

var linkPattern = regexp.MustCompile(`http://[\d.:]+/oriel/connections/tracker\?link=[\w-]+`)

func findLink(t *testing.T, text string) string {
	t.Helper()
	link := linkPattern.FindString(text)
	if link == "" {
		t.Fatalf("expected a connection link in: %s", text)
	}
	return link
}

// openConsentPage opens link in a browser with no cookies, and signs in to the provider as account.
func openConsentPage(t *testing.T, link, account string) browsertest.Tester {
	t.Helper()
	chromium, err := startBrowser()
	testutil.NoError(t, err)
	page := browsertest.Open(t, chromium, link, browser.PageOptions{Width: 720, Height: 520})
	page.Type("[name=login]", account)
	page.Type("[name=password]", "any")
	page.Click("[type=submit]")
	page.WaitText("h1", "Authorize")
	return page
}

// authorize consents as account, and returns the confirmation code and its page.
func authorize(t *testing.T, link, account string) (string, browsertest.Tester) {
	t.Helper()
	page := openConsentPage(t, link, account)
	page.Click("[type=submit]")
	page.WaitText("h1", "Finish connecting Tracker")
	return page.Text("#code"), page
}
