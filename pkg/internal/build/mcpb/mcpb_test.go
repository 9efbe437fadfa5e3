package mcpb_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/oriel/oriel/pkg/internal/build/mcpb"
	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/internal/util/process"
)

// newBundle returns a bundle whose executables are scripts that print their platform and arguments.
func newBundle(t *testing.T) mcpb.Bundle {
	bundle := mcpb.Bundle{
		App:         &declaration.App{Name: "shop", Version: "1.2.3", Tools: []declaration.Tool{{Name: "buy", Description: "Buys."}}},
		Secrets:     []string{"SHOP_KEY"},
		Executables: map[mcpb.Platform]string{},
		Package:     fstest.MapFS{"bootstrap": {}, "views.json": {}, "files/bootstrap": {}},
		Bucket:      fstest.MapFS{"views/cart/abc.json": {}},
	}
	for _, platform := range mcpb.Platforms() {
		bundle.Executables[platform] = writeScript(t, "app", fmt.Sprintf(`echo %s "$@"`, platform))
	}
	return bundle
}

func writeScript(t *testing.T, name, body string) string {
	path := filepath.Join(t.TempDir(), name)
	testutil.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o755))
	return path
}

func writeBundle(t *testing.T, bundle mcpb.Bundle) []byte {
	var archive bytes.Buffer
	testutil.NoError(t, bundle.Write(&archive))
	return archive.Bytes()
}

// installScript unpacks and validates a bundle with the official library, and prints each platform's
// command.
const installScript = `
	const [library, file, dir] = process.argv.slice(1), mcpb = require(library);
	(async () => {
		if (!(await mcpb.unpackExtension({ mcpbPath: file, outputDir: dir, silent: true })) || !mcpb.validateManifest(dir)) process.exit(1);
		const manifest = require(dir + "/manifest.json");
		for (const value of manifest.compatibility.platforms) {
			Object.defineProperty(process, "platform", { value });
			const config = await mcpb.getMcpConfigForManifest({ manifest, extensionPath: "DIR", userConfig: { SHOP_KEY: "k" } });
			console.log(value, config.command, ...config.args, config.env.SHOP_KEY);
		}
		console.log(fs.readdirSync(dir + "/server", { recursive: true }).sort().join(" "));
	})();`

func TestOfficialLibraryInstallsBundleOnEachPlatform(t *testing.T) {
	library := testutil.ModulePath("node_modules/@anthropic-ai/mcpb/dist/index.js")
	file := filepath.Join(t.TempDir(), "shop.mcpb")
	dir := filepath.Join(t.TempDir(), "Claude Extensions")
	testutil.NoError(t, os.WriteFile(file, writeBundle(t, newBundle(t)), 0o644))
	output, err := process.CombinedOutput(exec.CommandContext(t.Context(), "node", "-e", installScript, library, file, dir))
	const expected = `Manifest schema validation passes!
darwin /bin/sh DIR/server/start.sh stdio DIR/server k
linux /bin/sh DIR/server/start.sh stdio DIR/server k
win32 DIR/server/app-windows-amd64.exe stdio DIR/server k
app-darwin-amd64 app-darwin-arm64 app-linux-amd64 app-linux-arm64 app-windows-amd64.exe files files/bootstrap start.sh views views.json views/cart views/cart/abc.json
`
	if err != nil || !strings.HasPrefix(string(output), expected) {
		t.Fatalf("%v\n%s", err, output)
	}

	for unameOutput, expected := range map[string]string{
		"Darwin arm64": "darwin/arm64 a b", "Darwin x86_64": "darwin/amd64 a b",
		"Linux aarch64": "linux/arm64 a b", "Linux x86_64": "linux/amd64 a b",
		"Linux riscv64": "no executable for linux/riscv64",
	} {
		uname := writeScript(t, "uname", `set -- `+unameOutput+` "$1"; [ "$3" = -s ] && echo "$1" || echo "$2"`)
		launcher := exec.CommandContext(t.Context(), "/bin/sh", filepath.Join(dir, "server/start.sh"), "a", "b")
		launcher.Env = []string{"PATH=" + filepath.Dir(uname) + ":" + os.Getenv("PATH")}
		output, _ := process.CombinedOutput(launcher)
		testutil.Contains(t, string(output), expected)
	}
}

func TestWriteIsDeterministic(t *testing.T) {
	if first, second := writeBundle(t, newBundle(t)), writeBundle(t, newBundle(t)); !bytes.Equal(first, second) {
		t.Error("two bundles of one app differ")
	}
}

func TestSecretWithValueIsRejectedAndRedacted(t *testing.T) {
	bundle := newBundle(t)
	bundle.Secrets = []string{"SHOP_KEY=sesame"}
	if err := bundle.Write(new(bytes.Buffer)); err == nil || strings.Contains(err.Error(), "sesame") {
		t.Errorf("error = %v", err)
	}
}

func TestSelectPlatforms(t *testing.T) {
	for names, expected := range map[string]string{
		"":                               "[darwin/arm64 darwin/amd64 windows/amd64 linux/amd64 linux/arm64] <nil>",
		"linux/arm64 darwin linux/arm64": "[darwin/arm64 darwin/amd64 linux/arm64] <nil>",
		"macos":                          `[] unsupported platform "macos"; choose from [darwin/arm64`,
	} {
		if actual := fmt.Sprint(mcpb.SelectPlatforms(strings.Fields(names))); !strings.HasPrefix(actual, expected) {
			t.Errorf("SelectPlatforms(%q) = %s, expected %s", names, actual, expected)
		}
	}
}
