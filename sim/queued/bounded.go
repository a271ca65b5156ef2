package queued

import (
	"slices"

	"dualnet/sim/internal/fabric"
	"dualnet/topology"
)

// A bounded queue is a stream of flits, of which the first buffer_flits that have not left have
// room. A packet at the front of its queue chooses its queue in the next router and takes the
// next places in that stream. It then sends, in one burst, as many flits as are here and have
// room there; cut-through and store-and-forward wait until that is all of them.

// span is the part of a packet in one bounded queue.
type span struct {
	onward     *packet // itself in the next router; nil before a sink, or if it has no route there
	place      int64   // flits that joined the queue before it
	nextPlace  int64   // that of onward, kept here to spare a cache miss
	resume     int64   // when its last burst ends
	feeder     int32   // the queue from which its flits come
	queue      int32   // none if it has merged with another request
	nextQueue  int32   // that of onward, or none
	here, sent int32   // flits
	length     int32   // of the link by which it came
	chosen     bool    // its way on is settled
	awaits     bool    // a request that merges with it is still on its way
}

const none = -1

// room is the state of a bounded queue's stream.
type room struct {
	joined     int64   // flits that have taken places
	credited   int64   // flits whose room the senders know to be coming back
	creditedAt int64   // when the last of these, which follow one a period, has come back
	blocked    *packet // the first that lacks room for some flit
}

// startWorm puts a new packet, whole, into its source's queue.
func (e *engine) startWorm(p *packet) {
	step := e.choose(e.guide.Steps(e.fabric.Routers+p.trip.Src, p.trip))
	if step == nil {
		e.discard(p, e.dropUnreachable)
		return
	}
	p.link, p.state = step.Link, step.State
	p.span = e.newSpan(e.queueFor(step, 0))
	p.span.here = p.flits
	e.push(p.span.queue, p)
}

func (e *engine) newSpan(queue int32) *span {
	s := e.spans.Get()
	*s = span{}
	s.queue = queue
	return s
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
	p := e.queues[at].front
	if p == nil || p.span.here == p.span.sent || p.span.awaits {
		return 0
	}
	s := p.span
	if !s.chosen {
		e.lookAhead(p)
	}
	flits, start := int64(s.here-s.sent), max(e.now, s.resume)
	if s.nextQueue != none {
		r := &e.queues[s.nextQueue]
		space, needed := e.space(p, r.credited)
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
func (e *engine) space(p *packet, left int64) (space, needed int64) {
	space = left + int64(e.settings.BufferFlits) - p.span.nextPlace - int64(p.span.sent)
	if e.worms {
		return space, 1
	}
	return space, int64(p.flits)
}

// lookAhead routes a packet at the next router, and takes its places in the queue there.
func (e *engine) lookAhead(p *packet) {
	s, link := p.span, &e.fabric.Links[p.link]
	s.chosen, s.nextQueue = true, none
	if p.cargo != nil {
		e.leave(p, s.queue)
	}
	if link.Router == topology.ToSink {
		return
	}
	p.trip.State = p.state
	step := e.chooseBounded(p, link)
	if step == nil {
		return
	}
	at := e.queueFor(step, link.Input)
	r, next := &e.queues[at], e.newPacket()
	next.parcel, next.cargo, next.span, next.trip = p.parcel, p.cargo, e.newSpan(at), p.trip
	next.state, next.link, next.flits, next.hops = step.State, step.Link, p.flits, p.hops+1
	next.span.feeder, next.span.place, next.span.length = s.queue, r.joined, link.Length
	s.onward, p.cargo = next, nil
	if e.banks != nil {
		if host := e.combine(next, at); host != nil {
			next.span.queue, next.cargo.host, host.span.awaits = none, host, true
			return
		}
	}
	s.nextQueue, s.nextPlace = at, r.joined
	if r.joined += int64(p.flits); r.blocked == nil && r.joined > r.credited+int64(e.settings.BufferFlits) {
		r.blocked = next
	}
	e.push(at, next)
}

// chooseBounded prefers the queue with the most room. Where there is an escape, a packet may
// join another queue only if it cannot be stuck there behind others with its tail outside.
func (e *engine) chooseBounded(p *packet, link *fabric.Link) *fabric.Step {
	filled := func(step *fabric.Step) int64 {
		r := &e.queues[e.queueFor(step, link.Input)]
		return r.joined - r.credited
	}
	if e.guide.Fanned() {
		if step := e.guide.Draw(e.guide.Fan(link.Router, p.trip), &e.stream, filled); step != nil {
			return step
		}
	}
	steps := e.guide.Steps(link.Router, p.trip)
	if len(steps) == 1 {
		return &steps[0]
	}
	if slices.ContainsFunc(steps, func(step fabric.Step) bool { return step.Escape }) {
		most, open := max(0, int64(e.settings.BufferFlits)-int64(p.flits)), steps[:0]
		for i := range steps {
			if steps[i].Escape || filled(&steps[i]) <= most {
				open = append(open, steps[i])
			}
		}
		steps = open
	}
	return e.guide.Choose(steps, &e.stream, filled)
}

// sendBurst starts so many flits of a queue's front packet on its channel, which is free.
func (e *engine) sendBurst(at, flits int32) {
	q := &e.queues[at]
	p := q.front
	s, link := p.span, &e.fabric.Links[p.link]
	e.transmit(q.channel, p, flits)
	s.sent += flits
	s.resume = e.now + int64(flits)*e.timing.Period
	if q.channel < e.firstSource {
		e.agenda.Add(e.now+int64(s.length)*e.timing.Link, event{kind: credit, index: at, flits: flits})
	}
	if s.onward != nil {
		e.agenda.Add(e.now+e.crossing(link, flits)+e.timing.Router, event{kind: landing, packet: s.onward, flits: flits})
	}
	if s.sent < p.flits {
		return
	}
	e.pop(q)
	p.span = nil
	switch {
	case s.onward != nil:
		e.packets.Put(p)
	case link.Router == topology.ToSink:
		e.finish(p, e.lastFlitAt(link, flits))
	default:
		e.discard(p, e.dropUnreachable)
	}
	e.spans.Put(s)
}

// land makes so many more flits of a packet ready to leave its queue.
func (e *engine) land(p *packet, flits int32) {
	s := p.span
	s.here += flits
	switch {
	case s.queue != none:
		if e.queues[s.queue].front == p {
			e.offer(s.queue)
		}
	case s.here == p.flits:
		host := p.cargo.host.span
		host.awaits, p.span = false, nil
		e.spans.Put(s)
		e.offer(host.queue)
	}
}

// takeCredit tells the senders that wait for a queue of room for so many more flits.
func (e *engine) takeCredit(at, flits int32) {
	r := &e.queues[at]
	r.credited += int64(flits)
	r.creditedAt = max(r.creditedAt, e.now+int64(flits-1)*e.timing.Period)
	limit := r.credited + int64(e.settings.BufferFlits)
	for p := r.blocked; p != nil && p.span.place < limit; p = p.behind {
		if p.span.place+int64(p.flits) <= limit {
			r.blocked = nil
			if r.joined > limit {
				r.blocked = p.behind
			}
		}
		e.offer(p.span.feeder)
	}
}
