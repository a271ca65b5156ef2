package queued

import (
	"dualnet/sim/internal/fabric"
	"dualnet/topology"
)

// A bounded queue is a stream of flits, of which the first buffer_flits that have not left have
// room. A packet at the front of its queue chooses its queue in the next router and takes the
// next places in that stream. It then sends, in one burst, as many flits as are here and have
// room there; cut-through and store-and-forward wait until that is all of them. Places
// only share out the room: a packet joins the queue with its first burst, so that none waits behind one that is yet to be sent.

// departure is how the front packet of a bounded queue leaves, once it has chosen its way on.
type departure struct {
	onward      *packet    // itself in the next router; nil before a sink, or if it has no route there
	behind      *departure // in the ring of those that are blocked at one queue
	place       int64      // flits that joined the next queue before it
	resume      int64      // when its last burst ends
	from, to    int32      // queues
	sent, flits int32
}

const none = -1

// room is the state of a bounded queue's stream.
type room struct {
	leaving    *departure // nil until the front packet has chosen
	joined     int64      // flits that have taken places
	credited   int64      // flits whose room the senders know to be coming back
	creditedAt int64      // when the last of these, which follow one a period, has come back
	blocked    *departure // the last of those that lack room here for some flit
}

func (r *room) block(d *departure) {
	if last := r.blocked; last == nil {
		r.blocked, d.behind = d, d
	} else {
		r.blocked, d.behind, last.behind = d, last.behind, d
	}
}

// unblock appends the queues that have room here for more flits, now that the places before a limit have it.
func (r *room) unblock(limit int64, queues []int32) []int32 {
	for r.blocked != nil && r.blocked.behind.place < limit {
		first := r.blocked.behind
		if queues = append(queues, first.from); first.place+int64(first.flits) > limit {
			break
		}
		if r.blocked.behind = first.behind; first == r.blocked {
			r.blocked = nil
		}
	}
	return queues
}

// startWorm puts a new packet, whole, into its source's queue.
func (e *engine) startWorm(p *packet) {
	step := e.choose(e.guide.Steps(e.fabric.Routers+p.trip.Src, p.trip))
	if step == nil {
		e.discard(p, e.dropUnreachable)
		return
	}
	p.link, p.state, p.here = step.Link, step.State, p.flits
	e.push(e.queueFor(step, 0), p)
}

// sendBurstInTurn sends from the first of a free channel's queues that can, in round-robin order.
func (e *engine) sendBurstInTurn(c int32) bool {
	ch := &e.channels[c]
	for range ch.queues {
		at := ch.firstQueue + ch.turn
		if ch.turn++; ch.turn == ch.queues {
			ch.turn = 0
		}
		if flits := e.burst(at); flits > 0 {
			e.sendBurst(at, flits)
			return true
		}
	}
	return false
}

// burst returns how many flits the front of a queue can send now. If it is only a matter of time
// until it can, the queue is offered again then.
func (e *engine) burst(at int32) int32 {
	p, d := e.queues[at].front, e.queues[at].leaving
	if d == nil {
		if p == nil || p.here == 0 {
			return 0
		}
		d = e.lookAhead(p, at)
		e.queues[at].leaving = d
	}
	flits, start := int64(p.here-d.sent), max(e.now, d.resume)
	if flits == 0 {
		return 0
	}
	if d.onward != nil {
		r := &e.queues[d.to]
		space, needed := e.space(d, r.credited)
		if space < needed {
			return 0
		}
		flits, start = min(flits, space), max(start, r.creditedAt-(space-needed)*e.timing.Period)
	}
	if start > e.now {
		e.agenda.Add(start, event{kind: retry, index: at})
		return 0
	}
	return int32(flits)
}

// space returns the room for a packet's unsent flits in its onward queue once so many flits have
// left that queue, and the room that it needs to move.
func (e *engine) space(d *departure, left int64) (space, needed int64) {
	space = left + int64(e.settings.BufferFlits) - d.place - int64(d.sent)
	if e.worms {
		return space, 1
	}
	return space, int64(d.flits)
}

// lookAhead routes a queue's front packet at the next router, and takes its places in the queue there.
func (e *engine) lookAhead(p *packet, at int32) *departure {
	d, link := e.departures.Get(), &e.fabric.Links[p.link]
	*d = departure{}
	if d.from, d.flits = at, p.flits; link.Router == topology.ToSink {
		return d
	}
	p.trip.State = p.state
	step := e.chooseBounded(p, link)
	if step == nil {
		return d
	}
	if e.directory != nil {
		d.to = e.pooledQueue(step.Channel, link.Input)
	} else {
		d.to = e.queueFor(step, link.Input)
	}
	next := e.newPacket()
	next.parcel, next.trip, next.state, next.link = p.parcel, p.trip, step.State, step.Link
	next.input, next.length, next.flits, next.hops = link.Input, link.Length, p.flits, p.hops+1
	r := &e.queues[d.to]
	d.onward, d.place = next, r.joined
	if r.joined += int64(p.flits); r.joined > r.credited+int64(e.settings.BufferFlits) {
		r.block(d)
	}
	return d
}

