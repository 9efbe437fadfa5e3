package orielcdk

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/contract/route"
)

func TestFilesAndRoutes(t *testing.T) {
	s := getVariant(t, "cidr")
	bucket := s.findByPath("Files")
	arn := s.attribute(bucket.id, "Arn")
	tools := s.findByPath("Tools")
	assertEqual(t, "tools may write uploads", tools.allows("s3:PutObject", arn+"/uploads/a"), true)
	assertEqual(t, "tools may publish without a store", tools.allows("s3:PutObject", arn+"/published/1/a"), false)
	assertEqual(t, "resources may read", s.findByPath("Resources").allows("s3:GetObject", arn+"/uploads/a"), false)
	assertEqual(t, "the bucket of the CSP", s.findByPath("Resources").environment()[env.FilesBucket], bucket.ref())
	assertEqual(t, "the bucket resolves", s.resolves(bucket.ref()+".s3."+globalRegion+".amazonaws.com"), true)
	assertEqual(t, "CORS methods", bucket.get("CorsConfiguration.CorsRules.AllowedMethods"), "[PUT]")
	assertEqual(t, "lifecycle rules", len(toList(bucket.get("LifecycleConfiguration.Rules"))), 6)

	assertEqual(t, "binary types", s.findByPath("API").get("BinaryMediaTypes"), "[*/*]")
	assertEqual(t, "compression threshold", s.findByPath("API").get("MinimumCompressionSize"), 4096)
	methods := map[string]string{}
	for _, method := range s.findByType("ApiGateway::Method") {
		methods[s.getResourcePath(method)] = fmt.Sprint(method.get("HttpMethod"), " ", method.get("ApiKeyRequired"))
	}
	assertEqual(t, "the routes' method", methods[route.HTTPPath], "ANY true")
	for path, expected := range map[string]string{
		"/hooks/a%2Fb": "/http /hooks/a%2Fb key", "/.well-known/challenge": "/http /.well-known/challenge key",
		"/.well-known/other": "/.well-known/other  ", "/hooks/a/b": "404", "/http": "404",
	} {
		request := httptest.NewRequest(http.MethodGet, path, nil)
		request.Header.Set("X-Api-Key", "key")
		response := httptest.NewRecorder()
		if runViewerRequest(s.findByPath("Router").getString("FunctionCode"), response, request) {
			assertEqual(t, path, response.Code, expected)
		} else {
			assertEqual(t, path, request.URL.Path+" "+request.Header.Get(route.PathHeader)+" "+request.Header.Get(route.APIKeyHeader), expected)
		}
	}
}
