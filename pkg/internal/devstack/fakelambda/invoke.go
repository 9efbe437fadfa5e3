package fakelambda

import (
	"context"
	"io"
	"net/http"

	"github.com/aws/smithy-go/eventstream"

	"github.com/oriel/oriel/pkg/internal/protocol"
)

// ServeInvocation serves one request of Lambda's InvokeWithResponseStream operation, by calling invoke.
func ServeInvocation(w http.ResponseWriter, r *http.Request, invoke func(context.Context, []byte) (io.ReadCloser, error)) {
	payload, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxPayloadBytes))
	if err != nil {
		w.Header().Set("X-Amzn-Errortype", "RequestTooLargeException")
		http.Error(w, `{"message":"The payload is over the limit of 6 MiB."}`, http.StatusRequestEntityTooLarge)
		return
	}
	w.Header().Set("Content-Type", "application/vnd.amazon.eventstream")
	encoder := eventstream.NewEncoder()
	output, err := invoke(r.Context(), payload)
	if err == nil {
		defer output.Close()
		_, err = io.Copy(eventWriter{w, encoder, "PayloadChunk"}, output)
	}
	outcome := map[string]string{}
	if err != nil {
		outcome = map[string]string{"ErrorCode": "Unhandled", "ErrorDetails": err.Error()}
	}
	_, _ = eventWriter{w, encoder, "InvokeComplete"}.Write(protocol.MustMarshal(outcome)) // fails only if the client disconnected
}

// eventWriter sends one event for each Write.
type eventWriter struct {
	response  http.ResponseWriter
	encoder   *eventstream.Encoder
	eventType string
}

func (w eventWriter) Write(payload []byte) (int, error) {
	message := eventstream.Message{Payload: payload}
	message.Headers.Set(":message-type", eventstream.StringValue("event"))
	message.Headers.Set(":event-type", eventstream.StringValue(w.eventType))
	if err := w.encoder.Encode(w.response, message); err != nil {
		return 0, err
	}
	return len(payload), http.NewResponseController(w.response).Flush()
}
