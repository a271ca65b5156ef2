package buffered

import (
	"dualnet/sim"
	"dualnet/topology/hot"
	"dualnet/topology/random"
)

// callSources has the sources whose timers end take their next packets, and send them if they can.
func (t *tile) callSources(s *slot) {
	t.due = max(t.due, t.now+t.reach)
	if t.cold && !t.dense {
		t.prefetchSources(s.timers[call])
	}
	if t.ports != nil {
		t.takeParts(s)
	} else {
		t.takePackets(s.timers[call])
	}
	sources, steered := list(s.timers[call]), t.steering() != nil
	for _, source := range sources {
		if steered {
			t.settle(t.ins.at(source), uint32(t.fabric.RouterChannels()+t.port(source)))
		} else {
			t.plan(t.front(source))
		}
	}
	if t.cold && t.firstVCs != nil && t.undecided == nil { // prefetchSources could not know their branches
		sources = t.aimAll(sources)
		t.prefetchWanted(sources)
	}
	for _, source := range sources {
		t.start(source)
	}
	s.timers[call] = s.timers[call][:0]
}

func (t *tile) takePackets(sources []inID) {
	ports := t.taken[:0]
	for _, source := range sources {
		if t.ins.at(source).last == nil { // else it was loaded as it woke
			ports = append(ports, t.port(source))
		}
	}
	if t.taken = ports; len(ports) > 0 {
		t.load(&t.layout, ports)
	}
	shuffle := shuffleAt(t.seed, t.now)
	for _, source := range sources {
		t.admit(source, shuffle)
	}
}

// load takes the next packet of each of some ports from the station, and puts it in the source's buffer.
func (w *worker) load(l *layout, ports []int32) {
	heads := w.station.Heads()
	for _, port := range ports {
		p := w.spares.Get()
		p.Packet = heads[port]
		l.ins.at(l.firstSource + inID(port)).enqueue(p)
	}
	w.station.TakeAll(ports)
}

// takeParts is takePackets through t.ports, where one port can wake others. It keeps in the slot the sources that got a part.
func (t *tile) takeParts(s *slot) {
	n, shuffle := 0, shuffleAt(t.seed, t.now)
	for i := 0; i < len(s.timers[call]); i++ {
		source := s.timers[call][i]
		if part, ok := t.ports.Take(t.port(source), t.now); ok {
			p := t.spares.Get()
			p.Src, p.Dst, p.Flits, p.parcel = part.Trip.Src, part.Trip.Dst, part.Flits, part.Parcel
			t.ins.at(source).enqueue(p)
			t.admit(source, shuffle)
			s.timers[call][n] = source
			n++
		}
		for _, port := range t.ports.Roused() {
			t.rouse(port, t.now)
		}
	}
	s.timers[call] = s.timers[call][:n]
}

// rouse has a source that has woken take its packet at a tick, or when it has sent the last.
func (t *tile) rouse(port int32, tick int64) {
	source := t.firstSource + inID(port)
	t.setTimer(max(tick, t.ins[source].freeAt), source, call)
}

// admit readies the new packet in a source's buffer.
func (t *tile) admit(source inID, shuffle uint64) {
	vc := t.ins.at(source)
	p := vc.last
	p.rank, p.state, p.nextState, p.hops = rank(p.Src, t.now, shuffle), 0, 0, 0
	vc.flits, vc.left, vc.phase = p.Flits, p.Flits, unrouted
}

// plan draws the State of a new packet's trip.
func (t *tile) plan(p *packet) {
	if t.guide.Traits.Plans > 1 {
		stream := t.seed.Fork(p.rank)
		p.state = t.guide.Plan(&stream)
	}
}

// rank orders packets by the tick at which they start, and then by that tick's shuffle of the sources.
// Each of two sources comes first for half of all shuffles, which a sum in place of the XOR would not give.
func rank(src int32, now int64, shuffle uint64) uint64 {
	const odd = 0x9e3779
	place := (uint64(src) ^ shuffle) * odd & sourceMask
	place = (place ^ place>>(sourceBits/2)) * (shuffle>>32 | 1) // so that each of three has its share too
	return uint64(now)<<sourceBits | place&sourceMask
}

func shuffleAt(seed random.Stream, now int64) uint64 { return uint64(seed.Fork(^uint64(now))) }

// age returns the ticks since a packet got its rank.
func (t *tile) age(p *packet) int64 {
	return int64((uint64(t.now)<<sourceBits | sourceMask - p.rank) >> sourceBits)
}

