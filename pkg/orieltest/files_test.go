package orieltest_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/oriel"
	"github.com/oriel/oriel/pkg/orieltest"
)

type CopyInput struct {
	Document *oriel.Upload `json:"document" maxSize:"100MB" accept:"text/*,application/pdf"`
}

type CopyOutput struct {
	URL string `json:"url"`
}

func newFilesApp() *oriel.App {
	app := oriel.New(oriel.Options{Name: "files", Access: oriel.OAuth{Issuer: "https://login.example"}})
	copies := app.AddFileStore(oriel.FileStore{Name: "copies", TTL: 24 * time.Hour})
	copyFile := func(ctx context.Context, in CopyInput) (CopyOutput, error) {
		content, err := in.Document.Open(ctx)
		if err != nil {
			return CopyOutput{}, err
		}
		defer content.Close()
		url, err := copies.Publish(ctx, in.Document.Name, in.Document.MediaType, content)
		return CopyOutput{URL: url}, err
	}
	app.AddTool(oriel.Tool{Name: "copy", Description: "Copies a file", Egress: []string{"api.example.com"}}, copyFile)
	app.AddTool(oriel.Tool{Name: "copy_later", Description: "Copies a file in a job", LongRunning: true}, copyFile)
	app.AddTool(oriel.Tool{Name: "choose", Description: "Shows a file input", View: oriel.View{Name: "upload"}},
		func(context.Context, struct{}) (CopyOutput, error) { return CopyOutput{}, nil })

	type listInput struct {
		Notes []oriel.Upload `json:"notes" maxSize:"5B"`
	}
	app.AddTool(oriel.Tool{Name: "list", Description: "Lists files"}, func(_ context.Context, in listInput) (text string, _ error) {
		for _, note := range in.Notes {
			text += fmt.Sprintln(note.Name, note.MediaType, note.Size)
		}
		return text, nil
	})
	app.AddTool(oriel.Tool{Name: "erase", Description: "Deletes the user's data"}, func(ctx context.Context, _ struct{}) (string, error) {
		return "Deleted", app.DeleteUserData(ctx, oriel.RequestIn(ctx).User.ID())
	})
	return app
}

func TestUploadAndPublish(t *testing.T) {
	c := orieltest.New(t, newFilesApp(), orieltest.Options{}).As(oriel.User{Subject: "ada"})
	for _, tool := range []string{"copy", "copy_later"} {
		document := c.Upload(t, tool, "document", "notes.html", []byte("<p>Hello"))
		result := c.Call[CopyOutput](t, tool, CopyInput{Document: document})
		response := c.Download(t, result.Data.URL)
		testutil.Equal(t, response.Body, "<p>Hello")
		testutil.Equal(t, response.Header.Get("Content-Disposition"), "attachment; filename=notes.html")
		testutil.Contains(t, result.Data.URL, "/oriel/files/")
		redirect := c.Do(t, httptest.NewRequest(http.MethodGet, result.Data.URL, nil))
		testutil.Equal(t, redirect.Status, http.StatusFound)
	}
}

func TestFilesBelongToTheirUser(t *testing.T) {
	c := orieltest.New(t, newFilesApp(), orieltest.Options{})
	ada := c.As(oriel.User{Subject: "ada"})
	bob := c.As(oriel.User{Subject: "bob"})
	input := CopyInput{ada.Upload(t, "copy", "document", "a.txt", []byte("a"))}
	testutil.Contains(t, bob.Fail(t, "copy", input).Text, "document: the file is not one of this user's uploads")
	testutil.Contains(t, ada.Fail(t, "copy", `{"document":{"file_id":"oriel_../x","download_url":""}}`).Text, "not one of this user's")
	testutil.Contains(t, ada.Fail(t, "list", `{"notes":[{"file_id":"","download_url":""}]}`).Text, "notes: download_url")

	link := ada.Call[CopyOutput](t, "copy", input).Data.URL
	bob.Call[string](t, "erase", nil)
	testutil.Equal(t, c.Download(t, link).Status, http.StatusOK)
	ada.Call[string](t, "erase", nil)
	testutil.Equal(t, c.Download(t, link).Status, http.StatusNotFound)
	testutil.Contains(t, ada.Fail(t, "copy", input).Text, "upload it again")
}

func TestUploadLimits(t *testing.T) {
	c := orieltest.New(t, newFilesApp(), orieltest.Options{}).As(oriel.User{Subject: "ada"})
	for expected, request := range map[string]protocol.UploadRequest{
		"over the limit of 100 MB":              {Tool: "copy", Argument: "document", Name: "a.txt", Size: 100e6 + 1},
		"image/png; choose a file of type text": {Tool: "copy", Argument: "document", Name: "a.png", Size: 1},
		"is empty":                              {Tool: "copy", Argument: "document", Name: "a.txt"},
		"has no argument":                       {Tool: "erase", Argument: "document", Name: "a.txt", Size: 1},
	} {
		testutil.Contains(t, c.Fail(t, protocol.UploadTool, request).Text, expected)
	}
	small := c.Upload(t, "list", "notes", "a.txt", []byte("12345"))
	testutil.Equal(t, c.Call[string](t, "list", map[string]any{"notes": []any{small, small}}).Text, "a.txt text/plain 5\na.txt text/plain 5\n")
	large := c.Upload(t, "copy", "document", "b.txt", []byte("123456"))
	testutil.Contains(t, c.Fail(t, "list", map[string]any{"notes": []any{small, large}}).Text, "over the limit of 5 bytes")
}

