package orielcdk

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/cdklabs/cdk-nag-go/cdknag/v2"

	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/internal/util/process"
)

func addNag(cdk awscdk.App) {
	awscdk.Aspects_Of(cdk).Add(cdknag.NewAwsSolutionsChecks(nil), nil)
}

// suppression accepts the findings of one cdk-nag rule at the constructs that match pathPattern.
type suppression struct{ rule, pathPattern, reason string }

// listSuppressions is not applied to the stack, so that users who run cdk-nag can review each finding.
func listSuppressions() []suppression {
	const helpers = `Custom::CDKBucketDeployment.*|BucketNotificationsHandler.*`
	return []suppression{
		{`IAM5\[Resource::\*\]`, `\w+Role/DefaultPolicy`, "Lambda's calls for network interfaces take no resource, and are denied to the function's code."},
		{`IAM5\[Resource::<Views\w+\.Arn>/views/\*\]`, `(Resources|Tools|Worker)Role/DefaultPolicy`, "Every earlier build of a view must stay readable."},
		{`IAM5\[Resource::<Jobs\w+\.Arn>/\*\]`, `(Tools|Worker)Role/DefaultPolicy`, "Jobs have random keys, in a bucket that stores nothing else."},
		{`IAM5\[Resource::<Files\w+\.Arn>/(uploads/)?\*\]`, `ToolsRole/DefaultPolicy`, "Files have random keys, in a bucket that stores nothing else."},
		{`(IAM4|IAM5|L1)(\[.*\])?`, helpers, "The CDK owns these helpers, which run only during a deployment."},
		{`L1`, `Challenge`, "It stays a Node.js release behind, since Lambda@Edge may lag behind Lambda."},
		{`SQS3`, `JobQueue`, "A message only names a job. The job's record has its failure."},
		{`S1`, `Views|Jobs|Files`, "Only the functions can read the buckets or sign URLs for them, and they log every call."},
		{`SMG4`, `OriginSecret|SealKey|Bearer0`, "CloudFormation copies these into the resources that use them, so rotation would have no effect."},
		{`APIG1|APIG6`, `API/DeploymentStage\.live`, "Gateway logs need a role that the whole account shares. The functions log every call."},
		{`APIG2`, `API`, "The functions validate JSON-RPC, and return JSON-RPC errors."},
		{`APIG3`, `API/DeploymentStage\.live`, "WAF is on the distribution, and the stage rejects requests that bypass it."},
		{`APIG4|COG4`, `API/Default/.*`, "Scopes depend on the body, which an authorizer cannot see. Each function checks the token."},
		{`CFR1`, `Distribution`, "Hosts call from anywhere."},
		{`CFR3`, `Distribution`, "The functions log every call, and WAF counts blocked requests."},
		{`CFR4`, `Distribution`, "CloudFront fixes the TLS policy of its own names. A custom domain gets TLS 1.2 or later."},
		{`VPC7`, `Network/VPC`, "Flow logs are billed by volume, and are the owner's to add."},
		{`COG1`, `Users`, "Passwords have 15 characters or more, and no character class requirements."},
		{`COG2`, `Users`, "Users may turn on an authenticator app; requiring one is the owner's choice."},
		{`COG8`, `Users`, "The Plus plan has no free tier."},
	}
}

func TestNagFindingsMatchSuppressions(t *testing.T) {
	testutil.SkipIfShort(t)
	suppressions := listSuppressions()
	var patterns []*regexp.Regexp
	for _, a := range suppressions {
		patterns = append(patterns, regexp.MustCompile(`^/[^/]+/(`+a.pathPattern+`)/Resource: AwsSolutions-(`+a.rule+`):`))
	}
	used := make([]bool, len(suppressions))
	for _, s := range synthesizedVariants() {
		for _, finding := range s.findings {
			i := slices.IndexFunc(patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(finding) })
			if i < 0 {
				t.Errorf("%s: %s", s.name, finding)
				continue
			}
			used[i] = true
		}
	}
	for i, a := range suppressions {
		if !used[i] {
			t.Errorf("unused suppression of %s (%s)", a.rule, a.reason)
		}
	}
}

func TestCfnLintPasses(t *testing.T) {
	testutil.SkipIfShort(t)
	launcher, err := exec.LookPath("cfn-lint")
	if err != nil {
		t.Fatal("cfn-lint is not on PATH: install it with pip or from conda-forge")
	}
	command := []string{launcher}
	// conda-forge's launcher is broken, so the Python interpreter in its directory runs the entry point.
	// Garbage collection would only slow so short a run.
	if python, err := exec.LookPath(filepath.Join(filepath.Dir(must(filepath.EvalSymlinks(launcher))), "python")); err == nil {
		command = []string{python, "-W", "ignore", "-c", "import gc; gc.disable(); from cfnlint.runner import main; main()"}
	}
	// conda-forge's cfn-lint is older than this runtime, which the CDK's own helpers use too.
	command = append(command, "--override-spec", "testdata/node26.json")
	// The CDK writes both of these: a DependsOn that a reference implies, and the zones that it looked up.
	// E3006 reports resource types that are newer than cfn-lint, such as AWS::Cognito::CIMDPolicy.
	command = append(command, "--ignore-checks", "W3005", "W3010", "E3006", "--regions", globalRegion, otherRegion, "--template")
	for _, s := range synthesizedVariants() {
		command = append(command, s.files...)
	}
	t.Parallel()
	if output, err := process.Output(exec.CommandContext(t.Context(), command[0], command[1:]...)); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
