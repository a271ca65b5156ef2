package config

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"dualnet/topology/setting"
)

// resolved writes the config again with its sweeps, and with every default that applies.
// A derived default that differs between an entry's curves stays auto, with its values in a comment.
func (out *outline) resolved(variants []*variant, chosen []string) (string, error) {
	ofNetwork, ofTraffic := map[*networkSweep][]parts{}, map[*sweep][]parts{}
	var ofSections []parts
	for _, v := range variants {
		ofNetwork[v.from.network] = append(ofNetwork[v.from.network], v.ofNetwork)
		ofTraffic[v.from.traffic] = append(ofTraffic[v.from.traffic], v.ofTraffic)
		ofSections = append(ofSections, v.ofSections)
	}
	root := &yaml.Node{Kind: yaml.MappingNode}
	add(root, "name", word(out.name, setting.Text))
	add(root, "seed", numbers(out.seeds, func(seed uint64) string { return strconv.FormatUint(seed, 10) }))

	networks := &yaml.Node{Kind: yaml.SequenceNode}
	for i := range out.networks {
		n, entry := &out.networks[i], &yaml.Node{Kind: yaml.MappingNode}
		if n.name != "" {
			add(entry, "name", word(n.name, setting.Text))
		}
		networks.Content = append(networks.Content, n.write(entry, "", ofNetwork[n]))
	}
	add(root, "networks", networks)

	traffics := &yaml.Node{Kind: yaml.SequenceNode}
	for i := range out.traffics {
		t := &out.traffics[i]
		traffics.Content = append(traffics.Content, t.write(&yaml.Node{Kind: yaml.MappingNode}, trafficPrefix, ofTraffic[t]))
	}
	if len(out.traffics) == 1 {
		traffics = traffics.Content[0]
	}
	add(root, "traffic", traffics)

	switch {
	case !anyLoaded(variants):
	case out.loads == nil:
		add(root, "load", word(auto, setting.Text))
	default:
		add(root, "load", numbers(out.loads, func(load float64) string { return strconv.FormatFloat(load, 'f', -1, 64) }))
	}
	if chosen != nil { // which can no longer be told from the defaults
		add(root, labelKeys, resolved{list: true, kind: setting.Text}.node(chosen))
	}
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(out.sections.write(root, "", ofSections)); err != nil {
		return "", err
	}
	err := encoder.Close()
	return text.String(), err
}

// write adds to a mapping the settings that apply to any of an entry's curves.
func (s sweep) write(mapping *yaml.Node, prefix string, curves []parts) *yaml.Node {
	const mostShown = 8
	var keys []string
	first, texts := map[string]resolved{}, map[string][]string{}
	seen := map[*resolved]bool{} // curves share most of their parts
	for _, settings := range curves {
		for _, p := range settings {
			if len(p.values) == 0 || seen[&p.values[0]] {
				continue
			}
			seen[&p.values[0]] = true
			for _, r := range p.values {
				if _, ok := first[r.key]; !ok {
					keys, first[r.key] = append(keys, r.key), r
				}
				if len(texts[r.key]) < mostShown {
					texts[r.key] = appendNew(texts[r.key], r.text())
				}
			}
		}
	}
	// The keys that were written come first and keep their order, which is that of the curves.
	for _, choices := range s.axes {
		r, applies := first[choices[0].key]
		if !applies { // a top-level key, for other entries
			continue
		}
		node := settled(r, texts[r.key])
		if choices[0].swept || node == nil || len(texts[r.key]) > 1 && !strings.EqualFold(choices[0].value.text, auto) {
			node = choices.node(r)
		}
		put(mapping, r.key[len(prefix):], node, choices[0].swept)
	}
	for _, key := range keys {
		if node := settled(first[key], texts[key]); node != nil && s.find(key) == nil {
			put(mapping, key[len(prefix):], node, false)
		}
	}
	return mapping
}

// settled writes a setting that takes the given texts in an entry's curves, or returns nil if no one value gives them all.
func settled(r resolved, texts []string) *yaml.Node {
	switch {
	case len(texts) > 1 && r.zero == auto:
		node := word(auto, setting.Text)
		node.LineComment = "# by curve: " + strings.Join(strings.Fields(strings.Join(texts, "; ")), " ")
		return node
	case len(texts) > 1:
		return nil
	case r.texts != nil:
		return r.node(r.texts)
	case r.zero != "":
		return word(r.zero, r.kind)
	}
	return nil
}

func (choices axis) node(r resolved) *yaml.Node {
	if !choices[0].swept {
		return r.node(choices[0].texts)
	}
	list := flowList()
	for _, c := range choices {
		list.Content = append(list.Content, r.node(c.texts))
	}
	return list
}

// node writes a value of the setting.
func (r resolved) node(texts []string) *yaml.Node {
	if !r.list {
		return word(texts[0], r.kind)
	}
	list := flowList()
	for _, text := range texts {
		list.Content = append(list.Content, word(text, r.kind))
	}
	return list
}

func numbers[T any](values []T, format func(T) string) *yaml.Node {
	list := flowList()
	for _, value := range values {
		list.Content = append(list.Content, word(format(value), setting.Number))
	}
	if len(values) == 1 {
		return list.Content[0]
	}
	return list
}

func flowList() *yaml.Node { return &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle} }

// word is a scalar, quoted only where YAML would read text as no value, or as something else.
func word(text string, kind setting.Kind) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: text}
	if _, err := strconv.ParseFloat(text, 64); kind == setting.Text && err != nil {
		node.Tag = "!!str"
	}
	return node
}

func add(mapping *yaml.Node, key string, value *yaml.Node) {
	mapping.Content = append(mapping.Content, word(key, setting.Text), value)
}

// put adds a dotted key to a mapping, inside its group. One that must come last stays dotted if its group does not.
func put(mapping *yaml.Node, key string, value *yaml.Node, last bool) {
	group, rest, dotted := strings.Cut(key, ".")
	i := 0
	for i < len(mapping.Content) && mapping.Content[i].Value != group {
		i += 2
	}
	if !dotted || last && i+2 < len(mapping.Content) {
		add(mapping, key, value)
		return
	}
	if i == len(mapping.Content) {
		add(mapping, group, &yaml.Node{Kind: yaml.MappingNode})
	}
	put(mapping.Content[i+1], rest, value, last)
}
