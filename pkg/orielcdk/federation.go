package orielcdk

import (
	_ "embed" // for the trigger
	"strings"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awscognito"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
)

//go:embed signup.js
var signUpJS string

// addIdentityProviders federates the user pool with Google and OIDC providers.
func (s *Stack) addIdentityProviders(domain awscognito.UserPoolDomain) (resources []constructs.IDependable) {
	for _, provider := range s.app.Access.Providers {
		secret := awscdk.SecretValue_SecretsManager(jsii.String(s.props.Secrets[provider.ClientSecret]), nil)
		scopes := jsii.Strings("openid", "email", "profile")
		attributes := &awscognito.AttributeMapping{Email: awscognito.ProviderAttribute_Other(jsii.String("email"))}
		id := jsii.String("Provider" + provider.Name)
		if provider.Name != declaration.GoogleName {
			resources = append(resources, awscognito.NewUserPoolIdentityProviderOidc(s.CDK, id, &awscognito.UserPoolIdentityProviderOidcProps{
				UserPool: s.UserPool, Name: &provider.Name, IssuerUrl: &provider.Issuer, Scopes: scopes, AttributeMapping: attributes,
				ClientId: &provider.ClientID, ClientSecret: secret.UnsafeUnwrap(), // a dynamic reference, not the value
			}))
			continue
		}
		if provider.Domain != "" {
			attributes.Website = awscognito.ProviderAttribute_Other(jsii.String("hd"))
			s.restrictGoogleDomain(provider.Domain)
		}
		resources = append(resources, awscognito.NewUserPoolIdentityProviderGoogle(s.CDK, id, &awscognito.UserPoolIdentityProviderGoogleProps{
			UserPool: s.UserPool, ClientId: &provider.ClientID, ClientSecretValue: secret, Scopes: scopes, AttributeMapping: attributes,
		}))
	}
	if resources != nil {
		s.addOutput("ProviderCallbackURL", jsii.String(*domain.BaseUrl(nil)+"/oauth2/idpresponse"), "The redirect URI to register at each identity provider")
	}
	return resources
}

// restrictGoogleDomain adds a trigger, because Cognito creates a federated user even without SelfSignUp.
func (s *Stack) restrictGoogleDomain(domain string) {
	const cognitoTimeout = 5 * time.Second
	trigger := s.newScriptFunction("SignUp", outsideVPC, signUpJS, cognitoTimeout, map[string]*string{"DOMAIN": jsii.String(strings.ToLower(domain))})
	s.UserPool.AddTrigger(awscognito.UserPoolOperation_PRE_SIGN_UP(), trigger, "")
}
