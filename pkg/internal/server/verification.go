package server

import (
	"io"
	"net/http"

	"github.com/oriel/oriel/pkg/internal/contract/route"
)

// verificationPath is where ChatGPT's directory reads the token that proves ownership of the app's domain.
const verificationPath = route.WellKnownPath + "/openai-apps-challenge"

// serveVerificationToken responds with the token alone, as the directory requires.
func (s *Server) serveVerificationToken(w http.ResponseWriter, x *exchange) {
	x.record.Method = "discovery"
	x.record.Status = http.StatusOK
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(w, s.options.VerificationToken) // a write fails only if the client has disconnected
}
