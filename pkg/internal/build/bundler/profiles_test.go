package bundler_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/oriel/oriel/pkg/internal/emulator"
	"github.com/oriel/oriel/pkg/internal/emulator/driver"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/server/auth"
	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/internal/testutil/bridgetest"
	"github.com/oriel/oriel/pkg/oriel"
)

// sampleView is one view for every host. Its button uses a job, a message, a link and its state.
const sampleView = `
	const state = oriel.viewState({ version: 1, initial: { visits: 0 } });
	const call = oriel.openingCall("forecast"), live = oriel.liveOutput(call);
	root.innerHTML = "<p></p><button>Go</button> <a href='https://example.com/'>Source</a>";
	const render = () => root.firstChild.textContent =
		[call.get().data?.city ?? live.get(), call.get().data?.hours ?? "no hours", "visits " + state.get().visits].join("; ");
	for (const store of [state, call, live]) store.subscribe(render);
	oriel.modelContext(state, ({ visits }) => "Visits: " + visits);
	root.querySelector("button").onclick = async () => {
		const { data } = await oriel.callTool("export", {});
		await oriel.sendMessage("Exported " + data.result);
		state.set({ visits: state.get().visits + 1 });
	};`

// startSampleApp serves sampleView to a signed-in user. Its opening call runs until release is closed.
func startSampleApp(t *testing.T, html string, syncState bool) (endpoint string, release chan struct{}) {
	type forecast struct {
		City  string `json:"city"`
		Hours []int  `json:"hours" oriel:"view"`
	}
	release = make(chan struct{})
	app := oriel.New(oriel.Options{Name: "sample"})
	app.AddTool(oriel.Tool{
		Name: "forecast", Description: "Shows a forecast.", ReadOnly: true, Live: true, View: oriel.View{HTML: html, SyncState: syncState},
	}, func(ctx context.Context, _ struct{}) (forecast, error) {
		oriel.Emit(ctx, "Looking…")
		select {
		case <-release:
		case <-t.Context().Done():
		}
		return forecast{"Oslo", []int{1, 2}}, nil
	})
	app.AddTool(oriel.Tool{Name: "export", Description: "Exports it.", ReadOnly: true, LongRunning: true},
		func(context.Context, struct{}) (int, error) { return 24, nil })
	httpServer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		app.ServeHTTP(w, r.WithContext(server.WithUser(r.Context(), &auth.User{Subject: "ada"})))
	}))
	t.Cleanup(httpServer.Close)
	return httpServer.URL + "/mcp", release
}

func TestOneViewRunsUnderEachProfile(t *testing.T) {
	t.Parallel()
	html := bundleProbeWith(t, allFeatures, sampleView)
	for _, testCase := range []struct {
		settings                            driver.Settings
		expectedOnOpen, expectedAfterReload string
	}{
		{driver.Settings{Profile: driver.Specification, PartialInput: true}, "Oslo; 1,2", "visits 1"},
		{driver.Settings{Profile: driver.Claude, Faults: []driver.Fault{driver.ExtraResults, driver.DropStructured}}, "Oslo; 1,2", "visits 1"},
		{driver.Settings{Profile: driver.ChatGPT, Dark: true, Width: 390, SafeArea: true}, "Oslo; 1,2", "visits 1"},
		{driver.Settings{Profile: driver.Specification, Faults: []driver.Fault{driver.DropMeta, driver.StaleState, driver.ExtraResults}}, "Oslo; no hours", "visits"},
	} {
		t.Run(fmt.Sprint(testCase.settings.Profile, testCase.settings.Faults), func(t *testing.T) {
			ctx := t.Context()
			endpoint, release := startSampleApp(t, html, false)
			hostDriver, err := driver.New(getHost(t).Browser, emulator.Options{Endpoint: endpoint})
			testutil.NoError(t, err)
			defer hostDriver.Close()
			view, err := hostDriver.Start(ctx, driver.Call{Tool: "forecast", Settings: testCase.settings})
			testutil.NoError(t, err)
			defer view.Close()

			testutil.NoError(t, view.WaitText(ctx, "p", "Looking…"))
			close(release)
			testutil.NoError(t, view.WaitText(ctx, "p", testCase.expectedOnOpen+"; visits 0"))
			testutil.NoError(t, view.Click(ctx, "a"))
			testutil.NoError(t, view.Click(ctx, "button"))
			testutil.NoError(t, view.WaitText(ctx, "p", testCase.expectedOnOpen+"; visits 1"))
			testutil.NoError(t, view.WaitUntilIdle(ctx))
			report, err := view.Report(ctx)
			testutil.NoError(t, err)
			testutil.Equal(t, fmt.Sprint(report.Messages, report.Links, report.ModelContext[:9]), "[Exported 24] [https://example.com/]Visits: 1")
			for _, diagnosis := range report.Diagnoses {
				t.Error(diagnosis)
			}
			testutil.NoError(t, view.Reload(ctx))
			testutil.NoError(t, view.WaitText(ctx, "p", testCase.expectedOnOpen+"; "+testCase.expectedAfterReload))
		})
	}
}

func TestSyncedStateReachesAnotherDevice(t *testing.T) {
	t.Parallel()
	endpoint, release := startSampleApp(t, bundleProbeWith(t, allFeatures, sampleView), true)
	close(release)
	page := bridgetest.Options{Endpoint: endpoint, Tool: "forecast"}
	laptop := getHost(t).Open(t, page)
	laptop.WaitText("Oslo")
	laptop.Click("button")
	laptop.WaitText("visits 1")
	laptop.InHost(`bridge.teardownResource({})`)
	page.Result = laptop.InHost("result")
	getHost(t).Open(t, page).WaitText("visits 1")
}
