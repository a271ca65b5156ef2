package fault

import (
	"dualnet/topology"
	"dualnet/topology/analysis"
	"dualnet/topology/internal/graph"
	"dualnet/topology/setting"
)

// diversion keeps to a network's usual routing for as long as it can. A packet that a fault
// stops moves to an up*/down* path of what is left, in classes of virtual channels that are kept
// for this, and stays on it. The usual classes thus keep only dependencies that they had before
// the fault, the spare ones have no cycle, and no packet goes back from these to those.
type diversion struct {
	usual  topology.Routing
	traits topology.Traits

	// These are nil before the faults happen.
	*damage
	around *graph.UpDown
	served []bool // by sink: every router that has not failed is known to reach it
}

// divert returns the routings before and after faults, for a network that has cycles of links.
func divert(network *topology.Network, faults *topology.Faults) (before, after topology.Routing, err error) {
	wiring, usual := network.Wiring, network.Routing
	if !graph.Tabulable(wiring) {
		return nil, nil, setting.Errorf("faults", "this network of %d routers is too large for the tables that lead round faults, which serve 16384 routers and %d links; make it smaller",
			wiring.Size().Routers, graph.MostLinks)
	}
	d := newDamage(wiring, faults)
	d.survey()
	around := graph.NewUpDown(graph.Of(wiring, d.blocks), d.hurt...) // from the root, every shortest path is permitted
	if isTree(network) {
		surviving := newSurvivors(network, d)
		if usual = surviving; faults.From == 0 && servesAll(surviving, around) {
			return network.Routing, surviving, nil
		}
	}
	served, unbroken := make([]bool, len(around.Exits)), around.Joins(faults.Routers)
	for sink, exit := range around.Exits {
		served[sink] = unbroken && exit.Router != graph.None && !faults.Routers[int(exit.Router)]
	}
	traits := usual.Traits()
	traits.Classes, traits.Spare = traits.Classes+around.Classes, around.Classes
	return &diversion{usual: network.Routing, traits: traits},
		&diversion{usual: usual, traits: traits, damage: d, around: around, served: served}, nil
}

// isTree reports whether routers lie in levels, so that packets must choose their way before
// they come to a fault.
func isTree(network *topology.Network) bool {
	w := network.Wiring
	return w.Node(topology.Node(w.Size().Routers-1)).Stage > 0 && network.Routing.Traits().Classes == 1
}

// servesAll reports whether a routing is known to join every pair that is still connected.
func servesAll(routing *survivors, around *graph.UpDown) bool {
	const mostPairs = 1 << 22
	var entries []graph.Feed // one source of each router, which stands for the others
	for i, feed := range around.Feeds {
		if i == 0 || feed.Router != around.Feeds[i-1].Router {
			entries = append(entries, feed)
		}
	}
	if len(entries)*len(around.Exits) > mostPairs {
		return false
	}
	var hops []topology.Hop
	for sink := range around.Exits {
		if routing.hasNoDeadEnd(sink) {
			continue
		}
		for _, feed := range entries {
			hops = routing.Hops(topology.Source(int(feed.Source)), topology.Trip{Src: int(feed.Source), Dst: sink}, hops[:0])
			if len(hops) == 0 && around.Reaches(int(feed.Router), sink) {
				return false
			}
		}
	}
	return true
}

func (d *diversion) Traits() topology.Traits { return d.traits }

// ForWholePackets implements topology.Loosening. Diverted packets still never go back.
func (d *diversion) ForWholePackets() topology.Routing {
	if !topology.Loosens(d.usual) {
		return d
	}
	freer := *d
	freer.usual = topology.Loosened(d.usual)
	return &freer
}

func (d *diversion) IgnoresSource() bool { return analysis.IgnoresSource(d.usual) }

func (d *diversion) Hops(at topology.Node, trip topology.Trip, hops []topology.Hop) []topology.Hop {
	switch {
	case at.IsSource():
		return d.enter(at, trip, hops)
	case trip.State&graph.Diverted != 0:
		return d.goAround(int(at), trip, false, hops)
	}
	first := len(hops)
	hops = d.usual.Hops(at, trip, hops)
	escapes := false
	if d.damage != nil && !d.clear(at, trip.Dst) {
		hops, escapes = d.dropBlocked(at, trip.Dst, hops, first)
	}
	stuck := len(hops) == first
	if d.renumber(hops[first:]); stuck || escapes {
		return d.goAround(int(at), trip, !stuck, hops)
	}
	return hops
}

func (d *diversion) enter(source topology.Node, trip topology.Trip, hops []topology.Hop) []topology.Hop {
	if d.damage != nil {
		if router, open := d.follow(source, &topology.Hop{}); !open || !d.around.Reaches(router, trip.Dst) {
			return hops
		}
	}
	first := len(hops)
	if hops = d.usual.Hops(source, trip, hops); len(hops) == first {
		hops = append(hops, topology.Hop{Class: topology.AnyClass, State: graph.Diverted})
	}
	return hops
}

// clear reports whether every link of a router is known to lead to a sink still.
func (d *diversion) clear(at topology.Node, sink int) bool {
	return d.served[sink] && !d.outlets[at].hurt
}

// dropBlocked removes the hops from first on that do not lead to the sink any more, and reports
// whether they included an escape hop. If only escapes are left it removes those too, since a packet
// may return from one to its shortest paths, and so to the fault.
func (d *diversion) dropBlocked(at topology.Node, sink int, hops []topology.Hop, first int) (_ []topology.Hop, lostEscape bool) {
	kept, usual := hops[:first], false
	for _, hop := range hops[first:] {
		if router, open := d.follow(at, &hop); open && (router == topology.ToSink || d.around.Reaches(router, sink)) {
			kept, usual = append(kept, hop), usual || !hop.Escape
		} else if hop.Escape {
			lostEscape = true
		}
	}
	if !usual {
		return hops[:first], false
	}
	return kept, lostEscape
}

// renumber moves the classes of some usual hops past the spare ones.
func (d *diversion) renumber(hops []topology.Hop) {
	for i := range hops {
		if hops[i].Class != topology.AnyClass {
			hops[i].Class += int8(d.traits.Spare)
		}
	}
}

// goAround appends the steps on an up*/down* path, or one of them if the engine does not choose.
func (d *diversion) goAround(at int, trip topology.Trip, escape bool, hops []topology.Hop) []topology.Hop {
	if d.around == nil {
		return hops
	}
	if trip.State&graph.Diverted == 0 {
		trip.State = 0
	}
	first := len(hops)
	hops = d.around.Toward(at, trip, 0, hops)
	if choices := len(hops) - first; choices > 1 && d.traits.Selection == topology.Single {
		hops[first] = hops[first+(trip.Dst+at)%choices]
		hops = hops[:first+1]
	}
	for i := first; i < len(hops); i++ {
		hops[i].Escape = escape
		hops[i].State |= graph.Diverted
	}
	return hops
}
