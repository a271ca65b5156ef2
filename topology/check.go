package topology

import (
	"errors"
	"fmt"

	"dualnet/topology/random"
)

// Check looks for the usual mistakes in a new topology, on a sample of its paths. Engines trust a network, and may not notice them.
func (n *Network) Check() error {
	const trips = 1 << 10
	if c := n.Cost; c.Ports == nil || c.Switches == nil || c.Crosspoints == nil || c.Channels == nil {
		return errors.New("its Cost lacks Ports, Switches, Crosspoints or Channels")
	}
	size, draws := n.Wiring.Size(), random.New(0, "check")
	if min(size.Sources, size.Sinks, size.Routers) < 1 && !size.Vast {
		return fmt.Errorf("it has %d sources, %d sinks and %d routers; its defaults are set only if Build calls setting.Complete", size.Sources, size.Sinks, size.Routers)
	}
	for i := 0; i < trips && !size.Vast; i++ {
		trip := Trip{Src: draws.IntN(size.Sources), Dst: draws.IntN(size.Sinks), State: uint32(draws.IntN(max(1, n.Routing.Traits().Plans)))}
		if err := n.checkTrip(trip, &draws); err != nil {
			return fmt.Errorf("on the way from source %d to sink %d, %w", trip.Src, trip.Dst, err)
		}
	}
	return nil
}

// checkTrip does not use a Walker, since it must check each hop before it is followed.
func (n *Network) checkTrip(trip Trip, draws *random.Stream) error {
	const passesOfEach = 64
	routers := n.Wiring.Size().Routers
	var hops []Hop
	for at, passed := Source(trip.Src), 0; passed/passesOfEach <= routers; passed++ {
		if hops = n.Routing.Hops(at, trip, hops[:0]); len(hops) == 0 {
			return fmt.Errorf("the routing has no step from %s", describe(at))
		}
		hop, shape := hops[draws.IntN(len(hops))], n.Wiring.Node(at)
		if uint(hop.Output) >= uint(shape.Outputs) || uint(hop.Branch) >= uint(shape.Branches) {
			return fmt.Errorf("the routing takes output %d and branch %d of %s, whose Shape has %d Outputs and %d Branches",
				hop.Output, hop.Branch, describe(at), shape.Outputs, shape.Branches)
		}
		end := n.Wiring.Follow(hop.From(at))
		switch {
		case end.Router == ToSink && end.Input == trip.Dst:
			return nil
		case end.Router == ToSink:
			return fmt.Errorf("a packet reaches sink %d", end.Input)
		case uint(end.Router) >= uint(routers) || uint(end.Input) >= uint(n.Wiring.Node(Node(end.Router)).Inputs):
			return fmt.Errorf("output %d of %s leads to input %d of router %d, which is not there", hop.Output, describe(at), end.Input, end.Router)
		}
		at, trip.State = Node(end.Router), hop.State
	}
	return errors.New("a packet goes round in a circle")
}

func describe(n Node) string {
	if n.IsSource() {
		return fmt.Sprint("source ", n.Port())
	}
	return fmt.Sprint("router ", int(n))
}
