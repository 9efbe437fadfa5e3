package oriellambda

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/server/auth"
	"github.com/oriel/oriel/pkg/internal/server/storage"
)

// newFunction configures an app from its environment. AWS clients are created on first use.
func newFunction(s *server.Server, group route.Group, getenv func(string) string, log io.Writer) (*function, error) {
	// Lambda puts the role's credentials in the environment. The SDK's config package would load the same
	// ones, with a slower cold start.
	config := aws.Config{
		Region: getenv("AWS_REGION"),
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{
				AccessKeyID: getenv("AWS_ACCESS_KEY_ID"), SecretAccessKey: getenv("AWS_SECRET_ACCESS_KEY"), SessionToken: getenv("AWS_SESSION_TOKEN"),
			}, nil
		}),
	}
	views, jobs := openBuckets(config, getenv)
	f := &function{server: s, group: group, role: getenv(env.Role), views: views}
	runtime := server.Runtime{
		Views: f.views,
		Jobs:  jobs,
		Auth: auth.Settings{
			Issuer: getenv(env.Issuer), ClientID: getenv(env.ClientID),
			ScopePrefix: getenv(env.ScopePrefix), BearerSecret: getenv(env.BearerSecret), HasFakeIssuer: getenv(env.FakeIssuer) == "1",
		},
		OriginSecret: getenv(env.OriginSecret),
		SealKey:      getenv(env.SealKey),
		Dev:          getenv(env.Dev) == "1",
		Log:          logger{out: log, function: f.name(), namespace: getenv(env.Metrics)}.log,
		Logger:       newHandlerLogger(log, f.name(), getenv),
	}
	configureTable(&runtime, config, getenv)
	if getenv(env.SyncedJWKS) == "1" {
		runtime.Auth.SyncedJWKS = f.views
	}
	if err := configureEgress(&runtime, config, getenv); err != nil {
		return nil, err
	}
	if ttl := getenv(env.ViewTTL); ttl != "" {
		var err error
		if runtime.ViewTTL, err = time.ParseDuration(ttl); err != nil {
			return nil, fmt.Errorf(`%s must be a duration such as "5m": %w`, env.ViewTTL, err)
		}
	}
	if err := readPackage(&runtime, getenv("LAMBDA_TASK_ROOT")); err != nil {
		return nil, err
	}
	s.Configure(runtime)
	s.SetFileBucket(findFileBucket(config, getenv))
	return f, nil
}

func newMissingBucket(variable string) storage.Missing {
	return storage.Missing{Err: fmt.Errorf("this function has no bucket; set %s", variable)}
}

// getEndpointOverride returns the endpoint override for service from the SDK's variables, if any.
func getEndpointOverride(getenv func(string) string, service string) string {
	if url := getenv("AWS_ENDPOINT_URL_" + service); url != "" {
		return url
	}
	return getenv("AWS_ENDPOINT_URL")
}

// readPackage loads the view manifest and files from root, which defaults to the executable's
// directory.
func readPackage(runtime *server.Runtime, root string) error {
	directory := layout.FindPackageDirectory(root)
	if directory == "" {
		return nil
	}
	manifest, err := os.ReadFile(filepath.Join(directory, layout.ManifestFile))
	if err != nil {
		return err
	}
	runtime.Files = os.DirFS(filepath.Join(directory, layout.FilesDir))
	return protocol.Unmarshal(manifest, &runtime.Manifest)
}
