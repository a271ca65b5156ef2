package analysis

import (
	"cmp"
	"slices"

	"dualnet/topology"
	"dualnet/topology/internal/graph"
)

// Bounds is a figure that lies from Low to High.
type Bounds[T int | float64] struct {
	Low  T `json:"at_least"`
	High T `json:"at_most"`
}

// Exact reports whether the figure is known.
func (b Bounds[T]) Exact() bool { return b.Low == b.High }

// orFormula returns a formula's value, if there is one, and else the bounds.
func (b Bounds[T]) orFormula(value T) Bounds[T] {
	if value == 0 {
		return b
	}
	return Bounds[T]{value, value}
}

// and returns what follows from two pairs of bounds on one figure.
func (b Bounds[T]) and(other Bounds[T]) Bounds[T] {
	if b.Exact() {
		return b
	}
	return Bounds[T]{max(b.Low, other.Low), min(b.High, other.High)}
}

// Structure describes the graph of a network's routers, before any faults. A host is a router
// that has ports. Distances count links between routers, from a host with a source to another with a sink.
type Structure struct {
	Degree       Bounds[int]     // the most links from one router to others
	Diameter     Bounds[int]     // the greatest distance between hosts
	MeanDistance Bounds[float64] // over ordered pairs of different hosts
	// Bisection is the fewest links whose loss parts the hosts into halves. A link and its
	// opposite count as one.
	Bisection Bounds[int]
	// Connectivity is the fewest routers whose loss cuts one of the rest off from another.
	Connectivity Bounds[int]
}

// StructureOf returns the structure of a network that is not laid out in stages. A figure is
// exact where a formula gives it or a search of a fraction of a second finds it.
func StructureOf(network *topology.Network) Structure {
	const mostLinks = 1<<20 + 1<<18
	var f Formulas
	if formulaic, ok := network.Wiring.(Formulaic); ok {
		f = formulaic.Formulas()
	}
	routers, channels := network.Wiring.Size().Routers, 1<<62
	if network.Cost.Channels.IsInt64() {
		channels = int(network.Cost.Channels.Int64())
	}
	s := Structure{
		Degree:    Bounds[int]{(channels-1)/routers + 1, channels}.orFormula(f.Degree),
		Diameter:  Bounds[int]{1, cmp.Or(f.LongestRoute, routers-1)}.orFormula(f.Diameter),
		Bisection: Bounds[int]{1, cmp.Or(f.KnownCut, channels)}.orFormula(f.Bisection),
	}
	s.MeanDistance = Bounds[float64]{1, float64(s.Diameter.High)}.orFormula(f.MeanDistance)
	s.Connectivity = Bounds[int]{1, min(s.Degree.High, channels/routers)}.orFormula(f.Connectivity)
	if f.Staged {
		s.Connectivity.Low = 0
	}
	if !s.exact() && graph.Fits(network.Wiring, mostLinks) {
		s.search(graph.Of(network.Wiring, nil), f.Symmetric)
	}
	return s
}

func (s *Structure) exact() bool {
	return s.Degree.Exact() && s.Diameter.Exact() && s.MeanDistance.Exact() && s.Bisection.Exact() && s.Connectivity.Exact()
}

func (s *Structure) search(g *graph.Graph, symmetric bool) {
	senders, receivers, hosts := hostsOf(g)
	degree := 0
	for _, arcs := range g.Out {
		degree = max(degree, len(arcs))
	}
	s.Degree = Bounds[int]{degree, degree}
	if s.Connectivity.Low == 0 && !stronglyConnected(g) {
		s.Connectivity = Bounds[int]{}
	} else if !s.Connectivity.Exact() {
		s.Connectivity = connectivity(g, symmetric)
	}
	if len(hosts) == 1 {
		s.Diameter, s.MeanDistance, s.Bisection = Bounds[int]{}, Bounds[float64]{}, Bounds[int]{}
		return
	}
	if !s.Diameter.Exact() || !s.MeanDistance.Exact() {
		diameter, mean := distances(g, senders, receivers, symmetric)
		s.Diameter = s.Diameter.and(diameter)
		s.MeanDistance = s.MeanDistance.and(mean).and(Bounds[float64]{1, float64(s.Diameter.High)})
	}
	if !s.Bisection.Exact() {
		s.Bisection = bisection(g, hosts)
	}
}

// stronglyConnected reports whether each router can reach every other, as one in a level of stages cannot.
func stronglyConnected(g *graph.Graph) bool { return slices.Max(g.Components()) == 0 }

// hostsOf lists the routers that have a source, those that have a sink, and those that have either.
func hostsOf(g *graph.Graph) (senders, receivers, hosts []int32) {
	for _, feed := range g.Feeds {
		senders = append(senders, feed.Router)
	}
	for _, exit := range g.Exits {
		receivers = append(receivers, exit.Router)
	}
	distinct := func(routers []int32) []int32 { slices.Sort(routers); return slices.Compact(routers) }
	senders, receivers = distinct(senders), distinct(receivers)
	return senders, receivers, distinct(slices.Concat(senders, receivers))
}
