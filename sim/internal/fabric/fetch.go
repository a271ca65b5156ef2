package fabric

import "dualnet/topology"

// What engines ask of a guide in order to read ahead. No result depends on it.

// Likely returns the steps among which a trip will probably choose at a router, as Steps does. It returns none of very many.
func (g *Guide) Likely(node int32, trip Trip) []Step {
	if g.fanning != nil && g.Fan(node, trip).Count >= wideFan {
		return nil
	}
	return g.Preferred(node, trip)
}

// Nearby returns the channel that a trip will take from a router if that is quick to tell, and else the router's first.
func (g *Guide) Nearby(router int32, trip Trip) int32 {
	if g.steering == nil {
		return g.fabric.FirstChannel[router]
	}
	return g.fabric.FirstChannel[router] + int32(g.steering.Output(int(router), int(trip.Dst)))
}

// TouchNode reads what Steps will need of a node, and returns a number that only keeps the compiler from dropping the read.
func (g *Guide) TouchNode(node int32) int32 { return g.fabric.forkOf(node).firstLink }

// Tabulated reports whether Expect and Touch are worth calling.
func (g *Guide) Tabulated() bool { return g.tables != nil }

// Expect notes a packet that is about to ask for its Steps, perhaps after it has been blocked.
func (g *Guide) Expect(node int32, trip Trip, blocked bool) {
	if uint32(node) < uint32(g.fabric.Routers) {
		g.stops = append(g.stops, topology.Stop{})
		stop := &g.stops[len(g.stops)-1]
		stop.Router, stop.Dst, stop.State, stop.Blocked = node, trip.Dst, trip.State, blocked
	}
}

// Touch brings into the cache what a Tabulated guide needs for the packets that it expects.
func (g *Guide) Touch() {
	if exits := g.fabric.exits; exits != nil {
		for i := range g.stops {
			g.fetched += exits[g.stops[i].Dst].router
		}
	}
	g.tables.Touch(g.stops)
	g.stops = g.stops[:0]
}
