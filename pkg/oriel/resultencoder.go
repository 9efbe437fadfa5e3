package oriel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/server/schema"
	"github.com/oriel/oriel/pkg/internal/server/truncate"
)

const (
	defaultMaxResultBytes = 130_000
	// envelopeBytes is reserved for the JSON-RPC response and the dispatcher's _meta entries.
	envelopeBytes = 400
	// emptyResultBytes is the size of a result with one empty text block.
	emptyResultBytes = len(`{"content":[{"type":"text","text":""}],}{}`)
	// textPath is the path of an omission in a text block.
	textPath = "(text)"
)

type (
	textProvider    interface{ Text() string }
	contentProvider interface{ Content() []Content }
)

// resultEncoder converts a tool's outputs to results within its size limit.
type resultEncoder struct {
	tool *Tool
	// output is nil when Out is a string or a Result.
	output *schema.Output
	// limit is MaxResultBytes less the envelope.
	limit int
}

// newResultEncoder returns the encoder for outputs of the type that nilOutput points to.
func newResultEncoder(s *server.Server, tool *Tool, nilOutput any) (encoder resultEncoder, err error) {
	encoder.tool = tool
	encoder.limit = cmp.Or(tool.MaxResultBytes, defaultMaxResultBytes) - envelopeBytes
	outputType := getTargetType(nilOutput)
	switch nilOutput.(type) {
	case *string, *Result, **Result, *encodedResult:
	default:
		encoder.output, err = s.Schemas().Output(outputType)
		if err == nil {
			err = validateOutputMethods(outputType)
		}
		if err != nil {
			return encoder, fmt.Errorf("output %s: %w", outputType, err)
		}
	}
	return encoder, encoder.validateLimit(outputType)
}

// validateOutputMethods rejects a Text or Content method that would be silently ignored.
func validateOutputMethods(t reflect.Type) error {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.PkgPath() == "math/big" { // its Text methods format numbers
		return nil
	}
	if t.Kind() != reflect.Interface {
		t = reflect.PointerTo(t)
	}
	// The names are constants, so that the linker can still remove other unused methods.
	if _, exists := t.MethodByName("Text"); exists && !t.Implements(reflect.TypeFor[textProvider]()) {
		return errors.New("its Text method must have the signature Text() string; change the signature or rename the method")
	}
	if _, exists := t.MethodByName("Content"); exists && !t.Implements(reflect.TypeFor[contentProvider]()) {
		return errors.New("its Content method must have the signature Content() []oriel.Content; change the signature or rename the method")
	}
	return nil
}

// validateLimit rejects a MaxResultBytes that even the zero value of outputType exceeds.
func (e resultEncoder) validateLimit(outputType reflect.Type) error {
	if e.tool.MaxResultBytes == 0 {
		return nil
	}
	minSize := emptyResultBytes
	if e.output != nil {
		zeroOutput := reflect.New(outputType).Interface()
		replaceNilPointer(zeroOutput)
		estimate, err := truncate.Measure(zeroOutput, defaultMaxResultBytes)
		if err != nil {
			return err
		}
		minSize += len(`"structuredContent":,`) + estimate.MinSize
	}
	if e.limit < minSize {
		return fmt.Errorf("MaxResultBytes is %d, but even an empty result needs %d bytes; raise it, or omit it for the default of %d",
			e.tool.MaxResultBytes, minSize+envelopeBytes, defaultMaxResultBytes)
	}
	return nil
}

// replaceNilPointer makes *out point to a zero value, if it is a nil pointer.
func replaceNilPointer(out any) {
	if value := reflect.ValueOf(out).Elem(); value.Kind() == reflect.Pointer && value.IsNil() {
		value.Set(reflect.New(value.Type().Elem()))
	}
}

// encode encodes *out.
func (e resultEncoder) encode(ctx context.Context, out any) (result protocol.Result, err error) {
	version := server.CallFromContext(ctx).Version
	replaceNilPointer(out)
	switch untyped := out.(type) {
	case *encodedResult:
		return protocol.Result(*untyped), nil
	case *string:
		result, err = e.encodeText(*untyped, version)
	case *Result:
		result, err = untyped.encode(version, e.limit)
	case **Result:
		result, err = (*untyped).encode(version, e.limit)
	default:
		result, err = e.encodeTyped(out, version)
	}
	switch {
	case errors.Is(err, errResultTooLarge):
		return protocol.Result{}, fmt.Errorf("%s ran, but its result is over the limit of %d bytes and cannot be truncated to fit. "+
			"Request less data; the app's author can raise MaxResultBytes", e.tool.Name, e.limit+envelopeBytes)
	case err != nil && strings.Contains(err.Error(), "unsupported value"): // the encoders export no error value for this
		return protocol.Result{}, fmt.Errorf("%s ran, but its result cannot be written as JSON: it contains NaN or an infinity", e.tool.Name)
	case err != nil:
		return protocol.Result{}, fmt.Errorf("%s ran, but its result cannot be written as JSON: %w", e.tool.Name, err)
	}
	return result, nil
}

