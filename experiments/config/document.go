package config

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"dualnet/topology/setting"
)

// document is a config's keys and values, before they have any meaning.
type document struct {
	networks []*entry // keys as written
	traffics []*entry // keys begin with "traffic."
	general  *entry   // all other keys, dotted
}

// entry is a group of assignments whose sweeps multiply.
type entry struct {
	place
	assignments []*assignment
}

// assignment is one key with its value.
type assignment struct {
	place
	key   string
	value value

	swept  bool
	used   bool   // it has an effect on some curve
	reason string // why it had none on the first curve that ignored it
}

// value is a word or a list.
type value struct {
	line   int
	text   string
	items  []value
	isList bool
}

// place is where something was written.
type place struct {
	file string
	line int
}

func (p place) errorf(key, format string, args ...any) error {
	return &setting.Error{File: p.file, Line: p.line, Key: key, Message: fmt.Sprintf(format, args...)}
}

func (e *entry) find(key string) *assignment {
	if i := slices.IndexFunc(e.assignments, func(a *assignment) bool { return a.key == key }); i >= 0 {
		return e.assignments[i]
	}
	return nil
}

// take removes and returns a key's assignment, or nil.
func (e *entry) take(key string) *assignment {
	found := e.find(key)
	e.assignments = slices.DeleteFunc(e.assignments, func(a *assignment) bool { return a == found })
	return found
}

// reader turns YAML nodes into entries.
type reader struct {
	file     string
	hasLines bool // false for the value of an override
	visited  int  // nodes, counted again for each alias of them
}

const (
	maxDepth   = 16
	maxKeys    = 500    // in one mapping
	maxEntries = 10_000 // of networks, or of traffic
)

func (r *reader) at(n *yaml.Node) place {
	if !r.hasLines {
		return place{file: r.file}
	}
	return place{r.file, n.Line}
}

// parse returns the one YAML document in text, or nil if there is none.
func (r *reader) parse(text string) (*yaml.Node, error) {
	var root *yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var next yaml.Node
		switch err := decoder.Decode(&next); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, r.syntaxError(text, err)
		case len(next.Content) == 0 || isNull(next.Content[0]):
		case root != nil:
			return nil, r.at(&next).errorf("", "a second YAML document begins here; remove the --- or keep one config a file")
		default:
			root = next.Content[0]
		}
	}
}

func (r *reader) syntaxError(text string, err error) error {
	syntax, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return place{file: r.file}.errorf("", "is not valid YAML: %v", err)
	}
	line, advice := syntax.Mark.Line, "check the indentation, the brackets and the space after each colon"
	if line == 0 { // a bad byte has only an offset
		line, advice = 1+strings.Count(text[:min(len(text), syntax.Mark.Index)], "\n"), "save the file as plain UTF-8 text"
	}
	if strings.Contains(syntax.ContextMsg, "flow") || strings.Contains(syntax.ContextMsg, "quoted") || strings.Contains(syntax.ContextMsg, "simple key") {
		line = syntax.ContextMark.Line // where the bracket, quote or key that was never closed begins
	}
	for i, written := range strings.Split(text, "\n") {
		switch start := strings.TrimLeft(written, " "); {
		case i+1 == line && strings.HasPrefix(start, "\t"):
			advice = "indent with spaces, not tabs"
		case i+1 == line && strings.HasPrefix(start, "```"):
			advice = "remove the lines of ```"
		case i+1 < line && i == 0 && strings.TrimSpace(start) != "" && !strings.ContainsAny(start, ":#{[") && !strings.HasPrefix(start, "-"):
			advice = "if line 1 is a title, put # before it"
		case i < line && (strings.Contains(start, ":\u00a0") || strings.HasPrefix(start, "\u00a0")):
			advice = fmt.Sprintf("line %d has a no-break space; type an ordinary one", i+1)
		}
	}
	return r.at(&yaml.Node{Line: line}).errorf("", "is not valid YAML: %s; %s", syntax.Message, advice)
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// visit follows an alias, and stops a file whose aliases multiply or loop.
func (r *reader) visit(n *yaml.Node, depth int) (*yaml.Node, error) {
	if r.visited++; r.visited > MaxPoints || depth > maxDepth {
		return nil, r.at(n).errorf("", "is nested or repeated past the limit of %d levels and %d values; write it out more simply", maxDepth, MaxPoints)
	}
	if n.Kind == yaml.AliasNode {
		return n.Alias, nil
	}
	return n, nil
}

