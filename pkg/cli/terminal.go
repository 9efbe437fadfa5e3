package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/term"
)

// color is an ANSI text attribute.
type color int

const (
	bold   color = 1
	dim    color = 2
	red    color = 31
	green  color = 32
	yellow color = 33
	cyan   color = 36
)

// terminal is an output stream that uses color only on a TTY. It is safe for concurrent use.
type terminal struct {
	mutex    sync.Mutex
	out      io.Writer
	useColor bool
}

func newTerminal(out io.Writer) *terminal {
	file, isFile := out.(*os.File)
	useColor := isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return &terminal{out: out, useColor: useColor}
}

func (t *terminal) Write(data []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.out.Write(data)
}

func (t *terminal) printf(format string, args ...any) { fmt.Fprintf(t, format, args...) }

func (t *terminal) colorize(c color, text string) string {
	if !t.useColor {
		return text
	}
	return fmt.Sprintf("\x1b[%dm%s\x1b[0m", c, text)
}

// startStep prints description if the step lasts over a second. Call done when it ends.
func (t *terminal) startStep(description string) (done func()) {
	timer := time.AfterFunc(time.Second, func() { t.printf("%s\n", t.colorize(dim, description+"…")) })
	return func() { timer.Stop() }
}

// formatSize formats a count of bytes.
func formatSize(bytes int64) string {
	if bytes < 1e3 {
		return fmt.Sprintf("%d bytes", bytes)
	}
	if bytes < 1e6 {
		return fmt.Sprintf("%.1f kB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}

// stripControlCharacters prevents terminal escape injection by a server.
func stripControlCharacters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}
