package oriel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/server"
)

// View is the page that a host shows for a tool's result. Tools share a view
// by giving the same value.
type View struct {
	// Name is the directory under views/. With HTML, Render or Layout it only names the
	// view, and defaults to the tool's name.
	Name string
	// HTML is the whole document, in place of a directory.
	HTML string
	// Render generates the document when a host reads it, in place of a directory.
	Render func(context.Context) (string, error)
	// Layout is the components of a view that orielui.NewView returned, in place of a directory.
	Layout Layout

	// Description tells the model what the view shows.
	Description string
	// CSP lists the external origins that the view uses. Hosts block all others.
	CSP CSP
	// Permissions are the browser features that the view requests.
	Permissions []Permission
	// Domain gives the view a stable origin, such as "https://weather.example.com".
	// ChatGPT's directory requires one. Claude is sent its own form instead.
	Domain string
	// Border is whether the host should draw a border around the view.
	Border Border
	// DisplayModes are the modes that the view supports besides inline.
	DisplayModes []DisplayMode
	// PreferredDisplayMode is the one of DisplayModes in which the view should open. By default it opens inline.
	PreferredDisplayMode DisplayMode
	// SyncState stores a signed-in user's view state on the server, for all their devices.
	SyncState bool
}

// Layout is a view's components. Only package orielui implements it.
type Layout any

// CSP lists origins such as "https://api.example.com" or "https://*.example.com".
// Connect, Resource and Frame also accept the schemes "blob:" and "data:".
type CSP struct {
	// Connect is for fetch and WebSocket.
	Connect []string
	// Resource is for scripts, styles, images, fonts and media.
	Resource []string
	// Frame is for nested frames.
	Frame []string
	// BaseURI is for the base element.
	BaseURI []string
	// Links are where the view sends the user. ChatGPT opens these without a warning.
	Links []string
}

// Permission is a browser feature that a host must grant.
type Permission string

// These are the features that a view can request in View.Permissions.
const (
	Camera         Permission = "camera"
	Microphone     Permission = "microphone"
	Geolocation    Permission = "geolocation"
	ClipboardWrite Permission = "clipboardWrite"
)

// Border is a view's border preference. By default the host decides.
type Border int

// Bordered requests a border from the host, and Borderless requests none.
const (
	Bordered Border = iota + 1
	Borderless
)

// DisplayMode is a way for a host to show a view.
type DisplayMode string

// The modes besides inline.
const (
	Fullscreen       DisplayMode = "fullscreen"
	PictureInPicture DisplayMode = "pip"
)

// registerView adds a tool's view to the app, unless another tool has. It returns nil for no view.
func registerView(s *server.Server, v View, tool string) (*server.View, error) {
	if reflect.ValueOf(v).IsZero() {
		return nil, nil
	}
	if err := v.validate(); err != nil {
		return nil, err
	}
	layout, isLayout := v.Layout.(server.Layout)
	if v.Layout != nil && !isLayout {
		return nil, fmt.Errorf("View.Layout is a %T; get the whole View from orielui.NewView", v.Layout)
	}
	entry := &server.View{
		Name: cmp.Or(v.Name, tool), Source: declaration.ViewDirectory, HTML: v.HTML, SyncState: v.SyncState,
		Description: v.Description, Hints: v.buildMeta(), Render: v.Render, Layout: layout,
	}
	switch {
	case v.HTML != "":
		entry.Source = declaration.ViewHTML
	case v.Render != nil:
		entry.Source = declaration.ViewFunc
	case v.Layout != nil:
		entry.Source = declaration.ViewLayout
	}
	if v.DisplayModes != nil {
		entry.DisplayModes = v.listModes()
	}

	existing := s.View(entry.Name)
	if existing == nil {
		return entry, s.AddView(entry)
	}
	if v.Layout != nil {
		return nil, fmt.Errorf("another tool has a view named %q, and an orielui view belongs to one tool; omit View.Name", entry.Name)
	}
	if !reflect.DeepEqual(existing.View, entry.View) || !reflect.DeepEqual(existing.Hints, entry.Hints) ||
		reflect.ValueOf(existing.Render).Pointer() != reflect.ValueOf(v.Render).Pointer() {
		return nil, fmt.Errorf("View %q differs from another tool's view of that name; give both tools one oriel.View value, or rename one", entry.Name)
	}
	return existing, nil
}

