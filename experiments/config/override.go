package config

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"dualnet/topology/setting"
)

// override applies one KEY=VALUE of --set. The value is YAML, and null removes the key.
func (doc *document) override(word string) error {
	r := &reader{file: "--set " + word}
	at := place{file: r.file}
	key, text, _ := strings.Cut(word, "=")
	if key = strings.TrimSpace(key); key == "" || strings.TrimSpace(text) == "" {
		return at.errorf("", "is not an override; write KEY=VALUE, as in load=0.3 or networks.NAME.vcs=4")
	}
	node, err := r.parse(text)
	if err != nil {
		return err
	}
	targets := []*entry{doc.general}
	section, rest, dotted := strings.Cut(key, ".")
	switch section = normalizeKey(section); {
	case !dotted && node != nil && (section == "networks" || section == "traffic"):
		return r.section(doc, pair{at, section, node})
	case section == "traffic":
		targets = doc.traffics
	case section == "networks":
		if targets, key, err = doc.named(at, rest); err != nil {
			return err
		}
	}
	return r.replace(targets, pair{at, normalizeKey(key), node})
}

// replace puts a key, or a group of keys, in place of what some entries have. They share it, so it need apply to only one.
func (r *reader) replace(entries []*entry, p pair) error {
	var fresh entry
	if p.value != nil {
		if p.value.Kind == yaml.AliasNode {
			p.value = p.value.Alias
		}
		if err := r.flatten(&fresh, "", p, 0); err != nil {
			return err
		}
	}
	old, found := func(a *assignment) bool { return a.key == p.key || strings.HasPrefix(a.key, p.key+".") }, false
	for _, e := range entries {
		i := slices.IndexFunc(e.assignments, old)
		if found = found || i >= 0; i < 0 {
			i = len(e.assignments)
		}
		e.assignments = slices.Insert(slices.DeleteFunc(e.assignments, old), i, fresh.assignments...)
	}
	if !found && p.value == nil {
		return p.errorf(p.key, "is not in the config, so null cannot remove it; give it a value")
	}
	return nil
}

// named splits "NAME.KEY" into the entries that have the name, and the key. A name may hold dots.
func (doc *document) named(at place, path string) (entries []*entry, key string, err error) {
	var names []string
	for _, e := range doc.networks {
		if name := e.name(); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		for dot := strings.LastIndex(path, "."); dot >= 0; dot = strings.LastIndex(path[:dot], ".") {
			entries = slices.DeleteFunc(slices.Clone(doc.networks), func(e *entry) bool { return !same(e.name(), path[:dot]) })
			if len(entries) > 0 {
				return entries, path[dot+1:], nil
			}
		}
	}
	name, _, _ := strings.Cut(path, ".")
	return nil, "", at.errorf("networks", "takes an entry's name and then a key, as in networks.NAME.vcs; %s", setting.Suggest(name, names))
}

// name returns a network entry's name, or its topology if it has none.
func (e *entry) name() string {
	for _, key := range []string{"name", "topology"} {
		if a := e.find(key); a != nil {
			return a.value.text
		}
	}
	return ""
}
