package orielcdk

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/oriel/oriel/pkg/internal/build"
	"github.com/oriel/oriel/pkg/internal/check/deployment"
	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/egress/proxy"
	"github.com/oriel/oriel/pkg/internal/testutil"
	notes "github.com/oriel/oriel/pkg/orielcdk/testdata/notes/functions/app"
)

// notesBuild is testdata/notes, built for the local platform.
var notesBuild = sync.OnceValue(func() *build.Output {
	return must(build.Run(context.Background(), build.Options{Root: "testdata/notes", OutputDir: filepath.Join(sharedTempDir, "build")}))
})

// synthesizeNotes returns the path of the template that deploys the app with an access mode.
func synthesizeNotes(access, flag string, props Props) string {
	props.Environment = map[string]string{notes.AccessVariable: access}
	props.Secrets = map[string]string{"API_KEY": secretARN(globalRegion)}
	props.RateLimits.PerIP = 150
	app := must(notesBuild().DeclarationWith(context.Background(), []string{notes.AccessVariable + "=" + access}))
	path, _ := synthesizeTemplate(newCDKApp("notes-"+access, flag), app, props, notesBuild())
	return path
}

func synthesizeTemplate(cdk awscdk.App, app *declaration.App, props Props, buildOutput artifacts) (path string, stack *Stack) {
	props.StackProps.Env = newEnvironment(globalRegion)
	stack = must(newStack(cdk, "App", app, props, func(string) (artifacts, error) { return buildOutput, nil }))
	return *cdk.Synth(nil).GetStackByName(new("App")).TemplateFullPath(), stack
}

// fullTemplate uses Cognito, jobs and a secret, in isolated subnets.
var fullTemplate = sync.OnceValue(func() string { return synthesizeNotes("cognito", "", Props{}) })

func TestTemplatePassesDeploymentChecks(t *testing.T) {
	testutil.SkipIfShort(t)
	// The CDK is not safe for concurrent use, so synthesis precedes t.Parallel.
	paths := map[string]string{"Cognito, isolated": fullTemplate(), "bearer, no VPC": synthesizeNotes("bearer", "", Props{Egress: EgressProcess})}
	t.Parallel()
	for name, path := range paths {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, err := deployTemplate(t, readTemplate(path))
			testutil.NoError(t, err)
			target := c.newTarget()
			target.Flood = true
			target.Calls = append(target.Calls, deployment.Call{Tool: "export"})
			var report strings.Builder
			if err := deployment.Report(t.Context(), &report, c.listChecks(target)); err != nil {
				t.Fatalf("%v\n%s", err, &report)
			}
			// The emulator buffers streams, so only the streaming check is skipped.
			assertEqual(t, "skipped checks", strings.Count(report.String(), "\n--"), 1)
			for _, call := range []string{
				"Resources s3:GetObject", "Tools s3:GetObject", "Tools s3:PutObject", "Tools s3:ListBucket",
				"Tools secretsmanager:GetSecretValue", "Worker s3:PutObject", "Worker secretsmanager:GetSecretValue",
				"Tools dynamodb:PutItem", "Tools dynamodb:Query", "Tools dynamodb:DeleteItem", "Resources dynamodb:GetItem",
			} {
				assertEqual(t, "IAM evaluated "+call, c.calls[call], true)
			}
			for _, call := range []string{"Tools lambda:InvokeFunction", "Worker lambda:InvokeFunction", "Resources lambda:InvokeFunction"} {
				assertEqual(t, "IAM evaluated "+call, c.calls[call], c.hasProxy())
			}
			t.Logf("%s%s", &report, strings.Join(slices.Sorted(maps.Keys(c.calls)), "\n"))
		})
	}
}

// newTarget returns a target with credentials for the template's access mode.
func (c *fakeCloud) newTarget() deployment.Target {
	target := deployment.Target{URL: c.url, OriginURL: c.originURL, Calls: []deployment.Call{
		{Tool: "oriel_state", Arguments: jsontext.Value(`{"key":"a"}`)},
		{Tool: "oriel_state", Arguments: jsontext.Value(`{"key":"a","state":1}`)},
		{Tool: "oriel_live", Arguments: jsontext.Value(`{"tool":"address"}`)},
	}}
	client := c.findByPath("Users/Hosts")
	if client == nil {
		target.Token = fakeSecretValue(c.output("BearerSecret"))
		return target
	}
	claims := map[string]any{
		"sub": "ada", "aud": c.url, "client_id": client.ref(), "token_use": "access", "scope": strings.Join(toStrings(client.get("AllowedOAuthScopes")), " "),
	}
	target.Token = c.pool.Sign(claims)
	claims["exp"] = 1
	target.ExpiredToken = c.pool.Sign(claims)
	return target
}

