package direct

import (
	"math"

	"dualnet/topology"
	"dualnet/topology/internal/divide"
	"dualnet/topology/setting"
)

// measured is a wiring whose routers have equally many terminals, numbered in their order.
type measured interface {
	topology.Wiring
	// distance counts the links between two routers on the wiring's own route.
	distance(from, to int) int
}

// valiant sends a packet to a random router, and from there to its sink (Valiant, 1982). Each
// leg has its own classes. As UGAL (Singh, 2005), it lets the first router weigh that against
// the direct way. A trip's State is the middle router plus 1, or 0 on the last leg.
type valiant struct {
	blind
	wiring    measured
	leg       topology.Routing // it gives no states
	traits    topology.Traits
	terminals divide.Divisor // at each router
}

// undecided marks the State of a UGAL packet until its first router has chosen.
const undecided = 1 << 30

func newValiant(name string, wiring measured, leg topology.Routing) (topology.Routing, error) {
	size, traits := wiring.Size(), leg.Traits()
	if size.Sources >= undecided {
		return nil, setting.Errorf("routing", "%s serves fewer than 2^30 ports; make the network smaller, or write %s", name, traits.Name)
	}
	traits.Name, traits.Classes, traits.Plans = name, 2*traits.Classes, size.Routers
	if name == "ugal" {
		traits.Selection = topology.Weighted
		switch wiring.(type) {
		case *groups, *cliques: // in a grid, half of all detours begin as the direct way does, and too many would be taken
			traits.ByClass = true
		}
	}
	return &valiant{wiring: wiring, leg: leg, traits: traits, terminals: divide.By(size.Sources / size.Routers)}, nil
}

func (v *valiant) Traits() topology.Traits { return v.traits }

func (v *valiant) Hops(at topology.Node, trip topology.Trip, hops []topology.Hop) []topology.Hop {
	if at.IsSource() {
		state := trip.State + 1
		if v.traits.Selection == topology.Weighted {
			state |= undecided
		}
		return topology.AppendHop(hops, 0, topology.AnyClass, state)
	}
	router, middle := int(at), int(trip.State&^undecided)-1
	target, _ := v.terminals.Split(trip.Dst)
	// Steps on one leg are equally long, so only the first router needs true weights.
	switch deciding := trip.State&undecided != 0; {
	case middle < 0 || middle == router || deciding && (router == target || middle == target):
		return v.lastLeg(router, target, trip.Dst, 1, hops)
	case !deciding:
		return v.firstLeg(router, middle, 1, hops)
	}
	hops = v.lastLeg(router, target, trip.Dst, weight(v.wiring.distance(router, target)), hops)
	return v.firstLeg(router, middle, weight(v.wiring.distance(router, middle)+v.wiring.distance(middle, target)), hops)
}

func (v *valiant) firstLeg(router, middle int, weight uint16, hops []topology.Hop) []topology.Hop {
	first := len(hops)
	hops = v.leg.Hops(topology.Node(router), topology.Trip{Dst: middle * v.terminals.Value}, hops)
	for i := first; i < len(hops); i++ {
		hops[i].Class, hops[i].State, hops[i].Weight = max(0, hops[i].Class), uint32(middle+1), weight
	}
	return hops
}

func (v *valiant) lastLeg(router, target, sink int, weight uint16, hops []topology.Hop) []topology.Hop {
	first := len(hops)
	if hops = v.leg.Hops(topology.Node(router), topology.Trip{Dst: sink}, hops); router == target {
		return hops
	}
	for i := first; i < len(hops); i++ {
		hops[i].Class, hops[i].Weight = max(0, hops[i].Class)+int8(v.traits.Classes/2), weight
	}
	return hops
}

// weight returns the Hop.Weight of a way over so many links between routers.
func weight(links int) uint16 { return uint16(min(links+1, math.MaxUint16)) }
