package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/oriel/oriel/pkg/internal/build"
	"github.com/oriel/oriel/pkg/internal/build/watch"
	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/contract/logrecord"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/devstack"
	"github.com/oriel/oriel/pkg/internal/devstack/tunnel"
	"github.com/oriel/oriel/pkg/internal/emulator"
	"github.com/oriel/oriel/pkg/internal/util/process"
)

// devServer is the local stack, kept up to date with the project's source.
type devServer struct {
	throttle, realIssuer, useTunnel bool
	stubServers                     stubServers

	out       *terminal
	workspace workspace
	stack     *devstack.Stack
	emulator  *emulator.Emulator
	// current is the deployed build. previous may still have requests in flight, and compiled has no views yet.
	previous, current, compiled *build.Output
}

func newDevCommand() *cobra.Command {
	var dev devServer
	command := &cobra.Command{
		Use:   "dev",
		Short: "Run the app and the host emulator locally",
		Long: `Runs the app as AWS would, on loopback: real Lambda bootstraps behind a gateway
and the edge's routing, with views in a fake S3. MCP is at /mcp, and the
host emulator at /. Saving a view or Go source rebuilds it. Stored data is in
.oriel/data, until "oriel reset".

With --tunnel, an installed cloudflared gives /mcp a public URL to add to Claude
or ChatGPT. The emulator stays private, and sign-in uses the app's own issuer.`,
		Example: "  go tool oriel dev\n  go tool oriel dev --port 8080\n  go tool oriel dev --tunnel\n" +
			"  go tool oriel dev --stand-in api.example.com=http://127.0.0.1:8080",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			dev.out = newTerminal(command.OutOrStdout())
			ctx, cancel := process.CancelWithGoCommand(command.Context())
			defer cancel()
			err := dev.run(ctx, command)
			if isInterrupted(ctx, err) {
				return nil
			}
			return err
		},
	}
	addPortFlag(command, 3000)
	dev.stubServers.addFlag(command)
	flags := command.Flags()
	flags.BoolVar(&dev.useTunnel, "tunnel", false, "give /mcp a public URL, through cloudflared")
	flags.BoolVar(&dev.throttle, "throttle", false, "apply the rate limits to localhost too")
	flags.BoolVar(&dev.realIssuer, "real-issuer", false, "sign in at the app's own OAuth issuer, not the local fake")
	return command
}

func (d *devServer) run(ctx context.Context, command *cobra.Command) (err error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	// The fake issuer authenticates anyone, so a publicly reachable app must not trust it.
	d.realIssuer = d.realIssuer || d.useTunnel
	d.workspace, err = openWorkspace()
	if err != nil {
		return err
	}
	defer d.workspace.close()
	if err := d.workspace.openData(); err != nil {
		return err
	}
	d.workspace.viewCache = build.NewViewCache(d.out)
	defer d.workspace.viewCache.Close()
	// Watching starts first, so that nothing saved during the first build is missed.
	watcher, err := watch.Start(d.workspace.root)
	if err != nil {
		return err
	}
	defer watcher.Close()
	d.current, err = d.workspace.build(ctx, d.out, true)
	if err != nil {
		return err
	}
	d.stack, err = startOnPort(command, d.startStack)
	if err != nil {
		return err
	}
	defer d.stack.Close()
	d.emulator, err = emulator.New(emulator.Options{Endpoint: d.stack.Endpoint})
	if err != nil {
		return err
	}
	defer d.emulator.Close()
	if err := d.deploy(d.current); err != nil {
		return err
	}
	d.stack.Mount(d.emulator)

	var publicTunnel *tunnel.Tunnel
	if d.useTunnel {
		done := d.out.startStep("Opening the tunnel")
		publicTunnel, err = tunnel.Open(ctx, d.stack.Edge)
		done()
		if err != nil {
			return err
		}
		defer publicTunnel.Close()
		go func() { stop(publicTunnel.Wait()) }()
	}

	d.out.printf("\n  %s is running. Press Ctrl-C to stop.\n\n", d.out.colorize(bold, d.current.App.Name))
	printAddress(d.out, "Emulator", d.stack.Origin+"/")
	printAddress(d.out, "MCP", d.stack.Endpoint)
	if publicTunnel != nil {
		printAddress(d.out, "Connector", publicTunnel.Origin+route.Endpoint)
	}
	d.printAccess()
	for {
		change, err := watcher.Next(ctx)
		if err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		d.rebuild(ctx, change)
	}
}

func (d *devServer) startStack(port int) (*devstack.Stack, error) {
	return devstack.Start(devstack.Options{
		Port: port, ThrottleLoopback: d.throttle, RealIssuer: d.realIssuer, DataDirectory: d.workspace.dataDirectory,
		Env: []string{env.Dev + "=1", d.stubServers.envVariable()}, Output: newFunctionOutput(d.out, d.printRequest),
	})
}

func (d *devServer) deploy(output *build.Output) error {
	access := output.App.Access
	if d.realIssuer && access.Mode == declaration.Cognito && os.Getenv(env.Issuer) == "" {
		return fmt.Errorf("the app signs in with Cognito, whose user pool serves only its deployment; "+
			"deploy it to try a real host, or set %s to the URL of another issuer of yours", env.Issuer)
	}
	if err := d.stack.Deploy(output); err != nil {
		return err
	}
	var header http.Header
	if access.Mode == declaration.Bearer {
		header = d.stack.NewAuthHeader("")
	}
	d.emulator.SetHeader(header)
	d.emulator.SetSourceMaps(output.SourceMaps)
	return nil
}

