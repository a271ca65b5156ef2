package buffered

import (
	"math/bits"

	"dualnet/topology/hot"
)

// An outlet is an output of an ideal wormhole router, whose VCs take turns flit by flit. Its first VC stands for it.

// mark readies one of an outlet's VCs, counted from the first.
func (o *outVC) mark(vc outID) { *o.ready() |= 1 << (vc % outletVCs) }

// take returns the ready VC whose turn it is, likewise.
func (o *outVC) take() outID {
	turn := (uint(o.next) + uint(bits.TrailingZeros64(bits.RotateLeft64(*o.ready(), -int(o.next))|1<<63))) % outletVCs
	*o.ready(), o.next = *o.ready()&^(1<<turn), uint8(turn+1)
	return outID(turn)
}

// outletVCs is the most VCs that an outlet can have.
const outletVCs = 64

// shareOutputs is the ideal router's switch: each output sends a flit from the next of its VCs that has one ready.
// At an outlet the others stay ready, and cost nothing until their turn.
func (t *tile) shareOutputs() list {
	if !t.outlets {
		return t.contestOutputs()
	}
	if len(t.active) == 1 && len(t.busy) <= 1 { // as on a bus
		if vc := t.ins.at(t.active[0]); len(t.busy) == 0 || t.busy[0] == vc.first {
			out := t.outs.at(vc.first)
			out.mark(vc.out - vc.first)
			*t.winners.at(0), *t.busy.at(0) = t.outs.at(vc.first+out.take()).holder, vc.first
			t.active, t.busy = t.active[:0], t.busy[:hot.One(*out.ready() != 0)]
			return t.winners[:1]
		}
	}
	t.markReady()
	return t.takeTurns()
}

// markReady hands the active VCs to their outlets.
func (t *tile) markReady() {
	ins, outs, busy, n := t.ins, t.outs, t.busy, len(t.busy)
	for _, id := range t.active {
		vc := ins.at(id)
		out := outs.at(vc.first)
		*busy.at(n) = vc.first
		n += hot.One(*out.ready() == 0)
		out.mark(vc.out - vc.first)
	}
	t.active, t.busy = t.active[:0], t.busy[:n]
}

// takeTurns returns the VC that sends at each busy outlet.
func (t *tile) takeTurns() list {
	outs, busy, winners, n := t.outs, t.busy, t.winners[:len(t.busy)], 0
	for i, first := range busy {
		*busy.at(n) = first
		out := outs.at(first)
		*winners.at(i) = outs.at(first + out.take()).holder
		n += hot.One(*out.ready() != 0)
	}
	t.busy = t.busy[:n]
	return winners
}

// contestOutputs serves the networks that have no outlets, since their flits are paced or their outputs have too many VCs.
func (t *tile) contestOutputs() list {
	rivals := t.takeActive()
	if t.Period > 1 {
		rivals = t.pace(rivals)
	}
	winners, next := t.contest(rivals, outputSide), t.now+t.Period
	for _, id := range winners {
		vc := t.ins.at(id)
		if t.arbiters[outputSide].at(vc.channel()).next = uint32(vc.out) + 1; t.Period == 1 {
			continue
		}
		vc.freeAt = next * int64(hot.One(vc.left > 1)) // the next packet need not wait
		if t.atPort(vc, vc.out) {
			t.busyUntil[vc.channel()] = next
		}
	}
	return winners
}

// pace sets aside the VCs that have sent a flit within a period, or whose port has.
func (t *tile) pace(rivals list) list {
	n := 0
	for _, id := range rivals {
		vc := t.ins.at(id)
		freeAt := vc.freeAt
		if t.atPort(vc, vc.out) {
			freeAt = max(freeAt, t.busyUntil[vc.channel()])
		}
		if freeAt > t.now {
			t.setTimer(freeAt, id, resume)
		} else {
			*rivals.at(n) = id
			n++
		}
	}
	return rivals[:n]
}
