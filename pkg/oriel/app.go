// Package oriel declares an MCP App: tools, the views that show their results,
// resources and prompts. Schemas, validation, the views' TypeScript types and
// the deployment all derive from this one declaration.
//
// An invalid definition panics at start-up, with the cause and the remedy.
package oriel

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/server/jobs"
)

// App is an MCP server. It is an [http.Handler]: tests, the local stack and
// Lambda all serve the same one. Define everything before the first request.
type App struct{ handle }

// handle is an alias so that the embedded field is unexported.
type handle = server.Handle

// Options describe an app as a whole.
type Options struct {
	// Name identifies the app to hosts and in its views' URIs. Required.
	Name string
	// Title is the display name.
	Title string
	// Icons identify the app in hosts.
	Icons []Icon
	// Version defaults to "0.0.0".
	Version string
	// Instructions describe to the model how to use the tools together.
	Instructions string
	// Access is the authentication policy: [Public], [OAuth], [Cognito] or [Bearer]. Without it the app
	// runs locally but cannot be deployed.
	Access Access
	// Origins are the browser origins, besides the app's own, that CORS allows. Hosts call from their
	// servers and need none.
	Origins []string
	// OpenAIVerificationToken is the token with which ChatGPT's directory verifies the app's domain.
	// It is served to anyone at /.well-known/openai-apps-challenge.
	OpenAIVerificationToken string
	// PageSize is the maximum number of entries in a page of a list. It defaults to 1,000, because some
	// hosts read only the first page.
	PageSize int
	// MaxJobsPerCaller is the number of jobs that one user, or without sign-in one IP address, may have running
	// or waiting. A further call fails with an error that says so. The default is 5.
	MaxJobsPerCaller int
	// ReportViewErrors makes views report uncaught errors and CSP violations to the app's log and metrics.
	ReportViewErrors bool
}

// New returns an empty app.
func New(options Options) *App {
	subject := fmt.Sprintf("app %q", options.Name)
	must(subject, checkName("Name", options.Name))
	must(subject, checkOrigins("Origins", options.Origins))
	must(subject, checkIcons(options.Icons))
	must(subject, checkNotNegative("MaxJobsPerCaller", options.MaxJobsPerCaller))
	must(subject, checkNotNegative("PageSize", options.PageSize))
	serverOptions := server.Options{
		Name: options.Name, Title: options.Title, Version: cmp.Or(options.Version, "0.0.0"),
		Instructions: options.Instructions, Origins: options.Origins, PageSize: cmp.Or(options.PageSize, 1000),
		VerificationToken: strings.TrimSpace(options.OpenAIVerificationToken), Icons: withIcons(nil, options.Icons).Get("icons"),
		MaxJobsPerCaller: cmp.Or(options.MaxJobsPerCaller, jobs.DefaultMaxPerCaller), ReportsViewErrors: options.ReportViewErrors,
	}
	if options.Access != nil {
		serverOptions.Access = options.Access.declare()
		must(subject, checkAccess(serverOptions.Access))
	}
	return &App{server.NewHandle(server.New(serverOptions))}
}

// ServeHTTP serves MCP's Streamable HTTP transport, and OAuth discovery under /.well-known.
func (a *App) ServeHTTP(w http.ResponseWriter, r *http.Request) { server.Of(a).Serve(w, r, "") }
