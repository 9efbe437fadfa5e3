package connections

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/oriel/oriel/pkg/internal/emulator/browser"
	"github.com/oriel/oriel/pkg/internal/emulator/browsertest"
	"github.com/oriel/oriel/pkg/internal/mcpclient"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/oriel"
	"github.com/oriel/oriel/pkg/orieltest"
)

var axePath = testutil.ModulePath("node_modules/axe-core/axe.min.js")

type environment struct {
	app      *oriel.App
	provider *providerProxy
	// ada and bob use a host without elicitation.
	ada, bob *orieltest.Client
}

func newEnvironment(t *testing.T) environment {
	t.Helper()
	provider := newProviderProxy(t)
	app := newApp(oriel.Cognito{})
	client := orieltest.New(t, app, orieltest.Options{
		Egress: map[string]http.Handler{"login.example.com": provider, "api.example.com": provider}, Views: "testdata/views",
	}).In(orieltest.Legacy)
	return environment{app, provider, client.As(oriel.User{Subject: "ada"}), client.As(oriel.User{Subject: "bob"})}
}

// requestLink expects that client's user is not connected.
func requestLink(t *testing.T, client *orieltest.Client) string {
	t.Helper()
	return findLink(t, client.Fail(t, "get_account", nil).Text)
}

func expectAccount(t *testing.T, client *orieltest.Client, account string) {
	t.Helper()
	testutil.Equal(t, client.Call[string](t, "get_account", nil).Text, "account "+account)
}

func connect(t *testing.T, client *orieltest.Client, account string) browsertest.Tester {
	t.Helper()
	code, page := authorize(t, requestLink(t, client), account)
	client.Call[string](t, "connect_tracker", map[string]string{"code": code})
	expectAccount(t, client, account)
	return page
}

func TestEveryKindOfHandlerUsesTheConnection(t *testing.T) {
	env := newEnvironment(t)
	complete := func() string {
		result, err := env.ada.Request[map[string]map[string]any](t.Context(), "completion/complete", map[string]any{
			"ref": map[string]string{"type": "ref/prompt", "name": "welcome"}, "argument": map[string]string{"name": "name", "value": ""},
		})
		testutil.NoError(t, err)
		return fmt.Sprint(result["completion"]["values"])
	}
	link := requestLink(t, env.ada)
	testutil.Equal(t, findLink(t, env.ada.Fail(t, "export_account", nil).Text), link)
	testutil.Equal(t, findLink(t, env.ada.Fail(t, "connect_tracker", nil).Text), link)
	_, err := env.ada.Request[any](t.Context(), "resources/read", map[string]any{"uri": "tracker://account"})
	testutil.Contains(t, fmt.Sprint(err), link)
	testutil.Equal(t, complete(), "[]")

	connect(t, env.ada, "ada-at-tracker").CheckAccessible(axePath)
	const expected = "account ada-at-tracker"
	testutil.Equal(t, env.ada.Call[string](t, "export_account", nil).Text, expected)
	testutil.Equal(t, env.ada.Read(t, "tracker://account").Text, expected)
	testutil.Contains(t, fmt.Sprint(env.ada.Prompt(t, "welcome", nil)), expected)
	testutil.Equal(t, complete(), "["+expected+"]")
	requestLink(t, env.bob)

	testutil.Equal(t, env.provider.callProvider(t, "/me"), http.StatusOK)
	testutil.Equal(t, env.ada.Call[string](t, "disconnect_tracker", nil).Text, "Tracker is disconnected.")
	testutil.Equal(t, env.provider.callProvider(t, "/me"), http.StatusUnauthorized)
	requestLink(t, env.ada)
}

func TestForwardedLinkConnectsNobody(t *testing.T) {
	env := newEnvironment(t)
	code, page := authorize(t, requestLink(t, env.ada), "bob-at-tracker")
	page.WaitText(".warning", "If someone sent you the link")
	testutil.Contains(t, env.bob.Fail(t, "connect_tracker", map[string]string{"code": code}).Text, "another user's link")
	testutil.Contains(t, env.ada.Fail(t, "connect_tracker", map[string]string{"code": "AAAA-AAAA-AAAA"}).Text, "incorrect")
	requestLink(t, env.ada)
	requestLink(t, env.bob)

	// A recipient's authorization does not replace the sender's existing connection.
	link := requestLink(t, env.ada)
	connect(t, env.ada, "ada-at-tracker")
	authorize(t, link, "bob-at-tracker")
	expectAccount(t, env.ada, "ada-at-tracker")
}

func TestReplayedCallbackShowsNoCode(t *testing.T) {
	env := newEnvironment(t)
	callbackURL := connect(t, env.ada, "ada-at-tracker").Evaluate[string]("location.href")
	chromium, _ := startBrowser()
	replay := browsertest.Open(t, chromium, callbackURL, browser.PageOptions{})
	replay.WaitText("[role=alert]", "already opened")
	testutil.Equal(t, replay.Evaluate[bool](`!!document.querySelector("#code")`), false)
	testutil.Equal(t, env.provider.tokenRequestCount.Load(), 1)
	expectAccount(t, env.ada, "ada-at-tracker")
}

func TestDeniedConsent(t *testing.T) {
	env := newEnvironment(t)
	page := openConsentPage(t, requestLink(t, env.ada), "ada-at-tracker")
	page.Click("a[href$=abort]")
	page.WaitText("[role=alert]", "You declined")
	page.CheckAccessible(axePath)
	testutil.Equal(t, page.Evaluate[string](`document.querySelector("a").href`), requestLink(t, env.ada))
}

