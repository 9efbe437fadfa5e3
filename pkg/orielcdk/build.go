package orielcdk

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/oriel/oriel/pkg/internal/build"
	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/protocol"
)

// maxPackageBytes is Lambda's limit on a function's unzipped files.
const maxPackageBytes = 250 << 20

// artifacts locates the output directories of a build.
type artifacts interface {
	FunctionDir(route.Group) string
	BucketDir() string
	BuildEgressProxy(context.Context) (string, error)
}

// buildFunc compiles the functions for Linux on goarch, and bundles the views.
type buildFunc func(goarch string) (artifacts, error)

func buildProject(ctx context.Context, app *declaration.App, props Props, options build.Options) (artifacts, error) {
	outputDir, err := build.WorkDir(options.Root, "deploy")
	if err != nil {
		return nil, err
	}
	options.OutputDir = outputDir
	output, err := build.Run(ctx, options)
	if err != nil {
		return nil, err
	}
	for _, function := range route.Functions() {
		if err := preparePackage(output.FunctionDir(function.Group)); err != nil {
			return nil, err
		}
	}
	return output, checkDeployedApp(ctx, output, app, props)
}

// preparePackage makes the files in dir world-readable, since Lambda runs as a user that does not own them,
// and checks their total size against maxPackageBytes.
func preparePackage(dir string) error {
	var size int64
	err := filepath.Walk(dir, func(path string, file fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		size += file.Size()
		mode := fs.FileMode(0o644)
		if file.Mode()&0o100 != 0 { // a directory or an executable
			mode = 0o755
		}
		return os.Chmod(path, mode) //nolint:gosec // the build's own files
	})
	if err == nil && size > maxPackageBytes {
		return fmt.Errorf("%s contains %d MiB, and Lambda's limit is %d MiB: package smaller files, or store them in S3", dir, size>>20, maxPackageBytes>>20)
	}
	return err
}

// checkDeployedApp compares app with the declaration that the built executable produces in Lambda's
// environment. Otherwise, an app that reads its access mode from a local variable would pass validation and be
// public on Lambda.
func checkDeployedApp(ctx context.Context, output *build.Output, app *declaration.App, props Props) error {
	variables := []string{"AWS_REGION=" + *props.StackProps.Env.Region}
	for name, value := range mergeEnvironment(app, props) {
		variables = append(variables, name+"="+value)
	}
	const remedy = "put the variables that the app reads at start-up in Props.Environment, and package the files that it reads with app.AddFile"
	deployed, err := output.DeclarationWith(ctx, variables)
	if err != nil {
		return fmt.Errorf("without the local environment variables and files, as on Lambda, %w\n%s", err, remedy)
	}
	localSummary := summarizeDeclaration(app)
	deployedSummary := summarizeDeclaration(deployed)
	for i := range localSummary {
		if localSummary[i] != deployedSummary[i] {
			return fmt.Errorf("the app declares %s here, but on Lambda it would declare %s: %s", localSummary[i], deployedSummary[i], remedy)
		}
	}
	return nil
}

// summarizeDeclaration describes each part of app that the stack depends on.
func summarizeDeclaration(app *declaration.App) []string {
	var tools, routes []string
	for _, tool := range app.Tools {
		tools = append(tools, tool.Name)
	}
	for _, httpRoute := range app.Routes {
		routes = append(routes, httpRoute.Pattern)
	}
	summary := []string{
		"the access " + string(protocol.MustMarshal(app.Access)),
		fmt.Sprintf("the tools %q", tools),
		fmt.Sprintf("the scopes %q", app.Scopes()),
		fmt.Sprintf("the connections %q", app.Connections),
		fmt.Sprintf("uploads (%t) and the file stores %q", app.HasUploads, app.FileStores),
		fmt.Sprintf("the routes %q", routes),
		fmt.Sprintf("a table (%t)", app.UsesTable),
		fmt.Sprintf("a worker (%t) and a jobs bucket (%t)", app.NeedsWorker(), app.NeedsJobsBucket()),
	}
	for _, function := range route.Functions() {
		group := function.Group
		summary = append(summary, fmt.Sprintf("the hostnames %q and the secrets %q for the %s function", app.GroupEgress(group), app.ListSecrets(group), group))
	}
	return summary
}
