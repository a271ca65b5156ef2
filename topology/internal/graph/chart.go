package graph

import (
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"dualnet/topology"
)

// move is an edge of a chart: a link, taken in some state.
type move struct {
	to, length int32
	hop        topology.Hop
}

// chart knows which moves lie on the shortest paths to each sink. Its vertices are the routers,
// each in one of several states. It is safe for concurrent use.
//
// The sinks' routers form pages of 64, each with a bit of a word, and one search serves a whole
// page. A page is filled when it is first needed.
type chart struct {
	states int32
	first  []int32 // by vertex: where its moves begin; with one more at the end
	to     []int32 // by move
	length []int32
	kind   []int32
	hops   []topology.Hop // by kind; they are few, and so stay in the cache

	places []int32 // by sink: 64 times its page, plus its bit
	pages  []page
	inward func() *inward
}

const pageSize = 64

// page has marks or distances, whichever take less memory.
type page struct {
	filled    sync.Once
	marked    atomic.Bool // it is filled, with marks
	targets   []int32     // routers
	marks     []uint64    // by move: the targets to which it is on a shortest path
	distances []int32     // by target, then vertex
}

// newChart takes each vertex's moves. Router r has the vertices from r·states on.
func newChart(g *Graph, states int32, movesFrom func(vertex int32, moves []move) []move) *chart {
	c := &chart{states: states, first: []int32{0}}
	var moves []move
	kinds := map[topology.Hop]int32{}
	for vertex := range states * int32(len(g.Out)) {
		moves = movesFrom(vertex, moves[:0])
		for _, m := range moves {
			kind, known := kinds[m.hop]
			if !known {
				kind, c.hops = int32(len(c.hops)), append(c.hops, m.hop)
				kinds[m.hop] = kind
			}
			c.to, c.length, c.kind = append(c.to, m.to), append(c.length, m.length), append(c.kind, kind)
		}
		c.first = append(c.first, int32(len(c.to)))
	}
	c.paginate(g)
	c.inward = sync.OnceValue(c.reverse)
	return c
}

// paginate puts routers that lie close together on one page, since their searches then share most steps.
func (c *chart) paginate(g *Graph) {
	const unplaced = -2
	places := slices.Repeat([]int32{None}, len(g.Out))
	for _, exit := range g.Exits {
		if exit.Router != None {
			places[exit.Router] = unplaced
		}
	}
	var targets []int32
	var search Search
	for seed := range places {
		if places[seed] != unplaced {
			continue
		}
		for _, router := range search.Run(g.Out, seed).Order {
			if places[router] == unplaced {
				places[router], targets = int32(len(targets)), append(targets, router)
				if len(targets)%pageSize == 0 {
					break
				}
			}
		}
	}
	c.pages = make([]page, (len(targets)+pageSize-1)/pageSize)
	for i := range c.pages {
		c.pages[i].targets = targets[i*pageSize : min((i+1)*pageSize, len(targets))]
	}
	c.places = make([]int32, len(g.Exits))
	for sink, exit := range g.Exits {
		if exit.Router != None {
			c.places[sink] = places[exit.Router]
		}
	}
}

func (c *chart) vertices() int { return len(c.first) - 1 }

// toward appends the hop of each move from a vertex that is on a shortest path to a sink's
// router, with class added to its own.
func (c *chart) toward(vertex, sink int, class int8, hops []topology.Hop) []topology.Hop {
	for first := c.first[vertex]; first < c.first[vertex+1]; first += 64 {
		for best := c.best(vertex, sink, first); best != 0; best &= best - 1 {
			hop := &c.hops[c.kind[int(first)+bits.TrailingZeros64(best)]]
			hops = append(hops, *hop)
			hops[len(hops)-1].Class = hop.Class + class
		}
	}
	return hops
}

// leads reports whether toward has any hop.
func (c *chart) leads(vertex, sink int) bool {
	for first := c.first[vertex]; first < c.first[vertex+1]; first += 64 {
		if c.best(vertex, sink, first) != 0 {
			return true
		}
	}
	return false
}

// touch reads the marks that some packets will need, except on pages that are not yet filled.
// A packet is at its router's second vertex if its State has a bit of second.
func (c *chart) touch(stops []topology.Stop, second uint32) int {
	var sum uint64
	for _, stop := range stops {
		vertex := stop.Router*c.states + int32(min(1, stop.State&second))
		p, first, end := &c.pages[uint32(c.places[stop.Dst])/pageSize], c.first[vertex], c.first[vertex+1]
		if p.marked.Load() && first < end {
			sum += p.marks[first] + p.marks[end-1] + uint64(c.kind[first])
		}
	}
	return int(sum)
}

// best has a bit for each of a vertex's next 64 moves that is on a shortest path.
func (c *chart) best(vertex, sink int, first int32) (best uint64) {
	place, end := uint(c.places[sink]), min(c.first[vertex+1], first+64)
	p, target := &c.pages[place/pageSize], place%pageSize
	if !p.marked.Load() {
		if p.filled.Do(func() { c.fill(p) }); p.marks == nil {
			return c.descents(p.distances[int(target)*c.vertices():], vertex, first, end)
		}
	}
	marks := p.marks[first:end]
	for i := len(marks) - 1; i >= 0; i-- {
		best = best<<1 | marks[i]>>target&1
	}
	return best
}

// descents is best, given the distances to the target.
func (c *chart) descents(distances []int32, vertex int, first, end int32) (best uint64) {
	lengths := c.length[first:end]
	for i, to := range c.to[first:end] {
		if distances[to]+lengths[i] == distances[vertex] {
			best |= 1 << (i & 63)
		}
	}
	return best
}
