package bundler

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// Error lists the errors in a view's source.
type Error struct {
	Messages []Message
}

// Message is one error. File is relative to the project, as in
// views/picker/main.ts. Line and Column count from 1, and are 0 when unknown.
type Message struct {
	File   string
	Line   int
	Column int
	Text   string
}

func (e *Error) Error() string {
	lines := make([]string, len(e.Messages))
	for i, message := range e.Messages {
		location := message.File
		if message.Line > 0 {
			location = fmt.Sprintf("%s:%d:%d", message.File, message.Line, message.Column)
		}
		lines[i] = location + ": " + message.Text
	}
	return strings.Join(lines, "\n")
}

func newFileError(dir, name, format string, args ...any) *Error {
	return &Error{Messages: []Message{{File: projectPath(dir, name), Text: fmt.Sprintf(format, args...)}}}
}

func newCompileError(dir string, buildErrors []api.Message) *Error {
	var messages []Message
	for _, buildError := range buildErrors {
		if toolchainError, ok := buildError.Detail.(*Error); ok {
			messages = append(messages, toolchainError.Messages...)
			continue
		}
		message := Message{File: projectPath(dir, pageFile), Text: buildError.Text}
		if position := buildError.Location; position != nil && filepath.Base(position.File) != entryFile {
			message.Line = position.Line
			message.Column = position.Column + 1
			if !strings.HasPrefix(position.File, inlineNamespace+":") {
				message.File = position.File
			}
		}
		if name, ok := strings.CutPrefix(buildError.Text, `Could not resolve "`); ok && !strings.HasPrefix(name, ".") {
			message.Text += `: add its package to "dependencies" in views/package.json`
		}
		messages = append(messages, message)
	}
	return &Error{Messages: messages}
}

// newToolchainError makes the absolute paths in the messages of Vite or Tailwind relative to the project.
func newToolchainError(dir string, messages []Message) *Error {
	for i, message := range messages {
		path, err := filepath.Rel(projectRoot(dir), message.File)
		if err != nil {
			path = projectPath(dir, "")
		}
		messages[i].File = filepath.ToSlash(path)
	}
	return &Error{Messages: messages}
}