func TestChatGPTFileParameters(t *testing.T) {
	c := orieltest.New(t, newFilesApp(), orieltest.Options{Egress: map[string]http.Handler{
		"api.example.com": http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the caller's URL reached the tool's own hostname") }),
		"files.oaiusercontent.com": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/redirect" {
				http.Redirect(w, r, "https://api.example.com/", http.StatusFound)
			}
			w.(http.Flusher).Flush()                                           // omits Content-Length
			_, _ = io.WriteString(w, strings.TrimPrefix(r.URL.Path, "/empty")) //nolint:gosec // a stub
		}),
	}}).As(oriel.User{Subject: "ada"})
	newReference := func(url string) protocol.FileReference {
		return protocol.FileReference{ID: "file_1", DownloadURL: url, Name: "a.txt"}
	}
	listing, err := c.Request[any](t.Context(), "tools/list", nil)
	testutil.NoError(t, err)
	testutil.Contains(t, string(protocol.MustMarshal(listing)), `"openai/fileParams":["document"]`, `"x-oriel-upload":{"maxBytes":5}`)

	result := c.Call[string](t, "list", map[string]any{"notes": []any{newReference("https://files.oaiusercontent.com/abc")}})
	testutil.Equal(t, result.Text, "a.txt text/plain 4\n")
	testutil.Contains(t, c.Fail(t, "list", map[string]any{"notes": []any{newReference("https://files.oaiusercontent.com/abcde")}}).Text, "over the limit")
	for url, expected := range map[string]string{
		"https://api.example.com/":                         "not that of a file attached in ChatGPT",
		"https://files.oaiusercontent.com@api.example.com": "not that of a file attached in ChatGPT",
		"https://files.oaiusercontent.com/redirect":        "status 302",
		"https://files.oaiusercontent.com/empty":           "is empty",
		"http://files.oaiusercontent.com/a":                "only by HTTPS",
		"https://oaisdmntprtest.blob.core.windows.net/a":   "Egress",
	} {
		testutil.Contains(t, c.Fail(t, "copy", map[string]any{"document": newReference(url)}).Text, expected)
	}
}

func TestInvalidUploadDefinitions(t *testing.T) {
	testutil.Contains(t, capturePanic[struct{ Nested struct{ File *oriel.Upload } }](), "field Nested", "top-level")
	testutil.Contains(t, capturePanic[struct {
		File oriel.Upload `maxSize:"10"`
	}](), "field File", `such as "10MB"`)
	testutil.Contains(t, capturePanic[struct {
		File oriel.Upload `accept:".pdf"`
	}](), "media types")
}

func capturePanic[In any]() (message string) {
	defer func() { message = fmt.Sprint(recover()) }()
	oriel.New(oriel.Options{Name: "a"}).AddTool(oriel.Tool{Name: "a", Description: "A"}, func(context.Context, In) (string, error) { return "", nil })
	return ""
}

// The allocations include the client's and the local bucket's, so they bound the app's memory from above.
func TestLargeFileIsStreamed(t *testing.T) {
	testutil.SkipIfShort(t)
	c := orieltest.New(t, newFilesApp(), orieltest.Options{}).As(oriel.User{Subject: "ada"})
	content := []byte(strings.Repeat("0123456789", 10e6))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	link := c.Call[CopyOutput](t, "copy", CopyInput{c.Upload(t, "copy", "document", "a.txt", content)}).Data.URL
	response, err := http.Get(link) //nolint:gosec,noctx // the app's own link
	testutil.NoError(t, err)
	defer response.Body.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, response.Body)
	testutil.NoError(t, err)
	runtime.ReadMemStats(&after)
	testutil.Equal(t, [32]byte(hash.Sum(nil)), sha256.Sum256(content))
	allocatedMB := float64(after.TotalAlloc-before.TotalAlloc) / 1e6
	t.Logf("allocated %.1f MB", allocatedMB)
	if allocatedMB > 50 {
		t.Error("expected under 50 MB")
	}
}

func TestViewUploadsAndDownloads(t *testing.T) {
	testutil.SkipIfShort(t)
	c := orieltest.New(t, newFilesApp(), orieltest.Options{Views: "testdata/files"}).As(oriel.User{Subject: "ada"})
	for _, profile := range []orieltest.Profile{orieltest.Specification, orieltest.Claude, orieltest.ChatGPT} {
		view := c.Open(t, "choose", nil, orieltest.Host{Profile: profile})
		view.ChooseFile("input", "Sør.txt", []byte("Hello"))
		view.WaitText("output", "Hello")
		view.Wait(`document.querySelector("progress").value === 1`)
		view.Check()
		view.ChooseFile("input", "a.png", []byte("x"))
		view.WaitText("output", "choose a file of type")
	}
}
