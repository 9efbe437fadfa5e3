package cli

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/oriel/oriel/pkg/internal/mcpclient"
	"github.com/oriel/oriel/pkg/internal/protocol"
)

var eras = map[string]string{"auto": "", "modern": protocol.Modern, "legacy": protocol.LastLegacy}

// callCommand is the call command.
type callCommand struct {
	target
	era, messages     string
	downloadDirectory string
	answers           []string
	asJSON            bool
	timeout           time.Duration

	// out receives results; progress receives diagnostics.
	out, progress *terminal
	client        *mcpclient.Client
	// unusedAnswers contains the --answer keys that no elicitation has requested yet.
	unusedAnswers map[string]bool
}

func newCallCommand() *cobra.Command {
	c := callCommand{era: "auto"}
	command := &cobra.Command{
		Use:   "call [TOOL [JSON]]",
		Short: "Call a tool of the local app, or of any MCP server",
		Long: `Calls a tool and prints what the model would read. It waits for a job to complete.
JSON is the arguments, or - to read them from standard input. With no TOOL, it
lists the tools. Without --url, it builds this project's app and calls that.

Exit status: 0 done, 1 the tool returned an error, 2 wrong usage,
3 the server failed or could not be reached, 4 sign-in is needed.`,
		Example: `  go tool oriel call
  go tool oriel call get_weather '{"city": "Oslo"}'
  go tool oriel call get_weather '{"city": "Oslo"}' --json | jq .structuredContent
  go tool oriel call list_notes --url https://example.com/mcp --sign-in
  go tool oriel call import_notes '{"document": {"$file": "notes.txt"}}'
  go tool oriel call list_notes --url http://localhost:3000/mcp --user ada
  go tool oriel call --messages requests.jsonl`,
		Args:              cobra.MaximumNArgs(2),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              c.run,
	}
	flags := command.Flags()
	flags.StringVar(&c.url, "url", "", "the MCP server to call, in place of the local app")
	flags.BoolVar(&c.asJSON, "json", false, "print the whole result as JSON")
	flags.StringVar(&c.messages, "messages", "", "send each JSON-RPC request of this JSONL `file` (- for standard input), and print one response per line")
	flags.StringArrayVar(&c.answers, "answer", nil, "the answer to an elicitation, as `KEY=JSON` or KEY=decline")
	flags.StringVar(&c.downloadDirectory, "download", "", "save the published files that the result links to in this `directory`")
	addChoiceFlag(command, &c.era, "era", slices.Sorted(maps.Keys(eras)), "the protocol revision; modern is "+protocol.Modern+" and legacy is "+protocol.LastLegacy)
	flags.DurationVar(&c.timeout, "timeout", 15*time.Minute, "how long one call may take")
	c.addFlags(command)
	return command
}

func (c *callCommand) run(command *cobra.Command, args []string) error {
	c.out = newTerminal(command.OutOrStdout())
	c.progress = newTerminal(command.ErrOrStderr())
	// Report usage errors before building the app.
	options, err := c.newClientOptions()
	if err != nil {
		return err
	}
	runAction, err := c.selectAction(command, args)
	if err != nil {
		return err
	}
	c.usesProjectData = true
	stop, err := c.open(command, c.progress)
	if err != nil {
		return err
	}
	defer stop()
	options.Endpoint = c.endpoint
	options.Header = c.header
	if c.app != nil {
		options.PollInterval = 100 * time.Millisecond
	}
	ctx, cancel := context.WithTimeout(command.Context(), min(c.timeout, time.Minute))
	defer cancel()
	c.client, err = mcpclient.Connect(ctx, options)
	if err != nil {
		return c.classifyError(err)
	}
	defer c.client.Close()
	err = runAction(command.Context())
	c.warnAboutUnusedAnswers()
	if err != nil {
		return c.classifyError(err)
	}
	return nil
}

func (c *callCommand) selectAction(command *cobra.Command, args []string) (func(context.Context) error, error) {
	switch {
	case c.messages != "" && len(args) > 0:
		return nil, newUsageError("give either a tool or --messages, not both")
	case c.messages != "":
		return c.openMessages(command)
	case len(args) == 0:
		return c.listTools, nil
	}
	text := []byte("{}")
	if len(args) == 2 {
		text = []byte(args[1])
	}
	if string(text) == "-" {
		var err error
		text, err = io.ReadAll(io.LimitReader(newUTF8Reader(newStdinReader(command)), maxMessageBytes+1))
		if err != nil {
			return nil, err
		}
		if len(text) > maxMessageBytes {
			return nil, newUsageError(`the arguments are over 32 MiB; pass a large file to an upload argument, as {"$file": "PATH"}`)
		}
	}
	arguments, err := parseObject("the arguments", text)
	return func(ctx context.Context) error { return c.callTool(ctx, args[0], arguments) }, err
}