// chooseBounded prefers the queue with the most room or, of virtual output queues, which never have an
// escape, that and the least backlog at its output. Where there is an escape, a packet may
// join another queue only if it cannot be stuck there behind others with its tail outside.
func (e *engine) chooseBounded(p *packet, link *fabric.Link) *fabric.Step {
	filled := func(step *fabric.Step) int64 {
		if e.weighsOutputs {
			return e.backlog(step) + e.filled(step, link.Input)
		}
		return e.filled(step, link.Input)
	}
	if e.guide.Fanned() {
		if step := e.guide.Draw(e.guide.Fan(link.Router, p.trip), &e.stream, filled); step != nil {
			return step
		}
	}
	most := max(0, int64(e.settings.BufferFlits)-int64(p.flits))
	roomy := func(step *fabric.Step) int64 {
		if flits := filled(step); step.Escape || flits <= most {
			return flits
		}
		return fabric.Barred
	}
	if e.guide.Escapes() {
		if step := e.guide.Choose(e.guide.Usual(link.Router, p.trip), &e.stream, roomy); step != nil {
			return step
		}
	}
	switch steps := e.guide.Steps(link.Router, p.trip); {
	case len(steps) == 1:
		return &steps[0]
	case fabric.HasEscape(steps):
		return e.guide.Choose(steps, &e.stream, roomy)
	default:
		return e.guide.Choose(steps, &e.stream, filled)
	}
}

// filled returns the flits that the senders know to have places in the queue for a step from an input.
func (e *engine) filled(step *fabric.Step, input int32) int64 {
	var at int32
	if e.directory == nil {
		at = e.queueFor(step, input)
	} else if at = e.queueAt(step.Channel, input); at == none {
		return 0
	}
	return e.queues[at].joined - e.queues[at].credited
}

// sendBurst starts so many flits of a queue's front packet on its channel, which is free.
func (e *engine) sendBurst(at, flits int32) {
	q := &e.queues[at]
	p, d := q.front, q.leaving
	link := &e.fabric.Links[p.link]
	if e.transmit(q.channel, p, flits, d.sent+flits == p.flits); p.cargo != nil && d.sent == 0 {
		if e.leave(p, at); d.onward != nil {
			d.onward.cargo, p.cargo = p.cargo, nil
		}
	}
	if d.sent == 0 && d.onward != nil {
		e.push(d.to, d.onward)
	}
	d.sent += flits
	d.resume = e.now + int64(flits)*e.timing.Period
	if q.channel < e.firstSource {
		e.agenda.Add(e.now+int64(p.length)*e.timing.Link, event{kind: credit, index: at, flits: flits})
	}
	if d.onward != nil {
		e.agenda.Add(e.now+e.crossing(link, flits)+e.timing.Router, event{kind: landing, packet: d.onward, index: d.to, flits: flits})
	}
	if d.sent < p.flits {
		return
	}
	e.pop(q)
	switch q.leaving = nil; {
	case d.onward != nil:
		e.packets.Put(p)
	case link.Router == topology.ToSink:
		e.finish(p, e.lastFlitAt(link, flits))
	default:
		e.discard(p, e.dropUnreachable)
	}
	e.departures.Put(d)
}

// land makes so many more flits of a packet ready to leave its queue.
func (e *engine) land(p *packet, at, flits int32) {
	p.here += flits
	front := e.queues[at].front == p
	if p.cargo != nil && p.here == p.flits && (!front || e.queues[at].leaving == nil) {
		e.combineInQueue(p, at)
	}
	if front {
		e.offer(at)
	}
}

// takeCredit tells the senders that wait for a queue of room for so many more flits.
func (e *engine) takeCredit(at, flits int32) {
	r := &e.queues[at]
	r.credited += int64(flits)
	r.creditedAt = max(r.creditedAt, e.now+int64(flits-1)*e.timing.Period)
	if r.blocked == nil {
		if e.directory != nil && e.idle(&r.room) {
			e.directory.remove(at)
		}
		return
	}
	e.served = r.unblock(r.credited+int64(e.settings.BufferFlits), e.served[:0])
	for _, from := range e.served {
		e.offer(from)
	}
}
