// Package mcpclient is an MCP client over Streamable HTTP, for the legacy and modern revisions.
// It returns results as raw JSON, so that callers can validate them.
//
// The raw layer ([Request], [Message], [Endpoint], [Response]) is stateless, and can send
// invalid messages. The session layer ([Client]) adds the handshake, pagination,
// elicitation, tasks and jobs.
package mcpclient

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oriel/oriel/pkg/internal/protocol"
)

// Options configure a Client.
type Options struct {
	// Endpoint is the server's URL.
	Endpoint string
	// Header is added to each request.
	Header http.Header
	// Version is the protocol revision. The default is the newest that the server supports.
	Version string
	// Tasks declares the Tasks extension.
	Tasks bool
	// HandleElicitation, if set, declares the elicitation capability and returns each elicitation's result.
	HandleElicitation func(key string, elicitation Elicitation) (any, error)
	// Progress and Log, if set, receive the server's notifications.
	Progress func(Progress)
	Log      func(level, text string)
	// JobStarted, if set, receives each result that is a job handle, before Follow polls the job.
	JobStarted func(handle jsontext.Value)
	// PollInterval, if set, overrides the server's polling interval for tasks and jobs.
	PollInterval time.Duration
}

// Server is the server's identity and capabilities, from the handshake.
type Server struct {
	Info struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	} `json:"serverInfo"`
	Version      string                    `json:"protocolVersion"`
	Capabilities map[string]jsontext.Value `json:"capabilities"`
	// InitializeResult is the whole result of server/discover or initialize.
	InitializeResult jsontext.Value `json:"-"`
}

// Client is a session with one server. It is safe for concurrent use.
type Client struct {
	Server   Server
	Endpoint Endpoint

	options   Options
	sessionID string
	lastID    atomic.Int64

	mutex sync.Mutex
	tools []Tool
}

// New validates options, and returns a client that has not performed the handshake.
func New(options Options) (*Client, error) {
	endpoint, err := url.Parse(options.Endpoint)
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, fmt.Errorf("%q is not an MCP server's URL; give one such as http://localhost:3000/mcp", options.Endpoint)
	}
	return &Client{Endpoint: Endpoint{URL: options.Endpoint}, options: options}, nil
}

// Connect performs the handshake: server/discover, with a fallback to initialize.
func Connect(ctx context.Context, options Options) (*Client, error) {
	c, err := New(options)
	if err != nil {
		return nil, err
	}
	if err := c.negotiateVersion(ctx); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Client) negotiateVersion(ctx context.Context) error {
	version := c.options.Version
	if version == "" || version == protocol.Modern {
		err := c.discover(ctx)
		_, isServerErr := errors.AsType[*Error](err)
		if version != "" || !isServerErr || RequiresAuthentication(err) {
			return err
		}
	}
	return c.initialize(ctx)
}

// IsModern reports whether the session uses [protocol.Modern].
func (c *Client) IsModern() bool { return c.Server.Version == protocol.Modern }

// HasCapability reports whether the server declared a capability, such as "resources".
func (c *Client) HasCapability(capability string) bool {
	return c.Server.Capabilities[capability] != nil
}

func (c *Client) discover(ctx context.Context) error {
	c.Server.Version = protocol.Modern
	result, err := c.Request(ctx, "server/discover", nil)
	if err != nil {
		return err
	}
	var discovery struct {
		Versions     []string                  `json:"supportedVersions"`
		Capabilities map[string]jsontext.Value `json:"capabilities"`
		Meta         protocol.Object           `json:"_meta"`
	}
	if protocol.Unmarshal(result, &discovery) != nil || !slices.Contains(discovery.Versions, protocol.Modern) {
		return &Error{Code: protocol.CodeUnsupportedVersion, Message: "server/discover does not list " + protocol.Modern + " in supportedVersions"}
	}
	_ = protocol.Unmarshal(discovery.Meta.Get(protocol.ServerInfoKey), &c.Server.Info) // serverInfo is optional
	c.Server.Capabilities = discovery.Capabilities
	c.Server.InitializeResult = result
	return nil
}

func (c *Client) initialize(ctx context.Context) error {
	c.Server = Server{}
	response, err := c.Post(ctx, c.NewMessage("initialize", Params{
		"protocolVersion": cmp.Or(c.options.Version, protocol.LastLegacy),
		"capabilities":    c.buildCapabilities(),
		"clientInfo":      newClientInfo(),
	}))
	if err != nil {
		return err
	}
	c.Server.InitializeResult, err = response.Result()
	if err != nil {
		return err
	}
	if err := protocol.Unmarshal(c.Server.InitializeResult, &c.Server); err != nil {
		return fmt.Errorf("the result of initialize is malformed: %w", err)
	}
	if c.Server.Version == "" || c.Server.Version >= protocol.Modern {
		return fmt.Errorf("initialize returned protocolVersion %q, which is not a legacy revision", c.Server.Version)
	}
	c.sessionID = response.Header.Get(sessionHeader)
	_, err = c.Post(ctx, c.NewMessage("notifications/initialized", nil))
	return err
}

// Close terminates the session, if the server assigned a session ID.
func (c *Client) Close() {
	if c.sessionID == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if response, err := c.Endpoint.Open(ctx, http.MethodDelete, Message{Header: c.buildHeader()}); err == nil {
		_ = response.Body.Close()
	}
}

// Request sends one request, and returns its result or an [*Error].
func (c *Client) Request(ctx context.Context, method string, params Params) (jsontext.Value, error) {
	response, err := c.Post(ctx, c.NewMessage(method, params))
	if err != nil {
		return nil, err
	}
	return response.Result()
}
