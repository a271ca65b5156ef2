package buffered

// Under cut-through and store-and-forward, a packet that starts on a channel has room at the far
// end and its flits at hand, so nothing can hold it up. It is moved in one step, and the ticks at
// which its flits and credits pass are computed.

// room returns the credits of a VC that have arrived.
func (t *tile) room(out outID) int32 {
	pending := max(0, *t.outs[out].rampEnd()-t.now)
	if t.Period > 1 {
		pending = (pending + t.Period - 1) / t.Period
	}
	return t.outs[out].credits - int32(pending)
}

// roomiestWhole compares n VCs of one channel. None has room while the channel is busy.
func (t *tile) roomiestWhole(channel uint32, first outID, n uint8) (most roomy) {
	switch {
	case t.busyUntil[channel] > t.now:
		return 0
	case t.Period == 1:
		return t.roomiestNow(first, n)
	case t.tickTaken(channel):
		return 0
	}
	for i := range outID(n) {
		if out := first + i; t.tails[out] <= t.now {
			most = max(most, roominess(t.room(out), i))
		}
	}
	return most
}

// roomiestNow is roomiestWhole for a free channel with a period of 1.
func (t *tile) roomiestNow(first outID, n uint8) (most roomy) {
	for i := range outID(n) {
		o := t.outs.at(first + i)
		pending := *o.rampEnd() - t.now
		most = most.or(roominess(o.credits-int32(pending&^(pending>>63)), i))
	}
	return most
}

// tickTaken reports whether a packet is using this tick of each period on a channel.
func (t *tile) tickTaken(channel uint32) bool {
	for _, after := range t.tails[t.firstVC(channel):t.firstVC(channel+1)] {
		if after > t.now && (after-1-t.now)%t.Period == 0 {
			return true
		}
	}
	return false
}

func (t *tile) watchWhole(channel uint32, first outID, n uint8, need int32) outlook {
	view := outlook{first: never}
	for out := first; out < first+outID(n); out++ {
		o := t.outs.at(out)
		rampEnd := *o.rampEnd()
		at := rampEnd + 1 // more credits can come only after those under way
		if o.credits >= need {
			at, view.sure = rampEnd-int64(o.credits-need)*t.Period, true
		} else {
			o.alarm = 1
		}
		if t.tails != nil {
			at = max(at, t.tails[out])
		}
		view.first = min(view.first, at)
	}
	view.first = max(view.first, *t.busyUntil.at(channel), t.now+1)
	return view
}

// sendWhole sends the packet that has won each channel.
func (t *tile) sendWhole(winners list) {
	if t.demands != nil {
		t.endDemands(winners)
	}
	for _, id := range winners {
		vc := t.ins.at(id)
		p, o, channel := vc.dequeue(), t.outs.at(vc.chosen()), vc.channel()
		tail := t.now + t.tail(vc.left)
		*t.bestBid(vc.first) = 0
		*t.busyUntil.at(channel) = tail + t.Period
		if t.tails != nil {
			if t.tails[vc.chosen()] = tail + 1; !t.atPort(vc, vc.chosen()) {
				t.busyUntil[channel] = t.now + 1
			}
		}
		if t.sent != nil {
			t.sent[channel] += t.inAllLanes(p)
		}
		p.hops++
		if o.down == none {
			t.deliver(p, o, tail)
		} else {
			o.credits -= vc.left
			t.forward(p, o, 0)
		}
		if t.outs.at(vc.first).queued {
			t.relay(channel)
		}
		if vc.isSource() {
			t.recall(id, tail+t.Period)
			continue
		}
		t.refund(vc)
		t.vacate(id, tail+1)
	}
}

// vacate moves on to a buffer's next packet, which may ask for a VC from a tick on.
func (t *tile) vacate(id inID, tick int64) {
	vc := t.ins.at(id)
	if vc.phase, vc.freeAt = empty, tick; vc.last != nil {
		t.advance(id)
	}
}

// refund returns the credits of a front packet that leaves from this tick on, one flit a period.
func (t *tile) refund(vc *inVC) {
	s := *t.slots.at(vc.upPost)
	s.refunds = append(s.refunds, refund{vc.up, vc.left})
}

// advance has the packet at the front of a buffer ask for a VC, as soon as the last has left and it may go.
func (t *tile) advance(id inID) {
	vc := t.ins.at(id)
	vc.phase = unrouted
	at := max(t.now, vc.freeAt)
	if t.store && vc.front() == vc.last {
		at = max(at, t.wholeAt[id])
	}
	t.setTimer(at, id, ask)
}

func (t *tile) receiveRefunds(refunds []refund) {
	for _, r := range refunds {
		o := t.outs.at(r.vc)
		o.credits += r.flits
		*o.rampEnd() = t.now + t.tail(r.flits)
		if o.alarm != 0 {
			t.credited(r.vc)
		}
	}
}

func (t *tile) receiveWhole(heads []head) {
	for _, h := range heads {
		if t.store {
			t.wholeAt[h.vc] = t.now + t.tail(h.packet.Flits)
		}
		vc := t.ins.at(h.vc)
		switch vc.enqueue(h.packet); {
		case vc.phase != empty:
		case t.store || vc.freeAt > t.now:
			t.advance(h.vc)
		default:
			vc.phase = unrouted
			t.asking.add(h.vc)
		}
	}
}
