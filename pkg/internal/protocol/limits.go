package protocol

// Limits on a request.
const (
	MaxBodyBytes = 4 << 20
	MaxDepth     = 100
	MaxBatch     = 100
	// MaxDecodedBytes limits the Go values that arguments decode into: "{}" is two bytes, but its struct can be any size.
	MaxDecodedBytes = 128 << 20
)

// MaxResponseBytes is Lambda's 6 MiB response limit, minus space for the
// envelope and headers around a result.
const MaxResponseBytes = 6<<20 - 16<<10