// start has a source's head take a VC, or else wait. It has its channel to itself, so there is no contest.
func (t *tile) start(source inID) {
	vc := t.ins.at(source)
	if vc.phase != settled && !t.aim(source) {
		return
	}
	out := t.pickAtSource(source)
	if out == none {
		t.wait(source)
		return
	}
	p, o := vc.last, t.outs.at(out)
	if t.age(p) > 0 {
		p.rank = rank(p.Src, t.now, shuffleAt(t.seed, t.now))
	}
	if p.parcel != nil {
		p.parcel.Start(t.now)
	}
	if o.credits < p.Flits && !t.keepUp || o.down == none {
		p.hops = -1 // its source is no router
		t.startHindered(source, out)
		return
	}
	// With the credits at hand, the flits would follow the head one a period. They cannot
	// leave the next buffer any faster, so to count them in with the head changes nothing.
	// Nor does it if they must wait for credits and still keep up. The source then owes those.
	vc.last = nil
	t.forward(p, o, p.Flits)
	freeAt := t.now + t.tail(p.Flits) + t.Period
	if o.credits -= p.Flits; o.credits >= 0 {
		t.recall(source, freeAt)
		return
	}
	vc.phase, vc.freeAt, o.holder, o.alarm = empty, freeAt, source, 0
}

// repaid frees a source that has got the credit for its tail.
func (t *tile) repaid(o *outVC) {
	source := o.holder
	o.holder = none
	t.recall(source, max(t.ins.at(source).freeAt, t.now+t.Period))
}

// pickAtSource returns the VC that a source takes, or none.
func (t *tile) pickAtSource(source inID) outID {
	vc, need := t.ins.at(source), t.need(source)
	if t.booksim {
		out := t.nextFree(vc, need)
		if out != none {
			vc.turn = out + 1
		}
		return out
	}
	if most := t.roomiest(vc.channel(), vc.out, vc.choices); most.room() >= need {
		return vc.out + outID(most.index())
	}
	return none
}

// startHindered has a source send its packet as a router would.
func (t *tile) startHindered(source inID, out outID) {
	vc := &t.ins[source]
	if t.whole {
		vc.choice = uint8(out - vc.out)
		t.sendWhole(list{source})
		return
	}
	vc.hold(source, out, &t.outs[out])
	t.active.add(source)
}

// recall arranges for a source to take its next packet, no sooner than at a tick.
func (t *tile) recall(source inID, freeAt int64) {
	vc := t.ins.at(source)
	vc.phase, vc.freeAt = empty, freeAt
	// The station has been asked for all sources that wake in this window, so it cannot wake this one in time.
	port, horizon := t.port(source), max(freeAt, t.woken-1)
	if t.ports != nil {
		if !t.ports.Expects(port, horizon) {
			return
		}
	} else if !t.station.Ready(port, horizon) {
		t.station.Sleep(port)
		return
	}
	if freeAt < horizon {
		freeAt = max(freeAt, t.station.Peek(port).Created+t.send)
	}
	t.setTimer(freeAt, source, call)
}

// deliver reports a packet whose tail is sent to its sink at a tick.
func (t *tile) deliver(p *packet, o *outVC, tail int64) {
	if arrived := tail + t.flight(o); p.parcel != nil {
		t.ports.Deliver(p.parcel, arrived, p.hops, 1)
	} else {
		t.station.Deliver(&sim.Delivery{Packet: p.Packet, Started: t.now - t.age(p), Arrived: arrived, Sink: p.Dst, Hops: p.hops, Attempts: 1})
	}
	t.spares.Put(p)
}

// drop gives up a front packet that faults have left no route. Its flits leave the buffer as they come.
func (t *tile) drop(id inID) {
	vc := &t.ins[id]
	p := vc.dequeue()
	if attempts := int32(hot.One(!vc.isSource())); p.parcel != nil {
		t.ports.Drop(p.parcel, sim.Unreachable, t.now+1, attempts)
	} else {
		t.station.Drop(p.Packet, sim.Unreachable, t.now+1, attempts)
	}
	t.spares.Put(p)
	switch {
	case vc.isSource():
		t.recall(id, t.now+1)
	case t.whole:
		t.refund(vc)
		t.vacate(id, t.now+t.tail(vc.left)+1)
	default:
		vc.phase, vc.freeAt = draining, t.now
		t.draining = append(t.draining, id)
	}
}

// drain throws away one flit a period of each dropped packet.
func (t *tile) drain() {
	kept := t.draining[:0]
	for _, id := range t.draining {
		vc := &t.ins[id]
		if vc.flits > 0 && vc.freeAt <= t.now {
			vc.flits--
			vc.left--
			vc.freeAt = t.now + t.Period
			s := *t.slots.at(vc.upPost &^ byHand)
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
