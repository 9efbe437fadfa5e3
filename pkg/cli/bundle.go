package cli

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/oriel/oriel/pkg/internal/build"
	"github.com/oriel/oriel/pkg/internal/build/mcpb"
	"github.com/oriel/oriel/pkg/internal/contract/route"
)

// bundleCommand creates a project's .mcpb file.
type bundleCommand struct {
	bundle    mcpb.Bundle
	platforms []string
	path      string
}

func newBundleCommand() *cobra.Command {
	var c bundleCommand
	command := &cobra.Command{
		Use:   "bundle",
		Short: "Pack the app as an .mcpb file, which a desktop host installs",
		Long: `Compiles the app for macOS, Windows and Linux, and packs it with its views and
files as an MCP Bundle. Its users need neither Go nor Node. It runs on their own
machine, over stdio, with no sign-in.`,
		Example: `  go tool oriel bundle
  go tool oriel bundle --platform darwin --secret WEATHER_KEY --author "Example Ltd"`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return c.run(command.Context(), newTerminal(command.OutOrStdout()), newTerminal(command.ErrOrStderr()))
		},
	}
	flags := command.Flags()
	platforms := toStrings(mcpb.Platforms())
	flags.StringVarP(&c.path, "out", "o", "", "the `file` to write (default dist/NAME.mcpb)")
	flags.StringSliceVar(&c.platforms, "platform", nil, "pack only these `systems` or pairs, from "+strings.Join(platforms, ", "))
	flags.StringSliceVar(&c.bundle.Secrets, "secret", nil, "the `names` of secrets that the host asks its user for, besides those that handlers list in Secrets")
	flags.StringVar(&c.bundle.Author, "author", "", "the `name` that the host shows as the author (default the app's title)")
	flags.StringVar(&c.bundle.Description, "description", "", "the `sentence` that the host shows (default the app's title)")
	flags.BoolVar(&c.bundle.WithPrivate, "with-private", false, "allow the files that the app marks Private")
	cobra.CheckErr(command.RegisterFlagCompletionFunc("platform", cobra.FixedCompletions(platforms, cobra.ShellCompDirectiveNoFileComp)))
	return command
}

func (c *bundleCommand) run(ctx context.Context, out, progress *terminal) error {
	platforms, err := mcpb.SelectPlatforms(c.platforms)
	if err != nil {
		return exitError{exitUsage, err}
	}
	w, err := openWorkspace()
	if err != nil {
		return err
	}
	defer w.close()
	w.isLocalOnly = true // this build supplies the declaration, views and files, but no executable
	output, err := w.build(ctx, progress, false)
	if err != nil {
		return err
	}
	c.bundle.App = output.App
	c.bundle.Secrets = slices.Compact(slices.Sorted(slices.Values(append(c.bundle.Secrets, output.App.ListSecrets(route.Tools)...))))
	c.bundle.Executables = map[mcpb.Platform]string{}
	c.bundle.Package = os.DirFS(output.FunctionDir(route.Tools))
	c.bundle.Bucket = os.DirFS(output.BucketDir())
	if err := c.bundle.Validate(); err != nil {
		return err
	}
	for _, platform := range platforms {
		done := progress.startStep("Compiling for " + string(platform))
		c.bundle.Executables[platform], err = build.BuildExecutable(ctx, build.Options{Root: w.root, GOOS: platform.GOOS(), GOARCH: platform.GOARCH(), Log: progress})
		done()
		if err != nil {
			return err
		}
	}

	var archive bytes.Buffer
	if err := c.bundle.Write(&archive); err != nil {
		return err
	}
	path := cmp.Or(c.path, filepath.Join(w.root, "dist", output.App.Name+".mcpb"))
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(path, archive.Bytes(), 0o644); err != nil {
		return err
	}
	out.printf("Wrote %s (%s). Open it with Claude Desktop to install it.\n", path, formatSize(int64(archive.Len())))
	return nil
}
