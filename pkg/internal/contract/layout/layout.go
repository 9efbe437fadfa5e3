// Package layout names the files in a function's package, the keys in its buckets and the attributes of its table.
package layout

// A function's package.
const (
	Bootstrap = "bootstrap"
	// ManifestFile maps each view to its current hash.
	ManifestFile = "views.json"
	// FilesDir contains the files of App.AddFile.
	FilesDir = "files"
)

// Keys in the views bucket.
const (
	ViewsPrefix = "views/"
	KeysObject  = "keys/issuer.json"
)

// Keys in the jobs bucket.
const (
	JobsPrefix        = "jobs/"
	JobIndexPrefix    = "job-index/"
	StartPrefix       = "start/"
	CallersPrefix     = "callers/"
	LivePrefix        = "live/"
	StatePrefix       = "state/"
	ElicitationPrefix = "elicitation/"
)

// JobDays is the retention period of a job, in days.
const JobDays = 7

// JobIndexDays is the retention period of a job's index entries. A job's own period restarts with each
// update, and it can wait for input for JobDays.
const JobIndexDays = 30

// Attributes of the app's DynamoDB table.
const (
	TablePartitionKey = "pk"
	TableSortKey      = "sk"
	// TableTTLAttribute is the Unix time after which DynamoDB may delete an item.
	TableTTLAttribute = "deleteAfter"
)

// TableFile is the embedded database in a data directory.
const TableFile = "table.db"
