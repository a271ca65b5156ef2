package buffered

import "math"

// allocateByAge is one round of the ideal router's allocation of VCs. Each head bids for the best
// VC that it could be granted, and the oldest packet wins each. The losers bid again until none can.
func (t *tile) allocateByAge() {
	t.bidders = t.bidders[:0]
	if t.placeBids(t.takeAsking()); len(t.vacancies)|len(t.stirred) > 0 {
		t.fillVacancies()
		t.callCrowds()
	}
	if t.whole {
		t.sendWhole(t.bidders)
	} else {
		t.grant(t.bidders)
	}
}

// placeBids has each of some heads bid, or else wait. It lists the winners so far in t.bidders, and leaves the losers asking.
func (t *tile) placeBids(heads list) {
	for _, id := range heads {
		vc := t.ins.at(id)
		if (vc.phase != settled || vc.isSource()) && !t.prepare(id) {
			continue
		}
		most, need := roomy(0), int32(1)
		switch {
		case t.whole:
			if need = vc.left; t.Period > 1 {
				most = t.roomiestWhole(vc.channel(), vc.out, vc.choices)
			} else if *t.busyUntil.at(vc.channel()) <= t.now {
				most = t.roomiestNow(vc.out, vc.choices)
			}
		case vc.choices <= fewVCs:
			most = t.roomiestFree(vc.out, vc.choices)
		default:
			most = t.roomiest(vc.channel(), vc.out, vc.choices)
		}
		if vc.choice = most.index(); most.room() < need {
			t.wait(id)
		} else if best := t.bidFor(vc.first, vc.chosen()); *best >= 0 {
			*best = ^int32(len(t.bidders))
			t.bidders.add(id)
		} else {
			t.outbid(^*best, id)
		}
	}
}

// prepare reports whether a head that has not settled, or is at a source, is to bid. A source starts without.
func (t *tile) prepare(id inID) bool {
	if t.ins.at(id).isSource() {
		t.start(id)
		return false
	}
	return t.aim(id)
}

// takeAsking empties the list of asking heads, and returns what it held. Each may put one back as it is read.
func (t *tile) takeAsking() list {
	asking := t.asking
	t.asking = t.asking[:0]
	t.round++
	return asking
}

// bestBid returns where an output VC keeps its best bid, unless in its alarm. Between contests it is 0.
// The index is checked, in case a routing names an output that the router lacks.
func (t *tile) bestBid(out outID) *int32 { return &t.bestBids[out-t.own.outs.first] }

// bidFor returns where the best bid for a VC is noted, as the complement of its place among the bidders.
// A wormhole VC keeps it in its alarm, which the grant would clear anyway. A whole packet needs the
// channel too, so it bids for that, at its first VC.
func (t *tile) bidFor(first, out outID) *int32 {
	if t.whole {
		return t.bestBid(first)
	}
	return &t.outs[out].alarm // checked likewise
}

// outbid keeps the older of two bidders. The other asks again.
func (t *tile) outbid(place int32, id inID) {
	if best := t.bidders.at(int(place)); t.front(id).rank < t.front(*best).rank {
		id, *best = *best, id
	}
	if !t.outs.at(t.ins.at(id).first).queued || !t.standInLine(id) {
		t.asking.add(id)
	}
}

// claimed reports whether a head older than one of some rank has the best bid for something.
func (t *tile) claimed(best *int32, rank uint64) bool {
	bid := *best
	return bid < 0 && t.front(*t.bidders.at(int(^bid))).rank < rank
}

func (t *tile) grant(winners list) {
	for _, id := range winners {
		vc := t.ins.at(id)
		out := vc.chosen()
		vc.hold(id, out, t.outs.at(out))
		t.active.add(id)
	}
}

// roomy orders VCs by their room, and the first before others with as much.
type roomy int64

func roominess(room int32, index outID) roomy { return roomy(room)<<8 + math.MaxUint8 - roomy(index) }
func (r roomy) room() int32                   { return int32(r >> 8) }
func (r roomy) index() uint8                  { return math.MaxUint8 - uint8(r) }

// or is max, for which the compiler would use a branch where an address depends on it.
func (r roomy) or(other roomy) roomy { return r - (r-other)&((r-other)>>63) }

// roomiestFree compares n wormhole VCs. One that is held counts as 0.
func (t *tile) roomiestFree(first outID, n uint8) (most roomy) {
	for i := range outID(n) {
		o := t.outs.at(first + i)
		most = most.or(roominess(o.credits, i) & (roomy(int32(o.holder)) >> 63))
	}
	return most
}

// roomiest compares those of n VCs that could be granted, if they have the room.
func (t *tile) roomiest(channel uint32, first outID, n uint8) roomy {
	if t.whole {
		return t.roomiestWhole(channel, first, n)
	}
	if n <= fewVCs {
		return t.roomiestFree(first, n)
	}
	var most roomy
	for i := uint8(0); i < n && most.room() < t.buffer; i += fewVCs {
		if group := t.roomiestFree(first+outID(i), min(fewVCs, n-i)); group > 0 {
			most = max(most, group-roomy(i))
		}
	}
	return most
}

// fewVCs is so many that to compare them all is quicker than to stop at an empty one.
const fewVCs = 2
