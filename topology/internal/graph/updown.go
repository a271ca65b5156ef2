package graph

import (
	"slices"

	"dualnet/topology"
)

// UpDown is up*/down* routing, extended to graphs with one-way links. Each strongly connected
// component has a root. A path climbs towards the root and then descends, never to climb again
// until it enters another component, so that no channels can wait for each other in a cycle.
// There is such a path wherever there is any.
//
// Where two-way links hold each component together, a link is either up or down, and one class
// of virtual channels is enough. Elsewhere it can be both, and each direction has a class.
type UpDown struct {
	*Graph
	Classes int

	component  []int32
	climb, dip []int32 // ranks: an up link lowers climb, and a down link raises dip
	chart      *chart  // vertex 2·router is a packet that is climbing, and the next one that is descending
}

// Bits of Trip.State.
const (
	Climbing   = 1 << iota // on an up*/down* path
	Descending             // on such a path, after its first down link
	// Diverted marks a packet that a fault has sent round. Routings leave this bit alone.
	Diverted = 1 << 31
)

// NewUpDown returns the up*/down* paths of a tabulable graph. A component's root is the first of
// some routers that it has, or else its lowest.
func NewUpDown(g *Graph, roots ...int) *UpDown {
	u := &UpDown{Graph: g, Classes: 1, component: g.Components()}
	u.climb = u.rank(g.twoWay(), roots)
	u.dip = u.climb
	if slices.Contains(u.climb, None) {
		u.Classes, u.climb, u.dip = 2, u.rank(g.In, roots), u.rank(g.Out, roots)
	}
	u.chart = newChart(g, 2, u.moves)
	return u
}

// twoWay returns the arcs that have an opposite one.
func (g *Graph) twoWay() [][]Arc {
	both := make([][]Arc, len(g.Out))
	leadsTo := slices.Repeat([]int{None}, len(g.Out))
	for router := range both {
		for _, arc := range g.In[router] {
			leadsTo[arc.Router] = router
		}
		both[router] = slices.DeleteFunc(slices.Clone(g.Out[router]), func(arc Arc) bool { return leadsTo[arc.Router] != router })
	}
	return both
}

// rank numbers the routers of each component in breadth-first order from its root.
func (u *UpDown) rank(arcs [][]Arc, roots []int) []int32 {
	rank, ranked := slices.Repeat([]int32{None}, len(arcs)), make([]bool, len(arcs))
	search := func(root int) {
		component := u.component[root]
		if ranked[component] {
			return
		}
		ranked[component], rank[root] = true, 0
		for order, i := []int32{int32(root)}, 0; i < len(order); i++ {
			for _, arc := range arcs[order[i]] {
				if rank[arc.Router] == None && u.component[arc.Router] == component {
					rank[arc.Router] = int32(len(order))
					order = append(order, arc.Router)
				}
			}
		}
	}
	for _, root := range roots {
		search(root)
	}
	for router := range arcs {
		search(router)
	}
	return rank
}

// moves appends the links that a packet may take from a vertex. Where it may go on climbing it
// does, since that leaves it more choice.
func (u *UpDown) moves(vertex int32, moves []move) []move {
	from, climbing := vertex/2, vertex%2 == 0
	for _, arc := range u.Out[from] {
		to, hop := arc.Router, arc.Hop(0)
		hop.Weight = 1 // the steps offered together are equally long
		switch {
		case u.component[from] != u.component[to] || climbing && u.climb[to] < u.climb[from]:
			hop.State = Climbing
			moves = append(moves, move{2 * to, arc.Length, hop})
		case u.dip[to] > u.dip[from]:
			hop.State, hop.Class = Descending, int8(u.Classes-1)
			moves = append(moves, move{2*to + 1, arc.Length, hop})
		}
	}
	return moves
}

// Forget implements topology.Forgetful.
func (u *UpDown) Forget() { u.chart.forget() }

// Joins reports whether all routers but some reach each other.
func (u *UpDown) Joins(but map[int]bool) bool {
	root := int32(None)
	for router, component := range u.component {
		if but[router] {
			continue
		}
		if root != None && component != root {
			return false
		}
		root = component
	}
	return true
}

// Reaches reports whether any path leads from a router to a sink.
func (u *UpDown) Reaches(router, sink int) bool {
	target := u.Exits[sink].Router
	return target != None && (u.component[router] == u.component[target] || u.chart.leads(2*router, sink))
}

// Toward appends the steps of the shortest permitted paths from a router, in the classes from first on.
func (u *UpDown) Toward(at int, trip topology.Trip, first int8, hops []topology.Hop) []topology.Hop {
	before := len(hops)
	if trip.State&Descending != 0 {
		hops = u.chart.toward(2*at+1, trip.Dst, first, hops)
	}
	// Only a deflected packet can be descending where that leads nowhere. It starts afresh.
	if len(hops) == before {
		hops = u.chart.toward(2*at, trip.Dst, first, hops)
	}
	if exit := &u.Exits[trip.Dst]; len(hops) == before && int(exit.Router) == at {
		return append(hops, exit.Hop(topology.AnyClass))
	}
	return hops
}
