package app_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/csv"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/oriel/oriel/examples/tracker/functions/app"
	"github.com/oriel/oriel/examples/tracker/functions/app/githubtest"
	"github.com/oriel/oriel/pkg/oriel"
	"github.com/oriel/oriel/pkg/orieltest"
)

func TestMain(m *testing.M) { orieltest.Main(m) }

var widgets = app.Repository{FullName: "acme/widgets"}

// connectUsers returns two connected users, of whom only ada can access acme/widgets.
func connectUsers(t *testing.T) (ada, bob *orieltest.Client, github *githubtest.Server) {
	github = githubtest.New(githubtest.NewSampleIssues())
	client := orieltest.New(t, app.New(), orieltest.Options{Egress: map[string]http.Handler{"api.github.com": github}})
	ada = client.As(oriel.User{Subject: "ada"})
	ada.Connect(t, "github", "gho_ada")
	bob = client.As(oriel.User{Subject: "bob"})
	bob.Connect(t, "github", "gho_bob")
	return ada, bob, github
}

func expectEqual[T any](t *testing.T, actual, expected T) {
	t.Helper()
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Errorf("mismatch (-expected +actual):\n%s", diff)
	}
}

func expectContains(t *testing.T, text, expected string) {
	t.Helper()
	if !strings.Contains(text, expected) {
		t.Errorf("expected %q in: %s", expected, text)
	}
}

func TestSearchReturnsEachIssueOnce(t *testing.T) {
	ada, bob, _ := connectUsers(t)
	numbers := map[int]bool{}
	pageCount := 0
	for page := 1; page != 0; pageCount++ {
		results := ada.Call[app.SearchResults](t, "search_issues", app.Search{Query: "repo:acme/widgets", Page: page}).Data
		for _, issue := range results.Issues {
			numbers[issue.Number] = true
		}
		page = results.NextPage
	}
	expectEqual(t, []int{len(numbers), pageCount}, []int{120, 5})
	expectEqual(t, bob.Call[app.SearchResults](t, "search_issues", nil).Data.Total, 0)
	expectContains(t, ada.Fail(t, "search_issues", `{"query":"repo:"}`).Text, "422: Validation Failed")
}

func TestFiltersBelongToTheirUser(t *testing.T) {
	ada, bob, _ := connectUsers(t)
	filter := ada.Call[app.Filter](t, "save_filter", `{"name":"crashes","query":"is:open crash"}`).Data
	expectEqual(t, ada.Call[app.FilterList](t, "list_filters", nil).Data.Filters, []app.Filter{filter})
	expectEqual(t, ada.Call[app.SearchResults](t, "search_issues", `{"filter":"crashes"}`).Data.Total, 1)
	expectContains(t, bob.Fail(t, "search_issues", `{"filter":"crashes"}`).Text, "not found")
	ada.Call[string](t, "delete_filter", filter.FilterName)
	expectEqual(t, len(ada.Call[app.FilterList](t, "list_filters", nil).Data.Filters), 0)
}

func TestCloseNeedsConfirmationAndWritesOnce(t *testing.T) {
	ada, _, github := connectUsers(t)
	reference := app.IssueReference{Repository: widgets, Number: 2}
	_ = ada.Answering(orieltest.Answers{"confirm": orieltest.Decline{}}).Fail(t, "close_issue", reference)
	expectEqual(t, github.WriteCount(), 0)
	result := ada.Answering(orieltest.Answers{"confirm": struct{}{}}).Call[app.Issue](t, "close_issue", reference)
	expectEqual(t, result.Questions, []string{`Close acme/widgets#2, "Crash on start-up"?`})
	expectEqual(t, ada.Call[app.Issue](t, "close_issue", reference).Data.State, "closed")
	expectEqual(t, github.WriteCount(), 1)
	expectContains(t, ada.Fail(t, "close_issue", `{"repository":"acme/widgets","number":3}`).Text, "pull request")
	expectContains(t, ada.Fail(t, "close_issue", `{"repository":"acme/..","number":2}`).Text, "Invalid arguments")
}

