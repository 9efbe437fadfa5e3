package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/util/process"
)

// Functions compiles the four functions, and reads the app's declaration. The packages have no view
// manifest until BuildViews, and no data files until BuildFiles.
func Functions(ctx context.Context, options Options) (_ *Output, err error) {
	options.Root, err = filepath.Abs(options.Root)
	if err != nil {
		return nil, err
	}
	options.OutputDir, err = filepath.Abs(options.OutputDir)
	if err != nil {
		return nil, err
	}
	if options.isLocalOnly() {
		return buildLocalFunctions(ctx, options)
	}
	return buildFunctions(ctx, options)
}

// buildLocalFunctions omits the S3 client if the app has no use for it. Only the compiled app can tell, so a
// marker file records what the previous build found.
func buildLocalFunctions(ctx context.Context, options Options) (*Output, error) {
	dir, err := WorkDir(options.Root, "bin")
	if err != nil {
		return nil, err
	}
	markerPath := filepath.Join(dir, "needs-s3")
	_, err = os.Stat(markerPath)
	options.omitsS3 = err != nil
	output, err := buildFunctions(ctx, options)
	switch {
	case err != nil:
		return nil, err
	case !output.App.NeedsJobsBucket() && !output.App.NeedsFilesBucket():
		return output, os.RemoveAll(markerPath)
	case !options.omitsS3:
		return output, nil
	}
	if err := os.WriteFile(markerPath, nil, 0o644); err != nil {
		return nil, err
	}
	options.omitsS3 = false
	return buildFunctions(ctx, options)
}

func buildFunctions(ctx context.Context, options Options) (*Output, error) {
	output := &Output{options: options, executableGroups: map[route.Group]route.Group{}}
	for _, function := range route.Functions() {
		output.executableGroups[function.Group] = options.selectExecutable(function.Group)
	}
	executables, err := options.compile(ctx, slices.Compact(slices.Sorted(maps.Values(output.executableGroups)))...)
	if err != nil {
		return nil, err
	}
	for group, executableGroup := range output.executableGroups {
		if err := recreateDirectory(output.FunctionDir(group)); err != nil {
			return nil, err
		}
		if group != executableGroup {
			continue
		}
		if err := copyFile(output.Executable(group), executables[group]); err != nil {
			return nil, err
		}
	}

	// The declaration is printed by the app itself, which requires a native executable.
	output.nativeExecutable = output.Executable(route.Tools)
	if !options.isNative() {
		output.nativeExecutable, err = BuildExecutable(ctx, Options{Root: options.Root})
		if err != nil {
			return nil, err
		}
	}
	output.App, err = readDeclaration(ctx, output.nativeExecutable, options.Root, nil)
	return output, err
}

// DeclarationWith returns the app's declaration when it starts as on Lambda: in its package directory, with
// variables as its only environment.
func (o *Output) DeclarationWith(ctx context.Context, variables []string) (*declaration.App, error) {
	dir := o.FunctionDir(route.Tools)
	return readDeclaration(ctx, o.nativeExecutable, dir, append([]string{"LAMBDA_TASK_ROOT=" + dir}, variables...))
}

func (o Options) isNative() bool {
	return cmp.Or(o.GOOS, runtime.GOOS) == runtime.GOOS && cmp.Or(o.GOARCH, runtime.GOARCH) == runtime.GOARCH
}

func (o Options) executableSuffix() string {
	if cmp.Or(o.GOOS, runtime.GOOS) == "windows" {
		return ".exe"
	}
	return ""
}

func (o Options) executableName() string { return layout.Bootstrap + o.executableSuffix() }

