package server

import "github.com/oriel/oriel/pkg/internal/contract/declaration"

// Declaration describes the app as data.
func (s *Server) Declaration() *declaration.App {
	app := s.describeBasics()
	for i, tool := range s.tools.entries {
		app.Tools[i].Input = tool.InputSchema()
		if tool.Output != nil {
			app.Tools[i].Output = tool.Output.Public()
			app.Tools[i].ViewOnly = tool.Output.ViewOnly()
		}
	}
	s.describeFileUsage(app)
	app.UsesTable = s.usesTable
	app.ReportsViewErrors = s.options.ReportsViewErrors
	if introspection := app.Access.Introspection; introspection != nil {
		app.OtherHandlers = append(app.OtherHandlers, introspection.Handler())
	}
	for _, resource := range s.resources.entries {
		app.OtherHandlers = append(app.OtherHandlers, resource.Definition)
	}
	for _, template := range s.templates.entries {
		app.OtherHandlers = append(app.OtherHandlers, template.Definition)
	}
	for _, prompt := range s.prompts.entries {
		app.OtherHandlers = append(app.OtherHandlers, prompt.Definition)
	}
	for _, route := range s.routes.entries {
		app.OtherHandlers = append(app.OtherHandlers, route.Definition())
	}
	for _, service := range s.connections.entries {
		app.Connections = append(app.Connections, declaration.Connection{Name: service.Name, CallbackPath: service.CallbackPath()})
	}
	for _, view := range s.views.entries {
		entry := view.View
		entry.Meta = view.meta()
		if view.Layout != nil {
			entry.Script = s.compileLayout(view)
		}
		app.Views = append(app.Views, entry)
	}
	for _, file := range s.files.entries {
		entry := file.File
		entry.LoadedAtStartup = file.isLoaded.Load()
		app.Files = append(app.Files, entry)
	}
	app.HasTracing = s.isInstrumented
	if s.tracer != nil {
		s.tracer.Declare(app)
	}
	return app
}

// describeBasics returns the declaration without schemas, views or files, which start-up does not need.
func (s *Server) describeBasics() *declaration.App {
	app := &declaration.App{Name: s.options.Name, Title: s.options.Title, Version: s.options.Version, Access: s.options.Access}
	for _, tool := range s.tools.entries {
		entry := declaration.Tool{
			Name: tool.Name, Description: tool.Description, Egress: tool.Egress, Secrets: tool.Secrets, Scopes: tool.Scopes,
			LongRunning: tool.LongRunning, Live: tool.Live, Asks: tool.Asks, Connections: tool.Connections,
		}
		if tool.View != nil {
			entry.View = tool.View.Name
		}
		app.Tools = append(app.Tools, entry)
	}
	for _, resource := range s.resources.entries {
		app.OtherScopes = append(app.OtherScopes, resource.Scopes...)
	}
	for _, template := range s.templates.entries {
		app.OtherScopes = append(app.OtherScopes, template.Scopes...)
	}
	for _, route := range s.routes.entries {
		app.Routes = append(app.Routes, route.Route)
		app.OtherScopes = append(app.OtherScopes, route.Scopes...)
	}
	for _, prompt := range s.prompts.entries {
		app.OtherScopes = append(app.OtherScopes, prompt.Scopes...)
	}
	return app
}
