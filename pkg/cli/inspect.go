package cli

import (
	"net"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/oriel/oriel/pkg/internal/emulator"
	"github.com/oriel/oriel/pkg/internal/util/netutil"
	"github.com/oriel/oriel/pkg/internal/util/process"
)

func newInspectCommand() *cobra.Command {
	var headers []string
	command := &cobra.Command{
		Use:   "inspect URL",
		Short: "Open any MCP server in the host emulator",
		Long: `Serves the host emulator on loopback, connected to the MCP server at URL. The
server may be written in any language, and may be deployed. If it asks for OAuth,
the page signs you in; for a fixed token, use --header.`,
		Example: "  go tool oriel inspect http://localhost:8080/mcp\n" +
			"  go tool oriel inspect https://example.com/mcp --header \"Authorization: Bearer $TOKEN\"",
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			ctx, cancel := process.CancelWithGoCommand(command.Context())
			defer cancel()
			header, err := parseHeaders(headers)
			if err != nil {
				return err
			}
			page, err := emulator.New(emulator.Options{Endpoint: args[0], Header: header})
			if err != nil {
				return exitError{exitUsage, err}
			}
			defer page.Close()
			listener, err := startOnPort(command, func(port int) (net.Listener, error) {
				return net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
			})
			if err != nil {
				return err
			}
			server := netutil.Serve(listener, page)

			out := newTerminal(command.OutOrStdout())
			out.printf("\n  The emulator is running. Press Ctrl-C to stop.\n\n")
			printAddress(out, "Emulator", "http://"+listener.Addr().String()+"/")
			printAddress(out, "MCP", page.Endpoint())
			<-ctx.Done()
			return server.Close()
		},
	}
	addPortFlag(command, 3100)
	addHeaderFlag(command, &headers)
	return command
}

func printAddress(out *terminal, label, address string) {
	out.printf("  %-9s %s\n", label, out.colorize(cyan, address))
}
