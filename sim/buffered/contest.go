package buffered

// arbiter chooses among the VCs that ask for an input or an output of a switch.
type arbiter struct {
	seat   uint64 // of its choice among the winners of the latest contest
	next   uint32 // the round-robin position among the other side's ends, or in an ideal router among its VCs
	nextVC uint8  // at an input, the low bits of the position among its VCs
}

// takeActive empties the active list, and returns what it held.
func (t *tile) takeActive() list {
	rivals := append(t.winners[:0], t.active...)
	t.active = t.active[:0]
	return rivals
}

// newSeats returns the first of n seats. They count down from it, and any held before is less than the last.
func (t *tile) newSeats(n int) uint64 {
	t.seats += uint64(n)
	return t.seats
}

// contest keeps one of the rivals for each arbiter on a side. The first to come to an arbiter
// takes a seat there, and a later one takes that seat if its turn is sooner. The losers join the active list.
func (t *tile) contest(rivals list, side int) list {
	first, n := t.newSeats(len(rivals)), len(rivals)
	var late int
	if side == inputSide {
		late = t.seatAtInputs(rivals, first)
	} else {
		late = t.seatAtOutputs(rivals, first)
	}
	arbiters := t.arbiters[side]
	for ; late > 0; late-- {
		place := rivals.at(int(*t.late.at(late - 1)))
		id := *place
		a := arbiters.at(t.ins.at(id).ends[side&1])
		seated := rivals.at(int(first - a.seat))
		swap := (id ^ *seated) & -inID(one(t.precedes(id, *seated, a, side)))
		*seated ^= swap
		t.active = append(t.active, id^swap)
		n--
		*place = *rivals.at(n)
	}
	return rivals[:n]
}

//go:noinline
func (t *tile) seatAtInputs(rivals list, seat uint64) (n int) {
	ins, arbiters, late := t.ins, t.arbiters[inputSide], t.late
	for i, id := range rivals {
		a := arbiters.at(ins.at(id).input())
		*late.at(n) = uint32(i)
		n += one(a.seat > seat)
		a.seat = max(a.seat, seat)
		seat--
	}
	return n
}

//go:noinline
func (t *tile) seatAtOutputs(rivals list, seat uint64) (n int) {
	ins, arbiters, late := t.ins, t.arbiters[outputSide], t.late
	for i, id := range rivals {
		a := arbiters.at(ins.at(id).channel())
		*late.at(n) = uint32(i)
		n += one(a.seat > seat)
		a.seat = max(a.seat, seat)
		seat--
	}
	return n
}

// precedes orders two requests by their turn at an arbiter, and those from one input to one output by the
// input's turn among its VCs. Speculation comes last among those, or among all if the allocator knows priorities.
func (t *tile) precedes(x, y inID, a *arbiter, side int) bool {
	if !t.booksim {
		return uint32(t.ins.at(x).out)-a.next < uint32(t.ins.at(y).out)-a.next
	}
	nextVC := t.arbiters[inputSide].at(t.ins.at(x).input()).nextVC // it matters only if they share the input
	key := func(id inID) uint64 {
		const turnShift = 9
		vc := t.ins.at(id)
		return uint64(vc.ends[^side&1]-a.next)<<turnShift | uint64(uint8(id)-nextVC) | t.switchAllocator.handicap&-uint64(one(vc.phase < granted))
	}
	return key(x) < key(y)
}
