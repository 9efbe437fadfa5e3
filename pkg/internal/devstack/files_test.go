package devstack_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/oriel/oriel/pkg/internal/mcpclient"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/internal/testutil/fixture/functions/app"
)

func TestFilesPassThroughTheStack(t *testing.T) {
	t.Setenv(app.FilesVariable, "1")
	output := *fixture
	output.App = server.Of(app.New()).Declaration()
	stack, _ := startStack(t, &output)
	client, err := mcpclient.Connect(t.Context(), mcpclient.Options{Endpoint: stack.Endpoint, PollInterval: 20 * time.Millisecond})
	testutil.NoError(t, err)
	path := filepath.Join(t.TempDir(), "a.bin")
	testutil.NoError(t, os.WriteFile(path, []byte("\x00\xff"), 0o600))

	for _, tool := range []string{"copy_file", "copy_file_later"} {
		arguments, err := client.UploadLocalFiles(t.Context(), tool, protocol.MustMarshal(map[string]any{"document": map[string]string{"$file": path}}))
		testutil.NoError(t, err)
		result, err := client.CallTool(t.Context(), tool, arguments)
		testutil.NoError(t, err)
		testutil.Contains(t, result.Text(), stack.Origin+"/oriel/files/")
		response, err := http.Get(result.Text()) //nolint:noctx // the test's timeout applies
		testutil.NoError(t, err)
		body, err := io.ReadAll(response.Body)
		testutil.NoError(t, err)
		testutil.NoError(t, response.Body.Close())
		testutil.Equal(t, string(body), "\x00\xff")
	}
}
