package trace

import (
	"math"

	"dualnet/topology/hot"
)

// graph is the dependencies that lie within one batch, which are most. It is built on another core,
// and leaves a run little to do but count down. A place is a row's number within the batch.
type graph struct {
	outside []int32 // the places that depend on earlier batches too, which the graph leaves out
	missing []int32 // by place: the packets that it still waits for; negative if it is left out
	first   []int32 // by place: the edge to a dependant. After the last comes one more, without any.
	edges   []edge  // the first stands for none
	ready   placeSet

	needers, visits []int32 // scratch
}

type edge struct{ dependant, next int32 }

func (g *graph) build(r *rows) {
	g.needers = r.listNeeders(g.needers)
	g.count(r.bounds)
	g.link(r.needs, g.needers)
	g.visits = hot.Resized(g.visits, len(g.edges))
}

// count notes how many packets each place waits for.
func (g *graph) count(bounds []int64) {
	missing := hot.Resized(g.missing, len(bounds)-1)
	g.missing, g.ready = missing, placeSet{}
	for base := 0; base < len(missing); base += 64 {
		var free uint64
		for place := min(base+64, len(missing)) - 1; place >= base; place-- {
			needs := int32(*hot.At(bounds, place+1) - *hot.At(bounds, place))
			*hot.At(missing, place), free = needs, 2*free+uint64(hot.One(needs == 0))
		}
		g.ready.words[base/64] = free
		g.ready.used |= uint64(hot.One(free != 0)) << (base / 64)
	}
}

// link makes an edge of each need that lies within the batch.
func (g *graph) link(needs []int64, needers []int32) {
	first, edges := hot.Resized(g.first, len(g.missing)+1), hot.Resized(g.edges, len(needers)+1)
	g.first, g.edges, g.outside = first, edges, g.outside[:0]
	clear(first)
	for i, place := range needers {
		if earlier := int64(place) - needs[i]; earlier >= 0 {
			list := hot.At(first, int(earlier))
			*hot.At(edges, i+1), *list = edge{place, *list}, int32(i+1)
		} else if g.missing[place] > 0 {
			g.missing[place], g.outside = -1, append(g.outside, place)
		}
	}
}

// end counts down the dependants of some rows, which may lie before the batch.
// It follows all their lists in one loop, since the end of each could not be predicted.
func (g *graph) end(rows []uint32, firstRow uint32) {
	visits, first, edges, missing, n := g.visits, g.first, g.edges, g.missing, 0
	for _, row := range rows {
		e := *hot.At(first, min(row-firstRow, uint32(len(first)-1)))
		*hot.At(visits, n) = e
		n += hot.One(e != 0)
	}
	for i := 0; i < n; i++ {
		e := *hot.At(edges, *hot.At(visits, i))
		left := hot.At(missing, e.dependant)
		*left--
		g.ready.addIf(*left == 0, e.dependant)
		*hot.At(visits, n) = e.next
		n += hot.One(e.next != 0)
	}
}

// placeSet is a set of places in a batch.
type placeSet struct {
	words [batchRows / 64]uint64
	used  uint64 // a bit for each word that is not 0
}

// placeList has room for what is taken from a placeSet.
type placeList struct {
	words  [batchRows / 64]hot.Word
	places [batchRows + hot.Spare]int32
}

func (s *placeSet) addIf(condition bool, place int32) {
	bit, i := uint64(hot.One(condition)), uint32(place)/64%64
	s.words[i] |= bit << (place & 63)
	s.used |= bit << i
}

// least returns batchRows if the set is empty.
func (s *placeSet) least() int {
	if s.used == 0 {
		return batchRows
	}
	i := hot.Lowest(s.used) & 63
	return int(64*i + hot.Lowest(s.words[i]))
}

// takeBefore removes the places below an end, and lists them in order.
func (s *placeSet) takeBefore(end int, list *placeList) []int32 {
	n := 0
	for used := s.used &^ (math.MaxUint64 << uint((end+63)/64)); used != 0; used &= used - 1 {
		i := hot.Lowest(used) & 63
		places := s.words[i] &^ (math.MaxUint64 << uint(end-64*int(i)))
		s.words[i] ^= places
		s.used &^= uint64(hot.One(s.words[i] == 0)) << i
		list.words[n&63], n = hot.Word{Bits: places, First: 64 * i}, n+1
	}
	return list.places[:hot.List(list.places[:], list.words[:n])]
}
