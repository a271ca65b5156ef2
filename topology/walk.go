package topology

import (
	"iter"

	"dualnet/topology/random"
)

// Walker follows one path at a time. It is not safe for concurrent use.
type Walker struct {
	Wiring  Wiring
	Routing Routing
	// Choose, if set, returns the place of the hop to take among those permitted. Otherwise the first is taken.
	Choose func(at Node, hops []Hop) int
	hops   []Hop
}

// Walk yields the links of a trip from its source on, each with its end. The last leads to a sink,
// unless faults cut the trip off.
func (w *Walker) Walk(trip Trip) iter.Seq2[Link, End] {
	return func(yield func(Link, End) bool) {
		for at := Source(trip.Src); ; {
			if w.hops = w.Routing.Hops(at, trip, w.hops[:0]); len(w.hops) == 0 {
				return
			}
			hop := &w.hops[0]
			if w.Choose != nil {
				hop = &w.hops[w.Choose(at, w.hops)]
			}
			link := hop.From(at)
			end := w.Wiring.Follow(link)
			if at, trip.State = Node(end.Router), hop.State; !yield(link, end) || end.Router < 0 {
				return
			}
		}
	}
}

// Evenly returns a Walker's Choose that draws from a stream.
func Evenly(stream *random.Stream) func(Node, []Hop) int {
	return func(_ Node, hops []Hop) int { return stream.IntN(len(hops)) }
}
