package orielcdk

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/devstack/fakegateway"
	"github.com/oriel/oriel/pkg/internal/util/ctxutil"
	"github.com/oriel/oriel/pkg/internal/util/process"
)

// emulator runs one function of a template under AWS's Runtime Interface Emulator.
type emulator struct {
	function *resource
	// variables are added to the template's.
	variables map[string]string

	// The emulator crashes if two invocations overlap.
	mutex   sync.Mutex
	child   *process.Child
	address string
	log     bytes.Buffer
}

// emulators maps each function built from the project to its emulator.
type emulators map[*resource]*emulator

func newEmulators(t *template, variables func(function *resource) map[string]string) emulators {
	set := emulators{}
	for _, function := range t.findByType("Lambda::Function") {
		if function.getString("Runtime") == "provided.al2023" {
			set[function] = &emulator{function: function, variables: variables(function)}
		}
	}
	return set
}

func (set emulators) stop() {
	for _, e := range set {
		e.stop()
	}
}

// stop kills the emulator and returns its log. The next invocation restarts it.
func (e *emulator) stop() string {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.child != nil {
		e.child.Kill() // the bootstrap exits when its Runtime API closes
		e.child = nil
	}
	return e.log.String()
}

// assetDir returns the directory that the cdk command would upload as key.
func (t *template) assetDir(key string) string {
	return filepath.Join(t.dir, "asset."+strings.TrimSuffix(key, ".zip"))
}

func findFreeAddresses() (string, string) {
	first := must(net.Listen("tcp", "127.0.0.1:0"))
	second := must(net.Listen("tcp", "127.0.0.1:0"))
	defer first.Close()
	defer second.Close()
	return first.Addr().String(), second.Addr().String()
}

var errEmulatorExited = errors.New("the emulator exited before it was listening")

// start retries, because another process can bind a free address before the emulator does.
func (e *emulator) start(ctx context.Context) (err error) {
	for range 5 {
		err = e.startOnce(ctx)
		if !errors.Is(err, errEmulatorExited) {
			break
		}
	}
	return err
}

func (e *emulator) startOnce(ctx context.Context) error {
	dir := e.function.template.assetDir(e.function.getString("Code.S3Key"))
	variables := e.function.environment()
	maps.Copy(variables, e.variables)
	variables["LAMBDA_TASK_ROOT"] = dir
	variables["AWS_LAMBDA_FUNCTION_TIMEOUT"] = e.function.getString("Timeout")

	var runtimeAPI string
	e.address, runtimeAPI = findFreeAddresses()
	command := exec.Command("aws-lambda-rie", "--runtime-interface-emulator-address", e.address,
		"--runtime-api-address", runtimeAPI, filepath.Join(dir, "bootstrap"))
	command.Dir = dir
	command.Stdout = &e.log
	command.Stderr = &e.log
	for name, value := range variables {
		command.Env = append(command.Env, name+"="+value)
	}
	child, err := process.Start(command)
	if err != nil {
		return fmt.Errorf("install conda-forge's aws-lambda-runtime-interface-emulator: %w", err)
	}
	e.child = child
	// The emulator accepts invocations before its Runtime API is listening.
	return errors.Join(e.waitForListener(ctx, runtimeAPI), e.waitForListener(ctx, e.address))
}

func (e *emulator) waitForListener(ctx context.Context, address string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, time.Minute, errors.New("the emulator did not listen at "+address))
	defer cancel()
	return ctxutil.WaitUntil(ctx, func() (bool, error) {
		select {
		case <-e.child.Exited():
			return false, errEmulatorExited
		default:
		}
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil, nil
	})
}

// Invoke implements fakegateway.Invoker.
func (e *emulator) Invoke(ctx context.Context, payload []byte) (io.ReadCloser, error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.child == nil {
		if err := e.start(ctx); err != nil {
			return nil, err
		}
	}
	response, err := http.Post("http://"+e.address+"/2015-03-31/functions/function/invocations", "application/json", bytes.NewReader(payload))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	// The emulator reports a function's error with status 200.
	if response.StatusCode != http.StatusOK || bytes.HasPrefix(body, []byte(`{"error`)) {
		return nil, fmt.Errorf("%s failed with status %d: %s", e.function.name(), response.StatusCode, body)
	}
	return io.NopCloser(bytes.NewReader(body)), err
}

// allowsInvocation reports whether the function's resource policy allows service to invoke it for source.
func (r *resource) allowsInvocation(service, source string) bool {
	for _, permission := range r.template.findByType("Lambda::Permission") {
		if r.template.findByReference(permission.getString("FunctionName")) == r && permission.getString("Action") == "lambda:InvokeFunction" &&
			permission.getString("Principal") == service+".amazonaws.com" && matchesWildcard(permission.getString("SourceArn"), source) {
			return true
		}
	}
	return false
}

var integrationURI = regexp.MustCompile(`^arn:aws:apigateway:([^:]+):lambda:path/[\d-]+/functions/([^/]+)/(response-streaming-)?invocations$`)

// newRESTAPI serves the template's methods.
func (set emulators) newRESTAPI(t *template) http.Handler {
	var integrations []fakegateway.Integration
	for _, method := range t.findByType("ApiGateway::Method") {
		uri := integrationURI.FindStringSubmatch(method.getString("Integration.Uri"))
		function := t.findByReference(uri[2])
		r := route.Route{Method: method.getString("HttpMethod"), Resource: t.getResourcePath(method), Streamed: method.getString("Integration.ResponseTransferMode") == "STREAM"}
		source := fmt.Sprintf("arn:aws:execute-api:%s:%s:%s/%s/%s%s", uri[1], testAccount, method.getString("RestApiId"), t.stage(), r.Method, r.Resource)
		if method.getString("Integration.Type") == "AWS_PROXY" && r.Streamed == (uri[3] != "") && function.allowsInvocation("apigateway", source) {
			integrations = append(integrations, fakegateway.Integration{Route: r, Invoker: set[function]})
		}
	}
	return fakegateway.New(integrations)
}

func (t *template) stage() string { return t.findByType("ApiGateway::Stage")[0].getString("StageName") }

// requireKey rejects requests without an API key of the stage's usage plan.
func (t *template) requireKey(api http.Handler) http.Handler {
	keys := map[string]bool{}
	for _, planKey := range t.findByType("ApiGateway::UsagePlanKey") {
		if t.findByReference(planKey.getString("UsagePlanId")).getString("ApiStages.Stage") == t.stage() {
			keys[t.findByReference(planKey.getString("KeyId")).getString("Value")] = true
		}
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !keys[r.Header.Get("X-Api-Key")] {
			http.Error(w, `{"message":"Forbidden"}`, http.StatusForbidden)
			return
		}
		api.ServeHTTP(w, r)
	})
}
