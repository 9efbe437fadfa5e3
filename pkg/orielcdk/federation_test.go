package orielcdk

import (
	"os"
	"os/exec"
	"testing"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/testutil"
)

func TestHostsNeedNoRegistrationAndProvidersAreFederated(t *testing.T) {
	forEachVariant(t, func(t *testing.T, s *synthesizedVariant) {
		if s.access.Mode != declaration.Cognito {
			return
		}
		pool, client, policy := s.findByPath("Users"), s.findByPath("Users/Hosts"), s.findByPath("HostMetadata")
		assertEqual(t, "the policy's client", policy.get("ClientId"), client.ref())
		assertEqual(t, "required MFA", pool.get("MfaConfiguration") == "ON", s.access.RequireMFA)
		assertEqual(t, "open registration", pool.get("DcrConfiguration"), nil)
		assertEqual(t, "a sign-up trigger", pool.get("LambdaConfig.PreSignUp") != nil, s.access.Providers != nil)
		for _, provider := range s.access.Providers {
			assertEqual(t, "the client depends on "+provider.Name, client.dependsOn(s.findByPath("Provider"+provider.Name)), true)
		}
	})
}

func TestSignUpTriggerAllowsOnlyTheWorkspaceDomain(t *testing.T) {
	const script = `
		const signUp = (userName, userAttributes) => exports.handler({
			triggerSource: "PreSignUp_ExternalProvider", userName, request: { userAttributes },
		}).then(() => "allowed", () => "rejected");
		Promise.all([
			signUp("Google_1", { website: "Example.com" }), signUp("google_2", { email: "a@example.com" }),
			signUp("Google_3", { website: "example.org" }), signUp("Corp_4", {}),
		]).then((outcomes) => process.stdout.write(outcomes.join()));`
	command := exec.CommandContext(t.Context(), "node", "--input-type=commonjs", "--eval", signUpJS+script)
	command.Env = append(os.Environ(), "DOMAIN=example.com")
	output, err := command.CombinedOutput()
	testutil.NoError(t, err)
	testutil.Equal(t, string(output), "allowed,rejected,rejected,allowed")
}
