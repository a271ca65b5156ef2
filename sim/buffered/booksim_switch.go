package buffered

import (
	"slices"

	"dualnet/topology/hot"
)

// matchSwitch matches inputs to outputs, and returns the VCs that have won both. Those that have
// lost stay in the active list.
func (t *tile) matchSwitch() list {
	if t.speculative {
		t.speculate()
	}
	winners := t.matchOnce(t.takeActive())
	t.moveArbiters(winners)
	for range t.switchAllocator.iterations - 1 {
		more := t.matchOnce(t.unmatched(winners))
		if len(more) == 0 {
			break
		}
		for _, id := range more {
			t.arbiters[inputSide][t.ins[id].input()].nextVC = uint8(id + 1)
		}
		winners = winners[:len(winners)+len(more)]
	}
	return winners
}

// moveArbiters puts the winners last in their turns.
func (t *tile) moveArbiters(winners list) {
	ins, inputs, outputs := t.ins, t.arbiters[inputSide], t.arbiters[outputSide]
	for _, id := range winners {
		input, channel := ins.at(id).input(), ins.at(id).channel()
		in := inputs.at(input)
		in.next, in.nextVC, outputs.at(channel).next = channel+1, uint8(id+1), input+1
	}
}

func (t *tile) matchOnce(rivals list) list {
	first := hot.One(t.switchAllocator.outputFirst)
	return t.contest(t.contest(rivals, first), 1-first)
}

// unmatched takes from the active list the VCs whose input and output are both still free, and puts them after the winners.
func (t *tile) unmatched(winners list) list {
	taken, inputs, outputs := t.newSeats(1), t.arbiters[inputSide], t.arbiters[outputSide]
	for _, id := range winners {
		vc := &t.ins[id]
		inputs[vc.input()].seat, outputs[vc.channel()].seat = taken, taken
	}
	rivals, kept := winners[len(winners):], t.active[:0]
	for _, id := range t.active {
		if vc := &t.ins[id]; inputs[vc.input()].seat == taken || outputs[vc.channel()].seat == taken {
			kept = append(kept, id)
		} else {
			rivals = append(rivals, id)
		}
	}
	t.active = kept
	return rivals
}

// speculate lists each head that could be granted a VC with a credit.
func (t *tile) speculate() {
	for _, id := range t.bidders {
		if vc := t.ins.at(id); t.roomiest(vc.channel(), vc.out, vc.choices).room() >= max(1, t.need(id)) {
			t.active.add(id)
		}
	}
}

// grantSpeculatively allocates the VCs, and returns those winners of the switch that can then use it.
func (t *tile) grantSpeculatively(winners list) list {
	t.active = slices.DeleteFunc(t.active, func(id inID) bool { return t.ins[id].phase < granted })
	for _, id := range winners {
		t.ins[id].status = crossing
	}
	t.grantVCs()
	kept := winners[:0]
	for _, id := range winners {
		vc := &t.ins[id]
		if vc.status = ordinary; vc.phase >= granted && t.outs[vc.out].credits > 0 {
			kept = append(kept, id)
		}
	}
	return kept
}

// takeCare does what only some settings of a BookSim router need for a flit.
func (t *tile) takeCare(id inID) {
	vc := &t.ins[id]
	o := &t.outs[vc.out]
	var lag int32
	if t.crossing > 1 && !vc.isSource() {
		lag = t.awaitCrossing(id, vc.channel())
		o.post += uint32(lag-t.lags[vc.out]) << t.tileBits
		t.lags[vc.out] = lag
	}
	if o.down == none { // a sink returns each credit at once
		length := t.flight(o) - int64(lag) - t.traversal
		_, credit := t.delays(length, false, true)
		s := *t.slots.at(o.post + uint32(credit)<<t.tileBits)
		s.credits = append(s.credits, vc.out)
		o.credits--
	}
}