// rebuild builds what changed. While that fails, the last good build keeps serving.
func (d *devServer) rebuild(ctx context.Context, change watch.Change) {
	startTime := time.Now()
	previousBuild := d.current
	var events []emulator.BuildResult
	if change.Functions {
		d.emulator.SetCompiling()
		events = append(events, emulator.BuildResult{Target: emulator.Functions, Err: d.compile(ctx)})
	}
	// New functions need the views too: their types and hints come from Go.
	if change.Views || d.compiled != nil {
		events = append(events, emulator.BuildResult{Target: emulator.Views, Err: d.deployWithViews(ctx)})
	}
	if ctx.Err() != nil {
		return
	}
	d.emulator.Publish(events...)
	var failures error
	for _, event := range events {
		failures = errors.Join(failures, event.Err)
	}
	if failures != nil {
		d.out.printf("%s %v\nThe last good build is still serving.\n", d.out.colorize(red, "error:"), failures)
	} else {
		d.out.printf("%s\n", d.out.colorize(green, fmt.Sprintf("Rebuilt the %s in %d ms", events[0].Target, time.Since(startTime).Milliseconds())))
	}
	if d.current.App.Access.Mode != previousBuild.App.Access.Mode {
		d.printAccess()
	}
	if d.current.HasPendingFiles() {
		d.buildFiles(ctx)
	}
}

// buildFiles generates the data files of the functions that are already serving. Only a call that
// loads one waits for it. If that fails, the previous files are served.
func (d *devServer) buildFiles(ctx context.Context) {
	startTime := time.Now()
	err := d.current.BuildFiles(ctx)
	switch {
	case ctx.Err() != nil:
	case err != nil:
		err = errors.Join(err, d.current.ReuseFiles(d.previous))
		d.emulator.Publish(emulator.BuildResult{Target: emulator.Functions, Err: err})
		d.out.printf("%s %v\nThe last good data files are still being served.\n", d.out.colorize(red, "error:"), err)
	default:
		d.out.printf("%s\n", d.out.colorize(dim, fmt.Sprintf("Generated the data files in %d ms", time.Since(startTime).Milliseconds())))
	}
}

// deployWithViews builds the views, and serves them with the newest functions that compiled. If
// the views fail to build, new functions are served with the last views that built.
func (d *devServer) deployWithViews(ctx context.Context) error {
	output := cmp.Or(d.compiled, d.current)
	viewsErr := output.BuildViews(ctx)
	if viewsErr != nil {
		if d.compiled == nil || ctx.Err() != nil {
			return viewsErr
		}
		if err := output.ReuseViews(d.current); err != nil {
			return errors.Join(viewsErr, err)
		}
	}
	if err := d.deploy(output); err != nil {
		return errors.Join(viewsErr, err)
	}
	if d.compiled != nil {
		go removeBuild(d.previous)
		d.previous, d.current, d.compiled = d.current, d.compiled, nil
	}
	return viewsErr
}

func (d *devServer) compile(ctx context.Context) error {
	options, err := d.workspace.options(d.out)
	if err != nil {
		return err
	}
	options.Dev = true
	options.Env = []string{d.stubServers.envVariable()}
	output, err := build.Functions(ctx, options)
	if err == nil && output.LoadsFileAtStartup() {
		err = output.BuildFiles(ctx)
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(options.OutputDir))
	}
	removeBuild(d.compiled)
	d.compiled = output
	return nil
}

func removeBuild(output *build.Output) {
	if output != nil {
		_ = os.RemoveAll(output.Dir()) // closing the workspace removes it otherwise
	}
}

// printAccess prints how callers authenticate.
func (d *devServer) printAccess() {
	switch access := d.current.App.Access; {
	case access.Mode == declaration.Bearer:
		printAddress(d.out, "Header", "Authorization: "+d.stack.NewAuthHeader("").Get("Authorization"))
	case access.UsesIssuer() && d.realIssuer:
		printAddress(d.out, "Sign-in", cmp.Or(os.Getenv(env.Issuer), access.Issuer))
	case access.UsesIssuer():
		printAddress(d.out, "Sign-in", d.stack.Issuer.URL+" (a fake issuer that accepts any user)")
	case d.useTunnel:
		d.out.printf("\n  %s\n", d.out.colorize(yellow, "The app has no sign-in: whoever has the connector URL can call its tools on this machine."))
	}
	d.out.printf("\n")
}

func (d *devServer) printRequest(record logrecord.Record) {
	outcome := d.out.colorize(green, strconv.Itoa(record.Status))
	switch {
	case record.Code != 0 && record.Code != record.Status:
		outcome = d.out.colorize(red, fmt.Sprintf("%d error %d", record.Status, record.Code))
	case record.Status >= http.StatusBadRequest:
		outcome = d.out.colorize(red, strconv.Itoa(record.Status))
	case record.ToolError:
		outcome = d.out.colorize(yellow, fmt.Sprintf("%d isError", record.Status))
	}
	d.out.printf("%-9s %-40s %s %s\n", record.Function, strings.TrimSpace(record.Method+" "+record.Tool), outcome,
		d.out.colorize(dim, fmt.Sprintf("%.1f ms", record.Milliseconds)))
}
