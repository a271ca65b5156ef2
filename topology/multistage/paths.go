package multistage

import "dualnet/topology"

// SeveralPaths holds the routing setting of the networks that offer a choice of paths.
type SeveralPaths struct {
	Routing string `key:"routing" default:"adaptive" choices:"adaptive|random|scheduled" also:"looping=scheduled" help:"How a path is chosen: by the most free credits, at random, or beforehand and without conflicts for a known permutation."`
}

// nested is a wiring in which a packet first makes free choices, and then follows its sink's digits.
type nested interface {
	topology.Wiring
	Nest() Nest
	step(router, dst int) step
	// climbs reports whether a flow makes a free choice at a level.
	climbs(src, dst, level int) bool
}

// step is what a router may do with a packet.
type step struct {
	output int // the only one, or the first of Nest.M if the choice is free
	level  int // the number of free choices before this one
	free   bool
}

func (s SeveralPaths) routing(w nested) topology.Routing {
	paths := &anyPath{wiring: w, choices: w.Nest().M, traits: topology.Traits{Name: s.Routing, Classes: 1, DeadlockFree: true, Selection: topology.Random}}
	switch s.Routing {
	case "adaptive":
		paths.traits.Selection = topology.Adaptive
	case "scheduled":
		return scheduler{paths}
	}
	return paths
}

// Scheduler returns what finds conflict-free paths through w, whatever its network's routing is.
func (w *Columns) Scheduler() topology.Scheduler { return scheduler{&anyPath{wiring: w}} }

// anyPath permits every shortest path.
type anyPath struct {
	wiring  nested
	choices int
	traits  topology.Traits
}

func (p *anyPath) Traits() topology.Traits { return p.traits }

func (p *anyPath) Hops(at topology.Node, trip topology.Trip, hops []topology.Hop) []topology.Hop {
	if at.IsSource() {
		return through(hops, 0)
	}
	fan := p.Fan(int(at), trip.Dst)
	for choice := range fan.Count {
		hops = through(hops, fan.First+choice)
	}
	return hops
}

// Fan implements topology.Fanning.
func (p *anyPath) Fan(router, dst int) topology.Fan {
	next := p.wiring.step(router, dst)
	if next.free {
		return topology.Fan{First: next.output, Count: p.choices}
	}
	return topology.Fan{First: next.output, Count: 1}
}

// Order implements analysis.Ordered, for a fat tree.
func (*anyPath) Order() string { return "a packet goes up and then down, and never up again" }

// IgnoresSource lets analysis work sink by sink.
func (*anyPath) IgnoresSource() bool { return true }
