package trace

import (
	"iter"
	"math"
	"math/bits"
	"slices"
)

// graph is the dependencies that lie within one batch, which are most. It is built on another core,
// and leaves a run little to do but count down. A place is a row's number within the batch.
type graph struct {
	outside []int32 // the places that depend on earlier batches too, which the graph leaves out
	missing []int32 // by place: the packets that it still waits for
	first   []int32 // by place: the edge to a dependant. After the last comes one more, without any.
	edges   []edge  // the first stands for none
	ready   placeSet
	visits  []int32 // scratch
}

type edge struct{ dependant, next int32 }

func (g *graph) build(b *block) {
	g.outside, g.edges, g.ready = g.outside[:0], append(g.edges[:0], edge{}), placeSet{}
	g.missing, g.first = append(g.missing[:0], make([]int32, b.count)...), append(g.first[:0], make([]int32, b.count+1)...)
	for place := range b.count {
		from, to := int(b.bounds.at(place)), int(b.bounds.at(place+1))
		inner := from
		for inner < to && b.needs.at(inner) <= int64(place) {
			inner++
		}
		if inner < to {
			g.outside = append(g.outside, int32(place))
			continue
		}
		for i := from; i < to; i++ {
			first := &g.first[place-int(b.needs.at(i))]
			g.edges = append(g.edges, edge{int32(place), *first})
			*first = int32(len(g.edges) - 1)
		}
		g.missing[place] = int32(to - from)
		g.ready.addIf(from == to, int32(place))
	}
	g.visits = slices.Grow(g.visits[:0], len(g.edges))[:len(g.edges)]
}

// end counts down the dependants of some rows, which may lie before the batch.
// It follows all their lists in one loop, since the end of each could not be predicted.
func (g *graph) end(rows []uint32, firstRow uint32) {
	visits, first, edges, missing, n := g.visits, g.first, g.edges, g.missing, 0
	for _, row := range rows {
		e := first[min(row-firstRow, uint32(len(first)-1))]
		visits[n] = e
		n += oneIf(e != 0)
	}
	for i := 0; i < n; i++ {
		e := edges[visits[i]]
		left := missing[e.dependant] - 1
		missing[e.dependant] = left
		g.ready.addIf(left == 0, e.dependant)
		visits[n] = e.next
		n += oneIf(e.next != 0)
	}
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// placeSet is a set of places in a batch.
type placeSet struct {
	words [batchRows / 64]uint64
	used  uint64 // a bit for each word that is not 0
}

func (s *placeSet) addIf(condition bool, place int32) {
	bit, i := uint64(oneIf(condition)), uint32(place)/64%64
	s.words[i] |= bit << (place & 63)
	s.used |= bit << i
}

// least returns batchRows if the set is empty.
func (s *placeSet) least() int {
	if s.used == 0 {
		return batchRows
	}
	i := bits.TrailingZeros64(s.used) % 64
	return 64*i + bits.TrailingZeros64(s.words[i])
}

// takeBefore removes the places below an end from the first word that has any, and returns them as bits from a base.
func (s *placeSet) takeBefore(end int) (places uint64, base int) {
	i := bits.TrailingZeros64(s.used) % 64
	places = s.words[i] &^ (math.MaxUint64 << uint(max(0, end-64*i)))
	s.words[i] ^= places
	s.used &^= uint64(oneIf(s.words[i] == 0)) << i
	return places, 64 * i
}

// before yields the places below an end in order, and removes them.
func (s *placeSet) before(end int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for places, base := s.takeBefore(end); places != 0; places, base = s.takeBefore(end) {
			for ; places != 0; places &= places - 1 {
				if !yield(base + bits.TrailingZeros64(places)) {
					return
				}
			}
		}
	}
}
