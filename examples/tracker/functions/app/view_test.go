package app_test

import (
	"testing"

	"github.com/oriel/oriel/pkg/orieltest"
)

func TestViews(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a browser")
	}
	ada, _, github := connectUsers(t)
	ada = ada.In(orieltest.Legacy) // the view, and not the host, then asks for the confirmation
	host := orieltest.Host{Profile: orieltest.Claude}

	search := ada.Open(t, "search_issues", `{"query":"crash"}`, host)
	search.Click("button[name^=Close]")
	search.WaitText("body", `Close acme/widgets#2, "Crash on start-up"?`)
	expectEqual(t, github.WriteCount(), 0)
	search.Click(".o-question .o-primary")
	search.WaitText("tbody", "losed")
	search.Check()

	draft := ada.Open(t, "draft_issue", `{"repository":"acme/widgets","title":"Broken"}`, host)
	draft.ChooseFile("[type=file]", "log.txt", []byte("panic"))
	draft.WaitText(".o-field [role=status]", "✓")
	draft.Click("button[name=submit]")
	draft.WaitModelContext("Broken")
	expectContains(t, ada.Read(t, "github://acme/widgets/issues/122").Text, "[Attachment]")

	ada.Start(t, "export_issues", widgets, host).WaitText("body", "acme-widgets.csv")
}
