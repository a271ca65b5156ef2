package graph

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"dualnet/topology"
	"dualnet/topology/hot"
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
	spots  []spot  // by vertex, with one more at the end
	to     []int32 // by move
	length []int32

	// Most vertices have the same hops as others, and share them, so that all stay in the cache.
	kinds []int32        // places in hops
	hops  []topology.Hop // each different one once

	places []int16 // by sink: 64 times the page of its router, plus its bit; None if its link has failed
	pages  []atomic.Pointer[page]
	rows   []atomic.Pointer[byte] // by sink: its router's row of marks, once that has been asked for
	sweeps sync.Pool              // of *sweep

	rowBytes int // of a page's marks, for each target
	reserve  reserve
}

const pageSize = 64

// spot says where a vertex's moves begin, and where their kinds do.
type spot struct{ first, menu int32 }

// page has marks or lists, whichever take less memory. Lists do where routers have many links.
type page struct {
	ready   atomic.Bool
	marks   []byte   // by target, a row with a bit for each move: it is on a shortest path
	starts  []uint32 // by vertex, then target: where its list begins; with one more at the end
	lists   []uint16 // moves, counted from the vertex's first; with one more at the end
	targets []int32  // routers
	filled  sync.Once
}

// newChart takes each vertex's moves. Router r has the vertices from r·states on.
func newChart(g *Graph, states int32, movesFrom func(vertex int32, moves []move) []move) *chart {
	c := &chart{states: states}
	var moves []move
	var menu []byte // the kinds of one vertex, as a key
	kinds, menus := map[topology.Hop]int32{}, map[string]int32{}
	for vertex := range states * int32(len(g.Out)) {
		moves, menu = movesFrom(vertex, moves[:0]), menu[:0]
		first, start := int32(len(c.to)), int32(len(c.kinds))
		for _, m := range moves {
			kind, known := kinds[m.hop]
			if !known {
				kind, c.hops = int32(len(c.hops)), append(c.hops, m.hop)
				kinds[m.hop] = kind
			}
			c.to, c.length, c.kinds = append(c.to, m.to), append(c.length, m.length), append(c.kinds, kind)
			menu = binary.AppendUvarint(menu, uint64(kind))
		}
		if earlier, known := menus[string(menu)]; known {
			start, c.kinds = earlier, c.kinds[:start]
		} else {
			menus[string(menu)] = start
		}
		c.spots, c.widest = append(c.spots, spot{first, start}), max(c.widest, len(moves))
	}
	c.spots = append(c.spots, spot{first: int32(len(c.to))})
	c.paginate(g)
	c.rowBytes = 8 * (len(c.to)/64 + 2) // with room to read a word from any move on
	inward := sync.OnceValue(c.reverse)
	c.sweeps.New = func() any { return newSweep(inward()) }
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
	c.pages = make([]atomic.Pointer[page], (len(targets)+pageSize-1)/pageSize)
	for i := range c.pages {
		c.pages[i].Store(&page{targets: targets[i*pageSize : min((i+1)*pageSize, len(targets))]})
	}
	c.places, c.rows = slices.Repeat([]int16{None}, len(g.Exits)), make([]atomic.Pointer[byte], len(g.Exits))
	for sink, exit := range g.Exits {
		if exit.Router != None {
			c.places[sink] = int16(places[exit.Router])
		}
	}
}

func (c *chart) vertices() int { return len(c.spots) - 1 }

func (c *chart) fill(p *page) {
	p.filled.Do(func() {
		s := c.sweeps.Get().(*sweep)
		defer c.sweeps.Put(s)
		targets, steps := s.search(p.targets, c.states), 0
		for _, set := range targets {
			steps += bits.OnesCount64(set)
		}
		if 4*pageSize*c.vertices()+2*steps >= 8*len(targets) || c.widest > math.MaxUint16 {
			c.mark(p, targets)
		} else {
			c.list(p, targets, steps)
		}
		p.ready.Store(true)
	})
}

// mark gives a page its marks, from the targets to which each move is on a shortest path.
func (c *chart) mark(p *page, targets []uint64) {
	p.marks = c.reserve.take(pageSize*c.rowBytes, len(c.pages))
	for first := 0; first < len(targets); first += 64 {
		var square [pageSize]uint64
		copy(square[:], targets[first:])
		transpose(&square)
		for target, moves := range &square {
			binary.LittleEndian.PutUint64(p.marks[target*c.rowBytes+first/8:], moves)
		}
	}
}

