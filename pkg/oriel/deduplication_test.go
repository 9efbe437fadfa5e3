package oriel_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/server/table"
	"github.com/oriel/oriel/pkg/internal/server/table/embedded"
	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/internal/testutil/mcptest"
	"github.com/oriel/oriel/pkg/oriel"
)

func newTable(t *testing.T) table.Table {
	return embedded.Table{Path: filepath.Join(t.TempDir(), "table.db"), SkipsSync: true}
}

// orderService counts the runs of the tool "order", which takes 30 seconds: two leases.
type orderService struct{ runCount atomic.Int32 }

func (o *orderService) startInstance(t *testing.T, tool oriel.Tool, runtime server.Runtime) mcptest.Client {
	app, client := newDataApp(t, runtime)
	tool.Name = "order"
	tool.Description = "A test"
	app.AddTool(tool, func(_ context.Context, in cityInput) (string, error) {
		runNumber := o.runCount.Add(1)
		time.Sleep(30 * time.Second)
		switch in.City {
		case "error":
			return "", errors.New("out of stock")
		case "panic":
			panic("out of stock")
		case "large":
			return strings.Repeat("å", 400_000) + fmt.Sprint(runNumber), nil
		}
		return fmt.Sprintf("order %d", runNumber), nil
	})
	return client
}

func TestIdenticalCallsRunOnceAcrossInstances(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var orders orderService
		tool := oriel.Tool{DeduplicateFor: time.Minute, MaxResultBytes: 2 << 20}
		runtime := server.Runtime{Table: newTable(t)}
		var calls sync.WaitGroup
		for range 5 {
			instance := signInAs(orders.startInstance(t, tool, runtime), "ada")
			calls.Go(func() { instance.Call("order", osloArguments).HasToolText("order 1") })
		}
		calls.Wait()

		client := orders.startInstance(t, tool, runtime)
		ada := signInAs(client, "ada")
		ada.With("X-Attempt", "2").Call("order", `{ "city": "Oslo" }`).HasToolText("order 1")
		signInAs(client, "bob").Call("order", osloArguments).HasToolText("order 2")
		ada.Call("order", `{"city":"Rome"}`).HasToolText("order 3")
		ada.Call("order", osloArguments).HasToolText("order 4") // a minute after the first ended

		largeText := ada.Call("order", `{"city":"large"}`).HasToolText("å5").Text("result content 0 text")
		testutil.Equal(t, ada.Call("order", `{"city":"large"}`).Text("result content 0 text") == largeText, true)
	})
}

func TestFailedCallRunsAgainWithoutDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var orders orderService
		runtime := server.Runtime{Table: newTable(t), Log: func(context.Context, *server.Record) {}}
		client := orders.startInstance(t, oriel.Tool{DeduplicateFor: time.Hour}, runtime)
		startTime := time.Now()
		for range 2 {
			client.Call("order", `{"city":"error"}`).HasToolError("out of stock")
			client.Call("order", `{"city":"panic"}`).HasError(200, -32603, "crashed")
		}
		testutil.Equal(t, orders.runCount.Load(), 4)
		testutil.Equal(t, time.Since(startTime), 2*time.Minute)
	})
}

// disconnectedTable accepts the first write and no other, like a process that is killed in its handler.
type disconnectedTable struct {
	table.Table
	writeCount atomic.Int32
}

func (d *disconnectedTable) Put(ctx context.Context, partition string, item table.Item, condition table.Condition) error {
	if d.writeCount.Add(1) > 1 {
		return errors.New("disconnected")
	}
	return d.Table.Put(ctx, partition, item, condition)
}

func TestRetryRunsOnceLeaseExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var orders orderService
		tool := oriel.Tool{DeduplicateFor: time.Hour}
		store := newTable(t)
		go orders.startInstance(t, tool, server.Runtime{Table: &disconnectedTable{Table: store}}).Call("order", osloArguments)
		time.Sleep(time.Second)
		orders.startInstance(t, tool, server.Runtime{Table: store}).Call("order", osloArguments).HasToolText("order 2")
	})
}