func readDocument(source Source) (*document, error) {
	r := &reader{file: source.File, hasLines: true}
	if len(source.Text) > MaxBytes {
		return nil, place{file: r.file}.errorf("", "is larger than the limit of %d MiB for a config; use sweeps, and keep traces in files of their own", MaxBytes>>20)
	}
	root, err := r.parse(source.Text)
	if err != nil {
		return nil, err
	}
	if root == nil || root.Kind != yaml.MappingNode {
		return nil, place{r.file, 1}.errorf("", "is not a config; write keys such as 'networks:', as 'dualnet example dual-vs-classic' shows")
	}
	doc := &document{general: &entry{place: r.at(root)}}
	pairs, err := r.pairs(root, 0)
	if err != nil {
		return nil, err
	}
	for _, p := range pairs {
		if err := r.section(doc, p); err != nil {
			return nil, err
		}
	}
	if doc.traffics == nil {
		doc.traffics = []*entry{{place: doc.general.place}}
	}
	for _, a := range slices.Clone(doc.general.assignments) { // written as traffic.pattern: uniform
		if strings.HasPrefix(a.key, trafficPrefix) {
			for _, e := range doc.traffics {
				if err := e.add(a); err != nil {
					return nil, err
				}
			}
			doc.general.take(a.key)
		}
	}
	return doc, nil
}

// section reads one top-level key.
func (r *reader) section(doc *document, p pair) (err error) {
	switch p.key {
	case "networks":
		doc.networks, err = r.entries(p, "", r.networkWords)
	case "traffic":
		doc.traffics, err = r.entries(p, trafficPrefix, r.patternWord)
	default:
		err = r.flatten(doc.general, "", p, 0)
	}
	return err
}

// entries reads a mapping or a list of them. The shorthand reads a word in a mapping's place.
func (r *reader) entries(p pair, prefix string, shorthand func(*entry, *yaml.Node) error) ([]*entry, error) {
	nodes := []*yaml.Node{p.value}
	if p.value.Kind == yaml.SequenceNode {
		nodes = p.value.Content
	}
	if len(nodes) == 0 {
		return nil, p.errorf(p.key, "is an empty list; add an entry")
	}
	var entries []*entry
	for _, written := range nodes {
		filled := []*entry{{place: r.at(written)}}
		node, err := r.visit(written, 0)
		switch {
		case err != nil:
		case node.Kind == yaml.MappingNode:
			filled, err = r.spread(filled, prefix, node)
		case node.Kind == yaml.ScalarNode && !isNull(node) && strings.TrimSpace(node.Value) != "":
			err = shorthand(filled[0], node)
		default:
			err = r.at(node).errorf(p.key, "has an entry without settings; write each as {key: value, …}")
		}
		if err != nil {
			return nil, err
		}
		if entries = append(entries, filled...); len(entries) > maxEntries {
			return nil, tooManyEntries(p)
		}
	}
	return entries, nil
}

// networkWords reads an entry written as on the command line: dual p=4 stages=2.
func (r *reader) networkWords(e *entry, n *yaml.Node) error {
	for _, word := range strings.Fields("topology=" + strings.TrimSpace(n.Value)) {
		key, text, found := strings.Cut(word, "=")
		if !found {
			return e.errorf("networks", "%q is not a setting; write an entry such as {topology: omega, ports: 64}", word)
		}
		if err := e.add(&assignment{place: e.place, key: normalizeKey(key), value: value{line: e.line, text: text}}); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) patternWord(e *entry, n *yaml.Node) error {
	return e.add(&assignment{place: e.place, key: trafficPrefix + "pattern", value: value{line: e.line, text: n.Value}})
}

func (e *entry) add(a *assignment) error {
	if earlier := e.find(a.key); earlier != nil {
		return givenTwice(a.place, a.key, earlier.place)
	}
	if len(e.assignments) >= maxKeys {
		return tooManyKeys(a.place)
	}
	e.assignments = append(e.assignments, a)
	return nil
}

func givenTwice(at place, key string, earlier place) error {
	return at.errorf(key, "is already given on line %d; keep one, or sweep it with a list", earlier.line)
}

func tooManyKeys(at place) error {
	return at.errorf("", "has more than the limit of %d keys in one place; is this a config?", maxKeys)
}

func tooManyEntries(p pair) error {
	return p.errorf(p.key, "makes more than the limit of %d entries; sweep keys with lists of plain values instead", maxEntries)
}