func (e resultEncoder) encodeText(text, version string) (protocol.Result, error) {
	if len(text) <= e.limit {
		if result := protocol.TextResult(text); result.Size() <= e.limit {
			return result, nil
		}
	}
	return e.truncate(version, func(int) (resultParts, error) { return resultParts{content: []Content{Text(text)}}, nil })
}

// encodeTyped calls the output's methods once, on the whole value.
func (e resultEncoder) encodeTyped(out any, version string) (protocol.Result, error) {
	estimate, err := truncate.Measure(out, e.limit)
	if err != nil {
		return protocol.Result{}, err
	}
	var content []Content
	provider, hasText := findInterface[textProvider](out)
	if hasText {
		content = append(content, Text(provider.Text()))
	}
	hasExtraText := hasText && e.output.HasHiddenFields()
	if provider, hasContent := findInterface[contentProvider](out); hasContent {
		blocks := provider.Content()
		content = append(content, blocks...)
		hasExtraText = hasExtraText || slices.ContainsFunc(blocks, func(block Content) bool { return block.kind == kindText })
	}
	addContent := func(parts resultParts) resultParts {
		parts.content = content
		if !hasText {
			parts.content = append([]Content{{kind: kindDataJSON}}, content...)
		}
		parts.isDataIncomplete = hasExtraText || parts.viewData != nil || parts.omissions != nil || len(parts.public) == len("{}")
		return parts
	}

	if estimate.MinSize+measureText(content) <= e.limit {
		var parts resultParts
		if estimate.HasNestedViewFields {
			parts, err = e.encodeData(truncate.NewValue(out, e.limit), truncate.Unlimited)
		} else {
			parts.public, parts.viewData, err = e.output.Encode(out)
		}
		if err != nil {
			return protocol.Result{}, err
		}
		if result := addContent(parts).build(version); result.Size() <= e.limit {
			return result, nil
		}
	}
	value := truncate.NewValue(out, e.limit)
	return e.truncate(version, func(size int) (resultParts, error) {
		parts, err := e.encodeData(value, size)
		return addContent(parts), err
	})
}

func (e resultEncoder) encodeData(value *truncate.Value, size int) (parts resultParts, err error) {
	encoding, err := value.Encode(size)
	if err != nil {
		return parts, err
	}
	parts.omissions = encoding.Omissions
	parts.public, err = e.output.Wrap(encoding.Public)
	if err != nil {
		return parts, err
	}
	full, err := e.output.Wrap(encoding.Full)
	if err != nil {
		return parts, err
	}
	parts.viewData, err = extractViewData(full, parts.public)
	return parts, err
}

// truncate returns the largest result that fits. At each size that it tries, the
// data and every text block may each use that many bytes.
func (e resultEncoder) truncate(version string, encodeParts func(size int) (resultParts, error)) (protocol.Result, error) {
	hint := cmp.Or(e.tool.More, "Call "+e.tool.Name+" with narrower arguments for the rest.")
	result, found, err := truncate.Search(e.limit, func(size int) (protocol.Result, bool, error) {
		parts, err := encodeParts(size)
		if err != nil {
			return protocol.Result{}, false, err
		}
		parts.hint = hint
		parts.content = slices.Clone(parts.content)
		for i, block := range parts.content {
			if block.kind == kindText {
				text, omissions := truncate.Text(textPath, block.text, size)
				parts.content[i].text = text
				parts.omissions = append(parts.omissions, omissions...)
			}
		}
		result := parts.build(version)
		return result, result.Size() <= e.limit, nil
	})
	if err == nil && !found {
		return result, errResultTooLarge
	}
	return result, err
}

func measureText(content []Content) (size int) {
	for _, block := range content {
		size += len(block.text)
	}
	return size
}

// findInterface returns *pointer as an I, whether its methods have pointer or value receivers.
func findInterface[I any](pointer any) (I, bool) {
	if value := reflect.ValueOf(pointer).Elem(); value.Kind() == reflect.Pointer || value.Kind() == reflect.Interface {
		pointer = value.Interface()
	}
	implementation, ok := pointer.(I)
	return implementation, ok
}
