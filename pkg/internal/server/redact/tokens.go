package redact

import (
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
)

// maxTokenCount bounds the registry, since every user has tokens. It is twice the limit of concurrent stdio
// requests; a Lambda instance serves one.
const maxTokenCount = 512

// token is a user's token, and its form in a URL's query.
type token struct{ text, escaped string }

// tokenRegistry lists the users' tokens that the process has used, the most recent last.
var tokenRegistry atomic.Pointer[[]token]

// AddTokens is like [AddSecret] for users' OAuth tokens, of which only the most recently added are redacted.
func AddTokens(texts ...string) {
	registry.mutex.Lock()
	defer registry.mutex.Unlock()
	wrapLogger()
	updated := slices.DeleteFunc(slices.Clone(listTokens()), func(known token) bool { return slices.Contains(texts, known.text) })
	for _, text := range texts {
		if len(text) >= minSecretLength {
			updated = append(updated, token{text, url.QueryEscape(text)})
		}
	}
	tokenRegistry.Store(new(updated[max(0, len(updated)-maxTokenCount):]))
}

func listTokens() []token {
	if tokens := tokenRegistry.Load(); tokens != nil {
		return *tokens
	}
	return nil
}

func redactTokens(text string) string {
	for _, known := range listTokens() {
		text = strings.ReplaceAll(text, known.text, placeholder)
		if known.escaped != known.text {
			text = strings.ReplaceAll(text, known.escaped, placeholder)
		}
	}
	return text
}