func TestRevokedTokenAsksToConnectAgain(t *testing.T) {
	env := newEnvironment(t)
	connect(t, env.ada, "ada-at-tracker")
	testutil.Equal(t, env.provider.callProvider(t, "/token/revocation"), http.StatusOK)
	requestLink(t, env.ada)
	requestLink(t, env.ada)
	testutil.Equal(t, env.provider.tokenRequestCount.Load(), 2) // the exchange and one refresh
	connect(t, env.ada, "ada-again")
}

func TestProviderOutage(t *testing.T) {
	env := newEnvironment(t)
	page := openConsentPage(t, requestLink(t, env.ada), "ada-at-tracker")
	env.provider.isUnavailable.Store(true)
	page.Click("[type=submit]")
	page.WaitText("[role=alert]", "status 503")

	env.provider.isUnavailable.Store(false)
	connect(t, env.ada, "ada-at-tracker")
	env.provider.isUnavailable.Store(true)
	env.provider.expireAccessToken()
	testutil.Contains(t, env.ada.Fail(t, "get_account", nil).Text, "status 503", "still connected")
	env.provider.isUnavailable.Store(false)
	testutil.WaitUntil(t, "the refresh", func() bool {
		_, err := env.ada.Try[string](t.Context(), "get_account", nil)
		return err == nil
	})
}

func TestDeletingUserDataRevokesTheToken(t *testing.T) {
	env := newEnvironment(t)
	connect(t, env.ada, "ada-at-tracker")
	userID := (&oriel.User{Subject: "ada"}).ID()
	var export strings.Builder
	testutil.NoError(t, env.app.ExportUserData(t.Context(), userID, &export))
	testutil.Contains(t, export.String(), `"tracker"`, "offline_access")
	testutil.Equal(t, strings.Contains(export.String(), env.provider.accessToken.Load().(string)), false)
	testutil.NoError(t, env.app.DeleteUserData(t.Context(), userID))
	testutil.Equal(t, env.provider.callProvider(t, "/me"), http.StatusUnauthorized)
	requestLink(t, env.ada)
}

func TestURLElicitation(t *testing.T) {
	for _, tool := range []string{"get_account", "export_account"} {
		t.Run(tool, func(t *testing.T) {
			env := newEnvironment(t)
			declining := env.ada.In(orieltest.Modern).Answering(orieltest.Answers{"connect_tracker": orieltest.Decline{}})
			testutil.Contains(t, declining.Fail(t, tool, nil).Text, "declined to connect")

			var codes, messages []string
			client, err := mcpclient.Connect(t.Context(), mcpclient.Options{
				Endpoint: env.ada.URL, Header: env.ada.Header(), Version: protocol.Modern, Tasks: true,
				HandleElicitation: func(_ string, request mcpclient.Elicitation) (any, error) {
					messages = append(messages, request.Message)
					if request.URL != "" {
						code, _ := authorize(t, request.URL, "ada-at-tracker")
						codes = []string{"mistyped", code}
						return mcpclient.Accept(nil), nil
					}
					return mcpclient.Accept(map[string]string{"code": codes[len(messages)-2]}), nil
				},
			})
			testutil.NoError(t, err)
			result, err := client.CallTool(t.Context(), tool, []byte("{}"))
			testutil.NoError(t, err)
			testutil.Equal(t, result.Text(), "account ada-at-tracker")
			testutil.Equal(t, len(messages), 3)
			testutil.Contains(t, messages[2], "incorrect")
		})
	}
}

func TestViewConnectsAndRepeatsTheCall(t *testing.T) {
	for _, tool := range []string{"get_account", "export_account"} {
		t.Run(tool, func(t *testing.T) {
			env := newEnvironment(t)
			view := env.ada.Start(t, tool, nil, orieltest.Host{Profile: orieltest.Claude})
			view.WaitText(".oriel-connect", "connect your Tracker account")
			view.Click("[name=open]")
			testutil.WaitUntil(t, "the link", func() bool { return len(view.Report().Links) > 0 })
			code, _ := authorize(t, view.Report().Links[0], "ada-at-tracker")
			view.Type("[name=code]", "mistyped")
			view.Click("[name=confirm]")
			view.WaitText(".oriel-connect [role=alert]", "incorrect")
			view.Type("[name=code]", code)
			view.Press("Enter")
			view.WaitText("output", "account ada-at-tracker")
			view.WaitModelContext("account ada-at-tracker")

			// A restored view repeats only a read without asking.
			view.Reload()
			if tool == "get_account" {
				view.WaitText("output", "account ada-at-tracker")
				return
			}
			view.Click("[name=cancel]")
			view.WaitText("output", "Tracker is not connected")
		})
	}
}

func TestViewDeclaredInGoShowsTheConnectButton(t *testing.T) {
	view := newEnvironment(t).ada.Start(t, "show_account", nil, orieltest.Host{Profile: orieltest.Claude})
	view.WaitText(".oriel-connect", "connect your Tracker account")
	view.Click("[name=open]")
	testutil.WaitUntil(t, "the link", func() bool { return len(view.Report().Links) > 0 })
	code, _ := authorize(t, view.Report().Links[0], "ada-at-tracker")
	view.Type("[name=code]", code)
	view.Press("Enter")
	view.WaitText("dd", "account ada-at-tracker")
	view.Check()
}
