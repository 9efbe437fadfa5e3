package oriel

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/server/schema"
)

const (
	readSettingsTool   = "settings_read"
	updateSettingsTool = "settings_update"
	// A user's settings are one item of this collection. Both names are part of the stored format.
	settingsCollection = "oriel.settings"
	settingsKey        = "values"
)

// settingValues maps the JSON name of a setting to its value.
type settingValues = map[string]jsontext.Value

// SettingsGroup is a titled section of the settings page.
type SettingsGroup struct {
	// Title is the section's heading. Required.
	Title string
	// Fields are the JSON names of the section's settings.
	Fields []string
}

// Settings reads each user's settings.
type Settings[T any] struct {
	// decode stores the settings of the user in ctx in a *T.
	decode func(ctx context.Context, settings any) error
}

type settingsStore struct {
	valueType reflect.Type
	input     *schema.Input
	// overrides contains only the values that the user set, so that a changed default applies to the others.
	overrides *Items[settingValues]
}

type settingsPage struct {
	Schema jsontext.Value    `json:"schema"`
	Values settingValues     `json:"values"`
	Layout []settingsSection `json:"layout,omitempty"`
}

type settingsSection struct {
	Kind  string         `json:"kind"`
	Title string         `json:"title"`
	Items []settingsItem `json:"items"`
}

type settingsItem struct {
	Kind     string `json:"kind"`
	Property string `json:"property"`
}

type settingsUpdate struct {
	Set settingValues `json:"set"`
}

type updatedSettings struct {
	Values settingValues `json:"values"`
}

// AddSettings adds per-user settings, which the app stores and ChatGPT shows with its own controls.
// In any host, a view can call the tools settings_read and settings_update.
//
// T is a struct of strings, numbers and booleans, tagged as for [App.AddTool]. Each field needs a default.
func (a *App) AddSettings[T any](groups ...SettingsGroup) *Settings[T] {
	return &Settings[T]{a.addSettings((*T)(nil), groups)}
}

func (a *App) addSettings(nilSettings any, groups []SettingsGroup) (decode func(context.Context, any) error) {
	const subject = "settings"
	valueType := getTargetType(nilSettings)
	input, err := server.Of(a).Schemas().Input(valueType)
	must(subject, err)
	form, err := newSettingsSchema(input.Schema)
	must(subject, err)
	layout, err := newSettingsLayout(groups, form)
	must(subject, err)
	capability := protocol.Object{
		{Name: "readTool", Value: protocol.Quote(readSettingsTool)},
		{Name: "updateTool", Value: protocol.Quote(updateSettingsTool)},
	}
	must(subject, server.Of(a).AddExtension("openai/settings", capability.Encode()))
	settings := &settingsStore{valueType: valueType, input: input, overrides: a.AddCollection[settingValues](Collection{Name: settingsCollection})}

	a.AddTool(Tool{
		Name: readSettingsTool, Title: "Read settings", Description: "Returns the user's settings and their schema.",
		ReadOnly: true, Visibility: AppOnly, MaxResultBytes: protocol.MaxResponseBytes,
	}, func(ctx context.Context, _ struct{}) (settingsPage, error) {
		values, err := settings.readValues(ctx)
		return settingsPage{Schema: protocol.MustMarshal(form), Values: values, Layout: layout}, err
	})

	changes := form.CloneSchemas()
	changes.MinProperties = new(1)
	changes.AdditionalProperties = &schema.Schema{Not: &schema.Schema{}}
	updateSchema := &schema.Schema{Type: "object", Properties: map[string]*schema.Schema{"set": changes}, Required: []string{"set"}}
	a.AddTool(Tool{
		Name: updateSettingsTool, Title: "Update settings", Description: "Changes some of the user's settings.",
		Idempotent: true, Visibility: AppOnly, InputSchema: string(protocol.MustMarshal(updateSchema)),
	}, settings.update)
	return settings.decode
}