func TestAnonymousUsersOfHostedClientAreNotDeduplicated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var orders orderService
		client := orders.startInstance(t, oriel.Tool{DeduplicateFor: time.Hour}, server.Runtime{Table: newTable(t)})
		callFrom := func(address string) mcptest.Response {
			request := client.Request("tools/call", `{"name":"order","arguments":`+osloArguments+`}`)
			request.RemoteAddr = address + ":443" // only a field of an in-process request
			return client.Do(request)
		}
		callFrom("192.0.2.1").HasToolText("order 1")
		callFrom("192.0.2.1").HasToolText("order 1")
		callFrom("160.79.104.1").HasToolText("order 2")
		callFrom("160.79.104.1").HasToolText("order 3")
	})
}

func TestConfirmedCallRunsOnce(t *testing.T) {
	app, client := newDataApp(t, server.Runtime{Table: newTable(t)})
	closeCount := 0
	app.AddTool(oriel.Tool{Name: "close", Description: "A test", Asks: true, DeduplicateFor: time.Hour}, func(ctx context.Context, _ noArguments) (string, error) {
		if _, err := oriel.Ask[struct{}](ctx, "confirm", "Close it?"); err != nil {
			return "", err
		}
		closeCount++
		return fmt.Sprint("closed ", closeCount), nil
	})
	ada := signInAs(client, "ada").Modern(elicitationCapabilities)
	for range 2 {
		state := ada.Call("close", "{}").Equals("result resultType", `"input_required"`).JSON("result requestState")
		ada.Call("close", "{}", `"requestState":`+state, `"inputResponses":{"confirm":{"action":"accept","content":{}}}`).HasToolText("closed 1")
	}
}

const jobIDPath = "result _meta oriel/job id"

func TestRepeatJoinsRunningJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var orders orderService
		client := orders.startInstance(t, oriel.Tool{LongRunning: true}, server.Runtime{})
		ada := signInAs(client, "ada")
		ids := make([]string, 10)
		var calls sync.WaitGroup
		for i := range ids {
			calls.Go(func() { ids[i] = ada.Call("order", osloArguments).JSON(jobIDPath) })
		}
		calls.Wait()
		for _, id := range ids {
			ada.Modern(tasksCapabilities).Call("order", osloArguments).Equals("result taskId", id)
		}
		signInAs(client, "bob").Call("order", osloArguments)
		client.Call("order", osloArguments)
		client.Call("order", osloArguments)
		time.Sleep(time.Minute)
		testutil.Equal(t, orders.runCount.Load(), 4)

		ada.Call("order", osloArguments).HasToolText("running as a job")
		time.Sleep(time.Minute)
		testutil.Equal(t, orders.runCount.Load(), 5)
	})
}

func TestDeduplicatedJobIsReusedOnlyIfItSucceeded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var orders orderService
		ada := signInAs(orders.startInstance(t, oriel.Tool{LongRunning: true, DeduplicateFor: time.Hour}, server.Runtime{}), "ada")
		for _, arguments := range []string{osloArguments, `{"city":"error"}`, `{"city":"error"}`} {
			ada.Call("order", arguments).HasToolText("running as a job")
			time.Sleep(time.Minute)
		}
		ada.Call("order", osloArguments).HasToolText("order 1")
		time.Sleep(time.Hour)
		ada.Call("order", osloArguments).HasToolText("running as a job")
		time.Sleep(time.Minute)
	})
}

func TestModelCancelsJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var contextError error
		client := newExportClient(t, &contextError)
		ada := signInAs(client, "ada")
		job := `{"id":` + ada.Call("export", osloArguments).JSON(jobIDPath) + `}`
		synctest.Wait()
		signInAs(client, "bob").Call("job_cancel", job).HasToolError("no such job")
		ada.Call("job_cancel", job).HasToolText("was cancelled")
		time.Sleep(6 * time.Second)
		synctest.Wait()
		testutil.Equal(t, errors.Is(contextError, context.Canceled), true)
		ada.Call("job_status", job).HasToolError("was cancelled").Equals("result _meta oriel/cancelled", "true")

		job = `{"id":` + ada.Call("export", osloArguments).JSON(jobIDPath) + `}`
		time.Sleep(11 * time.Minute)
		ada.Call("job_cancel", job).HasToolText("already ended")
		ada.Call("job_status", job).HasToolText("It is 7 °C.")
	})
}
