package orielui_test

import (
	"path/filepath"
	"testing"

	"github.com/oriel/oriel/pkg/internal/build/typegen"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/internal/testutil/bridgetest"
	"github.com/oriel/oriel/pkg/oriel"
	"github.com/oriel/oriel/pkg/orieltest"
)

const handWrittenView = `import { viewState } from "oriel";
import { mount, row, table } from "oriel/ui";

const state = viewState({ version: 3, initial: { clickCount: 0 } });
const counter = document.createElement("button");
counter.id = "counter";
counter.onclick = () => state.set({ clickCount: state.get().clickCount + 1 });
state.subscribe(({ clickCount }) => counter.replaceChildren("Clicks: " + clickCount));

mount({ tool: "custom", readOnly: true }, ({ invoices: rows }) => {
  // @ts-expect-error: a row has no such field
  table({ rows, columns: [{ key: "total", label: "Total" }] });
  // @ts-expect-error: the app has no such tool
  table({ rows, actions: [{ tool: "remind" }] });
  // @ts-expect-error: the tool has no such argument
  table({ rows, actions: [{ tool: "send_reminder", arguments: { key: "id" } }] });
  const parts = [table({ rows, id: "left" }), table({ rows, id: "right", actions: [{ label: "Remind", tool: "send_reminder", arguments: { id: "id" } }] })];
  return [counter, row({ parts })];
});
`

func TestHandWrittenViewIsTypedAndSharesItsState(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	g := newGallery()
	addConstantTool(g.App, "custom", oriel.View{Name: "custom"}, Invoices{g.invoices})
	views := filepath.Join(bridgetest.Project(t, map[string]string{"views/custom/main.ts": handWrittenView}), "views")
	testutil.NoError(t, typegen.Write(views, server.Of(g.App).Declaration()))
	testutil.Equal(t, bridgetest.TypeCheck(t, views), "")

	view := orieltest.New(t, g.App, orieltest.Options{Views: views}).Open(t, "custom", nil, claude)
	view.Click("#counter")
	view.Type(".o-table:last-child [type=search]", "larch")
	view.Click("tbody button")
	view.WaitText(".o-success", "Reminded A-1052.")
	view.Reload()
	view.WaitText("#counter", "Clicks: 1")
	view.WaitText(".o-table:first-child tbody", "Alder Labs")
	view.WaitText(".o-table:last-child tbody", "Larch")
	view.Check()
}
