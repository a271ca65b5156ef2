package analysis

import (
	"math"

	"dualnet/topology"
)

// Span is the fewest and the most routers that some routes pass.
type Span struct{ Fewest, Most int }

// NoRoutes is the Span of none.
func NoRoutes() Span { return Span{Fewest: math.MaxInt32} }

// Join returns the Span of the routes of both.
func (s Span) Join(other Span) Span {
	return Span{min(s.Fewest, other.Fewest), max(s.Most, other.Most)}
}

// SpanOf follows every route that a routing permits, by each of its choices. It returns
// NoRoutes if that would take more than a fraction of a second.
func SpanOf(wiring topology.Wiring, routing topology.Routing) Span {
	const mostSteps = 1 << 23
	size, whole := wiring.Size(), NoRoutes()
	each := mostSteps / size.Sinks
	if size.Vast || size.Sources > each {
		return whole
	}
	w := newWalker(wiring, routing)
	long := func(sink int) bool { return w.sampleWork(sink, size.Sources, each) > each }
	if w == nil || long(size.Sinks/2) || long(0) {
		return whole
	}
	var beyond []Span // by visit
	for trip := range size.Sinks * size.Sources * w.plans() {
		pair, plan := trip/w.plans(), trip%w.plans()
		if plan == 0 && (pair%size.Sources == 0 || !w.blind) {
			w.reset()
		}
		if w.work+len(w.steps)+trip > 2*mostSteps { // faults made the sample look quick
			return NoRoutes()
		}
		known := len(w.order)
		start := w.start(topology.Trip{Src: pair % size.Sources, Dst: pair / size.Sources, State: uint32(plan)})
		beyond = append(beyond[:known], make([]Span, len(w.order)-known)...)
		for _, v := range w.order[known:] {
			beyond[v] = NoRoutes()
			for _, s := range w.stepsOf(v) {
				var by Span
				if s.next != arrived {
					by = Span{beyond[s.next].Fewest + 1, beyond[s.next].Most + 1}
				}
				beyond[v] = beyond[v].Join(by)
			}
		}
		whole = whole.Join(beyond[start])
	}
	return whole
}
