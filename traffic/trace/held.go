package trace

import "dualnet/traffic"

// held keeps the packets that wait for others beyond their own batch's time, in so few bytes that a whole trace
// can wait. Their rows stay packed, and each is listed under just one row that it needs and that has not ended.
type held struct {
	batches []*heldBatch // nil once all its rows have ended
}

type heldBatch struct {
	block
	open  int // rows that have not ended
	ended [batchRows / 64]uint64
	// The list under a row: its first waiter, and each waiter's next, as so many rows after the awaited one.
	first, next notes
	met         notes // of a long list of needs, so many at the start are known to have ended
}

func (h *held) admit(b *block) { h.batches = append(h.batches, &heldBatch{block: *b, open: b.count}) }

func (h *held) find(row int32) (b *heldBatch, place int) {
	return h.batches[uint32(row)/batchRows], int(uint32(row) % batchRows)
}

// hold keeps a row until all that it needs have ended, and returns false if they already have.
func (h *held) hold(row int32) bool {
	const fewNeeds = 16
	b, place := h.find(row)
	from, to := b.needsOf(place)
	for i := from + int(b.met.get(place)); i < to; i++ {
		back := int32(b.needs.at(i))
		awaited, at := h.find(row - back)
		if awaited == nil || awaited.ended[at/64]>>(at%64)&1 != 0 {
			continue
		}
		b.next.set(place, awaited.first.get(at))
		awaited.first.set(at, back)
		if i-from > fewNeeds {
			b.met.set(place, int32(i-from))
		}
		return true
	}
	return false
}

// end notes that some rows have ended, and appends those that then need nothing more, in no promised order.
func (h *held) end(rows []uint32, released []int32) []int32 {
	for _, row := range rows {
		b, place := h.find(int32(row))
		b.ended[place/64] |= 1 << (place % 64)
		if b.open--; b.open == 0 {
			h.batches[row/batchRows] = nil
		}
		for ahead := b.first.get(place); ahead != 0; {
			waiter := int32(row) + ahead
			its, at := h.find(waiter)
			if ahead = its.next.get(at); !h.hold(waiter) {
				released = append(released, waiter)
			}
		}
	}
	return released
}

// read sets the ports and the length of a row that has not ended.
func (h *held) read(row int32, p *traffic.Packet) {
	b, place := h.find(row)
	p.Src, p.Dst, p.Flits = int32(b.src.at(place)), int32(b.dst.at(place)), int32(b.flits.at(place))
}
