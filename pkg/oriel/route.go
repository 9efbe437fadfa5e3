package oriel

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/server"
)

// Route describes an HTTP endpoint on the app's own domain, such as a webhook or a small page.
type Route struct {
	// Pattern is a method and a path in the syntax of [http.ServeMux], such as
	// "POST /webhooks/{id}". The first segment must be literal. Required.
	Pattern string
	// Public requires no authentication, and the request has no user. Otherwise a caller needs the
	// app's [Access], even if that allows anonymous tool calls.
	Public bool
	// Scopes are the OAuth scopes that a caller needs.
	Scopes []string
	// Egress lists the hostnames that [HTTPClient] may connect to.
	Egress []string
	// Secrets lists the names that the handler passes to [Secret].
	Secrets []string
	// Connections is as for a [Tool]. It needs a user, and so a route that is not Public.
	Connections []string
}

// HandleHTTP adds an HTTP route. The request's context works with [HTTPClient], [Secret], [RequestIn]
// and collections, and its body is exactly the bytes that were sent. The response is buffered. Each body
// is limited to 4 MiB, and the handler to 28 seconds. [Middleware] does not apply.
func (a *App) HandleHTTP(definition Route, handler http.HandlerFunc) {
	subject := fmt.Sprintf("route %q", definition.Pattern)
	must(subject, checkRoute(server.Of(a), definition))
	must(subject, checkHandler(handler == nil))
	definition.Egress, definition.Secrets = a.grantConnections(subject, definition.Connections, definition.Egress, definition.Secrets)
	must(subject, server.Of(a).AddRoute(&server.Route{Route: declaration.Route(definition), Handler: handler}))
}

func checkRoute(s *server.Server, r Route) error {
	if err := route.ValidatePattern(r.Pattern); err != nil {
		return err
	}
	if r.Public && len(r.Scopes)+len(r.Connections) > 0 {
		return errors.New("a Public route has no user, which Scopes and Connections need; remove them or Public")
	}
	return errors.Join(checkPermissions(r.Egress, r.Secrets), checkScopes(s.Options().Access, r.Scopes))
}
