package queued

import (
	"cmp"
	"math/bits"
	"slices"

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
	radices []int // of the ports' coordinates; nil if they have none
	// across is the output of each dimension, and last that to the sink, in a whole hypercube. It is nil in other networks.
	across  []int32
	nearer  [32]fabric.Step
	options []option
	votes   []int32 // by link: the unplaced members that may take it
	steps   []fabric.Step
}

// option is a step that one member may take.
type option struct {
	member int32
	step   fabric.Step
}

func newMulticast(f *fabric.Fabric) *multicast {
	m := &multicast{votes: make([]int32, len(f.Links))}
	if f.Network.Topology == "hypercube" && f.Cut == nil && f.Routers == f.Sources {
		m.across = make([]int32, f.FirstChannel[1])
		for output := range f.FirstChannel[1] {
			far := f.Links[f.Channels[output].FirstLink].Router
			if far == topology.ToSink {
				far = f.Routers
			}
			m.across[bits.TrailingZeros32(uint32(far))] = output
		}
	}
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
	members := p.cargo.members
	e.placeMembers(p, node)
	slices.SortFunc(members, func(a, b member) int { return cmp.Compare(a.link, b.link) })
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
	e.push(e.channels[c].firstQueue, p)
	if c < e.firstSource {
		e.serve(c)
	} else {
		e.agenda.Add(e.now, event{kind: freed, index: c})
	}
}

// placeMembers gives each member of a tree its link, greedily: the link that most of the members
// may take gets all those, and so on with the rest. A member with no route gets none.
func (e *engine) placeMembers(p *packet, node int32) {
	m, members := e.multicast, p.cargo.members
	if len(members) == 1 {
		only := &members[0]
		only.link = none
		if step := e.choose(e.stepsOf(node, fabric.Trip{Src: p.trip.Src, Dst: only.sink, State: only.state})); step != nil {
			only.link, only.then = step.Link, step.State
		}
		return
	}
	options := m.options[:0]
	for i := range members {
		members[i].link = none
		steps := e.stepsOf(node, fabric.Trip{Src: p.trip.Src, Dst: members[i].sink, State: members[i].state})
		usual := slices.ContainsFunc(steps, func(step fabric.Step) bool { return !step.Escape })
		for _, step := range steps {
			if !step.Escape || !usual { // an escape may be a detour, and unbounded queues need none
				options = append(options, option{int32(i), step})
			}
		}
	}
	m.options = options
	if e.guide.Traits.Selection == topology.Single && m.across == nil {
		for _, o := range options {
			members[o.member].link, members[o.member].then = o.step.Link, o.step.State
		}
		return
	}
	for len(options) > 0 {
		link := e.mostWanted(options)
		for _, o := range options {
			if o.step.Link == link {
				members[o.member].link, members[o.member].then = link, o.step.State
			}
		}
		options = slices.DeleteFunc(options, func(o option) bool { return members[o.member].link != none })
	}
}

// mostWanted returns the link with the most options. The routing's selection breaks ties.
func (e *engine) mostWanted(options []option) int32 {
	m := e.multicast
	var most int32
	for _, o := range options {
		m.votes[o.step.Link]++
		most = max(most, m.votes[o.step.Link])
	}
	m.steps = m.steps[:0]
	for _, o := range options {
		if m.votes[o.step.Link] == most {
			m.steps = append(m.steps, o.step)
		}
		m.votes[o.step.Link] = 0
	}
	return e.choose(m.steps).Link
}

// stepsOf returns the steps that a member of a tree may take.
func (e *engine) stepsOf(node int32, trip fabric.Trip) []fabric.Step {
	m, f := e.multicast, e.fabric
	if m.across == nil || node >= f.Routers {
		return e.guide.Steps(node, trip)
	}
	apart := uint32(node ^ trip.Dst)
	if apart == 0 {
		apart = uint32(f.Routers)
	}
	steps := m.nearer[:bits.OnesCount32(apart)]
	for i := range steps {
		c := f.FirstChannel[node] + m.across[bits.TrailingZeros32(apart)]
		steps[i].Channel, steps[i].Link = c, f.Channels[c].FirstLink
		apart &= apart - 1
	}
	return steps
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
