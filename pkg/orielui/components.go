package orielui

import (
	"cmp"
	"slices"
)

// isCell reports whether f fits in a table cell by default.
func isCell(f field) bool { return !f.isTable() && f.kind != structKind && f.kind != mapKind }

// containsPath reports whether one of fields has f's path.
func containsPath(fields []field, f field) bool {
	return slices.ContainsFunc(fields, func(other field) bool { return other.Path == f.Path })
}

// findFirst returns the path of item's first visible member that satisfies matches and is not in excluded.
func (c *compiler) findFirst(item field, matches func(field) bool, excluded ...string) string {
	for _, member := range c.listVisible(item, matches) {
		if !slices.Contains(excluded, member.Path) {
			return member.Path
		}
	}
	return ""
}

func hasFormat(format string) func(field) bool {
	return func(f field) bool { return f.Format == format }
}

func (r Row) compile(c *compiler) expression {
	return c.createComponent("row", properties{"parts": c.encodeList(c.compileAll(r))})
}

func (column Column) compile(c *compiler) expression {
	return c.createComponent("column", properties{"parts": c.encodeList(c.compileAll(column))})
}

func (h Heading) compile(c *compiler) expression {
	return c.createComponent("heading", properties{"title": c.compileTitle(h.Title), "subtitle": c.compileTitle(h.Subtitle)})
}

func (t Table) compile(c *compiler) expression {
	list, row := c.findList(t.Data)
	if t.PageSize < 0 {
		c.reportError("PageSize is %d; omit it or make it positive", t.PageSize)
	}
	name := "readOnlyTable"
	if t.Selectable || len(t.Actions)+len(t.BulkActions) > 0 {
		name = "table"
	}
	return c.createComponent(name, properties{
		"title":       c.compileTitle(t.Title),
		"rows":        c.readData(list),
		"columns":     c.selectFields(row, "Columns", t.Columns, isCell),
		"rowKey":      c.findPath(row, "Key", t.Key, "id", "key"),
		"pageSize":    t.PageSize,
		"paging":      c.compilePaging(t.Paging, list),
		"selectable":  t.Selectable,
		"actions":     c.compileActions(t.Actions, row, false),
		"bulkActions": c.compileActions(t.BulkActions, row, true),
		"empty":       t.Empty,
	})
}

func (c *compiler) compilePaging(paging Paging, list field) any {
	if paging == (Paging{}) {
		return nil
	}
	next := c.find(c.output, "Paging.Next", paging.Next)
	name := cmp.Or(paging.Tool, c.tool.Name)
	if tool := c.findCallableTool("Paging", name); tool != nil {
		if !tool.IsReadOnly || tool.OutputType != c.tool.OutputType {
			c.reportError("Paging calls %s, which must be ReadOnly and return %s", name, c.tool.OutputType)
		}
		c.findArgument(tool, "Paging.Argument", paging.Argument)
		for argument := range c.tool.Input.Schema.Properties {
			c.findArgument(tool, "Paging forwards the opening call's arguments, and that call", argument)
		}
	}
	return c.createComponent("cursorPaging", properties{"tool": name, "argument": paging.Argument, "rows": list.Path, "next": next.Path})
}

func (cards Cards) compile(c *compiler) expression {
	items, item := c.findCards(cards.Data)
	key := c.findPath(item, "", "", "id", "key")
	image := cmp.Or(c.findPath(item, "Image", cards.Image), c.findFirst(item, hasFormat("image")), c.findPath(item, "", "", "image"))
	link := cmp.Or(c.findPath(item, "Link", cards.Link), c.findFirst(item, hasFormat("link")), c.findPath(item, "", "", "link", "url"))
	name := cmp.Or(c.findPath(item, "Name", cards.Name, "name", "title"), c.findFirst(item, field.isText, key, image, link))
	if name == "" {
		c.reportError("%s has no string to name a card; set Name", item.goType)
	} else {
		link = cmp.Or(link, c.find(item, "Name", name).Link)
	}
	subtitle := c.findPath(item, "Subtitle", cards.Subtitle, "subtitle")
	description := c.findPath(item, "Description", cards.Description, "description")
	note := c.findPath(item, "Note", cards.Note, "note")
	used := []string{key, image, link, name, subtitle, description, note}
	return c.createComponent("cards", properties{
		"title": c.compileTitle(cards.Title), "items": items,
		"name": name, "subtitle": subtitle, "description": description, "image": image, "link": link, "note": note,
		"fields":  c.selectFields(item, "Fields", cards.Fields, func(f field) bool { return isCell(f) && !slices.Contains(used, f.Path) }),
		"grid":    cards.Grid,
		"actions": c.compileActions(cards.Actions, item, false),
		"empty":   cards.Empty,
	})
}

// findCards returns the expression for the list at path, and its item. A struct is a list of one.
func (c *compiler) findCards(path string) (expression, field) {
	isOutput := path == "" && len(c.listVisible(c.output, field.isTable)) == 0
	if isOutput || path != "" && c.find(c.output, "Data", path).kind == structKind {
		object := c.findObject(path)
		return "[" + c.readData(object) + "].filter(Boolean)", object
	}
	list, item := c.findList(path)
	return c.readData(list), item
}

