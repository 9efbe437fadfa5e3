//go:build unix

package dev

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oriel/oriel/pkg/internal/devstack/fakeoidc"
	"github.com/oriel/oriel/pkg/internal/testutil"
)

const (
	// fakeDirVariable names the environment variable with the directory shared with the fake
	// cloudflared.
	fakeDirVariable = "FAKE_CLOUDFLARED_DIR"
	tunnelHostname  = "four-words-for-tests.trycloudflare.com"
)

// runFakeCloudflared logs like cloudflared, and opens no connection. It writes its --url to
// the file "target", and exits with status 1 once the file "fail" exists.
func runFakeCloudflared() {
	dir := os.Getenv(fakeDirVariable)
	if err := os.WriteFile(filepath.Join(dir, "target"), []byte(os.Args[slices.Index(os.Args, "--url")+1]), 0o644); err != nil {
		panic(err)
	}
	fmt.Fprintf(os.Stderr, "INF |  https://%s    |\nINF Registered tunnel connection connIndex=0\n", tunnelHostname)
	for ; ; time.Sleep(20 * time.Millisecond) {
		if _, err := os.Stat(filepath.Join(dir, "fail")); err == nil {
			fmt.Fprintln(os.Stderr, "ERR connection to the edge lost")
			os.Exit(1)
		}
	}
}

// tunnelClient sends requests to cloudflared's loopback target, with the headers that
// cloudflared adds.
type tunnelClient struct {
	t                   *testing.T
	target, host, token string
}

func (c tunnelClient) sendRequest(status int, method, path, body string) string {
	c.t.Helper()
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.target+path, strings.NewReader(body))
	testutil.NoError(c.t, err)
	request.Host = c.host
	request.Header = http.Header{"Content-Type": {"application/json"}, "Cf-Connecting-Ip": {"203.0.113.7"}}
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	response, err := http.DefaultClient.Do(request)
	testutil.NoError(c.t, err)
	defer response.Body.Close()
	responseBody, err := io.ReadAll(response.Body)
	testutil.NoError(c.t, err)
	if response.StatusCode != status {
		c.t.Errorf("%s %s for %s: status %d, expected %d: %.200s", method, path, c.host, response.StatusCode, status, responseBody)
	}
	return response.Header.Get("WWW-Authenticate") + string(responseBody)
}

func (c tunnelClient) sendRPC(status int, method, params string) string {
	c.t.Helper()
	return c.sendRequest(status, "POST", "/mcp", `{"jsonrpc":"2.0","id":1,"method":"`+method+`","params":`+params+`}`)
}

func TestTunnel(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	dev, emulatorURL := p.startDev("--tunnel")
	connector := dev.waitForOutput("Connector")
	if connector != "https://"+tunnelHostname+"/mcp" {
		t.Fatalf("the connector URL is %s", connector)
	}
	dev.waitForOutput("has no sign-in")
	host := tunnelClient{t: t, target: readFile(t, filepath.Join(dev.binDir, "target")), host: tunnelHostname}

	tools := host.sendRPC(200, "tools/list", "{}")
	for _, unlisted := range []string{"other.trycloudflare.com", "localhost"} {
		otherHostClient := tunnelClient{t: t, target: host.target, host: unlisted}
		otherHostClient.sendRPC(403, "tools/list", "{}")
		otherHostClient.sendRequest(403, "GET", "/", "")
	}
	tunnelClient{t: t, target: strings.TrimSuffix(emulatorURL, "/"), host: tunnelHostname}.sendRPC(403, "tools/list", "{}")
	for _, path := range []string{"/", "/_oriel/builds", "/_oriel/config", "/_oriel/mcp", "/mcp/tools", "/mcp/../_oriel/mcp"} {
		host.sendRequest(404, "GET", path, "")
		host.sendRequest(404, "POST", path, "{}")
	}

	// A host caches the first URI that it receives.
	cachedParams := `{"uri":"` + regexp.MustCompile(`ui://cards/card[^"]+`).FindString(tools) + `"}`
	testutil.Contains(t, host.sendRPC(200, "resources/read", cachedParams), "Plain: ")
	p.editFile(viewFile, "Plain", "Fancy")
	dev.waitForOutput("Rebuilt the views")
	testutil.Contains(t, host.sendRPC(200, "resources/read", cachedParams), "Fancy: ")

	// OAuth that is enabled while the tunnel is open also uses the app's own issuer.
	appIssuer := fakeoidc.Start(fakeoidc.Options{})
	otherIssuer := fakeoidc.Start(fakeoidc.Options{})
	defer appIssuer.Close()
	defer otherIssuer.Close()
	p.editFile(appFile, "oriel.Public{}", `oriel.OAuth{Issuer: "`+appIssuer.URL+`"}`)
	testutil.Contains(t, dev.waitForOutput("Sign-in"), appIssuer.URL)
	testutil.Contains(t, host.sendRPC(401, "tools/list", "{}"), `resource_metadata="https://`+tunnelHostname+`/.well-known/`)
	metadata := host.sendRequest(200, "GET", "/.well-known/oauth-protected-resource/mcp", "")
	testutil.Contains(t, metadata, `"authorization_servers":["`+appIssuer.URL+`"]`)
	testutil.Contains(t, metadata, `"resource":"`+connector+`"`)
	host.token = otherIssuer.Token("anyone", connector)
	host.sendRPC(401, "tools/list", "{}")
	host.token = appIssuer.Token("ada", connector)
	testutil.Contains(t, host.sendRPC(200, "tools/call", `{"name":"hello"}`), "Hello ")

	// No Cognito user pool exists locally, and the fake issuer must not replace it on a tunnel.
	p.editFile(appFile, `oriel.OAuth{Issuer: "`+appIssuer.URL+`"}`, "oriel.Cognito{}")
	dev.waitForOutput("signs in with Cognito")

	testutil.NoError(t, os.WriteFile(filepath.Join(dev.binDir, "fail"), nil, 0o644))
	dev.waitForOutput("connection to the edge lost")
	dev.assertExitStatus(1)
}