// list is mark for a page that has lists, of so many steps in all.
func (c *chart) list(p *page, targets []uint64, steps int) {
	p.starts, p.lists = make([]uint32, pageSize*c.vertices()+1), make([]uint16, steps+1)
	for vertex := range c.vertices() {
		sets, starts := targets[c.spots[vertex].first:c.spots[vertex+1].first], p.starts[vertex*pageSize:][:pageSize+1]
		var next [pageSize]uint32 // each list's length, and then where it goes on
		for _, set := range sets {
			for ; set != 0; set &= set - 1 {
				next[bits.TrailingZeros64(set)]++
			}
		}
		for target, length := range next {
			next[target], starts[target+1] = starts[target], starts[target]+length
		}
		for move, set := range sets {
			for ; set != 0; set &= set - 1 {
				place := &next[bits.TrailingZeros64(set)]
				p.lists[*place] = uint16(move)
				*place++
			}
		}
	}
}

// marksAtOnce is the bits that a word holds, wherever in its first byte they begin.
const marksAtOnce = 57

// word returns the bytes of a row that begin with the mark for a move.
func word(row *byte, move uint) *[8]byte { return (*[8]byte)(unsafe.Add(unsafe.Pointer(row), move/8)) }

// marked returns a row's marks for the moves from first up to end, or for marksAtOnce of them.
func marked(row *byte, first, end uint) uint64 {
	return binary.LittleEndian.Uint64(word(row, first)[:]) >> (first % 8) & (1<<(min(end-first, marksAtOnce)%64) - 1)
}

func (p *page) listed(vertex int, target uint) []uint16 {
	cell := vertex*pageSize + int(target)
	return p.lists[p.starts[cell]:p.starts[cell+1]]
}

// toward appends the hop of each move from a vertex that is on a shortest path to a sink's
// router, with class added to its own. There is none from that router itself.
func (c *chart) toward(vertex, sink int, class int8, hops []topology.Hop) []topology.Hop {
	row := c.rows[sink].Load()
	if row == nil {
		if row = c.findRow(sink); row == nil {
			return c.towardByList(vertex, sink, class, hops)
		}
	}
	end, at := uint(c.spots[vertex+1].first), *hot.At(c.spots, vertex)
	for first := uint(at.first); first < end; first, at.menu = first+marksAtOnce, at.menu+marksAtOnce {
		for best := marked(row, first, end); best != 0; best &= best - 1 {
			hops = c.appendHop(hops, at.menu+int32(bits.TrailingZeros64(best)), class)
		}
	}
	return hops
}

// pageOf returns the page of a sink whose link has not failed, and its target there.
func (c *chart) pageOf(sink int) (*page, uint) {
	place := uint(c.places[sink])
	return c.pages[place/pageSize].Load(), place % pageSize
}

// filledPageOf is pageOf, and fills the page if need be.
func (c *chart) filledPageOf(sink int) (*page, uint) {
	p, target := c.pageOf(sink)
	if !p.ready.Load() {
		c.fill(p)
	}
	return p, target
}

// forget puts empty pages in the place of all. Whoever is reading an old one can go on with it.
func (c *chart) forget() {
	for i := range c.pages {
		c.pages[i].Store(&page{targets: c.pages[i].Load().targets})
	}
	for sink := range c.rows {
		c.rows[sink].Store(nil)
	}
	c.reserve.drop()
}

// findRow fills a sink's page if need be. It returns nil if the sink has no page, or that has lists.
func (c *chart) findRow(sink int) (row *byte) {
	if c.places[sink] == None {
		return nil
	}
	p, target := c.filledPageOf(sink)
	if p.marks != nil {
		row = &p.marks[int(target)*c.rowBytes]
		c.rows[sink].Store(row)
	}
	return row
}

// towardByList is toward for a sink for which findRow has found none.
func (c *chart) towardByList(vertex, sink int, class int8, hops []topology.Hop) []topology.Hop {
	if c.places[sink] == None {
		return hops
	}
	p, target := c.filledPageOf(sink)
	for _, move := range p.listed(vertex, target) {
		hops = c.appendHop(hops, c.spots[vertex].menu+int32(move), class)
	}
	return hops
}

// appendHop appends the hop at a place in the menus.
func (c *chart) appendHop(hops []topology.Hop, item int32, class int8) []topology.Hop {
	hop := hot.At(c.hops, *hot.At(c.kinds, item))
	hops = append(hops, topology.Hop{})
	added := &hops[len(hops)-1]
	*added = *hop
	added.Class = hop.Class + class
	return hops
}

// leads reports whether toward has any hop.
func (c *chart) leads(vertex, sink int) bool {
	var room [8]topology.Hop
	return len(c.toward(vertex, sink, 0, room[:0])) > 0
}
