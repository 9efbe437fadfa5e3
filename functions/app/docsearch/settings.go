package docsearch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oriel/oriel/functions/app/docsearch/service"
	"github.com/oriel/oriel/functions/app/docsearch/source"
	"github.com/oriel/oriel/pkg/oriel"
)

const defaultDir = "docs"

// settings are read from the environment. Only the build needs dir; the tools function needs the services.
type settings struct {
	dir    string
	site   string
	public bool

	embeddings, reranker, answers externalService
	// minSimilarity is the minimum cosine similarity of a semantic match.
	minSimilarity float64
	// cacheDir stores the build's embeddings.
	cacheDir string
}

// externalService is enabled if url is set.
type externalService struct {
	url, hostname, model, secretName string
	timeout                          time.Duration
}

// readSettings panics on an invalid setting, as Oriel does on an invalid declaration.
func readSettings(published PublicDocs) settings {
	s := settings{
		dir:        os.Getenv("DOCS_DIR"),
		site:       os.Getenv("DOCS_URL"),
		cacheDir:   cmp.Or(os.Getenv("DOCS_EMBEDDINGS_CACHE"), ".oriel/docsearch"),
		public:     os.Getenv("DOCS_PUBLIC") == "true",
		embeddings: readServiceSettings("DOCS_EMBEDDINGS", "text-embedding-3-small", 3*time.Second),
		reranker:   readServiceSettings("DOCS_RERANKER", "jina-reranker-v2-base-multilingual", 3*time.Second),
		answers:    readServiceSettings("DOCS_ANSWERS", "", 20*time.Second),
	}
	if s.site != "" && source.NormalizeURL(s.site) == "" {
		panic("DOCS_URL must be an HTTP or HTTPS URL, such as https://docs.example.com/{page}")
	}
	if s.dir == "" {
		s.dir = cmp.Or(published.Dir, defaultDir)
		s.site = cmp.Or(s.site, published.URL)
		s.public = s.public || published.Dir != "" && s.answers.url == ""
	}
	var err error
	s.minSimilarity, err = strconv.ParseFloat(cmp.Or(os.Getenv("DOCS_EMBEDDINGS_FLOOR"), "0.3"), 64)
	if err != nil || !(-1 <= s.minSimilarity && s.minSimilarity <= 1) {
		panic("DOCS_EMBEDDINGS_FLOOR must be a cosine from -1 to 1, such as 0.3")
	}
	return s
}

func readServiceSettings(prefix, defaultModel string, timeout time.Duration) externalService {
	rawURL := os.Getenv(prefix + "_URL")
	if rawURL == "" {
		return externalService{}
	}
	parsed, err := url.Parse(rawURL)
	if err != nil || parsed.Scheme != "https" || parsed.Host == "" || cmp.Or(parsed.Port(), "443") != "443" {
		panic(prefix + "_URL must be the endpoint's complete URL, using HTTPS on port 443, such as https://api.example.com/v1/name")
	}
	return externalService{
		url: rawURL, hostname: strings.ToLower(parsed.Hostname()), secretName: prefix + "_KEY",
		model: cmp.Or(os.Getenv(prefix+"_MODEL"), defaultModel), timeout: timeout,
	}
}

// listEgressHostnames returns the tools' egress allowlist.
func (s settings) listEgressHostnames() []string {
	if s.answers.url != "" {
		return []string{s.answers.hostname}
	}
	hostnames := slices.Compact([]string{s.embeddings.hostname, s.reranker.hostname})
	return slices.DeleteFunc(hostnames, func(hostname string) bool { return hostname == "" })
}

// listBuildHostnames returns the build's egress allowlist.
func (s settings) listBuildHostnames() []string {
	if s.embeddings.url == "" {
		return nil
	}
	return []string{s.embeddings.hostname}
}

// getPrivateReason returns the File.Private text that prevents accidental public deployment of the documentation.
func (s settings) getPrivateReason() string {
	if s.public {
		return ""
	}
	return "search_docs would let anyone read your documentation; if that is meant, use docsearch.AddPublic, or set DOCS_PUBLIC=true"
}

// newEndpoint returns an Endpoint with the service's key, if it has one, and the current tool's HTTP client.
func (o externalService) newEndpoint(ctx context.Context) (service.Endpoint, error) {
	key, err := oriel.Secret(ctx, o.secretName)
	if err != nil && !errors.Is(err, oriel.ErrNotFound) {
		// err identifies the AWS account and role, so it is logged but not returned.
		log.Print(err)
		return service.Endpoint{}, fmt.Errorf("the secret %s cannot be read; see the function's log for the cause", o.secretName)
	}
	return service.Endpoint{Client: oriel.HTTPClient(ctx), URL: o.url, Key: key, Model: o.model, Timeout: o.timeout}, nil
}
