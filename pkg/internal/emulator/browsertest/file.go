package browsertest

import (
	"fmt"
	"mime"
	"path"

	"github.com/oriel/oriel/pkg/internal/protocol"
)

// ChooseFile sets the file of a file input, as its dialog does.
func (t Tester) ChooseFile(selector, name string, content []byte) {
	t.T.Helper()
	element := fmt.Sprintf("document.querySelector(%s)", protocol.Quote(selector))
	t.Wait(element + "?.type === 'file'")
	mediaType, _, _ := mime.ParseMediaType(mime.TypeByExtension(path.Ext(name)))
	t.Evaluate[bool](fmt.Sprintf(`((input) => {
		const transfer = new DataTransfer();
		transfer.items.add(new File([Uint8Array.fromBase64(%s)], %s, { type: %s }));
		input.files = transfer.files;
		input.dispatchEvent(new Event("input", { bubbles: true }));
		return input.dispatchEvent(new Event("change", { bubbles: true }));
	})(%s)`, protocol.MustMarshal(content), protocol.Quote(name), protocol.Quote(mediaType), element))
}
