package orielcdk

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/edge"
	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/server/egress"
)

// AWS limits on the values that the stack forwards.
const (
	minRateLimit = 10
	maxRateLimit = 2_000_000_000
	// maxTotalRate is API Gateway's default account quota, 10,000 a second.
	maxTotalRate     = 600_000
	minMemoryMB      = 128
	maxMemoryMB      = 10_240
	minJobs          = 2
	maxJobs          = 1000
	maxCognitoScopes = 47 // a client allows 50, including three OpenID Connect scopes
	// maxVariableBytes reserves the rest of Lambda's 4 KB environment for Oriel's variables.
	maxVariableBytes = 3000
)

var (
	reservedPattern     = regexp.MustCompile(`^(AWS_(LAMBDA_\w+|(DEFAULT_)?REGION|EXECUTION_ENV|ACCESS_KEY(_ID)?|SECRET_ACCESS_KEY|SESSION_TOKEN)|LAMBDA_(TASK_ROOT|RUNTIME_DIR))$`)
	secretPattern       = regexp.MustCompile(`^arn:aws:secretsmanager:([a-z0-9-]+):\d{12}:secret:.+-[a-zA-Z0-9]{6}$`)
	cognitoScopePattern = regexp.MustCompile(`^[!#-.0-\[\]-~]{1,128}$`)
	redirectPattern     = regexp.MustCompile(`^(https://|http://(localhost|127\.0\.0\.1|\[::1\])([:/]|$)|[a-z][a-z0-9+.-]*://)[^#]*$`)
)

// validationErrors accumulates errors, so that one synthesis reports all of them.
type validationErrors []error

func (errs *validationErrors) addIf(invalid bool, format string, args ...any) {
	if invalid {
		*errs = append(*errs, fmt.Errorf(format, args...))
	}
}

// validateDeployment rejects settings that are unsafe to deploy, or that CloudFormation would reject minutes
// later.
func validateDeployment(app *declaration.App, props Props) error {
	var errs validationErrors
	errs.validateAccess(app)
	errs.validateRoutes(app)
	errs.validateProps(props)
	errs.validateNetwork(app, props)
	errs.validateVariables(app, props)
	errs.validateSecretSources(app, props)
	errs.validateTracing(app, props)
	errs.validateDomain(props.Domain)
	return errors.Join(errs...)
}

func (errs *validationErrors) validateAccess(app *declaration.App) {
	access := app.Access
	errs.addIf(access.Mode == "", "the app declares no access mode: set Access in oriel.Options to public, OAuth, Cognito or bearer")
	isPublic := access.Mode == declaration.Public || access.Anonymous || access.SelfSignUp
	for _, file := range app.Files {
		errs.addIf(file.Private != "" && isPublic,
			"anyone could call the app, and its file %q is private (%s): require authentication, without Anonymous or SelfSignUp, or remove the file", file.Name, file.Private)
	}
	errs.addIf(access.Mode == declaration.OAuth && !strings.HasPrefix(access.Issuer, "https://"),
		"the OAuth issuer %q is not an https URL: use an issuer that is reachable from AWS", access.Issuer)
	errs.addIf(access.Issuer == "https://login.example.com", "OAuth.Issuer is still the placeholder %s: set it to your issuer's URL", access.Issuer)
	if access.Mode != declaration.Cognito {
		return
	}
	errs.addIf(len(access.RedirectURIs) == 0, "the Cognito client has no redirect URIs: list the hosts' callbacks in the app's Access")
	for _, uri := range access.RedirectURIs {
		match := redirectPattern.FindStringSubmatch(uri)
		errs.addIf(match == nil || match[1] == "http://",
			"the redirect URI %q is invalid for Cognito: use an absolute URI with no fragment, and use http only on loopback", uri)
	}
	scopes := app.Scopes()
	errs.addIf(len(scopes) > maxCognitoScopes, "the app has %d scopes, and a Cognito client allows at most %d: merge some", len(scopes), maxCognitoScopes)
	for _, scope := range scopes {
		errs.addIf(!cognitoScopePattern.MatchString(scope),
			`the scope %q is invalid for Cognito: use at most 128 ASCII characters, without spaces, quotes or slashes, such as "notes:read"`, scope)
	}
}

