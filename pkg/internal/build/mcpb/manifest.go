package mcpb

import (
	"cmp"
	"maps"
	"slices"

	"github.com/oriel/oriel/pkg/internal/contract/env"
)

// installDir is the variable that a host replaces with the unpacked bundle's directory.
const installDir = "${__dirname}/"

type object = map[string]any

// buildManifest returns manifest.json, in version 0.3 of the format.
func (b Bundle) buildManifest() object {
	title := cmp.Or(b.App.Title, b.App.Name)
	var tools []object
	for _, tool := range b.App.Tools {
		tools = append(tools, object{"name": tool.Name, "description": tool.Description})
	}
	// The options are required, because a host passes an unset option's placeholder as its value.
	variables, options := object{}, object{}
	for _, name := range b.Secrets {
		variables[name] = "${user_config." + name + "}"
		options[name] = object{
			"type": "string", "title": name, "description": "A secret that " + title + " needs", "sensitive": true, "required": true,
		}
	}

	serveArgs := []string{env.Stdio, installDir + serverDir}
	config := object{"command": "/bin/sh", "args": append([]string{installDir + launcherPath}, serveArgs...), "env": variables}
	var systems []string
	for _, platform := range slices.Sorted(maps.Keys(b.Executables)) {
		systems = append(systems, platform.nodePlatform())
		if platform.nodePlatform() == nodeWindows {
			config["platform_overrides"] = object{nodeWindows: object{"command": installDir + platform.executablePath(), "args": serveArgs}}
		}
	}
	return object{
		"manifest_version": "0.3",
		"name":             b.App.Name,
		"display_name":     title,
		"version":          b.App.Version,
		"description":      cmp.Or(b.Description, title),
		"author":           object{"name": cmp.Or(b.Author, title)},
		"server":           object{"type": "binary", "entry_point": launcherPath, "mcp_config": config},
		"tools":            tools,
		"user_config":      options,
		"compatibility":    object{"platforms": slices.Compact(systems)},
	}
}
