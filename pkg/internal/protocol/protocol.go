// Package protocol defines MCP's messages and errors, and their encoding.
package protocol

import "slices"

// Protocol revisions. They are dates, so they compare as strings.
const (
	// Initial predates Streamable HTTP, but some clients use the two together.
	Initial = "2024-11-05"
	// Oldest is the first revision with Streamable HTTP and the last with batches. It is assumed when a request names none.
	Oldest = "2025-03-26"
	// LastLegacy is the newest revision with the initialize handshake.
	LastLegacy = "2025-11-25"
	// Modern is the revision whose requests contain their version and capabilities in _meta.
	Modern = "2026-07-28"
)

var versions = [...]string{Modern, LastLegacy, "2025-06-18", Oldest, Initial}

// Versions lists the supported revisions, newest first.
func Versions() []string { return slices.Clone(versions[:]) }

// IsLegacy reports whether version is a supported revision from before Modern.
func IsLegacy(version string) bool { return slices.Contains(versions[1:], version) }

// HTTP headers, in net/http's canonical form.
const (
	VersionHeader     = "Mcp-Protocol-Version"
	MethodHeader      = "Mcp-Method"
	NameHeader        = "Mcp-Name"
	ParamHeaderPrefix = "Mcp-Param-"
)

// Extensions, and the type of a view's document.
const (
	AppsExtension  = "io.modelcontextprotocol/ui"
	TasksExtension = "io.modelcontextprotocol/tasks"
	ViewMIMEType   = "text/html;profile=mcp-app"
)
