package orielcdk

import (
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awscognito"
	"github.com/aws/jsii-runtime-go"

	"github.com/oriel/oriel/pkg/internal/contract/env"
)

// hostMetadataURLs are the client ID metadata documents of Claude, Claude Code, ChatGPT and VS Code. Cognito takes
// a host's callbacks from its document, so ChatGPT's per-connector callback needs no deployment.
var hostMetadataURLs = []string{
	"https://claude.ai/oauth/mcp-oauth-client-metadata",
	"https://claude.ai/oauth/claude-code-client-metadata",
	"https://chatgpt.com/oauth/client.json",
	"https://chatgpt.com/oauth/*/client.json",
	"https://vscode.dev/oauth/client-metadata.json",
	"https://insiders.vscode.dev/oauth/client-metadata.json",
}

func (s *Stack) addCognito() {
	mfa := awscognito.Mfa_OPTIONAL
	if s.app.Access.RequireMFA {
		mfa = awscognito.Mfa_REQUIRED
	}
	s.UserPool = awscognito.NewUserPool(s.CDK, jsii.String("Users"), &awscognito.UserPoolProps{
		// Managed login, which binds a token to the app's URL, requires the Essentials plan or higher.
		FeaturePlan:         awscognito.FeaturePlan_ESSENTIALS,
		SelfSignUpEnabled:   &s.app.Access.SelfSignUp,
		SignInAliases:       &awscognito.SignInAliases{Email: jsii.Bool(true)},
		SignInCaseSensitive: jsii.Bool(false),
		AccountRecovery:     awscognito.AccountRecovery_EMAIL_ONLY,
		Mfa:                 mfa,
		MfaSecondFactor:     &awscognito.MfaSecondFactor{Otp: jsii.Bool(true), Sms: jsii.Bool(false)},
		PasswordPolicy:      &awscognito.PasswordPolicy{MinLength: jsii.Number(15)},
		RemovalPolicy:       awscdk.RemovalPolicy_RETAIN_ON_UPDATE_OR_DELETE,
	})
	// Domain prefixes must be unique across all accounts in a Region, so this one uses the stack's GUID.
	guid := awscdk.Fn_Select(jsii.Number(2), awscdk.Fn_Split(jsii.String("/"), s.CDK.StackId(), nil))
	domain := s.UserPool.AddDomain(jsii.String("Domain"), &awscognito.UserPoolDomainOptions{
		CognitoDomain:       &awscognito.CognitoDomainOptions{DomainPrefix: jsii.String("oriel-" + *guid)},
		ManagedLoginVersion: awscognito.ManagedLoginVersion_NEWER_MANAGED_LOGIN,
	})
	// A client supports the providers that exist when it is defined.
	providers := s.addIdentityProviders(domain)
	client := s.addCognitoClient()
	client.Node().AddDependency(providers...)
	policy := awscognito.NewCfnCIMDPolicy(s.CDK, jsii.String("HostMetadata"), &awscognito.CfnCIMDPolicyProps{
		UserPoolId:  s.UserPool.UserPoolId(),
		ClientId:    client.UserPoolClientId(),
		PolicyName:  jsii.String("hosts"),
		UrlPatterns: jsii.Strings(hostMetadataURLs...),
	})
	policy.Node().AddDependency(domain)
	awscdk.Validations_Of(policy).Acknowledge(&awscdk.Acknowledgment{
		Id: jsii.String("CloudFormation-Validate::F3006"), Reason: jsii.String("The resource type is newer than the validator's schemas."),
	})
	// Managed login is unavailable to a client without a branding style.
	awscognito.NewCfnManagedLoginBranding(s.CDK, jsii.String("SignInStyle"), &awscognito.CfnManagedLoginBrandingProps{
		UserPoolId:               s.UserPool.UserPoolId(),
		ClientId:                 client.UserPoolClientId(),
		UseCognitoProvidedValues: jsii.Bool(true),
	}).Node().AddDependency(domain)

	for _, function := range s.Functions {
		function.AddEnvironment(jsii.String(env.Issuer), s.UserPool.UserPoolProviderUrl(), nil)
		function.AddEnvironment(jsii.String(env.ClientID), client.UserPoolClientId(), nil)
		function.AddEnvironment(jsii.String(env.ScopePrefix), jsii.String(*s.URL+"/"), nil)
		// The user pool's discovery document lists the OAuth endpoints only after the pool has a domain.
		function.Node().AddDependency(domain)
	}
	s.addOutput("UserPoolID", s.UserPool.UserPoolId(), "The Cognito user pool in which to create users")
	s.addOutput("ClientID", client.UserPoolClientId(), "The OAuth client ID, for hosts that require one")
}

// addCognitoClient adds the public client behind the hosts' metadata documents. Registration returns it to other hosts.
func (s *Stack) addCognitoClient() awscognito.UserPoolClient {
	var scopes []awscognito.ResourceServerScope
	for _, scope := range s.app.Scopes() {
		scopes = append(scopes, awscognito.NewResourceServerScope(&awscognito.ResourceServerScopeProps{ScopeName: &scope, ScopeDescription: &scope}))
	}
	// Hosts send the connector URL as the OAuth resource parameter. Cognito then requires a resource server
	// with that identifier, even if the app has no scopes.
	props := &awscognito.UserPoolResourceServerOptions{Identifier: s.URL, UserPoolResourceServerName: s.CDK.StackName()}
	if len(scopes) > 0 {
		props.Scopes = &scopes
	}
	server := s.UserPool.AddResourceServer(jsii.String("App"), props)

	allowedScopes := []awscognito.OAuthScope{awscognito.OAuthScope_OPENID(), awscognito.OAuthScope_EMAIL(), awscognito.OAuthScope_PROFILE()}
	for _, scope := range scopes {
		allowedScopes = append(allowedScopes, awscognito.OAuthScope_ResourceServer(server, scope))
	}
	return s.UserPool.AddClient(jsii.String("Hosts"), &awscognito.UserPoolClientOptions{
		GenerateSecret:             jsii.Bool(false),
		PreventUserExistenceErrors: jsii.Bool(true),
		// The admin flow requires AWS credentials. The account owner uses it to get a token for checkdeploy.
		AuthFlows: &awscognito.AuthFlow{UserSrp: jsii.Bool(true), AdminUserPassword: jsii.Bool(true)},
		// MCP requires that a public client's refresh tokens rotate.
		RefreshTokenRotationGracePeriod: toDuration(30 * time.Second),
		OAuth: &awscognito.OAuthSettings{
			Flows:        &awscognito.OAuthFlows{AuthorizationCodeGrant: jsii.Bool(true)},
			CallbackUrls: jsii.Strings(sortUnique(s.app.Access.RedirectURIs)...),
			Scopes:       &allowedScopes,
		},
	})
}
