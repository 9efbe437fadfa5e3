// Package proxy is the egress proxy: a Lambda function outside the VPC that sends HTTPS requests for functions
// that have no internet route. [Transport] is its client, and [Handler] its implementation.
//
// An invocation's payload is one request, as JSON. Its response is a stream of frames: a head frame, data
// frames, and an end frame. A failure frame can replace any of them, and ends the stream.
package proxy

import (
	"encoding/binary"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"slices"
)

// MaxBodyBytes is the largest request body. In base64, it leaves 680 KiB of Lambda's 6 MiB payload for headers.
const MaxBodyBytes = 4 << 20

// wireFormat is the version of the payload and its frames. During a deployment the proxy is updated first, so
// it must accept the previous release's version.
const wireFormat = 1

// invocation is the payload. Header values are bytes, since they need not be UTF-8.
type invocation struct {
	Format int                 `json:"format"`
	Method string              `json:"method"`
	URL    string              `json:"url"`
	Host   string              `json:"host,omitempty"`
	Header map[string][][]byte `json:"header,omitempty"`
	Body   []byte              `json:"body,omitempty"`
	// TimeoutMS is the time until the request's deadline, or zero if it has none.
	TimeoutMS int64 `json:"timeoutMs,omitzero"`
}

// responseHead is the content of a head frame.
type responseHead struct {
	Status        string              `json:"status"`
	StatusCode    int                 `json:"statusCode"`
	Proto         string              `json:"proto"`
	Header        map[string][][]byte `json:"header,omitempty"`
	ContentLength int64               `json:"contentLength"`
	Uncompressed  bool                `json:"uncompressed,omitzero"`
}

// A frame is a type byte, a big-endian 32-bit length, and that many bytes.
const (
	headFrame    = 'H'
	dataFrame    = 'D'
	failureFrame = 'F'
	// endFrame contains the response's trailer.
	endFrame = 'E'

	framePrefixBytes = 5
	// maxFrameBytes exceeds net/http's 10 MiB limit on response headers, in base64.
	maxFrameBytes = 16 << 20
)

func appendFrame(stream []byte, frameType byte, content []byte) []byte {
	stream = binary.BigEndian.AppendUint32(append(stream, frameType), uint32(len(content))) //nolint:gosec // at most maxFrameBytes
	return append(stream, content...)
}

// readFrame never returns io.EOF, since a complete stream has an end frame or a failure frame.
// content reuses buffer if it is large enough.
func readFrame(r io.Reader, buffer []byte) (frameType byte, content []byte, err error) {
	var prefix [framePrefixBytes]byte
	if _, err = io.ReadFull(r, prefix[:]); err == nil {
		length := binary.BigEndian.Uint32(prefix[1:])
		if length > maxFrameBytes {
			return 0, nil, fmt.Errorf("the egress proxy sent a frame of %d bytes, over the limit of %d", length, maxFrameBytes)
		}
		content = slices.Grow(buffer[:0], int(length))[:length]
		_, err = io.ReadFull(r, content)
	}
	if err == io.EOF {
		err = io.ErrUnexpectedEOF
	}
	return prefix[0], content, err
}

// encodeJSON replaces invalid UTF-8, which a status line or an error message can contain.
func encodeJSON(value any) []byte {
	data, _ := json.Marshal(value, jsontext.AllowInvalidUTF8(true)) // the wire types always encode
	return data
}

func encodeHeader(header http.Header) map[string][][]byte {
	encoded := make(map[string][][]byte, len(header))
	for name, values := range header {
		encoded[name] = make([][]byte, len(values))
		for i, value := range values {
			encoded[name][i] = []byte(value)
		}
	}
	return encoded
}

func decodeHeader(encoded map[string][][]byte) http.Header {
	header := make(http.Header, len(encoded))
	for name, values := range encoded {
		header[name] = make([]string, len(values))
		for i, value := range values {
			header[name][i] = string(value)
		}
	}
	return header
}
