package fault

import (
	"slices"
	"sync"
	"sync/atomic"

	"dualnet/topology"
	"dualnet/topology/analysis"
)

// survivors permits those paths of a routing that no fault has cut. A part of a routing that is
// free of deadlock is so too, unless it loses escape steps; staged networks need none.
type survivors struct {
	*damage
	whole topology.Routing
	// verdicts has two bits for each sink and router, which remember what leadsOn found.
	// It is nil if that depends on the source, or if they are too many.
	verdicts func() []atomic.Uint32
	routers  int
	// sinks has a verdict for each sink, which says whether no router is a dead end on the way to it.
	// It is nil if that would take long to find.
	sinks   []atomic.Uint32
	fanning topology.Fanning // the whole routing's short cut, or nil
}

// The bits of a verdict.
const (
	searched = 1 << iota
	leading
	verdictsInWord = 16
)

func newSurvivors(network *topology.Network, d *damage) *survivors {
	const mostVerdicts = 1 << 29
	size := network.Wiring.Size()
	s := &survivors{damage: d, whole: network.Routing, routers: size.Routers}
	if s.IgnoresSource() && size.Routers <= mostVerdicts/size.Sinks {
		s.verdicts = sync.OnceValue(func() []atomic.Uint32 {
			return make([]atomic.Uint32, size.Routers*size.Sinks/verdictsInWord+1)
		})
	}
	const mostSinks = 1 << 20
	s.fanning, _ = s.whole.(topology.Fanning)
	if steered, ok := s.whole.(topology.Steered); ok {
		s.fanning = narrowFan{steered.Steering}
	}
	if s.fanning != nil && size.Sinks <= mostSinks {
		s.sinks = make([]atomic.Uint32, size.Sinks)
	}
	return s
}

// narrowFan makes a Fanning of a Steering.
type narrowFan struct{ topology.Steering }

func (n narrowFan) Fan(router, dst int) (first, count int) { return n.Output(router, dst), 1 }

// Fan implements topology.Fanning, where the faults take nothing from a fan.
func (s *survivors) Fan(router, dst int) (first, count int) {
	if !s.hasNoDeadEnd(dst) || s.outlets[router].hurt {
		return 0, 0
	}
	return s.fanning.Fan(router, dst)
}

// hasNoDeadEnd reports whether every open link of a path to a sink is known to lead on to it. That
// holds if each hurt router on such a path keeps a step, as with few faults it does for most sinks.
func (s *survivors) hasNoDeadEnd(sink int) bool {
	const mostHurt = 1 << 10
	if s.sinks == nil {
		return false
	}
	verdict := s.sinks[sink].Load()
	if verdict == 0 {
		s.survey()
		verdict = searched
		if s.outlets != nil && len(s.hurt) <= mostHurt && !slices.ContainsFunc(s.hurt, func(router int) bool { return s.strands(router, sink) }) {
			verdict |= leading
		}
		s.sinks[sink].Store(verdict)
	}
	return verdict&leading != 0
}

// strands reports whether a router is on a path to a sink, and has no open step towards it.
func (s *survivors) strands(router, sink int) bool {
	end := topology.End{Router: router}
	for end.Router >= 0 {
		first, count := s.fanning.Fan(end.Router, sink)
		ends := s.outlets[end.Router].ends
		if first < 0 || first+count > len(ends) { // a routing may answer anything off its paths
			return false
		}
		if end.Router == router && slices.ContainsFunc(ends[first:first+count], func(end int32) bool { return end != blocked }) {
			return false
		}
		end = s.wiring.Follow(topology.Link{From: topology.Node(end.Router), Output: first})
	}
	return end.Input == sink
}

func (s *survivors) Traits() topology.Traits { return s.whole.Traits() }

func (s *survivors) IgnoresSource() bool { return analysis.IgnoresSource(s.whole) }

func (s *survivors) Hops(at topology.Node, trip topology.Trip, hops []topology.Hop) []topology.Hop {
	s.survey()
	kept, simple := len(hops), s.hasNoDeadEnd(trip.Dst)
	hops = s.whole.Hops(at, trip, hops)
	for i, end := kept, len(hops); i < end; i++ {
		if router, open := s.follow(at, &hops[i]); open && (simple || s.works(router, trip, hops[i].State, &hops)) {
			hops[kept] = hops[i]
			kept++
		}
	}
	return hops[:kept]
}

// works reports whether an unbroken path leads on from the end of a hop, which has left a trip
// in a state. It uses the space after scratch's end.
func (s *survivors) works(router int, trip topology.Trip, state uint32, scratch *[]topology.Hop) bool {
	if router == topology.ToSink {
		return true
	}
	if trip.State = state; s.verdicts == nil || state != 0 {
		return s.leadsOn(router, trip, scratch)
	}
	i := uint(trip.Dst*s.routers + router)
	word, shift := &s.verdicts()[i/verdictsInWord], 2*(i%verdictsInWord)
	verdict := word.Load() >> shift
	if verdict&searched == 0 {
		if verdict = searched; s.leadsOn(router, trip, scratch) {
			verdict |= leading
		}
		word.Or(verdict << shift)
	}
	return verdict&leading != 0
}

func (s *survivors) leadsOn(router int, trip topology.Trip, scratch *[]topology.Hop) (found bool) {
	first := len(*scratch)
	*scratch = s.whole.Hops(topology.Node(router), trip, *scratch)
	for i, end := first, len(*scratch); i < end && !found; i++ {
		next, open := s.follow(topology.Node(router), &(*scratch)[i])
		found = open && s.works(next, trip, (*scratch)[i].State, scratch)
	}
	*scratch = (*scratch)[:first]
	return found
}
