package orielcdk

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/oriel/oriel/pkg/internal/check/deployment"
	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/testutil"
	notes "github.com/oriel/oriel/pkg/orielcdk/testdata/notes/functions/app"
)

// listMutations returns, by name, template changes that simulate defects in the construct.
func listMutations(original *template) map[string]func(*template) {
	mutations := map[string]func(*template){}
	removeProperty := func(r *resource, path, key string) func(*template) {
		return func(t *template) { delete(getPath(t.Resources[r.id].Properties, path).(map[string]any), key) }
	}
	for _, method := range original.findByType("ApiGateway::Method") {
		mutations["no route "+method.getString("HttpMethod")+" "+original.getResourcePath(method)] = func(t *template) { delete(t.Resources, method.id) }
	}
	mutations["a route to the wrong function"] = func(t *template) {
		t.findByPath("API/Default/mcp/prompts/POST").Properties["Integration"] = t.findByPath("API/Default/mcp/resources/POST").Properties["Integration"]
	}

	for function, variables := range map[string][]string{
		"Tools":      original.findByPath("Tools").variableNames(),
		"Lifecycle":  {env.ClientID, env.ScopePrefix},
		"Resources":  {env.ViewsBucket},
		"Prompts":    {env.SyncedJWKS},
		"Worker":     {env.Role, env.JobsBucket},
		"ToolsProxy": {env.ProxyHostnames, env.ProxySecrets},
		"Keys":       {env.Role, env.Issuer},
	} {
		for _, variable := range variables {
			// Tools needs the client ID only for tokens without an audience.
			if function != "Tools" || variable != env.ClientID {
				mutations[function+" is missing "+variable] = removeProperty(original.findByPath(function), "Environment.Variables", variable)
			}
		}
	}

	for _, grant := range [][2]string{{"Resources", "/views/"}, {"Tools", "s3:ListBucket"}, {"Worker", "secretsmanager:"}, {"Keys", "s3:PutObject"}, {"Resources", "lambda:"}, {"Worker", "sqs:"}, {"Resources", "dynamodb:"}, {"Tools", "/uploads/"}} {
		mutations[grant[0]+" is not granted "+grant[1]] = func(t *template) {
			document := t.findByPath(grant[0] + "Role/DefaultPolicy").Properties["PolicyDocument"].(map[string]any)
			document["Statement"] = slices.DeleteFunc(toList(document["Statement"]), func(statement any) bool { return strings.Contains(toString(statement), grant[1]) })
		}
	}

	const behavior = "DistributionConfig.DefaultCacheBehavior"
	distribution := original.findByPath("Distribution")
	mutations["no edge function"] = removeProperty(distribution, behavior, "FunctionAssociations")
	mutations["no challenge restorer"] = removeProperty(distribution, behavior, "LambdaFunctionAssociations")
	mutations["no forwarded headers"] = removeProperty(distribution, behavior, "OriginRequestPolicyId")
	mutations["a forged hint is not overwritten"] = removeProperty(original.findByPath("WebACL"), "DefaultAction.Allow", "CustomRequestHandling")
	mutations["DNS Firewall allows nothing"] = func(t *template) { delete(t.findByPath("Network/AllowedNames").Properties, "Domains") }
	for _, path := range []string{"Network/LambdaEndpoint", "Network/VPC/S3", "Network/VPC/DynamoDB"} {
		mutations[path+" allows nothing"] = removeProperty(original.findByPath(path), "PolicyDocument", "Statement")
	}
	for _, resourceType := range []string{"Custom::CDKBucketDeployment", "Custom::S3BucketNotifications", "ApiGateway::UsagePlanKey"} {
		mutations["no "+resourceType] = func(t *template) { delete(t.Resources, t.findByType(resourceType)[0].id) }
	}
	return mutations
}

// TestMutatedTemplateFailsChecks verifies that the checks of TestTemplatePassesDeploymentChecks can fail.
func TestMutatedTemplateFailsChecks(t *testing.T) {
	testutil.SkipIfShort(t)
	original := readTemplate(fullTemplate())
	assertEqual(t, "the mutations include the app's variable", slices.Contains(original.findByPath("Tools").variableNames(), notes.AccessVariable), true)
	t.Parallel()
	for name, mutate := range listMutations(original) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			mutant := readTemplate(fullTemplate())
			mutate(mutant)
			c, err := deployTemplate(t, mutant)
			for _, check := range c.listChecks(c.newTarget()) {
				if err == nil || errors.Is(err, deployment.ErrSkipped) {
					err = check.Run(t.Context())
				}
			}
			if err == nil || errors.Is(err, deployment.ErrSkipped) {
				t.Fatal("every check passed")
			}
			t.Logf("%.200v", err)
		})
	}
}
