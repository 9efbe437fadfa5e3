package orielcdk

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	acm "github.com/aws/aws-cdk-go/awscdk/v2/awscertificatemanager"
	"github.com/aws/aws-cdk-go/awscdk/v2/awscloudfront"
	"github.com/aws/aws-cdk-go/awscdk/v2/awscloudfrontorigins"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsroute53"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssecretsmanager"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/edge"
	"github.com/oriel/oriel/pkg/internal/contract/route"
)

// cloudFrontZoneID is the hosted zone ID for all alias records that target CloudFront.
const cloudFrontZoneID = "Z2FDTNDATAQYW2"

func (s *Stack) addDistribution(originSecret awssecretsmanager.Secret) {
	// The origin references the API rather than its stage, which depends on the functions. The functions can
	// then depend on the URL, as Cognito requires, without a dependency cycle.
	origin := awscloudfrontorigins.NewHttpOrigin(jsii.String(*s.API.RestApiId()+"."+s.serviceHostname("execute-api")), &awscloudfrontorigins.HttpOriginProps{
		OriginPath:         jsii.String("/" + stageName),
		ProtocolPolicy:     awscloudfront.OriginProtocolPolicy_HTTPS_ONLY,
		OriginSslProtocols: &[]awscloudfront.OriginSslPolicy{awscloudfront.OriginSslPolicy_TLS_V1_2},
		ReadTimeout:        toDuration(streamTimeout),
		CustomHeaders:      &map[string]*string{route.OriginSecretHeader: newSecretReference(originSecret), apiKeyHeader: newSecretReference(originSecret)},
	})
	router := awscloudfront.NewFunction(s.CDK, jsii.String("Router"), &awscloudfront.FunctionProps{
		Runtime: awscloudfront.FunctionRuntime_JS_2_0(),
		Code:    awscloudfront.FunctionCode_FromInline(jsii.String(edge.ViewerRequestScript(s.app.Routes))),
	})
	props := &awscloudfront.DistributionProps{
		Comment:        s.CDK.StackName(),
		WebAclId:       s.importGlobal("WebACLARN", s.WebACL.AttrArn()),
		ErrorResponses: disableErrorCaching(),
		// An IPv6 client controls enough addresses to evade a per-IP rate limit.
		EnableIpv6: jsii.Bool(false),
		DefaultBehavior: &awscloudfront.BehaviorOptions{
			Origin:               origin,
			ViewerProtocolPolicy: awscloudfront.ViewerProtocolPolicy_HTTPS_ONLY,
			AllowedMethods:       awscloudfront.AllowedMethods_ALLOW_ALL(),
			CachePolicy:          awscloudfront.CachePolicy_CACHING_DISABLED(),
			OriginRequestPolicy:  awscloudfront.OriginRequestPolicy_ALL_VIEWER_EXCEPT_HOST_HEADER(),
			Compress:             jsii.Bool(false),
			FunctionAssociations: &[]*awscloudfront.FunctionAssociation{{EventType: awscloudfront.FunctionEventType_VIEWER_REQUEST, Function: router}},
		},
	}
	s.addChallengeRestorer(props.DefaultBehavior)
	domain := s.props.Domain
	if domain.Name != "" {
		props.DomainNames = jsii.Strings(domain.Name)
		props.Certificate = s.resolveCertificate()
		props.MinimumProtocolVersion = awscloudfront.SecurityPolicyProtocol_TLS_V1_2_2021
	}
	s.Distribution = awscloudfront.NewDistribution(s.CDK, jsii.String("Distribution"), props)
	s.createAfterDistribution()

	hostname := s.Distribution.DistributionDomainName()
	if domain.Name != "" {
		s.addDomainRecord(hostname)
		hostname = &domain.Name
	}
	s.URL = jsii.String("https://" + *hostname + route.Endpoint)
}

// createAfterDistribution orders the retained resources last. AWS may reject a new account's distribution, and each
// attempt would otherwise leave them behind.
func (s *Stack) createAfterDistribution() {
	for _, resource := range []constructs.IConstruct{s.ViewsBucket, s.JobsBucket, s.FilesBucket, s.Table} {
		if resource != nil {
			resource.Node().DefaultChild().Node().AddDependency(s.Distribution)
		}
	}
}

