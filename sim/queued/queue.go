package queued

import (
	"cmp"

	"dualnet/sim"
	"dualnet/sim/internal/fabric"
	"dualnet/topology"
	"dualnet/topology/hot"
	"dualnet/topology/memory"
	"dualnet/traffic"
)

// queue is the packets that wait for a channel, oldest first.
type queue struct {
	front, back *packet
	length      int32
	channel     int32
	room
}

// channel is the state of a router's or source's output.
type channel struct {
	waiting    int64 // flits in its queues
	sent       int64 // flits
	alarm      int64 // the tick of its latest freed event
	node       int32
	firstQueue int32 // unless they are pooled
	queues     int32 // one for each class, or for each input under voq; a source's has one
	turn       int32 // the one to try first
}

func (e *engine) layQueues() {
	f := e.fabric
	if e.pools() {
		e.directory = newDirectory(f.Sources, e.leeway())
	}
	e.channels = memory.Allocate[channel](len(f.Channels))
	var first int32
	for c := range int32(len(f.Channels)) {
		count := e.classes
		if node := f.Channels[c].Node; node >= f.Routers {
			count = 1
		} else if e.voq {
			count = f.FirstInput[node+1] - f.FirstInput[node]
		} else if e.branched {
			count *= f.Channels[c].Branches
		}
		if e.channels[c] = (channel{node: f.Channels[c].Node, firstQueue: first, queues: count}); !e.pooled(c) {
			first += count
		}
	}
	e.queues = memory.Allocate[queue](int(first))
	for c, ch := range e.channels {
		for i := int32(0); i < ch.queues && !e.pooled(int32(c)); i++ {
			e.queues[ch.firstQueue+i].channel = int32(c)
		}
	}
	if e.voq {
		e.switches = newSwitches(e.model, f)
	}
}

// queueFor returns the queue in which a packet from a router's input waits to take a step, unless that is pooled.
func (e *engine) queueFor(step *fabric.Step, input int32) int32 {
	first := e.channels[step.Channel].firstQueue
	switch {
	case step.Channel >= e.firstSource:
		return first
	case e.voq:
		return first + input
	case e.branched:
		first += (step.Link - e.fabric.Channels[step.Channel].FirstLink) * e.classes
	}
	if e.classes > 1 {
		first += e.classOf(step)
	}
	return first
}

// classOf returns a step's class, or the first that is not spare if it may take any.
func (e *engine) classOf(step *fabric.Step) int32 {
	if step.Class == topology.AnyClass {
		return int32(e.guide.Traits.Spare)
	}
	return int32(step.Class)
}

func (e *engine) push(at int32, p *packet) {
	q := &e.queues[at]
	if p.behind = nil; q.front == nil {
		q.front = p
	} else {
		q.back.behind = p
	}
	q.back = p
	q.length++
	e.addWaiting(q.channel, p.flits)
	e.overload.stored += p.weight()
}

func (e *engine) pop(q *queue) *packet {
	p := q.front
	q.front = p.behind
	q.length--
	e.addWaiting(q.channel, -p.flits)
	e.overload.stored -= p.weight()
	return p
}

// addWaiting leaves out the channels of bounded pooled queues, where none would look, and a large network would miss the cache.
func (e *engine) addWaiting(c, flits int32) {
	if !e.bounded || !e.pooled(c) || e.weighsOutputs {
		e.channels[c].waiting += int64(flits)
	}
}

// remove takes a packet out of a queue. It is quickest if that is close behind another.
func (e *engine) remove(q *queue, p, near *packet) {
	if q.front != p {
		for near.behind != p {
			near = cmp.Or(near.behind, q.front)
		}
		if near.behind = p.behind; q.back == p {
			q.back = near
		}
		p.behind, q.front = q.front, p
	}
	e.pop(q)
}

// weight is the number of packets that p stands for in memory.
func (p *packet) weight() int64 {
	if p.cargo == nil {
		return 1
	}
	return int64(max(1, len(p.cargo.members)))
}

// route puts a packet that has reached a node into an unbounded queue.
func (e *engine) route(p *packet, node int32) {
	if p.trip.Dst == traffic.Several {
		e.spread(p, node)
		return
	}
	step := e.guide.Select(node, p.trip, &e.stream, e.backlog)
	if step == nil {
		e.discard(p, e.dropUnreachable)
		return
	}
	p.link, p.state = step.Link, step.State
	if e.pooled(step.Channel) {
		e.awaitMatch(p, step.Channel)
		return
	}
	at := e.queueFor(step, p.input)
	switch c := step.Channel; {
	case e.channels[c].waiting == 0 && e.outputs.next(c, e.now) == e.now && !e.holding:
		e.depart(p, c, at)
	case e.overload.setsAside(&e.queues[at]):
		e.discard(p, e.ports.SetAside)
	case e.banks != nil && e.combine(p, at) != nil:
	default:
		e.push(at, p)
		e.serve(c)
	}
}

