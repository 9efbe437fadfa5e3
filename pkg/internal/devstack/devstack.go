// Package devstack runs a build on loopback the way AWS would: the edge, the
// gateway, real bootstraps behind a Runtime API, S3, and an OIDC issuer.
package devstack

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/oriel/oriel/pkg/internal/build"
	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/devstack/fakeedge"
	"github.com/oriel/oriel/pkg/internal/devstack/fakegateway"
	"github.com/oriel/oriel/pkg/internal/devstack/fakelambda"
	"github.com/oriel/oriel/pkg/internal/devstack/fakeoidc"
	"github.com/oriel/oriel/pkg/internal/devstack/fakes3"
	"github.com/oriel/oriel/pkg/internal/server/files/locals3"
	"github.com/oriel/oriel/pkg/internal/server/jobs"
	"github.com/oriel/oriel/pkg/internal/util/netutil"
)

// The buckets of the fake S3.
const (
	ViewsBucket = "views"
	JobsBucket  = "jobs"
)

// Options configure a stack.
type Options struct {
	// Port is zero for any free port.
	Port int
	// Env is added to the functions' environment, and overrides the stack's own.
	Env []string
	// Output returns the writer for one process of a function. Nil discards the output.
	Output func(function string) io.Writer
	// ThrottleLoopback applies the rate limits to loopback clients too.
	ThrottleLoopback bool
	// MaxJobs is the number of jobs that run at once. The default is a deployed stack's.
	MaxJobs int
	// RealIssuer uses the issuer that the app declares instead of the fake.
	RealIssuer bool
	// DataDirectory is an existing directory in which stored data outlives the stack. If it is empty, nothing does.
	DataDirectory string
}

// Stack is a running stack.
type Stack struct {
	// Origin is the stack's address, and Endpoint its MCP URL.
	Origin, Endpoint string
	// Edge serves MCP, OAuth discovery and HTTP routes, without validating the Host header.
	Edge   *fakeedge.Edge
	S3     *fakes3.Server
	Issuer *fakeoidc.Issuer

	options      Options
	env          []string
	bearerSecret string
	server       *http.Server
	pools        map[string]*fakelambda.Pool
	app          atomic.Pointer[declaration.App]
	page         atomic.Pointer[http.Handler]
	viewHistory  viewHistory
	closed       context.Context
	close        context.CancelFunc
	workers      sync.WaitGroup
	workerSlots  chan struct{}
	proxies      egressProxies
	filesBucket  *locals3.Server
	// temporaryDirectory replaces an empty Options.DataDirectory.
	temporaryDirectory string
	jobsLock           *flock.Flock
}

// Start starts a stack. It has no functions until Deploy.
func Start(options Options) (*Stack, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(options.Port)))
	if err != nil {
		return nil, err
	}
	s := &Stack{
		Origin: "http://" + listener.Addr().String(), options: options,
		workerSlots:  make(chan struct{}, cmp.Or(options.MaxJobs, jobs.DefaultConcurrency)),
		bearerSecret: cmp.Or(os.Getenv(env.BearerSecret), rand.Text()),
		pools:        map[string]*fakelambda.Pool{env.RoleWorker: fakelambda.NewPool()},
	}
	s.S3, err = fakes3.Start(ViewsBucket, JobsBucket)
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	dataVariables, err := s.openData()
	if err == nil {
		err = s.startEgressProxies()
	}
	if err != nil {
		s.S3.Close()
		return nil, errors.Join(err, listener.Close())
	}
	s.closed, s.close = context.WithCancel(context.Background())
	s.S3.Observe(s.notifyWorker)
	s.Endpoint = s.Origin + route.Endpoint
	s.Issuer = fakeoidc.Start(fakeoidc.Options{})

	originSecret := rand.Text()
	s.env = append(append(os.Environ(), dataVariables...),
		env.LocalS3+"="+s.S3.URL, env.ViewsBucket+"="+ViewsBucket, env.JobsBucket+"="+JobsBucket, env.Stream+"=1",
		env.OriginSecret+"="+originSecret, env.Table+"=", env.BearerSecret+"="+s.bearerSecret)
	if !options.RealIssuer {
		s.env = append(s.env, env.Issuer+"="+s.Issuer.URL, env.FakeIssuer+"=1")
	}
	for _, function := range route.Functions() {
		s.pools[string(function.Group)] = fakelambda.NewPool()
	}
	var integrations []fakegateway.Integration
	for _, r := range append(route.Routes(), route.HTTPRoute()) {
		integrations = append(integrations, fakegateway.Integration{Route: r, Invoker: s.pools[string(r.Group)]})
	}
	s.Edge = fakeedge.New(fakegateway.New(integrations), fakeedge.Options{OriginSecret: originSecret, ThrottleLoopback: options.ThrottleLoopback, App: s.App})
	s.server = netutil.Serve(listener, http.HandlerFunc(s.serve))
	return s, nil
}

