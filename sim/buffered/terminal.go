package buffered

import (
	"dualnet/sim"
	"dualnet/sim/internal/fabric"
	"dualnet/topology/random"
)

// callSources has the sources whose timers end take their next packets.
func (t *tile) callSources(s *slot) {
	for i := 0; i < len(s.timers[call]); i++ {
		source := s.timers[call][i]
		if part, ok := t.ports.Take(t.port(source), t.now); ok {
			t.take(source, part)
		}
		if t.Parts > 1 {
			for _, port := range t.ports.Roused() {
				t.rouse(port, t.now)
			}
		}
	}
	s.timers[call] = s.timers[call][:0]
}

// rouse has a source that has woken take its packet at a tick, or when it has sent the last.
func (t *tile) rouse(port int32, tick int64) {
	source := t.firstSource + inID(port)
	t.setTimer(max(tick, *t.freeAt.at(source)), source, call)
}

func (t *tile) take(source inID, part fabric.Part) {
	p := t.spares.Get()
	p.parcel, p.trip, p.flits, p.hops, p.nextState = part.Parcel, part.Trip, part.Flits, 0, 0
	p.rank = rank(p.trip.Src, t.now)
	if t.guide.Traits.Plans > 1 {
		stream := t.seed.Fork(p.rank)
		p.trip.State = t.guide.Plan(&stream)
	}
	vc := t.ins.at(source)
	vc.flits, vc.phase = p.flits, unrouted
	t.lines.at(source).enqueue(p)
	t.asking = append(t.asking, source)
}

// rank orders packets by the tick at which they start. The order of sources changes from tick to tick.
func rank(src int32, now int64) uint64 {
	const odd, mask = 0x9e3779, 1<<sourceBits - 1
	return uint64(now)<<sourceBits | (uint64(src)*odd+random.Mix(uint64(now)))&mask
}

// launch notes that a packet's head leaves its source.
func (t *tile) launch(p *packet) {
	p.parcel.Start(t.now)
	p.rank = rank(p.trip.Src, t.now)
}

// recall arranges for a source to take its next packet, no sooner than at a tick.
func (t *tile) recall(source inID, freeAt int64) {
	t.ins.at(source).phase, *t.freeAt.at(source) = empty, freeAt
	port := t.port(source)
	// The station has been asked for all sources that wake in this window, so it cannot wake this one in time.
	if !t.ports.Expects(port, max(freeAt, t.until-1)) {
		return
	}
	if freeAt < t.until-1 {
		freeAt = max(freeAt, t.station.Peek(port).Created+t.send)
	}
	t.setTimer(freeAt, source, call)
}

// deliver reports a packet whose tail is sent to its sink at a tick.
func (t *tile) deliver(p *packet, o *outVC, tail int64) {
	t.ports.Deliver(p.parcel, tail+t.flight(o), p.hops, 1)
	t.spares.Put(p)
}

// drop gives up a front packet that faults have left no route. Its flits leave the buffer as they come.
func (t *tile) drop(id inID) {
	vc, l := &t.ins[id], &t.lines[id]
	p := l.dequeue()
	t.ports.Drop(p.parcel, sim.Unreachable, t.now+1, int32(one(!vc.isSource())))
	t.spares.Put(p)
	switch {
	case vc.isSource():
		t.recall(id, t.now+1)
	case t.whole:
		t.refund(vc)
		t.vacate(id, t.now+t.tail(vc.left)+1)
	default:
		vc.phase, t.freeAt[id] = draining, t.now
		t.draining = append(t.draining, id)
	}
}

// drain throws away one flit a period of each dropped packet.
func (t *tile) drain() {
	kept := t.draining[:0]
	for _, id := range t.draining {
		vc := &t.ins[id]
		if vc.flits > 0 && t.freeAt[id] <= t.now {
			vc.flits--
			vc.left--
			t.freeAt[id] = t.now + t.Period
			s := t.slots[vc.upPost&^byHand]
			s.credits = append(s.credits, vc.up)
		}
		if vc.left > 0 {
			kept = append(kept, id)
		} else {
			t.vacate(id, t.now+1+t.routing)
		}
	}
	t.draining = kept
}
