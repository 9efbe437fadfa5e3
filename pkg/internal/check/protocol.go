package check

import (
	"context"
	"encoding/json/jsontext"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/oriel/oriel/pkg/internal/mcpclient"
	"github.com/oriel/oriel/pkg/internal/protocol"
)

// connect performs the handshake in each revision, and lists the tools.
func (c *checker) connect(ctx context.Context) error {
	connectVersion := func(version string) error {
		client, err := mcpclient.Connect(ctx, mcpclient.Options{Endpoint: c.Endpoint, Header: c.Header, Version: version, Tasks: true})
		if err == nil {
			c.clients = append(c.clients, client)
			c.report.Protocols = append(c.report.Protocols, client.Server.Version)
		}
		return err
	}
	legacyErr := connectVersion(protocol.LastLegacy)
	modernErr := connectVersion(protocol.Modern)
	switch {
	case legacyErr != nil && modernErr != nil && mcpclient.RequiresAuthentication(modernErr):
		return modernErr
	case legacyErr != nil && modernErr != nil:
		return legacyErr
	case legacyErr != nil:
		c.addFinding(noLegacy, "", "initialize failed: %s.", truncateText(legacyErr.Error()))
	case modernErr != nil:
		c.addFinding(noModern, "", "server/discover failed: %s.", truncateText(modernErr.Error()))
	}
	info := c.clients[0].Server.Info
	c.report.Server = strings.TrimSpace(info.Name + " " + info.Version)

	for _, client := range c.clients {
		var err error
		tools := []mcpclient.Tool{}
		if client.HasCapability("tools") {
			tools, err = client.Tools(ctx)
		}
		switch {
		case mcpclient.RequiresAuthentication(err):
			return err
		case err != nil:
			c.addFinding(badList, "", "tools/list failed: %v.", err)
		case c.tools == nil:
			c.tools = tools
			c.report.Catalog.Tools = tools
		case !slices.Equal(getSortedNames(tools), getSortedNames(c.tools)):
			c.addFinding(revisionsDiffer, "", "%s lists %q, and %s lists %q.", c.report.Protocols[0], getSortedNames(c.tools), protocol.Modern, getSortedNames(tools))
		}
	}
	return nil
}

func getSortedNames(tools []mcpclient.Tool) (sorted []string) {
	for _, tool := range tools {
		sorted = append(sorted, tool.Name)
	}
	slices.Sort(sorted)
	return sorted
}

func (c *checker) checkProtocol(ctx context.Context) {
	for _, client := range c.clients {
		catalog := &c.report.Catalog
		if client != c.clients[0] {
			catalog = new(Catalog)
		}
		if err := catalog.readOtherLists(ctx, client); err != nil {
			c.addFinding(badList, "", "%v.", err)
		}
		unknownMethodResult := sendProbe(ctx, client, client.NewMessage("oriel/no-such-method", nil))
		if unknownMethodResult.code != protocol.CodeMethodNotFound || client.IsModern() && unknownMethodResult.status != http.StatusNotFound {
			c.addFinding(badUnknownMethod, "", "In %s, an unknown method got %v.", client.Server.Version, unknownMethodResult)
		}
		if client.IsModern() {
			c.checkModern(ctx, client)
		} else {
			c.checkLegacy(ctx, client)
		}
	}
	c.checkHTTP(ctx, c.clients[0])
}

func (c *checker) checkLegacy(ctx context.Context, client *mcpclient.Client) {
	cancelled := sendProbe(ctx, client, client.NewMessage("notifications/cancelled", mcpclient.Params{"requestId": "none"}))
	if cancelled.status != http.StatusAccepted || cancelled.bodyLength > 0 {
		c.addFinding(badNotification, "", "A notification got HTTP %d and a body of %d bytes.", cancelled.status, cancelled.bodyLength)
	}
	if ping := sendProbe(ctx, client, client.NewMessage("ping", nil)); ping.err != nil {
		c.addFinding(badPing, "", "ping got %v.", ping)
	}

	// A stream that stays open for this long counts as persistent.
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	streamRequest := mcpclient.Message{Header: client.NewMessage("ping", nil).Header}
	streamRequest.Header.Set("Accept", "text/event-stream")
	streamRequest.Header.Del("Content-Type") // some servers would parse the empty body
	response, err := client.Endpoint.Open(ctx, http.MethodGet, streamRequest)
	if err != nil {
		return
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusMethodNotAllowed {
		return
	}
	if mediaType := response.Header.Get("Content-Type"); !strings.HasPrefix(mediaType, "text/event-stream") {
		c.addFinding(badStream, "", "GET got HTTP %d, of type %q.", response.StatusCode, mediaType)
	} else if _, err := io.Copy(io.Discard, response.Body); err == nil {
		c.addFinding(badStream, "", "GET got an event stream that closed at once.")
	}
}

func (c *checker) checkModern(ctx context.Context, client *mcpclient.Client) {
	c.checkCacheable("server/discover", client.Server.InitializeResult)
	if listed, err := client.Request(ctx, "tools/list", nil); err == nil {
		c.checkCacheable("tools/list", listed)
	}
	mismatchedRequest := client.NewMessage("server/discover", nil)
	mismatchedRequest.Header.Set(protocol.MethodHeader, "tools/list")
	if actual := sendProbe(ctx, client, mismatchedRequest); actual.status != http.StatusBadRequest || actual.code != protocol.CodeHeaderMismatch {
		c.addFinding(unvalidatedHeaders, "", "server/discover, sent with Mcp-Method: tools/list, got %v.", actual)
	}
}

func (c *checker) checkCacheable(method string, result jsontext.Value) {
	var fields protocol.Object
	_ = protocol.Unmarshal(result, &fields) // a result is an object
	missing := slices.DeleteFunc([]string{"resultType", "ttlMs", "cacheScope"}, func(name string) bool { return fields.Get(name) != nil })
	if len(missing) > 0 {
		c.addFinding(missingField, "", "The result of %s is missing %s.", method, formatList(missing))
	}
}

func (c *checker) checkHTTP(ctx context.Context, client *mcpclient.Client) {
	method := "ping"
	if client.IsModern() {
		method = "server/discover"
	}
	baseline := sendProbe(ctx, client, client.NewMessage(method, nil))
	probeWithHeader := func(header, value string) probeResult {
		message := client.NewMessage(method, nil)
		message.Header.Set(header, value)
		return sendProbe(ctx, client, message)
	}
	if actual := probeWithHeader("Content-Type", "application/json; charset=utf-8"); actual.status != baseline.status {
		c.addFinding(badContentType, "", "A request of type application/json; charset=utf-8 got %v.", actual)
	}
	if actual := probeWithHeader("Origin", "https://unknown.invalid"); actual.err == nil {
		c.addFinding(openOrigin, "", "The server accepted a request with Origin: https://unknown.invalid.")
	}
}

// probeResult summarizes a response. err is nil if the response has a result.
type probeResult struct {
	status, code, bodyLength int
	err                      error
}

func (p probeResult) String() string {
	if p.err == nil {
		return "a result"
	}
	if p.code != 0 {
		return fmt.Sprintf("HTTP %d and error %d", p.status, p.code)
	}
	return p.err.Error()
}

func sendProbe(ctx context.Context, client *mcpclient.Client, message mcpclient.Message) probeResult {
	response, err := client.Post(ctx, message)
	if err != nil {
		return probeResult{err: err}
	}
	actual := probeResult{status: response.Status, bodyLength: len(response.Body)}
	_, actual.err = response.Result()
	actual.code = mcpclient.ErrorCode(actual.err)
	return actual
}
