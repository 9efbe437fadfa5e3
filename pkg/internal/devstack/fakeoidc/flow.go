package fakeoidc

import (
	"cmp"
	"crypto/rand"
	_ "embed"
	"encoding/json/v2"
	"html/template"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/oauth2"

	"github.com/oriel/oriel/pkg/internal/util/netutil"
)

//go:embed signin.html
var signInPage string

// grant is an authorization that a user approved.
type grant struct {
	user, client, resource, scope string
	redirect, challenge           string
}

// handleRegister accepts any client. Nothing is stored, so a host's registration survives a restart.
func (i *Issuer) handleRegister(w http.ResponseWriter, r *http.Request) {
	var client map[string]any
	if i.options.MinimalDiscovery || json.UnmarshalRead(r.Body, &client) != nil || client == nil {
		writeOAuthError(w, "invalid_client_metadata", "this client cannot be registered")
		return
	}
	client["client_id"] = rand.Text()
	client["token_endpoint_auth_method"] = "none"
	writeJSON(w, http.StatusCreated, client)
}

// handleAuthorize serves the sign-in page and handles its form.
func (i *Issuer) handleAuthorize(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	callback, err := url.Parse(query.Get("redirect_uri"))
	switch {
	case err != nil || !netutil.IsLoopback(callback.Host) || callback.Scheme != "http":
		writeOAuthError(w, "invalid_request", "the local issuer redirects only to localhost; redirect_uri must be a loopback URL")
	case query.Get("response_type") != "code" || query.Get("code_challenge_method") != "S256" || query.Get("code_challenge") == "":
		writeOAuthError(w, "invalid_request", "use response_type=code with PKCE and S256")
	case r.Method != http.MethodPost:
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		form := map[string]any{"User": cmp.Or(query.Get("login_hint"), "developer"), "Scopes": strings.Fields(query.Get("scope"))}
		_ = template.Must(template.New("").Parse(signInPage)).Execute(w, form) // fails only if the client disconnected
	default:
		code := rand.Text()
		i.codes.Store(code, grant{
			user: cmp.Or(r.PostFormValue("user"), "developer"), scope: strings.Join(r.PostForm["scope"], " "),
			client: query.Get("client_id"), resource: query.Get("resource"),
			redirect: query.Get("redirect_uri"), challenge: query.Get("code_challenge"),
		})
		callbackQuery := callback.Query()
		callbackQuery.Set("code", code)
		if query.Has("state") {
			callbackQuery.Set("state", query.Get("state"))
		}
		if !i.options.MinimalDiscovery {
			callbackQuery.Set("iss", i.URL)
		}
		callback.RawQuery = callbackQuery.Encode()
		http.Redirect(w, r, callback.String(), http.StatusSeeOther) //nolint:gosec // checked to be loopback
	}
}

func (i *Issuer) handleToken(w http.ResponseWriter, r *http.Request) {
	_ = r.ParseForm() // a malformed form matches no grant
	authorization, isValid := i.redeemGrant(r.PostForm)
	if !isValid {
		writeOAuthError(w, "invalid_grant", "the code or refresh token is unknown or used, or its verifier or redirect_uri is wrong")
		return
	}
	claims := map[string]any{"sub": authorization.user, "scope": authorization.scope, "client_id": authorization.client, "token_use": "access"}
	if authorization.resource != "" {
		claims["aud"] = authorization.resource
	}
	refreshToken := rand.Text()
	i.refreshTokens.Store(refreshToken, authorization)
	writeJSON(w, http.StatusOK, map[string]any{
		"access_token": i.Sign(claims), "token_type": "Bearer", "expires_in": int(tokenTTL.Seconds()),
		"refresh_token": refreshToken, "scope": authorization.scope,
	})
}

// redeemGrant consumes the code or refresh token of a token request.
func (i *Issuer) redeemGrant(form url.Values) (authorization grant, isValid bool) {
	if form.Get("grant_type") == "refresh_token" {
		stored, _ := i.refreshTokens.LoadAndDelete(form.Get("refresh_token"))
		authorization, isValid = stored.(grant)
		return authorization, isValid
	}
	stored, _ := i.codes.LoadAndDelete(form.Get("code"))
	authorization, isValid = stored.(grant)
	return authorization, isValid && form.Get("grant_type") == "authorization_code" && authorization.redirect == form.Get("redirect_uri") &&
		authorization.challenge == oauth2.S256ChallengeFromVerifier(form.Get("code_verifier"))
}
