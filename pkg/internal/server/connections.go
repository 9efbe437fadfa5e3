package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/contract/logrecord"
	"github.com/oriel/oriel/pkg/internal/server/connection"
	"github.com/oriel/oriel/pkg/internal/server/redact"
	"github.com/oriel/oriel/pkg/internal/util/keyfile"
)

// AddConnection adds a service, and the two pages at which a user connects to it.
func (s *Server) AddConnection(service *connection.Service) error {
	if err := addEntry(s, &s.connections, service.Name, service); err != nil {
		return err
	}
	s.requireTable()
	s.AddUserDataSource(UserDataSource{Name: "connections", Export: s.exportConnections, Delete: s.deleteConnections})
	callback := declaration.Route{Pattern: "GET " + service.CallbackPath(), Public: true, Egress: service.Hostnames}
	if service.ClientSecret != "" {
		callback.Secrets = []string{service.ClientSecret}
	}
	start := declaration.Route{Pattern: "GET " + service.StartPath(), Public: true}
	return errors.Join(
		s.AddRoute(&Route{Route: start, Handler: s.newConnectionPage(service, (*connection.Client).ServeStart)}),
		s.AddRoute(&Route{Route: callback, Handler: s.newConnectionPage(service, (*connection.Client).ServeCallback)}),
	)
}

// Connection returns the named service, or nil.
func (s *Server) Connection(name string) *connection.Service {
	service, _ := s.connections.find(name)
	return service
}

type connectionPage func(*connection.Client, http.ResponseWriter, *http.Request, connection.Site) error

func (s *Server) newConnectionPage(service *connection.Service, serve connectionPage) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		call := CallFromContext(r.Context())
		client, err := s.newConnectionClient(service)
		if err == nil && call.origin == "" {
			err = errNoOrigin
		}
		if err == nil {
			err = serve(client, w, r, connection.Site{Title: cmp.Or(s.options.Title, s.options.Name), Origin: call.origin})
		} else {
			http.Error(w, "The app cannot connect accounts; its log has the cause.", http.StatusInternalServerError)
		}
		if err != nil && r.Context().Err() == nil { // after a timeout, the dispatcher owns the record
			call.record.Outcome = logrecord.HandlerError
			call.record.Error = redact.ForLog(err)
		}
	}
}

var errNoOrigin = errors.New("the app's public URL is unknown, so there is no page to connect at; set OAuth.Audience to the connector URL")

func (s *Server) newConnectionClient(service *connection.Service) (*connection.Client, error) {
	runtime := s.Runtime()
	store, err := s.Table()
	if err != nil {
		return nil, err
	}
	key, err := s.getConnectionKey()
	if err != nil {
		return nil, err
	}
	return &connection.Client{
		Service: service, Table: store, Key: key, Transport: runtime.Transport,
		GetSecret:   func(ctx context.Context, name string) (string, error) { return ReadSecret(ctx, runtime.Secret, name) },
		StaticToken: findStaticToken(service.Name),
	}, nil
}

// findStaticToken returns the token that --connect supplied to the local stack, if any.
func findStaticToken(name string) string {
	for entry := range strings.FieldsSeq(os.Getenv(env.ConnectionTokens)) {
		if token, found := strings.CutPrefix(entry, name+"="); found && os.Getenv(env.LocalS3) != "" {
			return token
		}
	}
	return ""
}

// getConnectionKey returns the deployment's key or, for the embedded database, the one in its directory.
func (s *Server) getConnectionKey() (string, error) {
	if key := cmp.Or(s.runtime.ConnectionKey, os.Getenv(env.ConnectionKey)); key != "" {
		return key, nil
	}
	directory, err := s.FindDataDirectory()
	if err != nil {
		return "", fmt.Errorf("this function has no %s; list the connection in the Connections of a handler that it runs", env.ConnectionKey)
	}
	return keyfile.Load(filepath.Join(directory, "connection-key"))
}

// OpenAccount returns a user's connection to service, without checking who the caller is.
func (s *Server) OpenAccount(service *connection.Service, userID string) (connection.Account, error) {
	client, err := s.newConnectionClient(service)
	return connection.Account{Client: client, UserID: userID}, err
}

// OpenCallerAccount returns the connection to service of the user whose request ctx belongs to.
func OpenCallerAccount(ctx context.Context, service *connection.Service) (connection.Account, error) {
	call := CallFromContext(ctx)
	if call == nil {
		return connection.Account{}, errors.New("the context has no user; pass the handler's context")
	}
	if !slices.Contains(call.Definition.Connections, service.Name) {
		return connection.Account{}, fmt.Errorf("%s may not use the connection %s; to allow it, add %q to its Connections", &call.Definition, service.Name, service.Name)
	}
	userID, err := RequireUserID(ctx)
	if err != nil {
		return connection.Account{}, err
	}
	account, err := call.Server.OpenAccount(service, userID)
	if err == nil {
		account.Deadline = call.connectionState.deadline
	}
	return account, err
}

// NewConnectionHTTPClient returns the running handler's client, with the caller's token for service.
func NewConnectionHTTPClient(ctx context.Context, service *connection.Service) (*http.Client, error) {
	account, err := OpenCallerAccount(ctx, service)
	if err != nil {
		return nil, err
	}
	call := CallFromContext(ctx)
	return account.NewHTTPClient(ctx, connection.ClientOptions{
		Subject: call.Definition.Name, Allowlist: call.Definition.Egress, HasWritten: &call.connectionState.hasWritten,
		NewNotConnectedError: func() error { return call.NewNotConnectedError(account) },
	})
}

func (s *Server) exportConnections(ctx context.Context, userID string) (any, error) {
	statuses := map[string]connection.Status{}
	err := s.visitAccounts(userID, func(account connection.Account) error {
		status, err := account.GetStatus(ctx)
		if errors.Is(err, connection.ErrNotConnected) {
			return nil
		}
		statuses[account.Name] = status
		return err
	})
	return statuses, err
}

func (s *Server) deleteConnections(ctx context.Context, userID string) error {
	return s.visitAccounts(userID, func(account connection.Account) error {
		_, err := account.Disconnect(ctx)
		return err
	})
}

func (s *Server) visitAccounts(userID string, visit func(connection.Account) error) error {
	for _, service := range s.connections.entries {
		account, err := s.OpenAccount(service, userID)
		if err != nil {
			return err
		}
		if err := visit(account); err != nil {
			return err
		}
	}
	return nil
}
