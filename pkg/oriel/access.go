package oriel

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/util/netutil"
)

// Access is an app's authentication policy: [Public], [OAuth], [Cognito] or [Bearer].
type Access interface{ declare() declaration.Access }

// Public requires no authentication.
type Public struct{}

// Bearer requires the app's shared secret as a bearer token. It is for private use; the hosts'
// directories do not list such an app.
type Bearer struct{}

// OAuth requires an access token from an OAuth or OIDC issuer, with this app as its audience.
type OAuth struct {
	// Issuer is the issuer's URL, exactly as in the iss claim. Required.
	Issuer string
	// Audience is an accepted aud claim. Set it if the issuer does not use the app's URL, or to the app's
	// URL when serving it as a plain [net/http.Handler].
	Audience string
	// ClientID is a public client at an issuer without dynamic client registration. The app returns it to
	// each host that registers. If the issuer supports RFC 9207, the user must enter it in the host
	// instead.
	ClientID string
	// ScopePrefix precedes each scope that a host requests, as Entra ID's Application ID URI and "/" must.
	ScopePrefix string
	// Introspection validates each token at the issuer, which opaque tokens require.
	Introspection *Introspection
	SignIn
}

// Introspection is the app's own confidential client at the issuer's RFC 7662 endpoint.
// An active token is checked again after a minute.
type Introspection struct {
	// Endpoint is the introspection_endpoint in the issuer's metadata. Required.
	Endpoint string
	// ClientID identifies the client. Required.
	ClientID string
	// ClientSecret is the name of a [Secret], not its value.
	ClientSecret string
}

// Cognito is [OAuth] with a user pool that the deployment creates.
type Cognito struct {
	// SelfSignUp lets anyone create an account.
	SelfSignUp bool
	// RequireMFA makes each user with a password set up an authenticator app at their first sign-in.
	RequireMFA bool
	// Google and OIDC add sign-in through another identity provider.
	Google *GoogleProvider
	OIDC   []OIDCProvider
	SignIn
}

// GoogleProvider is an OAuth client at Google.
type GoogleProvider struct {
	// ClientID identifies the client. Required.
	ClientID string
	// ClientSecret is the name of a secret in the deployment's Secrets, not its value.
	ClientSecret string
	// Domain is the Google Workspace domain whose users may sign in. It is required without SelfSignUp.
	Domain string
}

// OIDCProvider is a client at a company's identity provider. Every user whom it authenticates may sign in.
type OIDCProvider struct {
	// Name labels the button on the sign-in page.
	Name string
	// Issuer is the provider's https URL, and ClientID identifies the client there. Both are required.
	Issuer, ClientID string
	// ClientSecret is the name of a secret in the deployment's Secrets, not its value.
	ClientSecret string
}

// SignIn contains the options that [OAuth] and [Cognito] share.
type SignIn struct {
	// Scopes are required in every token. A tool, resource or prompt can require more.
	Scopes []string
	// Implies maps a scope to the narrower ones that it grants.
	Implies map[string][]string
	// Anonymous allows requests without a token to operations that require no scope. The host starts the
	// OAuth flow at the first operation that requires one.
	Anonymous bool
	// RedirectURIs are the callbacks of hosts besides Claude, Claude Code, ChatGPT, VS Code and Cursor, for
	// Cognito or a ClientID. A loopback callback matches on any port.
	RedirectURIs []string
}

func (Public) declare() declaration.Access { return declaration.Access{Mode: declaration.Public} }

func (Bearer) declare() declaration.Access { return declaration.Access{Mode: declaration.Bearer} }

func (o OAuth) declare() declaration.Access {
	access := o.toDeclaration(declaration.OAuth)
	access.Issuer = o.Issuer
	access.Audience = o.Audience
	access.ClientID = o.ClientID
	access.ScopePrefix = o.ScopePrefix
	access.Introspection = (*declaration.Introspection)(o.Introspection)
	return access
}

