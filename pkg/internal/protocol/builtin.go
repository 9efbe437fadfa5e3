package protocol

// The names of the built-in tools. The view runtime calls them too.
const (
	// JobStatusTool polls a job, for clients without the Tasks extension.
	JobStatusTool = "job_status"
	// JobCancelTool cancels a job, for the same clients.
	JobCancelTool = "job_cancel"
	// LiveOutputTool returns a running call's partial output to its view.
	LiveOutputTool = "oriel_live"
	// ViewStateTool reads and writes a view's synced state.
	ViewStateTool = "oriel_state"
	// ViewErrorTool receives a view's reports of uncaught errors and CSP violations.
	ViewErrorTool = "oriel_report"
	// ConnectToolPrefix, followed by a connection's name, is the tool that confirms it.
	ConnectToolPrefix = "connect_"
)

// Keys in a result's _meta.
const (
	ServerInfoKey = "io.modelcontextprotocol/serverInfo"
	ViewDataKey   = "oriel/view"
	OmittedKey    = "oriel/omitted"
	CallKey       = "oriel/call"
	ConnectKey    = "oriel/connect"
	JobKey        = "oriel/job"
	QuestionsKey  = "oriel/questions"
	StateKey      = "oriel/state"
	// ToolKey is the tool's name, for a view that several tools share.
	ToolKey = "oriel/tool"
	// TextOnlyKey marks a result that the server sent without structuredContent.
	TextOnlyKey = "oriel/textOnly"
	// CancelledKey marks the status of a cancelled job.
	CancelledKey = "oriel/cancelled"
)

const (
	// RelayArgument is the tool argument that contains elicitation responses, by key, when the host cannot elicit.
	RelayArgument = "answers"
	// RelayedDecline is the value in RelayArgument for an elicitation that the user declined.
	RelayedDecline = "decline"
)

// SourceMapPath prefixes the URL of a development view's source map, which the emulator serves.
const SourceMapPath = "/_oriel/maps/"