func (errs *validationErrors) validateProps(props Props) {
	region := props.StackProps.Env.Region
	errs.addIf(region == nil || *awscdk.Token_IsUnresolved(region),
		"the stack has no Region: run it through the cdk command, or set Props.StackProps.Env")
	errs.validateRange("RateLimits.PerIP", props.RateLimits.PerIP, minRateLimit, maxRateLimit)
	errs.validateRange("RateLimits.PerHostedIP", props.RateLimits.PerHostedIP, minRateLimit, maxRateLimit)
	errs.validateRange("RateLimits.PerToken", props.RateLimits.PerToken, minRateLimit, maxRateLimit)
	errs.validateRange("MaxJobs", props.MaxJobs, minJobs, maxJobs)
	errs.validateRange("RateLimits.Total", props.RateLimits.Total, minRateLimit, maxTotalRate)
	errs.validateRange("MemoryMB", props.MemoryMB, minMemoryMB, maxMemoryMB)
	errs.addIf(props.AlarmEmail != "" && !strings.Contains(props.AlarmEmail, "@"), "%q in Props.AlarmEmail is not an email address", props.AlarmEmail)
}

func (errs *validationErrors) validateVariables(app *declaration.App, props Props) {
	environment := mergeEnvironment(app, props)
	totalBytes := 0
	validateName := func(name string) {
		errs.addIf(!env.IsValidName(name), `%q is not a valid Lambda environment variable name: use letters, digits and "_", starting with a letter`, name)
	}
	for _, name := range slices.Sorted(maps.Keys(environment)) {
		validateName(name)
		errs.addIf(reservedPattern.MatchString(name), "Lambda reserves the variable %s: remove it from Props.Environment", name)
		totalBytes += len(name) + len(environment[name])
	}
	for _, name := range slices.Sorted(maps.Keys(props.Secrets)) {
		validateName(name)
		arn := props.Secrets[name]
		region := props.StackProps.Env.Region
		totalBytes += len(env.SecretPrefix) + len(name) + len(arn)
		if *awscdk.Token_IsUnresolved(arn) {
			continue
		}
		// The message omits arn, since it may be the secret's value.
		match := secretPattern.FindStringSubmatch(arn)
		errs.addIf(match == nil, `Props.Secrets[%q] is not a secret's complete ARN: use the ARN that "aws secretsmanager create-secret" printed`, name)
		if match != nil && region != nil {
			errs.addIf(match[1] != *region, "the secret %s is in %s, and the functions read secrets in %s: replicate it there", name, match[1], *region)
		}
	}
	errs.addIf(totalBytes > maxVariableBytes, "Props.Environment and Props.Secrets total %d bytes, and the limit on Lambda is %d: package long values with app.AddFile", totalBytes, maxVariableBytes)
}

func (errs *validationErrors) validateSecretSources(app *declaration.App, props Props) {
	for _, provider := range app.Access.Providers {
		errs.addIf(props.Secrets[provider.ClientSecret] == "",
			"the identity provider %s has no client secret: set Props.Secrets[%q] to the ARN of a Secrets Manager secret", provider.Name, provider.ClientSecret)
	}
	for _, handler := range app.ListHandlers(route.Tools) {
		for _, name := range handler.Secrets {
			errs.addIf(props.Secrets[name] == "" && props.Environment[name] == "",
				"%s declares the secret %s, which has no source: set Props.Secrets[%q] to the ARN of a Secrets Manager secret", &handler, name, name)
		}
	}
}

func (errs *validationErrors) validateTracing(app *declaration.App, props Props) {
	for _, name := range []string{"OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"} {
		errs.addIf(app.HasTracing && props.Environment[name] != "" && props.Environment[name] != app.TracingVariables[name],
			"Props.Environment sets %s, so the collector is not in the allowlist: set it in the environment of the cdk command", name)
	}
}

func (errs *validationErrors) validateRoutes(app *declaration.App) {
	scriptBytes := len(edge.ViewerRequestScript(app.Routes))
	errs.addIf(scriptBytes > edge.MaxScriptBytes,
		`the app's %d HTTP routes make the CloudFront function %d bytes, over the limit of %d: combine routes with a wildcard, such as "GET /pages/{name}"`,
		len(app.Routes), scriptBytes, edge.MaxScriptBytes)
}

func (errs *validationErrors) validateRange(name string, value, minimum, maximum int) {
	errs.addIf(value != 0 && (value < minimum || value > maximum), "set Props.%s between %d and %d, not to %d", name, minimum, maximum, value)
}

func (errs *validationErrors) validateDomain(domain Domain) {
	if domain == (Domain{}) {
		return
	}
	errs.addIf(egress.ValidateHostname(domain.Name) != nil || strings.HasPrefix(domain.Name, "*"),
		`%q in Props.Domain is not a valid hostname: write it in lower case, as "mcp.example.com"`, domain.Name)
	arn := domain.CertificateARN
	errs.addIf(arn == "" && domain.ZoneID == "", "the domain has no certificate: set ZoneID or CertificateARN in Props.Domain")
	errs.addIf(arn != "" && !strings.Contains(arn, ":acm:"+globalRegion+":") && !*awscdk.Token_IsUnresolved(arn),
		"the certificate %q is not in %s, the only Region that CloudFront supports: request a certificate there", arn, globalRegion)
}
