package trace

import (
	"dualnet/topology/hot"
	"dualnet/traffic"
)

// held keeps the packets that wait for others beyond their own batch's time, in so few bytes that a whole trace
// can wait. Their rows stay packed, and each is listed under just one row that it needs and that has not ended.
type held struct {
	shelf
	batches []*heldBatch // nil once all its rows have ended
	stirred []int32      // the batches that have released rows

	lists   []waiting // scratch, as is this
	waiters []int32
	touched byte // keeps reads that only fill the cache from being optimised away
}

type heldBatch struct {
	open int // rows that have not ended
	// The list under a row: its first waiter, and each waiter's next, as so many rows after the awaited one.
	first, next notes
	block
	marks    [batchRows / 64]marks
	released placeSet
	met      notes // of a long list of needs, so many at the start are known to have ended
}

// marks is a bit of each kind for each of 64 rows.
type marks struct {
	ended, awaited uint64
	lastNeed       uint64 // the row is listed under the last of its needs
}

// waiting is the rest of the list under a row.
type waiting struct{ row, ahead int32 }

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
		if its == nil || its.marks[at/64].ended>>(at%64)&1 != 0 {
			continue
		}
		b.next.set(place, its.first.get(at))
		its.first.set(at, back)
		its.marks[at/64].awaited |= 1 << (at % 64)
		b.marks[place/64].lastNeed |= uint64(hot.One(i == to-1)) << (place % 64)
		if i-from > fewNeeds {
			b.met.set(place, int32(i-from))
		}
		return true
	}
	return false
}

// end notes that some rows have ended, and releases those that then need nothing more.
// It takes each step for all rows before the next, so that their cache misses overlap.
func (h *held) end(rows []uint32) {
	lists, n, closed := hot.Resized(h.lists, len(rows)), 0, 0
	for _, row := range rows {
		b, place := h.find(int32(row))
		m := &b.marks[place/64]
		m.ended |= 1 << (place % 64)
		b.open--
		lists[n].row, n, closed = int32(row), n+int(m.awaited>>(place%64)&1), closed|hot.One(b.open == 0)
	}
	if h.lists = lists[:n]; n > 0 {
		h.wake()
	}
	for i := 0; closed != 0 && i < len(rows); i++ {
		if b := &h.batches[rows[i]/batchRows]; *b != nil && (*b).open == 0 {
			h.remove(&(*b).block)
			*b = nil
		}
	}
}

// wake goes through the lists under some rows.
func (h *held) wake() {
	lists := h.lists
	for i := range lists {
		b, place := h.find(lists[i].row)
		lists[i].ahead = b.first.get(place)
	}
	h.waiters = hot.Resized(h.waiters, len(lists))
	for len(lists) > 0 {
		waiters, n := h.waiters[:len(lists)], 0
		for i, l := range lists {
			waiters[i] = l.row + l.ahead
			b, place := h.find(waiters[i])
			l.ahead = b.next.get(place)
			lists[n], n = l, n+hot.One(l.ahead != 0)
		}
		for _, waiter := range waiters { // whose packets will most often be read soon
			b, place := h.find(waiter)
			h.touched += b.src.touch(place) + b.dst.touch(place) + b.flits.touch(place) + byte(b.released.words[place/64])
		}
		for _, waiter := range waiters {
			h.release(waiter)
		}
		lists = lists[:n]
	}
}

// release lets a row go whose awaited need has ended, unless it has another.
func (h *held) release(row int32) {
	b, place := h.find(row)
	if b.marks[place/64].lastNeed>>(place%64)&1 == 0 && h.hold(row) {
		return
	}
	if b.released.used == 0 {
		h.stirred = append(h.stirred, row/batchRows)
	}
	b.released.addIf(true, int32(place))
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
