package direct

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"dualnet/topology"
	"dualnet/topology/internal/graph"
	"dualnet/topology/setting"
)

// Custom is the settings of a network that an edge list describes.
type Custom struct {
	File  setting.Path `key:"file" help:"CSV file of edges, with the columns from,to and optionally delay, a multiple of link_ticks, and count, the number of parallel links."`
	Edges []string     `key:"edges" help:"Edges in place of a file, each as FROM-TO or FROM-TO/DELAY."`
	Directed
	Nodes     []string `key:"nodes" derived:"those that the edges name: numbers in rising order, names in order of appearance" help:"Names of the routers, in order. An edge may name no other."`
	Terminals []string `key:"terminals" derived:"one at each node" help:"The node of each port, in order of ports, as NODE or NODE/DELAY. A node may have any number."`
	Ports     int      `key:"ports" min:"2" max:"1048576" help:"Number of ports, as a check. Numbered nodes must then run from 0 to ports−1, unless nodes or terminals is given."`
	Routing   string   `key:"routing" default:"adaptive" choices:"adaptive|up-down|shortest|dijkstra|table|source" help:"adaptive takes any path of least delay, with an up*/down* escape; shortest has no escape; dijkstra takes the one that BookSim's anynet does. shortest, dijkstra, table and source can deadlock."`
	Listed
}

// Build implements topology.Spec.
func (c *Custom) Build() (*topology.Network, error) {
	if err := setting.Complete(c); err != nil {
		return nil, err
	}
	edges, err := c.readEdges()
	if err != nil {
		return nil, err
	}
	g, err := c.nameNodes(edges)
	if err != nil {
		return nil, err
	}
	if err := c.wire(g, edges); err != nil {
		return nil, err
	}
	if err := c.attachTerminals(g); err != nil {
		return nil, err
	}
	if err := c.checkConnected(g, edges); err != nil {
		return nil, err
	}
	return c.network("custom", g, c.Routing, nil)
}

func (c *Custom) wire(g *listedGraph, edges []edge) error {
	listed := make(map[[2]int32]int, len(edges))
	for i, e := range edges {
		var pair [2]int32
		for side, name := range e.ends {
			var known bool
			if pair[side], known = g.find(name); !known {
				return c.errorf(e.line, "the edge %s: %s", e, g.unknown(name))
			}
		}
		from, to := pair[0], pair[1]
		if c.twoWay() {
			pair = [2]int32{min(from, to), max(from, to)}
		}
		switch earlier, twice := listed[pair]; {
		case from == to:
			return c.errorf(e.line, "the edge %s joins a node to itself; remove it", e)
		case e.kind == "directed" && c.twoWay():
			return c.errorf(e.line, "the edge %s is of the type directed; write direction: one-way, or remove that column", e)
		case e.kind == "undirected" && !c.twoWay():
			return c.errorf(e.line, "the edge %s is of the type undirected; remove direction: one-way, or that column", e)
		case twice:
			return c.errorf(e.line, "the edge %s %s", e, e.repeats(edges[earlier]))
		}
		listed[pair] = i
		for range e.count {
			if g.join(from, to, e.delay); c.twoWay() {
				g.join(to, from, e.delay)
			}
		}
	}
	return nil
}

func (c *Custom) attachTerminals(g *listedGraph) error {
	if len(c.Terminals) == 0 {
		for router := range g.names {
			g.attach(int32(router), 1)
		}
	}
	for port, text := range c.Terminals {
		name, delay, err := g.cutDelay(text)
		router, known := g.find(name)
		switch {
		case err != nil:
			return setting.Errorf("terminals", "%v", err)
		case !known:
			return setting.Errorf("terminals", "port %d: %s", port, g.unknown(name))
		}
		g.attach(router, delay)
	}
	ports := c.Ports // which stays as given, since it also limits the nodes
	return settlePorts(&ports, len(g.entries), "the nodes and terminals")
}

func (c *Custom) checkConnected(g *listedGraph, edges []edge) error {
	whole := graph.Of(g, nil)
	for direction, arcs := range [][][]graph.Arc{whole.Out, whole.In} {
		apart := slices.Index(new(graph.Search).Run(arcs, 0).Distance, graph.None)
		if apart < 0 {
			continue
		}
		pair, line := []string{g.names[0], g.names[apart]}, 0
		if i := slices.IndexFunc(edges, func(e edge) bool {
			return slices.ContainsFunc(e.ends[:], func(name string) bool { router, _ := g.find(name); return int(router) == apart })
		}); i >= 0 {
			line = edges[i].line
		}
		return c.errorf(line, "the network is disconnected: no path leads from %s to %s; add an edge", pair[direction], pair[1-direction])
	}
	return nil
}

// errorf returns an error about a line of the file, or about the edges in the settings.
func (c *Custom) errorf(line int, format string, args ...any) error {
	if c.File == "" {
		return setting.Errorf("edges", format, args...)
	}
	return setting.LineErrorf(string(c.File), line, format, args...)
}

// cutDelay parts TEXT or TEXT/DELAY.
func cutDelay(item string) (text string, delay int, err error) {
	text, number, found := strings.Cut(item, "/")
	if delay = 1; found {
		if delay, err = strconv.Atoi(strings.TrimSpace(number)); err != nil || delay < 1 || delay > LongestDelay {
			return "", 0, fmt.Errorf("%q has no delay after the /; write a whole number from 1 to %d", item, LongestDelay)
		}
	}
	return strings.TrimSpace(text), delay, nil
}

// cutDelay parts NODE or NODE/DELAY, where the node's name may itself hold a /.
func (n *nodes) cutDelay(item string) (name string, delay int, err error) {
	if n.spells(item) {
		return item, 1, nil
	}
	if last := strings.LastIndex(item, "/"); last >= 0 && n.spells(item[:last]) {
		if _, delay, err = cutDelay(item[last:]); err == nil {
			return item[:last], delay, nil
		}
	}
	return cutDelay(item)
}

// listedGraph is a wiring that stores its links. A router's ports follow the edge list, and its
// terminals' come last.
type listedGraph struct {
	*nodes
	ends    [][]topology.End // by router and output
	inputs  []int
	entries []topology.End // by source
}

func (g *listedGraph) newInput(router int32, delay int) topology.End {
	g.inputs[router]++
	return topology.End{Router: int(router), Input: g.inputs[router] - 1, Length: delay}
}

func (g *listedGraph) join(from, to int32, delay int) {
	g.ends[from] = append(g.ends[from], g.newInput(to, delay))
}

func (g *listedGraph) attach(router int32, delay int) {
	g.ends[router] = append(g.ends[router], topology.End{Router: topology.ToSink, Input: len(g.entries), Length: delay})
	g.entries = append(g.entries, g.newInput(router, delay))
}

// Names implements fault.Named.
func (g *listedGraph) Names() []string { return g.names }

func (g *listedGraph) Size() topology.Size {
	return topology.Size{Sources: len(g.entries), Sinks: len(g.entries), Routers: len(g.ends)}
}

func (g *listedGraph) Node(n topology.Node) topology.Shape {
	if n.IsSource() {
		return shapeOf(n, 0)
	}
	return topology.Shape{Inputs: g.inputs[n], Outputs: len(g.ends[n]), Branches: 1}
}

func (g *listedGraph) Follow(l topology.Link) topology.End {
	if l.From.IsSource() {
		return g.entries[l.From.Port()]
	}
	return g.ends[l.From][l.Output]
}

func (g *listedGraph) census() (kinds []alike) {
	for router, ends := range g.ends {
		kinds = append(kinds, alike{1, g.inputs[router], len(ends)})
	}
	return kinds
}