// disableErrorCaching overrides CloudFront's default of caching an error to a GET for 10 seconds.
func disableErrorCaching() *[]*awscloudfront.ErrorResponse {
	var responses []*awscloudfront.ErrorResponse
	for _, status := range []int{404, 414, 500, 501, 502, 503, 504} {
		responses = append(responses, &awscloudfront.ErrorResponse{HttpStatus: jsii.Number(status), Ttl: toDuration(0)})
	}
	return &responses
}

// addChallengeRestorer restores the WWW-Authenticate header, which API Gateway renames. It uses Lambda@Edge,
// because CloudFront Functions do not run on a 401 from the origin.
func (s *Stack) addChallengeRestorer(behavior *awscloudfront.BehaviorOptions) {
	isPublic := s.app.Access.Mode == declaration.Public
	// A separate global stack keeps the function even for a public app. It is updated before the distribution, so
	// on a change to public access it would otherwise delete a role that is still in use.
	if isPublic && !s.hasGlobalStack() {
		return
	}
	arn := s.importGlobal("ChallengeARN", s.newChallengeVersion().FunctionArn())
	if !isPublic {
		behavior.EdgeLambdas = &[]*awscloudfront.EdgeLambda{{
			EventType:       awscloudfront.LambdaEdgeEventType_ORIGIN_RESPONSE,
			FunctionVersion: awslambda.Version_FromVersionArn(s.CDK, jsii.String("ChallengeVersion"), arn),
		}}
	}
}

func (s *Stack) newChallengeVersion() awslambda.IVersion {
	// The role has no permissions, so the replicas do not create a log group in every Region.
	role := newLambdaRole(s.Global, "Challenge")
	role.AssumeRolePolicy().AddStatements(awsiam.NewPolicyStatement(&awsiam.PolicyStatementProps{
		Actions:    jsii.Strings("sts:AssumeRole"),
		Principals: &[]awsiam.IPrincipal{awsiam.NewServicePrincipal(jsii.String("edgelambda.amazonaws.com"), nil)},
	}))
	function := awslambda.NewFunction(s.Global, jsii.String("Challenge"), &awslambda.FunctionProps{
		Description: jsii.String(s.app.Name + ": restores WWW-Authenticate"),
		Runtime:     awslambda.Runtime_NODEJS_24_X(), // Lambda@Edge may support new runtimes later than Lambda
		Handler:     jsii.String("index.handler"),
		Code:        awslambda.Code_FromInline(jsii.String(edge.OriginResponseScript())),
		Role:        role,
		// CloudFront retains replicas for hours after a function is disassociated. Deleting the function
		// during that time fails the stack operation.
		CurrentVersionOptions: &awslambda.VersionOptions{RemovalPolicy: awscdk.RemovalPolicy_RETAIN},
	})
	function.ApplyRemovalPolicy(awscdk.RemovalPolicy_RETAIN)
	return function.CurrentVersion()
}

func (s *Stack) resolveCertificate() acm.ICertificate {
	domain := s.props.Domain
	if domain.CertificateARN != "" {
		return acm.Certificate_FromCertificateArn(s.CDK, jsii.String("Certificate"), &domain.CertificateARN)
	}
	zone := awsroute53.HostedZone_FromHostedZoneId(s.Global, jsii.String("Zone"), &domain.ZoneID)
	certificate := acm.NewCertificate(s.Global, jsii.String("Certificate-"+domain.Name), &acm.CertificateProps{
		DomainName: &domain.Name,
		Validation: acm.CertificateValidation_FromDns(zone),
	})
	return acm.Certificate_FromCertificateArn(s.CDK, jsii.String("Certificate"), s.importGlobal("CertificateARN", certificate.CertificateArn()))
}

func (s *Stack) addDomainRecord(hostname *string) {
	domain := s.props.Domain
	if domain.ZoneID == "" {
		s.addOutput("DomainTarget", hostname, "Point a CNAME record for "+domain.Name+" here")
		return
	}
	awsroute53.NewCfnRecordSet(s.CDK, jsii.String("Alias"), &awsroute53.CfnRecordSetProps{
		HostedZoneId: &domain.ZoneID,
		Name:         jsii.String(domain.Name + "."),
		Type:         jsii.String("A"),
		AliasTarget:  &awsroute53.CfnRecordSet_AliasTargetProperty{DnsName: hostname, HostedZoneId: jsii.String(cloudFrontZoneID)},
	})
}
