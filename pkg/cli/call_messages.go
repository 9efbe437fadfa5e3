package cli

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/oriel/oriel/pkg/internal/mcpclient"
	"github.com/oriel/oriel/pkg/internal/protocol"
)

// maxMessageBytes exceeds any server's request size limit.
const maxMessageBytes = 32 << 20

// openMessages opens the file of --messages, and returns the action that sends them.
func (c *callCommand) openMessages(command *cobra.Command) (func(context.Context) error, error) {
	if c.messages == "-" {
		return func(ctx context.Context) error { return c.sendMessages(ctx, newStdinReader(command)) }, nil
	}
	file, err := os.Open(c.messages)
	if err != nil {
		return nil, newUsageError("--messages: %w", err)
	}
	return func(ctx context.Context) error {
		defer file.Close()
		return c.sendMessages(ctx, file)
	}, nil
}

// newStdinReader returns a reader of stdin that Ctrl-C interrupts.
func newStdinReader(command *cobra.Command) io.Reader {
	reader, writer := io.Pipe()
	context.AfterFunc(command.Context(), func() { writer.CloseWithError(context.Canceled) })
	go func() {
		_, err := io.Copy(writer, command.InOrStdin())
		writer.CloseWithError(err)
	}()
	return reader
}

// newUTF8Reader strips a byte order mark, and converts UTF-16 that has one.
func newUTF8Reader(file io.Reader) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(transform.Nop))
}

// sendMessages prints each response before reading the next line, so a script can choose requests from earlier
// responses. The exit status is the highest of all requests.
func (c *callCommand) sendMessages(ctx context.Context, input io.Reader) error {
	lines := bufio.NewScanner(newUTF8Reader(input))
	lines.Buffer(nil, maxMessageBytes)
	maxStatus := 0
	lineNumber := 1
	for ; ctx.Err() == nil && lines.Scan(); lineNumber++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		response, status := c.sendMessage(ctx, lineNumber, lines.Bytes())
		maxStatus = max(maxStatus, status)
		if response != nil {
			response["jsonrpc"] = "2.0"
			c.out.printf("%s\n", protocol.MustMarshal(response))
		}
	}
	switch err := lines.Err(); {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, bufio.ErrTooLong):
		return newUsageError("line %d of the messages is over 32 MiB; put one request on each line", lineNumber)
	case err != nil:
		return newUsageError("--messages: %w", err)
	case maxStatus != 0:
		return exitError{status: maxStatus}
	}
	return nil
}

// sendMessage sends one line. A request with no id takes the line's number.
func (c *callCommand) sendMessage(ctx context.Context, lineNumber int, line []byte) (response mcpclient.Params, status int) {
	id, method, params, err := parseMessage(line)
	response = mcpclient.Params{"id": lineNumber}
	if id != nil {
		response["id"] = id
	}
	if err != nil {
		response["error"] = protocol.Errorf(protocol.CodeInvalidRequest, `line %d is not a request such as {"method":"tools/list"}: %v`, lineNumber, err)
		return response, exitUsage
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	var result jsontext.Value
	switch {
	case strings.HasPrefix(method, "notifications/"): // the command owns the connection that these apply to
		return nil, 0
	case method == "initialize":
		result = c.client.Server.InitializeResult
	default:
		result, err = c.client.Follow(ctx, method, params)
	}
	if err != nil {
		exit, _ := errors.AsType[exitError](c.classifyError(err))
		response["error"] = protocol.Errorf(protocol.CodeInternal, "%v", exit.err)
		if serverError, isServerError := errors.AsType[*mcpclient.Error](err); isServerError && serverError.Code != 0 {
			response["error"] = serverError
		}
		return response, exit.status
	}
	response["result"] = result
	var outcome struct {
		IsError bool `json:"isError"`
	}
	if protocol.Unmarshal(result, &outcome) == nil && outcome.IsError {
		return response, exitFailure
	}
	return response, 0
}

// parseMessage preserves the raw arguments, so that no number is rounded.
func parseMessage(line []byte) (id jsontext.Value, method string, params mcpclient.Params, err error) {
	var message struct {
		ID     jsontext.Value            `json:"id"`
		Method string                    `json:"method"`
		Params map[string]jsontext.Value `json:"params"`
	}
	if err := protocol.Unmarshal(line, &message); err != nil {
		return nil, "", nil, err
	}
	if message.Method == "" {
		return message.ID, "", nil, errors.New("it has no method")
	}
	params = mcpclient.Params{}
	for name, value := range message.Params {
		var decoded any = value
		// The client copies strings into headers, and adds to _meta.
		if value.Kind() == '"' || name == "_meta" {
			decoded = nil
			if err := protocol.Unmarshal(value, &decoded); err != nil {
				return message.ID, "", nil, fmt.Errorf("in %s, %w", name, err)
			}
		}
		params[name] = decoded
	}
	return message.ID, message.Method, params, nil
}
