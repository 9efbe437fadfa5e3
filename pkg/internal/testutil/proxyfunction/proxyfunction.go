// Package proxyfunction runs the egress proxy's executable behind Lambda's Invoke API, on loopback.
// The local stack runs the same handler in its own process, where it cannot be killed or measured.
package proxyfunction

import (
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/devstack/fakelambda"
	"github.com/oriel/oriel/pkg/internal/server/egress/proxy"
)

// Function is a running proxy.
type Function struct {
	// Variable is the environment entry that sends an app's requests through the proxy.
	Variable string
	Pool     *fakelambda.Pool
	// Server serves the Invoke API.
	Server *httptest.Server
}

// Start starts a proxy that allows only hostname, and sends its requests to the loopback server at stubURL.
func Start(executable, hostname, stubURL string) *Function {
	pool := fakelambda.NewPool()
	pool.Update(fakelambda.Function{
		Name: "proxy", Command: []string{executable}, Timeout: time.Minute,
		Env: []string{env.ProxyHostnames + "=" + hostname, env.StubServers + "=" + hostname + "=" + stubURL},
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fakelambda.ServeInvocation(w, r, pool.Invoke) }))
	return &Function{env.EgressProxy + "=" + server.URL + proxy.FormatInvokePath("proxy"), pool, server}
}

// Close stops the proxy's processes and its server.
func (f *Function) Close() {
	f.Pool.Close()
	f.Server.Close()
}
