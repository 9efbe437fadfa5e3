package orielcdk

import (
	"cmp"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsevents"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslogs"
	"github.com/aws/jsii-runtime-go"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/internal/contract/route"
)

const defaultMemoryMB = 512

// addFunctions adds the functions that run the app's own code.
func (s *Stack) addFunctions() {
	for _, spec := range route.Functions() {
		s.newFunction(string(spec.Group), s.artifacts.FunctionDir(spec.Group), spec.Timeout, spec.Group)
	}
	s.ToolFunctions = []awslambda.Function{s.function(route.Tools)}
	if s.app.NeedsWorker() {
		s.addWorker()
	}

	grantObjects(s.function(route.Resources), s.ViewsBucket, layout.ViewsPrefix+"*", "s3:GetObject")
	for _, function := range s.ToolFunctions {
		// The tools function is also the fallback, which serves resources.
		grantObjects(function, s.ViewsBucket, layout.ViewsPrefix+"*", "s3:GetObject")
		if s.JobsBucket != nil {
			function.AddEnvironment(jsii.String(env.JobsBucket), s.JobsBucket.BucketName(), nil)
			grantObjects(function, s.JobsBucket, "*", "s3:GetObject", "s3:PutObject", "s3:DeleteObject")
		}
	}

	if s.network != nil {
		// Lambda reclaims the network interface of a function that is idle for two weeks, and the next
		// invocation fails while it creates a new one.
		s.addSchedule("KeepWarm", 24*time.Hour, s.appFunctions()...)
	}
}

// listGroupFunctions returns the functions that run a group's handlers.
func (s *Stack) listGroupFunctions(group route.Group) []awslambda.Function {
	if group == route.Tools {
		return s.ToolFunctions
	}
	return []awslambda.Function{s.function(group)}
}

// appFunctions lists the four functions and the worker.
func (s *Stack) appFunctions() []awslambda.Function {
	var functions []awslambda.Function
	for _, spec := range route.Functions() {
		functions = append(functions, s.function(spec.Group))
	}
	if worker, ok := s.Functions[env.RoleWorker]; ok {
		functions = append(functions, worker)
	}
	return functions
}

// mergeEnvironment returns the app's own variables: props.Environment, over the OTEL_ variables with which app was
// declared. With those, a function exports spans to the collector that is in the allowlist.
func mergeEnvironment(app *declaration.App, props Props) map[string]string {
	environment := map[string]string{}
	maps.Copy(environment, app.TracingVariables)
	maps.Copy(environment, props.Environment)
	return environment
}

func setEnvironment(functions []awslambda.Function, name string, value *string) {
	for _, function := range functions {
		function.AddEnvironment(&name, value, nil)
	}
}

func (s *Stack) newFunction(name, dir string, timeout time.Duration, group route.Group) awslambda.Function {
	environment := map[string]*string{}
	for name, value := range mergeEnvironment(s.app, s.props) {
		environment[name] = &value
	}
	environment[env.ViewsBucket] = s.ViewsBucket.BucketName()
	environment[env.Metrics] = jsii.String(s.metricNamespace())
	if s.target.sam {
		// SAM overrides only the variables that a template declares.
		for _, name := range []string{env.LocalS3, env.LocalFilesBucket, env.EgressProxy} {
			environment[name] = jsii.String("")
		}
	}
	function := s.newLambda(capitalize(name), group, &awslambda.FunctionProps{
		Description:  jsii.String(s.app.Name + ": " + name),
		Code:         awslambda.Code_FromAsset(&dir, nil),
		Handler:      jsii.String(layout.Bootstrap),
		Runtime:      awslambda.Runtime_PROVIDED_AL2023(),
		Architecture: s.target.architecture(),
		MemorySize:   jsii.Number(cmp.Or(s.props.MemoryMB, defaultMemoryMB)),
		Timeout:      toDuration(timeout),
		Environment:  &environment,
	})
	s.Functions[name] = function
	return function
}

