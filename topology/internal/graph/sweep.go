package graph

import (
	"cmp"
	"container/heap"
	"math/bits"
	"slices"

	"dualnet/topology/hot"
)

// inward is a chart's moves, seen from their far ends. There they are called entries.
type inward struct {
	first       []int32 // by vertex: where its bundles begin; with one more at the end
	bundles     []bundle
	moves, from []int32 // by entry
	longest     int32
}

// bundle is the entries of the equally long moves into one vertex.
type bundle struct{ length, first, end int32 }

func (c *chart) reverse() *inward {
	type entry struct{ move, from int32 }
	into := make([][]entry, c.vertices())
	for from := range int32(len(into)) {
		for m := c.spots[from].first; m < c.spots[from+1].first; m++ {
			into[c.to[m]] = append(into[c.to[m]], entry{m, from})
		}
	}
	in := &inward{first: []int32{0}}
	for _, entries := range into {
		slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(c.length[a.move], c.length[b.move]) })
		for i, e := range entries {
			if length := c.length[e.move]; i == 0 || c.length[entries[i-1].move] != length {
				in.bundles, in.longest = append(in.bundles, bundle{length, int32(len(in.moves)), 0}), max(in.longest, length)
			}
			in.moves, in.from = append(in.moves, e.move), append(in.from, e.from)
			in.bundles[len(in.bundles)-1].end = int32(len(in.moves))
		}
		in.first = append(in.first, int32(len(in.bundles)))
	}
	return in
}

// search returns for each move the targets to which it is on a shortest path, in memory of the sweep's.
// It is Dijkstra's algorithm, backwards from all targets at once.
func (s *sweep) search(targets []int32, states int32) []uint64 {
	clear(s.marks)
	clear(s.reached)
	s.distance, s.front = 0, s.front[:0]
	for i, router := range targets {
		for vertex := router * states; vertex < (router+1)*states; vertex++ {
			s.reached[vertex].fresh, s.front = 1<<i, append(s.front, vertex)
		}
	}
	for more := true; more; more = s.advance() {
		s.settle()
	}
	for entry, move := range s.moves {
		s.byMove[move] = s.marks[entry]
	}
	return s.byMove
}

// sweep is what one search needs. Its words have a bit for each target.
type sweep struct {
	inward
	distance      int32
	marks, byMove []uint64          // what search returns, by entry and by move
	reached       []reached         // by vertex
	front         []int32           // the vertices with a fresh target
	waiting       [][]offer         // by distance, round a ring
	pending       leastFirst[int32] // distances
}

func newSweep(in *inward) *sweep {
	return &sweep{
		inward: *in, marks: make([]uint64, len(in.moves)), byMove: make([]uint64, len(in.moves)), reached: make([]reached, len(in.first)-1),
		front: make([]int32, 0, len(in.first)), waiting: make([][]offer, 1<<bits.Len32(uint32(in.longest))),
	}
}

// reached is the targets that are nearer to a vertex than the sweep's distance, and those that are just so far.
type reached struct{ known, fresh uint64 }

// offer is a bundle whose moves lead to some targets over a certain distance.
type offer struct {
	first, end int32
	targets    uint64
}

// settle makes the fresh targets known, and offers them to the vertices before.
func (s *sweep) settle() {
	length, offers := int32(0), *s.after(0) // the latest, since most bundles are equally long
	for _, vertex := range s.front {
		r := hot.At(s.reached, vertex)
		targets := r.fresh
		r.known, r.fresh = r.known|targets, 0
		for i, end := *hot.At(s.first, vertex), *hot.At(s.first, vertex+1); i < end; i++ {
			b := hot.At(s.bundles, i)
			if b.length != length {
				*s.after(length) = offers
				if length, offers = b.length, *s.after(b.length); len(offers) == 0 {
					heap.Push(&s.pending, s.distance+length)
				}
			}
			offers = append(offers, offer{b.first, b.end, targets})
		}
	}
	*s.after(length) = offers
}

// after returns the offers that are due so much further on.
func (s *sweep) after(length int32) *[]offer {
	return &s.waiting[int(s.distance+length)&(len(s.waiting)-1)]
}

// advance takes up the offers at the next distance, and reports false if none is left.
// Its loop has no branch that is hard to predict.
func (s *sweep) advance() bool {
	if len(s.pending) == 0 {
		return false
	}
	s.distance = heap.Pop(&s.pending).(int32)
	offers := s.after(0)
	reached, front, from, marks, count := s.reached, s.front, s.from, s.marks, 0
	for _, o := range *offers {
		for entry := o.first; entry < o.end; entry++ {
			vertex := *hot.At(from, entry)
			r := hot.At(reached, vertex)
			before, found := r.fresh, o.targets&^r.known
			*hot.At(marks, entry) |= found
			r.fresh, *hot.At(front, count) = before|found, vertex
			count += hot.One(before == 0) & hot.One(found != 0) // if these are its first
		}
	}
	s.front, *offers = front[:count], (*offers)[:0]
	return true
}

// leastFirst is a heap.Interface.
type leastFirst[T cmp.Ordered] []T

func (h leastFirst[T]) Len() int           { return len(h) }
func (h leastFirst[T]) Less(i, j int) bool { return h[i] < h[j] }
func (h leastFirst[T]) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *leastFirst[T]) Push(x any)        { *h = append(*h, x.(T)) }

func (h *leastFirst[T]) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
