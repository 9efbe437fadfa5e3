package mcpclient

import (
	"maps"
	"net/http"
	"strings"

	"github.com/oriel/oriel/pkg/internal/protocol"
)

const sessionHeader = "Mcp-Session-Id"

// NewMessage encodes a request or notification for this session. It panics if params cannot be marshaled.
func (c *Client) NewMessage(method string, params Params) Message {
	request := Request{Method: method, Params: params, Version: c.Server.Version, Capabilities: c.buildCapabilities()}
	var id any
	meta := Params{}
	if !strings.HasPrefix(method, "notifications/") {
		id = c.lastID.Add(1)
		if c.options.Progress != nil {
			meta["progressToken"] = id
		}
	}
	if c.IsModern() {
		meta["io.modelcontextprotocol/clientInfo"] = newClientInfo()
		if c.options.Log != nil {
			meta["io.modelcontextprotocol/logLevel"] = "info"
		}
	}
	message := request.WithMeta(meta).Encode(id)
	message.Header.Del(protocol.VersionHeader) // initialize is sent without one
	maps.Copy(message.Header, c.buildHeader())
	name, _ := params["name"].(string)
	if tool, found := FindTool(c.getCachedTools(), name); found && method == "tools/call" && c.IsModern() {
		setParamHeaders(message.Header, tool.InputSchema, protocol.MustMarshal(params["arguments"]))
	}
	return message
}

func (c *Client) buildHeader() http.Header {
	header := NewHeader()
	header.Set("User-Agent", "oriel")
	maps.Copy(header, c.options.Header)
	if c.Server.Version != "" {
		header.Set(protocol.VersionHeader, c.Server.Version)
	}
	if c.sessionID != "" {
		header.Set(sessionHeader, c.sessionID)
	}
	return header
}

func (c *Client) buildCapabilities() Params {
	extensions := Params{protocol.AppsExtension: Params{"mimeTypes": []string{protocol.ViewMIMEType}}}
	if c.options.Tasks && c.IsModern() {
		extensions[protocol.TasksExtension] = Params{}
	}
	capabilities := Params{"extensions": extensions}
	if c.options.HandleElicitation != nil {
		capabilities["elicitation"] = Params{"form": Params{}, "url": Params{}}
	}
	return capabilities
}
