package buffered

import "dualnet/topology/hot"

// arbiter chooses among the VCs that ask for an input or an output of a switch.
type arbiter struct {
	seat   uint64 // of its choice among the winners of the latest contest
	next   uint32 // the round-robin position among the other side's ends, or in an ideal router among its VCs
	nextVC uint8  // at an input, the low bits of the position among its VCs
}

// takeActive empties the active list, and returns what it held.
func (t *tile) takeActive() list {
	rivals := t.winners[:len(t.active)]
	copy(rivals, t.active)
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
	if len(rivals) < 2 {
		return rivals
	}
	first := t.newSeats(len(rivals))
	late := t.seat(rivals, side, first)
	if late > 0 {
		t.duel(rivals, t.late[:late], side, first)
	}
	return rivals[:len(rivals)-late]
}

// seat seats the first comers where they stand in the list, and returns the number of the others, whose places it puts in t.late.
//
//go:noinline
func (t *tile) seat(rivals list, side int, seat uint64) (n int) {
	ins, arbiters, late := t.ins, t.arbiters[side], t.late
	for i, id := range rivals {
		a := arbiters.at(ins.at(id).ends[side])
		*late.at(n) = uint32(i)
		n += hot.One(a.seat > seat-uint64(i))
		a.seat = max(a.seat, seat-uint64(i))
	}
	return n
}

// duel has each latecomer challenge the seat, and closes up the list from its end.
//
//go:noinline
func (t *tile) duel(rivals list, late []uint32, side int, first uint64) {
	ins, arbiters, last := t.ins, t.arbiters[side], len(rivals)-1
	for i := len(late) - 1; i >= 0; i-- {
		place := rivals.at(int(late[i]))
		x := *place
		a := arbiters.at(ins.at(x).ends[side])
		seat := rivals.at(int(first - a.seat))
		y := *seat
		*place = *rivals.at(last)
		last--
		var xTurn, yTurn uint64
		if t.booksim {
			// The input's turn among its VCs matters only if the two have both ends in common.
			nextVC := t.arbiters[inputSide].at(ins.at(x).input()).nextVC
			xTurn = uint64(ins.at(x).ends[side^1]-a.next)<<turnShift | uint64(uint8(x)-nextVC)
			yTurn = uint64(ins.at(y).ends[side^1]-a.next)<<turnShift | uint64(uint8(y)-nextVC)
			if t.speculative {
				xTurn, yTurn = xTurn|t.handicap(x), yTurn|t.handicap(y)
			}
		} else {
			xTurn, yTurn = uint64(uint32(ins.at(x).out)-a.next), uint64(uint32(ins.at(y).out)-a.next)
		}
		if xTurn < yTurn {
			x, y = y, x
		}
		*seat = y
		t.active.add(x)
	}
}

// turnShift leaves room in a turn for the turn among VCs, and a handicap.
const turnShift = 9

// handicap puts a speculative request last among those from its input to its output, or among all if the allocator knows priorities.
func (t *tile) handicap(id inID) uint64 {
	return t.switchAllocator.handicap & -uint64(hot.One(t.ins.at(id).phase < granted))
}
