package check

import (
	"regexp"
	"slices"
	"strings"

	"github.com/oriel/oriel/pkg/internal/mcpclient"
)

// maxToolCount is the limit of one chat request in VS Code.
const maxToolCount = 128

var (
	toolNamePattern     = regexp.MustCompile(`^[\w-]+$`)
	propertyNamePattern = regexp.MustCompile(`^[\w.-]{1,64}$`)
	// viewKeywords matches words by which an English description mentions a view.
	viewKeywords = regexp.MustCompile(`(?i)\b(show|display|render|draw|present|open|plot|visuali|interactive|view|widget|ui\b|` +
		`dashboard|chart|graph|map\b|heatmap|picker|form\b|card|table\b|panel|editor|player)`)
)

func (c *checker) checkTools() {
	modelTools := slices.DeleteFunc(slices.Clone(c.tools), func(tool mcpclient.Tool) bool { return !tool.VisibleTo("model") })
	if len(modelTools) > maxToolCount {
		c.addFinding(tooManyTools, "", "The model has %d tools.", len(modelTools))
	}
	usedNames := map[string]bool{}
	for _, tool := range c.tools {
		switch name := tool.Name; {
		case !toolNamePattern.MatchString(name):
			c.addFinding(badName, name, "The name %q has characters that hosts reject.", name)
		case usedNames[name]:
			c.addFinding(badName, name, "Two tools have this name.")
		case len(name) > 64:
			c.addFinding(longName, name, "The name has %d characters.", len(name))
		case strings.ContainsAny(name[:1], "0123456789-"):
			c.addFinding(badNameStart, name, "The name starts with %q.", name[:1])
		}
		usedNames[tool.Name] = true

		if strings.TrimSpace(tool.Description) == "" {
			c.addFinding(noDescription, tool.Name, "The tool has no description.")
		} else if tool.ViewURI() != "" && tool.VisibleTo("model") && !viewKeywords.MatchString(tool.Description) {
			c.addFinding(unmentionedView, tool.Name, "The tool has a view, and its description does not seem to say so.")
		}
		if tool.Meta.UI.CSP != nil {
			c.addFinding(misplacedCSP, tool.Name, "The tool has _meta.ui.csp, which hosts ignore on a tool.")
		}
		c.checkAnnotations(tool)
		c.checkSchemas(tool)
	}
}

func (c *checker) checkAnnotations(tool mcpclient.Tool) {
	hints := tool.Annotations
	if hints.Title == "" && tool.Title != "" {
		c.addFinding(noTitle, tool.Name, "The tool has a title, but not in its annotations.")
	} else if hints.Title == "" {
		c.addFinding(noTitle, tool.Name, "The tool has no title.")
	}
	var missing []string
	for name, hint := range map[string]*bool{"readOnlyHint": hints.ReadOnly, "destructiveHint": hints.Destructive, "openWorldHint": hints.OpenWorld} {
		if hint == nil {
			missing = append(missing, name)
		}
	}
	slices.Sort(missing)
	if !tool.IsReadOnly() && hints.Destructive == nil {
		c.addFinding(noSafetyHint, tool.Name, "The tool sets neither readOnlyHint to true nor destructiveHint.")
	}
	if missing != nil {
		c.addFinding(missingHints, tool.Name, "The annotations are missing %s.", formatList(missing))
	}
}

func (c *checker) checkSchemas(tool mcpclient.Tool) {
	input := parseSchema(tool.InputSchema)
	if input.keywords["type"] != "object" {
		c.addFinding(badSchema, tool.Name, "inputSchema does not describe an object.")
		return
	}
	if input.keywords["properties"] == nil {
		c.addFinding(noProperties, tool.Name, "inputSchema has no properties.")
	}
	for _, keyword := range append([]string{"enum", "const", "not"}, combinators...) {
		if input.keywords[keyword] != nil {
			c.addFinding(rootUnion, tool.Name, "inputSchema has %s at its root.", keyword)
		}
	}
	for name := range input.iterateProperties() {
		if !propertyNamePattern.MatchString(name) {
			c.addFinding(badProperty, tool.Name, "An argument is named %q.", name)
		}
	}
	input.walk("inputSchema", func(path string, s schema) {
		c.checkPortability(tool.Name, path, s)
		c.checkSubschema(tool.Name, path, s)
	})

	if tool.OutputSchema == nil {
		return
	}
	output := parseSchema(tool.OutputSchema)
	if output.keywords["type"] != "object" && !c.clients[0].IsModern() {
		c.addFinding(badSchema, tool.Name, "outputSchema does not describe an object, which the 2025 revisions require.")
	}
	if dialect, isSet := output.keywords["$schema"].(string); isSet && !strings.Contains(dialect, "/2020-12/") {
		c.addFinding(oldDialect, tool.Name, "outputSchema declares %s.", truncateText(dialect))
	}
	output.walk("outputSchema", func(path string, s schema) { c.checkSubschema(tool.Name, path, s) })
}

func (c *checker) checkSubschema(tool, path string, s schema) {
	for name, property := range s.iterateProperties() {
		if property.keywords == nil {
			c.addFinding(booleanSchema, tool, "The schema of %s.%s is not an object.", path, name)
		}
	}
	if ref, isRef := s.keywords["$ref"].(string); isRef && s.resolveRef(ref).keywords == nil && !mayBeAnchor(ref) {
		c.addFinding(danglingRef, tool, "%s refers to %q, which is not in the schema.", path, ref)
	}
}
