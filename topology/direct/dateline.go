package direct

import (
	"slices"

	"dualnet/topology"
)

// ringGuard is how dimension order keeps the rings of a torus from deadlock.
type ringGuard int8

const (
	unguarded ringGuard = iota
	// dateline uses class 0 up to and on the link that closes the ring, and class 1 once that
	// link is no longer ahead (Dally and Seitz, 1987).
	dateline
	// halves is BookSim's dim_order: a packet that enters a dimension above its sink keeps
	// class 1 for all of that dimension, and any other keeps class 0.
	halves
)

// torusOrder is dimension order on a torus: the shorter way round each ring, by a coin toss
// where both are as long.
type torusOrder struct {
	blind
	*grid
	name  string
	guard ringGuard
}

// newTorusOrder returns the dimension order of that name, or else the one with datelines.
func newTorusOrder(g *grid, name string) *torusOrder {
	switch name {
	case "shortest":
		return &torusOrder{grid: g, name: name, guard: unguarded}
	case "dor-halves":
		return &torusOrder{grid: g, name: name, guard: halves}
	}
	return &torusOrder{grid: g, name: "dor", guard: dateline}
}

func (t *torusOrder) Traits() topology.Traits {
	traits := topology.Traits{Name: t.name, Classes: 2, DeadlockFree: true}
	if t.guard == unguarded {
		traits.Classes, traits.DeadlockFree = 1, false
	}
	if slices.ContainsFunc(t.dims, func(k int) bool { return k%2 == 0 }) {
		traits.Selection = topology.Random
	}
	return traits
}

// Orbit implements analysis.Symmetric: only the classes differ from router to router.
func (*torusOrder) Orbit(_, output int) int { return output }

// FewerClasses says what to write in order to run with one virtual channel.
func (*torusOrder) FewerClasses() string { return withoutDatelines }

const withoutDatelines = "routing: shortest, which has no datelines and can deadlock"

func (t *torusOrder) Hops(at topology.Node, trip topology.Trip, hops []topology.Hop) []topology.Hop {
	if output, isOwn := ownOutput(at, trip.Dst, t.local()); isOwn {
		return freely(hops, output)
	}
	p, q := t.locate(int(at)), t.locate(trip.Dst)
	a := t.firstApart(p, q)
	x, y := a.of(p), a.of(q)
	up, down := t.ways(a, x, y)
	if up {
		hops = t.appendHop(hops, a, false, x > y, trip.State)
	}
	if down {
		hops = t.appendHop(hops, a, true, x > y, trip.State)
	}
	return hops
}

// appendHop appends the step along an axis of a packet whose coordinate is above its sink's, or below it.
func (t *torusOrder) appendHop(hops []topology.Hop, a *axis, down, above bool, state uint32) []topology.Hop {
	switch t.guard {
	case dateline:
		return topology.AppendHop(hops, a.port(down), classIf(down == above), 0)
	case halves: // the state is the dimension entered, from 1, and its class
		if entered := uint32(a.index + 1); state>>1 != entered {
			state = entered<<1 | uint32(classIf(above))
		}
		return topology.AppendHop(hops, a.port(down), int8(state&1), state)
	}
	return freely(hops, a.port(down))
}

// classIf returns class 1 if upper holds, and else class 0.
func classIf(upper bool) int8 {
	if upper {
		return 1
	}
	return 0
}