func (c Cognito) declare() declaration.Access {
	access := c.toDeclaration(declaration.Cognito)
	access.SelfSignUp = c.SelfSignUp
	access.RequireMFA = c.RequireMFA
	if google := c.Google; google != nil {
		access.Providers = append(access.Providers, declaration.IdentityProvider{
			Name: declaration.GoogleName, ClientID: google.ClientID, ClientSecret: google.ClientSecret, Domain: google.Domain,
		})
	}
	for _, provider := range c.OIDC {
		access.Providers = append(access.Providers, declaration.IdentityProvider{
			Name: provider.Name, Issuer: provider.Issuer, ClientID: provider.ClientID, ClientSecret: provider.ClientSecret,
		})
	}
	return access
}

func (s SignIn) toDeclaration(mode declaration.AccessMode) declaration.Access {
	return declaration.Access{
		Mode: mode, Scopes: s.Scopes, Implies: s.Implies, Anonymous: s.Anonymous,
		RedirectURIs: append([]string{
			"https://claude.ai/api/mcp/auth_callback",
			"https://claude.com/api/mcp/auth_callback",
			"https://chatgpt.com/connector_platform_oauth_redirect",
			"https://vscode.dev/redirect",
			"https://insiders.vscode.dev/redirect",
			"http://127.0.0.1:33418/", // VS Code
			"https://www.cursor.com/agents/mcp/oauth/callback",
			"cursor://anysphere.cursor-mcp/oauth/callback",
			"http://localhost:8787/callback", // Cursor and, on other ports, Claude Code
			"http://127.0.0.1:3101/callback", // oriel call
		}, s.RedirectURIs...),
	}
}

func checkAccess(access declaration.Access) error {
	if access.Mode == declaration.OAuth && !isSecureURL(access.Issuer) {
		return fmt.Errorf(`OAuth.Issuer is %q; give the issuer's URL, such as "https://login.example.com"`, access.Issuer)
	}
	if introspection := access.Introspection; introspection != nil {
		if !isSecureURL(introspection.Endpoint) || introspection.ClientID == "" {
			return errors.New("OAuth.Introspection needs a ClientID, and the https URL of the issuer's introspection_endpoint as its Endpoint")
		}
		handler := introspection.Handler()
		if err := checkPermissions(handler.Egress, handler.Secrets); err != nil {
			return fmt.Errorf("OAuth.Introspection: %w", err)
		}
	}
	for _, provider := range access.Providers {
		if err := checkProvider(provider, access.SelfSignUp); err != nil {
			return fmt.Errorf("the Cognito provider %q: %w", provider.Name, err)
		}
	}
	return checkScopes(access, slices.AppendSeq(slices.Clone(access.Scopes), maps.Keys(access.Implies)))
}

func isSecureURL(text string) bool {
	parsed, err := url.Parse(text)
	return err == nil && parsed.Host != "" && (parsed.Scheme == "https" || netutil.IsLoopback(parsed.Host))
}

func checkProvider(provider declaration.IdentityProvider, allowsSignUp bool) error {
	switch {
	case provider.ClientID == "" || !env.IsValidName(provider.ClientSecret):
		return errors.New(`it needs a ClientID, and the name of a secret, such as "IDP_SECRET", as its ClientSecret`)
	case provider.Name == declaration.GoogleName && provider.Issuer != "":
		return errors.New("declare Google in Cognito.Google")
	case provider.Name == declaration.GoogleName && provider.Domain == "" && !allowsSignUp:
		return errors.New("anyone with a Google account could sign in; set its Domain, or set SelfSignUp if that is intended")
	case provider.Name != declaration.GoogleName && !strings.HasPrefix(provider.Issuer, "https://"):
		return errors.New(`its Issuer must be an https URL, such as "https://login.example.com"`)
	case len(provider.Name) < 3 || len(provider.Name) > 32 || strings.ContainsAny(provider.Name, " _"):
		return errors.New(`its Name must be 3 to 32 characters without spaces or "_"`)
	}
	return nil
}
