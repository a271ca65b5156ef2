package trace

import (
	"dualnet/traffic"
)

// held keeps the packets that wait for others beyond their own batch's time, in so few bytes that a whole trace
// can wait. Their rows stay packed, and each is listed under just one row that it needs and that has not ended.
type held struct {
	shelf
	batches []*heldBatch // nil once all its rows have ended
	stirred []int32      // the batches that have released rows
}

type heldBatch struct {
	block
	open           int // rows that have not ended
	ended, awaited [batchRows / 64]uint64
	// The list under a row: its first waiter, and each waiter's next, as so many rows after the awaited one.
	first, next notes
	released    placeSet
	met         notes // of a long list of needs, so many at the start are known to have ended
}

func (h *held) admit(b *block) {
	kept := &heldBatch{block: *b, open: b.count}
	h.put(&kept.block)
	h.batches = append(h.batches, kept)
}

func (h *held) find(row int32) (b *heldBatch, place int) {
	return h.batches[uint32(row)/batchRows], int(uint32(row) % batchRows)
}

// hold keeps a row until all that it needs have ended, and returns false if they already have.
func (h *held) hold(row int32) bool {
	const fewNeeds = 16
	b, place := h.find(row)
	from, to := int(h.at(&b.bounds, place)), int(h.at(&b.bounds, place+1))
	for i := from + int(b.met.get(place)); i < to; i++ {
		back := int32(h.at(&b.needs, i))
		if h.err != nil {
			return false // and the run will hear of it
		}
		its, at := h.find(row - back)
		if its == nil || its.ended[at/64]>>(at%64)&1 != 0 {
			continue
		}
		b.next.set(place, its.first.get(at))
		its.first.set(at, back)
		its.awaited[at/64] |= 1 << (at % 64)
		if i-from > fewNeeds {
			b.met.set(place, int32(i-from))
		}
		return true
	}
	return false
}

// end notes that some rows have ended, and releases those that then need nothing more.
func (h *held) end(rows []uint32) {
	for _, row := range rows {
		b, place := h.find(int32(row))
		b.ended[place/64] |= 1 << (place % 64)
		if b.open--; b.open == 0 {
			h.remove(&b.block)
			h.batches[row/batchRows] = nil
		}
		if b.awaited[place/64]>>(place%64)&1 != 0 {
			h.wake(int32(row), b.first.get(place))
		}
	}
}

// wake goes through the list under a row.
func (h *held) wake(row, ahead int32) {
	for ahead != 0 {
		waiter := row + ahead
		b, place := h.find(waiter)
		if ahead = b.next.get(place); h.hold(waiter) {
			continue
		}
		if b.released.used == 0 {
			h.stirred = append(h.stirred, waiter/batchRows)
		}
		b.released.addIf(true, int32(place))
	}
}

// unpack writes the packets at some places of a batch, without their ticks.
func (h *held) unpack(b *heldBatch, places []int32, packets []traffic.Packet) {
	for _, place := range places {
		p, i := &packets[place], int(place)
		p.Src, p.Dst, p.Flits = int32(h.at(&b.src, i)), int32(h.at(&b.dst, i)), int32(h.at(&b.flits, i))
	}
}

// notes is a number for each row of a batch, at first 0. It has only as many bytes for each as the largest needs.
type notes [4]*[batchRows]byte

func (n *notes) get(place int) (value int32) {
	for i := 0; i < len(n) && n[i] != nil; i++ {
		value |= int32(n[i][place]) << (8 * i)
	}
	return value
}

func (n *notes) set(place int, value int32) {
	for i := 0; i < len(n) && (n[i] != nil || value != 0); i++ {
		if n[i] == nil {
			n[i] = new([batchRows]byte)
		}
		n[i][place], value = byte(value), value>>8
	}
}
