package buffered

import (
	"slices"

	"dualnet/topology/hot"
)

// BookSim's allocators are separable: requests meet an arbiter on one side, and those that win
// there meet one on the other. An arbiter's position moves only when its choice wins both.

// stepBookSim allocates the VCs and the switch, both on the state at the start of the tick.
func (t *tile) stepBookSim() {
	if len(t.vacancies) > 0 {
		t.vacancies = slices.DeleteFunc(t.vacancies, func(v vacancy) bool { return !t.wakeInTurn(v) })
	}
	t.collectBids()
	winners := t.matchSwitch()
	if t.speculative {
		winners = t.grantSpeculatively(winners)
	} else {
		t.grantVCs()
	}
	if t.careful {
		for _, id := range winners {
			t.takeCare(id)
		}
	}
	t.sendFlits(winners)
}

// collectBids lists the heads that could be granted a VC.
func (t *tile) collectBids() {
	t.bidders = t.bidders[:0]
	for _, id := range t.takeAsking() {
		vc, need := t.ins.at(id), t.least
		if vc.phase != settled || vc.isSource() {
			if !t.prepare(id) {
				continue
			}
			need = t.need(id)
		}
		out := t.nextFree(vc, need)
		if out == none {
			t.wait(id)
			continue
		}
		vc.choice = uint8(out - vc.out)
		t.bidders.add(id)
	}
	if t.allocation > 1 {
		t.awaitAllocation()
	}
}

// nextFree returns the first VC in a head's turn that it could be granted, or none.
func (t *tile) nextFree(vc *inVC, need int32) outID {
	first, next, n := vc.out, vc.turn, outID(vc.choices)
	i := (next - first) & -outID(hot.One(next-first < n))
	for range n {
		if t.outs.at(first + i).grantable(need) {
			return first + i
		}
		i = (i + 1) & -outID(hot.One(i+1 < n))
	}
	return none
}

func (o *outVC) grantable(need int32) bool { return ^int32(o.holder)|(o.credits-need) >= 0 }

// bid has a VC prefer the head whose turn is sooner. It keeps the head's number, from 1.
func (t *tile) bid(id inID, out outID) {
	if best, next := t.bestBid(out), *t.outs.at(out).turn(); *best == 0 || id-next < inID(*best-1)-next {
		*best = int32(id + 1)
	}
}

// won reports whether a VC has chosen a head, and if so ends its contest.
func (t *tile) won(id inID, out outID) bool {
	best := t.bestBid(out)
	if *best != int32(id+1) {
		return false
	}
	*best = 0
	return true
}

// grantVCs allocates VCs to the bidders. The winners may ask for the switch when the stage is over.
func (t *tile) grantVCs() {
	var winners list
	if t.vcAllocator.outputFirst && len(t.bidders) > 1 {
		alone, rivals := t.setApart(t.bidders)
		winners = t.grantOutputFirst(rivals, t.grantInputFirst(alone))
	} else {
		winners = t.grantInputFirst(t.bidders)
	}
	for _, id := range winners {
		switch vc := t.ins.at(id); {
		case t.allocation > 1:
			t.setTimer(t.now+t.allocation, id, resume)
		case t.outs.at(vc.out).credits == 0:
			t.list(id)
		case vc.status != crossing:
			t.active.add(id)
		}
	}
}

// setApart returns the bidders that have an output to themselves, and the others. Every allocator gives the first their choice.
func (t *tile) setApart(bidders list) (alone, rivals list) {
	many, outputs := t.newSeats(2), t.arbiters[outputSide]
	for _, id := range bidders {
		a := outputs.at(t.ins.at(id).channel())
		a.seat = many - uint64(hot.One(a.seat < many-1))
	}
	n := 0
	for i, id := range bidders {
		*t.heads.at(i - n), *bidders.at(n) = id, id
		n += hot.One(outputs.at(t.ins.at(id).channel()).seat == many)
	}
	return t.heads[:len(bidders)-n], bidders[:n]
}

func (t *tile) grantInputFirst(bidders list) list {
	for _, id := range bidders {
		t.bid(id, t.ins.at(id).chosen())
	}
	n := 0
	for _, id := range bidders {
		vc := t.ins.at(id)
		out := vc.chosen()
		if t.won(id, out) {
			o := t.outs.at(out)
			vc.turn, *o.turn() = out+1, id+1
			vc.hold(id, out, o)
			*bidders.at(n) = id
			n++
		} else {
			t.asking.add(id)
		}
	}
	return bidders[:n]
}

// grantOutputFirst adds its winners to a list.
func (t *tile) grantOutputFirst(bidders, winners list) list {
	for iteration := range t.vcAllocator.iterations {
		for _, id := range bidders {
			vc, need := t.ins.at(id), t.need(id)
			for out, end := vc.out, vc.out+outID(vc.choices); out < end; out++ {
				if t.outs.at(out).grantable(need) {
					t.bid(id, out)
				}
			}
		}
		losers := bidders[:0]
		for _, id := range bidders {
			out := t.accept(id)
			if out == none {
				losers = append(losers, id)
				continue
			}
			if iteration == 0 {
				t.ins.at(id).turn, *t.outs.at(out).turn() = out+1, id+1
			}
			t.ins.at(id).hold(id, out, t.outs.at(out))
			winners.add(id)
		}
		bidders = losers
	}
	t.asking = append(t.asking, bidders...)
	return winners
}

// accept returns the next in a head's turn of the VCs that chose it, or none.
func (t *tile) accept(id inID) outID {
	vc, best := t.ins.at(id), outID(none)
	for out := vc.out; out < vc.out+outID(vc.choices); out++ {
		if t.won(id, out) && (best == none || out-vc.turn < best-vc.turn) {
			best = out
		}
	}
	return best
}
