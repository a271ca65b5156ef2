package direct

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"dualnet/topology"
	"dualnet/topology/internal/graph"
	"dualnet/topology/setting"
)

// nameNodes returns a graph of the nodes, without links.
func (c *Custom) nameNodes(edges []edge) (*listedGraph, error) {
	names := new(nodes)
	for _, name := range c.Nodes {
		if _, twice := names.number[name]; twice {
			return nil, setting.Errorf("nodes", "%q is listed twice; keep one", name)
		}
		names.add(name)
	}
	if len(c.Nodes) == 0 {
		var err error
		if names, err = c.findNodes(edges); err != nil {
			return nil, err
		}
	}
	routers := len(names.names)
	if routers > graph.MostRouters {
		return nil, c.errorf(0, "%d nodes are too many for routing tables, which serve 16384; make the network smaller", routers)
	}
	return &listedGraph{nodes: names, ends: make([][]topology.End, routers), inputs: make([]int, routers)}, nil
}

// mention is a name in an edge list.
type mention struct {
	name     string
	first    edge
	times    int
	number   int
	isNumber bool
}

func mentionsIn(edges []edge) (mentions []*mention, numbers int) {
	byName := map[string]*mention{}
	for _, e := range edges {
		for _, name := range e.ends {
			m := byName[name]
			if m == nil {
				m = &mention{name: name, first: e}
				if m.number, m.isNumber = wholeNumber(name); m.isNumber {
					numbers++
				}
				byName[name], mentions = m, append(mentions, m)
			}
			m.times++
		}
	}
	return mentions, numbers
}

// findNodes returns the nodes that edges name. A name that looks like a slip is refused, since
// it would silently become one more node.
func (c *Custom) findNodes(edges []edge) (*nodes, error) {
	const remedy = "correct it, or list all the nodes with the key nodes"
	mentions, numbers := mentionsIn(edges)
	names := new(nodes)
	if numbers == len(mentions) {
		if c.Ports != 0 && len(c.Terminals) == 0 {
			return numberedNodes(c.Ports), nil
		}
		slices.SortFunc(mentions, func(a, b *mention) int { return cmp.Compare(a.number, b.number) })
		for _, m := range mentions {
			if name := strconv.Itoa(m.number); !names.spells(name) {
				names.add(name)
			}
			names.number[m.name] = int32(len(names.names) - 1)
		}
		return names, nil
	}
	if !slices.ContainsFunc(edges, func(e edge) bool { return !e.mayBeOneCell() }) {
		return nil, c.errorf(edges[0].line, "the edge %s may have both its nodes in one cell, and then a delay; %s", edges[0], remedy)
	}
	spelling := map[string]string{}
	for _, m := range mentions {
		folded := strings.Trim(strings.ToLower(norm.NFKC.String(m.name)), ".,;\\ \ufeff")
		switch other, spelt := spelling[folded]; {
		case spelt:
			return nil, c.errorf(m.first.line, "the edge %s: %q is nearly the name of node %q; %s", m.first, m.name, other, remedy)
		case !m.isNumber && m.times == 1 && 2*numbers > len(mentions):
			return nil, c.errorf(m.first.line, "the edge %s: %q is no number, as the other nodes are; %s", m.first, m.name, remedy)
		}
		spelling[folded] = m.name
		names.add(m.name)
	}
	return names, nil
}

// mayBeOneCell reports whether an edge is like the row a-b,1.
func (e edge) mayBeOneCell() bool {
	_, numbered := wholeNumber(e.ends[1])
	return numbered && strings.ContainsAny(e.ends[0], "->:–→")
}
