package direct

import (
	"dualnet/topology"
	"dualnet/topology/internal/graph"
)

// productive lists the steps that bring a packet nearer to its sink.
type productive interface {
	// Toward appends them in the given class. There is none at the sink's own router.
	Toward(at, sink int, class int8, hops []topology.Hop) []topology.Hop
}

func adaptiveTraits(name string, classes int) topology.Traits {
	return topology.Traits{Name: name, Classes: classes, Selection: topology.Adaptive, DeadlockFree: true}
}

// escaping permits every shortest path in the last class. The classes before it belong to a
// deadlock-free routing, which a blocked packet escapes to (Duato, 1993). A packet stays with
// that routing for as long as that gives it a state, unless it may return.
type escaping struct {
	blind
	paths  productive
	escape topology.Routing
	class  int8
	// returns is how often a packet may leave an up*/down* path. The limit rules out livelock.
	returns uint32
}

// oneReturn is the unit in which a trip's State counts them, above the bits of up*/down*.
const oneReturn = graph.Descending << 1

func newEscaping(paths productive, escape topology.Routing) *escaping {
	return &escaping{paths: paths, escape: escape, class: int8(escape.Traits().Classes)}
}

func (e *escaping) Traits() topology.Traits { return adaptiveTraits("adaptive", int(e.class)+1) }

// FewerClasses says what to write in order to run with one virtual channel.
func (e *escaping) FewerClasses() string {
	if e.class == 1 {
		return "routing: " + e.escape.Traits().Name
	}
	return withoutDatelines
}

// confined reports whether a trip has escaped, and may not return.
func (e *escaping) confined(state uint32) bool {
	return state%oneReturn != 0 && state >= e.returns*oneReturn
}

// UsualHops implements topology.Escaping.
func (e *escaping) UsualHops(at topology.Node, trip topology.Trip, hops []topology.Hop) []topology.Hop {
	if at.IsSource() || e.confined(trip.State) {
		return hops
	}
	first, returned := len(hops), (trip.State+oneReturn-1)&^(oneReturn-1) // one more if it leaves an escape
	hops = e.paths.Toward(int(at), trip.Dst, e.class, hops)
	for i := first; returned != 0 && i < len(hops); i++ {
		hops[i].State = returned
	}
	return hops
}

func (e *escaping) Hops(at topology.Node, trip topology.Trip, hops []topology.Hop) []topology.Hop {
	if at.IsSource() {
		return freely(hops, 0)
	}
	first := len(hops)
	hops = e.UsualHops(at, trip, hops)
	escapes := len(hops)
	hops = e.escape.Hops(at, trip, hops)
	for i := escapes; i < len(hops); i++ {
		if hops[i].State |= trip.State &^ (oneReturn - 1); escapes > first { // else it has arrived, or may not return
			hops[i].Class, hops[i].Escape = max(0, hops[i].Class), true
		}
	}
	return hops
}

// tabulatedEscaping is escaping on a graph that has no formula for its paths.
type tabulatedEscaping struct {
	escaping
	shortest *graph.Shortest
	upDown   *graph.UpDown
}

func (t *tabulatedEscaping) Traits() topology.Traits {
	traits := t.escaping.Traits()
	traits.Strays = true
	return traits
}

// Touch implements topology.Tabulated.
func (t *tabulatedEscaping) Touch(stops []topology.Stop) int {
	var confined uint32 // few packets use up their returns
	if t.returns == 0 {
		confined = oneReturn - 1
	}
	return graph.TouchBoth(t.shortest, t.upDown, confined, stops)
}

// Forget implements topology.Forgetful.
func (t *tabulatedEscaping) Forget() {
	t.shortest.Forget()
	t.upDown.Forget()
}