// listChecks returns the checks specific to the notes app, followed by the standard deployment checks.
func (c *fakeCloud) listChecks(target deployment.Target) []deployment.Check {
	expectResult := func(tool, text string) func(context.Context) error {
		return func(ctx context.Context) error {
			actual, err := target.Call(ctx, deployment.Call{Tool: tool})
			return errors.Join(err, checkContains(actual, text))
		}
	}
	return slices.Concat([]deployment.Check{
		{Name: "a tool receives the client IP", Run: expectResult("address", "127.0.0.1")},
		{Name: "a tool reads a packaged file", Run: expectResult("read_file", "packaged")},
		{Name: "a tool reads a secret", Run: expectResult("read_secret", secretValue)},
		{Name: "handlers reach their hostnames through the proxy", Run: func(ctx context.Context) error { return c.checkProxy(ctx, target) }},
		{Name: "the worker runs a job", Run: func(ctx context.Context) error { return c.checkJob(ctx, target) }},
		{Name: "a host can register", Run: c.checkRegistration},
		{Name: "CORS preflights reach the app", Run: c.checkPreflights},
		{Name: "a route writes an item that a resource and a tool read", Run: func(ctx context.Context) error { return checkRouteAndCollection(ctx, target) }},
		{Name: "a file is uploaded, published and downloaded", Run: func(ctx context.Context) error { return checkFiles(ctx, target) }},
		{Name: "an elicitation survives a restart", Run: func(ctx context.Context) error { return c.checkElicitation(ctx, target) }},
		{Name: "the dashboard reads the metrics that are written", Run: c.checkMetrics},
	}, target.Checks(), c.listFinalChecks())
}

func (c *fakeCloud) listFinalChecks() []deployment.Check {
	return []deployment.Check{
		{Name: "each schedule invokes its functions", Run: c.runSchedules},
		{Name: "every AWS call was allowed", Run: c.checkCalls},
	}
}

func checkContains(actual any, expected string) error {
	if !strings.Contains(fmt.Sprint(actual), expected) {
		return fmt.Errorf("expected %q in %.300v", expected, actual)
	}
	return nil
}

func (c *fakeCloud) hasProxy() bool { return c.findByPath("ToolsProxy") != nil }

// checkProxy also acts as code that skips oriel.HTTPClient, and asks a group's proxy for another group's hostname.
func (c *fakeCloud) checkProxy(ctx context.Context, target deployment.Target) error {
	if !c.hasProxy() {
		return nil // a direct request would leave loopback
	}
	text, callErr := target.Call(ctx, deployment.Call{Tool: "fetch"})
	contents, readErr := target.Request(ctx, "resources/read", map[string]any{"uri": "notes://remote"})
	transport := proxy.Transport{Invoke: func(ctx context.Context, payload []byte, _ bool) (io.ReadCloser, error) {
		return c.functions[c.findByPath("ResourcesProxy")].Invoke(ctx, payload)
	}}
	_, deniedErr := transport.RoundTrip(must(http.NewRequestWithContext(ctx, http.MethodGet, "https://"+notes.ToolHostname, nil))) //nolint:bodyclose // it must fail
	return errors.Join(callErr, checkContains(text, "response of "+notes.ToolHostname), readErr, checkContains(contents, "response of "+notes.ResourceHostname),
		checkContains(deniedErr, "the egress proxy rejected "+notes.ToolHostname))
}

func (c *fakeCloud) checkJob(ctx context.Context, target deployment.Target) error {
	task, err := target.Request(ctx, "tools/call", map[string]any{"name": "export"})
	if err != nil {
		return err
	}
	c.events.Wait()
	result, err := target.Request(ctx, "tasks/get", map[string]any{"taskId": task["taskId"]})
	return errors.Join(err, checkContains(result, secretValue))
}

