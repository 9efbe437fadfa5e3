package oriel

import (
	"context"
	"reflect"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server"
)

// addBuiltinTools registers the built-in tools that tool requires.
func (a *App) addBuiltinTools(tool *Tool) {
	if server.Of(a).HasUploads() && tool.Name != protocol.UploadTool {
		addBuiltinTool(a, Tool{
			Name: protocol.UploadTool, Title: "Upload a file", Additive: true, Visibility: AppOnly,
			Description: "Returns the URL to which a view uploads a file for another tool's argument.",
		}, server.CreateUpload)
	}
	if tool.LongRunning {
		addBuiltinTool(a, Tool{
			Name: protocol.JobStatusTool, Title: "Job status", ReadOnly: true,
			Description: "Returns the progress of a job that another tool started, or its result once it has ended.",
		}, func(ctx context.Context, input server.JobStatusInput) (encodedResult, error) {
			result, err := server.GetJobStatus(ctx, input)
			return encodedResult(result), err
		})
		addBuiltinTool(a, Tool{
			Name: protocol.JobCancelTool, Title: "Cancel job", Idempotent: true,
			Description: "Stops a running job that another tool started, if the user no longer needs it.",
		}, server.CancelJob)
	}
	if tool.Live {
		addBuiltinTool(a, Tool{
			Name: protocol.LiveOutputTool, Title: "Live output", ReadOnly: true, Visibility: AppOnly,
			MaxResultBytes: protocol.MaxResponseBytes, // never truncated
			Description:    "Returns a running call's partial output to its view.",
		}, server.ReadLiveOutput)
	}
	if server.Of(a).Options().ReportsViewErrors && !reflect.ValueOf(tool.View).IsZero() {
		addBuiltinTool(a, Tool{
			Name: protocol.ViewErrorTool, Title: "Report view error", ReadOnly: true, Visibility: AppOnly,
			Description: "Logs an uncaught error or a CSP violation in a view, for the app's owner.",
		}, server.ReportViewError)
	}
	if tool.View.SyncState {
		addBuiltinTool(a, Tool{
			Name: protocol.ViewStateTool, Title: "View state", Additive: true, Idempotent: true, Visibility: AppOnly,
			MaxResultBytes: protocol.MaxResponseBytes, // never truncated
			Description:    "Saves and restores a view's state for the signed-in user.",
		}, server.SyncViewState)
	}
}

// addBuiltinTool registers tool once. If the app defines a tool with the same
// name, its input schema differs, and AddTool reports the duplicate.
func addBuiltinTool[In, Out any](app *App, tool Tool, handler func(context.Context, In) (Out, error)) {
	input, _ := server.Of(app).Schemas().Input(reflect.TypeFor[In]())
	if existing := server.Of(app).Tool(tool.Name); existing == nil || existing.Input != input {
		app.AddTool(tool, handler)
	}
}

// encodedResult is a result that is already encoded and within its size limit.
type encodedResult protocol.Result
