package connection

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"github.com/oriel/oriel/pkg/internal/server/egress"
	"github.com/oriel/oriel/pkg/internal/server/redact"
)

const (
	// requestTimeout bounds a request to the token or revocation endpoint.
	requestTimeout = 15 * time.Second
	// refreshMargin is how long before its expiry a token is refreshed.
	refreshMargin = time.Minute
)

// errInvalidGrant means that the provider will never accept the code or refresh token.
var errInvalidGrant = errors.New("the authorization has expired or was revoked")

func (c *Client) buildAuthorizationURL(redirectURI, state, verifier string) string {
	config := oauth2.Config{ClientID: c.ClientID, RedirectURL: redirectURI, Scopes: c.Scopes}
	config.Endpoint.AuthURL = egress.ResolveStubURL(c.Transport, c.AuthURL)
	if scope := c.provider.offlineScope; scope != "" && !slices.Contains(c.Scopes, scope) {
		config.Scopes = append(slices.Clone(c.Scopes), scope)
	}
	params := map[string]string{}
	if slices.Contains(c.Scopes, "offline_access") {
		params["prompt"] = "consent" // OpenID Connect ignores that scope otherwise
	}
	if c.provider.userScopeParam != "" {
		params[c.provider.userScopeParam] = strings.Join(c.Scopes, ",")
		config.Scopes = nil
	}
	maps.Copy(params, c.provider.authParams)
	maps.Copy(params, c.AuthParams)
	var options []oauth2.AuthCodeOption
	for name, value := range params {
		options = append(options, oauth2.SetAuthURLParam(name, value))
	}
	if c.usesPKCE() {
		options = append(options, oauth2.S256ChallengeOption(verifier))
	}
	return config.AuthCodeURL(state, options...)
}

// exchangeCode returns a grant without an ID.
func (c *Client) exchangeCode(ctx context.Context, redirectURI, code, verifier string) (grant, error) {
	config, err := c.newConfig(ctx)
	if err != nil {
		return grant{}, err
	}
	config.RedirectURL = redirectURI
	var options []oauth2.AuthCodeOption
	if c.usesPKCE() {
		options = append(options, oauth2.VerifierOption(verifier))
	}
	token, err := config.Exchange(c.withTokenClient(ctx), code, options...)
	if err != nil {
		return grant{}, c.describeTokenError(err)
	}
	grantedScopes, _ := token.Extra("scope").(string)
	for _, scope := range c.Scopes {
		isOptional := c.provider.optionalScopePrefix != "" && strings.HasPrefix(scope, c.provider.optionalScopePrefix)
		if isOptional && grantedScopes != "" && !slices.Contains(strings.Fields(grantedScopes), scope) {
			return grant{}, fmt.Errorf("the permission %s was not granted; select every permission on the consent page", scope)
		}
	}
	return c.newGrant().withToken(token), nil
}

func (c *Client) newGrant() grant {
	return grant{ConnectedAt: time.Now(), TokenURL: c.TokenURL, ClientID: c.ClientID, Scopes: c.Scopes}
}

func (g grant) withToken(token *oauth2.Token) grant {
	redact.AddTokens(token.AccessToken, token.RefreshToken)
	g.AccessToken = token.AccessToken
	g.RefreshToken = token.RefreshToken // package oauth2 retains the old one if there is no new one
	g.ExpiresAt = token.Expiry
	g.RefreshAt = time.Time{}
	if !token.Expiry.IsZero() {
		g.RefreshAt = token.Expiry.Add(-min(refreshMargin, time.Until(token.Expiry)/2))
	}
	return g
}

// newConfig sets the authentication style, because detecting it would send a refresh token twice.
func (c *Client) newConfig(ctx context.Context) (config *oauth2.Config, err error) {
	config = &oauth2.Config{ClientID: c.ClientID, Endpoint: oauth2.Endpoint{TokenURL: c.TokenURL, AuthStyle: oauth2.AuthStyleInHeader}}
	if c.isSecretInBody() {
		config.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	if c.ClientSecret != "" {
		config.ClientSecret, err = c.GetSecret(ctx, c.ClientSecret)
	}
	return config, err
}

// newEndpointClient follows no redirect, which could forward the client's secret.
func (c *Client) newEndpointClient() *http.Client {
	client := egress.NewClient(c.Name, c.Hostnames, c.Transport)
	client.Timeout = requestTimeout
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return client
}

func (c *Client) withTokenClient(ctx context.Context) context.Context {
	client := c.newEndpointClient()
	client.Transport = tokenTransport{c.provider, client.Transport}
	return context.WithValue(ctx, oauth2.HTTPClient, client)
}

// describeTokenError omits the response's body, which may quote the request.
func (c *Client) describeTokenError(err error) error {
	response, hasResponse := errors.AsType[*oauth2.RetrieveError](err)
	if !hasResponse {
		return fmt.Errorf("the token request to %s failed: %w", c.Title, err)
	}
	status := response.Response.StatusCode
	isInvalidGrant := response.ErrorCode == "invalid_grant" || slices.Contains(c.provider.invalidGrantCodes, response.ErrorCode)
	if isInvalidGrant && status < http.StatusInternalServerError && status != http.StatusTooManyRequests {
		return errInvalidGrant
	}
	return fmt.Errorf("the token request to %s failed: %.100s (status %d)", c.Title, cmp.Or(response.ErrorCode, http.StatusText(status)), status)
}

// revoke asks the provider to invalidate the tokens of stored.
func (c *Client) revoke(ctx context.Context, stored grant) error {
	config, err := c.newConfig(ctx)
	if err != nil {
		return err
	}
	request, err := c.newRevokeRequest(stored, config.ClientSecret)
	if err != nil {
		return err
	}
	response, err := c.newEndpointClient().Do(request.WithContext(ctx))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices || c.provider.isTokenRejected(response) {
		return fmt.Errorf("the revocation was rejected with status %d", response.StatusCode)
	}
	return nil
}
