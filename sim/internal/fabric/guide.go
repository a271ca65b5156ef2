package fabric

import (
	"math"
	"slices"

	"dualnet/topology"
	"dualnet/topology/analysis"
	"dualnet/topology/random"
)

// Trip is a topology.Trip, kept small.
type Trip struct {
	Src, Dst int32
	State    uint32
}

func (t Trip) wide() topology.Trip {
	return topology.Trip{Src: int(t.Src), Dst: int(t.Dst), State: t.State}
}

// Step is a topology.Hop, with its channel and link numbered as in a Fabric.
// Its fields are in another order, or the compiler would merge their copies into one wide read,
// which stalls the processor just after narrow writes.
type Step struct {
	State         uint32
	Channel, Link int32
	Weight        uint16
	Escape        bool
	Class         int8
}

// HasEscape reports whether any of some steps is an escape.
func HasEscape(steps []Step) bool {
	return slices.ContainsFunc(steps, func(step Step) bool { return step.Escape })
}

// Guide asks the routing that is in force for steps. Each goroutine needs its own.
type Guide struct {
	Traits topology.Traits

	fabric     *Fabric
	unbuffered bool // the routers need no escapes
	routing    topology.Routing
	steering   topology.Steering  // nil if the routing has no such short cut
	steered    bool               // it holds for sources too
	fanning    topology.Fanning   // nil if it has none
	escaping   topology.Escaping  // likewise
	tables     topology.Tabulated // nil unless the routing has tables too large for the cache
	fan        []Step             // the steps of the last fan
	only       [1]Step            // the step that steering names
	change     int64              // the tick at which the detour takes over
	fetched    int32              // keeps the compiler from dropping the reads of Touch
	all, usual memo               // of Steps and of Usual
	stops      []topology.Stop
	hops       []topology.Hop
	steps      []Step
}

// NewGuide returns a guide for tick 0.
func NewGuide(f *Fabric) *Guide { return newGuide(f, false) }

// NewUnbufferedGuide is NewGuide for routers without buffers. It gives no escape steps.
func NewUnbufferedGuide(f *Fabric) *Guide { return newGuide(f, true) }

func newGuide(f *Fabric, unbuffered bool) *Guide {
	g := &Guide{fabric: f, unbuffered: unbuffered, change: math.MaxInt64, only: [1]Step{{Class: topology.AnyClass}}}
	const room = 16 // a routing may use what lies beyond its hops as scratch
	g.hops = make([]topology.Hop, 0, room)
	g.use(f.Network.Routing)
	if faults := f.Network.Faults; faults != nil {
		g.change = faults.From
	}
	g.MoveTo(0)
	return g
}

func (g *Guide) use(routing topology.Routing) {
	g.routing, g.Traits = routing, routing.Traits()
	g.steering = topology.SteeringOf(routing)
	_, g.steered = routing.(topology.Steered)
	if g.escaping, _ = routing.(topology.Escaping); g.unbuffered {
		g.routing = topology.WithoutEscapes(routing)
	}
	g.fanning, _ = routing.(topology.Fanning)
	const cached = 1024 // routers
	if g.tables = nil; g.fabric.Routers > cached {
		g.tables, _ = routing.(topology.Tabulated)
	}
	g.all, g.usual = memo{}, memo{}
	if g.steering == nil && analysis.IgnoresSource(routing) {
		sinks := int32(g.fabric.Network.Wiring.Size().Sinks)
		if g.all = newMemo(g.fabric.Routers, sinks); g.escaping != nil {
			g.usual = newMemo(g.fabric.Routers, sinks)
		}
	}
}

// MoveTo tells the guide the tick, so that it changes to the detour when faults happen.
func (g *Guide) MoveTo(now int64) {
	if now >= g.change {
		g.change = math.MaxInt64
		g.use(g.fabric.Network.Detour)
	}
}

// Steering returns the short cut of the routing that is in force, or nil if it has none.
func (g *Guide) Steering() topology.Steering { return g.steering }

// Plan draws the State of a trip at its source.
func (g *Guide) Plan(stream *random.Stream) uint32 {
	if g.Traits.Plans <= 1 {
		return 0
	}
	return uint32(stream.IntN(g.Traits.Plans))
}

