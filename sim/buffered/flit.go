package buffered

// grant gives a wormhole packet a VC, unless it is a source's and can be sent at once.
// It reports whether the packet has flits to send.
func (t *tile) grant(id inID, out outID) bool {
	vc, o := t.ins.at(id), t.outs.at(out)
	if vc.isSource() && o.credits >= vc.left && o.down != none {
		t.sendUnhindered(id, o)
		return false
	}
	vc.hold(id, out, o)
	return true
}

func (vc *inVC) hold(id inID, out outID, o *outVC) {
	vc.out, vc.phase, o.holder, o.alarm = out, granted, id, 0
}

// sendUnhindered sends all the flits of a source that has the credits for them. They would
// follow the head one a period, and cannot leave the next buffer any faster, so to count them
// in with the head changes nothing.
func (t *tile) sendUnhindered(source inID, o *outVC) {
	p := t.lines.at(source).dequeue()
	o.credits -= p.flits
	t.launch(p)
	t.forward(p, o, p.flits)
	t.recall(source, t.now+t.tail(p.flits)+t.Period)
}

// forward sends a packet's head to the next router, with so many flits.
func (t *tile) forward(p *packet, o *outVC, flits int32) {
	p.trip.State = p.nextState
	s := *t.slots.at(o.post)
	s.heads = append(s.heads, head{p, o.down, flits})
}

// depart notes that a packet's head leaves a buffer.
func (t *tile) depart(vc *inVC, p *packet) {
	if vc.isSource() {
		t.launch(p)
	} else {
		p.hops++
	}
}

// sendFlits moves one flit of each VC through the switch, and lists those that can send another.
func (t *tile) sendFlits(winners list) {
	if t.careful {
		for _, id := range winners {
			t.takeCare(id)
		}
	}
	t.heads, t.ending = t.heads[:0], t.ending[:0]
	t.moveFlits(winners)
	t.sendHeads(t.heads)
	t.sendTails(t.ending)
}

// moveFlits does what every flit needs, and lists the heads and tails among them.
func (t *tile) moveFlits(winners list) {
	n := len(t.active)
	for _, id := range winners {
		vc := t.ins.at(id)
		if vc.upPost >= byHand && t.outs.at(vc.up).credits+1 != t.outs.at(vc.up).alarm {
			t.outs.at(vc.up).credits++
		} else if !vc.isSource() {
			s := *t.slots.at(vc.upPost &^ byHand)
			s.credits = append(s.credits, vc.up)
		}
		o := t.outs.at(vc.out)
		if vc.phase == granted {
			vc.phase = flowing
			o.credits -= int32(one(o.down != none))
			t.heads = append(t.heads, id)
		} else if o.down != none {
			o.credits--
			s := *t.slots.at(o.post)
			s.flits = append(s.flits, o.down)
		}
		vc.flits--
		switch vc.left--; {
		case vc.left == 0:
			t.ending = append(t.ending, id)
		case o.credits == 0:
			o.alarm = 1
		default: // as list, but without a branch that is hard to predict
			*t.active.at(n) = id
			vc.status = status(one(vc.flits == 0))
			n += 1 - int(vc.status)
		}
	}
	t.active = t.active[:n]
}

func (t *tile) sendHeads(heads list) {
	for _, id := range heads {
		vc, l := t.ins.at(id), t.lines.at(id)
		p, o := l.front(), t.outs.at(vc.out)
		t.depart(vc, p)
		if t.sent != nil {
			t.sent[o.channel] += int64(p.flits)
		}
		if o.down != none {
			t.forward(l.dequeue(), o, 1)
		}
	}
}

// sendTails frees the VCs that tails have just taken.
func (t *tile) sendTails(tails list) {
	for _, id := range tails {
		vc, l := t.ins.at(id), t.lines.at(id)
		o := t.outs.at(vc.out)
		o.holder, o.alarm = none, 0
		if *t.queueOf.at(o.channel) != 0 || t.undecided != nil {
			t.offer(o)
		}
		if o.down == none {
			t.deliver(l.dequeue(), o, t.now)
		}
		switch vc.phase = empty; {
		case vc.isSource():
			t.recall(id, t.now+t.Period)
		case l.last != nil:
			vc.phase = unrouted
			s := *t.slots.at(t.nextHeadPost)
			s.timers[ask] = append(s.timers[ask], id)
		}
	}
}

// takeCare does what only some settings need for a flit.
func (t *tile) takeCare(id inID) {
	vc := &t.ins[id]
	o := &t.outs[vc.out]
	if !t.booksim {
		if vc.left > 1 {
			t.freeAt[id] = t.now + t.Period
		}
		if t.isPort(o.channel) {
			t.busyUntil[o.channel] = t.now + t.Period
		}
		return
	}
	var lag int32
	if t.crossing > 1 && !vc.isSource() {
		lag = t.awaitCrossing(id, o.channel)
		o.post += uint32(lag-t.lags[vc.out]) << t.tileBits
		t.lags[vc.out] = lag
	}
	if o.down == none { // a sink returns each credit at once
		length := t.flight(o) - int64(lag) - t.traversal
		_, credit := t.delays(length, false, true)
		s := t.slots[o.post+uint32(credit)<<t.tileBits]
		s.credits = append(s.credits, vc.out)
		o.credits--
	}
}
