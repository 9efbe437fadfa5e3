package orieltest

import (
	"bytes"
	"io"
	"net/http"
	"sync"
	"testing"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/files"
	"github.com/oriel/oriel/pkg/internal/server/files/locals3"
	"github.com/oriel/oriel/pkg/internal/server/files/s3files"
	"github.com/oriel/oriel/pkg/oriel"
)

// Upload uploads a file as the client's user, and returns the value for that argument of tool. The media type
// derives from name. It fails the test if the file is outside the argument's limits.
func (c *Client) Upload(t testing.TB, tool, argument, name string, content []byte) *oriel.Upload {
	t.Helper()
	connection, err := c.connect(t.Context(), new(ServerMessages))
	requireNoError(t, err)
	request := protocol.UploadRequest{Tool: tool, Argument: argument, Name: name, Size: int64(len(content))}
	reference, err := connection.Upload(t.Context(), request, bytes.NewReader(content))
	requireNoError(t, err)
	upload := &oriel.Upload{Name: reference.Name, MediaType: reference.MediaType, Size: request.Size}
	requireNoError(t, upload.UnmarshalJSON(protocol.MustMarshal(reference)))
	return upload
}

// Download follows the link of a published file, without authentication.
func (c *Client) Download(t testing.TB, link string) Response {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, link, nil)
	requireNoError(t, err)
	response, err := http.DefaultClient.Do(request)
	requireNoError(t, err)
	return readResponse(t, response)
}

func readResponse(t testing.TB, response *http.Response) Response {
	t.Helper()
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	requireNoError(t, err)
	return Response{Status: response.StatusCode, Header: response.Header, Body: string(body)}
}

// serveFilesOnDemand returns the argument of SetFileBucket.
func serveFilesOnDemand(t testing.TB) func() (files.Bucket, error) {
	directory := t.TempDir()
	return sync.OnceValues(func() (files.Bucket, error) {
		local, err := locals3.Start(directory)
		if err != nil {
			return nil, err
		}
		t.Cleanup(local.Close)
		return s3files.NewFromURL(local.URL)
	})
}

// ChooseFile sets the file of a file input, as its dialog does.
func (v *View) ChooseFile(selector, name string, content []byte) {
	v.t.Helper()
	v.tester.ChooseFile(selector, name, content)
}
