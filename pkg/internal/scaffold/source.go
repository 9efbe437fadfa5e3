package scaffold

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/oriel/oriel/pkg/internal/util/process"
)

const orielModule = "github.com/oriel/oriel"

// omittedModulesFile lists the modules that only Oriel's examples and tests import.
const omittedModulesFile = "pkg/internal/scaffold/omitted_modules.txt"

// Origin is the Oriel that a project builds on.
type Origin struct {
	// Version is a placeholder when Checkout, a directory, replaces it.
	Version, Checkout string
	// Go, Require and Sums come from Oriel's go.mod and go.sum, so a new project needs no "go mod tidy" and
	// downloads each module on first use.
	Go      string
	Require []module.Version
	Sums    string
}

// FindOrigin resolves a checkout's directory or a version. Given neither, it
// returns the Oriel that this executable was built from.
func FindOrigin(ctx context.Context, directoryOrVersion string) (*Origin, error) {
	if semver.IsValid(directoryOrVersion) {
		return loadVersion(ctx, directoryOrVersion, "")
	}
	if directoryOrVersion != "" {
		return loadCheckout(directoryOrVersion)
	}
	// A checkout's build can have a version too, but only a downloaded module has a sum.
	if info, found := debug.ReadBuildInfo(); found && info.Main.Sum != "" {
		return loadVersion(ctx, info.Main.Version, info.Main.Sum)
	}
	_, file, _, _ := runtime.Caller(0)
	return loadCheckout(filepath.Join(file, "../../../.."))
}

func loadCheckout(dir string) (*Origin, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	origin, err := readModule(dir)
	if err != nil {
		return nil, fmt.Errorf("%s is not a checkout of Oriel: %w", dir, err)
	}
	origin.Version = "v0.0.0"
	origin.Checkout = dir
	return origin, nil
}

// loadVersion finds a version in the module cache, or downloads it. sum, if
// known, is what it must hash to.
func loadVersion(ctx context.Context, version, sum string) (*Origin, error) {
	command := exec.CommandContext(ctx, "go", "mod", "download", "-json", orielModule+"@"+version)
	// Run inside a module or workspace, it would edit that one's go.sum.
	command.Dir = os.TempDir()
	command.Env = append(os.Environ(), "GOWORK=off")
	if sum != "" {
		// The install already verified sum, and the checksum database has no private modules.
		command.Env = append(command.Env, "GONOSUMDB="+orielModule)
	}
	output, err := process.Output(command)
	var download struct{ Version, Dir, Sum, GoModSum, Error string }
	// A failed download also prints JSON, with the cause in Error.
	decodeErr := json.Unmarshal(output, &download)
	err = cmp.Or(err, decodeErr)
	switch {
	case download.Error != "":
		return nil, errors.New(download.Error)
	case err != nil:
		return nil, fmt.Errorf("downloading Oriel %s: %w", version, err)
	case sum != "" && download.Sum != sum:
		return nil, fmt.Errorf("the module cache's Oriel %s differs from the one that this command was built from", version)
	}
	origin, err := readModule(download.Dir)
	if err != nil {
		return nil, err
	}
	origin.Version = download.Version
	origin.Sums += fmt.Sprintf("%[1]s %[2]s %[3]s\n%[1]s %[2]s/go.mod %[4]s\n", orielModule, download.Version, download.Sum, download.GoModSum)
	return origin, nil
}

func readModule(dir string) (*Origin, error) {
	text, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if err != nil {
		return nil, err
	}
	if path := modfile.ModulePath(text); path != orielModule {
		return nil, fmt.Errorf("its module is %q", path)
	}
	file, err := modfile.ParseLax("go.mod", text, nil)
	if err != nil {
		return nil, err
	}
	sums, err := os.ReadFile(filepath.Join(dir, "go.sum"))
	if err != nil {
		return nil, err
	}
	// The list comes from the same version as go.mod. Early versions have none.
	omitted, err := os.ReadFile(filepath.Join(dir, omittedModulesFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	omittedPaths := strings.Fields(string(omitted))
	origin := &Origin{Go: file.Go.Version, Sums: string(sums)}
	for _, required := range file.Require {
		if !slices.Contains(omittedPaths, required.Mod.Path) {
			origin.Require = append(origin.Require, required.Mod)
		}
	}
	return origin, nil
}