func (v View) validate() error {
	switch {
	case v.HTML != "" && v.Render != nil:
		return errors.New("View has both HTML and Render; keep one")
	case v.Layout != nil && (v.HTML != "" || v.Render != nil):
		return errors.New("View has both a Layout and HTML or Render; keep one")
	case v.Name == "" && v.HTML == "" && v.Render == nil && v.Layout == nil:
		return errors.New("View has no content; use orielui.NewView, set its Name to a directory under views/, or set HTML or Render")
	case slices.ContainsFunc(v.Permissions, func(p Permission) bool {
		return !slices.Contains([]Permission{Camera, Microphone, Geolocation, ClipboardWrite}, p)
	}):
		return fmt.Errorf("View.Permissions is %q; use oriel.Camera, Microphone, Geolocation or ClipboardWrite", v.Permissions)
	case slices.ContainsFunc(v.DisplayModes, func(m DisplayMode) bool { return m != Fullscreen && m != PictureInPicture }):
		return fmt.Errorf("View.DisplayModes is %q; use oriel.Fullscreen or oriel.PictureInPicture", v.DisplayModes)
	case v.PreferredDisplayMode != "" && !slices.Contains(v.DisplayModes, v.PreferredDisplayMode):
		return fmt.Errorf("View.PreferredDisplayMode is %q, which is not in View.DisplayModes; add it there, or omit it to open inline", v.PreferredDisplayMode)
	}
	return errors.Join(
		checkName("View.Name", cmp.Or(v.Name, "view")),
		checkOrigins("View.Domain", strings.Fields(v.Domain)),
		checkOrigins("View.CSP.Connect", omitLocalSchemes(v.CSP.Connect)),
		checkOrigins("View.CSP.Resource", omitLocalSchemes(v.CSP.Resource)),
		checkOrigins("View.CSP.Frame", omitLocalSchemes(v.CSP.Frame)),
		checkOrigins("View.CSP.BaseURI", v.CSP.BaseURI),
		checkOrigins("View.CSP.Links", v.CSP.Links),
	)
}

func omitLocalSchemes(sources []string) []string {
	return slices.DeleteFunc(slices.Clone(sources), func(source string) bool { return source == "blob:" || source == "data:" })
}

func (v View) listModes() []string {
	modes := []string{"inline"}
	for _, mode := range v.DisplayModes {
		modes = append(modes, string(mode))
	}
	return modes
}

// buildOpenAIModes returns the display modes for ChatGPT, which has no picture-in-picture,
// and defaults to full screen if that is available.
func (v View) buildOpenAIModes() map[string]any {
	preferredMode := "inline"
	if v.PreferredDisplayMode == Fullscreen {
		preferredMode = string(Fullscreen)
	}
	availableModes := slices.DeleteFunc(v.listModes(), func(mode string) bool { return mode == string(PictureInPicture) })
	return map[string]any{"availableDisplayModes": availableModes, "preferredDisplayMode": preferredMode}
}

// buildMeta returns the resource's _meta, with the MCP Apps keys and ChatGPT's.
// The first two CSP lists appear even when empty: ChatGPT flags a view without them.
func (v View) buildMeta() map[string]any {
	csp := map[string]any{"connectDomains": v.CSP.Connect, "resourceDomains": v.CSP.Resource}
	openAICSP := map[string]any{"connect_domains": v.CSP.Connect, "resource_domains": v.CSP.Resource}
	ui := map[string]any{"csp": csp}
	meta := map[string]any{"ui": ui, "openai/widgetCSP": openAICSP}
	if len(v.CSP.Frame) > 0 {
		csp["frameDomains"] = v.CSP.Frame
		openAICSP["frame_domains"] = v.CSP.Frame
	}
	if len(v.CSP.BaseURI) > 0 {
		csp["baseUriDomains"] = v.CSP.BaseURI
	}
	if len(v.CSP.Links) > 0 {
		openAICSP["redirect_domains"] = v.CSP.Links
	}
	if len(v.Permissions) > 0 {
		permissions := map[Permission]struct{}{}
		for _, permission := range v.Permissions {
			permissions[permission] = struct{}{}
		}
		ui["permissions"] = permissions
	}
	if v.Domain != "" {
		ui["domain"] = v.Domain
		meta["openai/widgetDomain"] = v.Domain
	}
	if v.Border != 0 {
		ui["prefersBorder"] = v.Border == Bordered
		meta["openai/widgetPrefersBorder"] = v.Border == Bordered
	}
	if v.DisplayModes != nil {
		ui["availableDisplayModes"] = v.listModes()
		meta["openai/ui"] = v.buildOpenAIModes()
	}
	if v.PreferredDisplayMode != "" {
		ui["preferredDisplayMode"] = v.PreferredDisplayMode
	}
	if v.Description != "" {
		meta["openai/widgetDescription"] = v.Description
	}
	return meta
}
