package oriel

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/server/egress"
	"github.com/oriel/oriel/pkg/internal/server/views"
)

// must panics if err reports an invalid definition of subject.
func must(subject string, err error) {
	if err != nil {
		panic(fmt.Errorf("oriel: %s: %w", subject, err))
	}
}

func checkName(field, name string) error {
	if !views.ValidName(name) {
		return fmt.Errorf(`%s must be 1 to 128 letters, digits, "_", "-" or ".", such as "get_weather"`, field)
	}
	return nil
}

func checkHandler(isNil bool) error {
	if isNil {
		return errors.New("its handler is nil; pass a function")
	}
	return nil
}

func checkNotNegative[T int | time.Duration](field string, value T) error {
	if value < 0 {
		return fmt.Errorf("%s is %v; omit it or make it positive", field, value)
	}
	return nil
}

func checkPermissions(hostnames, secrets []string) error {
	for _, hostname := range hostnames {
		if err := egress.ValidateEntry(hostname); err != nil {
			return fmt.Errorf("in Egress, %w", err)
		}
	}
	for i, name := range secrets {
		// The message omits name, since it may be the secret's value.
		if !env.IsValidName(name) {
			return fmt.Errorf(`in Secrets, entry %d is not the name of an environment variable; use letters, digits and "_", such as "API_KEY"`, i+1)
		}
	}
	return nil
}

func checkScopes(access declaration.Access, scopes []string) error {
	if len(scopes) > 0 && !access.UsesIssuer() {
		return errors.New("Scopes need sign-in; set Options.Access to oriel.OAuth or oriel.Cognito") //nolint:staticcheck // it starts with a field's name
	}
	for _, scope := range scopes {
		if scope == "" || strings.ContainsFunc(scope, func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\\' }) {
			return fmt.Errorf(`the scope %q in Scopes is not one word of ASCII; list each scope separately, such as "notes.read"`, scope)
		}
	}
	return nil
}

// checkIdentifiesUsers validates a definition whose data is per user. An app without Access runs only locally.
func checkIdentifiesUsers(access declaration.Access) error {
	if access.Mode != "" && !access.UsesIssuer() {
		return fmt.Errorf("it is per user, and %s access does not identify users; set Options.Access to oriel.OAuth or oriel.Cognito", access.Mode)
	}
	return nil
}

func checkOrigins(field string, origins []string) error {
	for _, origin := range origins {
		parsed, err := url.Parse(origin)
		if err != nil || parsed.Host == "" || origin != parsed.Scheme+"://"+parsed.Host || strings.ContainsAny(origin, `;,'"`) {
			return fmt.Errorf(`%s has %q, which is not an origin; give a scheme and hostname with no path, such as "https://example.com"`, field, origin)
		}
	}
	return nil
}
