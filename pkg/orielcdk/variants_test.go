package orielcdk

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/cxapi"
	"github.com/aws/jsii-runtime-go"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/testutil"
)

// variant is one deployment configuration.
type variant struct {
	name, region  string
	access        declaration.Access
	tool          declaration.Tool
	otherHandlers []declaration.Handler
	props         Props
	hasSecret     bool
	usesTable     bool
	isObserved    bool
	routes        []declaration.Route
	hasUploads    bool
	flag          string
}

const otherRegion = "eu-west-1"

// listVariants covers every egress tier in and outside us-east-1, and distributes the other settings among
// them.
func listVariants() []variant {
	public := declaration.Access{Mode: declaration.Public}
	bearer := declaration.Access{Mode: declaration.Bearer}
	oauth := declaration.Access{Mode: declaration.OAuth, Issuer: "https://issuer.example"}
	cognito := declaration.Access{Mode: declaration.Cognito, RedirectURIs: []string{"https://host.example/callback"}}
	federated := cognito
	federated.RequireMFA = true
	federated.Providers = []declaration.IdentityProvider{
		{Name: declaration.GoogleName, ClientID: "google-client", ClientSecret: "IDP_SECRET", Domain: "example.com"},
		{Name: "Corp", Issuer: "https://idp.example", ClientID: "corp-client", ClientSecret: "IDP_SECRET"},
	}
	signUp := cognito
	signUp.SelfSignUp = true
	egressTool := declaration.Tool{Egress: []string{"api.example.com", "*.cdn.example", "data.s3.amazonaws.com"}}
	jobTool := declaration.Tool{Egress: egressTool.Egress, LongRunning: true, Scopes: []string{"notes:write"}}
	const database = "private:db.corp.example:5432"
	resource := declaration.Handler{Kind: declaration.ResourceHandler, Groups: []route.Group{route.Resources}, Egress: []string{"docs.example.com"}}
	builtin := declaration.Handler{Kind: declaration.BuiltinHandler, Groups: []route.Group{route.Lifecycle, route.Prompts}}
	return []variant{
		{name: "existing", region: globalRegion, access: public, tool: declaration.Tool{Egress: append([]string{database}, egressTool.Egress...)}, props: Props{VPC: VPC{
			ID: "vpc-0123456789abcdef0", SubnetIDs: []string{"subnet-0123456789abcdef0", "subnet-0123456789abcdef1"},
			SecurityGroupIDs: []string{"sg-0123456789abcdef0"}, RouteTableIDs: []string{"rtb-0123456789abcdef0"},
		}}},
		{name: "cidr", region: globalRegion, access: public, tool: declaration.Tool{Egress: []string{database}}, hasSecret: true, props: Props{
			Egress: EgressDNS, VPC: VPC{CIDR: "10.42.0.0/24"}, ExtraHosts: []string{"dynamodb.us-east-1.amazonaws.com"},
		}, hasUploads: true, routes: []declaration.Route{{Pattern: "POST /hooks/{id}"}, {Pattern: "GET /.well-known/challenge"}}},
		{name: "isolated", region: globalRegion, access: public},
		{name: "proxy-eu", region: otherRegion, access: federated, tool: declaration.Tool{Live: true}, hasSecret: true},
		{name: "proxy", region: globalRegion, access: cognito, tool: jobTool, otherHandlers: []declaration.Handler{resource, builtin}, hasSecret: true, usesTable: true, flag: probeFlag},
		{name: "dns-eu", region: otherRegion, access: public, tool: egressTool, props: Props{
			Domain: Domain{Name: "mcp.example.com", ZoneID: "Z0123456789ABC"}, AlarmEmail: "owner@example.com",
			RateLimits: RateLimits{PerIP: 50, Total: 600}, ExtraHosts: []string{"extra.example"},
		}},
		{name: "firewall", region: globalRegion, access: bearer, tool: egressTool, props: Props{Egress: EgressFirewall}},
		{name: "firewall-eu", region: otherRegion, access: oauth, tool: jobTool, hasSecret: true, props: Props{Egress: EgressFirewall}},
		{name: "process", region: globalRegion, access: signUp, tool: jobTool, props: Props{Egress: EgressProcess, Domain: Domain{
			Name: "mcp.example.com", CertificateARN: "arn:aws:acm:us-east-1:" + testAccount + ":certificate/0a1b2c3d-0a1b-0a1b-0a1b-0a1b2c3d4e5f",
		}}},
		{name: "process-eu", region: otherRegion, access: oauth, tool: egressTool, hasSecret: true, isObserved: true, props: Props{Egress: EgressProcess, Buffered: true}},
		{name: "sam", region: globalRegion, access: public, tool: jobTool, flag: samFlag},
	}
}

