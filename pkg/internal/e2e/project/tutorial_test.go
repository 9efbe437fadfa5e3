package project

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/oriel/oriel/pkg/internal/testutil"
)

// TestTutorial follows docs/tutorial.md and docs/desktop.md with an installed command. Its steps share one
// project and edit it once, since each version of the app is linked up to ten times.
func TestTutorial(t *testing.T) {
	testutil.SkipIfShort(t)
	replacements := listReplacements(t)
	home := install(t, replacements)
	home.run(t, "./oriel", "new", "my projects/library")
	project := home.withDir("my projects/library")
	project.writeFile(t, "go.mod", project.readFile(t, "go.mod")+replacements)
	listCDK := []string{"list", "-f", "{{.Dir}}", "github.com/aws/aws-cdk-go/awscdk/v2"}
	if project.run(t, "go", listCDK...) != (shell{dir: checkout}).run(t, "go", listCDK...) {
		t.Fatal("the project would recompile the CDK from another directory")
	}

	t.Run("a new project passes its checks", func(t *testing.T) {
		testutil.Contains(t, project.runOriel(t, "call", "show_sales", `{"stage":"Won"}`), "Alder Labs")
		testutil.Contains(t, project.runOriel(t, "check", "--offline", "--directory", "claude"), "show_sales-light.png")
		if packages := project.run(t, "go", "list", "-deps", "-test", "./...", orielModule+"/cmd/oriel"); strings.Contains(packages, "aws-cdk-go") {
			t.Error(`"go test ./..." or "go tool oriel" compiles the CDK`)
		}
	})

	testutil.NoError(t, os.CopyFS(project.dir, os.DirFS("testdata/tutorial")))
	project.writeFile(t, "functions/app/probe.go", shell{dir: "testdata"}.readFile(t, "probe.go"))
	project.editFile(t, appFile, "import (", "import (\n\"example.com/library/functions/app/books\"")
	project.editFile(t, appFile, "dashboard.Add(app)", "dashboard.Add(app)\nbooks.Add(app)\naddProbe(app)")
	project.editFile(t, appFile, "// Access: oriel.Cognito{},", "Access: oriel.Cognito{},")
	t.Run("the finished app passes its tests", func(t *testing.T) {
		// vet would analyze every dependency, which no other test has cached.
		testutil.Contains(t, project.run(t, "go", "test", "-vet=off", "./..."),
			"ok  \texample.com/library/functions/app/books", "ok  \texample.com/library/functions/app/dashboard")
	})
	t.Run("synth", func(t *testing.T) { testSynth(t, project) })
	t.Run("stdio", func(t *testing.T) { testStdio(t, project) })
	t.Run("bundle", func(t *testing.T) { testBundle(t, project) })
	t.Run("mcp-remote", func(t *testing.T) { testRemote(t, project) })
}

func testSynth(t *testing.T, project shell) {
	const secretARN = "arn:aws:secretsmanager:eu-west-1:123456789012:secret:library/slack-AbCdEf" //nolint:gosec // an ARN is not a credential
	project.editFile(t, "infra/main.go", "orielcdk.Props{", `orielcdk.Props{Secrets: map[string]string{"SLACK_WEBHOOK": "`+secretARN+`"},`)
	// This is what the cdk command would look up in the account.
	project.writeFile(t, "cdk.context.json", `{"availability-zones:account=123456789012:region=eu-west-1": ["eu-west-1a", "eu-west-1b"]}`)
	project.withEnv(
		"AWS_REGION=eu-west-1", "AWS_ACCESS_KEY_ID=testing", "AWS_SECRET_ACCESS_KEY=testing",
		"AWS_ENDPOINT_URL="+startFakeSTS(t), "AWS_EC2_METADATA_DISABLED=true", "CDK_DISABLE_CLI_TELEMETRY=true", "CDK_HOME="+t.TempDir(),
	).run(t, npmExecutablePath("cdk"), "synth", "--quiet", "--no-lookups", "--no-notices", "--no-version-reporting")
	testutil.Contains(t, project.readFile(t, "cdk.out/Library.template.json"), "AWS::Lambda::Function", "ConnectorURL", "UserPoolID", secretARN)
	testutil.Contains(t, project.readFile(t, "cdk.out/Library-global-eu-west-1.template.json"), "AWS::WAFv2::WebACL")
}

// startFakeSTS starts a server that reports the account ID to the cdk command.
func startFakeSTS(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<GetCallerIdentityResponse><GetCallerIdentityResult><Account>123456789012</Account>`+
			`<Arn>arn:aws:iam::123456789012:user/test</Arn></GetCallerIdentityResult></GetCallerIdentityResponse>`)
	}))
	t.Cleanup(server.Close)
	return server.URL
}
