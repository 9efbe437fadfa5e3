package check

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/oriel/oriel/pkg/internal/mcpclient"
)

// checkChanges reports changes that break a host that has cached the previous lists and views.
func (c *checker) checkChanges(ctx context.Context) {
	old := c.Against
	current := c.report.Catalog
	c.checkToolChanges(ctx)
	if current.Prompts != nil {
		c.checkPromptChanges(old.Prompts, current.Prompts)
	}
	if current.Resources != nil {
		c.checkResourceChanges(ctx, old.Resources, current.Resources)
	}
	if current.Templates != nil {
		c.checkTemplateChanges(old.Templates, current.Templates)
	}
	if old.Prompts == nil && len(current.Prompts) > 0 || old.Resources == nil && len(current.Resources)+len(current.Templates) > 0 {
		c.addSkipped("", "Prompts and resources were not compared, because --against has only tools; --save writes them all.")
	}
}

func (c *checker) checkToolChanges(ctx context.Context) {
	for _, old := range c.Against.Tools {
		if uri := old.ViewURI(); uri != "" && !c.RetainsOldViews {
			if _, err := c.clients[0].Read(ctx, uri); err != nil {
				c.addFinding(removedView, old.Name, "Its earlier view, %s, can no longer be read: %s.", uri, truncateText(err.Error()))
			}
		}
		tool, found := mcpclient.FindTool(c.tools, old.Name)
		if !found {
			c.addFinding(removedTool, old.Name, "The tool was removed.")
			continue
		}
		for _, caller := range []string{"model", "app"} {
			if old.VisibleTo(caller) && !tool.VisibleTo(caller) {
				c.addFinding(removedTool, old.Name, "Its visibility no longer includes %q.", caller)
			}
		}
		if old.IsReadOnly() && !tool.IsReadOnly() {
			c.addFinding(removedReadOnly, old.Name, "The tool is no longer read-only.")
		}
		if addedScopes := slices.DeleteFunc(getScopes(tool), func(scope string) bool { return slices.Contains(getScopes(old), scope) }); len(addedScopes) > 0 {
			c.addFinding(newScopes, old.Name, "The tool now needs %s.", formatList(addedScopes))
		}
		c.checkDescription(old.Name, "The tool", old.Description, tool.Description)
		input := compareSchemas(parseSchema(old.InputSchema), parseSchema(tool.InputSchema), false)
		for _, change := range input.changes {
			c.addFinding(stricterInput, old.Name, "%s.", change)
		}
		for _, change := range input.defaultChanges {
			c.addFinding(changedDefault, old.Name, "%s.", change)
		}
		for _, change := range input.descriptionChanges {
			c.addFinding(changedDescription, old.Name, "%s.", change)
		}
		if old.OutputSchema != nil && tool.OutputSchema == nil {
			c.addFinding(looserOutput, old.Name, "The tool no longer has an outputSchema.")
		} else if old.OutputSchema != nil {
			for _, change := range compareSchemas(parseSchema(old.OutputSchema), parseSchema(tool.OutputSchema), true).changes {
				c.addFinding(looserOutput, old.Name, "%s.", change)
			}
		}
	}
}

func (c *checker) checkPromptChanges(oldPrompts, prompts []prompt) {
	for _, old := range oldPrompts {
		subject := "The prompt " + old.Name
		index := slices.IndexFunc(prompts, func(p prompt) bool { return p.Name == old.Name })
		if index < 0 {
			c.addFinding(changedPrompt, "", "%s was removed.", subject)
			continue
		}
		current := prompts[index]
		c.checkDescription("", subject, old.Description, current.Description)
		wasRequired := map[string]bool{}
		for _, oldArgument := range old.Arguments {
			wasRequired[oldArgument.Name] = oldArgument.Required
			index := slices.IndexFunc(current.Arguments, func(a promptArgument) bool { return a.Name == oldArgument.Name })
			if index < 0 {
				c.addFinding(changedPrompt, "", "%s no longer has the argument %s.", subject, oldArgument.Name)
			} else {
				c.checkDescription("", subject+"'s argument "+oldArgument.Name, oldArgument.Description, current.Arguments[index].Description)
			}
		}
		for _, argument := range current.Arguments {
			if argument.Required && !wasRequired[argument.Name] {
				c.addFinding(changedPrompt, "", "%s now requires the argument %s.", subject, argument.Name)
			}
		}
	}
}

func (c *checker) checkResourceChanges(ctx context.Context, oldResources, resources []resource) {
	resourcesByURI := map[string]resource{}
	for _, current := range resources {
		resourcesByURI[current.URI] = current
	}
	for _, old := range oldResources {
		if strings.HasPrefix(old.URI, "ui://") { // checkToolChanges covers views
			continue
		}
		if current, isListed := resourcesByURI[old.URI]; isListed {
			c.compareResources("The resource "+old.URI, old, current)
		} else if _, err := c.clients[0].Read(ctx, old.URI); err != nil { // a template may now serve it
			c.addFinding(changedResource, "", "The resource %s was removed.", old.URI)
		}
	}
}

func (c *checker) checkTemplateChanges(oldTemplates, templates []resource) {
	for _, old := range oldTemplates {
		subject := "The resource template " + old.URITemplate
		index := slices.IndexFunc(templates, func(current resource) bool { return coversTemplate(current.URITemplate, old.URITemplate) })
		if index < 0 {
			c.addFinding(changedResource, "", "%s was removed, and no other matches its URIs.", subject)
		} else {
			c.compareResources(subject, old, templates[index])
		}
	}
}

var (
	queryExpression = regexp.MustCompile(`\{[?&]([^}]*)\}`)
	// pathExpression matches an expression whose variable's name is not part of the URI.
	pathExpression = regexp.MustCompile(`\{([+#./]?)[\w.%]+(\*?)\}`)
)

// coversTemplate reports whether current differs from old only in the names of its path variables,
// or by more query parameters.
func coversTemplate(current, old string) bool {
	parse := func(template string) (path string, parameters []string) {
		for _, match := range queryExpression.FindAllStringSubmatch(template, -1) {
			parameters = append(parameters, strings.Split(match[1], ",")...)
		}
		return pathExpression.ReplaceAllString(queryExpression.ReplaceAllString(template, ""), "{$1$2}"), parameters
	}
	oldPath, oldParameters := parse(old)
	path, parameters := parse(current)
	return path == oldPath && !slices.ContainsFunc(oldParameters, func(name string) bool { return !slices.Contains(parameters, name) })
}

func (c *checker) compareResources(subject string, old, current resource) {
	if old.MIMEType != "" && old.MIMEType != current.MIMEType {
		c.addFinding(changedResource, "", "%s was of type %q, and is now %q.", subject, old.MIMEType, current.MIMEType)
	}
	c.checkDescription("", subject, old.Description, current.Description)
}

func (c *checker) checkDescription(tool, subject, old, current string) {
	if old != current {
		c.addFinding(changedDescription, tool, "%s had the description %q, and now has %q.", subject, truncateText(old), truncateText(current))
	}
}
