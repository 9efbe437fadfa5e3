package contacts

import (
	"slices"
	"strings"
	"testing"

	"github.com/oriel/oriel/pkg/orieltest"
)

func openPicker(t *testing.T, file []byte, input any, host orieltest.Host) *orieltest.View {
	t.Helper()
	if testing.Short() {
		t.Skip("starts a browser")
	}
	return newPackagedClient(t, file).Open(t, "pick_contact", input, host)
}

func TestThePickerByKeyboardInALargeBook(t *testing.T) {
	t.Parallel()
	view := openPicker(t, generateCSV(100_000), nil, orieltest.Host{})
	view.WaitText("footer", "1–6 of 100,000")
	view.Click(`[aria-label="Next page"]`)
	view.WaitText("footer", "7–12 of 100,000")

	view.Type("input", "nobody")
	view.WaitText("main", "No one matches “nobody”")
	view.CheckAccessible()
	view.Press("Escape")
	view.WaitText("footer", "1–6 of 100,000")

	view.Type("input", "user9999")
	view.WaitText("footer", "1–6 of 11")
	view.Press("PageDown", "ArrowDown", "ArrowDown", "ArrowUp")
	view.WaitText("footer", "7–11 of 11")
	address := view.Text("[role=option]:nth-child(2) .identity .muted")
	view.Press("Enter")
	view.WaitModelContext(address)
	if messages := view.Report().Messages; len(messages) != 1 || !strings.HasPrefix(messages[0], "I chose ") || !strings.Contains(messages[0], address) {
		t.Errorf("the host received %q, expected %s", messages, address)
	}
	view.CheckAccessible()
	view.Check()
}

func TestPickerEscapesMarkupAndPersistsSelection(t *testing.T) {
	t.Parallel()
	const name = "<img src=x onerror=alert(1)>"
	view := openPicker(t, []byte("Name,Company\n"+name+","+name), `{"filter":"<img"}`, orieltest.Host{})
	view.WaitText("[role=option]", name)
	if view.Evaluate[int]("document.images.length") != 0 {
		t.Error("markup became an element")
	}
	view.Click("[role=option]")
	view.WaitModelContext(name)
	if messages := view.Report().Messages; !slices.Equal(messages, []string{"I chose " + name + " (contacts://book/1)."}) {
		t.Errorf("the host received %q", messages)
	}
	view.Reload()
	view.WaitText("[role=option]", "Chosen")
}

func TestPickerDistinguishesNamesakes(t *testing.T) {
	t.Parallel()
	book := "Name,Email,Company\nJohn Smith,js@example.com,Tin Kite\nJohn Smith,js@example.com,Red Fern\nJohn Smith,js@example.com,Red Fern"
	view := openPicker(t, []byte(book), nil, orieltest.Host{Width: 360})
	for id, detail := range map[string]string{"1": "Tin Kite", "2": "Contact 2", "3": "Contact 3"} {
		view.WaitText("#contact-"+id+" .identity", detail)
	}
	view.Evaluate[bool](`[1, 2].forEach(() => document.querySelector("#contact-3").click()), true`)
	view.WaitModelContext("contacts://book/3")
	view.Wait(`[...document.querySelectorAll(".chosen")].map((mark) => mark.parentNode.id).join() === "contact-3"`)
	view.Check()
	if messages := view.Report().Messages; !slices.Equal(messages, []string{"I chose John Smith (js@example.com, Red Fern, contacts://book/3)."}) {
		t.Errorf("a double click sent %q", messages)
	}
}

func TestEnterJustAfterTypingChoosesOnceAndIsShownOnReturn(t *testing.T) {
	t.Parallel()
	host := orieltest.Host{Profile: orieltest.Claude, Faults: []orieltest.Fault{orieltest.DropMeta}}
	view := openPicker(t, generateCSV(500), nil, host)
	view.WaitText("footer", "of 500")
	// In one task, so that the search cannot finish first.
	view.Evaluate[bool](`{
		const input = document.querySelector("input");
		input.value = "user499";
		input.dispatchEvent(new Event("input"));
		for (const _ of [1, 2]) input.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
	} true`)
	view.WaitModelContext("user499")
	view.Click("input")
	view.Press("Enter")
	view.Check()
	if messages := view.Report().Messages; len(messages) != 1 {
		t.Errorf("the host received %q", messages)
	}
	view.Reload()
	view.WaitText("[role=option]:has(.chosen)", "user499")
}

func TestPickerShowsEmptyState(t *testing.T) {
	t.Parallel()
	openPicker(t, []byte("Name\n"), nil, orieltest.Host{}).WaitText("main", "The address book is empty")
}
