package graph

import (
	"cmp"
	"container/heap"
	"math/bits"
	"slices"
)

// inward is a chart's moves, seen from their far ends.
type inward struct {
	bundles [][]bundle // by vertex
	entries []entry
	longest int32
}

// bundle is the entries of the equally long moves into one vertex.
type bundle struct{ length, first, end int32 }

type entry struct{ move, from int32 }

func (c *chart) reverse() *inward {
	into := make([][]entry, c.vertices())
	for from := range int32(len(into)) {
		for m := c.first[from]; m < c.first[from+1]; m++ {
			into[c.to[m]] = append(into[c.to[m]], entry{m, from})
		}
	}
	in := &inward{bundles: make([][]bundle, len(into)), entries: make([]entry, 0, len(c.to))}
	for vertex, entries := range into {
		slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(c.length[a.move], c.length[b.move]) })
		var bundles []bundle
		for _, e := range entries {
			if length := c.length[e.move]; len(bundles) == 0 || bundles[len(bundles)-1].length != length {
				bundles, in.longest = append(bundles, bundle{length, int32(len(in.entries)), 0}), max(in.longest, length)
			}
			in.entries = append(in.entries, e)
			bundles[len(bundles)-1].end = int32(len(in.entries))
		}
		in.bundles[vertex] = bundles
	}
	return in
}

// search returns for each move the targets to which it is on a shortest path.
// It is Dijkstra's algorithm, backwards from all targets at once.
func (c *chart) search(targets []int32) []uint64 {
	in, vertices := c.inward(), c.vertices()
	s := &sweep{
		inward: in, marks: make([]uint64, len(c.to)), reached: make([]reached, vertices),
		front: make([]int32, 0, vertices+1), waiting: make([][]offer, 1<<bits.Len32(uint32(in.longest))),
	}
	for i, router := range targets {
		for vertex := router * c.states; vertex < (router+1)*c.states; vertex++ {
			s.reached[vertex].fresh, s.front = 1<<i, append(s.front, vertex)
		}
	}
	for more := true; more; more = s.advance() {
		s.settle()
	}
	byMove := make([]uint64, len(c.to))
	for i, e := range in.entries {
		byMove[e.move] = s.marks[i]
	}
	return byMove
}

// sweep is one search. Its words have a bit for each target.
type sweep struct {
	*inward
	distance int32
	marks    []uint64  // what search returns, but by entry
	reached  []reached // by vertex
	front    []int32   // the vertices with a fresh target
	waiting  [][]offer // by distance, round a ring
	pending  distanceHeap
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
	for _, vertex := range s.front {
		r := &s.reached[vertex]
		targets := r.fresh
		r.known, r.fresh = r.known|targets, 0
		for _, b := range s.bundles[vertex] {
			offers := &s.waiting[int(s.distance+b.length)&(len(s.waiting)-1)]
			if len(*offers) == 0 {
				heap.Push(&s.pending, s.distance+b.length)
			}
			*offers = append(*offers, offer{b.first, b.end, targets})
		}
	}
}

// advance takes up the offers at the next distance, and reports false if none is left.
// Its loop has no branch that is hard to predict.
func (s *sweep) advance() bool {
	if len(s.pending) == 0 {
		return false
	}
	s.distance = heap.Pop(&s.pending).(int32)
	offers := &s.waiting[int(s.distance)&(len(s.waiting)-1)]
	reached, front, count := s.reached, s.front[:cap(s.front)], 0
	for _, o := range *offers {
		entries := s.entries[o.first:o.end]
		marks := s.marks[o.first:][:len(entries)]
		for i, e := range entries {
			r := &reached[e.from]
			before, found := r.fresh, o.targets&^r.known
			marks[i] |= found
			r.fresh, front[count] = before|found, e.from
			count += int((found | -found) &^ (before | -before) >> 63) // 1 if these are its first
		}
	}
	s.front, *offers = front[:count], (*offers)[:0]
	return true
}

type distanceHeap []int32

func (h distanceHeap) Len() int           { return len(h) }
func (h distanceHeap) Less(i, j int) bool { return h[i] < h[j] }
func (h distanceHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *distanceHeap) Push(x any)        { *h = append(*h, x.(int32)) }

func (h *distanceHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
