package cli

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/oriel/oriel/pkg/internal/build"
	"github.com/oriel/oriel/pkg/internal/check"
	"github.com/oriel/oriel/pkg/internal/emulator/browser"
	"github.com/oriel/oriel/pkg/internal/mcpclient"
)

var directories = map[string]check.Directories{"claude": check.Claude, "chatgpt": check.ChatGPT, "all": check.Claude | check.ChatGPT}

type checkCommand struct {
	target
	options                  check.Options
	directory, against, save string
	calls, againstHeaders    []string
	asJSON                   bool
}

func newCheckCommand() *cobra.Command {
	var c checkCommand
	command := &cobra.Command{
		Use:   "check [URL]",
		Short: "Check the local app, or any MCP server, as hosts and their directories would",
		Long: `Checks the protocol in both eras, sign-in, schemas and results, opens each view in
a headless browser, and writes screenshots for a directory's form. Without a URL,
it builds this project's app and checks that.

It calls only tools marked read-only, with the examples and defaults in their
schemas. What only blocks a directory listing is a warning, unless --directory is set.

Exit status: 0 passed, 1 errors were found, 2 wrong usage,
3 the server could not be reached, 4 sign-in is needed.`,
		Example: `  go tool oriel check
  go tool oriel check --directory claude --call 'get_weather={"city": "Oslo"}'
  go tool oriel check --against https://example.com/mcp
  go tool oriel check https://example.com/mcp --sign-in --json`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              c.run,
	}
	flags := command.Flags()
	flags.BoolVar(&c.asJSON, "json", false, "print the report as JSON")
	flags.StringVar(&c.directory, "directory", "", "fail on what blocks a listing in this directory: claude, chatgpt or all")
	flags.StringArrayVar(&c.calls, "call", nil, "call this tool even if it writes, as `TOOL[=JSON]`")
	flags.StringSliceVar(&c.options.Skip, "skip", nil, "never call these `tools`")
	flags.BoolVar(&c.options.Offline, "offline", false, "call no open-world tool, and let views reach only localhost")
	flags.StringVar(&c.options.Screenshots, "screenshots", filepath.Join("dist", "screenshots"), "the `directory` for screenshots; \"\" for none")
	flags.StringVar(&c.save, "save", "", "write the lists of tools, prompts and resources to this `file`, for a later --against")
	flags.StringVar(&c.against, "against", "", "report changes that would break open conversations, since a saved `file or URL`")
	flags.StringArrayVar(&c.againstHeaders, "against-header", nil, "as --header, for the server of --against")
	flags.DurationVar(&c.options.Timeout, "timeout", time.Minute, "how long one call, or rendering one view, may take")
	c.addFlags(command)
	_ = command.RegisterFlagCompletionFunc("directory", cobra.FixedCompletions(slices.Sorted(maps.Keys(directories)), cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	return command
}

func (c *checkCommand) run(command *cobra.Command, args []string) error {
	ctx := command.Context()
	progress := newTerminal(command.ErrOrStderr())
	if len(args) > 0 {
		c.url = args[0]
	}
	if err := c.readFlags(ctx); err != nil {
		return err
	}
	defer c.prepareBrowser(ctx)()
	stop, err := c.open(command, progress)
	if err != nil {
		return err
	}
	defer stop()
	if root, err := build.FindRoot("."); err == nil && !command.Flags().Changed("screenshots") {
		c.options.Screenshots = toRelativePath(filepath.Join(root, c.options.Screenshots))
	}

	c.options.StartStep = func(description string) func() { return progress.startStep(stripControlCharacters(description)) }
	c.options.Endpoint, c.options.Header, c.options.RetainsOldViews = c.endpoint, c.header, c.app != nil
	report, err := check.Run(ctx, c.options)
	if errors.Is(err, check.ErrUnknownTool) {
		return newUsageError(`%v; "oriel call" lists the tools`, err)
	} else if err != nil {
		return c.classifyError(err)
	}
	if c.app != nil && c.app.Access.UsesIssuer() {
		report.Skipped = append(report.Skipped, check.Skipped{Reason: "Sign-in was checked with the local issuer; check the deployed URL for the real one."})
	}
	return c.writeReport(newTerminal(command.OutOrStdout()), progress, report)
}

// prepareBrowser sets options.Browser. For the local app, the browser starts during the build.
func (c *checkCommand) prepareBrowser(ctx context.Context) (stop func()) {
	var activeBrowser *browser.Browser
	c.options.Browser = sync.OnceValues(func() (_ *browser.Browser, err error) {
		activeBrowser, err = browser.Start(ctx, browser.Options{LoopbackOnly: c.options.Offline})
		return activeBrowser, err
	})
	var starting sync.WaitGroup
	if c.url == "" {
		starting.Go(func() { _, _ = c.options.Browser() }) // the check reports the error, if there are views
	}
	return func() {
		starting.Wait()
		if activeBrowser != nil {
			activeBrowser.Close()
		}
	}
}

func (c *checkCommand) writeReport(out, progress *terminal, report *check.Report) error {
	if !c.asJSON {
		printReport(out, report)
	} else if err := printJSON(out, report); err != nil {
		return err
	}
	if err := c.saveCatalog(progress, report); err != nil {
		return newUsageError("--save: %w", err)
	}
	switch {
	case report.RequiresAuthentication:
		return exitError{status: exitSignIn}
	case !report.Passed:
		return exitError{status: exitFailure}
	}
	return nil
}

func (c *checkCommand) saveCatalog(progress *terminal, report *check.Report) error {
	switch {
	case c.save == "":
	case report.Catalog.Tools == nil:
		progress.printf("%s was not written, because the tools could not be listed.\n", c.save)
	case report.BreaksConversations():
		// Otherwise a second run would compare the change with itself, and pass.
		progress.printf("%s was not written. To accept a breaking change, use --save without --against.\n", c.save)
	default:
		encoded, err := report.Catalog.Encode()
		if err != nil {
			return err
		}
		return os.WriteFile(c.save, encoded, 0o644)
	}
	return nil
}

func (c *checkCommand) readFlags(ctx context.Context) (err error) {
	if c.options.Timeout <= 0 {
		return newUsageError("--timeout is %v; it must be positive", c.options.Timeout)
	}
	c.options.Directories = directories[strings.ToLower(c.directory)]
	if c.options.Directories == 0 && c.directory != "" {
		return newUsageError("--directory is %q; use claude, chatgpt or all", c.directory)
	}
	c.options.Calls = map[string]jsontext.Value{}
	for _, flag := range c.calls {
		tool, text, hasArguments := strings.Cut(flag, "=")
		c.options.Calls[tool] = nil
		if hasArguments {
			c.options.Calls[tool], err = parseObject("the arguments of --call "+tool, []byte(text))
			if err != nil {
				return err
			}
		}
	}
	switch {
	case strings.Contains(c.against, "://"):
		c.options.Against, err = c.fetchBaseline(ctx)
	case c.against != "":
		c.options.Against, err = readBaseline(c.against)
		if err != nil {
			return newUsageError("--against %s: %w", c.against, err)
		}
	}
	return err
}

// fetchBaseline reads the lists of the --against server, without the target's credentials.
func (c *checkCommand) fetchBaseline(ctx context.Context) (catalog *check.Catalog, err error) {
	header, err := parseHeaders(c.againstHeaders)
	if err != nil {
		return nil, exitError{exitUsage, err}
	}
	ctx, cancel := context.WithTimeout(ctx, c.options.Timeout)
	defer cancel()
	// The check reads the oldest era's list, and the eras' schemas may differ.
	baseline, err := mcpclient.Connect(ctx, mcpclient.Options{Endpoint: c.against, Header: header, Version: eras["legacy"]})
	if err != nil {
		baseline, err = mcpclient.Connect(ctx, mcpclient.Options{Endpoint: c.against, Header: header})
	}
	if err == nil {
		defer baseline.Close()
		catalog, err = check.ReadCatalog(ctx, baseline)
	}
	switch {
	case mcpclient.RequiresAuthentication(err):
		return nil, exitError{exitSignIn, errors.New(`the server of --against needs a token; give it with --against-header, ` +
			`or save its tools with "oriel check URL --sign-in --save FILE"`)}
	case err != nil:
		return nil, c.classifyError(fmt.Errorf("--against: %w", err))
	}
	return catalog, nil
}

func readBaseline(path string) (*check.Catalog, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(newUTF8Reader(file), maxMessageBytes))
	if err != nil {
		return nil, err
	}
	return check.ParseCatalog(data)
}

// toRelativePath shortens a path to be relative to the working directory, where it can.
func toRelativePath(path string) string {
	workingDir, _ := os.Getwd()
	if relative, err := filepath.Rel(workingDir, path); err == nil {
		return relative
	}
	return path
}
