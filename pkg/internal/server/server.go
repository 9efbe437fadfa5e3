// Package server is the stateless MCP dispatcher. Its entries are untyped: package oriel converts
// typed handlers to them.
package server

import (
	"context"
	"crypto/rand"
	"encoding/json/jsontext"
	"errors"
	"io/fs"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/auth"
	"github.com/oriel/oriel/pkg/internal/server/connection"
	"github.com/oriel/oriel/pkg/internal/server/egress"
	"github.com/oriel/oriel/pkg/internal/server/jobs"
	"github.com/oriel/oriel/pkg/internal/server/schema"
	"github.com/oriel/oriel/pkg/internal/server/storage"
	"github.com/oriel/oriel/pkg/internal/server/table"
	"github.com/oriel/oriel/pkg/internal/server/views"
	"github.com/oriel/oriel/pkg/internal/util/lru"
)

// Options are the app-level settings.
type Options struct {
	Name, Title, Version, Instructions string
	Access                             declaration.Access
	Origins                            []string
	MaxJobsPerCaller                   int
	PageSize                           int
	// Icons is a JSON array, or nil.
	Icons jsontext.Value
	// VerificationToken is served at verificationPath.
	VerificationToken string
	// ReportsViewErrors adds the error reporter to each view that is read.
	ReportsViewErrors bool
}

// Runtime contains the dependencies that the environment provides. With the zero value an app serves
// from one process, without views from directories.
type Runtime struct {
	Views    storage.Reader
	Manifest views.Manifest
	ViewTTL  time.Duration
	Jobs     storage.Bucket
	// Table stores the app's data. If it is nil, see [Server.Table].
	Table table.Table
	// Files contains the packaged files. If it is nil, see [Server.ReadFile].
	Files fs.FS

	Auth         auth.Settings
	OriginSecret string
	SealKey      string
	// ConnectionKey encrypts users' OAuth tokens.
	ConnectionKey string
	// Secret fetches a secret that is not in the environment.
	Secret func(ctx context.Context, arn string) (string, error)
	// Transport sends the requests that a tool's allowlist permits.
	Transport http.RoundTripper

	// Dev disables caching, and resolves every URI of a view to its latest build.
	Dev bool
	// Strict fails a call for a mistake that production ignores. Dev implies it.
	Strict bool
	// Log is called after each request. If it is nil, server errors go to slog.
	Log func(ctx context.Context, record *Record)
	// Logger receives handlers' log lines. The default is slog's.
	Logger *slog.Logger
}

// Server serves one app. It is immutable from the first request on.
type Server struct {
	options    Options
	schemas    schema.Cache
	tools      catalog[*Tool]
	resources  catalog[*Resource]
	templates  catalog[*Template]
	prompts    catalog[*Prompt]
	views      catalog[*View]
	files      catalog[*File]
	extensions catalog[protocol.Member]
	fileUsage  fileUsage
	routes     catalog[*Route]
	// routeMux is nil without routes.
	routeMux   *http.ServeMux
	middleware []Middleware
	// tracer is nil without tracing.
	tracer         Tracer
	isInstrumented bool

	collections     catalog[struct{}]
	connections     catalog[*connection.Service]
	usesTable       bool
	userDataSources map[string]UserDataSource

	runtime          Runtime
	startOnce        sync.Once
	started          atomic.Bool
	authorizer       *auth.Authorizer
	viewCache        *views.Cache
	resultCache      *lru.Cache[cachedResult]
	serverInfo       jsontext.Value
	viewErrorLimiter *rate.Limiter
	// connectionListener is set only over stdio.
	connectionListener *connectionListener
}

// New returns an empty server.
func New(options Options) *Server { return &Server{options: options} }

// Options returns the options passed to New.
func (s *Server) Options() Options { return s.options }

// Schemas returns the schemas derived so far, which entries share.
func (s *Server) Schemas() *schema.Cache { return &s.schemas }

// Configure sets the runtime. Call it before the first request.
func (s *Server) Configure(runtime Runtime) { s.runtime = runtime }

// Runtime starts the server, and returns its runtime with defaults applied.
func (s *Server) Runtime() *Runtime {
	s.startOnce.Do(s.start)
	return &s.runtime
}

// Authorizer returns the app's access policy.
func (s *Server) Authorizer() *auth.Authorizer {
	s.startOnce.Do(s.start)
	return s.authorizer
}

// openJobs returns the app's jobs.
func (s *Server) openJobs() jobs.Store { return jobs.Store{Bucket: s.Runtime().Jobs} }

var errStarted = errors.New("the app is already serving; define everything before the first request")

const resultCacheBytes = 16 << 20

func (s *Server) start() {
	s.started.Store(true)
	runtime := &s.runtime
	if runtime.Views == nil {
		runtime.Views = new(storage.Memory)
	}
	if runtime.ViewTTL == 0 {
		runtime.ViewTTL = views.DefaultTTL
	}
	if runtime.Jobs == nil {
		runtime.Jobs = &storage.Memory{OnPut: func(key string) {
			if id, isStart := strings.CutPrefix(key, layout.StartPrefix); isStart {
				_ = s.RunJob(context.Background(), id) // memory does not fail
			}
		}}
	}
	if runtime.SealKey == "" {
		runtime.SealKey = rand.Text()
	}
	if runtime.Transport == nil {
		runtime.Transport = egress.NewTransport()
	}
	runtime.Auth.Transport = runtime.Transport
	runtime.Auth.ReadSecret = func(ctx context.Context, name string) (string, error) { return ReadSecret(ctx, runtime.Secret, name) }
	if s.tracer != nil {
		runtime.Transport = s.tracer.WrapTransport(runtime.Transport)
	}
	s.viewErrorLimiter = rate.NewLimiter(viewErrorsPerSecond, viewErrorBurst)
	s.authorizer = auth.NewAuthorizer(s.options.Access, s.describeBasics().Scopes(), runtime.Auth)
	s.viewCache = views.NewCache(runtime.Views, runtime.ViewTTL, s.preparePage)
	s.resultCache = lru.New[cachedResult](resultCacheBytes)

	info := protocol.Object{{Name: "name", Value: protocol.Quote(s.options.Name)}, {Name: "version", Value: protocol.Quote(s.options.Version)}}
	if s.options.Title != "" {
		info = info.With("title", protocol.Quote(s.options.Title))
	}
	s.serverInfo = info.Encode()
}
