package graph

import (
	"slices"

	"dualnet/topology"
	"dualnet/topology/hot"
)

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
	round bool // the graph looks the same from every router, so that the paths to sink 0 serve all
}

// NewShortest returns the shortest paths of a tabulable graph.
func NewShortest(g *Graph) *Shortest {
	return &Shortest{Graph: g, round: g.round(), chart: newChart(g, 1, func(router int32, moves []move) []move {
		for _, arc := range g.Out[router] {
			moves = append(moves, move{arc.Router, arc.Length, arc.Hop(0)})
		}
		return moves
	})}
}

// Toward appends each step from a router that lies on a shortest path to a sink's router.
func (s *Shortest) Toward(at, sink int, class int8, hops []topology.Hop) []topology.Hop {
	if s.round {
		at, sink = at-sink+len(s.Out)*hot.One(at < sink), 0
	}
	return s.chart.toward(at, sink, class, hops)
}

// Forget implements topology.Forgetful.
func (s *Shortest) Forget() { s.chart.forget() }

// round reports whether each router has the sink of its number, and the links of router 0 turned so far round a ring.
func (g *Graph) round() bool {
	if len(g.Exits) != len(g.Out) {
		return false
	}
	for router, arcs := range g.Out {
		turned := func(first, arc Arc) bool {
			first.Router = (first.Router + int32(router)) % int32(len(g.Out))
			return arc == first
		}
		if int(g.Exits[router].Router) != router || !slices.EqualFunc(g.Out[0], arcs, turned) {
			return false
		}
	}
	return true
}
