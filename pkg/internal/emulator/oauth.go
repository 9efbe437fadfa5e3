package emulator

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/oriel/oriel/pkg/internal/mcpclient/oauth"
)

const callbackPath = "/_oriel/callback"

// oauthHandler runs the OAuth authorization code flow for the page.
type oauthHandler struct {
	endpoint *url.URL
	flows    oauth.Flows
}

// startFlow handles a challenge and streams events: one for each HTTP request, then the
// authorization URL, then the token or an error. The page stores the token, so each tab has a
// separate user.
func (h *oauthHandler) startFlow(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Challenge string   `json:"challenge"`
		Scopes    []string `json:"scopes"`
	}
	if !readJSON(w, r, &request) {
		return
	}
	token, err := h.flows.Token(r.Context(), oauth.Request{
		Endpoint: h.endpoint, Challenge: request.Challenge, GrantedScopes: request.Scopes,
		ClientName: "Oriel emulator", Callback: "http://" + r.Host + callbackPath, Transport: reportingTransport{w},
		OpenURL: func(page *url.URL) {
			writeEvent(w, map[string]any{"authorizationUrl": page.String(), "scopes": strings.Fields(page.Query().Get("scope"))})
		},
	})
	if err != nil {
		writeEvent(w, map[string]string{"error": err.Error()})
		return
	}
	writeEvent(w, map[string]string{"token": token})
}

func (h *oauthHandler) newCallbackHandler() http.Handler {
	return h.flows.Callback(newStaticHandler("text/html", `<!doctype html><title>Oriel emulator</title><link rel="stylesheet" href="style.css">`+
		`<p class="callback-message">You can close this tab and go back to the emulator.</p>`))
}

// reportingTransport sends the flow's requests, and writes an event to the page for each.
type reportingTransport struct{ page http.ResponseWriter }

func (t reportingTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	start := time.Now()
	response, err := http.DefaultTransport.RoundTrip(r)
	step := map[string]any{"request": r.Method + " " + r.URL.String(), "milliseconds": time.Since(start).Milliseconds()}
	if err == nil {
		step["status"] = response.StatusCode
		step["function"] = response.Header.Get("X-Oriel-Function")
	}
	writeEvent(t.page, step)
	return response, err
}
