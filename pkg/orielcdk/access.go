package orielcdk

import (
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssecretsmanager"
	"github.com/aws/aws-cdk-go/awscdk/v2/triggers"
	"github.com/aws/jsii-runtime-go"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/internal/contract/route"
)

const (
	jwksSyncInterval = 5 * time.Minute
	jwksSyncTimeout  = 30 * time.Second
)

// addAccess provisions the secrets and resources that the functions need to authenticate callers.
func (s *Stack) addAccess(originSecret awssecretsmanager.Secret) {
	functions := s.appFunctions()
	setEnvironment(functions, env.OriginSecret, newSecretReference(originSecret))
	setEnvironment(functions, env.SealKey, newSecretReference(s.newSecret("SealKey", "Encrypts elicitation state")))

	if s.app.Access.Mode == declaration.Bearer {
		bearer := s.newSecret(fmt.Sprint("Bearer", s.props.BearerVersion), "The token that callers present")
		setEnvironment(functions, env.BearerSecret, newSecretReference(bearer))
		s.addOutput("BearerSecret", bearer.SecretArn(), "The secret that stores the bearer token")
	}
	if s.app.Access.UsesIssuer() && s.network != nil {
		s.addJWKSSync()
	}
	if s.app.Access.Mode == declaration.Cognito {
		s.addCognito()
	}
}

// addJWKSSync adds a function outside the VPC that copies the issuer's metadata and JWKS to S3, so that
// functions in the VPC can verify tokens without a route to the issuer.
func (s *Stack) addJWKSSync() {
	syncFunction := s.newFunction(env.RoleKeys, s.artifacts.FunctionDir(route.Lifecycle), jwksSyncTimeout, outsideVPC)
	syncFunction.AddEnvironment(jsii.String(env.Role), jsii.String(env.RoleKeys), nil)
	syncFunction.AddToRolePolicy(newAllowStatement(s.ViewsBucket.ArnForObjects(jsii.String(layout.KeysObject)), "s3:PutObject"))
	s.addSchedule("MirrorKeys", jwksSyncInterval, syncFunction)
	awscdk.Annotations_Of(syncFunction).AcknowledgeWarning(jsii.String("@aws-cdk/aws-lambda:addPermissionsToVersionOrAlias"),
		jsii.String("The schedule invokes the function itself; only the trigger uses a version."))

	// The trigger runs only when it is created, which is once for each issuer, and fails the deployment if that
	// issuer is unreachable. Other deployments and all rollbacks succeed while the issuer is down.
	issuerDigest := sha256.Sum256([]byte(s.app.Access.Issuer))
	initialSync := triggers.NewTrigger(s.CDK, jsii.Sprintf("FirstKeys%X", issuerDigest[:4]), &triggers.TriggerProps{
		Handler:                syncFunction,
		ExecuteOnHandlerChange: jsii.Bool(false),
	})
	for _, function := range s.appFunctions() {
		function.AddEnvironment(jsii.String(env.SyncedJWKS), jsii.String("1"), nil)
		grantObjects(function, s.ViewsBucket, layout.KeysObject, "s3:GetObject")
		initialSync.ExecuteBefore(function)
	}
}
