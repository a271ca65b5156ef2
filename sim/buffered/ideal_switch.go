package buffered

import "math/bits"

// outlet is an output of an ideal wormhole router, whose VCs take turns flit by flit.
type outlet struct {
	ready uint64 // a bit for each VC whose holder can send
	first outID
	next  uint32 // the round-robin position, counted from first
}

// outletVCs is the most VCs that an outlet can have.
const outletVCs = 64

// shareOutputs is the ideal router's switch: each output sends a flit from the next of its VCs that has one ready.
// At an outlet the others stay ready, and cost nothing until their turn.
func (t *tile) shareOutputs() {
	if t.outlets == nil {
		t.sendFlits(t.contestOutputs())
		return
	}
	t.markReady()
	t.sendFlits(t.takeTurns())
}

// markReady hands the active VCs to their outlets.
func (t *tile) markReady() {
	ins, outlets, busy, n := t.ins, t.outlets, t.busy, len(t.busy)
	for _, id := range t.active {
		vc := ins.at(id)
		out := outlets.at(vc.channel())
		*busy.at(n) = vc.channel()
		n += one(out.ready == 0)
		out.ready |= 1 << ((vc.out - out.first) % outletVCs)
	}
	t.active, t.busy = t.active[:0], t.busy[:n]
}

// takeTurns returns the VC that sends at each busy outlet.
func (t *tile) takeTurns() list {
	outs, outlets, winners, busy, n := t.outs, t.outlets, t.winners, t.busy, 0
	for i, channel := range busy {
		out := outlets.at(channel)
		turn := (out.next + uint32(bits.TrailingZeros64(bits.RotateLeft64(out.ready, -int(out.next))))) % outletVCs
		out.ready &^= 1 << turn
		out.next = turn + 1
		*winners.at(i), *busy.at(n) = outs.at(out.first+outID(turn)).holder, channel
		n += one(out.ready != 0)
	}
	t.busy = t.busy[:n]
	return winners[:len(busy)]
}

// contestOutputs serves the networks that have no outlets, since their flits are paced or their outputs have too many VCs.
func (t *tile) contestOutputs() list {
	if t.Period > 1 {
		t.pace()
	}
	winners := t.contest(t.takeActive(), outputSide)
	for _, id := range winners {
		vc := t.ins.at(id)
		t.arbiters[outputSide].at(vc.channel()).next = uint32(vc.out) + 1
	}
	return winners
}

// pace takes off the list the VCs that have sent a flit within a period, or whose port has.
func (t *tile) pace() {
	for _, id := range t.takeActive() {
		if freeAt := max(t.freeAt[id], t.busyUntil[t.ins[id].channel()]); freeAt > t.now {
			t.setTimer(freeAt, id, resume)
		} else {
			t.active = append(t.active, id)
		}
	}
}