func (c *fakeCloud) checkElicitation(ctx context.Context, target deployment.Target) error {
	elicitation, err := target.Request(ctx, "tools/call", map[string]any{"name": "elicit_name"})
	if err != nil {
		return err
	}
	c.functions[c.findByPath("Tools")].stop()
	result, err := target.Request(ctx, "tools/call", map[string]any{
		"name": "elicit_name", "requestState": elicitation["requestState"], "inputResponses": jsontext.Value(`{"name":{"action":"accept","content":{"name":"Ada"}}}`),
	})
	return errors.Join(err, checkContains(result, "Hello, Ada"))
}

func (c *fakeCloud) checkPreflights(ctx context.Context) error {
	root := strings.TrimSuffix(c.url, "/mcp")
	for _, path := range []string{"/mcp", "/.well-known/oauth-protected-resource/mcp", "/oauth/register"} {
		request := must(http.NewRequestWithContext(ctx, http.MethodOptions, root+path, nil))
		request.Header.Set("Origin", root)
		request.Header.Set("Access-Control-Request-Method", http.MethodPost)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		_ = response.Body.Close()
		if response.StatusCode != http.StatusNoContent {
			return fmt.Errorf("OPTIONS %s returned %s, expected 204", path, response.Status)
		}
	}
	return nil
}

func (c *fakeCloud) checkMetrics(context.Context) error {
	for line := range strings.Lines(c.functions[c.findByPath("Tools")].stop()) {
		var entry map[string]any
		if json.Unmarshal([]byte(line), &entry) != nil || entry["Tool"] == nil {
			continue
		}
		dashboard := c.findByPath("Dashboard").getString("DashboardBody")
		directive := getPath(entry, "_aws.CloudWatchMetrics")
		errs := []error{checkContains(directive, "Namespace")}
		for _, dimension := range toList(getPath(directive, "Dimensions")) {
			for _, metric := range toList(getPath(directive, "Metrics")) {
				errs = append(errs, checkContains(dashboard, fmt.Sprintf(`{\"%s\",%s} MetricName=\"%s\"`, getPath(directive, "Namespace"), toStrings(dimension)[0], getPath(metric, "Name"))))
			}
		}
		return errors.Join(errs...)
	}
	return errors.New("no call of a tool was logged")
}

// checkRegistration follows a strict host's OAuth discovery, although the user pool's own metadata omits PKCE
// and registration.
func (c *fakeCloud) checkRegistration(ctx context.Context) error {
	client := c.findByPath("Users/Hosts")
	root := strings.TrimSuffix(c.url, "/mcp")
	fetchJSON := func(method, url string, body io.Reader) (document map[string]any) {
		response, err := http.DefaultClient.Do(must(http.NewRequestWithContext(ctx, method, url, body)))
		if err != nil {
			return nil
		}
		defer response.Body.Close()
		_ = json.UnmarshalRead(response.Body, &document) // invalid JSON fails the checks below
		return document
	}
	resource := fetchJSON(http.MethodGet, root+"/.well-known/oauth-protected-resource/mcp", nil)
	if client == nil {
		return checkContains(resource, "not_found")
	}
	server := fetchJSON(http.MethodGet, root+"/.well-known/oauth-authorization-server", nil)
	request := string(protocol.MustMarshal(map[string]any{"redirect_uris": toStrings(client.get("CallbackURLs"))[:1]}))
	errs := []error{
		checkContains(resource["authorization_servers"], root),
		checkContains(server["code_challenge_methods_supported"], "S256"),
		checkContains(server["token_endpoint"], c.pool.URL),
		checkContains(server["registration_endpoint"], root+"/oauth/register"),
		checkContains(fetchJSON(http.MethodPost, root+"/oauth/register", strings.NewReader(request))["client_id"], client.ref()),
	}
	// Cognito rejects a request for any scope that the client does not allow.
	allowedScopes := toStrings(client.get("AllowedOAuthScopes"))
	for _, scope := range slices.Concat(toStrings(resource["scopes_supported"]), toStrings(server["scopes_supported"])) {
		if !slices.Contains(allowedScopes, scope) {
			errs = append(errs, fmt.Errorf("the metadata advertises scope %s, but the client allows %s", scope, allowedScopes))
		}
	}
	return errors.Join(errs...)
}
