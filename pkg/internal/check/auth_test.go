package check_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/oriel/oriel/pkg/internal/check"
	"github.com/oriel/oriel/pkg/internal/devstack/fakeoidc"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/oriel"
)

func TestOAuthDiscovery(t *testing.T) {
	full, sparse := fakeoidc.Start(fakeoidc.Options{}), fakeoidc.Start(fakeoidc.Options{MinimalDiscovery: true})
	defer full.Close()
	defer sparse.Close()
	patchMetadata := func(name, changes string) fault {
		return func(e *exchange) {
			if strings.Contains(e.URL.Path, name) && e.status == http.StatusOK {
				applyMergePatch(e.response, changes)
			}
		}
	}
	remapChallenge := func(e *exchange) {
		e.header["X-Amzn-Remapped-Www-Authenticate"] = e.header["Www-Authenticate"]
		e.header.Del("WWW-Authenticate")
	}
	withClientID := oriel.OAuth{Issuer: sparse.URL, ClientID: "app"}
	for name, c := range map[string]struct {
		access            oriel.OAuth
		faults            []fault
		rules, substrings string
	}{
		"valid":                         {access: oriel.OAuth{Issuer: full.URL}},
		"metadata supplied by ClientID": {access: withClientID},
		"no PKCE":                       {oriel.OAuth{Issuer: sparse.URL}, nil, "sign-in/issuer", "PKCE"},
		"per tool, no PKCE":             {oriel.OAuth{Issuer: sparse.URL, Anonymous: true}, nil, "sign-in/issuer", "PKCE"},
		"renamed challenge":             {oriel.OAuth{Issuer: full.URL}, []fault{remapChallenge}, "sign-in/challenge", "Remapped"},
		"another resource":              {withClientID, []fault{patchMetadata("protected-resource", `{"resource":"http://localhost/prod/mcp"}`)}, "sign-in/resource", "/prod/mcp"},
		"no registration":               {withClientID, []fault{patchMetadata("authorization-server", `{"registration_endpoint":null}`)}, "sign-in/registration", "register"},
	} {
		t.Run(name, func(t *testing.T) {
			endpoint := startServer(t, injectFaults(newValidApp(c.access), c.faults...))
			report := runCheck(t, check.Options{Endpoint: endpoint})
			assertFindings(t, report, c.rules, c.substrings)
			if report.RequiresAuthentication == c.access.Anonymous || report.RequiresAuthentication && report.Passed {
				t.Errorf("with no token, RequiresAuthentication is %v and passed is %v", report.RequiresAuthentication, report.Passed)
			}

			issuer := map[string]*fakeoidc.Issuer{full.URL: full, sparse.URL: sparse}[c.access.Issuer]
			report = runCheck(t, check.Options{Endpoint: endpoint, Header: newBearerHeader(issuer.Token("ada", endpoint))})
			assertFindings(t, report, c.rules, c.substrings)
			if len(report.Called) != 1 {
				t.Errorf("with a token, it called %v", report.Called)
			}
		})
	}
}

func TestStaticSecretIsErrorOnlyForDirectories(t *testing.T) {
	app := newValidApp(oriel.Bearer{})
	runtime := server.Runtime{}
	runtime.Auth.BearerSecret = "sesame"
	server.Of(app).Configure(runtime)
	options := check.Options{Endpoint: startServer(t, app), Header: newBearerHeader("sesame")}
	assertFindings(t, runCheck(t, options), "sign-in/static-secret", "warning")
	options.Directories = check.Claude
	assertFindings(t, runCheck(t, options), "sign-in/static-secret", "error")
}

func newBearerHeader(token string) http.Header {
	return http.Header{"Authorization": {"Bearer " + token}}
}
