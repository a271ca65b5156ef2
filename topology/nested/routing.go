package nested

import (
	"dualnet/topology"
	"dualnet/topology/analysis"
	"dualnet/topology/random"
	"dualnet/topology/setting"
)

// routing takes a packet to its copy's gateway, across the outer network, and from the other
// gateway to its sink, each by that level's own routing. In a copy, packets on their way out
// have classes of their own, so that no level waits for one that comes before it.
type routing struct {
	*wiring
	across, within level
	traits         topology.Traits
}

// level is one level's routing.
type level struct {
	topology.Routing
	traits topology.Traits
}

// begin returns the state in which a packet reaches the level's first router. A level has no
// draw of its own, so its plan is fixed by the packet's ports.
func (l *level) begin(src, dst int, whole topology.Trip, scratch []topology.Hop) uint32 {
	trip := topology.Trip{Src: src, Dst: dst}
	if l.traits.Plans > 1 {
		stream := random.Stream(whole.Src).Fork(uint64(whole.Dst))
		trip.State = uint32(stream.IntN(l.traits.Plans))
	}
	return l.Hops(topology.Source(src), trip, scratch)[len(scratch)].State
}

func newRouting(w *wiring, outer, inner topology.Routing) (*routing, error) {
	const mostClasses = 64
	a, b := outer.Traits(), inner.Traits()
	r := &routing{wiring: w, across: level{outer, a}, within: level{inner, b}, traits: topology.Traits{
		Name: a.Name + ", " + b.Name, Classes: max(a.Classes, 2*b.Classes),
		Selection: max(a.Selection, b.Selection), ByClass: a.ByClass || b.ByClass, DeadlockFree: a.DeadlockFree && b.DeadlockFree,
	}}
	switch other := min(a.Selection, b.Selection); {
	case r.traits.Selection == topology.Weighted && other != topology.Weighted && other != topology.Single:
		return nil, setting.Errorf("", "ugal at one level cannot be mixed with a choice of paths at another, which even dor has half-way round a ring; write valiant in its place")
	case r.traits.Classes > mostClasses:
		return nil, setting.Errorf("", "this needs more than %d classes of virtual channels; write another routing", mostClasses)
	}
	return r, nil
}

func (r *routing) Traits() topology.Traits { return r.traits }

// IgnoresSource implements analysis.SourceBlind. Source routes and plans are picked at gateways.
func (r *routing) IgnoresSource() bool {
	blind := func(l level) bool {
		return analysis.IgnoresSource(l.Routing) && l.traits.Plans <= 1 && l.traits.Name != "source"
	}
	return blind(r.across) && blind(r.within)
}

func (r *routing) Hops(at topology.Node, trip topology.Trip, hops []topology.Hop) []topology.Hop {
	home, src := r.ports.Split(trip.Src)
	goal, dst := r.ports.Split(trip.Dst)
	first := len(hops)
	switch {
	case at.IsSource():
		if home != goal {
			dst = 0
		}
		return topology.AppendHop(hops, 0, topology.AnyClass, r.within.begin(src, dst, trip, hops))
	case int(at) >= r.firstOuter:
		at -= topology.Node(r.firstOuter)
		hops = r.across.Hops(at, topology.Trip{Src: home, Dst: goal, State: trip.State}, hops)
		if r.outer.Follow(hops[first].From(at)).Router == topology.ToSink {
			hops[first].State = r.within.begin(0, dst, trip, hops)
		}
		return hops
	}
	copied, router := r.routers.Split(int(at))
	classes := int8(r.within.traits.Classes)
	local, lowest := topology.Trip{Src: src, Dst: dst, State: trip.State}, classes
	if copied != goal {
		local.Dst, lowest = 0, 0
	}
	if copied != home {
		local.Src = 0
	}
	hops = r.within.Hops(topology.Node(router), local, hops)
	if r.inner.Follow(hops[first].From(topology.Node(router))).Router != topology.ToSink {
		for i, end := first, len(hops); i < end; i++ {
			hops = r.confine(hops, i, lowest, classes)
		}
	} else if copied != goal {
		hops[first] = r.leave(r.across.begin(copied, goal, trip, hops))
	}
	return hops
}

// confine moves hops[i] into so many classes from first on. If it may use any class, it takes the
// first and, if the engine chooses among hops, a copy is appended for each of the others.
func (r *routing) confine(hops []topology.Hop, i int, first, classes int8) []topology.Hop {
	if hops[i].Class != topology.AnyClass {
		hops[i].Class += first
		return hops
	}
	hops[i].Class = first
	for class := first + 1; class < first+classes && r.traits.Selection != topology.Single; class++ {
		hops = append(hops, hops[i])
		hops[len(hops)-1].Class = class
	}
	return hops
}

// leave returns the hop out of a copy.
func (r *routing) leave(state uint32) topology.Hop {
	hop := topology.Hop{Output: int32(r.exit.Output), Branch: int32(r.exit.Branch), State: state, Class: topology.AnyClass}
	if hop.Branch > 0 {
		hop.Class = 0 // the rest of a bus is kept for packets on their way in
	}
	return hop
}
