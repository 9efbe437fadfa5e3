package declaration

import (
	"net/url"

	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/util/netutil"
)

// Access is the app's authentication and authorization policy.
type Access struct {
	Mode   AccessMode `json:"mode,omitempty"`
	Issuer string     `json:"issuer,omitempty"`
	// Audience is a token audience that is accepted in addition to the app's URL.
	Audience string `json:"audience,omitempty"`
	// ClientID is the public client that dynamic client registration returns.
	ClientID string `json:"clientId,omitempty"`
	// Implies maps a scope to the narrower ones that it grants.
	Implies map[string][]string `json:"implies,omitempty"`
	// Scopes are required in every token.
	Scopes []string `json:"scopes,omitempty"`
	// Anonymous allows requests without a token to operations that require no scope.
	Anonymous bool `json:"anonymous,omitzero"`
	// RedirectURIs are the hosts' callbacks that the app's OAuth client allows.
	RedirectURIs []string `json:"redirectUris,omitempty"`
	SelfSignUp   bool     `json:"selfSignUp,omitzero"`
	RequireMFA   bool     `json:"requireMfa,omitzero"`
	// ScopePrefix precedes each of the app's scopes at the issuer.
	ScopePrefix   string         `json:"scopePrefix,omitempty"`
	Introspection *Introspection `json:"introspection,omitempty"`
	// Providers are the identity providers that Cognito federates.
	Providers []IdentityProvider `json:"providers,omitempty"`
}

// AccessMode selects the authentication method. It is empty if Options.Access is unset.
type AccessMode string

// The access modes. Cognito is OAuth with an issuer that the deployment creates.
const (
	Public  AccessMode = "public"
	OAuth   AccessMode = "oauth"
	Cognito AccessMode = "cognito"
	Bearer  AccessMode = "bearer"
)

// UsesIssuer reports whether callers authenticate with tokens from an OIDC issuer.
func (a Access) UsesIssuer() bool { return a.Mode == OAuth || a.Mode == Cognito }

// Introspection is the app's client at an RFC 7662 endpoint. ClientSecret is a secret's name.
type Introspection struct {
	Endpoint     string `json:"endpoint"`
	ClientID     string `json:"clientId"`
	ClientSecret string `json:"clientSecret"`
}

// Hostname returns the endpoint's hostname, or "" if it is on loopback.
func (i *Introspection) Hostname() string {
	endpoint, err := url.Parse(i.Endpoint)
	if err != nil || netutil.IsLoopback(endpoint.Host) {
		return ""
	}
	return endpoint.Hostname()
}

// Handler returns what introspection needs, which every function does.
func (i *Introspection) Handler() Handler {
	handler := Handler{Kind: BuiltinHandler, Name: "token introspection", Secrets: []string{i.ClientSecret}}
	for _, function := range route.Functions() {
		handler.Groups = append(handler.Groups, function.Group)
	}
	if hostname := i.Hostname(); hostname != "" {
		handler.Egress = []string{hostname}
	}
	return handler
}

// GoogleName is the name that Cognito requires of its Google provider.
const GoogleName = "Google"

// IdentityProvider is Google or an OIDC provider. ClientSecret is a secret's name.
type IdentityProvider struct {
	Name         string `json:"name"`
	Issuer       string `json:"issuer,omitempty"`
	ClientID     string `json:"clientId"`
	ClientSecret string `json:"clientSecret"`
	// Domain is the only Google Workspace domain whose users may sign in.
	Domain string `json:"domain,omitempty"`
}
