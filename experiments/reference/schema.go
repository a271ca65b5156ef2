package reference

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"dualnet/experiments/config"
	"dualnet/topology/catalog"
	"dualnet/topology/setting"
	"dualnet/traffic/workload"
)

type schema = jsonschema.Schema

// Schema returns a JSON Schema of configs, in draft 7, which editors know best. It checks keys,
// types and ranges; whether settings go together is for the program to say.
func Schema(topologies catalog.Catalog) *jsonschema.Schema {
	root, traffic, network := object(), object(), object()
	root.Definitions = map[string]*schema{"network": network, "traffic": traffic, "range": rangeSchema()}
	var shared setting.Fields
	for _, group := range config.Groups(topologies) {
		switch group.Scope {
		case config.TopLevel:
			addFields(root, group.Fields)
		case config.Traffic:
			addFields(traffic, group.Fields)
		case config.AnyNetwork:
			addFields(network, group.Fields)
			shared = append(shared, group.Fields...)
		case config.OneTopology:
			addFields(network, group.Fields)
			network.AllOf = append(network.AllOf, onlyFor(group, shared))
		}
	}
	for _, f := range config.Shared(config.Groups(topologies)) {
		if addFields(root, setting.Fields{f}); f.Key == "engine" {
			f.Key = config.RunEngine
			addFields(root, setting.Fields{f})
		}
	}
	for key, group := range network.Properties {
		if group.Type == "object" { // it may also be swept as a whole
			root.Definitions[key], network.Properties[key] = group, anyOf(ref(key), listOf(ref(key)))
		}
	}
	network.Required = []string{"topology"}
	root.Schema, root.Title, root.Required = "http://json-schema.org/draft-07/schema#", "dualnet config", []string{"networks"}
	addProperty(root, "networks", entries("network", "The networks to compare."))
	addProperty(root, "traffic", entries("traffic", "Who sends to whom, and when. A list of entries is a sweep."))
	return root
}

func object() *schema {
	return &schema{Type: "object", Properties: map[string]*schema{}, AdditionalProperties: &schema{Not: &schema{}}}
}

func ref(name string) *schema     { return &schema{Ref: "#/definitions/" + name} }
func listOf(item *schema) *schema { return &schema{Type: "array", Items: item} }
func anyOf(all ...*schema) *schema {
	return &schema{AnyOf: all}
}

// entries is one entry or a list of them, each of which may be a line of text.
func entries(definition, description string) *schema {
	entry := func() *schema { return anyOf(ref(definition), &schema{Type: "string"}) }
	s := anyOf(entry(), listOf(entry()))
	s.Description = description
	return s
}

func rangeSchema() *schema {
	s := object()
	for _, key := range []string{"from", "to", "step"} {
		addProperty(s, key, &schema{Type: "number"})
	}
	s.Required = []string{"from", "to"}
	return s
}

// onlyFor narrows an entry of one topology to that topology's keys and the shared ones.
func onlyFor(group config.Group, shared setting.Fields) *schema {
	then := object()
	addFields(then, group.Fields)
	for _, f := range shared {
		for _, key := range []string{f.Key, strings.Split(f.Key, ".")[0]} {
			if then.Properties[key] == nil {
				addProperty(then, key, &schema{})
			}
		}
	}
	for _, f := range group.Fields {
		if f.Required {
			then.Required = append(then.Required, f.Key)
		}
	}
	named := &schema{Required: []string{"topology"}, Properties: map[string]*schema{"topology": {Enum: []any{group.Title}}}}
	return &schema{If: named, Then: then}
}

// addFields adds each key both dotted and inside its group.
func addFields(parent *schema, fields setting.Fields) {
	for _, f := range fields {
		addProperty(parent, f.Key, swept(f))
		if group, rest, dotted := strings.Cut(f.Key, "."); dotted {
			if parent.Properties[group] == nil {
				addProperty(parent, group, object())
			}
			f.Key = rest
			addFields(parent.Properties[group], setting.Fields{f})
		}
	}
}

// addProperty adds a key or, if several settings have it, one more form that it may take.
func addProperty(parent *schema, key string, s *schema) {
	earlier := parent.Properties[key]
	if earlier == nil {
		parent.Properties[key], parent.PropertyOrder = s, append(parent.PropertyOrder, key)
		return
	}
	for _, form := range s.AnyOf {
		if !slices.ContainsFunc(earlier.AnyOf, func(other *schema) bool { return reflect.DeepEqual(other, form) }) {
			earlier.AnyOf = append(earlier.AnyOf, form)
		}
	}
}

// swept is a field's value, or a sweep of them.
func swept(f setting.Field) *schema {
	s := anyOf(forms(f)...)
	if f.Key != "name" {
		item := anyOf(forms(f)...)
		if f.List {
			item.AnyOf = append(item.AnyOf, listOf(anyOf(forms(f)...)))
		}
		s.AnyOf = append(s.AnyOf, listOf(item))
	}
	if s.Description = f.Help; f.Default != "" || f.Derived != "" {
		s.Description += " Default: " + cmp.Or(f.Default, f.Derived) + "."
	}
	return s
}

// forms returns the ways to write one value of a field, or a range of them.
func forms(f setting.Field) []*schema {
	all := []*schema{{Type: string(f.Kind), Minimum: bound(f.Min), Maximum: bound(f.Max)}}
	if f.Choices = choicesOf(f); f.Key == patternKey {
		name := "(" + strings.Join(f.Choices, "|") + ")"
		all = append(all, &schema{Type: "string", Pattern: "^" + name + `( *\+ *` + name + ")+$"})
	}
	switch {
	case f.Choices != nil:
		for _, choice := range f.Choices {
			all[0].Enum = append(all[0].Enum, choice)
		}
	case f.Kind == setting.Text:
		all[0] = &schema{Types: []string{"string", "number"}}
	case f.Kind != setting.Boolean:
		all = append(all, ref("range"))
	}
	if f.Derived != "" {
		all = append(all, &schema{Enum: []any{"auto"}})
	}
	return all
}

const patternKey = "pattern"

// choicesOf returns the names that a field may hold. Those of patterns may also be joined, so their field lists none.
func choicesOf(f setting.Field) []string {
	if f.Key == patternKey {
		return workload.Patterns()
	}
	return f.Choices
}

func bound(text string) *float64 {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return nil
	}
	return &x
}
