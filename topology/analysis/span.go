package analysis

import (
	"math"

	"dualnet/topology"
	"dualnet/topology/random"
)

// Span is the fewest and the most routers that some routes pass.
type Span struct{ Fewest, Most int }

// NoRoutes is the Span of none.
func NoRoutes() Span { return Span{Fewest: math.MaxInt32} }

// Join returns the Span of the routes of both.
func (s Span) Join(other Span) Span {
	return Span{min(s.Fewest, other.Fewest), max(s.Most, other.Most)}
}

// SpanOf follows every route that a routing permits, by each of its choices. If that would take more than about
// a second, it returns NoRoutes or, if asked for a part, the Span of the routes to as many random sinks as it has time for.
func SpanOf(wiring topology.Wiring, routing topology.Routing, part bool) Span {
	const mostSteps = 1 << 23
	size, whole := wiring.Size(), NoRoutes()
	each := mostSteps / size.Sinks
	if size.Vast || !part && size.Sources > each {
		return whole
	}
	w := newWalker(wiring, routing)
	if w == nil || !part && w.sampleWork(size.Sinks/2, size.Sources, each) > each {
		return whole
	}
	draw, sinks := random.New(0, "sinks"), make([]int32, size.Sinks)
	draw.Permute(sinks)
	var beyond []Span // by visit
	for trip := 0; trip < size.Sinks*size.Sources*w.plans() && w.work+len(w.steps)+trip <= 2*mostSteps; trip++ {
		pair, plan := trip/w.plans(), trip%w.plans()
		if plan == 0 && (pair%size.Sources == 0 || !w.blind) {
			w.reset()
		}
		known := len(w.order)
		start := w.start(topology.Trip{Src: pair % size.Sources, Dst: int(sinks[pair/size.Sources]), State: uint32(plan)})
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