// Steps returns the permitted steps from a node, in a slice that the next call may reuse, and
// that must not be changed. There are none if faults have cut the packet off.
func (g *Guide) Steps(node int32, trip Trip) []Step {
	f := g.fabric
	if g.steering == nil || node >= f.Routers && !g.steered {
		if f.Bus {
			return g.onBus(node, trip.Dst)
		}
		place := g.all.at(node, trip)
		if place.known() {
			return g.all.recall(place)
		}
		return g.all.keep(place, g.ask(node, trip))
	}
	channel := f.FirstChannel[node]
	if node < f.Routers {
		channel += int32(g.steering.Output(int(node), int(trip.Dst)))
	}
	g.only[0].Channel, g.only[0].Link = channel, g.fabric.FirstLink(channel)
	return g.only[:]
}

func (g *Guide) onBus(node, sink int32) []Step {
	if g.only[0].Channel, g.only[0].Link = node, sink; node > 0 {
		g.only[0].Link = g.fabric.Channels[0].Branches + node - 1
	}
	return g.only[:]
}

// Fan is that of topology.Fanning, in channels. It is for a guide that is Fanned.
func (g *Guide) Fan(node int32, trip Trip) (fan topology.Fan) {
	if node < g.fabric.Routers {
		fan = g.fanning.Fan(int(node), int(trip.Dst))
		fan.First += int(g.fabric.FirstChannel[node])
	}
	return fan
}

// Escapes reports whether Usual is worth calling.
func (g *Guide) Escapes() bool { return g.escaping != nil }

// Usual returns the Steps that come before the escapes, or none if there is no escape. An engine
// that can take one of these need not ask for the rest. It is for a guide that Escapes.
func (g *Guide) Usual(node int32, trip Trip) []Step {
	if node >= g.fabric.Routers {
		return nil
	}
	place := g.usual.at(node, trip)
	if place.known() {
		return g.usual.recall(place)
	}
	g.hops = g.escaping.UsualHops(topology.Node(node), trip.wide(), g.hops[:0])
	return g.usual.keep(place, g.number(node))
}

// Preferred returns the Usual steps if there are any, and else all the Steps.
func (g *Guide) Preferred(node int32, trip Trip) []Step {
	if g.escaping != nil {
		if steps := g.Usual(node, trip); len(steps) > 0 {
			return steps
		}
	}
	return g.Steps(node, trip)
}

// Fanned reports whether Fan and Draw are worth calling.
func (g *Guide) Fanned() bool { return g.fanning != nil }

func (g *Guide) spread(fan topology.Fan) []Step {
	for len(g.fan) < fan.Count {
		g.fan = append(g.fan, Step{Class: topology.AnyClass})
	}
	steps, n := g.fan, 0
	for i := range fan.Count {
		channel := int32(fan.First + i)
		if steps[n].Channel, steps[n].Link = channel, g.fabric.FirstLink(channel); fan.Has(i) {
			n++
		}
	}
	return steps[:n]
}

func (g *Guide) ask(node int32, trip Trip) []Step {
	if g.escaping != nil {
		if exit := g.fabric.exits[trip.Dst]; exit.router == node {
			g.only[0].Channel, g.only[0].Link = exit.channel, exit.link
			return g.only[:]
		}
	}
	if g.Fanned() {
		if fan := g.Fan(node, trip); fan.Count > 0 {
			return g.spread(fan)
		}
	}
	g.hops = g.routing.Hops(g.fabric.Name(node), trip.wide(), g.hops[:0])
	return g.number(node)
}

// number turns the hops from a node into steps.
func (g *Guide) number(node int32) []Step {
	if len(g.hops) > len(g.steps) {
		g.steps = make([]Step, 2*len(g.hops))
	}
	from, steps := g.fabric.forkOf(node), g.steps[:len(g.hops)]
	for i := range steps {
		hop, step := &g.hops[i], &steps[i]
		step.Channel, step.Link = from.firstChannel+hop.Output, from.firstLink+hop.Output*from.branches+hop.Branch
		step.State, step.Class, step.Escape, step.Weight = hop.State, hop.Class, hop.Escape, hop.Weight
	}
	return steps
}

// ForWholePackets returns a network with the freer routing, if it has one, that is safe where a
// blocked packet never holds a channel behind it.
func ForWholePackets(network *topology.Network) *topology.Network {
	if !topology.Loosens(network.Routing) {
		return network
	}
	freer := *network
	freer.Routing, freer.Detour = topology.Loosened(network.Routing), topology.Loosened(network.Detour)
	return &freer
}