// choose returns the step to take, or nil if there is none.
func (e *engine) choose(steps []fabric.Step) *fabric.Step {
	if len(steps) == 1 {
		return &steps[0]
	}
	return e.guide.Choose(steps, &e.stream, e.backlog)
}

// backlog returns the flits that would go before a packet that took a step.
func (e *engine) backlog(step *fabric.Step) int64 {
	return e.channels[step.Channel].waiting + e.outputs.next(step.Channel, e.now) - e.now
}

func (e *engine) dropUnreachable(parcel *fabric.Parcel) {
	e.ports.Drop(parcel, sim.Unreachable, e.now+1, int32(hot.One(parcel.Begun())))
}

// discard ends a packet that is in no queue, and the requests that were merged into it.
func (e *engine) discard(p *packet, report func(*fabric.Parcel)) {
	for p := range p.withMerged {
		report(p.parcel)
		e.release(p)
	}
}

func (e *engine) release(p *packet) {
	if p.cargo != nil {
		e.cargoes.Put(p.cargo)
	}
	e.packets.Put(p)
}

// offer lets a queue compete for its channel, now that its front may have changed.
func (e *engine) offer(at int32) {
	if c := e.queues[at].channel; e.voq && c < e.firstSource {
		e.request(at)
	} else {
		e.serve(c)
	}
}

// serve sends what a source or an output queue can, and sets an alarm for the rest.
func (e *engine) serve(c int32) {
	ch, port := &e.channels[c], c-e.firstSource
	if e.holding && port < 0 {
		e.held = append(e.held, c)
		return
	}
	for ch.waiting > 0 || port >= 0 {
		if free := e.outputs.next(c, e.now); free > e.now {
			if ch.waiting > 0 || e.ports.Expects(port, free) {
				e.wake(c, free)
			}
			return
		}
		switch {
		case ch.waiting == 0:
			if !e.inject(port) {
				return
			}
		case !e.bounded:
			e.send(ch.firstQueue)
		case !e.sendBurstInTurn(c):
			return
		}
	}
}

func (e *engine) wake(c int32, tick int64) {
	if ch := &e.channels[c]; ch.alarm != tick {
		ch.alarm = tick
		e.agenda.Add(tick, event{kind: freed, index: c})
	}
}

// send starts the front packet of an unbounded queue on its channel, which is free.
func (e *engine) send(at int32) {
	q := &e.queues[at]
	e.depart(e.pop(q), q.channel, at)
}

// depart starts a packet on a free channel, from its queue or without having to join it.
func (e *engine) depart(p *packet, c, at int32) {
	e.transmit(c, p, p.flits, true)
	if p.cargo != nil {
		if e.multicast != nil {
			e.sendCopies(p)
			return
		}
		e.leave(p, at)
	}
	p.trip.State = p.state
	link := &e.fabric.Links[p.link]
	if link.Router == topology.ToSink {
		e.finish(p, e.lastFlitAt(link, p.flits))
		return
	}
	e.forward(p, link)
}

// transmit occupies a channel with so many flits of a packet, which may be its last.
func (e *engine) transmit(c int32, p *packet, flits int32, last bool) {
	e.outputs.take(c, e.now, flits)
	sent := int64(flits)
	if lanes := int64(e.timing.Lanes); lanes > 1 {
		if sent *= lanes; last { // some lanes may end sooner
			sent -= int64(p.flits)*lanes - e.timing.InAllLanes(p.parcel, p.trip.Src)
		}
	}
	e.counters.LinkFlits += sent
	if e.channels[c].sent += sent; c >= e.firstSource {
		p.parcel.Start(e.now)
	}
}

// forward schedules the arrival of a packet that starts on a link to a router.
func (e *engine) forward(p *packet, link *fabric.Link) {
	p.hops++
	p.input = link.Input
	e.agenda.Add(e.now+e.crossing(link, p.flits)+e.timing.Router, event{kind: arrival, packet: p, index: link.Router})
}

// crossing returns the ticks from a packet's start on a link until the far end can act on it.
func (e *engine) crossing(link *fabric.Link, flits int32) int64 {
	ticks := int64(link.Length) * e.timing.Link
	if e.stores {
		ticks += int64(flits-1) * e.timing.Period
	}
	return ticks
}

// lastFlitAt returns when the last of so many flits that start on a link reaches its end.
func (e *engine) lastFlitAt(link *fabric.Link, flits int32) int64 {
	return e.now + int64(link.Length)*e.timing.Link + int64(flits-1)*e.timing.Period
}

// finish hands a packet to its sink, which has all of it at a tick.
func (e *engine) finish(p *packet, at int64) {
	if p.cargo != nil {
		e.fetchAndAdd(p, at)
		return
	}
	e.ports.Deliver(p.parcel, at, p.hops, 1)
	e.packets.Put(p)
}
