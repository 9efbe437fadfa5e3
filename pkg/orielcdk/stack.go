// Package orielcdk deploys an Oriel app to AWS with the CDK. Routes, grants,
// the egress allowlist and authentication all derive from the app's declaration.
package orielcdk

import (
	"context"
	"fmt"
	"maps"
	"os"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsapigateway"
	"github.com/aws/aws-cdk-go/awscdk/v2/awscloudfront"
	"github.com/aws/aws-cdk-go/awscdk/v2/awscloudwatch"
	"github.com/aws/aws-cdk-go/awscdk/v2/awscognito"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsdynamodb"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3"
	"github.com/aws/aws-cdk-go/awscdk/v2/awswafv2"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/oriel/oriel/pkg/internal/build"
	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/oriel"
)

// Stack is a deployed app. Its fields are ordinary CDK constructs, to read or
// to change; those that the app does not need are nil.
type Stack struct {
	// CDK is the stack that contains the app, and the scope for resources of your own.
	CDK awscdk.Stack
	// Global contains the resources that CloudFront requires in us-east-1. It equals CDK if the app is
	// deployed there.
	Global awscdk.Stack
	// URL is the connector URL, as a token that resolves at deployment.
	URL *string

	// Functions are keyed by "lifecycle", "tools", "resources", "prompts" and,
	// where the app has them, "worker" and "keys".
	Functions map[string]awslambda.Function
	// ToolFunctions are those that run tool handlers: tools, and the worker.
	// Grant each the permissions that your tools need.
	ToolFunctions []awslambda.Function

	API          awsapigateway.RestApi
	Distribution awscloudfront.Distribution
	WebACL       awswafv2.CfnWebACL
	ViewsBucket  awss3.Bucket
	Table        awsdynamodb.Table
	JobsBucket   awss3.Bucket
	FilesBucket  awss3.Bucket
	VPC          awsec2.Vpc // nil if Props.VPC names an existing one
	UserPool     awscognito.UserPool
	Dashboard    awscloudwatch.Dashboard
	Alarms       []awscloudwatch.Alarm

	app       *declaration.App
	props     Props
	target    target
	artifacts artifacts
	network   *network
	proxies   map[route.Group]awslambda.Function
	costs     costs
	warnings  []string
}

// NewStack builds the project's functions and views, and adds a stack that
// serves them. Outside us-east-1 it adds a second, small stack in that Region.
// It prints the monthly fixed cost, and the layer that enforces egress. Its error
// lists every reason that the app cannot be deployed as it is.
func NewStack(scope constructs.Construct, id string, app *oriel.App, props Props) (*Stack, error) {
	root, err := build.FindRoot(props.Dir)
	if err != nil {
		return nil, err
	}
	props.Dir = root
	if props.StackProps.Env == nil {
		props.StackProps.Env = getDefaultEnvironment()
	}
	props.Environment = omitEmptyValues(props.Environment)
	props.Secrets = omitEmptyValues(props.Secrets)
	appDeclaration := server.Of(app).Declaration()
	s, err := newStack(scope, id, appDeclaration, props, func(goarch string) (artifacts, error) {
		return buildProject(context.Background(), appDeclaration, props, build.Options{Root: root, GOOS: "linux", GOARCH: goarch})
	})
	if err != nil {
		return nil, err
	}
	// The cdk command would print an annotation like an error, with a stack trace.
	fmt.Println(s.costs)
	if s.Table != nil {
		fmt.Println(tablePrices)
	}
	if s.FilesBucket != nil {
		fmt.Println(filePrices)
	}
	fmt.Println(s.describeEgress())
	for _, warning := range s.warnings {
		fmt.Fprintln(os.Stderr, warning)
	}
	return s, nil
}

func omitEmptyValues(values map[string]string) map[string]string {
	values = maps.Clone(values)
	maps.DeleteFunc(values, func(_, value string) bool { return value == "" })
	return values
}

func newStack(scope constructs.Construct, id string, app *declaration.App, props Props, compile buildFunc) (*Stack, error) {
	if err := validateDeployment(app, props); err != nil {
		return nil, err
	}
	hostedClients, err := loadHostedClients(props.Dir)
	if err != nil {
		return nil, err
	}
	target := selectTarget(scope)
	props.Egress = selectTier(props)
	if target.sam {
		props.Egress = EgressProcess
		props.VPC = VPC{}
		props.Buffered = true
	}
	buildOutput, err := compile(target.goarch)
	if err != nil {
		return nil, err
	}

	s := &Stack{
		CDK:       awscdk.NewStack(scope, &id, &props.StackProps),
		Functions: map[string]awslambda.Function{},
		proxies:   map[route.Group]awslambda.Function{},
		app:       app,
		props:     props,
		target:    target,
		artifacts: buildOutput,
	}
	s.addGlobalStack(scope, id)
	s.addBuckets()
	s.addNetwork()
	s.addFunctions()
	s.addFilesBucket()
	s.grantSecrets()
	s.addTable()
	if err := s.addProxies(); err != nil {
		return nil, err
	}
	s.uploadViews(s.artifacts.BucketDir())
	originSecret := s.newSecret("OriginSecret", "Proves that a request came through CloudFront")
	s.addAPI(originSecret)
	s.addWebACL(hostedClients)
	s.addDistribution(originSecret)
	s.addAccess(originSecret)
	s.addConnections()
	s.addMonitoring()
	s.expireHelperLogs()
	if target.sam {
		// The local edge and egress proxy that run beside SAM derive from it.
		s.CDK.AddMetadata(jsii.String("OrielDeclaration"), string(protocol.MustMarshal(app)))
	}
	if isFlagSet(scope, probeFlag) {
		s.addProbe()
	}

	s.addOutput("ConnectorURL", s.URL, "The URL to enter in Claude, ChatGPT or any MCP client")
	return s, nil
}

func getDefaultEnvironment() *awscdk.Environment {
	environment := &awscdk.Environment{}
	if account := os.Getenv("CDK_DEFAULT_ACCOUNT"); account != "" {
		environment.Account = &account
	}
	if region := os.Getenv("CDK_DEFAULT_REGION"); region != "" {
		environment.Region = &region
	}
	return environment
}

func (s *Stack) addOutput(name string, value *string, description string) {
	awscdk.NewCfnOutput(s.CDK, &name, &awscdk.CfnOutputProps{Value: value, Description: &description})
}

func (s *Stack) function(group route.Group) awslambda.Function { return s.Functions[string(group)] }
