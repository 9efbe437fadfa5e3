package connection

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/redact"
	"github.com/oriel/oriel/pkg/internal/server/table"
	"github.com/oriel/oriel/pkg/internal/testutil"
)

// rotatingProvider accepts each refresh token once, and echoes each API request's token and body.
type rotatingProvider struct {
	generation, tokenRequestCount int
	isUnavailable                 bool
	// onRefresh runs after the rotation, before the response.
	onRefresh func()
}

func (p *rotatingProvider) serve(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/token" {
		p.serveAPI(w, r)
		return
	}
	p.tokenRequestCount++
	refreshToken := r.PostFormValue("refresh_token")
	switch {
	case p.isUnavailable:
		http.Error(w, "no upstream for "+refreshToken, http.StatusServiceUnavailable)
	case refreshToken != "" && refreshToken != fmt.Sprint("refresh-", p.generation):
		writeJSON(w, 400, `{"error":"invalid_grant"}`)
	default:
		p.generation++
		writeJSON(w, 200, fmt.Sprintf(`{"access_token":"access-%d","refresh_token":"refresh-%[1]d","expires_in":3600}`, p.generation))
		if onRefresh := p.onRefresh; onRefresh != nil {
			p.onRefresh = nil
			onRefresh()
		}
	}
}

func (p *rotatingProvider) serveAPI(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.URL.Query().Has("to"):
		http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusFound) //nolint:gosec // a stub
	case r.URL.Path == "/unauthorized", r.URL.Path == "/renewed" && p.generation == 1:
		w.WriteHeader(http.StatusUnauthorized)
	default:
		_, _ = io.WriteString(w, r.Header.Get("Authorization")) //nolint:gosec // a stub
		if r.Body != nil {
			_, _ = io.Copy(w, r.Body)
		}
	}
}

func newConnectedAccount(t *testing.T) (Account, *rotatingProvider) {
	t.Helper()
	provider := new(rotatingProvider)
	account := newAccount(t, newDefinition(), provider.serve)
	connect(t, account)
	return account, provider
}

func getAccessToken(t *testing.T, account Account, rejectedToken string) string {
	t.Helper()
	current, err := account.getCurrentGrant(t.Context(), rejectedToken)
	testutil.NoError(t, err)
	return current.AccessToken
}

func expectError(t *testing.T, actual, expected error) {
	t.Helper()
	if !errors.Is(actual, expected) {
		t.Errorf("the error is %v, expected %v", actual, expected)
	}
}

func TestTokenIsSentOnlyToHosts(t *testing.T) {
	account, _ := newConnectedAccount(t)
	client := newHTTPClient(t, account)
	for target, expected := range map[string]string{
		"https://api.example.com/":                               "Bearer access-1",
		"https://api.example.com/?to=/moved":                     "Bearer access-1",
		"https://login.example.com/":                             "",
		"https://other.example.com/":                             "",
		"https://api.example.com/?to=https://other.example.com/": "",
		"https://other.example.com/?to=https://api.example.com/": "",
	} {
		testutil.Equal(t, target+getBody(t, client, target), target+expected)
	}
	testutil.Equal(t, redact.Secrets("access-1, refresh-1"), "[secret], [secret]")
}

func TestRequestIsRetriedOnceAfter401(t *testing.T) {
	account, provider := newConnectedAccount(t)
	client := newHTTPClient(t, account)
	response, err := client.Post("https://api.example.com/renewed", "text/plain", strings.NewReader(" body"))
	testutil.NoError(t, err)
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	testutil.Equal(t, string(body), "Bearer access-2 body")

	rejection, err := client.Get("https://api.example.com/unauthorized")
	testutil.NoError(t, err)
	defer rejection.Body.Close()
	testutil.Equal(t, rejection.StatusCode, http.StatusUnauthorized)
	testutil.Equal(t, provider.generation, 3)

	_, err = client.Post("https://api.example.com/unauthorized", "text/plain", io.MultiReader(strings.NewReader("stream"))) //nolint:bodyclose // it fails
	testutil.Contains(t, fmt.Sprint(err), "cannot be sent twice")
}

