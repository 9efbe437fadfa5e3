package check

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/oriel/oriel/pkg/internal/mcpclient"
	"github.com/oriel/oriel/pkg/internal/protocol"
)

const (
	// maxResultLength is the approximate length above which Claude replaces a result with a file name.
	maxResultLength = 150_000
	// maxTextLength is Claude Code's 25,000 tokens, at four characters each.
	maxTextLength = 100_000
)

// successfulCall is a call that succeeded in the server's oldest revision.
type successfulCall struct {
	arguments jsontext.Value
	result    *mcpclient.ToolResult
}

// getSkipReason returns the reason that tool must not be called, or "".
func (c *checker) getSkipReason(tool mcpclient.Tool) string {
	_, isRequested := c.Calls[tool.Name]
	switch {
	case slices.Contains(c.Skip, tool.Name):
		return "--skip names it"
	case isRequested:
		return ""
	case !tool.IsReadOnly():
		return "it is not marked read-only; --call " + tool.Name + " allows it"
	case c.Offline && (tool.Annotations.OpenWorld == nil || *tool.Annotations.OpenWorld):
		return "it may access external services, and --offline is set"
	}
	return ""
}

func (c *checker) callTools(ctx context.Context) map[string]successfulCall {
	calls := map[string]successfulCall{}
	for _, tool := range c.tools {
		if reason := c.getSkipReason(tool); reason != "" {
			c.addSkipped(tool.Name, "Not called: %s.", reason)
			continue
		}
		arguments := c.prepareArguments(ctx, tool)
		if arguments == nil {
			continue
		}
		c.report.Called = append(c.report.Called, tool.Name)
		for i, client := range c.clients {
			var result *mcpclient.ToolResult
			c.runStep(ctx, "Calling "+tool.Name, func(ctx context.Context) { result = c.callTool(ctx, client, tool, arguments) })
			if i == 0 && result != nil {
				calls[tool.Name] = successfulCall{arguments, result}
			}
			if result == nil || !tool.IsReadOnly() { // a tool that writes is called only once
				break
			}
		}
	}
	return calls
}

// prepareArguments returns the arguments for tool. If there are none, it records the reason and returns nil.
func (c *checker) prepareArguments(ctx context.Context, tool mcpclient.Tool) (arguments jsontext.Value) {
	if requested := c.Calls[tool.Name]; requested != nil {
		var err error
		c.runWithTimeout(ctx, func(ctx context.Context) { arguments, err = c.clients[0].UploadLocalFiles(ctx, tool.Name, requested) })
		if err != nil {
			c.addSkipped(tool.Name, "Not called: uploading %v.", err)
		}
		return arguments
	}
	arguments, missingPaths := generateArguments(tool.InputSchema)
	switch {
	case len(missingPaths) == 0:
		return arguments
	case !tool.VisibleTo("model") || tool.Name == protocol.JobStatusTool || tool.Name == protocol.JobCancelTool:
		c.addSkipped(tool.Name, "Not called: it needs %s from a view or from another call.", formatShortList(missingPaths))
	default:
		c.addSkipped(tool.Name, "Not called: its schema has no example of %s; add one (the example tag in Oriel), or use --call '%s={...}'.",
			formatShortList(missingPaths), tool.Name)
	}
	return nil
}

// callTool validates one call, and returns its result if it succeeded.
func (c *checker) callTool(ctx context.Context, client *mcpclient.Client, tool mcpclient.Tool, arguments jsontext.Value) *mcpclient.ToolResult {
	result, err := client.CallTool(ctx, tool.Name, arguments)
	serverErr, _ := errors.AsType[*mcpclient.Error](err)
	switch {
	case mcpclient.RequiresAuthentication(err):
		c.addSkipped(tool.Name, "No result: it needs sign-in, or more scopes; use --sign-in or --header.")
	case errors.Is(err, mcpclient.ErrInputRequired), mcpclient.ErrorCode(err) == protocol.CodeMissingCapability:
		c.addSkipped(tool.Name, "No result in %s: it requires elicitation.", client.Server.Version)
	case errors.Is(err, context.DeadlineExceeded):
		c.addFinding(slowCall, tool.Name, "The call had not ended after %v. Hosts time out after about a minute.", c.Timeout)
	case mcpclient.ErrorCode(err) == protocol.CodeInvalidParams:
		c.addFinding(failedCall, tool.Name, "Called with %s, it rejected the arguments: %s.", truncateText(string(arguments)), truncateText(serverErr.Message))
	case err != nil:
		c.addFinding(protocolErrorResult, tool.Name, "Called with %s in %s, it returned %s.", truncateText(string(arguments)), client.Server.Version, truncateText(err.Error()))
	case result.IsError:
		c.addFinding(failedCall, tool.Name, "Called with %s, it failed: %q.", truncateText(string(arguments)), truncateText(result.Text()))
	default:
		c.checkResult(client, tool, result)
		return result
	}
	return nil
}

func (c *checker) checkResult(client *mcpclient.Client, tool mcpclient.Tool, result *mcpclient.ToolResult) {
	text := result.Text()
	hasMedia := slices.ContainsFunc(result.Content, func(block mcpclient.Block) bool { return block.Type != "text" })
	if tool.VisibleTo("model") { // a view needs no text, and has no size limit
		if strings.TrimSpace(text) == "" && !hasMedia {
			c.addFinding(noText, tool.Name, "The result has no text.")
		}
		// Lengths are rounded so that both revisions produce the same finding.
		if size := countUTF16Units(string(result.Raw)); size > maxResultLength {
			c.addFinding(oversizedResult, tool.Name, "The result has about %d,000 characters, and past 150,000 Claude withholds it from model and view.", size/1000)
		} else if size := countUTF16Units(text); size > maxTextLength {
			c.addFinding(longText, tool.Name, "The text has about %d,000 characters, and past 100,000 Claude Code withholds it.", size/1000)
		}
	}

	switch {
	case result.Structured != nil && result.Structured.Kind() != '{' && !client.IsModern():
		c.addFinding(badOutput, tool.Name, "structuredContent is not an object, which the 2025 revisions require.")
	case tool.OutputSchema == nil:
	case result.Structured == nil:
		c.addFinding(badOutput, tool.Name, "The tool has an outputSchema, and its result has no structuredContent.")
	case client == c.clients[0] || result.Structured.Kind() == '{': // the modern revision may unwrap a value that the legacy schema wraps
		c.checkOutput(tool, result.Structured)
	}
}

func (c *checker) checkOutput(tool mcpclient.Tool, output jsontext.Value) {
	var outputSchema jsonschema.Schema
	var resolved *jsonschema.Resolved
	err := protocol.Unmarshal(tool.OutputSchema, &outputSchema)
	if err == nil {
		resolved, err = outputSchema.Resolve(nil)
	}
	if err != nil { // the schema may still be valid: Go's regexp has no lookahead
		c.addSkipped(tool.Name, "Its result was not validated against outputSchema: %s.", truncateText(err.Error()))
		return
	}
	var value any
	_ = protocol.Unmarshal(output, &value) // the client parsed it
	if err := resolved.Validate(value); err != nil {
		c.addFinding(badOutput, tool.Name, "structuredContent does not match outputSchema: %s.", truncateText(err.Error()))
	}
}

// countUTF16Units returns the length of text as JavaScript counts it.
func countUTF16Units(text string) (count int) {
	for _, r := range text {
		count += utf16.RuneLen(r)
	}
	return count
}
