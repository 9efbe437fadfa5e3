package oriellambda

import (
	"net/http"
	"strconv"

	"github.com/oriel/oriel/pkg/internal/protocol"
)

// responseState is the state that the buffered and streaming writers share.
type responseState struct {
	header http.Header
	status int
	body   *[]byte
}

func (h *responseState) Header() http.Header { return h.header }

func (h *responseState) WriteHeader(status int) { h.status = status }

// proxyWriter writes a buffered proxy response. It escapes the body incrementally;
// aws-lambda-go-api-proxy's writer would copy it twice first.
type proxyWriter struct{ responseState }

// serveBuffered runs serve, and returns its response in buffer.
func serveBuffered(buffer *[]byte, serve func(http.ResponseWriter)) []byte {
	*buffer = append((*buffer)[:0], `{"body":"`...)
	w := &proxyWriter{responseState{http.Header{}, http.StatusOK, buffer}}
	serve(w)
	*buffer = strconv.AppendInt(append(*buffer, `","statusCode":`...), int64(w.status), 10)
	*buffer = append(append(append(*buffer, `,"multiValueHeaders":`...), protocol.MustMarshal(w.header)...), '}')
	return *buffer
}

func (w *proxyWriter) Write(data []byte) (int, error) {
	*w.body = protocol.AppendEscaped(*w.body, data)
	return len(data), nil
}

// WriteConstant implements [protocol.ConstantWriter].
func (w *proxyWriter) WriteConstant(constant *protocol.Constant) {
	*w.body = append(*w.body, constant.Escaped()...)
}
