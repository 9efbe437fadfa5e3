package server

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"

	"github.com/oriel/oriel/pkg/internal/protocol"
)

var errRouteResponseTooLarge = errors.New("the route's response is over the limit of 4 MiB; publish it in a file store, and redirect to its URL")

// routeResponse buffers a response, as API Gateway does.
type routeResponse struct {
	header http.Header
	status int
	body   bytes.Buffer
	err    error
}

func newRouteResponse() *routeResponse { return &routeResponse{header: http.Header{}} }

func (w *routeResponse) Header() http.Header { return w.header }

func (w *routeResponse) WriteHeader(status int) {
	if status < http.StatusContinue || status > 599 {
		panic(fmt.Sprintf("invalid HTTP status %d", status))
	}
	if w.status == 0 && status >= http.StatusOK {
		w.status = status
	}
}

func (w *routeResponse) Write(data []byte) (int, error) {
	w.WriteHeader(http.StatusOK)
	if w.body.Len()+len(data) > protocol.MaxBodyBytes {
		w.err = errRouteResponseTooLarge
		return 0, w.err
	}
	return w.body.Write(data)
}

func (w *routeResponse) copyTo(destination http.ResponseWriter) {
	maps.Copy(destination.Header(), w.header)
	destination.WriteHeader(cmp.Or(w.status, http.StatusOK))
	_, _ = w.body.WriteTo(destination) // fails only if the client has disconnected
}
