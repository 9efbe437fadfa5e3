package oriel_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/internal/testutil/mcptest"
	"github.com/oriel/oriel/pkg/oriel"
)

func newExportClient(t *testing.T, contextError *error) mcptest.Client {
	app, client := newApp(t)
	tool := oriel.Tool{Name: "export", Description: "A test", LongRunning: true, View: oriel.View{HTML: "<p>"}}
	app.AddTool(tool, func(ctx context.Context, _ cityInput) (forecast, error) {
		oriel.Progress(ctx, 1, 2, "halfway")
		select {
		case <-time.After(10 * time.Minute):
		case <-ctx.Done():
			*contextError = ctx.Err()
		}
		return forecast{7, []int{1}}, nil
	})
	app.AddTool(oriel.Tool{Name: "book", Description: "A test", LongRunning: true, Asks: true}, book)
	return client
}

func getTaskParams(response mcptest.Response) string {
	return `{"taskId":` + response.JSON("result taskId") + `}`
}

func TestClientWithoutTasksPollsJobByHandle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := newExportClient(t, nil)
		client.Call("export", "{}").HasToolError("city: required")
		id := client.Call("export", osloArguments).HasToolText("running as a job", "job_status").JSON("result _meta oriel/job id")
		status := `{"id":` + id + `,"wait":20}`
		client.Call("job_status", status).Contains("result structuredContent job message", "halfway").
			Contains(structuredText, "call job_status").Equals("result _meta oriel/job status", `"working"`)
		time.Sleep(10 * time.Minute)
		client.Call("job_status", status).HasToolText("It is 7 °C.").Equals("result structuredContent celsius", "7").Equals("result _meta oriel/view", `{"hours":[1]}`)
		client.Call("job_status", `{"id":"../start/X"}`).HasToolError("no such job")
	})
}

func TestTaskCompletesOrIsCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var contextError error
		clientWithoutTasks := newExportClient(t, &contextError).Modern("{}")
		client := clientWithoutTasks.Modern(tasksCapabilities)
		completedTask := getTaskParams(client.Call("export", osloArguments).Equals("result resultType", `"task"`).Equals("result status", `"working"`))
		cancelledTask := getTaskParams(client.Call("export", osloArguments))
		time.Sleep(time.Minute)
		client.Send("tasks/get", completedTask).Equals("result statusMessage", `"halfway"`)
		clientWithoutTasks.Send("tasks/get", completedTask).HasError(400, -32021)
		client.Send("tasks/cancel", cancelledTask).Equals("result resultType", `"complete"`)

		time.Sleep(10 * time.Minute)
		client.Send("tasks/cancel", completedTask).Equals("error", "")
		client.Send("tasks/get", completedTask).Equals("result status", `"completed"`).Equals("result result structuredContent celsius", "7")
		client.Send("tasks/get", cancelledTask).Equals("result status", `"cancelled"`).Equals("result result", "")
		if contextError == nil {
			t.Error("the cancelled handler's context was not cancelled")
		}
		client.Send("tasks/get", `{"taskId":"AAAAAAAA"}`).HasError(200, -32602, "no such job")
	})
}

func TestTaskResumesAfterElicitation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := newExportClient(t, nil).Modern(`{"elicitation":{"form":{},"url":{}},"extensions":{"io.modelcontextprotocol/tasks":{}}}`)
		task := getTaskParams(client.Call("book", osloArguments))
		for _, round := range [][2]string{{"seats", twoSeatsResponse}, {"pay", paymentResponse}} {
			synctest.Wait()
			client.Send("tasks/get", task).Equals("result status", `"input_required"`).Contains("result inputRequests "+round[0]+" method", "elicitation")
			client.Send("tasks/update", task[:len(task)-1]+","+round[1]+"}").Equals("error", "")
		}
		synctest.Wait()
		client.Send("tasks/get", task).Contains("result result content 0 text", "2 to Oslo")
	})
}

func TestLiveOutputReachesOnlyItsCallersView(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app, client := newApp(t)
		app.AddTool(oriel.Tool{Name: "write_story", Description: "A test", Live: true}, func(ctx context.Context, in cityInput) (string, error) {
			for _, part := range []string{"Once in ", in.City} {
				oriel.Emit(ctx, part)
				time.Sleep(10 * time.Second)
			}
			return "The whole story", nil
		})
		const ada, bob = `"_meta":{"openai/subject":"ada"}`, `"_meta":{"openai/subject":"bob"}`
		pollOutput := func(arguments string, offset int, caller string) string {
			query := fmt.Sprintf(`{"tool":"write_story","arguments":%s,"offset":%d}`, arguments, offset)
			return client.Call("oriel_live", query, caller).Text("result structuredContent text")
		}
		callTool := func() { client.Call("write_story", osloArguments, ada).HasToolText("The whole story") }
		go callTool()
		testutil.Equal(t, pollOutput(osloArguments, 0, ada), "Once in ")
		testutil.Equal(t, pollOutput(osloArguments, 0, bob), "")
		testutil.Equal(t, pollOutput(`{"city":"Rome"}`, 0, ada), "")
		time.Sleep(10 * time.Second)
		testutil.Equal(t, pollOutput(osloArguments, len("Once in "), ada), "Oslo")
		time.Sleep(time.Minute)
		testutil.Equal(t, pollOutput(osloArguments, 0, ada), "")

		// Two calls that cannot be distinguished have no output, because they may be from different users.
		go callTool()
		time.Sleep(time.Second)
		go callTool()
		time.Sleep(11 * time.Second)
		testutil.Equal(t, pollOutput(osloArguments, 0, ada), "")
		time.Sleep(time.Minute)
	})
}
