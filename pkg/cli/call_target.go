package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"

	"github.com/spf13/cobra"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/mcpclient"
)

// target is the server that a command connects to: the one at url, or else the project's own app.
type target struct {
	url              string
	headers          []string
	signIn           bool
	user             string
	stubServers      stubServers
	connectionTokens connectionTokens
	// usesProjectData shares the stored data of "oriel dev" with the local app.
	usesProjectData bool

	// open sets the rest. app is nil for a server at a URL.
	endpoint string
	header   http.Header
	app      *declaration.App
}

func (t *target) addFlags(command *cobra.Command) {
	flags := command.Flags()
	addHeaderFlag(command, &t.headers)
	flags.BoolVar(&t.signIn, "sign-in", false, "sign in to the server at the URL with OAuth, in your browser")
	flags.StringVar(&t.user, "user", "developer", `who is signed in to the local app or a running "oriel dev", with every scope; "" for nobody`)
	flags.StringArrayVar((*[]string)(&t.connectionTokens), "connect", nil, "connect the local app's user with an access token, as `NAME=TOKEN`")
	t.stubServers.addFlag(command)
}

// open starts the server or signs in to it, as needed.
func (t *target) open(command *cobra.Command, progress *terminal) (stop func(), err error) {
	t.header, err = parseHeaders(t.headers)
	if err != nil {
		return nil, err
	}
	if err := t.connectionTokens.validateSyntax(); err != nil {
		return nil, err
	}
	if t.url != "" {
		if t.connectionTokens != nil {
			return nil, newUsageError("--connect is for the local app; for a URL, call its connect tool")
		}
		if !command.Flags().Changed("user") {
			t.user = ""
		}
		if t.stubServers != nil {
			return nil, newUsageError(`--stand-in is for the local app; give it to the "oriel dev" that serves the URL`)
		}
		return func() {}, t.openURL(command.Context(), progress)
	}
	if t.signIn {
		return nil, newUsageError("--sign-in needs a URL; the local app has you signed in already, as --user")
	}
	local, stop, err := startLocal(command.Context(), progress, []string{t.stubServers.envVariable(), t.connectionTokens.envVariable()}, t.usesProjectData)
	if err != nil {
		return nil, exitError{exitUnreachable, err}
	}
	if err := t.connectionTokens.validateNames(local.App()); err != nil {
		stop()
		return nil, err
	}
	t.endpoint = local.Endpoint
	t.app = local.App()
	if t.user != "" && t.header.Get("Authorization") == "" {
		maps.Copy(t.header, local.NewAuthHeader(t.user))
	}
	return stop, nil
}

func (t *target) openURL(ctx context.Context, progress *terminal) error {
	t.endpoint = t.url
	if _, err := mcpclient.New(mcpclient.Options{Endpoint: t.url}); err != nil {
		return exitError{exitUsage, err}
	}
	if t.user != "" {
		return t.signInAsUser(ctx)
	}
	if !t.signIn {
		return nil
	}
	token, err := mcpclient.SignIn(ctx, t.url, func(page string) {
		progress.printf("To sign in, open this in your browser:\n\n  %s\n\n", progress.colorize(cyan, stripControlCharacters(page)))
	})
	if err != nil {
		return exitError{exitSignIn, fmt.Errorf("signing in: %s", stripControlCharacters(err.Error()))}
	}
	maps.Copy(t.header, token)
	return nil
}

// classifyError adds a hint and an exit status to a server error.
func (t *target) classifyError(err error) error {
	if exit, isExitError := errors.AsType[exitError](err); isExitError {
		return exit
	}
	status := exitUnreachable
	hint := ""
	serverError, isServerError := errors.AsType[*mcpclient.Error](err)
	switch {
	case errors.Is(err, context.Canceled):
		return exitError{exitUnreachable, errors.New("interrupted")}
	case errors.Is(err, context.DeadlineExceeded):
		return exitError{exitUnreachable, errors.New("the server did not finish in time; to wait longer, raise --timeout")}
	case mcpclient.RequiresAuthentication(err) && t.app != nil:
		status, hint = exitSignIn, "\nName a user with --user"
	case mcpclient.RequiresAuthentication(err):
		status, hint = exitSignIn, "\nUse --sign-in, or --user for \"oriel dev\", or give a token with --header \"Authorization: Bearer ...\""
	case t.app == nil && isServerError && serverError.Code == 0:
		hint = "\nCheck that the URL is the server's MCP endpoint, which often ends in /mcp"
	case t.app == nil && errors.As(err, new(*url.Error)):
		hint = "\nCheck the URL, and that the server is running"
	}
	return exitError{status, errors.New(stripControlCharacters(err.Error()) + hint)}
}
