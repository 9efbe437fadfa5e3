package orielcdk

import (
	"cmp"
	"strconv"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsapigateway"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssecretsmanager"
	"github.com/aws/jsii-runtime-go"

	"github.com/oriel/oriel/pkg/internal/contract/edge"
	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/contract/route"
)

const (
	stageName = "live"
	// streamTimeout exceeds the tools function's timeout, so that the function's own timeout error reaches the
	// client.
	streamTimeout = time.Minute
	// apiKeyHeader is the request header from which API Gateway reads an API key.
	apiKeyHeader = "X-Api-Key" //nolint:gosec // the header's name, not its value
)

func (s *Stack) addAPI(originSecret awssecretsmanager.Secret) {
	// WAF enforces the total. The stage throttle applies to each method, and bounds a burst until WAF reacts.
	requestsPerSecond := float64(cmp.Or(s.props.RateLimits.Total, edge.DefaultTotal)) / 60
	s.API = awsapigateway.NewRestApi(s.CDK, jsii.String("API"), &awsapigateway.RestApiProps{
		RestApiName:   s.CDK.StackName(),
		EndpointTypes: &[]awsapigateway.EndpointType{awsapigateway.EndpointType_REGIONAL},
		// CloudFront forwards Accept-Encoding unchanged, because its cache policy does not normalize it.
		MinCompressionSize: awscdk.Size_Bytes(jsii.Number(route.MinCompressionBytes)),
		// API Gateway logging requires an account-wide role, which a single stack should not set. The
		// functions log every request.
		CloudWatchRole: jsii.Bool(false),
		DeployOptions: &awsapigateway.StageOptions{
			StageName:           jsii.String(stageName),
			ThrottlingRateLimit: &requestsPerSecond,
			// The lowest default burst quota of any Region is 1,250.
			ThrottlingBurstLimit: jsii.Number(min(max(int(2*requestsPerSecond), 20), 1250)),
		},
	})
	// The default Endpoint output could be mistaken for the connector URL.
	s.API.Node().TryRemoveChild(jsii.String("Endpoint"))
	s.addOutput("OriginURL", s.API.UrlForPath(jsii.String(route.Endpoint)), "Rejects requests that do not come through CloudFront")

	for _, gatewayRoute := range route.Routes() {
		s.addMethod(gatewayRoute)
	}
	if len(s.app.Routes) > 0 {
		s.addMethod(route.HTTPRoute())
		// Otherwise API Gateway decodes each request body as UTF-8, and does not decode a base64 response.
		s.API.Node().DefaultChild().(awsapigateway.CfnRestApi).SetBinaryMediaTypes(jsii.Strings("*/*"))
	}

	// The functions also verify originSecret. As an API key, it rejects direct requests before an invocation
	// is billed.
	plan := s.API.AddUsagePlan(jsii.String("CloudFrontPlan"), &awsapigateway.UsagePlanProps{
		ApiStages: &[]*awsapigateway.UsagePlanPerApiStage{{Api: s.API, Stage: s.API.DeploymentStage()}},
	})
	plan.AddApiKey(awsapigateway.NewApiKey(s.CDK, jsii.String("CloudFrontKey"), &awsapigateway.ApiKeyProps{Value: newSecretReference(originSecret)}), nil)

	s.addGatewayResponses()
}

func (s *Stack) addMethod(gatewayRoute route.Route) {
	function := s.function(gatewayRoute.Group)
	options := &awsapigateway.LambdaIntegrationOptions{AllowTestInvoke: jsii.Bool(false), Timeout: toDuration(route.BufferedTimeout)}
	if gatewayRoute.Streamed && !s.props.Buffered {
		options.ResponseTransferMode = awsapigateway.ResponseTransferMode_STREAM
		options.Timeout = toDuration(streamTimeout)
		function.AddEnvironment(jsii.String(env.Stream), jsii.String("1"), nil)
	}
	integration := awsapigateway.NewLambdaIntegration(function, options)
	resource := s.API.Root().ResourceForPath(&gatewayRoute.Resource)
	resource.AddMethod(&gatewayRoute.Method, integration, &awsapigateway.MethodOptions{ApiKeyRequired: jsii.Bool(true)})
}

// addGatewayResponses makes the gateway's own errors JSON-RPC. A throttled or crashed function is a DEFAULT_5XX.
func (s *Stack) addGatewayResponses() {
	for _, response := range []struct {
		id           string
		responseType awsapigateway.ResponseType
		body         string
		// An empty status keeps the gateway's.
		status, retryAfter string
	}{
		{"Throttled", awsapigateway.ResponseType_THROTTLED(), edge.ThrottledBody, "429", formatRetryAfter()},
		{"UnknownRoute", awsapigateway.ResponseType_MISSING_AUTHENTICATION_TOKEN(), edge.NotFoundBody, "404", ""},
		{"TooLarge", awsapigateway.ResponseType_REQUEST_TOO_LARGE(), edge.TooLargeBody, "413", ""},
		{"Timeout", awsapigateway.ResponseType_INTEGRATION_TIMEOUT(), edge.TimeoutBody, "504", ""},
		{"Rejected", awsapigateway.ResponseType_DEFAULT_4XX(), edge.RejectedBody, "", ""},
		{"Unavailable", awsapigateway.ResponseType_DEFAULT_5XX(), edge.UnavailableBody, "", edge.UnavailableRetryAfter},
	} {
		headers := map[string]*string{"Access-Control-Allow-Origin": jsii.String("'*'")}
		if response.retryAfter != "" {
			headers["Retry-After"] = jsii.String("'" + response.retryAfter + "'")
		}
		options := &awsapigateway.GatewayResponseOptions{
			Type:            response.responseType,
			ResponseHeaders: &headers,
			Templates:       &map[string]*string{"application/json": &response.body},
		}
		if response.status != "" {
			options.StatusCode = &response.status
		}
		s.API.AddGatewayResponse(&response.id, options)
	}
}

func formatRetryAfter() string { return strconv.Itoa(int(edge.Window.Seconds())) }
