package server

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json/jsontext"
	"errors"
	"io"
	"sync"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/auth"
)

// maxInFlight is the limit on a stdio client's concurrent requests.
const maxInFlight = 256

// ServeStdio serves one client with newline-delimited messages, until in reaches EOF. The client is a
// local user with every scope.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	s.startOnce.Do(s.start)
	session := &stdioSession{server: s, out: out, user: &auth.User{Subject: "local", Scopes: s.describeBasics().Scopes()}}
	s.connectionListener = new(connectionListener)
	defer s.connectionListener.close()
	if s.tracer != nil {
		defer s.tracer.Flush(context.WithoutCancel(ctx))
	}
	defer session.requests.Wait()
	semaphore := make(chan struct{}, maxInFlight)
	for reader := bufio.NewReaderSize(in, 64<<10); ; {
		line, err := readLine(reader)
		if len(bytes.TrimSpace(line)) > 0 {
			semaphore <- struct{}{}
			session.handleLine(ctx, line, func() { <-semaphore })
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// readLine returns the next line, truncated to just over protocol.MaxBodyBytes.
func readLine(reader *bufio.Reader) (line []byte, err error) {
	for isPrefix := true; isPrefix && err == nil; {
		var part []byte
		part, isPrefix, err = reader.ReadLine()
		if len(line) <= protocol.MaxBodyBytes {
			line = append(line, part...)
		}
	}
	return line, err
}

type stdioSession struct {
	server   *Server
	user     *auth.User
	requests sync.WaitGroup
	// cancelFuncs maps a request ID to its context.CancelFunc.
	cancelFuncs       sync.Map
	negotiatedVersion string
	clientName        string

	writeMutex sync.Mutex
	out        io.Writer
}

func (s *stdioSession) handleLine(ctx context.Context, line []byte, release func()) {
	var envelope struct {
		ID     jsontext.Value `json:"id"`
		Method string         `json:"method"`
		Params struct {
			RequestID  jsontext.Value `json:"requestId"`
			ClientInfo struct {
				Name string `json:"name"`
			} `json:"clientInfo"`
		} `json:"params"`
	}
	_ = protocol.Unmarshal(line, &envelope) // the dispatcher reports a parse error
	if cancel, found := s.cancelFuncs.Load(string(envelope.Params.RequestID)); found && envelope.Method == "notifications/cancelled" {
		cancel.(context.CancelFunc)()
	}

	x := newExchange(ctx, "")
	x.User = s.user
	x.negotiatedVersion = s.negotiatedVersion
	x.clientName = s.clientName
	x.stream = s
	ctx, cancel := context.WithCancel(ctx)
	if envelope.ID != nil {
		s.cancelFuncs.Store(string(envelope.ID), cancel)
	}
	serve := func() {
		defer release()
		defer cancel()
		defer s.cancelFuncs.Delete(string(envelope.ID))
		defer s.server.logRequest(ctx, x)
		if response := s.server.handleBody(ctx, x, line, nil); ctx.Err() == nil { // a cancelled request gets no response
			s.finish(response)
		}
	}
	if envelope.Method != "initialize" {
		s.requests.Go(serve)
		return
	}
	serve() // later requests depend on the negotiated revision
	s.negotiatedVersion = x.negotiatedVersion
	s.clientName = envelope.Params.ClientInfo.Name
}

func (s *stdioSession) send(message []byte) {
	if len(message) > 0 {
		s.writeMutex.Lock()
		defer s.writeMutex.Unlock()
		_, _ = s.out.Write(append(message, '\n')) // a client that disconnects also closes the input
	}
}

func (s *stdioSession) finish(response []byte) bool {
	s.send(response)
	return true
}
