// Package process runs child processes.
package process

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

// Output runs command to completion and returns its stdout. If it fails, the
// error includes its stderr, unless the caller set command.Stderr.
func Output(command *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	if command.Stderr == nil {
		command.Stderr = &stderr
	}
	stdout, err := command.Output()
	return stdout, wrapError(command, stderr.Bytes(), err)
}

// CombinedOutput runs command to completion and returns its interleaved stdout
// and stderr. If it fails, the error includes both.
func CombinedOutput(command *exec.Cmd) ([]byte, error) {
	output, err := command.CombinedOutput()
	return output, wrapError(command, output, err)
}

// Run runs command to completion with the streams that the caller set.
func Run(command *exec.Cmd) error { return wrapError(command, nil, command.Run()) }

func wrapError(command *exec.Cmd, output []byte, err error) error {
	if err == nil {
		return nil
	}
	name := filepath.Base(command.Path)
	output = bytes.TrimSpace(output)
	if len(output) == 0 {
		return fmt.Errorf("%s: %w", name, err)
	}
	return fmt.Errorf("%s: %w\n%s", name, err, output)
}

// Child is a background process that does not outlive this one.
type Child struct {
	process *os.Process
	exited  chan struct{}
	err     error
}

// Start runs command in the background. Read its output through command.Stdout
// and command.Stderr: Start waits for the process, which closes any StdoutPipe.
func Start(command *exec.Cmd) (*Child, error) {
	// A grandchild that inherited the output pipes must not block Wait.
	command.WaitDelay = time.Second
	if err := command.Start(); err != nil {
		return nil, err
	}
	child := &Child{process: command.Process, exited: make(chan struct{})}
	release := killWithParent(child.process)
	go func() {
		child.err = command.Wait()
		close(child.exited)
		release()
	}()
	return child, nil
}

// PID returns the process ID.
func (c *Child) PID() int { return c.process.Pid }

// Exited is closed once the process has exited.
func (c *Child) Exited() <-chan struct{} { return c.exited }

// Wait blocks until the process exits, and returns the result of [exec.Cmd.Wait].
func (c *Child) Wait() error {
	<-c.exited
	return c.err
}

// Kill terminates the process immediately and waits for it.
func (c *Child) Kill() {
	_ = c.process.Kill() // fails only if it has already exited
	<-c.exited
}

// Stop sends signal, kills the process if it is still running after gracePeriod, and waits for it.
func (c *Child) Stop(signal os.Signal, gracePeriod time.Duration) error {
	_ = c.process.Signal(signal) // fails only if it has already exited, or on Windows
	select {
	case <-c.exited:
	case <-time.After(gracePeriod):
		c.Kill()
	}
	return c.err
}

// killWithParent kills child when this process exits, even by SIGKILL. Call
// release once the child has been waited for, since its PID may then be reused.
//
// A shell waits for EOF on a pipe that only this process has open, which works
// on macOS as well as Linux. Where there is no shell, it does nothing.
func killWithParent(child *os.Process) (release func()) {
	watcher := exec.Command("/bin/sh", "-c", `read _; kill -9 "$0"`, strconv.Itoa(child.Pid))
	_, err := watcher.StdinPipe()
	if err == nil {
		err = watcher.Start()
	}
	if err != nil {
		return func() {}
	}
	return func() {
		_ = watcher.Process.Kill() // Ctrl-C may have terminated it already
		_ = watcher.Wait()
	}
}