// newScriptFunction creates a function that runs an inline CommonJS script.
func (s *Stack) newScriptFunction(id string, group route.Group, script string, timeout time.Duration, environment map[string]*string) awslambda.Function {
	return s.newLambda(id, group, &awslambda.FunctionProps{
		Runtime:     awslambda.Runtime_NODEJS_26_X(),
		Handler:     jsii.String("index.handler"),
		Code:        awslambda.Code_FromInline(&script),
		Timeout:     toDuration(timeout),
		Environment: &environment,
	})
}

// newLambda creates a function with its own log group, the network access of group, and a role that permits
// only logging and VPC access.
func (s *Stack) newLambda(id string, group route.Group, props *awslambda.FunctionProps) awslambda.Function {
	role := newLambdaRole(s.CDK, id)
	logGroup := s.newLogGroup(id)
	logGroup.GrantWrite(role)
	props.Role = role
	props.LogGroup = logGroup
	props.LoggingFormat = awslambda.LoggingFormat_JSON
	if group != outsideVPC {
		grantNetworkInterfaces(role, s.network != nil)
	}
	if s.network == nil || group == outsideVPC {
		return awslambda.NewFunction(s.CDK, &id, props)
	}
	s.attachToVPC(props, group)
	function := awslambda.NewFunction(s.CDK, &id, props)
	// Update the firewall rules first, so that new code can reach its hostnames and never runs unfiltered.
	function.Node().AddDependency(s.network.scope)
	return function
}

func newLambdaRole(stack awscdk.Stack, id string) awsiam.Role {
	return awsiam.NewRole(stack, jsii.String(id+"Role"), &awsiam.RoleProps{
		AssumedBy: awsiam.NewServicePrincipal(jsii.String("lambda.amazonaws.com"), nil),
	})
}

func (s *Stack) newLogGroup(id string) awslogs.LogGroup {
	return awslogs.NewLogGroup(s.CDK, jsii.String(id+"Logs"), &awslogs.LogGroupProps{
		Retention:     awslogs.RetentionDays_ONE_MONTH,
		RemovalPolicy: awscdk.RemovalPolicy_DESTROY,
	})
}

// expireHelperLogs gives the CDK's helper functions a log group, since those that Lambda creates never expire.
func (s *Stack) expireHelperLogs() {
	getLogGroup := sync.OnceValue(func() awslogs.LogGroup { return s.newLogGroup("Helper") })
	for _, path := range [][2]string{
		{"BucketNotificationsHandler050a0587b7544547bf325f094a3db834", "Resource"},
		{"AWSCDK.TriggerCustomResourceProviderCustomResourceProvider", "Handler"},
	} {
		if helper := s.CDK.Node().TryFindChild(&path[0]); helper != nil {
			function := helper.Node().FindChild(&path[1]).(awscdk.CfnResource)
			function.AddPropertyOverride(jsii.String("LoggingConfig.LogGroup"), getLogGroup().LogGroupName())
		}
	}
}

// addSchedule invokes functions at interval. EventBridge allows five targets per rule. It avoids
// awseventstargets, which would add 34 packages to every project's build.
func (s *Stack) addSchedule(id string, interval time.Duration, functions ...awslambda.Function) {
	rule := awsevents.NewCfnRule(s.CDK, &id, &awsevents.CfnRuleProps{
		ScheduleExpression: awsevents.Schedule_Rate(toDuration(interval)).ExpressionString(),
		State:              jsii.String("ENABLED"),
	})
	var targets []any
	for _, function := range functions {
		targets = append(targets, &awsevents.CfnRule_TargetProperty{Id: function.Node().Id(), Arn: function.FunctionArn()})
		function.AddPermission(function.Node().Id(), &awslambda.Permission{
			Scope:     rule,
			Principal: awsiam.NewServicePrincipal(jsii.String("events.amazonaws.com"), nil),
			SourceArn: rule.AttrArn(),
		})
	}
	rule.SetTargets(targets)
}

func toDuration(d time.Duration) awscdk.Duration {
	return awscdk.Duration_Seconds(jsii.Number(d.Seconds()))
}

func capitalize(name string) string { return strings.ToUpper(name[:1]) + name[1:] }
