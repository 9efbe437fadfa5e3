package orielui

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/server/schema"
)

// findCallableTool returns the named tool, or nil if it is invalid or may not have been added yet.
func (c *compiler) findCallableTool(option, name string) *server.Tool {
	if c.findTool == nil {
		return nil
	}
	tool := c.findTool(name)
	switch {
	case tool == nil:
		c.reportError("%s calls the tool %q, which the app does not have", option, name)
	case tool.IsModelOnly:
		c.reportError("%s calls %s, which is ModelOnly; remove its Visibility", option, name)
	}
	return tool
}

// findArgument returns the schema of one of tool's arguments.
func (c *compiler) findArgument(tool *server.Tool, option, name string) *schema.Schema {
	arguments := tool.Input.Schema.Properties
	if arguments[name] == nil {
		names := strings.Join(slices.Sorted(maps.Keys(arguments)), ", ")
		c.reportError("%s has %q, which is not an argument of %s; its arguments are: %s", option, name, tool.Name, names)
		return new(schema.Schema)
	}
	return arguments[name]
}

// getEffect returns how a successful call of tool changes the view's data: the Effect of "oriel/ui".
func (c *compiler) getEffect(tool *server.Tool) string {
	isSameOutput := tool.Output != nil && tool.OutputType == c.tool.OutputType
	switch {
	case isSameOutput && (tool.IsReadOnly || !c.canRepeatCall()):
		return "replace"
	case tool.IsReadOnly:
		return "none"
	}
	return ""
}

func (c *compiler) compileActions(actions []Action, item field, isBulk bool) any {
	if len(actions) == 0 {
		return nil
	}
	compiled := make([]expression, len(actions))
	for i, action := range actions {
		if action.Label == "" || action.Tool == "" && action.Message == "" {
			c.reportError("action %d needs a Label, and a Tool or a Message", i)
		}
		compiled[i] = c.encode(c.compileAction(action, item, isBulk))
	}
	return c.encodeList(compiled)
}

func (c *compiler) compileAction(action Action, item field, isBulk bool) properties {
	option := "the action " + string(protocol.Quote(action.Label))
	c.findPlaceholders(item, option, action.Message+action.Confirm)
	for path := range action.When {
		c.find(item, option, path)
	}
	values := map[string]field{}
	for name, path := range action.Arguments {
		values[name] = c.find(item, option, path)
	}
	compiled := properties{
		"label": action.Label, "tool": action.Tool, "arguments": action.Arguments, "constants": action.Constants,
		"message": action.Message, "confirm": action.Confirm, "when": action.When,
	}
	if action.Tool == "" {
		if len(action.Arguments)+len(action.Constants) > 0 {
			c.reportError("%s has arguments but no Tool", option)
		}
		return compiled
	}
	tool := c.findCallableTool(option, action.Tool)
	if tool == nil {
		return compiled
	}
	compiled["effect"] = c.getEffect(tool)
	for name, value := range values {
		c.checkArgumentType(option, name, c.findArgument(tool, option, name), value, isBulk)
	}
	for name := range action.Constants {
		c.findArgument(tool, option, name)
	}
	for _, name := range tool.Input.Schema.Required {
		_, isConstant := action.Constants[name]
		if !isConstant && action.Arguments[name] == "" {
			c.reportError("%s omits %q, which %s requires; add it to Arguments or Constants", option, name, tool.Name)
		}
	}
	return compiled
}

// checkArgumentType reports a value whose JSON type the argument does not accept.
func (c *compiler) checkArgumentType(option, name string, argument *schema.Schema, value field, isBulk bool) {
	if isBulk {
		if argument.Items == nil {
			c.reportError("%s is a bulk action, so the argument %q must be a slice", option, name)
			return
		}
		argument = argument.Items
	}
	acceptedKinds := map[string][]kind{
		"string": {stringKind, timeKind}, "integer": {numberKind}, "number": {numberKind},
		"boolean": {booleanKind}, "array": {listKind}, "object": {structKind, mapKind},
	}[argument.Type]
	isQuotedNumber := value.isQuoted && argument.Type == "string"
	if acceptedKinds != nil && value.kind != unknownKind && !isQuotedNumber && !slices.Contains(acceptedKinds, value.kind) {
		c.reportError("%s passes %q, which is %s, to the %s argument %q", option, value.Path, value.kind, argument.Type, name)
	}
}

func (f Form) compile(c *compiler) expression {
	object := c.findObject(f.Data)
	title := c.compileTitle(f.Title)
	prefill := map[string]expression{}
	for name, path := range f.Prefill {
		prefill[name] = c.readData(c.find(object, "Prefill", path).nestUnder(object))
	}
	tool := c.findCallableTool("Tool", f.Tool)
	if tool == nil {
		return "null"
	}
	for _, member := range c.listMembers(object) {
		if prefill[member.Path] == "" && tool.Input.Schema.Properties[member.Path] != nil {
			prefill[member.Path] = c.readData(member.nestUnder(object))
		}
	}
	var values expression
	for _, name := range slices.Sorted(maps.Keys(prefill)) {
		c.findArgument(tool, "Prefill", name)
		values += c.encode(name) + ":" + prefill[name] + ","
	}
	inputs := c.buildFormSchema(tool, f.Fields)
	for _, name := range tool.Input.Schema.Required {
		if inputs.Properties[name] == nil && prefill[name] == "" {
			c.reportError("%s requires %q; add it to Fields or Prefill", tool.Name, name)
		}
	}
	return c.createComponent("form", properties{
		"title": title, "tool": f.Tool, "schema": inputs, "values": "{" + values + "}", "submit": f.Submit, "effect": c.getEffect(tool),
	})
}

// buildFormSchema returns the schema of the named arguments of tool, or of all that are not hidden.
func (c *compiler) buildFormSchema(tool *server.Tool, names []string) *schema.Schema {
	input := tool.Input.Schema.CloneSchemas()
	hiddenNames := c.annotateInputs(input, newValue("", tool.InputType))
	if names == nil {
		names = input.PropertyOrder
		if len(names) == 0 {
			names = slices.Sorted(maps.Keys(input.Properties))
		}
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(hiddenNames, name) })
	}
	form := &schema.Schema{Required: input.Required, PropertyOrder: names, Properties: map[string]*schema.Schema{}}
	for _, name := range names {
		c.findArgument(tool, "Fields", name)
		form.Properties[name] = input.Properties[name]
	}
	return form
}

// annotateInputs copies the labels and display tags of goValue's members to object, and returns the hidden members' names.
func (c *compiler) annotateInputs(object *schema.Schema, goValue field) (hiddenNames []string) {
	object.AdditionalProperties = nil
	for _, member := range c.listMembers(goValue) {
		property := object.Properties[member.Path]
		if property == nil {
			continue
		}
		property.Title = member.Label
		property.Examples = nil
		switch {
		case member.isHidden:
			hiddenNames = append(hiddenNames, member.Path)
		case member.isMultiline, member.isMarkdown:
			property.Format = "multiline"
		case member.goType.Kind() == reflect.Struct:
			c.annotateInputs(property, member)
		}
	}
	return hiddenNames
}
