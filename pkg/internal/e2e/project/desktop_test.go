package project

import (
	"bufio"
	"debug/elf"
	"encoding/json/v2"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/internal/util/process"
)

// checkStdioServer starts server with the official client, reads a view and calls the probe. That client
// fails on any stdout that is not JSON-RPC.
func checkStdioServer(t *testing.T, server *exec.Cmd, version, expected string) {
	t.Helper()
	ctx := t.Context()
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil)
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: server}, &mcp.ClientSessionOptions{ProtocolVersion: version})
	testutil.NoError(t, err)
	defer session.Close()
	testutil.Contains(t, session.InitializeResult().ProtocolVersion, version)

	listing, err := session.ListTools(ctx, nil)
	testutil.NoError(t, err)
	salesTool := listing.Tools[slices.IndexFunc(listing.Tools, func(tool *mcp.Tool) bool { return tool.Name == "show_sales" })]
	view, err := session.ReadResource(ctx, &mcp.ReadResourceParams{URI: salesTool.Meta["ui"].(map[string]any)["resourceUri"].(string)})
	testutil.NoError(t, err)
	testutil.Contains(t, view.Contents[0].Text, "ui/initialize", "Follow up")

	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "probe"})
	testutil.NoError(t, err)
	testutil.Contains(t, result.Content[0].(*mcp.TextContent).Text, expected)
}

func testStdio(t *testing.T, project shell) {
	host := shell{t.TempDir(), project.env}.withEnv("PROBE_KEY=sesame")
	for _, version := range []string{protocol.Modern, protocol.LastLegacy} {
		var log strings.Builder
		server := host.newCommand(t, "go", "-C", project.dir, "tool", "oriel", "stdio")
		server.Stderr = &log
		checkStdioServer(t, server, version, "user=local key=sesame file=shipped")
		testutil.Contains(t, log.String(), "noise at start-up", "noise in a call")
		if !server.ProcessState.Success() {
			t.Errorf("when its input closed, the server ended with %s", server.ProcessState)
		}
	}
}

// resolveConfig prints what a host runs for the bundle in the working directory.
const resolveConfig = `
	const { getMcpConfigForManifest } = require(process.argv[1]);
	getMcpConfigForManifest({
		manifest: require("./manifest.json"), extensionPath: process.cwd(), pathSeparator: "/", userConfig: { PROBE_KEY: "sesame" },
	}).then((config) => console.log(JSON.stringify(config)));`

func testBundle(t *testing.T, project shell) {
	testutil.Contains(t, project.runExpectingFailure(t, "go", "tool", "oriel", "bundle"), `"staff"`, "it names people", "--with-private")
	// Each platform takes a minute to compile from cold, but Lambda's is in the cache.
	testutil.Contains(t, project.runOriel(t, "bundle", "--platform", "linux/arm64", "--secret", "PROBE_KEY", "--with-private"), "library.mcpb")
	installed := shell{dir: filepath.Join(t.TempDir(), "Claude Extensions")}
	project.run(t, npmExecutablePath("mcpb"), "unpack", "dist/library.mcpb", installed.dir)
	testutil.Contains(t, installed.run(t, npmExecutablePath("mcpb"), "validate", "manifest.json"), "passes")
	executable, err := elf.Open(filepath.Join(installed.dir, "server/app-linux-arm64"))
	testutil.NoError(t, err)
	defer executable.Close()
	if executable.Machine != elf.EM_AARCH64 {
		t.Errorf("the executable is for %s", executable.Machine)
	}

	testutil.Contains(t, project.runOriel(t, "build", "--local"), "dist/tools/bootstrap", "dist/bucket/views/find_books")
	installed.writeFile(t, "server/app-"+runtime.GOOS+"-"+runtime.GOARCH, project.readFile(t, "dist/tools/bootstrap"))
	// Claude Desktop has been seen to unpack every file with this mode.
	testutil.NoError(t, filepath.WalkDir(installed.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return os.Chmod(path, 0o600) //nolint:gosec // the directory is the test's own
	}))
	var config struct {
		Command string            `json:"command"`
		Args    []string          `json:"args"`
		Env     map[string]string `json:"env"`
	}
	library := filepath.Join(checkout, "node_modules/@anthropic-ai/mcpb/dist/shared/config.js")
	testutil.NoError(t, json.Unmarshal([]byte(installed.run(t, "node", "-e", resolveConfig, library)), &config))
	host := shell{dir: t.TempDir()}.withEnv("PROBE_KEY=" + config.Env["PROBE_KEY"])
	checkStdioServer(t, host.newCommand(t, config.Command, config.Args...), protocol.LastLegacy, "user=local key=sesame file=shipped")
}

func testRemote(t *testing.T, project shell) {
	dev := project.newCommand(t, "go", "tool", "oriel", "dev", "--port", "0")
	output, outputWriter := io.Pipe()
	dev.Stdout = outputWriter
	dev.Stderr = t.Output()
	child, err := process.Start(dev)
	testutil.NoError(t, err)
	go func() { _ = outputWriter.CloseWithError(child.Wait()) }()
	t.Cleanup(func() { _ = child.Wait() }) // t.Context interrupts it
	endpoint := readUntilMatch(output, `http://\S+/mcp`)
	if endpoint == "" {
		t.Fatal("dev ended without serving")
	}

	// With no PATH it cannot open a browser, and the test signs in instead.
	host := shell{dir: t.TempDir()}.withEnv("MCP_REMOTE_CONFIG_DIR="+t.TempDir(), "PATH=")
	bridge := host.newCommand(t, "node", npmExecutablePath("mcp-remote"), endpoint)
	log, logWriter := io.Pipe()
	defer logWriter.Close()
	bridge.Stderr = logWriter
	signInErr := make(chan error, 1)
	go func() {
		response, err := http.PostForm(readUntilMatch(log, `http://\S+code_challenge=\S+`), url.Values{"user": {"ada"}})
		if err == nil {
			err = response.Body.Close()
		}
		signInErr <- err
	}()
	checkStdioServer(t, bridge, protocol.LastLegacy, "user=ada key= file=shipped")
	testutil.NoError(t, <-signInErr)
}

// readUntilMatch returns the first match in output, and discards the rest.
func readUntilMatch(output io.Reader, pattern string) (match string) {
	for lines := bufio.NewScanner(output); match == "" && lines.Scan(); {
		match = regexp.MustCompile(pattern).FindString(lines.Text())
	}
	go io.Copy(io.Discard, output) //nolint:errcheck // it ends with the process
	return match
}