func (d Detail) compile(c *compiler) expression {
	object := c.findObject(d.Data)
	return c.createComponent("detail", properties{
		"title":   c.compileTitle(d.Title),
		"value":   c.readData(object),
		"fields":  c.selectFields(object, "Fields", d.Fields, isCell),
		"actions": c.compileActions(d.Actions, object, false),
	})
}

func (m Metrics) compile(c *compiler) expression {
	object := c.findObject(m.Data)
	fields := c.selectFields(object, "Fields", m.Fields, field.isQuantity)
	if len(fields) == 0 {
		c.reportError("%s has no number; set Data or Fields", object.goType)
	}
	return c.createComponent("metrics", properties{"title": c.compileTitle(m.Title), "value": c.readData(object), "fields": fields})
}

func (chart Chart) compile(c *compiler) expression {
	list, row := c.findList(chart.Data)
	x := c.find(row, "X", cmp.Or(chart.X, c.findFirst(row, isCell)))
	series := c.selectFields(row, "Y", chart.Y, func(f field) bool { return f.isQuantity() && f.Path != x.Path })
	for _, y := range series {
		if !y.isQuantity() && y.kind != numberKind && y.kind != unknownKind {
			c.reportError("Y %q is %s; name a number", y.Path, y.kind)
		}
	}
	chartType := cmp.Or(chart.Type, Bar)
	if chart.Type == "" && x.isTime() {
		chartType = Line
	}
	switch {
	case !slices.Contains([]ChartType{Line, Bar, Area, Donut}, chartType):
		c.reportError("Type is %q; use orielui.Line, Bar, Area or Donut", chartType)
	case len(series) == 0:
		c.reportError("%s has no number to plot; set Y", row.goType)
	case chartType == Donut && len(series) > 1:
		c.reportError("a Donut has one series; set Y to one of %s", joinPaths(series))
	case chart.Stacked && chartType != Bar && chartType != Area:
		c.reportError("Stacked applies only to a Bar or Area chart; set Type")
	}
	return c.createComponent("chart", properties{
		"title": c.compileTitle(chart.Title), "rows": c.readData(list), "type": chartType, "x": x, "y": series, "stacked": chart.Stacked,
	})
}

func (p Picker) compile(c *compiler) expression {
	list, item := c.findList(p.Data)
	key := c.findPath(item, "Key", p.Key, "id", "key")
	name := cmp.Or(c.findPath(item, "Name", p.Name, "name", "title"), c.findFirst(item, field.isText, key), key)
	if name == "" {
		c.reportError("%s has no string to name an item; set Name", item.goType)
	}
	c.findPlaceholders(item, "Message", p.Message)
	if p.Search != "" {
		c.findArgument(c.tool, "Search", p.Search)
		if !c.canRepeatCall() {
			c.reportError("Search calls %s, which must be ReadOnly and visible to views", c.tool.Name)
		}
	}
	return c.createComponent("picker", properties{
		"title": c.compileTitle(p.Title), "items": c.readData(list), "itemKey": key, "name": name,
		"description": cmp.Or(c.findPath(item, "Description", p.Description), c.findFirst(item, field.isText, key, name)),
		"image":       c.findFirst(item, hasFormat("image")),
		"message":     p.Message, "search": p.Search, "empty": p.Empty,
	})
}

func (confirm Confirm) compile(c *compiler) expression {
	if confirm.Title == "" {
		c.reportError("Title is empty; state what the user confirms")
	}
	object := c.findObject(confirm.Data)
	var titleFields []field
	if confirm.Data == "" {
		titleFields = c.findPlaceholders(c.output, "Title", confirm.Title)
	}
	if confirm.Action.When != nil || confirm.Action.Confirm != "" {
		c.reportError("Action.When and Action.Confirm do not apply here; remove them")
	}
	return c.createComponent("confirm", properties{
		"title":  c.compileTitle(confirm.Title),
		"value":  c.readData(object),
		"fields": c.selectFields(object, "Fields", confirm.Fields, func(f field) bool { return isCell(f) && !containsPath(titleFields, f) }),
		"action": c.compileAction(confirm.Action, object, false),
	})
}

func (p Progress) compile(c *compiler) expression {
	c.hasProgress = true
	// There is no output yet, so the title is not a template.
	part := c.createComponent("progress", properties{"title": p.Title, "call": expression("call")})
	c.whileRunning = append(c.whileRunning, part)
	return part
}

func (m Markdown) compile(c *compiler) expression {
	text := expression("call.text")
	if m.Data != "" {
		value := c.find(c.output, "Data", m.Data)
		if value.kind != stringKind && value.kind != unknownKind {
			c.reportError("Data %q is %s; name a string", m.Data, value.kind)
		}
		text = c.readData(value)
	}
	if c.tool.Live && !c.hasLiveOutput {
		c.hasLiveOutput = true
		c.whileRunning = append(c.whileRunning, c.createComponent("markdown", properties{"text": expression("call.liveText")}))
	}
	return c.createComponent("markdown", properties{"title": c.compileTitle(m.Title), "text": text})
}
