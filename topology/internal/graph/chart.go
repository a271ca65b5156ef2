package graph

import (
	"math"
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
	widest int     // the most moves of a vertex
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

// page has marks or lists, whichever take less memory. Lists do where routers have many links.
type page struct {
	filled  sync.Once
	ready   atomic.Bool
	targets []int32  // routers
	marks   []uint64 // by move: the targets to which it is on a shortest path
	starts  []uint32 // by vertex, then target: where its list begins; with one more at the end
	lists   []uint16 // moves, counted from the vertex's first; with one more at the end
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
		c.first, c.widest = append(c.first, int32(len(c.to))), max(c.widest, len(moves))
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

// pageOf returns a sink's page, filled, and the number of its router there.
func (c *chart) pageOf(sink int) (p *page, target uint) {
	place := uint(c.places[sink])
	if p = &c.pages[place/pageSize]; !p.ready.Load() {
		c.fill(p)
	}
	return p, place % pageSize
}

func (c *chart) fill(p *page) {
	p.filled.Do(func() {
		p.marks = c.search(p.targets)
		c.shorten(p)
		p.ready.Store(true)
	})
}

// shorten turns a page's marks into lists, if those are smaller.
func (c *chart) shorten(p *page) {
	cells, steps := pageSize*c.vertices(), 0
	for _, mark := range p.marks {
		steps += bits.OnesCount64(mark)
	}
	if 4*cells+2*steps >= 8*len(p.marks) || c.widest > math.MaxUint16 {
		return
	}
	p.starts, p.lists = make([]uint32, cells+1), make([]uint16, steps+1)
	for vertex := range c.vertices() {
		marks, starts := p.marks[c.first[vertex]:c.first[vertex+1]], p.starts[vertex*pageSize:][:pageSize+1]
		var next [pageSize]uint32 // each list's length, and then where it goes on
		for _, mark := range marks {
			for ; mark != 0; mark &= mark - 1 {
				next[bits.TrailingZeros64(mark)]++
			}
		}
		for target, length := range next {
			next[target], starts[target+1] = starts[target], starts[target]+length
		}
		for move, mark := range marks {
			for ; mark != 0; mark &= mark - 1 {
				place := &next[bits.TrailingZeros64(mark)]
				p.lists[*place] = uint16(move)
				*place++
			}
		}
	}
	p.marks = nil
}

func (p *page) list(vertex int, target uint) []uint16 {
	cell := vertex*pageSize + int(target)
	return p.lists[p.starts[cell]:p.starts[cell+1]]
}

// toward appends the hop of each move from a vertex that is on a shortest path to a sink's
// router, with class added to its own.
func (c *chart) toward(vertex, sink int, class int8, hops []topology.Hop) []topology.Hop {
	p, target := c.pageOf(sink)
	first, end := int(c.first[vertex]), int(c.first[vertex+1])
	if p.starts != nil {
		for _, move := range p.list(vertex, target) {
			hops = c.appendHop(hops, first+int(move), class)
		}
		return hops
	}
	for ; first < end; first += 64 {
		var best uint64 // gathered without a branch, which would be hard to predict
		for marks, i := p.marks[first:end], min(64, end-first)-1; i >= 0; i-- {
			best = best<<1 | marks[i]>>(target%64)&1
		}
		for ; best != 0; best &= best - 1 {
			hops = c.appendHop(hops, first+bits.TrailingZeros64(best), class)
		}
	}
	return hops
}

func (c *chart) appendHop(hops []topology.Hop, move int, class int8) []topology.Hop {
	hop := &c.hops[c.kind[move]]
	hops = append(hops, *hop)
	hops[len(hops)-1].Class = hop.Class + class
	return hops
}

// leads reports whether toward has any hop.
func (c *chart) leads(vertex, sink int) bool {
	p, target := c.pageOf(sink)
	if p.starts != nil {
		return len(p.list(vertex, target)) > 0
	}
	return slices.ContainsFunc(p.marks[c.first[vertex]:c.first[vertex+1]], func(mark uint64) bool { return mark>>target&1 != 0 })
}

// touch reads what toward will for some packets, except on pages that are not yet filled.
// A packet is at its router's second vertex if its State has a bit of second.
func (c *chart) touch(stops []topology.Stop, second uint32) int {
	var sum uint64
	for _, stop := range stops {
		vertex, place := stop.Router*c.states+int32(min(1, stop.State&second)), uint32(c.places[stop.Dst])
		switch p, first, end := &c.pages[place/pageSize], c.first[vertex], c.first[vertex+1]; {
		case !p.ready.Load() || first == end:
		case p.starts == nil:
			sum += p.marks[first] + p.marks[end-1] + uint64(c.kind[first])
		default:
			sum += uint64(p.lists[p.starts[uint32(vertex)*pageSize+place%pageSize]])
		}
	}
	return int(sum)
}
