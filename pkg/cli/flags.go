package cli

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/server/egress"
)

// addChoiceFlag adds a flag whose help and completion offer its choices.
func addChoiceFlag[T ~string](command *cobra.Command, value *T, name string, choices []T, usage string) {
	command.Flags().Var(&choice[T]{value, choices}, name, usage+": "+strings.Join(toStrings(choices), ", "))
	cobra.CheckErr(command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(toStrings(choices), cobra.ShellCompDirectiveNoFileComp)))
}

// choice is the value of an enum flag.
type choice[T ~string] struct {
	value   *T
	choices []T
}

func (c *choice[T]) String() string { return string(*c.value) }

func (c *choice[T]) Type() string { return "name" }

func (c *choice[T]) Set(text string) error {
	for _, known := range c.choices {
		if strings.EqualFold(text, string(known)) {
			*c.value = known
			return nil
		}
	}
	return fmt.Errorf("choose one of %s", strings.Join(toStrings(c.choices), ", "))
}

func toStrings[T ~string](values []T) (names []string) {
	for _, value := range values {
		names = append(names, string(value))
	}
	return names
}

func addHeaderFlag(command *cobra.Command, lines *[]string) {
	command.Flags().StringArrayVarP(lines, "header", "H", nil, `a header for each request to the server, as "Name: value"`)
}

// parseHeaders reads the values of --header. They contain secrets, so no error quotes them.
func parseHeaders(lines []string) (http.Header, error) {
	header := http.Header{}
	for _, line := range lines {
		name, value, found := strings.Cut(line, ":")
		if !found || name == "" || strings.ContainsAny(name, " \t") || strings.ContainsAny(line, "\r\n") {
			return nil, newUsageError(`--header takes a name and a value on one line, such as "Authorization: Bearer abc"`)
		}
		header.Add(name, strings.TrimSpace(value))
	}
	return header, nil
}

func addPortFlag(command *cobra.Command, defaultPort uint16) {
	command.Flags().Uint16("port", defaultPort, "the port to serve on; 0 takes any free one")
}

// startOnPort starts a server on --port. If the flag is unset and the default port is in use, it uses any
// free port.
func startOnPort[Server any](command *cobra.Command, start func(port int) (Server, error)) (Server, error) {
	port, _ := command.Flags().GetUint16("port") // addPortFlag declared it
	server, err := start(int(port))
	switch {
	case !errors.Is(err, syscall.EADDRINUSE):
		return server, err
	case command.Flags().Changed("port"):
		return server, fmt.Errorf("port %d is in use; stop what is using it, or choose another with --port", port)
	}
	return start(0)
}

// stubServers contains each HOST=URL value of --stand-in.
type stubServers []string

func (s *stubServers) addFlag(command *cobra.Command) {
	command.Flags().Var(s, "stand-in", "use a stub server on localhost for a hostname in a handler's Egress")
}

func (s *stubServers) Set(entry string) error {
	*s = append(*s, entry)
	_, err := egress.ParseStubServers(*s)
	return err
}

func (s *stubServers) String() string { return strings.Join(*s, " ") }

func (*stubServers) Type() string { return "HOST=URL" }

// envVariable returns the environment entry that passes s to the functions.
func (s *stubServers) envVariable() string { return env.StubServers + "=" + s.String() }
