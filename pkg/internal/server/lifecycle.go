package server

import (
	"context"
	"encoding/json/jsontext"
	"slices"

	"github.com/oriel/oriel/pkg/internal/protocol"
)

func (s *Server) initialize(_ context.Context, call *Call) (protocol.Result, *protocol.Error) {
	call.negotiatedVersion = call.Params.ProtocolVersion
	if !protocol.IsLegacy(call.negotiatedVersion) {
		call.negotiatedVersion = protocol.LastLegacy
	}
	return protocol.Result{Fields: s.buildHandshakeFields(call).
		With("protocolVersion", protocol.Quote(call.negotiatedVersion)).
		With("serverInfo", s.getServerInfo(call.Method))}, nil
}

func (s *Server) discover(_ context.Context, call *Call) (protocol.Result, *protocol.Error) {
	return s.withCacheHints(call, s.buildHandshakeFields(call).With("supportedVersions", protocol.MustMarshal(protocol.Versions())), listTTL, true), nil
}

// acknowledge returns an empty result, for legacy requests that need no work in a stateless server.
func (s *Server) acknowledge(context.Context, *Call) (protocol.Result, *protocol.Error) {
	return protocol.Result{}, nil
}

// buildHandshakeFields returns the fields that initialize and server/discover share. It advertises neither
// listChanged nor subscribe, which would make hosts open a stream.
func (s *Server) buildHandshakeFields(call *Call) protocol.Object {
	var capabilities protocol.Object
	extensions := protocol.Object(slices.Clone(s.extensions.entries))
	advertise := func(name string, isSupported bool) {
		if isSupported {
			capabilities = append(capabilities, protocol.Member{Name: name, Value: jsontext.Value("{}")})
		}
	}
	advertise("logging", true)
	advertise("tools", len(s.tools.entries) > 0)
	advertise("resources", len(s.resources.entries)+len(s.templates.entries)+len(s.views.entries) > 0)
	advertise("prompts", len(s.prompts.entries) > 0)
	advertise("completions", len(s.prompts.entries)+len(s.templates.entries) > 0)
	if len(s.views.entries) > 0 {
		extensions = extensions.With(protocol.AppsExtension, jsontext.Value(`{"mimeTypes":["`+protocol.ViewMIMEType+`"]}`))
	}
	if call.Version >= protocol.Modern && s.hasJobs() {
		extensions = extensions.With(protocol.TasksExtension, jsontext.Value("{}"))
	}
	if extensions != nil {
		capabilities = capabilities.With("extensions", extensions.Encode())
	}
	fields := protocol.Object{{Name: "capabilities", Value: capabilities.Encode()}}
	if s.options.Instructions != "" {
		fields = fields.With("instructions", protocol.Quote(s.options.Instructions))
	}
	return fields
}

func (s *Server) hasJobs() bool {
	return slices.ContainsFunc(s.tools.entries, func(tool *Tool) bool { return tool.LongRunning })
}

// AddExtension advertises a capability under capabilities.extensions.
func (s *Server) AddExtension(name string, capability jsontext.Value) error {
	return addEntry(s, &s.extensions, name, protocol.Member{Name: name, Value: capability})
}

// getServerInfo returns the server's identity for a result of method. Every modern result repeats it,
// so only the handshake has the icons.
func (s *Server) getServerInfo(method string) jsontext.Value {
	if s.options.Icons == nil || method != "initialize" && method != "server/discover" {
		return s.serverInfo
	}
	var info protocol.Object
	_ = protocol.Unmarshal(s.serverInfo, &info) // start encoded it
	return info.With("icons", s.options.Icons).Encode()
}