func TestCancelledCallStoresRotatedToken(t *testing.T) {
	account, provider := newConnectedAccount(t)
	ctx, cancel := context.WithCancel(t.Context())
	provider.onRefresh = cancel
	_, _ = account.getCurrentGrant(ctx, "access-1")
	testutil.Equal(t, getAccessToken(t, account, "access-2"), "access-3")
}

func TestRefreshDoesNotStartNearTheDeadline(t *testing.T) {
	account, provider := newConnectedAccount(t)
	account.Deadline = time.Now().Add(minRefreshTime / 2)
	_, err := account.getCurrentGrant(t.Context(), "access-1")
	testutil.Contains(t, fmt.Sprint(err), "too little time")
	testutil.Equal(t, provider.generation, 1)
}

// unavailableTable fails each write while isUnavailable is set.
type unavailableTable struct {
	table.Table
	isUnavailable bool
}

func (u *unavailableTable) Put(ctx context.Context, partition string, item table.Item, condition table.Condition) error {
	if u.isUnavailable {
		return errors.New("throttled")
	}
	return u.Table.Put(ctx, partition, item, condition)
}

func TestRotatedTokenSurvivesATableOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		account, provider := newConnectedAccount(t)
		otherProcess := newAccount(t, newDefinition(), provider.serve)
		otherProcess.Table = account.Table
		store := &unavailableTable{Table: account.Table}
		account.Table = store
		provider.onRefresh = func() { store.isUnavailable = true }
		_, err := account.getCurrentGrant(t.Context(), "access-1")
		testutil.Contains(t, fmt.Sprint(err), "throttled")

		// The other process waits for the lease to expire, and then sends the used refresh token.
		_, err = otherProcess.getCurrentGrant(t.Context(), "access-1")
		expectError(t, err, ErrNotConnected)
		store.isUnavailable = false
		testutil.Equal(t, getBody(t, newHTTPClient(t, account), "https://api.example.com/"), "Bearer access-2")
		testutil.Equal(t, getAccessToken(t, otherProcess, "access-2"), "access-3")
	})
}

// racingTable calls beforePut before the next write, whose first response is then lost.
type racingTable struct {
	table.Table
	beforePut func()
}

func (r *racingTable) Put(ctx context.Context, partition string, item table.Item, condition table.Condition) error {
	beforePut := r.beforePut
	if beforePut == nil {
		return r.Table.Put(ctx, partition, item, condition)
	}
	r.beforePut = nil
	beforePut()
	return table.ErrSuperseded
}

func TestCallThatLosesTheLeaseAndItsResponseUsesTheOtherRefresh(t *testing.T) {
	account, provider := newConnectedAccount(t)
	account.Table = &racingTable{account.Table, func() { getAccessToken(t, account, "access-1") }}
	testutil.Equal(t, getAccessToken(t, account, "access-1"), "access-2")
	testutil.Equal(t, provider.generation, 2)
}

func TestLeaseOfAStoppedProcessExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		account, _ := newConnectedAccount(t)
		modifyGrant(t, account, func(stored *grant) { stored.LeaseUntil = time.Now().Add(leaseDuration) })
		testutil.Equal(t, getAccessToken(t, account, "access-1"), "access-2")
	})
}

func TestProviderOutageLeavesTheAccountConnected(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		account, provider := newConnectedAccount(t)
		provider.isUnavailable = true
		time.Sleep(time.Hour - refreshMargin/2)
		testutil.Equal(t, getAccessToken(t, account, ""), "access-1")
		time.Sleep(refreshMargin)
		for range 3 {
			_, err := account.getCurrentGrant(t.Context(), "")
			testutil.Equal(t, fmt.Sprint(err),
				"the token request to Tracker failed: Service Unavailable (status 503); the account is still connected, so try again later")
		}
		testutil.Equal(t, provider.tokenRequestCount, 3) // the exchange and two refreshes
		provider.isUnavailable = false
		time.Sleep(failureDelay)
		testutil.Equal(t, getAccessToken(t, account, ""), "access-2")
	})
}

func TestRefreshDoesNotUndoADisconnect(t *testing.T) {
	account, provider := newConnectedAccount(t)
	provider.onRefresh = func() { _, _ = account.Disconnect(t.Context()) }
	_, _ = account.getCurrentGrant(t.Context(), "access-1")
	_, err := account.GetStatus(t.Context())
	expectError(t, err, ErrNotConnected)
}

