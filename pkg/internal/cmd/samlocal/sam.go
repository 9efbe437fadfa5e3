package main

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/util/ctxutil"
	"github.com/oriel/oriel/pkg/internal/util/process"
)

// startSAM returns once SAM is listening. variables override those that the template declares.
func startSAM(ctx context.Context, template string, variables map[string]string) (address string, stop func(), err error) {
	overrides := filepath.Join(filepath.Dir(template), "sam-variables.json")
	if err := os.WriteFile(overrides, protocol.MustMarshal(map[string]any{"Parameters": variables}), 0o600); err != nil {
		return "", nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	address = listener.Addr().String()
	_, port, _ := net.SplitHostPort(address)
	_ = listener.Close() // SAM reports a port that is still in use

	command := exec.Command("sam", "local", "start-api",
		"--template", template, "--env-vars", overrides, "--port", port, "--warm-containers", "LAZY")
	command.Stdout = os.Stderr
	command.Stderr = os.Stderr
	sam, err := process.Start(command)
	if err != nil {
		return "", nil, err
	}
	// On SIGINT, SAM removes its containers and exits with an error status.
	stop = func() { _ = sam.Stop(os.Interrupt, time.Minute) }
	err = ctxutil.WaitUntil(ctx, func() (bool, error) {
		select {
		case <-sam.Exited():
			return false, errors.Join(errors.New("SAM exited before it was listening"), sam.Wait())
		default:
		}
		connection, err := net.Dial("tcp", address)
		if err != nil {
			return false, nil //nolint:nilerr // not listening yet
		}
		return true, connection.Close()
	})
	if err != nil {
		stop()
		return "", nil, err
	}
	return address, stop, nil
}
