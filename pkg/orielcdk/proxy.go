package orielcdk

import (
	"context"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/jsii-runtime-go"

	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/server/egress/proxy"
)

// proxyMemoryMB sets the CPU share for TLS handshakes. The proxy buffers only one request body.
const proxyMemoryMB = 512

// addProxies adds an egress proxy for each group that needs one. Each is a separate function, so that IAM decides
// which allowlist applies to a caller.
func (s *Stack) addProxies() error {
	if s.props.Egress != EgressProxy || !s.needsEgress(route.Tools) {
		return nil
	}
	dir, err := s.artifacts.BuildEgressProxy(context.Background())
	if err == nil {
		err = preparePackage(dir)
	}
	if err != nil {
		return err
	}
	for _, spec := range route.Functions() {
		if s.needsEgress(spec.Group) {
			s.proxies[spec.Group] = s.newProxy(spec, dir)
		}
	}
	hostname := s.addLambdaEndpoint()
	for group, function := range s.proxies {
		callers := s.listGroupFunctions(group)
		setEnvironment(callers, env.EgressProxy, jsii.String("https://"+hostname+proxy.FormatInvokePath(*function.FunctionName())))
		for _, caller := range callers {
			caller.AddToRolePolicy(newAllowStatement(function.FunctionArn(), "lambda:InvokeFunction"))
		}
	}
	return nil
}

func (s *Stack) newProxy(spec route.Function, dir string) awslambda.Function {
	timeout := spec.Timeout
	if spec.Group == route.Tools && s.app.NeedsWorker() {
		timeout = route.WorkerTimeout
	}
	var secretARNs []string
	for _, name := range s.listSecrets(spec.Group) {
		secretARNs = append(secretARNs, s.props.Secrets[name])
	}
	return s.newLambda(capitalize(string(spec.Group))+"Proxy", outsideVPC, &awslambda.FunctionProps{
		Description:  jsii.String(s.app.Name + ": egress proxy for " + string(spec.Group)),
		Code:         awslambda.Code_FromAsset(&dir, nil),
		Handler:      jsii.String(layout.Bootstrap),
		Runtime:      awslambda.Runtime_PROVIDED_AL2023(),
		Architecture: s.target.architecture(),
		MemorySize:   jsii.Number(proxyMemoryMB),
		Timeout:      toDuration(timeout),
		Environment: &map[string]*string{
			env.ProxyHostnames: jsii.String(strings.Join(s.listHostnames(spec.Group), " ")),
			env.ProxySecrets:   jsii.String(strings.Join(secretARNs, " ")),
		},
	})
}

// addLambdaEndpoint adds an interface endpoint that can invoke only the proxies, and returns its hostname. It has
// no private DNS, which would apply its policy to every Lambda call in the VPC.
func (s *Stack) addLambdaEndpoint() string {
	n := s.network
	securityGroup := n.newSecurityGroup("LambdaEndpointGroup")
	securityGroup.Connections().AllowFrom(n.securityGroup, awsec2.Port_HTTPS(), jsii.String("The egress proxy"))
	policy := awsiam.NewPolicyDocument(nil)
	for _, spec := range route.Functions() {
		if function := s.proxies[spec.Group]; function != nil {
			policy.AddStatements(newEndpointStatement(*function.FunctionArn(), "aws:PrincipalAccount", s.CDK.Account(), "lambda:InvokeFunction"))
		}
	}
	endpoint := awsec2.NewCfnVPCEndpoint(n.scope, jsii.String("LambdaEndpoint"), &awsec2.CfnVPCEndpointProps{
		VpcId:             n.vpc.VpcId(),
		ServiceName:       jsii.String("com.amazonaws." + *s.CDK.Region() + ".lambda"),
		VpcEndpointType:   jsii.String("Interface"),
		PrivateDnsEnabled: jsii.Bool(false),
		SubnetIds:         &[]any{n.isolated[0].SubnetId()},
		SecurityGroupIds:  &[]any{securityGroup.SecurityGroupId()},
		PolicyDocument:    policy,
	})
	s.costs.add("egress proxy endpoint", priceEndpointPerZone)
	// The first entry is the Regional one, in the form "ZONE_ID:HOSTNAME".
	entry := awscdk.Fn_Select(jsii.Number(0), endpoint.AttrDnsEntries())
	return *awscdk.Fn_Select(jsii.Number(1), awscdk.Fn_Split(jsii.String(":"), entry, nil))
}
