package auth

import (
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/util/netutil"
)

const (
	resourceMetadataPath = route.WellKnownPath + "/oauth-protected-resource"
	serverMetadataPath   = route.WellKnownPath + "/oauth-authorization-server"
)

type document = map[string]any

// Discover serves a request for a well-known document or a client registration.
//
// Strict hosts require PKCE in the issuer's metadata and a way to register, and some hosts cannot use
// client ID metadata documents. An app with a ClientID therefore acts as a facade: it publishes metadata with the issuer's
// endpoints, and returns that public client from registration. This is impossible if the issuer sends
// iss in authorization responses (RFC 9207), because the host must reject an iss that differs from the
// metadata.
func (a *Authorizer) Discover(r *http.Request, origin string) (status int, body any, err error) {
	if !a.access.UsesIssuer() || origin == "" {
		return http.StatusNotFound, document{"error": "not_found"}, nil
	}
	var endpoints issuerMetadata
	if a.access.ClientID != "" {
		endpoints, err = a.issuer.getMetadata(r.Context())
		if err != nil {
			return 0, nil, err
		}
	}
	isFacade := a.access.ClientID != "" && !endpoints.SupportsIssParameter
	path := strings.TrimSuffix(strings.TrimSuffix(r.URL.Path, "/"), route.Endpoint)
	switch {
	case path == resourceMetadataPath && isFacade:
		return http.StatusOK, a.buildResourceMetadata(origin, origin), nil
	case path == resourceMetadataPath:
		return http.StatusOK, a.buildResourceMetadata(origin, a.access.Issuer), nil
	case path == serverMetadataPath && isFacade:
		return http.StatusOK, a.buildServerMetadata(endpoints, origin), nil
	case path == route.RegisterPath && isFacade:
		status, body = a.registerClient(r)
		return status, body, nil
	}
	return http.StatusNotFound, document{"error": "not_found"}, nil
}

func (a *Authorizer) buildResourceMetadata(origin, server string) document {
	metadata := document{
		"resource":                 origin + route.Endpoint,
		"authorization_servers":    []string{server},
		"bearer_methods_supported": []string{"header"},
	}
	if len(a.scopes) > 0 {
		metadata["scopes_supported"] = a.PrefixScopes(a.scopes)
	}
	return metadata
}

func (a *Authorizer) buildServerMetadata(endpoints issuerMetadata, origin string) document {
	// openid is not listed, because an ID token would name the issuer, not this facade.
	scopes := a.PrefixScopes(a.scopes)
	if slices.Contains(endpoints.Scopes, "offline_access") {
		scopes = append(scopes, "offline_access") // a host requests a refresh token only if this is listed
	}
	return document{
		// The stack gives Cognito a policy for the hosts' documents. Another issuer may have none.
		"client_id_metadata_document_supported": a.access.Mode == declaration.Cognito,
		"issuer":                                origin,
		"authorization_endpoint":                endpoints.AuthorizationEndpoint,
		"token_endpoint":                        endpoints.TokenEndpoint,
		"jwks_uri":                              endpoints.JWKSURI,
		"registration_endpoint":                 origin + route.RegisterPath,
		"scopes_supported":                      scopes,
		"response_types_supported":              []string{"code"},
		"grant_types_supported":                 []string{"authorization_code", "refresh_token"},
		"code_challenge_methods_supported":      []string{"S256"},
		"token_endpoint_auth_methods_supported": []string{"none"},
	}
}

// registerClient implements RFC 7591. The issuer enforces the redirect URIs; rejecting them here gives the
// host the cause before the user reaches the issuer's error page.
func (a *Authorizer) registerClient(r *http.Request) (int, any) {
	var client struct {
		RedirectURIs []string `json:"redirect_uris"`
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, 64<<10))
	if err != nil || protocol.Unmarshal(body, &client) != nil || len(client.RedirectURIs) == 0 {
		return http.StatusBadRequest, document{"error": "invalid_client_metadata", "error_description": "send a JSON object with redirect_uris"}
	}
	allowedURIs := slices.DeleteFunc(slices.Clone(client.RedirectURIs), func(uri string) bool {
		return len(a.access.RedirectURIs) > 0 && !slices.ContainsFunc(a.access.RedirectURIs, func(allowed string) bool {
			return removeLoopbackPort(allowed) == removeLoopbackPort(uri)
		})
	})
	if len(allowedURIs) == 0 {
		return http.StatusBadRequest, document{
			"error":             "invalid_redirect_uri",
			"error_description": "the app's owner must add " + protocol.Excerpt(client.RedirectURIs[0]) + " to its RedirectURIs",
		}
	}
	return http.StatusCreated, document{
		"client_id":                  a.access.ClientID,
		"redirect_uris":              allowedURIs,
		"grant_types":                []string{"authorization_code", "refresh_token"},
		"response_types":             []string{"code"},
		"token_endpoint_auth_method": "none",
	}
}

// removeLoopbackPort implements RFC 8252, section 7.3: a native client listens on any free port.
func removeLoopbackPort(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "http" || !netutil.IsLoopback(parsed.Host) {
		return uri
	}
	parsed.Host = strings.TrimSuffix(parsed.Host, ":"+parsed.Port())
	parsed.Path = strings.TrimSuffix(parsed.Path, "/")
	return parsed.String()
}
