package graph

import (
	"math/rand/v2"
	"slices"
	"testing"

	"dualnet/topology"
)

// randomGraph has one-way links, and a sink at each router.
func randomGraph(draw *rand.Rand, routers, degree int, longest int32) *Graph {
	g := &Graph{Out: make([][]Arc, routers)}
	for router := range int32(routers) {
		for output := range int32(draw.IntN(2 * degree)) {
			if to := draw.Int32N(int32(routers)); to != router {
				g.Out[router] = append(g.Out[router], Arc{Router: to, Output: output, Length: 1 + draw.Int32N(longest)})
			}
		}
		g.Exits = append(g.Exits, Arc{Router: router})
	}
	g.In = reverse(g.Out)
	return g
}

// circulant gives every router the links of the first that has any, turned round a ring.
func circulant(g *Graph) *Graph {
	first, routers := g.Out[slices.IndexFunc(g.Out, func(arcs []Arc) bool { return len(arcs) > 0 })], int32(len(g.Out))
	for router := range routers {
		g.Out[router] = slices.Clone(first)
		for i := range first {
			g.Out[router][i].Router = (max(1, first[i].Router) + router) % routers
		}
	}
	g.In = reverse(g.Out)
	return g
}

const far = 1 << 30

// distancesTo is the Bellman–Ford algorithm.
func distancesTo(g *Graph, target int) []int32 {
	distances := slices.Repeat([]int32{far}, len(g.Out))
	distances[target] = 0
	for changed := true; changed; {
		changed = false
		for router, arcs := range g.Out {
			for _, arc := range arcs {
				if through := distances[arc.Router] + arc.Length; through < distances[router] {
					distances[router], changed = through, true
				}
			}
		}
	}
	return distances
}

func TestChartsHaveExactlyTheShortestPaths(t *testing.T) {
	draw := rand.New(rand.NewPCG(1, 2))
	for _, degree := range []int{1, 3, 20, 100} { // the last has lists in place of marks
		for i, longest := range []int32{1, 4, 10_000, 3} {
			g, round := randomGraph(draw, 150, degree, longest), i == 3
			if round {
				g = circulant(g)
			}
			shortest, upDown := NewShortest(g), NewUpDown(g)
			if shortest.round != round {
				t.Errorf("degree %d, lengths to %d: round is %t", degree, longest, shortest.round)
			}
			for sink := range g.Exits {
				distances := distancesTo(g, sink)
				for router, arcs := range g.Out {
					var want []topology.Hop
					for _, arc := range arcs {
						if distances[arc.Router]+arc.Length == distances[router] {
							want = append(want, arc.Hop(2))
						}
					}
					if got := shortest.Toward(router, sink, 2, nil); !slices.Equal(got, want) || upDown.Reaches(router, sink) != (distances[router] < far) {
						t.Fatalf("degree %d, lengths to %d: %d→%d has the steps %v, want %v", degree, longest, router, sink, got, want)
					}
				}
				stops := []topology.Stop{{Router: int32(sink), State: Descending}, {Router: int32(len(g.Out) - 1), Dst: int32(sink)}}
				shortest.Touch(stops)
				if upDown.Touch(stops); sink == 100 {
					shortest.Forget()
					upDown.Forget()
				}
			}
		}
	}
}