// parseObject reads a JSON object that the user typed.
func parseObject(description string, text []byte) (jsontext.Value, error) {
	var object jsontext.Value
	if err := protocol.Unmarshal(text, &object); err != nil || object.Kind() != '{' {
		if syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err); isSyntax {
			description += fmt.Sprintf(" (%v, at byte %d)", syntax.Err, syntax.ByteOffset)
		}
		return nil, newUsageError(`cannot read %s; write a JSON object in single quotes, such as '{"city": "Oslo"}'`, description)
	}
	return object, nil
}

func (c *callCommand) newClientOptions() (mcpclient.Options, error) {
	answers := map[string]mcpclient.Params{}
	c.unusedAnswers = map[string]bool{}
	for _, flag := range c.answers {
		key, text, _ := strings.Cut(flag, "=")
		c.unusedAnswers[key] = true
		answers[key] = mcpclient.Decline()
		if text != "decline" {
			form, err := parseObject("the value of --answer "+key+"=", []byte(text))
			if err != nil {
				return mcpclient.Options{}, err
			}
			answers[key] = mcpclient.Accept(form)
		}
	}
	return mcpclient.Options{
		Version: eras[c.era], Tasks: true,
		Progress: func(step mcpclient.Progress) {
			if step.Total > 0 {
				step.Message = fmt.Sprintf("%v/%v %s", step.Done, step.Total, step.Message)
			}
			c.printDiagnostic(step.Message)
		},
		Log: func(level, text string) { c.printDiagnostic(level + ": " + text) },
		HandleElicitation: func(key string, elicitation mcpclient.Elicitation) (any, error) {
			if answer, found := answers[key]; found {
				delete(c.unusedAnswers, key)
				return answer, nil
			}
			hint := fmt.Sprintf("Answer with --answer '%s={...}', to fit %s", key, elicitation.Schema)
			if elicitation.URL != "" {
				hint = fmt.Sprintf("Visit %s, then call again with --answer '%s={}'", elicitation.URL, key)
			}
			return nil, newUsageError("the tool asks: %s\n%s", stripControlCharacters(elicitation.Message), stripControlCharacters(hint))
		},
	}, nil
}

// warnAboutUnusedAnswers reports each --answer that no elicitation requested.
func (c *callCommand) warnAboutUnusedAnswers() {
	for _, key := range slices.Sorted(maps.Keys(c.unusedAnswers)) {
		c.printDiagnostic(fmt.Sprintf("--answer %s was not used: no elicitation had that key", key))
	}
}

func (c *callCommand) listTools(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	if c.asJSON {
		tools, err := c.client.List[jsontext.Value](ctx, "tools/list", "tools")
		if err == nil {
			err = printJSON(c.out, mcpclient.Params{"tools": tools})
		}
		return err
	}
	tools, err := c.client.Tools(ctx)
	for _, tool := range tools {
		summary, _, _ := strings.Cut(cmp.Or(tool.Description, tool.Title), "\n")
		c.out.printf("%s%s\n    %s\n", c.out.colorize(bold, stripControlCharacters(tool.Name)), stripControlCharacters(formatSignature(tool)), stripControlCharacters(summary))
	}
	return err
}

func (c *callCommand) callTool(ctx context.Context, name string, arguments jsontext.Value) error {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	arguments, err := c.client.UploadLocalFiles(ctx, name, arguments)
	if err != nil {
		return exitError{exitFailure, errors.New(stripControlCharacters(err.Error()))}
	}
	result, err := c.client.CallTool(ctx, name, arguments)
	if serverError, isServerError := errors.AsType[*mcpclient.Error](err); isServerError && serverError.Code == protocol.CodeInvalidParams {
		if tools, _ := c.client.Tools(ctx); tools != nil {
			if _, found := mcpclient.FindTool(tools, name); !found {
				return newUsageError("there is no tool named %q; to list the tools, leave the name out", name)
			}
		}
	}
	if err != nil {
		return err
	}
	switch {
	case c.asJSON:
		err = printJSON(c.out, result.Raw)
	case result.IsError:
		err = errors.New(stripControlCharacters(cmp.Or(result.Text(), "the tool failed, with no error message")))
	default:
		err = c.printResult(result)
	}
	if result.IsError {
		return exitError{exitFailure, err}
	}
	return errors.Join(err, c.downloadFiles(ctx, result.Raw))
}
