package oriel_test

import (
	"context"
	"fmt"
	"io"
	"net/http/httptest"
	"testing"

	"github.com/oriel/oriel/pkg/internal/devstack/fakeoidc"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/server/auth"
	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/internal/testutil/mcptest"
	"github.com/oriel/oriel/pkg/oriel"
)

func TestFileLoadsWhileAppIsDefined(t *testing.T) {
	app := oriel.New(oriel.Options{Name: "test", Access: oriel.Bearer{}})
	load := app.AddFile(oriel.File{Name: "content", Build: func(_ context.Context, w io.Writer) error {
		_, err := io.WriteString(w, "hello")
		return err
	}}, func(data []byte) (string, error) { return string(data), nil })
	content, err := load(t.Context())
	testutil.NoError(t, err)
	app.AddTool(oriel.Tool{Name: "get_content", Description: "A test"}, func(context.Context, struct{}) (string, error) { return content, nil })
	testutil.Equal(t, server.Of(app).Declaration().Files[0].LoadedAtStartup, true)

	server.Of(app).Configure(server.Runtime{Auth: auth.Settings{BearerSecret: "token"}})
	mcptest.Client{T: t, Handler: app}.With("Authorization", "Bearer token").Call("get_content", "{}").HasToolText("hello")
}

func TestMissingSecretIsNotMissingResource(t *testing.T) {
	app := oriel.New(oriel.Options{Name: "test"})
	app.AddResource(oriel.Resource{URI: "rates://today", Name: "rates"}, func(ctx context.Context) (string, error) {
		_, err := oriel.Secret(ctx, "UNSET_KEY")
		return "", fmt.Errorf("rates: %w", err)
	})
	mcptest.Client{T: t, Handler: app}.Read("rates://today").HasError(200, -32603, "secret UNSET_KEY")
}

func TestListedOriginIsNotTokenAudience(t *testing.T) {
	issuer := fakeoidc.Start(fakeoidc.Options{})
	defer issuer.Close()
	app := oriel.New(oriel.Options{
		Name: "test", Origins: []string{"https://partner.example"},
		Access: oriel.OAuth{Issuer: issuer.URL, Audience: "https://app.example/mcp"},
	})
	httpServer := httptest.NewServer(app)
	defer httpServer.Close()
	for hostname, expectedStatus := range map[string]int{"partner.example": 401, "app.example": 200} {
		token := issuer.Sign(map[string]any{"sub": "ada", "aud": "https://" + hostname + "/mcp"})
		client := mcptest.Client{T: t, URL: httpServer.URL + "/mcp"}.With("Authorization", "Bearer "+token)
		request := client.Request("ping", "{}")
		request.Host = hostname
		client.Do(request).HasStatus(expectedStatus)
	}
}
