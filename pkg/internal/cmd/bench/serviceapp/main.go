// Serviceapp is the function that the services section of scripts/bench measures. It has each tool in
// two versions: on Oriel's features, and directly on the AWS SDK, net/http or the OpenTelemetry SDK.
// Both use Oriel's dispatcher. It also serves as the direct version's egress proxy.
package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/oriel"
	"github.com/oriel/oriel/pkg/oriellambda"
	"github.com/oriel/oriel/pkg/orielotel"
	"github.com/oriel/oriel/scripts/benchmarks/workload"
)

type sizeInput struct {
	Size int `json:"size"`
}

type sizeOutput struct {
	Size int `json:"size"`
}

type note struct {
	Text    string `json:"text"`
	Version int    `json:"version"`
}

func newNote(size int) note { return note{Text: strings.Repeat("x", size)} }

func formatNoteKey(size int) string { return fmt.Sprint("size/", size) }

func formatListKey(index int) string { return fmt.Sprintf("list/%04d", index) }

// newReceipt returns size bytes that differ for each run of a handler.
func newReceipt(size int) string {
	id := rand.Text()
	return id + strings.Repeat("x", size-len(id))
}

func newContent(size int) io.Reader { return bytes.NewReader(make([]byte, size)) }

// newStream returns content whose length is not known in advance.
func newStream(size int) io.Reader { return io.MultiReader(newContent(size)) }

func main() {
	if os.Getenv(env.ProxyHostnames) != "" {
		startDirectProxy()
	}
	app := oriel.New(oriel.Options{Name: workload.App, Access: oriel.OAuth{Issuer: os.Getenv(workload.IssuerVariable)}})
	addSizeTool(app, oriel.Tool{Name: "echo"}, func(_ context.Context, size int) (int, error) { return size, nil })
	addTracedTool(app)
	if os.Getenv(workload.DirectVariable) != "" {
		instrumentDirectly(app)
		addDirectTools(app)
	} else {
		orielotel.Instrument(app, orielotel.Options{})
		addCollectionTools(app)
		addHTTPTools(app)
		addFileTools(app)
	}
	oriellambda.Start(app, oriellambda.Tools)
}

// addSizeTool adds a tool whose handler returns the number of bytes or items that it processed.
func addSizeTool(app *oriel.App, tool oriel.Tool, handler func(ctx context.Context, size int) (int, error)) {
	tool.Description = "A benchmark operation"
	app.AddTool(tool, func(ctx context.Context, in sizeInput) (sizeOutput, error) {
		size, err := handler(ctx, in.Size)
		return sizeOutput{size}, err
	})
}

func addCollectionTools(app *oriel.App) {
	notes := app.AddCollection[note](oriel.Collection{Name: "notes"})
	addSizeTool(app, oriel.Tool{Name: "put"}, func(ctx context.Context, size int) (int, error) {
		return size, notes.Put(ctx, formatNoteKey(size), newNote(size))
	})
	addSizeTool(app, oriel.Tool{Name: "get"}, func(ctx context.Context, size int) (int, error) {
		value, err := notes.Get(ctx, formatNoteKey(size))
		return len(value.Text), err
	})
	addSizeTool(app, oriel.Tool{Name: "update"}, func(ctx context.Context, size int) (int, error) {
		value, err := notes.Update(ctx, formatNoteKey(size), func(value *note) error {
			value.Version++
			return nil
		})
		return len(value.Text), err
	})
	addSizeTool(app, oriel.Tool{Name: "fill_list"}, func(ctx context.Context, count int) (_ int, err error) {
		for index := 0; index < count && err == nil; index++ {
			err = notes.Put(ctx, formatListKey(index), newNote(100))
		}
		return count, err
	})
	addSizeTool(app, oriel.Tool{Name: "list"}, func(ctx context.Context, count int) (int, error) {
		page, err := notes.List(ctx, oriel.ListOptions{Prefix: "list/", Limit: count})
		return len(page.Items), err
	})
	for name, window := range deduplicationWindows {
		app.AddTool(oriel.Tool{Name: name, Description: "Returns a receipt", DeduplicateFor: window},
			func(_ context.Context, in sizeInput) (string, error) { return newReceipt(in.Size), nil })
	}
}

// deduplicationWindows has a tool whose result expires at once, so that each call is a first call.
var deduplicationWindows = map[string]time.Duration{"first_call": time.Nanosecond, "repeated_call": time.Hour}

func addHTTPTools(app *oriel.App) {
	const origin = "https://" + workload.APIHostname
	hostnames := []string{workload.APIHostname}
	api := app.AddConnection(oriel.Connection{Name: "api", ClientID: "bench", AuthURL: origin + "/authorize", TokenURL: origin + "/token", Hosts: hostnames})
	addSizeTool(app, oriel.Tool{Name: "store_token", Connections: []string{"api"}}, func(ctx context.Context, size int) (int, error) {
		account, err := server.OpenCallerAccount(ctx, server.Of(app).Connection("api"))
		if err != nil {
			return 0, err
		}
		return size, account.StoreAccessToken(ctx, workload.APIToken)
	})
	addSizeTool(app, oriel.Tool{Name: "fetch_as_user", Connections: []string{"api"}}, func(ctx context.Context, size int) (int, error) {
		client, err := api.HTTPClient(ctx)
		if err != nil {
			return 0, err
		}
		return countResponseBytes(client.Get(fmt.Sprint(origin, "/private/", size))) //nolint:bodyclose // countResponseBytes closes it
	})
	addSizeTool(app, oriel.Tool{Name: "fetch", Egress: hostnames}, func(ctx context.Context, size int) (int, error) {
		return countResponseBytes(oriel.HTTPClient(ctx).Get(fmt.Sprint(origin, "/public/", size))) //nolint:bodyclose // countResponseBytes closes it
	})
}

func addFileTools(app *oriel.App) {
	exports := app.AddFileStore(oriel.FileStore{Name: "exports"})
	for name, newReader := range map[string]func(int) io.Reader{"publish": newContent, "publish_stream": newStream} {
		addSizeTool(app, oriel.Tool{Name: name}, func(ctx context.Context, size int) (int, error) {
			_, err := exports.Publish(ctx, "a.bin", "application/octet-stream", newReader(size))
			return size, err
		})
	}
	type uploadInput struct {
		Document oriel.Upload `json:"document"`
	}
	app.AddTool(oriel.Tool{Name: "read_upload", Description: "Reads an upload"}, func(ctx context.Context, in uploadInput) (sizeOutput, error) {
		size, err := countBytes(in.Document.Open(ctx))
		return sizeOutput{size}, err
	})
}

func countResponseBytes(response *http.Response, err error) (int, error) {
	if err != nil {
		return 0, err
	}
	return countBytes(response.Body, nil)
}

func countBytes(content io.ReadCloser, err error) (int, error) {
	if err != nil {
		return 0, err
	}
	defer content.Close()
	size, err := io.Copy(io.Discard, content)
	return int(size), err
}
