package check

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/oriel/oriel/pkg/internal/protocol"
)

// compareSchemas finds the changes by which a value could be valid for the writer and
// invalid for the reader. For input the old schema is the writer; for output it is the reader.
func compareSchemas(old, current schema, isOutput bool) comparison {
	c := comparison{isOutput: isOutput, visited: map[[2]uintptr]bool{}}
	c.compare("", old, current)
	return c
}

type comparison struct {
	isOutput bool
	changes  []string
	// defaultChanges and descriptionChanges invalidate no value.
	defaultChanges, descriptionChanges []string
	// visited contains the schema pairs already compared, because references can be recursive.
	visited map[[2]uintptr]bool
}

func (c *comparison) addChange(path, change string, args ...any) {
	c.changes = append(c.changes, c.formatChange(path, change, args...))
}

func (c *comparison) formatChange(path, change string, args ...any) string {
	subject := "The argument "
	if c.isOutput {
		subject = "The result's "
	}
	path = strings.TrimPrefix(path, ".")
	if path == "" {
		subject = "The "
		path = "schema"
	}
	return subject + path + " " + fmt.Sprintf(change, args...)
}

// orderByDataFlow returns old and current as the writer's value and the reader's.
func orderByDataFlow[T any](c *comparison, old, current T) (writer, reader T) {
	if c.isOutput {
		return current, old
	}
	return old, current
}

func (c *comparison) compare(path string, old, current schema) {
	oldTypes, currentTypes := old.resolveTypes(), current.resolveTypes()
	writerTypes, readerTypes := orderByDataFlow(c, oldTypes, currentTypes)
	if readerTypes != nil && (writerTypes == nil || slices.ContainsFunc(writerTypes, func(name string) bool {
		return !slices.Contains(readerTypes, name) && (name != "integer" || !slices.Contains(readerTypes, "number"))
	})) {
		c.addChange(path, "was %s, and is now %s", formatTypes(oldTypes), formatTypes(currentTypes))
		return
	}
	old, _ = old.unwrap()
	current, _ = current.unwrap()
	pair := [2]uintptr{reflect.ValueOf(old.keywords).Pointer(), reflect.ValueOf(current.keywords).Pointer()}
	if old.keywords == nil || current.keywords == nil || c.visited[pair] {
		return
	}
	c.visited[pair] = true
	c.compareValues(path, old, current)
	c.compareProperties(path, old, current)
	c.compare(path+"[]", old.newChild(old.keywords["items"]), current.newChild(current.keywords["items"]))
	if values := old.newChild(old.keywords["additionalProperties"]); values.keywords != nil {
		c.compare(path+".*", values, current.newChild(current.keywords["additionalProperties"]))
	}
}

func (c *comparison) compareAnnotations(path string, old, current schema) {
	old = old.resolveAnnotations()
	current = current.resolveAnnotations()
	formatChange := func(keyword string) string {
		return c.formatChange(path, "had %s, and now has %s", old.formatKeyword(keyword), current.formatKeyword(keyword))
	}
	if oldDefault := old.keywords["default"]; oldDefault != nil && !reflect.DeepEqual(oldDefault, current.keywords["default"]) {
		c.defaultChanges = append(c.defaultChanges, formatChange("default"))
	}
	if !reflect.DeepEqual(old.keywords["description"], current.keywords["description"]) {
		c.descriptionChanges = append(c.descriptionChanges, formatChange("description"))
	}
}

// resolveAnnotations returns the keywords of s, with those of the schema that it wraps as fallbacks.
func (s schema) resolveAnnotations() schema {
	wrapped, _ := s.unwrap()
	keywords := map[string]any{}
	maps.Copy(keywords, wrapped.keywords)
	maps.Copy(keywords, s.keywords)
	return s.newChild(keywords)
}

func (c *comparison) compareValues(path string, old, current schema) {
	writer, reader := orderByDataFlow(c, old, current)
	reportChange := func(keyword string) {
		c.addChange(path, "had %s, and now has %s", old.formatKeyword(keyword), current.formatKeyword(keyword))
	}
	if readerEnum := reader.getArray("enum"); readerEnum != nil {
		allowed := map[string]bool{}
		for _, value := range readerEnum {
			allowed[string(protocol.MustMarshal(value))] = true
		}
		if writerEnum := writer.getArray("enum"); writerEnum == nil || slices.ContainsFunc(writerEnum, func(value any) bool { return !allowed[string(protocol.MustMarshal(value))] }) {
			reportChange("enum")
		}
	}
	for _, keyword := range []string{"const", "pattern"} {
		if rule, isSet := reader.keywords[keyword]; isSet && !reflect.DeepEqual(rule, writer.keywords[keyword]) {
			reportChange(keyword)
		}
	}
	for _, keyword := range []string{"minimum", "exclusiveMinimum", "minLength", "minItems", "maximum", "exclusiveMaximum", "maxLength", "maxItems"} {
		readerLimit, isLimited := reader.keywords[keyword].(float64)
		writerLimit, hasWriterLimit := writer.keywords[keyword].(float64)
		isLower := strings.Contains(strings.ToLower(keyword), "min")
		if keyword == "minLength" || keyword == "minItems" {
			hasWriterLimit = true // these keywords default to zero
		}
		if isLimited && (!hasWriterLimit || isLower && writerLimit < readerLimit || !isLower && writerLimit > readerLimit) {
			reportChange(keyword)
		}
	}
}

func (c *comparison) compareProperties(path string, old, current schema) {
	wasRequired, isRequired := old.getRequiredSet(), current.getRequiredSet()
	for name, before := range old.iterateProperties() {
		after, stillExists := current.getProperty(name)
		switch {
		case !stillExists && (c.isOutput || current.keywords["additionalProperties"] == false):
			c.addChange(path+"."+name, "was removed")
		case stillExists && c.isOutput && wasRequired[name] && !isRequired[name]:
			c.addChange(path+"."+name, "may now be missing")
		case stillExists:
			c.compareAnnotations(path+"."+name, before, after)
			c.compare(path+"."+name, before, after)
		}
	}
	for name := range current.iterateProperties() {
		_, existedBefore := old.getProperty(name)
		switch {
		case !c.isOutput && isRequired[name] && !wasRequired[name]:
			c.addChange(path+"."+name, "is now required")
		case c.isOutput && !existedBefore && old.keywords["additionalProperties"] == false:
			c.addChange(path+"."+name, "is new, and the earlier schema allows no more fields")
		}
	}
}

// resolveTypes returns the JSON types that s allows, or nil if it is unconstrained or ambiguous.
func (s schema) resolveTypes() []string {
	s, nullable := s.unwrap()
	types := s.getDeclaredTypes()
	if types == nil {
		for _, branch := range slices.Concat(s.getArray("anyOf"), s.getArray("oneOf")) {
			branch, _ := s.newChild(branch).unwrap()
			if branch.getDeclaredTypes() == nil {
				return nil
			}
			types = append(types, branch.getDeclaredTypes()...)
		}
	}
	if nullable && types != nil {
		types = append(types, "null")
	}
	return types
}

func formatTypes(types []string) string {
	if types == nil {
		return "of any type"
	}
	return strings.Join(types, " or ")
}

func (s schema) formatKeyword(keyword string) string {
	if value, isSet := s.keywords[keyword]; isSet {
		return keyword + " " + truncateText(string(protocol.MustMarshal(value)))
	}
	return "no " + keyword
}
