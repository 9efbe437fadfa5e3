package weather_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/oriel/oriel/functions/app/weather/meteotest"
	"github.com/oriel/oriel/pkg/orieltest"
)

// openDashboard shows the weather in Lisbon.
func openDashboard(t *testing.T, openMeteo http.Handler, host orieltest.Host) *orieltest.View {
	t.Helper()
	if testing.Short() {
		t.Skip("starts a browser")
	}
	return newClient(t, openMeteo).Open(t, "get_weather", `{"city":"Lisbon"}`, host)
}

func TestTheDashboardByKeyboard(t *testing.T) {
	t.Parallel()
	view := openDashboard(t, meteotest.Handler(), orieltest.Host{Locale: "en-GB"})
	view.WaitText(".temperature", "23°")
	view.WaitText(".chart time", "13")
	view.Wait(`document.querySelector("input").value === "Lisbon"`)

	view.Type("input", "<img")
	view.Press("Enter")
	view.WaitText("h1", meteotest.Markup)
	view.Wait("document.images.length === 0")

	view.Type("input", "Atlantis")
	view.Press("Enter")
	view.WaitText("main", "No place is called “Atlantis”")
	view.CheckAccessible()

	view.Type("input", "Springfield")
	view.Press("Enter")
	view.WaitText("h1", "Which “Springfield”?")
	view.CheckAccessible()
	view.Press("Tab", "Tab", "Tab", "Tab", "Tab", "Enter")
	view.WaitText(".place", "Massachusetts")
	view.Wait(`document.activeElement.matches(".content")`)

	view.Type("input", "Springfield")
	view.Press("Tab", "Tab", "Enter")
	view.WaitText(".now", "9 mph")
	view.WaitModelContext("Springfield, Massachusetts, United States, at 08:15 local time: partly cloudy, 66°F")
	view.Press("Tab", "Tab", "Tab", " ")
	view.WaitText("figcaption", "Friday")
	view.WaitText(".chart", "%")
	view.WaitModelContext("The user selected Friday")

	view.Reload()
	view.WaitText(".place", "Massachusetts")
	view.WaitText(".now", "9 mph")
	view.WaitText("figcaption", "Friday")
	view.Check()
}

func TestModelContextReportsAFailedSearch(t *testing.T) {
	t.Parallel()
	service := meteotest.Handler()
	view := openDashboard(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("name") == "Oslo" {
			_, _ = io.WriteString(w, `{"results":[{"id":"x"}]}`)
			return
		}
		service.ServeHTTP(w, r)
	}), orieltest.Host{})
	view.Type("input", "Oslo")
	view.Press("Enter")
	view.WaitModelContext("shows an error for “Oslo”")
	if text := view.Text("[role=alert] p"); text != "the weather service's response could not be read; try again" {
		t.Errorf("the error is %q", text)
	}
}

func TestDashboardHandlesDaylightSavingTransition(t *testing.T) {
	t.Parallel()
	view := openDashboard(t, meteotest.Handler(), orieltest.Host{Locale: "en-GB"})
	view.Click(".days :nth-child(5 of button)")
	view.WaitText("figcaption", "Monday")
	// Monday 01:00 in daylight saving time is 00:00 in standard time.
	if actual := view.Text(".chart time"); actual != "00" {
		t.Errorf("Monday's first label is %q", actual)
	}
}

func TestDashboardRendersNullValues(t *testing.T) {
	t.Parallel()
	view := openDashboard(t, overridePath("/v1/forecast", respondWith(200, forecastWithNulls)), orieltest.Host{})
	view.WaitText(".days", "3°")
	if html := view.Evaluate[string](`document.querySelector("main").innerHTML`); strings.Contains(html, "undefined") || strings.Contains(html, "NaN") {
		t.Error(html)
	}
	view.Check()
}

func TestTheLongestSummaryFitsAPhone(t *testing.T) {
	t.Parallel()
	view := openDashboard(t, meteotest.Handler(), orieltest.Host{Width: 320})
	view.WaitText(".summary", "cloudy")
	height := view.Evaluate[float64](`document.querySelector(".summary b").textContent = "thunderstorm with hail", document.body.offsetHeight`)
	if height > 500 {
		t.Errorf("the view is %v pixels high, expected at most 500", height)
	}
}
