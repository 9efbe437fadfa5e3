package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/oriel/oriel/pkg/internal/mcpclient"
	"github.com/oriel/oriel/pkg/internal/testutil/measure"
	"github.com/oriel/oriel/pkg/internal/util/process"
)

// devServer is a running "oriel dev" or "oriel inspect".
type devServer struct {
	child    *process.Child
	dir      string
	lines    *bufio.Scanner
	endpoint string
}

// startDevServer starts dev or inspect, and returns after the emulator's page and tools/list have been served.
func (p project) startDevServer(ctx context.Context, args ...string) (*devServer, error) {
	command := p.newCommand(ctx, append(args, "--port", "0")...)
	child, lines, err := startWithScanner(command, &command.Stdout, &command.Stderr)
	if err != nil {
		return nil, err
	}
	d := &devServer{child: child, dir: p.dir, lines: lines}
	if err := d.waitUntilReady(ctx); err != nil {
		return nil, errors.Join(err, d.stop())
	}
	return d, nil
}

func (d *devServer) waitUntilReady(ctx context.Context) error {
	pageURL, err := d.readAddress("Emulator")
	if err != nil {
		return err
	}
	d.endpoint, err = d.readAddress("MCP")
	if err != nil {
		return err
	}
	if _, err := d.send(ctx, mcpclient.Request{Method: "tools/list"}); err != nil {
		return err
	}
	page, err := mcpclient.Endpoint{URL: pageURL}.Do(ctx, http.MethodGet, mcpclient.Message{})
	if err == nil && page.Status != http.StatusOK {
		return fmt.Errorf("GET %s returned status %d", pageURL, page.Status)
	}
	return err
}

func (d *devServer) readAddress(label string) (string, error) {
	line, err := d.waitForLine("  " + label + " ")
	return strings.TrimSpace(strings.Replace(line, label, "", 1)), err
}

func (d *devServer) stop() error {
	return d.child.Stop(os.Interrupt, timeout)
}

// waitForLine returns the next output line that contains text.
func (d *devServer) waitForLine(text string) (string, error) {
	var skippedLines []string
	for d.lines.Scan() {
		line := d.lines.Text()
		if strings.Contains(line, text) {
			return line, nil
		}
		skippedLines = append(skippedLines, line)
		if strings.Contains(line, "The last good build is still serving") {
			break
		}
	}
	return "", fmt.Errorf("expected %q in the output:\n%s", text, strings.Join(skippedLines, "\n"))
}

func (d *devServer) send(ctx context.Context, request mcpclient.Request) (measure.Response, error) {
	raw, err := mcpclient.Endpoint{URL: d.endpoint}.Do(ctx, http.MethodPost, request.Encode(requestID))
	if err != nil {
		return measure.Response{}, err
	}
	response, err := measure.DecodeResponse(raw)
	if err != nil {
		return response, err
	}
	return response, measure.NewValidator(requestID, measure.Object{})(response)
}

// editView saves a change to a view, and returns once it is served.
func (d *devServer) editView(ctx context.Context, original []byte) error {
	marker := rand.Text()
	if err := os.WriteFile(filepath.Join(d.dir, editedViewPath), fmt.Appendf(nil, "%sconsole.debug(%q);\n", original, marker), 0o644); err != nil {
		return err
	}
	if _, err := d.waitForLine("Rebuilt the views"); err != nil {
		return err
	}
	response, err := d.send(ctx, mcpclient.NewReadRequest(editedViewURI))
	if html, _ := measure.GetPath(response.Result, "contents", 0, "text").(string); err == nil && !strings.Contains(html, marker) {
		return errors.New("the view that dev serves does not contain the change")
	}
	return err
}

// editGo saves a change to the app, and returns after a rebuilt function has responded.
func (d *devServer) editGo(ctx context.Context, path string) error {
	marker := rand.Text()
	source := fmt.Appendf(nil, "package %s\n\nfunc init() { println(%q) }\n", filepath.Base(filepath.Dir(path)), marker)
	if err := os.WriteFile(filepath.Join(d.dir, path), source, 0o644); err != nil {
		return err
	}
	if _, err := d.waitForLine("Rebuilt the functions"); err != nil {
		return err
	}
	if _, err := d.send(ctx, mcpclient.NewInitializeRequest()); err != nil {
		return err
	}
	_, err := d.waitForLine(marker)
	return err
}

func (d *devServer) newGoReloadStep(ctx context.Context, name, path string) step {
	return step{name: name, rounds: 7, target: time.Second, run: func() error { return d.editGo(ctx, path) }, cleanUp: func() error {
		_, err := d.waitForLine("Generated the data files")
		return err
	}}
}
