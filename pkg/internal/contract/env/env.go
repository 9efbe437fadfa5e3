// Package env names the environment variables and command-line arguments that
// a deployment and the local stack pass to a function.
package env

import (
	"regexp"
	"sync"
)

// Environment variables. All are optional.
//
//nolint:gosec // names of variables, not their values
const (
	ViewsBucket = "ORIEL_VIEWS_BUCKET"
	JobsBucket  = "ORIEL_JOBS_BUCKET"
	FilesBucket = "ORIEL_FILES_BUCKET"
	// Table is the name of the app's DynamoDB table.
	Table = "ORIEL_TABLE"
	// DataDirectory contains the embedded database of an app that has no Table.
	DataDirectory = "ORIEL_DATA_DIR"
	// LocalS3 is the URL of a fake S3 for the views and jobs buckets. Unlike the SDK's variables, it does
	// not affect the app's own AWS clients.
	LocalS3 = "ORIEL_LOCAL_S3"
	// LocalFilesBucket overrides FilesBucket with the URL of a bucket on loopback, credentials included.
	LocalFilesBucket = "ORIEL_LOCAL_FILES_BUCKET"
	// StubServers lists stub servers for external hosts, as space-separated HOST=URL entries. It applies
	// only if LocalS3 is set.
	StubServers = "ORIEL_STAND_INS"
	// ViewTTL is how long an instance caches a view before revalidating it, such as "5m".
	ViewTTL = "ORIEL_VIEW_TTL"
	// OriginSecret, if set, is required in route.OriginSecretHeader.
	OriginSecret = "ORIEL_ORIGIN_SECRET"
	// Stream is "1" where the gateway streams the routes marked Streamed.
	Stream = "ORIEL_STREAM"
	// Metrics is the CloudWatch namespace for metrics on each log line.
	Metrics = "ORIEL_METRICS"
	// Dev is "1" under "oriel dev": every URI of a view reads its newest build.
	Dev = "ORIEL_DEV"
	// Group replaces the group that main passes to oriellambda.Start, where functions share an executable.
	// It applies only if LocalS3 is set.
	Group = "ORIEL_GROUP"
	// Role is RoleWorker or RoleKeys in a function that serves no requests.
	Role = "ORIEL_ROLE"

	// SealKey is the secret that encrypts elicitation state.
	SealKey = "ORIEL_SEAL_KEY"
	// BearerSecret is the token that the bearer access mode accepts.
	BearerSecret = "ORIEL_BEARER_SECRET"
	// Issuer and ClientID override the declared values.
	Issuer   = "ORIEL_ISSUER"
	ClientID = "ORIEL_CLIENT_ID"
	// FakeIssuer is "1" where Issuer is the local fake, whose URL changes with each start.
	FakeIssuer = "ORIEL_FAKE_ISSUER"
	// ScopePrefix is the issuer's prefix for each of the app's scopes.
	ScopePrefix = "ORIEL_SCOPE_PREFIX"
	// SyncedJWKS is "1" where the issuer's documents are read from KeysObject.
	SyncedJWKS = "ORIEL_MIRRORED_KEYS"
	// SecretPrefix followed by a secret's name is the variable that contains its ARN.
	SecretPrefix = "ORIEL_SECRET_"
)

// Environment variables of the egress proxy and its callers.
//
//nolint:gosec // names of variables, not their values
const (
	// EgressProxy is the URL that invokes the function's egress proxy. Without it, requests are sent directly.
	// In the environment of "oriel dev", the value "off" disables the proxy.
	EgressProxy = "ORIEL_EGRESS_PROXY"
	// ProxyHostnames is the proxy's allowlist, separated by spaces.
	ProxyHostnames = "ORIEL_PROXY_HOSTNAMES"
	// ProxySecrets lists the ARNs of the secrets that the proxy's callers may read, separated by spaces.
	ProxySecrets = "ORIEL_PROXY_SECRETS"
)

// Environment variables of an app with connections.
const (
	// ConnectionKey is the secret that encrypts users' OAuth tokens.
	ConnectionKey = "ORIEL_CONNECTION_KEY"
	// ConnectionPort is the loopback port of the connection pages over stdio. By default any free port is used.
	ConnectionPort = "ORIEL_CONNECTION_PORT"
	// ConnectionTokens lists access tokens for every user, as space-separated NAME=TOKEN entries. It
	// applies only if LocalS3 is set.
	ConnectionTokens = "ORIEL_CONNECTION_TOKENS"
)

// Values of Role.
const (
	// RoleWorker makes the tools package run jobs, started by S3 events under StartPrefix.
	RoleWorker = "worker"
	// RoleKeys makes the lifecycle package copy the issuer's documents to KeysObject on any event.
	RoleKeys = "keys"
)

// Subcommands of a function's executable.
const (
	// Describe writes the app's declaration to the file in the next argument.
	Describe = "describe"
	// WriteFiles builds the app's files into the directory in the next argument.
	WriteFiles = "files"
	// Stdio serves over standard input and output, with views from the directory in the next argument.
	Stdio = "stdio"
)

var compileNamePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-zA-Z]\w+$`) })

// IsValidName reports whether Lambda accepts name for an environment variable.
func IsValidName(name string) bool { return compileNamePattern().MatchString(name) }
