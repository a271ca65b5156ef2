package queued

import (
	"dualnet/sim/internal/fabric"
	"dualnet/topology"
	"dualnet/traffic"
)

// cargo is what a multicast or a request carries besides its flits.
type cargo struct {
	members []member // the sinks that this copy of a multicast is for
	word    int64    // computed so far; a request's addend, and then its reply's value

	expected int64 // the word that the last receiver of a path must end with
	checked  bool  // the path leads to that receiver, and has missed none

	trail []turn // a request's links so far
}

// member is one sink of a multicast.
type member struct {
	sink        int32
	link        int32  // by which its copy will leave
	state, then uint32 // its trip's State now, and once it has left
}

// multicast is what copying packets needs besides the queues.
type multicast struct {
	radices   []int // of the ports' coordinates; nil if they have none
	branching branching
}

func newMulticast(f *fabric.Fabric) *multicast {
	m := &multicast{branching: newBranching(f)}
	if grid, ok := f.Network.Wiring.(topology.Gridded); ok {
		m.radices = grid.Radices()
	}
	return m
}

func (e *engine) startMulticast(p *packet) {
	sinks := e.terminals.Sinks(p.parcel.Packet)
	p.parcel.Multicast(len(sinks))
	p.cargo = e.cargoes.Get()
	*p.cargo = cargo{members: make([]member, len(sinks))}
	for i, sink := range sinks {
		p.cargo.members[i] = member{sink: sink, state: p.trip.State}
	}
	if e.Setup.Traffic.Spread == traffic.Path {
		e.startPath(p, sinks)
	}
	e.spread(p, e.fabric.Routers+p.trip.Src)
}

// spread queues the copies of a multicast that has reached a node.
func (e *engine) spread(p *packet, node int32) {
	if e.Setup.Traffic.Spread == traffic.Path {
		e.followPath(p, node)
		return
	}
	members := e.branch(p, node)
	for len(members) > 0 && members[0].link == none {
		e.ports.DropCopy(p.parcel, members[0].sink, e.now+1)
		members = members[1:]
	}
	// The branches of a bus all hear one transmission; a demultiplexer passes it to only one.
	links, bus := e.fabric.Links, !e.fabric.Network.Photonic
	for len(members) > 0 {
		first, count := members[0].link, 1
		for count < len(members) && (members[count].link == first || bus && links[members[count].link].Channel == links[first].Channel) {
			count++
		}
		e.enqueue(e.copyOf(p, members[:count]), first)
		members = members[count:]
	}
	e.release(p)
}

func (e *engine) copyOf(p *packet, members []member) *packet {
	c := e.packets.Get()
	*c = *p
	c.cargo = e.cargoes.Get()
	*c.cargo = cargo{members: members, word: p.cargo.word}
	return c
}

// enqueue puts a copy into the queue for a link. A source's queue is served by whoever fills it.
func (e *engine) enqueue(p *packet, link int32) {
	p.link = link
	c := e.fabric.Links[link].Channel
	switch at := e.channels[c].firstQueue; {
	case c >= e.firstSource:
		e.push(at, p)
		e.agenda.Add(e.now, event{kind: freed, index: c})
	case e.channels[c].waiting == 0 && e.outputs.next(c, e.now) == e.now:
		e.depart(p, c, at)
	default:
		e.push(at, p)
		e.serve(c)
	}
}

// sendCopies passes on a multicast that has started on its channel.
func (e *engine) sendCopies(p *packet) {
	if e.Setup.Traffic.Spread == traffic.Path {
		e.sendAlongPath(p)
		return
	}
	for members := p.cargo.members; len(members) > 0; {
		count := 0
		for ; count < len(members) && members[count].link == members[0].link; count++ {
			members[count].state = members[count].then
		}
		if count < len(members) {
			e.counters.Overheard += int64(p.parcel.Packet.Flits)
		}
		switch link := &e.fabric.Links[members[0].link]; {
		case link.Router == topology.ToSink:
			e.ports.DeliverCopy(p.parcel, link.Input, e.lastFlitAt(link, p.flits), p.hops)
		case count == len(members):
			p.cargo.members = members
			e.forward(p, link)
			return
		default:
			e.forward(e.copyOf(p, members[:count]), link)
		}
		members = members[count:]
	}
	e.release(p)
}
