package buffered

import "math"

// allocateOldestFirst is the ideal router's allocation. Each head bids for the best VC that it
// could be granted, the oldest packet wins each, and the losers bid again until none can.
func (t *tile) allocateOldestFirst() {
	for len(t.asking) > 0 {
		if t.whole {
			t.sendWhole(t.bidForChannels())
		} else {
			t.grantWinners(t.bidForVCs())
		}
	}
}

// bidForVCs has each asking head bid, or else wait. It returns the VCs that have a bidder, and leaves the losers asking.
func (t *tile) bidForVCs() []outID {
	prizes, n := t.prizes, 0
	for _, id := range t.takeAsking() {
		vc := t.ins.at(id)
		if vc.isSource() {
			t.start(id)
			continue
		}
		if vc.phase != settled && !t.aim(id) {
			continue
		}
		most := t.roomiestFree(vc.out, vc.choices)
		if most.room() == 0 {
			t.wait(id)
			continue
		}
		out := vc.out + outID(most.index())
		if o := t.outs.at(out); o.bidder == none {
			o.bidder, *prizes.at(n) = id, out
			n++
		} else {
			t.outbid(o, id)
		}
	}
	return prizes[:n]
}

// takeAsking empties the list of asking heads, and returns what it held. Each may put one back as it is read.
func (t *tile) takeAsking() list {
	asking := t.asking
	t.asking = t.asking[:0]
	return asking
}

// outbid keeps the older of two bidders. The other asks again.
func (t *tile) outbid(o *outVC, id inID) {
	if t.front(id).rank < t.front(o.bidder).rank {
		id, o.bidder = o.bidder, id
	}
	t.asking.add(id)
}

func (t *tile) grantWinners(prizes []outID) {
	for _, out := range prizes {
		o := t.outs.at(out)
		id := o.bidder
		o.bidder = none
		t.ins.at(id).hold(id, out, o)
		t.active.add(id)
	}
}

// roomy orders VCs by their room, and the first before others with as much.
type roomy int64

func roominess(room int32, index outID) roomy { return roomy(room)<<8 + math.MaxUint8 - roomy(index) }
func (r roomy) or(other roomy) roomy          { return roomy(greater(int64(r), int64(other))) }
func (r roomy) room() int32                   { return int32(r >> 8) }
func (r roomy) index() uint8                  { return math.MaxUint8 - uint8(r) }

// roomiestFree compares n wormhole VCs. One that is held counts as 0.
func (t *tile) roomiestFree(first outID, n uint8) (most roomy) {
	for i := range outID(n) {
		o := t.outs.at(first + i)
		most = most.or(roominess(o.credits, i) & (roomy(int32(o.holder)) >> 63))
	}
	return most
}

// roomiest compares those of n VCs that could be granted, if they have the room.
func (t *tile) roomiest(first outID, n uint8) roomy {
	if t.whole {
		return t.roomiestWhole(first, n)
	}
	return t.roomiestFree(first, n)
}
