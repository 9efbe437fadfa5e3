package orielui

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/oriel/oriel/pkg/internal/server"
)

// expression is JavaScript source. In it, ui is the package "oriel/ui", data the tool's output and call its call.
type expression string

// properties is an object literal. A value is an expression, or is encoded as JSON. Zero values are omitted.
type properties map[string]any

// layout is the components of a view.
type layout []Component

// compiler checks a layout against its tool, and generates the view's module.
type compiler struct {
	tool *server.Tool
	// findTool is nil while the app is being defined, when references to other tools cannot be checked yet.
	findTool func(name string) *server.Tool
	output   field
	// component names the component that is being compiled.
	component string
	// whileRunning contains the components that are shown before the result arrives.
	whileRunning               []expression
	hasProgress, hasLiveOutput bool
	// err is the first error. Compilation continues after it, with placeholder values.
	err error
}

// Compile implements [server.Layout].
func (l layout) Compile(tool *server.Tool, findTool func(name string) *server.Tool) (string, error) {
	c := &compiler{tool: tool, findTool: findTool, component: "NewView", output: describeOutput(tool)}
	components := []Component(l)
	if len(components) == 0 {
		components = c.deriveComponents()
	}
	parts := c.compileAll(components)
	if tool.LongRunning && !c.hasProgress {
		Progress{Title: tool.Title}.compile(c)
	}
	options := properties{
		"tool":          tool.Name,
		"readOnly":      c.canRepeatCall(),
		"live":          tool.Live,
		"hasViewFields": tool.Output != nil && tool.Output.HasViewFields(),
	}
	if c.whileRunning != nil {
		options["renderPending"] = "(call) => " + c.encodeList(c.whileRunning)
	}
	source := fmt.Sprintf("import * as ui from \"oriel/ui\";\nui.mount(%s, (data, call) => %s);\n", c.encode(options), c.encodeList(parts))
	return source, c.err
}

// describeOutput returns the type of the view's data.
func describeOutput(tool *server.Tool) field {
	if tool.Output == nil {
		return newValue("", reflect.TypeFor[struct{}]())
	}
	output := newValue("", tool.OutputType)
	if !tool.Output.IsWrapped() {
		return output
	}
	wrapper := reflect.StructField{Name: "Result", Type: tool.OutputType, Tag: `json:"result"`}
	return newValue("", reflect.StructOf([]reflect.StructField{wrapper}))
}

// canRepeatCall reports whether the view may call its own tool again.
func (c *compiler) canRepeatCall() bool { return c.tool.IsReadOnly && !c.tool.IsModelOnly }

func (c *compiler) reportError(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf("orielui.%s: %w", c.component, fmt.Errorf(format, args...))
	}
}

func (c *compiler) compileAll(components []Component) []expression {
	parts := make([]expression, 0, len(components))
	for i, component := range components {
		if component == nil {
			c.reportError("component %d is nil", i)
			continue
		}
		c.component = dereference(reflect.TypeOf(component)).Name()
		parts = append(parts, component.compile(c))
	}
	return parts
}

// find returns the field at path from parent. option names the component's field that contains path.
func (c *compiler) find(parent field, option, path string) field {
	found, err := parent.find(path)
	if err != nil {
		c.reportError("%s has %q: %w", option, path, err)
		return newValue(path, reflect.TypeFor[any]())
	}
	return found
}

// listVisible returns the members of parent that are not hidden and that satisfy isIncluded.
func (c *compiler) listVisible(parent field, isIncluded func(field) bool) []field {
	return slices.DeleteFunc(c.listMembers(parent), func(member field) bool { return member.isHidden || !isIncluded(member) })
}

func (c *compiler) listMembers(parent field) []field {
	members, err := parent.listMembers()
	if err != nil {
		c.reportError("%w", err)
	}
	return members
}

// selectFields returns the fields at paths or, without paths, the visible members that satisfy isDefault.
func (c *compiler) selectFields(parent field, option string, paths []string, isDefault func(field) bool) []field {
	if paths == nil {
		return c.listVisible(parent, isDefault)
	}
	fields := make([]field, len(paths))
	for i, path := range paths {
		fields[i] = c.find(parent, option, path)
	}
	return fields
}

// findObject returns the struct or map at path from the output.
func (c *compiler) findObject(path string) field {
	if path == "" {
		return c.output
	}
	object := c.find(c.output, "Data", path)
	if object.kind != structKind && object.kind != mapKind && object.kind != unknownKind {
		c.reportError("Data %q is %s; name a struct", path, object.kind)
	}
	return object
}

// findList returns the list of structs at path from the output, and its item.
func (c *compiler) findList(path string) (list, item field) {
	if path == "" {
		lists := c.listVisible(c.output, field.isTable)
		if len(lists) == 1 {
			return lists[0], lists[0].item()
		}
		c.reportError("Data is empty, and the output has %d lists of structs (%s); name one", len(lists), joinPaths(lists))
	}
	list = c.find(c.output, "Data", path)
	if list.isTable() {
		return list, list.item()
	}
	if list.kind != unknownKind {
		c.reportError("Data %q is %s; name a list of structs", path, list.goType)
	}
	return list, newValue("", reflect.TypeFor[any]())
}

// findPath checks path or, if it is empty, returns the first of names that item has.
func (c *compiler) findPath(item field, option, path string, names ...string) string {
	if path != "" {
		return c.find(item, option, path).Path
	}
	members := c.listMembers(item)
	for _, name := range names {
		for _, member := range members {
			if strings.EqualFold(member.Path, name) {
				return member.Path
			}
		}
	}
	return ""
}

var placeholderPattern = regexp.MustCompile(`\{([\w.-]+)\}`)

// findPlaceholders returns the fields that template names.
func (c *compiler) findPlaceholders(parent field, option, template string) []field {
	var fields []field
	for _, match := range placeholderPattern.FindAllStringSubmatch(template, -1) {
		fields = append(fields, c.find(parent, option, match[1]))
	}
	return fields
}

// compileTitle returns a template filled from the output.
func (c *compiler) compileTitle(template string) any {
	fields := c.findPlaceholders(c.output, "Title", template)
	if fields == nil {
		return template
	}
	return expression(fmt.Sprintf("ui.fillTemplate(%s, data, %s)", c.encode(template), c.encode(fields)))
}

// readData returns the expression for a field of the output.
func (c *compiler) readData(value field) expression {
	source := expression("data")
	for name := range strings.FieldsFuncSeq(value.Path, func(r rune) bool { return r == '.' }) {
		source += "?.[" + c.encode(name) + "]"
	}
	return source
}

// createComponent returns a call of the named function of "oriel/ui".
func (c *compiler) createComponent(name string, props properties) expression {
	return expression("ui."+name+"(") + c.encode(props) + ")"
}

func (c *compiler) encodeList(items []expression) expression {
	var source expression
	for _, item := range items {
		source += item + ","
	}
	return "[" + source + "]"
}

func (c *compiler) encode(value any) expression {
	switch value := value.(type) {
	case expression:
		return value
	case properties:
		var source expression
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if member := value[name]; member != nil && !reflect.ValueOf(member).IsZero() {
				source += expression(name) + ":" + c.encode(member) + ","
			}
		}
		return "{" + source + "}"
	}
	encoded, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		c.reportError("a value cannot be encoded as JSON: %w", err)
	}
	return expression(encoded)
}