func TestConfirmationCode(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		account := newAccount(t, newDefinition(), new(rotatingProvider).serve)
		getCode := func() string {
			page, err := finishFlow(account, startFlow(t, account))
			testutil.NoError(t, err)
			return codePattern.FindString(page)
		}
		expiredCode := getCode()
		authorization := startFlow(t, account)
		time.Sleep(stateTTL + time.Second)
		expectError(t, account.Confirm(t.Context(), expiredCode), ErrInvalidCode)
		page, _ := finishFlow(account, authorization)
		testutil.Contains(t, page, "has expired")

		code := getCode()
		expectError(t, Account{account.Client, protocol.Digest(nil, "bob")}.Confirm(t.Context(), code), ErrInvalidCode)
		expectError(t, account.Confirm(t.Context(), "-"), ErrInvalidCode)
		testutil.NoError(t, account.Confirm(t.Context(), " `"+strings.NewReplacer("-", " ", "o", "0", "i", "1").Replace(strings.ToLower(code))+"`\n"))

		// A repeated code must not restore the tokens that a refresh has replaced.
		testutil.Equal(t, getAccessToken(t, account, "access-2"), "access-3")
		testutil.NoError(t, account.Confirm(t.Context(), code))
		testutil.Equal(t, getAccessToken(t, account, ""), "access-3")
		_, _ = account.Disconnect(t.Context())
		expectError(t, account.Confirm(t.Context(), code), ErrInvalidCode)
	})
}

func TestChangedDefinitionRequiresANewAuthorization(t *testing.T) {
	for name, change := range map[string]func(*Account){
		"added scope":    func(account *Account) { account.Scopes = []string{"issues", "admin"} },
		"other provider": func(account *Account) { account.TokenURL += "?tenant=other" },
		"other client":   func(account *Account) { account.ClientID = "other" },
		"other key":      func(account *Account) { account.Key = "other" },
	} {
		t.Run(name, func(t *testing.T) {
			account, _ := newConnectedAccount(t)
			change(&account)
			_, err := account.GetStatus(t.Context())
			expectError(t, err, ErrNotConnected)
			connect(t, account)
			testutil.Equal(t, getAccessToken(t, account, ""), "access-2")
		})
	}
}

// testdata/grant-1.json is an item's value as a release wrote it. Never edit it: add the next.
func TestFormat1GrantOpensForItsUserOnly(t *testing.T) {
	value, err := os.ReadFile("testdata/grant-1.json")
	testutil.NoError(t, err)
	account := newAccount(t, newDefinition(), nil)
	otherUser := Account{account.Client, protocol.Digest(nil, "bob")}
	for _, owner := range []Account{account, otherUser} {
		item := table.Item{Key: "$connection/tracker/grant", Value: value, Revision: "1"}
		testutil.NoError(t, account.Table.Put(t.Context(), "user/"+owner.UserID, item, table.Condition{}))
	}
	stored, err := account.readUsableGrant(t.Context())
	testutil.NoError(t, err)
	testutil.Equal(t, fmt.Sprint(stored.AccessToken, " ", stored.RefreshToken, " ", stored.Scopes, " ", stored.ExpiresAt.UTC()),
		"access-1 refresh-1 [issues] 2000-01-01 01:00:00 +0000 UTC")
	_, err = otherUser.readUsableGrant(t.Context())
	expectError(t, err, ErrNotConnected)
}

func FuzzPagesRejectForgedParameters(f *testing.F) {
	f.Add("")
	f.Add("AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA")
	f.Add(`"><script>`)
	service, err := NewService(newDefinition())
	testutil.NoError(f, err)
	client := &Client{Service: service, Key: "test key"}
	f.Fuzz(func(t *testing.T, value string) {
		query := url.Values{"link": {value}, "state": {value}, "code": {value}}
		for _, serve := range []func(http.ResponseWriter, *http.Request, Site) error{client.ServeStart, client.ServeCallback} {
			recorder := httptest.NewRecorder()
			testutil.NoError(t, serve(recorder, httptest.NewRequest(http.MethodGet, "/?"+query.Encode(), nil), testSite))
			testutil.Equal(t, recorder.Code, http.StatusBadRequest)
		}
	})
}