// synthesizedVariant is a variant after synthesis.
type synthesizedVariant struct {
	variant
	*template
	global *template
	// files are the templates' paths.
	files  []string
	goarch string
	cost   string
	egress string
	// findings are the annotations from the CDK and cdk-nag.
	findings []string
}

// synthesizedVariants skips the build: these tests read only templates.
var synthesizedVariants = sync.OnceValue(func() []*synthesizedVariant {
	var results []*synthesizedVariant
	for _, v := range listVariants() {
		result := &synthesizedVariant{variant: v}
		cdk := newCDKApp(v.name, v.flag)
		addNag(cdk)
		v.props.StackProps.Env = newEnvironment(v.region)
		if v.hasSecret {
			v.props.Secrets = map[string]string{"API_KEY": secretARN(v.region)}
		}
		if v.access.Providers != nil {
			v.props.Secrets["IDP_SECRET"] = secretARN(v.region)
		}
		app := &declaration.App{
			Name: "demo", Access: v.access, Tools: []declaration.Tool{v.tool}, OtherHandlers: v.otherHandlers,
			UsesTable: v.usesTable, HasUploads: v.hasUploads, Routes: v.routes,
		}
		if v.isObserved {
			app.TracingVariables = map[string]string{"OTEL_EXPORTER_OTLP_ENDPOINT": "https://api.example.com"}
			app.ReportsViewErrors = true
		}
		stack := must(newStack(cdk, "Demo", app, v.props, func(goarch string) (artifacts, error) {
			result.goarch = goarch
			return emptyArtifacts(), nil
		}))
		result.readAssembly(cdk.Synth(nil), stack)
		results = append(results, result)
	}
	return results
})

func getVariant(t *testing.T, name string) *synthesizedVariant {
	t.Helper()
	testutil.SkipIfShort(t)
	results := synthesizedVariants()
	return results[slices.IndexFunc(results, func(s *synthesizedVariant) bool { return s.name == name })]
}

// newCDKApp sets the context that the cdk command would, and makes each finding of the CDK's validator an error.
func newCDKApp(name, flag string) awscdk.App {
	context := map[string]any{"aws:cdk:enable-path-metadata": true, "aws:cdk:enable-asset-metadata": true, "@aws-cdk/core:validateAgainstDefaultRules": true}
	context["cc-api-provider:account="+testAccount+":expectedMatchCount=exactly-one:propertiesToReturn.0=PrefixListId:"+
		"propertyMatch.PrefixListName=com.amazonaws.us-east-1.s3:region=us-east-1:typeName=AWS$:$:EC2$:$:PrefixList"] = []any{map[string]any{"PrefixListId": "pl-63a5400a"}}
	if flag != "" {
		context[flag] = "true"
	}
	return awscdk.NewApp(&awscdk.AppProps{Outdir: jsii.String(filepath.Join(sharedTempDir, name)), Context: &context, StackTraces: jsii.Bool(false)})
}

func newEnvironment(region string) *awscdk.Environment {
	return &awscdk.Environment{Account: jsii.String(testAccount), Region: &region}
}

func secretARN(region string) string {
	return "arn:aws:secretsmanager:" + region + ":" + testAccount + ":secret:api-key-AbCdEf"
}

func (s *synthesizedVariant) readAssembly(assembly cxapi.CloudAssembly, stack *Stack) {
	s.cost = stack.costs.String()
	s.egress = stack.describeEgress()
	for _, artifact := range *assembly.Stacks() {
		path := *artifact.TemplateFullPath()
		s.files = append(s.files, path)
		if *artifact.Id() == *stack.CDK.ArtifactId() {
			s.template = readTemplate(path)
		}
		if *artifact.Id() == *stack.Global.ArtifactId() {
			s.global = readTemplate(path)
		}
		for _, message := range *artifact.Messages() {
			s.findings = append(s.findings, *message.Id+": "+toString(message.Entry.Data)) //nolint:staticcheck // Synth returns only this type
		}
	}
}

type artifactDir string

func (f artifactDir) FunctionDir(group route.Group) string {
	return filepath.Join(string(f), string(group))
}
func (f artifactDir) BucketDir() string { return filepath.Join(string(f), "bucket") }

// emptyArtifacts is a stub build output.
var emptyArtifacts = sync.OnceValue(func() artifacts {
	root := filepath.Join(sharedTempDir, "empty")
	for _, name := range []string{"bucket", "proxy", "lifecycle", "tools", "resources", "prompts"} {
		panicOnError(os.CopyFS(filepath.Join(root, name), fstest.MapFS{name: {}}))
	}
	return artifactDir(root)
})

func (f artifactDir) BuildEgressProxy(context.Context) (string, error) {
	return filepath.Join(string(f), "proxy"), nil
}