// Get returns the settings of the user in ctx. An anonymous caller gets the defaults.
func (s *Settings[T]) Get(ctx context.Context) (settings T, err error) {
	err = s.decode(ctx, &settings)
	return settings, err
}

func (s *settingsStore) decode(ctx context.Context, settings any) error {
	values, err := s.readValues(ctx)
	if err != nil {
		return err
	}
	return s.input.Decode(protocol.MustMarshal(values), settings)
}

func (s *settingsStore) readValues(ctx context.Context) (settingValues, error) {
	if call := server.CallFromContext(ctx); call != nil && call.User == nil && call.Server.Options().Access.Anonymous {
		return s.applyDefaults(nil), nil
	}
	overrides, err := s.overrides.Get(ctx, settingsKey)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return nil, err
	}
	return s.applyDefaults(overrides), nil
}

func (s *settingsStore) update(ctx context.Context, update settingsUpdate) (updatedSettings, error) {
	if err := s.validate(update.Set); err != nil {
		return updatedSettings{}, fmt.Errorf("set: %v", err) //nolint:errorlint // the caller must get the text
	}
	overrides, err := s.overrides.Update(ctx, settingsKey, func(stored *settingValues) error {
		if *stored == nil {
			*stored = settingValues{}
		}
		maps.Copy(*stored, update.Set)
		return nil
	})
	return updatedSettings{s.applyDefaults(overrides)}, err
}

func (s *settingsStore) validate(values settingValues) error {
	return s.input.Decode(protocol.MustMarshal(values), reflect.New(s.valueType).Interface())
}

// applyDefaults returns a value for every setting. It ignores an override that its field no longer accepts.
func (s *settingsStore) applyDefaults(overrides settingValues) settingValues {
	values := settingValues{}
	for name, property := range s.input.Schema.Properties {
		values[name] = property.Default
		if value, isSet := overrides[name]; isSet && s.validate(settingValues{name: value}) == nil {
			values[name] = value
		}
	}
	return values
}

// newSettingsSchema converts the schema of a settings struct to one with only the keywords that ChatGPT displays.
func newSettingsSchema(input *schema.Schema) (*schema.Schema, error) {
	if len(input.Properties) == 0 {
		return nil, errors.New("the type has no fields; use a struct with a field for each setting")
	}
	form := &schema.Schema{Type: "object", Properties: map[string]*schema.Schema{}, PropertyOrder: input.PropertyOrder}
	for name, property := range input.Properties {
		if !slices.Contains([]string{"string", "number", "integer", "boolean"}, property.Type) || property.Enum != nil && property.Type != "string" {
			return nil, fmt.Errorf("hosts cannot show the field %s; use a string, an enum of strings, a number or a boolean", name)
		}
		if property.Default == nil {
			return nil, fmt.Errorf("the field %s has no value for a new user; add a default tag", name)
		}
		form.Properties[name] = &schema.Schema{
			Type: property.Type, Title: cmp.Or(property.Title, name), Description: property.Description, Enum: property.Enum, Pattern: property.Pattern,
			Minimum: property.Minimum, Maximum: property.Maximum, MinLength: property.MinLength, MaxLength: property.MaxLength,
		}
	}
	return form, nil
}

func newSettingsLayout(groups []SettingsGroup, form *schema.Schema) (layout []settingsSection, err error) {
	for _, group := range groups {
		if group.Title == "" {
			return nil, errors.New("a SettingsGroup has no Title; set one")
		}
		section := settingsSection{Kind: "group", Title: group.Title}
		for _, name := range group.Fields {
			if form.Properties[name] == nil {
				return nil, fmt.Errorf("the group %q has the field %q; use one of the JSON names %q", group.Title, name, form.PropertyOrder)
			}
			section.Items = append(section.Items, settingsItem{Kind: "property", Property: name})
		}
		layout = append(layout, section)
	}
	return layout, nil
}
