package analysis

import (
	"math/bits"
	"slices"

	"dualnet/topology/internal/graph"
)

// distances searches from every sender or, if that is too much, gives bounds from a few. Both lists are in order.
func distances(g *graph.Graph, senders, receivers []int32, symmetric bool) (diameter Bounds[int], mean Bounds[float64]) {
	const budget, atOnce = 80_000_000, 64
	starts := senders
	if symmetric {
		starts = senders[:1]
	}
	pairs := float64(len(starts)) * float64(len(receivers))
	for _, router := range starts {
		if _, both := slices.BinarySearch(receivers, router); both {
			pairs--
		}
	}
	all := newSurvey(g.Out, receivers)
	for done := 0; float64(all.work)*float64(len(starts)) <= budget*float64(done); {
		lot := starts[done:min(done+atOnce, len(starts))]
		if all.from(lot); done+len(lot) == len(starts) {
			average := float64(all.sum) / pairs
			return Bounds[int]{all.farthest, all.farthest}, Bounds[float64]{average, average}
		}
		done += len(lot)
	}
	if !slices.Equal(senders, receivers) {
		return Bounds[int]{all.farthest, len(g.Out)}, Bounds[float64]{1, float64(len(g.Out))}
	}
	// Any host can reach any other by way of the middle one.
	hosts := senders
	out, in := newSurvey(g.Out, hosts), newSurvey(g.In, hosts)
	out.from(hosts[len(hosts)/2:][:1])
	in.from(hosts[len(hosts)/2:][:1])
	return Bounds[int]{all.farthest, in.farthest + out.farthest}, Bounds[float64]{leastMeanDistance(g, len(hosts)), float64(in.sum+out.sum) / float64(len(hosts)-1)}
}

// survey adds up the distances to hosts. It searches breadth first from many routers at once,
// each with a bit of its own.
type survey struct {
	arcs                [][]graph.Arc
	isHost              []bool
	seen, front, next   []uint64
	farthest, sum, work int
}

func newSurvey(arcs [][]graph.Arc, hosts []int32) *survey {
	n := len(arcs)
	s := &survey{arcs: arcs, isHost: make([]bool, n), seen: make([]uint64, n), front: make([]uint64, n), next: make([]uint64, n)}
	for _, host := range hosts {
		s.isHost[host] = true
	}
	return s
}

// from adds the distances from at most 64 routers.
func (s *survey) from(starts []int32) {
	clear(s.seen)
	var active, reached []int32
	for i, router := range starts {
		s.seen[router], s.front[router], active = 1<<i, 1<<i, append(active, router)
	}
	for distance := 0; len(active) > 0; distance++ {
		for _, router := range active {
			front := s.front[router]
			if s.front[router] = 0; s.isHost[router] {
				s.farthest, s.sum = max(s.farthest, distance), s.sum+distance*bits.OnesCount64(front)
			}
			for _, arc := range s.arcs[router] {
				if fresh := front &^ s.seen[arc.Router]; fresh != 0 {
					if s.next[arc.Router] == 0 {
						reached = append(reached, arc.Router)
					}
					s.next[arc.Router] |= fresh
					s.seen[arc.Router] |= fresh
				}
			}
			s.work += 4 + len(s.arcs[router])
		}
		active, reached, s.front, s.next = reached, active[:0], s.next, s.front
	}
}

// leastMeanDistance is the Moore bound: with degree d, at most d^k routers lie k links away.
func leastMeanDistance(g *graph.Graph, hosts int) float64 {
	degree, sum := 0, 0
	for _, arcs := range g.Out {
		degree = max(degree, len(arcs))
	}
	for left, links, room := hosts-1, 1, degree; left > 0; left, links, room = left-room, links+1, room*degree {
		sum += links * min(left, room)
	}
	return float64(sum) / float64(hosts-1)
}
