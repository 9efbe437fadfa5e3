// Package route maps JSON-RPC methods to functions and paths. The functions, the edge, the local stack
// and the CDK construct all use it.
package route

import (
	"slices"
	"strings"
	"time"
)

// Group identifies a function and the methods that it serves.
type Group string

// The four functions.
const (
	Lifecycle Group = "lifecycle"
	Tools     Group = "tools"
	Resources Group = "resources"
	Prompts   Group = "prompts"
)

// Endpoint is the path that clients call. At the gateway it is also the fallback route, for requests
// whose method the edge could not determine.
const Endpoint = "/mcp"

// Paths that serve OAuth discovery and client registration.
const (
	WellKnownPath = "/.well-known"
	RegisterPath  = "/oauth/register"
)

// Headers that the edge overwrites on every request. A function trusts the last two only if
// OriginSecretHeader is valid.
const (
	OriginSecretHeader = "X-Oriel-Origin-Secret" //nolint:gosec // the header's name, not its value
	PublicHostHeader   = "X-Oriel-Public-Host"
	ClientIPHeader     = "X-Oriel-Client-Ip"
)

// FunctionHeader is the response header that identifies the function.
const FunctionHeader = "X-Oriel-Function"

// BufferedTimeout is API Gateway's integration timeout for a buffered response.
const BufferedTimeout = 29 * time.Second

// WorkerTimeout is Lambda's maximum function timeout.
const WorkerTimeout = 15 * time.Minute

// Function is an entry of the routing table.
type Function struct {
	Group Group
	// Prefixes are the prefixes of the group's method names.
	Prefixes []string
	Timeout  time.Duration
}

// Functions lists the functions in descending order of expected traffic.
func Functions() []Function { return slices.Clip(functions) }

var functions = []Function{
	// Hosts time out near 60 s. Only a streamed response can exceed BufferedTimeout.
	{Tools, []string{"tools/", "tasks/"}, 55 * time.Second},
	{Lifecycle, []string{"initialize", "server/", "ping", "notifications/", "logging/", "subscriptions/"}, BufferedTimeout},
	{Resources, []string{"resources/"}, BufferedTimeout},
	{Prompts, []string{"prompts/", "completion/"}, BufferedTimeout},
}

// GroupOf returns the group that a JSON-RPC method belongs to.
func GroupOf(method string) (Group, bool) {
	for _, function := range functions {
		for _, prefix := range function.Prefixes {
			if strings.HasPrefix(method, prefix) {
				return function.Group, true
			}
		}
	}
	return "", false
}

// Path returns the group's own gateway route.
func (g Group) Path() string { return Endpoint + "/" + string(g) }

// Route is one method and resource of the REST API.
type Route struct {
	Method string
	// Resource is an API Gateway resource path; it may end in {proxy+}.
	Resource string
	Group    Group
	// Streamed routes use response streaming if the gateway supports it. Other routes may respond with an
	// empty body, which a stream cannot have.
	Streamed bool
}

// Routes lists the gateway's routes.
func Routes() []Route {
	routes := []Route{
		{Method: "POST", Resource: Endpoint, Group: Tools},
		{Method: "GET", Resource: WellKnownPath + "/{proxy+}", Group: Lifecycle},
		{Method: "POST", Resource: RegisterPath, Group: Lifecycle},
	}
	// The app responds to CORS preflights, since it has the list of origins.
	for _, public := range slices.Clone(routes) {
		routes = append(routes, Route{Method: "OPTIONS", Resource: public.Resource, Group: Lifecycle})
	}
	for _, function := range functions {
		group := function.Group
		routes = append(routes, Route{Method: "POST", Resource: group.Path(), Group: group, Streamed: group == Tools})
	}
	return routes
}

// IsPublic reports whether path belongs to the app, and so is served through the edge.
func IsPublic(path string) bool {
	return path == Endpoint || path == RegisterPath || strings.HasPrefix(path, Endpoint+"/") || strings.HasPrefix(path, WellKnownPath+"/")
}