// compile returns the path of each group's executable. Executables persist between builds, because the go
// command skips linking one that is up to date.
func (o Options) compile(ctx context.Context, groups ...route.Group) (map[route.Group]string, error) {
	variant := cmp.Or(o.GOOS+o.GOARCH, "local")
	if o.isLocalOnly() {
		variant = "dev"
	}
	if o.omitsS3 { // concurrent commands may build both
		variant = "dev-nos3"
	}
	dir, err := WorkDir(o.Root, "bin", variant)
	if err != nil {
		return nil, err
	}
	command := o.newBuildCommand(ctx, dir+string(filepath.Separator))
	// With GOTMPDIR in the output directory, each executable is replaced by an atomic rename, so a concurrent
	// build never reads a partial file.
	command.Env = append(command.Env, "GOTMPDIR="+dir)
	executables := map[route.Group]string{}
	for _, group := range groups {
		command.Args = append(command.Args, "./functions/"+string(group))
		executables[group] = filepath.Join(dir, string(group)+o.executableSuffix())
	}
	if err := runCompiler(command, o.log()); err != nil {
		return nil, fmt.Errorf("the functions do not compile:\n%w", err)
	}
	return executables, nil
}

// formatBuildTags omits from a development build the AWS clients that the local stack never calls.
func (o Options) formatBuildTags() string {
	usesSecretsManager := slices.ContainsFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, env.SecretPrefix) })
	tags := "lambda.norpc"
	if o.isLocalOnly() && !usesSecretsManager {
		tags += ",oriel.dev"
	}
	if o.omitsS3 {
		tags += ",oriel.nos3"
	}
	return tags
}

func (o Options) newBuildCommand(ctx context.Context, outputPath string, packages ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "go", "build", "-tags="+o.formatBuildTags(), "-ldflags=-s -w", "-buildvcs=false", "-o", outputPath)
	command.Dir = o.Root
	// The toolchain spends a sixth of its time collecting garbage by default. The user's values take precedence.
	command.Env = slices.Concat([]string{"GOGC=off", "GOMEMLIMIT=1GiB"}, os.Environ(), []string{"GOOS=" + o.GOOS, "GOARCH=" + o.GOARCH})
	if o.isLocalOnly() { // these flags halve the compile time of the packages that a save changes
		command.Args = append(command.Args, "-gcflags=./functions/...=-dwarf=false -l")
	}
	if o.GOOS != "" {
		command.Args = append(command.Args, "-trimpath")
		command.Env = append(command.Env, "CGO_ENABLED=0")
	}
	command.Args = append(command.Args, packages...)
	return command
}

func readDeclaration(ctx context.Context, executable, workDir string, environment []string) (*declaration.App, error) {
	dir, err := os.MkdirTemp("", "oriel-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "app.json")
	command := exec.CommandContext(ctx, executable, env.Describe, file)
	command.Dir = workDir
	command.Env = environment
	if err := runBuildStep(command, io.Discard); err != nil {
		return nil, fmt.Errorf("the app fails at start-up:\n%w", err)
	}
	encoded, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("functions/tools did not describe its app; its main must call oriellambda.Start: %w", err)
	}
	app := new(declaration.App)
	return app, protocol.Unmarshal(encoded, app)
}

// runBuildStep runs command and copies its output to log. If the command fails,
// its output is the error, without the stack trace of a declaration panic.
func runBuildStep(command *exec.Cmd, log io.Writer) error {
	output, err := process.CombinedOutput(command)
	if err == nil {
		_, err = log.Write(output)
		return err
	}
	text := strings.TrimSpace(string(output))
	if text == "" {
		return err
	}
	if message, isDeclarationPanic := strings.CutPrefix(text, "panic: oriel: "); isDeclarationPanic {
		text, _, _ = strings.Cut(message, "\n\ngoroutine ")
	}
	return errors.New(text)
}

func recreateDirectory(dir string) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.MkdirAll(dir, 0o755)
}

func copyFile(targetPath, sourcePath string) error {
	source, err := os.Open(sourcePath)
	if err != nil {
		return err
	}
	defer source.Close()
	// A process forked during the copy would inherit the writable descriptor, and executing the file would then
	// fail with ETXTBSY.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	target, err := os.OpenFile(targetPath, os.O_CREATE|os.O_WRONLY|os.O_EXCL, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
