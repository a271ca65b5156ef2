package fault

import (
	"math/big"
	"slices"

	"dualnet/topology"
)

// onePath is a network of stages, each of like routers, that has one path for each pair.
type onePath struct {
	*topology.Network
	sources, sinks []int // by stage: the sources before each of its routers, and the sinks after
}

// onePathPairs counts the unreachable pairs of such a network at any size. It returns nil for
// another kind, or for too many faults.
func onePathPairs(network *topology.Network) *big.Int {
	const mostFaults = 2000
	o := newOnePath(network)
	if o == nil || len(network.Faults.Links)+len(network.Faults.Routers) > mostFaults {
		return nil
	}
	return o.unreachablePairs()
}

// newOnePath returns nil if the network is not of that kind.
func newOnePath(network *topology.Network) *onePath {
	w, size := network.Wiring, network.Wiring.Size()
	if !size.Layered || size.Vast {
		return nil
	}
	o, sources, sinks := &onePath{Network: network}, 1, size.Sinks
	for at := topology.Source(0); ; {
		shape := w.Node(at)
		if !at.IsSource() {
			sources *= shape.Inputs
			o.sources, o.sinks = append(o.sources, sources), append(o.sinks, sinks)
		}
		sinks /= shape.Outputs * shape.Branches
		next := w.Follow(topology.Link{From: at}).Router
		if next == topology.ToSink && sinks == 1 && sources == size.Sources {
			return o
		}
		if next < 0 || w.Node(topology.Node(next)).Stage != len(o.sinks) {
			return nil
		}
		at = topology.Node(next)
	}
}

// spot is a failed router, or the link that leaves it.
type spot struct {
	link   topology.Link // only From, if it is a router
	isLink bool
	depth  int // rises along every path
	// The paths through it are those from each of so many sources to each of so many sinks.
	sources, sinks int
	next           topology.End // the router itself, or the link's far end
}

func (o *onePath) spots() (spots []spot) {
	for router := range o.Faults.Routers {
		stage := o.Wiring.Node(topology.Node(router)).Stage
		spots = append(spots, spot{
			link: topology.Link{From: topology.Node(router)}, depth: 2*stage + 1,
			sources: o.sources[stage], sinks: o.sinks[stage], next: topology.End{Router: router},
		})
	}
	for link := range o.Faults.Links {
		s, stage := spot{link: link, isLink: true, sources: 1, sinks: 1, next: o.Wiring.Follow(link)}, 0
		if !link.From.IsSource() {
			stage = o.Wiring.Node(link.From).Stage + 1
			s.sources = o.sources[stage-1]
		}
		if s.depth = 2 * stage; stage < len(o.sinks) {
			s.sinks = o.sinks[stage]
		}
		spots = append(spots, s)
	}
	slices.SortFunc(spots, func(a, b spot) int { return a.depth - b.depth })
	return spots
}

// unreachablePairs counts each pair at the first fault on its path. The sources that meet a
// fault first are all those before it, less those that an earlier fault on their way has stopped.
func (o *onePath) unreachablePairs() *big.Int {
	pairs, spots := new(big.Int), o.spots()
	for i := range spots {
		s := &spots[i]
		sink := s.next
		for sink.Router != topology.ToSink {
			sink = o.Wiring.Follow(topology.Link{From: topology.Node(sink.Router)})
		}
		for _, earlier := range spots[:i] {
			if earlier.depth < s.depth && o.passes(earlier.next, sink.Input, s) {
				s.sources -= earlier.sources
			}
		}
		pairs.Add(pairs, new(big.Int).Mul(big.NewInt(int64(s.sources)), big.NewInt(int64(s.sinks))))
	}
	return pairs
}

// passes reports whether the way from a router towards a sink leads through a spot.
func (o *onePath) passes(from topology.End, sink int, s *spot) bool {
	hops := make([]topology.Hop, 0, 1)
	for from.Router != topology.ToSink {
		at := topology.Node(from.Router)
		hops = o.Routing.Hops(at, topology.Trip{Dst: sink}, hops[:0])
		if len(hops) == 0 || hops[0].Output < 0 || hops[0].Branch < 0 { // the sink does not lie after this router
			return false
		}
		link := hops[0].From(at)
		if at == s.link.From {
			return !s.isLink || link == s.link
		}
		from = o.Wiring.Follow(link)
	}
	return false
}