// ForWholePackets returns the routing for buffers that each hold a whole packet. One that leaves
// an escape channel then holds none while it waits, so it may take a shortest path again (Duato,
// 1996). Otherwise most packets on long paths end up on those that crowd the up*/down* root.
func (t *tabulatedEscaping) ForWholePackets() topology.Routing {
	const mostReturns = 16
	returning := *t
	returning.returns = mostReturns
	return &returning
}

// westFirst is the turn model of Glass and Ni (1992) on a mesh: a packet first makes its moves
// down every dimension but the last, and then the others, each lot in any order.
type westFirst struct {
	blind
	*grid
}

func (westFirst) Traits() topology.Traits { return adaptiveTraits("west-first", 1) }

func (w westFirst) Hops(at topology.Node, trip topology.Trip, hops []topology.Hop) []topology.Hop {
	if output, isOwn := ownOutput(at, trip.Dst, w.local()); isOwn {
		return freely(hops, output)
	}
	first := len(hops)
	hops = w.Toward(int(at), trip.Dst, topology.AnyClass, hops)
	west := hops[:first]
	for _, hop := range hops[first:] {
		if hop.Output&1 == 1 && int(hop.Output) < w.local()-2 {
			west = append(west, hop)
		}
	}
	if len(west) > first {
		return west
	}
	return hops
}

// twoNetworks permits every shortest path of a two-dimensional mesh. Packets bound east and
// packets bound west form two virtual networks, neither of which has a cycle. They share only
// the columns, where each has a class. A trip's State is its class plus 1.
type twoNetworks struct {
	blind
	*grid
}

func (twoNetworks) Traits() topology.Traits { return adaptiveTraits("adaptive", 2) }

// FewerClasses says what to write in order to run with one virtual channel.
func (twoNetworks) FewerClasses() string { return "routing: west-first" }

func (t twoNetworks) Hops(at topology.Node, trip topology.Trip, hops []topology.Hop) []topology.Hop {
	if output, isOwn := ownOutput(at, trip.Dst, t.local()); isOwn {
		return freely(hops, output)
	}
	first := len(hops)
	hops = t.Toward(int(at), trip.Dst, topology.AnyClass, hops)
	state := trip.State
	if hops[first].Output < 2 {
		state = uint32(hops[first].Output) + 1
	}
	if state == 0 { // a packet that starts in its sink's column may join either network
		hops[first].Class, hops[first].State = 0, 1
		return topology.AppendHop(hops, int(hops[first].Output), 1, 2)
	}
	for i := first; i < len(hops); i++ {
		if hops[i].State = state; hops[i].Output >= 2 {
			hops[i].Class = int8(state - 1)
		}
	}
	return hops
}

// shortestPaths permits every path of least delay, with nothing to keep it from deadlock.
type shortestPaths struct {
	blind
	*graph.Shortest
}

func (shortestPaths) Traits() topology.Traits {
	return topology.Traits{Name: "shortest", Classes: 1, Selection: topology.Adaptive}
}

func (s shortestPaths) Hops(at topology.Node, trip topology.Trip, hops []topology.Hop) []topology.Hop {
	switch exit := s.Exits[trip.Dst]; {
	case at.IsSource():
		return freely(hops, 0)
	case int(at) == int(exit.Router):
		return freely(hops, int(exit.Output))
	}
	return s.Toward(int(at), trip.Dst, topology.AnyClass, hops)
}

// first appends only the first of the hops.
func (s shortestPaths) first(at topology.Node, trip topology.Trip, hops []topology.Hop) []topology.Hop {
	return s.Hops(at, trip, hops)[:len(hops)+1]
}

// upDown permits the shortest up*/down* paths.
type upDown struct {
	blind
	*graph.UpDown
}

func (u upDown) Traits() topology.Traits { return adaptiveTraits("up-down", u.Classes) }

func (u upDown) Hops(at topology.Node, trip topology.Trip, hops []topology.Hop) []topology.Hop {
	if at.IsSource() {
		return freely(hops, 0)
	}
	return u.Toward(int(at), trip, 0, hops)
}
