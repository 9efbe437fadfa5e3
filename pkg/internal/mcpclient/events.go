package mcpclient

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"mime"
	"net/http"
)

// isEventStream reports whether header declares server-sent events.
func isEventStream(header http.Header) bool {
	mediaType, _, _ := mime.ParseMediaType(header.Get("Content-Type"))
	return mediaType == "text/event-stream"
}

// ReadEvents yields each event's data as it arrives, then any read error.
// It skips empty events and an unterminated final event.
func ReadEvents(stream io.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		lines := bufio.NewReader(stream)
		var data []byte
		for {
			line, err := lines.ReadBytes('\n')
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield(nil, err)
				}
				return
			}
			line = bytes.TrimRight(line, "\r\n")
			if value, isData := bytes.CutPrefix(line, []byte("data:")); isData {
				data = append(append(data, value...), '\n')
			}
			if len(line) > 0 {
				continue
			}
			data = bytes.TrimSpace(data)
			if len(data) > 0 && !yield(data, nil) {
				return
			}
			data = nil
		}
	}
}
