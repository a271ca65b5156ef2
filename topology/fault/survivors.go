package fault

import (
	"math/bits"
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
	whole    topology.Routing
	prepared sync.Once
	// verdicts has two bits for each sink and router, which remember what leadsOn found.
	// It is nil if that depends on the source, or if they are too many.
	verdicts []atomic.Uint32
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
	s := &survivors{damage: d, whole: network.Routing, routers: network.Wiring.Size().Routers}
	s.fanning, _ = s.whole.(topology.Fanning)
	if steered, ok := s.whole.(topology.Steered); ok {
		s.fanning = narrowFan{steered.Steering}
	}
	return s
}

// prepare makes the tables, which a network that is only described does not need.
func (s *survivors) prepare() {
	const mostVerdicts, mostSinks = 1 << 29, 1 << 20
	size := s.wiring.Size()
	s.survey()
	if s.IgnoresSource() && size.Routers <= mostVerdicts/size.Sinks {
		s.verdicts = make([]atomic.Uint32, size.Routers*size.Sinks/verdictsInWord+1)
	}
	if s.fanning != nil && s.outlets != nil && size.Sinks <= mostSinks {
		s.sinks = make([]atomic.Uint32, size.Sinks)
	}
}

// narrowFan makes a Fanning of a Steering.
type narrowFan struct{ topology.Steering }

func (n narrowFan) Fan(router, dst int) topology.Fan {
	return topology.Fan{First: n.Output(router, dst), Count: 1}
}

// Fan implements topology.Fanning.
func (s *survivors) Fan(router, dst int) topology.Fan {
	simple := s.hasNoDeadEnd(dst)
	if s.sinks == nil {
		return topology.Fan{}
	}
	fan, o := s.fanning.Fan(router, dst), &s.outlets[router]
	if simple && !o.hurt {
		return fan
	}
	if fan.Count > 64 || !simple && s.verdicts == nil {
		return topology.Fan{}
	}
	for i, end := range o.ends[fan.First:][:fan.Count] {
		if end == blocked || !simple && !s.fansOn(end, dst) {
			fan.Gaps |= 1 << i
		}
	}
	if bits.OnesCount64(fan.Gaps) == fan.Count {
		return topology.Fan{}
	}
	return fan
}

// fansOn is works for one of the outlets' ends.
func (s *survivors) fansOn(end int32, sink int) bool {
	if end < 0 {
		return end == topology.ToSink
	}
	return s.remembered(int(end), sink, func() bool {
		fan := s.fanning.Fan(int(end), sink)
		return slices.ContainsFunc(s.outlets[end].ends[fan.First:][:fan.Count], func(next int32) bool { return s.fansOn(next, sink) })
	})
}

// hasNoDeadEnd reports whether every open link of a path to a sink is known to lead on to it. That
// holds if each hurt router on such a path keeps a step, as with few faults it does for most sinks.
// It comes before any other use of the tables.
func (s *survivors) hasNoDeadEnd(sink int) bool {
	const mostHurt = 1 << 10
	if s.prepared.Do(s.prepare); s.sinks == nil {
		return false
	}
	verdict := s.sinks[sink].Load()
	if verdict == 0 {
		verdict = searched
		if len(s.hurt) <= mostHurt && !slices.ContainsFunc(s.hurt, func(router int) bool { return s.strands(router, sink) }) {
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
		fan, ends := s.fanning.Fan(end.Router, sink), s.outlets[end.Router].ends
		if fan.First < 0 || fan.First+fan.Count > len(ends) { // a routing may answer anything off its paths
			return false
		}
		if end.Router == router && slices.ContainsFunc(ends[fan.First:][:fan.Count], func(end int32) bool { return end != blocked }) {
			return false
		}
		end = s.wiring.Follow(topology.Link{From: topology.Node(end.Router), Output: fan.First})
	}
	return end.Input == sink
}

func (s *survivors) Traits() topology.Traits { return s.whole.Traits() }

func (s *survivors) IgnoresSource() bool { return analysis.IgnoresSource(s.whole) }

func (s *survivors) Hops(at topology.Node, trip topology.Trip, hops []topology.Hop) []topology.Hop {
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
	return s.remembered(router, trip.Dst, func() bool { return s.leadsOn(router, trip, scratch) })
}

// remembered returns whether a path leads from a router to a sink, and searches only the first time.
func (s *survivors) remembered(router, sink int, search func() bool) bool {
	i := uint(sink*s.routers + router)
	word, shift := &s.verdicts[i/verdictsInWord], 2*(i%verdictsInWord)
	verdict := word.Load() >> shift
	if verdict&searched == 0 {
		if verdict = searched; search() {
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
