package buffered

import (
	"math/bits"

	"dualnet/topology/hot"
)

// outlet is an output of an ideal wormhole router, whose VCs take turns flit by flit.
type outlet struct {
	ready uint64 // a bit for each VC whose holder can send
	first outID
	next  uint32 // the round-robin position, counted from first
}

func (o *outlet) mark(vc outID) { o.ready |= 1 << ((vc - o.first) % outletVCs) }

// take returns the ready VC whose turn it is.
func (o *outlet) take() outID {
	turn := (o.next + uint32(bits.TrailingZeros64(bits.RotateLeft64(o.ready, -int(o.next))|1<<63))) % outletVCs
	o.ready, o.next = o.ready&^(1<<turn), turn+1
	return o.first + outID(turn)
}

// outletVCs is the most VCs that an outlet can have.
const outletVCs = 64

// shareOutputs is the ideal router's switch: each output sends a flit from the next of its VCs that has one ready.
// At an outlet the others stay ready, and cost nothing until their turn.
func (t *tile) shareOutputs() list {
	if t.outlets == nil {
		return t.contestOutputs()
	}
	if len(t.active) == 1 && len(t.busy) <= 1 { // as on a bus
		if vc := t.ins.at(t.active[0]); len(t.busy) == 0 || t.busy[0] == vc.channel() {
			out := t.outlets.at(vc.channel())
			out.mark(vc.out)
			*t.winners.at(0), *t.busy.at(0) = t.outs.at(out.take()).holder, vc.channel()
			t.active, t.busy = t.active[:0], t.busy[:hot.One(out.ready != 0)]
			return t.winners[:1]
		}
	}
	t.markReady()
	return t.takeTurns()
}

// markReady hands the active VCs to their outlets.
func (t *tile) markReady() {
	ins, outlets, busy, n := t.ins, t.outlets, t.busy, len(t.busy)
	for _, id := range t.active {
		vc := ins.at(id)
		channel := vc.channel()
		out := outlets.at(channel)
		*busy.at(n) = channel
		n += hot.One(out.ready == 0)
		out.mark(vc.out)
	}
	t.active, t.busy = t.active[:0], t.busy[:n]
}

// takeTurns returns the VC that sends at each busy outlet.
func (t *tile) takeTurns() list {
	n := 0
	for i, channel := range t.busy {
		*t.busy.at(n) = channel
		out := t.outlets.at(channel)
		*t.winners.at(i) = t.outs.at(out.take()).holder
		n += hot.One(out.ready != 0)
	}
	winners := t.winners[:len(t.busy)]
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
		*t.freeAt.at(id) = next * int64(hot.One(vc.left > 1)) // the next packet need not wait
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
		freeAt := *t.freeAt.at(id)
		if vc := t.ins.at(id); t.atPort(vc, vc.out) {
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
