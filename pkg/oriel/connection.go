package oriel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/server/connection"
)

// Connection describes a service at which handlers act as the user, with that user's own OAuth token.
// Register https://HOST/oriel/connections/NAME/callback at the service as the redirect URI.
//
// The hostname of AuthURL selects the documented behavior of GitHub, Google, Slack or Atlassian.
type Connection struct {
	// Name is part of the redirect URI and of the stored tokens' keys. Required.
	Name string
	// Title is the service's display name. It defaults to Name.
	Title string
	// AuthURL and TokenURL are the authorization and token endpoints. Required.
	AuthURL, TokenURL string
	// RevokeURL is an RFC 7009 endpoint that Disconnect calls. It is already known for GitHub, Google and Slack.
	RevokeURL string
	// ClientID identifies the app's OAuth client. Required.
	ClientID string
	// ClientSecret is the name of the secret that contains the client's secret, as for [Secret].
	// It is empty for a public client.
	ClientSecret string
	// SecretInBody sends the client's credentials as form fields, for a service without HTTP Basic authentication.
	SecretInBody bool
	// Scopes are requested from each user. After one is added, users are asked to connect again.
	Scopes []string
	// AuthParams are additional parameters of the authorization request.
	AuthParams map[string]string
	// Hosts are the only hostnames that receive the user's token, written as in [Tool.Egress]. Required.
	Hosts []string
}

// ErrNotConnected matches the error for a user who has not connected, or whose authorization has ended.
// If a handler returns or wraps that error, Oriel asks the user to connect.
var ErrNotConnected = connection.ErrNotConnected

// Accounts are the users' accounts at one service. Each method uses the account of the
// user in its context, whose handler must list the connection's name in its Connections.
type Accounts struct {
	newHTTPClient func(context.Context) (*http.Client, error)
	disconnect    func(context.Context, struct{}) (string, error)
}

// connectionHandlers are the handlers of a connection's tools.
type connectionHandlers struct{ service *connection.Service }

// AddConnection adds a connection, and the tools connect_NAME and disconnect_NAME. Call it before adding
// the handlers that use it.
func (a *App) AddConnection(definition Connection) *Accounts {
	subject := fmt.Sprintf("connection %q", definition.Name)
	s := server.Of(a)
	must(subject, checkConnection(s, &definition))
	definition.Title = cmp.Or(definition.Title, definition.Name)
	service, err := connection.NewService(connection.Definition(definition))
	must(subject, err)
	must(subject, s.AddConnection(service))

	handlers := connectionHandlers{service}
	a.AddTool(Tool{
		Name: protocol.ConnectToolPrefix + service.Name, Title: "Connect " + service.Title, Additive: true, Idempotent: true,
		Description: fmt.Sprintf("Connects the user's %s account. Without a code, it returns the link at which the user gets one.", service.Title),
		Connections: []string{service.Name},
	}, handlers.handleConnect)
	a.AddTool(Tool{
		Name: "disconnect_" + service.Name, Title: "Disconnect " + service.Title, Idempotent: true,
		Description: fmt.Sprintf("Ends this app's access to the user's %s account. Call it only when the user asks.", service.Title),
		Connections: []string{service.Name},
	}, handlers.handleDisconnect)
	return &Accounts{newHTTPClient: handlers.newHTTPClient, disconnect: handlers.handleDisconnect}
}

func checkConnection(s *server.Server, c *Connection) error {
	// Hosts limit a tool's name to 64 characters.
	if !regexp.MustCompile(`^[\w-]{1,48}$`).MatchString(c.Name) {
		return errors.New(`its Name must be 1 to 48 letters, digits, "_" or "-", such as "github"`)
	}
	// The message omits the value, since it may be the secret itself.
	if c.ClientSecret != "" && !regexp.MustCompile(`^[A-Z][A-Z0-9_]+$`).MatchString(c.ClientSecret) {
		return errors.New(`its ClientSecret must be the upper-case name of a secret, such as "GITHUB_CLIENT_SECRET", and not its value`)
	}
	return checkIdentifiesUsers(s.Options().Access)
}

// HTTPClient is like [HTTPClient], and adds the user's token to requests for the connection's Hosts. It
// refreshes the token when it expires, and retries a request once after a 401 response.
//
// If the user is not connected, this error or that of a request matches [ErrNotConnected], and the handler
// must return it. The handler runs again from the start after the user has connected, so call HTTPClient
// before any side effect.
func (a *Accounts) HTTPClient(ctx context.Context) (*http.Client, error) {
	return a.newHTTPClient(ctx)
}

// Disconnect deletes the user's tokens, and revokes them if the service supports that and is reachable.
func (a *Accounts) Disconnect(ctx context.Context) error {
	_, err := a.disconnect(ctx, struct{}{})
	return err
}

func (h connectionHandlers) newHTTPClient(ctx context.Context) (*http.Client, error) {
	return server.NewConnectionHTTPClient(ctx, h.service)
}

type connectInput struct {
	Code string `json:"code,omitempty" maxLength:"100" doc:"The confirmation code, exactly as the user gave it"`
}

func (h connectionHandlers) handleConnect(ctx context.Context, input connectInput) (string, error) {
	account, err := server.OpenCallerAccount(ctx, h.service)
	if err != nil {
		return "", err
	}
	if input.Code == "" {
		_, err = account.GetStatus(ctx)
	} else {
		err = account.Confirm(ctx, input.Code)
	}
	if errors.Is(err, ErrNotConnected) {
		err = server.CallFromContext(ctx).NewNotConnectedError(account)
	}
	return h.service.Title + " is connected.", err
}

func (h connectionHandlers) handleDisconnect(ctx context.Context, _ struct{}) (string, error) {
	account, err := server.OpenCallerAccount(ctx, h.service)
	if err != nil {
		return "", err
	}
	isRevoked, err := account.Disconnect(ctx)
	if !isRevoked {
		return fmt.Sprintf("%s is disconnected. To revoke the authorization too, the user can remove this app in their %[1]s settings.", h.service.Title), err
	}
	return h.service.Title + " is disconnected.", err
}

// grantConnections returns a handler's Egress and Secrets, extended with those of the named connections.
func (a *App) grantConnections(subject string, names, hostnames, secrets []string) (allHostnames, allSecrets []string) {
	for _, name := range names {
		service := server.Of(a).Connection(name)
		if service == nil {
			must(subject, fmt.Errorf("its Connections lists %q, which has not been added; call AddConnection first", name))
		}
		hostnames = slices.Compact(slices.Sorted(slices.Values(slices.Concat(hostnames, service.Hostnames))))
		if service.ClientSecret != "" {
			secrets = append(slices.Clip(secrets), service.ClientSecret)
		}
	}
	return hostnames, secrets
}