// Deploy uploads a build's views, and then sends new requests to its functions.
func (s *Stack) Deploy(output *build.Output) error {
	if err := s.uploadViews(output); err != nil {
		return err
	}
	s.app.Store(output.App)
	updatePool := func(name string, group route.Group, timeout time.Duration, extraEnv ...string) {
		function := fakelambda.Function{
			Name: name, Command: []string{output.Executable(group)}, Dir: output.FunctionDir(group), Timeout: timeout,
			Env: slices.Concat(s.env, []string{s.proxies.formatVariable(group)}, output.FunctionEnv(group), extraEnv, s.options.Env),
		}
		if s.options.Output != nil {
			function.Output = func() io.Writer { return s.options.Output(name) }
		}
		s.pools[name].Update(function)
	}
	for _, function := range route.Functions() {
		updatePool(string(function.Group), function.Group, function.Timeout)
	}
	updatePool(env.RoleWorker, route.Tools, route.WorkerTimeout, env.Role+"="+env.RoleWorker)
	return nil
}

// App returns the declaration of what is deployed.
func (s *Stack) App() *declaration.App { return s.app.Load() }

// Instances lists the processes of a function, or of env.RoleWorker.
func (s *Stack) Instances(function string) []*fakelambda.Instance {
	return s.pools[function].Instances()
}

// NewAuthHeader returns the headers that authenticate user with every scope. They are empty for a public app.
func (s *Stack) NewAuthHeader(user string) http.Header {
	switch app := s.App(); {
	case app.Access.Mode == declaration.Bearer:
		return http.Header{"Authorization": {"Bearer " + s.bearerSecret}}
	case app.Access.UsesIssuer():
		return http.Header{"Authorization": {"Bearer " + s.Issuer.Token(user, s.Endpoint, app.Scopes()...)}}
	}
	return http.Header{}
}

// Mount serves page at every path that is not the edge's.
func (s *Stack) Mount(page http.Handler) { s.page.Store(&page) }

func (s *Stack) serve(w http.ResponseWriter, r *http.Request) {
	switch page := s.page.Load(); {
	case !netutil.IsLoopback(r.Host): // prevents DNS rebinding
		http.Error(w, `This server answers only to localhost. To reach it from outside, use "oriel dev --tunnel".`, http.StatusForbidden)
	case page == nil || s.Edge.IsAppURL(r.URL):
		s.Edge.ServeHTTP(w, r)
	default:
		(*page).ServeHTTP(w, r)
	}
}

// Close stops everything, and returns once every process has exited.
func (s *Stack) Close() {
	s.close()
	_ = s.server.Close() // a close error is not actionable
	for _, pool := range s.pools {
		pool.Close()
	}
	s.S3.Close()
	s.proxies.close()
	s.workers.Wait()
	s.Issuer.Close()
	s.filesBucket.Close()
	s.closeData()
}
