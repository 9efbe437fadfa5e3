package devstack_test

import (
	"compress/gzip"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/oriel/oriel/pkg/internal/testutil"
)

func TestLargeResponsesAreCompressedForClientsThatAcceptGzip(t *testing.T) {
	_, client := startStack(t, nil)
	send := func(method, params, acceptEncoding string) (contentEncoding, body string) {
		request := client.Request(method, params)
		request.Header.Set("Accept-Encoding", acceptEncoding) // also disables the transport's decompression
		response, err := http.DefaultClient.Do(request)
		testutil.NoError(t, err)
		defer response.Body.Close()
		var reader io.Reader = response.Body
		contentEncoding = response.Header.Get("Content-Encoding")
		if contentEncoding == "gzip" {
			reader, err = gzip.NewReader(reader)
			testutil.NoError(t, err)
		}
		content, err := io.ReadAll(reader)
		testutil.NoError(t, err)
		_, result, _ := strings.Cut(string(content), `"result"`)
		testutil.Contains(t, result, "{")
		return contentEncoding, result
	}
	for _, c := range []struct{ name, method, params, expectedEncoding string }{
		{"streamed route", "tools/list", "{}", "gzip"},
		{"streamed route, reused compressor", "tools/call", `{"name":"generate_text","arguments":{"size":5000}}`, "gzip"},
		{"buffered route", "resources/read", `{"uri":"` + getViewURI(client) + `"}`, "gzip"},
		{"small, on the streamed route", "tools/call", `{"name":"echo","arguments":` + helloArguments + `}`, ""},
		{"small, on a buffered route", "ping", "{}", ""},
		{"event stream", "tools/call", `{"name":"wait_for_file","arguments":{"path":".","message":"` + strings.Repeat("x", 5000) + `"},"_meta":{"progressToken":1}}`, ""},
	} {
		plainEncoding, expectedBody := send(c.method, c.params, "gzip;q=0, identity")
		encoding, body := send(c.method, c.params, "gzip, deflate, br")
		if plainEncoding != "" || encoding != c.expectedEncoding || encoding == "gzip" && body != expectedBody {
			t.Errorf("%s: Content-Encoding is %q without gzip and %q with it; the bodies have %d and %d bytes", c.name, plainEncoding, encoding, len(expectedBody), len(body))
		}
	}
}
