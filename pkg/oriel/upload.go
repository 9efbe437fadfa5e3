package oriel

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/server/files"
	"github.com/oriel/oriel/pkg/internal/server/schema"
)

// Upload is a file that the user passes to a tool, from a view or as an attachment in ChatGPT. A
// field of a tool's input can be an Upload (required), an *Upload (optional) or a slice of either.
//
// The tags maxSize, such as "100MB", and accept, such as "image/*,application/pdf", limit the file.
// The defaults are 25MB and every type. An upload belongs to its user, and expires after a day.
type Upload struct {
	// Name has no directory and no control characters.
	Name string
	// MediaType is the type that the sender declared. The content may differ.
	MediaType string
	// Size is in bytes.
	Size int64

	reference protocol.FileReference
	stored    *files.Upload
}

// Open returns the content as a stream, which the caller must close. It can be called more than once.
func (u *Upload) Open(ctx context.Context) (io.ReadCloser, error) {
	if u == nil || u.stored == nil {
		return nil, errors.New("the upload has no file; only a tool's argument can be opened, and an optional one may be nil")
	}
	return u.stored.Open(ctx)
}

// JSONSchema returns the schema that ChatGPT requires of a file parameter.
func (Upload) JSONSchema() string {
	return `{"type":"object","description":"A file that the user attached or uploaded. Never invent its values.",` +
		`"properties":{"download_url":{"type":"string"},"file_id":{"type":"string"},"mime_type":{"type":"string"},"file_name":{"type":"string"}},` +
		`"required":["download_url","file_id"]}`
}

// MarshalJSON encodes the reference to the file, without its content.
func (u Upload) MarshalJSON() ([]byte, error) { return protocol.Marshal(u.reference) }

// UnmarshalJSON decodes a reference to a file.
func (u *Upload) UnmarshalJSON(data []byte) error { return protocol.Unmarshal(data, &u.reference) }

var uploadType = reflect.TypeFor[Upload]()

// withUploads declares the upload arguments of a tool, and returns a handler that resolves them before it
// calls handler. It returns handler itself if its input has none.
func withUploads(s *server.Server, tool *Tool, input *schema.Input, handler erasedHandler) (erasedHandler, error) {
	fields, err := declareUploads(s, tool, input, getTargetType(handler.input))
	if len(fields) == 0 {
		return handler, err
	}
	call := handler.call
	handler.call = func(ctx context.Context, in any) (any, error) {
		for _, field := range fields {
			// The field is missing if it is in an embedded pointer that is nil.
			value, _ := reflect.Indirect(reflect.ValueOf(in).Elem()).FieldByIndexErr(field.Index)
			if field.Omittable && value.IsValid() && value.IsZero() {
				continue
			}
			if err := resolveUploads(ctx, field.JSONName, value); err != nil {
				return nil, fmt.Errorf("%s: %w", field.JSONName, err)
			}
		}
		return call(ctx, in)
	}
	return handler, nil
}

func declareUploads(s *server.Server, tool *Tool, input *schema.Input, inputType reflect.Type) ([]schema.Field, error) {
	if !input.HasCustomSchema() || !containsUpload(inputType, map[reflect.Type]bool{}) {
		return nil, nil
	}
	if inputType.Kind() == reflect.Pointer {
		inputType = inputType.Elem()
	}
	if inputType.Kind() != reflect.Struct || inputType == uploadType {
		return nil, fmt.Errorf("input %s: an oriel.Upload must be a field of the input struct", inputType)
	}
	fields, err := schema.Fields(inputType)
	if err != nil {
		return nil, err
	}
	fields = slices.DeleteFunc(fields, func(field schema.Field) bool { return !containsUpload(field.Type, map[reflect.Type]bool{}) })
	limitsByArgument := map[string]protocol.UploadLimits{}
	for _, field := range fields {
		property := input.Schema.Properties[field.JSONName]
		if property == nil || !slices.Contains([]reflect.Type{uploadType, reflect.TypeFor[*Upload](), reflect.TypeFor[[]Upload](), reflect.TypeFor[[]*Upload]()}, field.Type) {
			return nil, fmt.Errorf("field %s: an oriel.Upload, or a slice of them, must be a top-level argument, as ChatGPT requires; move it there", field.Name)
		}
		limits, err := files.ParseLimits(field.Tag)
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", field.Name, err)
		}
		limitsByArgument[field.JSONName] = limits
		property.Extra = map[string]any{protocol.UploadKeyword: limits}
	}
	if len(fields) == 0 {
		return nil, nil
	}
	acceptsChatGPTFiles := tool.Visibility != AppOnly
	s.AddUploadArguments(tool.Name, limitsByArgument, acceptsChatGPTFiles)
	if acceptsChatGPTFiles {
		meta := map[string]any{"openai/fileParams": slices.Sorted(maps.Keys(limitsByArgument))}
		maps.Copy(meta, tool.Meta)
		tool.Meta = meta
	}
	return fields, nil
}

func containsUpload(goType reflect.Type, visited map[reflect.Type]bool) bool {
	if goType == uploadType || visited[goType] {
		return goType == uploadType
	}
	visited[goType] = true
	switch goType.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return containsUpload(goType.Elem(), visited)
	case reflect.Struct:
		return slices.ContainsFunc(slices.Collect(goType.Fields()), func(field reflect.StructField) bool { return containsUpload(field.Type, visited) })
	default:
		return false
	}
}

// resolveUploads sets the fields of each Upload in value from its stored file, never from the caller's reference.
func resolveUploads(ctx context.Context, argument string, value reflect.Value) error {
	value = reflect.Indirect(value)
	if value.Kind() == reflect.Slice {
		for _, element := range value.Seq2() {
			if err := resolveUploads(ctx, argument, element); err != nil {
				return err
			}
		}
	}
	if value.Kind() != reflect.Struct {
		return nil
	}
	upload := value.Addr().Interface().(*Upload)
	stored, err := server.CallFromContext(ctx).ResolveUpload(ctx, argument, upload.reference)
	if err != nil {
		return err
	}
	*upload = Upload{Name: stored.Name, MediaType: stored.MediaType, Size: stored.Size, reference: upload.reference, stored: stored}
	return nil
}
