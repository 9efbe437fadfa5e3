package oriel

import (
	"context"
	"fmt"
	"net/http"

	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/server/egress"
)

// HTTPClient returns the running handler's client. It connects only to the hostnames in its Egress,
// over HTTPS, and to no private address except that of a [PrivateService]. It checks each redirect,
// and forwards no credentials or body to another hostname.
func HTTPClient(ctx context.Context) *http.Client {
	if client, isBuild := ctx.Value(buildClientKey{}).(*http.Client); isBuild {
		return client
	}
	call := server.CallFromContext(ctx)
	if call == nil {
		return egress.NewClient("", nil, nil)
	}
	return egress.NewClient(call.Definition.String(), call.Definition.Egress, call.Server.Runtime().Transport)
}

// Secret returns one of the running handler's Secrets, such as an API key. Locally that is the
// environment variable of that name; a deployment fetches it from Secrets
// Manager and caches it for five minutes. If it is not set, the error matches [ErrNotFound].
// From then on, the process replaces the value with "[secret]" in errors, progress
// messages and the default logger's output.
func Secret(ctx context.Context, name string) (value string, err error) {
	call := server.CallFromContext(ctx)
	if call == nil {
		return server.ReadSecret(ctx, nil, name)
	}
	if !call.Definition.AllowsSecret(name) {
		return "", fmt.Errorf("%s may not read the secret %s; to allow it, add %q to its Secrets", &call.Definition, name, name)
	}
	return server.ReadSecret(ctx, call.Server.Runtime().Secret, name)
}