func TestCreatedIssueLinksToItsAttachment(t *testing.T) {
	ada, _, github := connectUsers(t)
	input := app.NewIssue{Repository: widgets, Title: "Broken", Attachment: ada.Upload(t, "create_issue", "attachment", "log (1).txt", []byte("panic"))}
	for range 2 {
		expectEqual(t, ada.Call[app.Issue](t, "create_issue", input).Data.Number, 122)
	}
	expectEqual(t, github.WriteCount(), 1)
	text := ada.Read(t, "github://acme/widgets/issues/122").Text
	expectContains(t, text, "# Broken")
	expectEqual(t, ada.Download(t, regexp.MustCompile(`<(.+)>`).FindStringSubmatch(text)[1]).Body, "panic")
}

func TestExportHasEveryIssueAndNoFormula(t *testing.T) {
	ada, bob, _ := connectUsers(t)
	export := ada.Call[app.Export](t, "export_issues", widgets).Data
	rows, err := csv.NewReader(strings.NewReader(ada.Download(t, export.URL).Body)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	expectEqual(t, []int{export.IssueCount, len(rows)}, []int{120, 121})
	expectEqual(t, rows[1], []string{
		"1", `'=HYPERLINK("https://example.com","Café")`, "open", "ada", "2026-01-01T12:00:00Z", "https://github.com/acme/widgets/issues/1",
	})
	expectContains(t, bob.Fail(t, "export_issues", widgets).Text, "no access")
}

func TestCompletion(t *testing.T) {
	ada, _, _ := connectUsers(t)
	complete := func(name, prefix string, arguments map[string]string) string {
		result, err := ada.Request[struct {
			Completion struct {
				Values []string `json:"values"`
			} `json:"completion"`
		}](t.Context(), "completion/complete", map[string]any{
			"ref":      map[string]string{"type": "ref/resource", "uri": "github://{owner}/{repo}/issues/{number}"},
			"argument": map[string]string{"name": name, "value": prefix}, "context": map[string]any{"arguments": arguments},
		})
		return fmt.Sprint(result.Completion.Values, err)
	}
	expectEqual(t, complete("owner", "A", nil), "[acme ada] <nil>")
	expectEqual(t, complete("repo", "wi", nil), "[widgets wiki] <nil>")
	expectEqual(t, complete("repo", "w", map[string]string{"owner": "acme"}), "[widgets website] <nil>")
}

func TestWebhookStoresEachSignedEventOnce(t *testing.T) {
	t.Setenv("GITHUB_WEBHOOK_SECRET", "shared secret")
	ada, bob, _ := connectUsers(t)
	deliver := func(secret, action, updatedAt string) int {
		body := fmt.Sprintf(`{"action":%q,"issue":{"number":2,"title":"Crash","updated_at":%q},"repository":{"id":1}}`, action, updatedAt)
		mac := hmac.New(sha256.New, []byte(secret))
		mac.Write([]byte(body))
		request := httptest.NewRequest(http.MethodPost, "/webhooks/github", strings.NewReader(body))
		request.Header.Set("X-GitHub-Event", "issues")
		request.Header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
		return ada.Do(t, request).Status
	}
	expectEqual(t, []int{
		deliver("shared secret", "closed", "2026-02-02T00:00:00Z"),
		deliver("shared secret", "opened", "2026-02-01T00:00:00Z"),
		deliver("shared secret", "opened", "2026-02-01T00:00:00Z"),
		deliver("other secret", "deleted", "2026-02-03T00:00:00Z"),
	}, []int{200, 200, 200, 403})
	var actions []string
	for _, event := range ada.Call[app.Activity](t, "list_activity", widgets).Data.Events {
		actions = append(actions, event.Action)
	}
	expectEqual(t, actions, []string{"closed", "opened"})
	expectContains(t, bob.Fail(t, "list_activity", widgets).Text, "no access")
}
