package direct

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"dualnet/topology"
	"dualnet/topology/internal/graph"
	"dualnet/topology/setting"
	"dualnet/topology/sheet"
)

// table looks up a packet's next nodes by its router and its sink's router. What it lacks is
// on no path from a source, and takes a shortest path.
type table struct {
	shortestPaths
	traits topology.Traits
	cells  [][]uint32       // by target, then router: an index of lists; nil without a file
	lists  [][]topology.Hop // each different one once, so that they stay in the cache; the first is empty
}

// tableReader holds a table's rows while they are read and checked.
type tableReader struct {
	*table
	path    string
	names   *nodes
	entries [][]entry // by target
	longer  map[extension]uint32
}

type entry struct {
	router int32
	arc    graph.Arc
	class  int8
	line   int32
}

// extension names a list by a shorter one and its last hop.
type extension struct {
	list                  uint32
	output, branch, class int32
}

func (t *table) Traits() topology.Traits { return t.traits }

func (t *table) Hops(at topology.Node, trip topology.Trip, hops []topology.Hop) []topology.Hop {
	if !at.IsSource() && t.cells != nil {
		if list := t.cells[t.Exits[trip.Dst].Router][at]; list != 0 {
			return append(hops, t.lists[list]...)
		}
	}
	return t.first(at, trip, hops)
}

// Touch implements topology.Tabulated.
func (t *table) Touch(stops []topology.Stop) (sum int) {
	if t.cells == nil {
		return t.Shortest.Touch(stops)
	}
	for _, stop := range stops {
		sum += int(t.cells[t.Exits[stop.Dst].Router][stop.Router])
	}
	return sum
}

func readTable(path string, paths shortestPaths, names *nodes) (topology.Routing, error) {
	t := &table{shortestPaths: paths, traits: topology.Traits{Name: "table", Classes: 1}}
	if path == "" {
		return t, nil
	}
	r, err := sheet.Open(path, sheet.Layout{Columns: []sheet.Column{
		nodeColumn("node", "router", "at", "current", "from", "src"), nodeColumn("dst", "dest", "destination", "to", "target"),
		nodeColumn("next", "next_hop", "next_node", "via"), {Name: "class", Aliases: []string{"vc"}, Optional: true},
	}})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	t.cells, t.lists = make([][]uint32, len(t.Out)), [][]topology.Hop{nil}
	reader := &tableReader{t, path, names, make([][]entry, len(t.Out)), map[extension]uint32{}}
	for r.Next() {
		reader.readRow(r)
	}
	if err := r.Err(); err != nil {
		return nil, err
	}
	return t, reader.index()
}

func (t *tableReader) readRow(r *sheet.Reader) {
	const mostClasses = 16
	names := t.names
	about := func() string { return fmt.Sprintf("from %s to %s", r.Text(0), r.Text(1)) }
	router, target := names.read(r, r.Text(0), about), names.read(r, r.Text(1), about)
	if router == target {
		return // the packet has arrived
	}
	next, class := names.read(r, r.Text(2), about), r.IntOr(3, 0, mostClasses-1, topology.AnyClass)
	t.traits.Classes = max(t.traits.Classes, class+1)
	entries := t.entries[target]
	for _, arc := range t.Out[router] {
		if arc.Router == next {
			entries = append(entries, entry{router, arc, int8(class), int32(r.Line())})
		}
	}
	if len(entries) == len(t.entries[target]) {
		r.Failf("%s: %s", about(), noLink(t.Graph, names, router, next))
	}
	t.entries[target] = entries
}

// noLink says that two nodes are not neighbours, and which are.
func noLink(g *graph.Graph, names *nodes, from, to int32) string {
	const mostListed = 16
	var neighbours []string
	for _, arc := range g.Out[from][:min(mostListed, len(g.Out[from]))] {
		neighbours = append(neighbours, names.names[arc.Router])
	}
	return fmt.Sprintf("no link leads from %s to %s; write a neighbour, such as %s", names.names[from], names.names[to], strings.Join(neighbours, ", "))
}

// index fills the cells, and checks that the entries lead from every source to every sink.
func (t *tableReader) index() error {
	order := func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.router, b.router), cmp.Compare(a.arc.Output, b.arc.Output), cmp.Compare(a.class, b.class))
	}
	for _, exit := range t.Exits {
		if t.cells[exit.Router] != nil {
			continue
		}
		entries, cells := t.entries[exit.Router], make([]uint32, len(t.Out))
		slices.SortStableFunc(entries, order)
		entries = slices.CompactFunc(entries, func(a, b entry) bool { return order(a, b) == 0 })
		check := tableCheck{
			path: t.path, names: t.names.names, target: exit.Router, entries: entries,
			first: make([]int32, len(t.Out)+1), sound: make([]bool, len(t.Out)), open: make([]bool, len(t.Out)),
		}
		for _, e := range entries {
			if cells[e.router] != 0 {
				t.traits.Selection = topology.Adaptive
			}
			cells[e.router] = t.extend(cells[e.router], e.arc.Hop(e.class))
		}
		for router, list := range cells {
			check.first[router+1] = check.first[router] + int32(len(t.lists[list]))
		}
		t.cells[exit.Router] = cells
		for _, feed := range t.Feeds {
			if err := check.follow(feed.Router, 0); err != nil {
				return err
			}
		}
	}
	return nil
}

// extend returns the list that has one more hop than another.
func (t *tableReader) extend(list uint32, hop topology.Hop) uint32 {
	key := extension{list, hop.Output, hop.Branch, int32(hop.Class)}
	longer, known := t.longer[key]
	if !known {
		longer, t.lists = uint32(len(t.lists)), append(t.lists, append(slices.Clip(t.lists[list]), hop))
		t.longer[key] = longer
	}
	return longer
}

// tableCheck looks for holes and loops on the ways to one target.
type tableCheck struct {
	path        string
	names       []string
	target      int32
	entries     []entry // in order of router
	first       []int32 // by router: where its entries begin
	sound, open []bool  // by router: all ways from it arrive; it is on the trail
	trail       []int32 // the routers passed
}

// follow checks the ways on from a router, which the entry on the given line has led to.
func (c *tableCheck) follow(router int32, line int) error {
	if router == c.target || c.sound[router] {
		return nil
	}
	name, target, entries := c.names[router], c.names[c.target], c.entries[c.first[router]:c.first[router+1]]
	switch {
	case c.open[router]:
		var loop strings.Builder
		for _, passed := range c.trail[slices.Index(c.trail, router):] {
			loop.WriteString(c.names[passed] + " → ")
		}
		return setting.LineErrorf(c.path, line, "packets from %s to %s go round in a loop, %s%s; change one of these rows", name, target, &loop, name)
	case len(entries) == 0:
		if into := slices.IndexFunc(c.entries, func(e entry) bool { return e.arc.Router == router }); line == 0 && into >= 0 {
			line = int(c.entries[into].line)
		}
		return setting.LineErrorf(c.path, line, "the table has a hole: no row leads on from %s to %s; add one, as in %s,%s,NEXT", name, target, name, target)
	}
	c.open[router], c.trail = true, append(c.trail, router)
	for _, e := range entries {
		if err := c.follow(e.arc.Router, int(e.line)); err != nil {
			return err
		}
	}
	c.sound[router], c.trail = true, c.trail[:len(c.trail)-1]
	return nil
}
