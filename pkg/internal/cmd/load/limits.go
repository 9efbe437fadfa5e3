package main

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"strconv"
	"strings"

	"github.com/oriel/oriel/pkg/internal/devstack/fakelambda"
	"github.com/oriel/oriel/pkg/internal/mcpclient"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/egress/proxy"
	"github.com/oriel/oriel/pkg/internal/testutil/measure"
)

const probeID = "probe"

// probe is a request of a given size, and its expected result if the size is within the limit.
type probe struct {
	mcpclient.Message
	expected measure.Object
}

// limit is a documented limit, with one kind of input that reaches it.
type limit struct {
	name string
	// maxSize is the largest size to be accepted; excessSizes must be rejected.
	maxSize     int
	excessSizes []int
	// errorText must occur in each rejection.
	errorText string
	newProbe  func(size int) probe
}

var limits = []limit{
	newBodyLimit("one string", "count_items", 1, func(count int) (string, measure.Object) {
		return `{"text":"` + strings.Repeat("x", count) + `"}`, newSizeResult(count)
	}),
	{"100 levels of nesting", protocol.MaxDepth, []int{protocol.MaxDepth + 1, 2_000_000}, "nests more than 100 levels", func(depth int) probe {
		const envelopeDepth = 3 // the message, its params and its arguments
		p := encodeProbe(mcpclient.NewCallRequest("count_items", measure.Object{"anything": "NESTED"}), newSizeResult(0))
		p.Body = bytes.Replace(p.Body, []byte(`"NESTED"`), []byte(strings.Repeat("[", depth-envelopeDepth)+strings.Repeat("]", depth-envelopeDepth)), 1)
		return p
	}},
	{"100 messages in a batch", protocol.MaxBatch, []int{protocol.MaxBatch + 1, 70_000}, "1 to 100 messages", newBatchProbe},
	{"a 130,000-byte result", 129_000, []int{130_001, 10 << 20}, "over the limit of 130000", newResultProbe("generate_text")},
	{"a 6 MiB response", protocol.MaxResponseBytes - 200, []int{protocol.MaxResponseBytes, 10 << 20}, "limit of 6 MiB", newResultProbe("generate_untruncated_text")},
	{"64 KiB of view state", 64 << 10, []int{64<<10 + 1, 4_000_000}, "over the limit of 65536", func(size int) probe {
		state := strings.Repeat("x", size-len(`""`))
		return encodeProbe(mcpclient.NewCallRequest("oriel_state", measure.Object{"key": "k", "state": state}), measure.Object{"structuredContent": measure.Object{"state": state}})
	}},
	{"an 8 KiB URI for a template", 8 << 10, []int{8<<10 + 1, 4_000_000}, "there is no resource", func(size int) probe {
		return encodeProbe(newTemplateRead(strings.Repeat("x", size-len("test://template//data"))))
	}},
}

// serviceLimits need the environment of withServices.
var serviceLimits = []limit{
	{"a 768-byte key in a collection", 768, []int{769, 4_000_000}, "over the limit of 768", func(size int) probe {
		return encodeProbe(mcpclient.NewCallRequest("write_entry", measure.Object{"key": strings.Repeat("x", size)}), measure.NewTextResult("stored"))
	}},
	{"a 100 MB upload", 100e6, []int{100e6 + 1, 1 << 50}, "over the limit of 100", func(size int) probe {
		return encodeProbe(newUploadCall(size), measure.Object{"structuredContent": measure.Object{"file": measure.Object{}}})
	}},
	{"a 4 MiB request through the egress proxy", proxy.MaxBodyBytes, []int{proxy.MaxBodyBytes + 1, 8 << 20}, "limit of 4 MiB", func(size int) probe {
		return encodeProbe(mcpclient.NewCallRequest("post", measure.Object{"size": size}), measure.NewTextResult("201 Created"))
	}},
}

// costlyBodies are the bodies with the highest processing cost per byte.
var costlyBodies = []limit{
	newBodyLimit("one-digit numbers", "count_items", 2, newNumberArguments),
	newBodyLimit("numbers under an InputSchema", "count_items_by_schema", 2, newNumberArguments),
	newBodyLimit("members of a map", "count_items", 12, func(count int) (string, measure.Object) {
		return `{"members":{` + joinItems(count, func(i int) string { return fmt.Sprintf(`"%07d":1`, i) }) + `}}`, newSizeResult(count)
	}),
	newBodyLimit("empty objects for an untyped field", "count_items", 3, func(count int) (string, measure.Object) {
		return `{"anything":[` + joinItems(count, newConstantItem("{}")) + `]}`, newSizeResult(0)
	}),
	newBodyLimit("items that are all wrong", "count_items", 3, func(count int) (string, measure.Object) {
		return `{"numbers":[` + joinItems(count, newConstantItem("-1")) + `]}`, measure.Object{"isError": true}
	}),
	newBodyLimit("arguments that are all unknown", "count_items", 12, func(count int) (string, measure.Object) {
		return `{` + joinItems(count, func(i int) string { return fmt.Sprintf(`"%07d":1`, i) }) + `}`, measure.Object{"isError": true}
	}),
}

func encodeProbe(request mcpclient.Request, expected measure.Object) probe {
	return probe{request.Encode(probeID), expected}
}

// newBodyLimit returns a limit whose probes have exactly the requested size and as many items as fit.
func newBodyLimit(contentName, tool string, itemBytes int, arguments func(count int) (string, measure.Object)) limit {
	excessSizes := []int{protocol.MaxBodyBytes + 1, fakelambda.MaxPayloadBytes + 1}
	return limit{"a 4 MiB body of " + contentName, protocol.MaxBodyBytes, excessSizes, "limit of 4 MiB", func(size int) probe {
		const envelopeBytes = 200
		text, expected := arguments((size - envelopeBytes) / itemBytes)
		p := encodeProbe(mcpclient.NewCallRequest(tool, jsontext.Value(text)), expected)
		p.Body = append(p.Body, bytes.Repeat([]byte(" "), size-len(p.Body))...)
		return p
	}}
}

func newSizeResult(size int) measure.Object {
	return measure.Object{"structuredContent": measure.Object{"size": size}}
}

func newNumberArguments(count int) (string, measure.Object) {
	return `{"numbers":[` + joinItems(count, newConstantItem("1")) + `]}`, newSizeResult(count)
}

func newResultProbe(tool string) func(int) probe {
	return func(size int) probe {
		return encodeProbe(mcpclient.NewCallRequest(tool, measure.Object{"size": size}), measure.NewTextResult(strings.Repeat("x", size)))
	}
}

func newBatchProbe(count int) probe {
	p := encodeProbe(mcpclient.Request{}, nil)
	p.Header.Set(protocol.VersionHeader, protocol.Oldest)
	p.Body = []byte("[" + joinItems(count, func(i int) string { return `{"jsonrpc":"2.0","method":"ping","id":` + strconv.Itoa(i) + "}" }) + "]")
	responses := make([]any, count)
	for i := range responses {
		responses[i] = measure.Object{"id": i, "result": measure.Object{}}
	}
	p.expected = measure.Object{"batch": responses}
	return p
}

// joinItems joins count items with commas.
func joinItems(count int, item func(i int) string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, ",")
}

func newConstantItem(item string) func(int) string { return func(int) string { return item } }
