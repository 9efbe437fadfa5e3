package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/internal/server/table"
	"github.com/oriel/oriel/pkg/internal/server/table/embedded"
)

// requireTable declares that the app stores data in its table, which the deployment then creates.
func (s *Server) requireTable() { s.usesTable = true }

// AddCollection reserves a collection's name.
func (s *Server) AddCollection(name string) error {
	s.requireTable()
	return addEntry(s, &s.collections, name, struct{}{})
}

// Table returns Runtime.Table, or else the embedded database in the app's data directory.
// It does not start the server.
func (s *Server) Table() (table.Table, error) {
	if s.runtime.Table != nil {
		return s.runtime.Table, nil
	}
	// On AWS, a function has its table only after the app is defined.
	if !s.started.Load() && os.Getenv("AWS_LAMBDA_RUNTIME_API") != "" {
		return nil, errors.New("a function cannot use stored data while its app is being defined; use it in a handler")
	}
	directory, err := s.FindDataDirectory()
	return embedded.Table{Path: filepath.Join(directory, layout.TableFile)}, err
}

// FindDataDirectory returns the directory of the data that an app stores outside AWS.
func (s *Server) FindDataDirectory() (string, error) {
	if directory := os.Getenv(env.DataDirectory); directory != "" {
		return directory, nil
	}
	// A file in an instance would be lost with it.
	if os.Getenv("AWS_LAMBDA_RUNTIME_API") != "" {
		return "", errors.New("this function has no table; use stored data only in a handler, and deploy with orielcdk")
	}
	root, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("there is no directory for the app's data; set %s: %w", env.DataDirectory, err)
	}
	return filepath.Join(root, "oriel", s.options.Name), nil
}

// RequireUserID returns the ID of the user whose request ctx belongs to. For an
// anonymous caller, the error makes the host start its OAuth flow.
func RequireUserID(ctx context.Context) (string, error) {
	call := CallFromContext(ctx)
	switch {
	case call == nil:
		return "", errors.New("the context has no user; pass the handler's context, or name the user with ForUser")
	case call.User != nil:
		return call.User.ID(), nil
	case call.Server.options.Access.UsesIssuer():
		return "", call.Server.authorizer.RequireSignIn(call.origin)
	}
	return "", errors.New("the request has no user; set Options.Access to oriel.OAuth or oriel.Cognito, or serve the app over stdio")
}
