package graph

import "dualnet/topology"

// The largest network for which routing tables are kept.
const (
	MostRouters = 1<<15 - 1
	MostEntries = 1 << 28 // routers times destinations
	MostLinks   = 1 << 21
)

// Tabulable reports whether a wiring is small enough for routing tables.
func Tabulable(w topology.Wiring) bool {
	size := w.Size()
	return size.Routers <= MostRouters && size.Routers*min(size.Routers, size.Sinks) <= MostEntries && Fits(w, MostLinks)
}

// Shortest knows the paths of least length in a graph.
type Shortest struct {
	*Graph
	chart *chart
}

// NewShortest returns the shortest paths of a tabulable graph.
func NewShortest(g *Graph) *Shortest {
	return &Shortest{g, newChart(g, 1, func(router int32, moves []move) []move {
		for _, arc := range g.Out[router] {
			moves = append(moves, move{arc.Router, arc.Length, arc.Hop(0)})
		}
		return moves
	})}
}

// Toward appends each step from a router that lies on a shortest path to a sink's router.
func (s *Shortest) Toward(at, sink int, class int8, hops []topology.Hop) []topology.Hop {
	return s.chart.toward(at, sink, class, hops)
}
