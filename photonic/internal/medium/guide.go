package medium

import (
	"fmt"
	"math"

	"dualnet/sim/retry"
	"dualnet/topology"
	"dualnet/topology/random"
)

// Guide finds attempts their way by the routing that is in force when they start.
type Guide struct {
	Routing  topology.Routing
	Traits   topology.Traits
	Steering topology.Steering // the routing's short cut, or nil
	Faulty   bool              // the faults have happened

	config  *Config
	draws   bool             // the routing leaves choices
	period  random.Stream    // the streams of the attempts that start now fork from it
	fanning topology.Fanning // the routing, if it has that short cut
	listed  []topology.Hop
	outputs []topology.Hop // a hop by each output in turn
}

// Traveller is an attempt's state in its routing.
type Traveller struct {
	Trip   topology.Trip
	stream random.Stream
}

// NewGuide returns a guide for period 0.
func NewGuide(config *Config) *Guide {
	g := &Guide{config: config}
	g.use(config.Network.Routing)
	g.MoveTo(0)
	return g
}

func (g *Guide) use(routing topology.Routing) {
	g.Routing, g.Traits = topology.WithoutEscapes(routing), routing.Traits()
	g.draws = g.Traits.Selection != topology.Single || g.Traits.Plans > 1
	g.fanning, _ = routing.(topology.Fanning)
	g.Steering = topology.SteeringOf(routing)
}

// permitted returns a trip's hops from a node, in a slice that the next call may reuse.
func (g *Guide) permitted(at topology.Node, trip topology.Trip) []topology.Hop {
	if g.fanning != nil && !at.IsSource() {
		if fan := g.fanning.Fan(int(at), trip.Dst); fan.Count > 0 && fan.Gaps == 0 {
			for len(g.outputs) < fan.First+fan.Count {
				g.outputs = append(g.outputs, topology.Hop{Output: int32(len(g.outputs))})
			}
			return g.outputs[fan.First:][:fan.Count]
		}
	}
	g.listed = g.Routing.Hops(at, trip, g.listed[:0])
	return g.listed
}

// MoveTo tells the guide the period.
func (g *Guide) MoveTo(now int64) {
	network := g.config.Network
	if !g.Faulty && network.Faults != nil && now*int64(max(1, network.Pace.Period)) >= network.Faults.From {
		g.use(network.Detour)
		g.Faulty = true
	}
	if g.draws {
		g.period = g.config.Stream.Fork(uint64(now))
	}
}

// Begin returns the state of an attempt that starts now. Its draws depend on nothing but its
// source and period, so that both engines make the same ones.
func (g *Guide) Begin(src, dst int) Traveller {
	t := Traveller{Trip: topology.Trip{Src: src, Dst: dst}}
	if g.draws {
		t.stream = g.period.Fork(uint64(src))
	}
	if g.Traits.Plans > 1 {
		t.Trip.State = uint32(t.stream.IntN(g.Traits.Plans))
	}
	return t
}

// Reaches reports whether an attempt that starts now has a route.
func (g *Guide) Reaches(src, dst int) bool {
	if !g.Faulty {
		return true
	}
	return len(g.permitted(topology.Source(src), g.Begin(src, dst).Trip)) > 0
}

// Step returns the link that a traveller takes from a node. Free tells whether a router's output
// can be had; nil means that all can. The cause is Collision if the traveller finds none to take,
// and Unreachable if the routing permits none.
func (g *Guide) Step(at topology.Node, t *Traveller, free func(output int) bool) (topology.Link, retry.Cause) {
	hops := g.permitted(at, t.Trip)
	if len(hops) == 0 {
		return topology.Link{}, retry.Unreachable
	}
	hop := &hops[0]
	if len(hops) > 1 {
		hop = g.choose(hops, &t.stream, free)
	}
	link := topology.Link{From: at, Output: int(hop.Output), Branch: int(hop.Branch)} // From would copy the hop, and stall
	if free != nil && !free(link.Output) {
		return link, retry.Collision
	}
	t.Trip.State = hop.State
	return link, retry.Delivered
}

// choose returns the hop that the routing's selection prefers. It may be taken.
func (g *Guide) choose(hops []topology.Hop, stream *random.Stream, free func(output int) bool) *topology.Hop {
	const takenCost = 1 << 16 // above any weight
	selection := g.Traits.Selection
	if hop := g.probe(hops, stream, free); hop != nil {
		return hop
	}
	best, least, ties := 0, math.MaxInt, 0
	for i := range hops {
		hop, cost := &hops[i], 0
		if selection == topology.Weighted {
			cost = int(hop.Weight)
		}
		if selection != topology.Random && free != nil && !free(int(hop.Output)) {
			cost += takenCost
		}
		if cost < least {
			best, least, ties = i, cost, 1
		} else if cost == least && (selection != topology.Weighted || hop.State == hops[best].State) {
			if ties++; stream.IntN(ties) == 0 {
				best = i
			}
		}
	}
	return &hops[best]
}

// probe draws a few of many hops, and returns the first that no other could beat, or nil. That is
// as even a choice as looking at them all, and far quicker in a switch with hundreds of outputs.
func (g *Guide) probe(hops []topology.Hop, stream *random.Stream, free func(output int) bool) *topology.Hop {
	const probes = 8
	selection := g.Traits.Selection
	if len(hops) <= 2*probes || selection == topology.Weighted {
		return nil
	}
	for range probes {
		hop := &hops[stream.IntN(len(hops))]
		if selection == topology.Random || free == nil || free(int(hop.Output)) {
			return hop
		}
	}
	return nil
}

// Astray returns the error for a routing that does not bring a trip to its sink.
func Astray(trip topology.Trip) error {
	return fmt.Errorf("the routing does not bring a packet from source %d to sink %d", trip.Src, trip.Dst)
}
