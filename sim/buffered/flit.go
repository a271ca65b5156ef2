package buffered

// hold gives a wormhole packet a VC.
func (vc *inVC) hold(id inID, out outID, o *outVC) {
	vc.out, vc.phase, o.holder, o.alarm = out, granted, id, 0
}

// forward sends a packet's head to the next router, with so many flits.
func (t *tile) forward(p *packet, o *outVC, flits int32) {
	p.state = p.nextState
	s := *t.slots.at(o.post)
	s.heads = append(s.heads, head{packet: p})
	h := &s.heads[len(s.heads)-1] // the copy of a whole one would stall
	h.vc, h.flits = o.down, flits
}

// sendFlits moves one flit of each VC through the switch, and lists those that can send another.
func (t *tile) sendFlits(winners list) {
	heads, tails := t.moveFlits(winners)
	if heads > 0 {
		t.sendHeads(t.heads[:heads])
	}
	if tails > 0 {
		t.sendTails(winners[:tails])
	}
}

// moveFlits does what every flit needs. It lists the heads in t.heads and the tails in place, and returns their numbers.
// What a flit is, and whether another follows it, is hard to predict, and so is sorted out without branches.
//
//go:noinline
func (t *tile) moveFlits(winners list) (heads, tails int) {
	active := len(t.active)
	for _, id := range winners {
		vc := t.ins.at(id)
		*t.heads.at(heads), *winners.at(tails), *t.active.at(active) = id, id, id
		heads += int(flowing) - int(vc.phase)
		vc.phase = flowing
		vc.left--
		vc.flits--
		tails += negative(vc.left - 1)
		vc.status = status(negative(vc.flits - 1))
		active += negative(-vc.left & -vc.flits) // it has another flit of this packet
		o := t.outs.at(vc.out)
		if o.down != none {
			o.credits--
			s := *t.slots.at(o.post)
			s.flits = append(s.flits, o.down)
		}
		if o.credits == 0 {
			active -= negative(-vc.left & -vc.flits)
			o.alarm, vc.status = 1, ordinary
		}
		if vc.upPost >= byHand {
			if up := t.outs.at(vc.up); up.credits+1 != up.alarm {
				up.credits++
				continue
			}
		}
		if !vc.isSource() {
			s := *t.slots.at(vc.upPost &^ byHand)
			s.credits = append(s.credits, vc.up)
		}
	}
	t.active = t.active[:active]
	return heads, tails
}

func (t *tile) sendHeads(heads list) {
	if t.crowded {
		t.prefetchFronts(heads)
		t.prefetchCounts(heads)
	}
	if t.demands != nil {
		t.endDemands(heads)
	}
	for _, id := range heads {
		vc := t.ins.at(id)
		p, o := vc.front(), t.outs.at(vc.out)
		p.hops++
		if t.sent != nil {
			t.sent[vc.channel()] += t.inAllLanes(p)
		}
		if o.down != none {
			t.forward(vc.dequeue(), o, 0)
		}
	}
}

func (t *tile) inAllLanes(p *packet) int64 {
	if p.parcel == nil {
		return int64(p.Flits)
	}
	return t.InAllLanes(p.parcel, p.Src)
}

// sendTails frees the VCs that tails have just taken.
func (t *tile) sendTails(tails list) {
	if t.crowded {
		t.prefetchBehind(tails)
	}
	for _, id := range tails {
		vc := t.ins.at(id)
		o := t.outs.at(vc.out)
		o.holder, o.alarm, vc.status = none, 0, ordinary
		if t.outs.at(vc.first).queued || t.awaited != nil && *t.awaited.at(vc.channel()) {
			t.offer(vc.channel(), vc.out)
		}
		if o.down == none {
			t.deliver(vc.dequeue(), o, t.now)
		}
		switch vc.phase = empty; {
		case vc.isSource():
			t.recall(id, t.now+t.Period)
		case vc.last != nil:
			vc.phase = unrouted
			s := *t.slots.at(t.nextHeadPost)
			s.timers[ask] = append(s.timers[ask], id)
		}
	}
}
