package queued

import (
	"cmp"
	"fmt"
	"slices"

	"dualnet/sim/internal/fabric"
	"dualnet/topology"
)

// Operation is what a receiver does with the word in the channel and its own operand.
// Words are signed 64-bit integers, and wrap round.
type Operation string

// The operations.
const (
	Add      Operation = "add"
	Multiply Operation = "multiply"
	And      Operation = "and"
	Or       Operation = "or"
	Xor      Operation = "xor"
	Min      Operation = "min"
	Max      Operation = "max"
)

func (o Operation) apply(word, operand int64) int64 {
	switch o {
	case Add:
		return word + operand
	case Multiply:
		return word * operand
	case And:
		return word & operand
	case Or:
		return word | operand
	case Xor:
		return word ^ operand
	case Min:
		return min(word, operand)
	case Max:
		return max(word, operand)
	}
	return word
}

// startPath puts the members in the order of their visits: along a snake through the ports,
// from the source round to it again. The word starts as the source's operand.
func (e *engine) startPath(p *packet, sinks []int32) {
	c, start := p.cargo, e.multicast.rank(p.trip.Src)
	for i := range c.members {
		c.members[i].then = uint32(e.multicast.rank(c.members[i].sink) - start) // those before the source wrap to the end
	}
	slices.SortFunc(c.members, func(a, b member) int { return cmp.Compare(a.then, b.then) })
	if compute := e.settings.Compute; compute != "" {
		c.word = e.operand(p.trip.Src)
		c.expected, c.checked = c.word, true
		for _, sink := range sinks {
			c.expected = compute.apply(c.expected, e.operand(sink))
		}
	}
}

// rank returns a port's place in the reflected Gray code of its coordinates, in which each port
// is next to the one before. Without coordinates it is the port's number.
func (m *multicast) rank(port int32) int32 {
	if m.radices == nil {
		return port
	}
	rest, rank, size := int(port), 0, 1
	for _, radix := range m.radices {
		digit := rest % radix
		if digit%2 == 1 {
			rank = size - 1 - rank
		}
		rest, rank, size = rest/radix, digit*size+rank, size*radix
	}
	return int32(rank)
}

// followPath queues a packet for its next step towards the next member. In a direct network the
// path goes on from the router of the sink that it visits, which gets a copy.
func (e *engine) followPath(p *packet, node int32) {
	f, c := e.fabric, p.cargo
	if node >= f.Routers {
		if step := e.beginLeg(p, node-f.Routers); step != nil {
			p.state = step.State
			e.enqueue(p, step.Link)
		}
		return
	}
	for {
		sink := c.members[0].sink
		step := e.choose(e.guide.Steps(node, fabric.Trip{Src: p.trip.Src, Dst: sink, State: p.trip.State}))
		switch {
		case step == nil:
			e.beginAgain(p)
			return
		case len(c.members) == 1 || f.Links[step.Link].Router != topology.ToSink || f.Layered || f.Entrance(sink) != node:
			p.state = step.State
			e.enqueue(p, step.Link)
			return
		}
		e.enqueue(e.copyOf(p, c.members[:1]), step.Link)
		e.visit(c)
		if step = e.beginLeg(p, sink); step == nil {
			return
		}
		p.trip.State = step.State
	}
}

// beginLeg starts a trip from a port to the first member that it can reach, and returns its
// first step. It returns nil if the packet has ended, or has gone back to its source.
func (e *engine) beginLeg(p *packet, port int32) *fabric.Step {
	p.trip.Src, p.trip.State = port, e.guide.Plan(&e.stream)
	stepsFrom := func(port int32) []fabric.Step {
		return e.guide.Steps(e.fabric.Routers+port, fabric.Trip{Src: port, Dst: p.cargo.members[0].sink, State: p.trip.State})
	}
	for c := p.cargo; len(c.members) > 0; c.members, c.checked = c.members[1:], false {
		if step := e.choose(stepsFrom(port)); step != nil {
			return step
		}
		if len(stepsFrom(p.parcel.Packet.Src)) > 0 {
			e.beginAgain(p)
			return nil
		}
		e.ports.DropCopy(p.parcel, c.members[0].sink, e.now+1)
	}
	e.release(p)
	return nil
}

// beginAgain has the source of a path that faults have broken begin another for the rest.
func (e *engine) beginAgain(p *packet) {
	source := p.parcel.Packet.Src
	p.cargo.word, p.cargo.checked, p.hops = e.operand(source), false, 0
	e.agenda.Add(e.now+1, event{kind: arrival, packet: p, index: e.fabric.Routers + source})
}

// visit takes the word past the next receiver.
func (e *engine) visit(c *cargo) {
	c.word = e.settings.Compute.apply(c.word, e.operand(c.members[0].sink))
	c.members = c.members[1:]
}

// sendAlongPath passes on a packet that has started on its channel. From a sink that is not its
// last, it enters the network again by the source of the same number.
func (e *engine) sendAlongPath(p *packet) {
	c, link := p.cargo, &e.fabric.Links[p.link]
	p.trip.State = p.state
	if link.Router != topology.ToSink {
		e.forward(p, link)
		return
	}
	e.visit(c)
	if len(c.members) == 0 && c.checked {
		e.counters.Computed++
		if c.word != c.expected {
			e.err = fmt.Errorf("the word from source %d ended as %d, not %d", p.parcel.Packet.Src, c.word, c.expected)
		}
	}
	p.parcel.Word = c.word
	e.ports.DeliverCopy(p.parcel, link.Input, e.lastFlitAt(link, p.flits), p.hops)
	if len(c.members) == 0 {
		e.release(p)
		return
	}
	e.agenda.Add(e.now+e.crossing(link, p.flits), event{kind: arrival, packet: p, index: e.fabric.Routers + link.Input})
}
