package trace

import (
	"math"
	"slices"

	"dualnet/topology/hot"
)

// link is a row's part in the lists. Row 0 never waits, and so stands for none.
type link struct {
	first int32 // of the list under the row, or ended
	next  int32 // of the list that it is in, with the bit needsMore unless it then needs nothing else
}

const (
	ended     = -1
	needsMore = math.MinInt32
)

func linkOf(links [][]link, row int32) *link {
	return hot.At(*hot.At(links, uint32(row)/batchRows), uint32(row)%batchRows)
}

// enlist puts each row of a block in the list under its nearest need. It lists and counts those
// for which that has ended or is none, and has no branch to mispredict.
func enlist(links [][]link, firstRow int32, b *block, free []int32) (n int) {
	own := links[firstRow/batchRows][:b.count]
	for place := range own {
		own[place] = link{ended, int32(b.leads.at(b.data, place))} // a row without needs finds itself
	}
	for place := range own {
		l, row := &own[place], firstRow+int32(place)
		awaited := linkOf(links, row-nearestOf(int64(uint32(l.next))))
		first := awaited.first
		*hot.At(free, n), n = row, n+int(uint32(first)>>31)
		awaited.first = row | first>>31 // which leaves ended as it is
		l.first, l.next = 0, max(first, 0)|l.next<<31
	}
	return n
}

// end notes that some rows have ended, and makes those ready that then need nothing more.
func (h *held) end(rows []uint32) {
	h.woken = hot.Resized(h.woken, len(rows))
	woken, closed := h.takeLists(rows)
	h.wake(h.woken[:woken])
	for i := 0; closed && i < len(rows); i++ {
		if n := rows[i] / batchRows; h.open[n] == 0 && h.batches[n] != nil {
			h.retire(n)
		}
	}
}

// takeLists puts the first of each list under some rows in woken, and counts them. It reports whether a batch has ended.
func (h *held) takeLists(rows []uint32) (n int, closed bool) {
	least, highest := int32(batchRows), h.highestEnded
	for _, row := range rows {
		l, open := linkOf(h.links, int32(row)), hot.At(h.open, row/batchRows)
		first, left := l.first, *open-1
		*hot.At(h.woken, n), l.first, *open = first, ended, left
		n, least, highest = n+hot.One(first != 0), min(least, left), max(highest, int32(row))
	}
	h.highestEnded = highest
	return n, least == 0
}

// wake goes through the lists that begin with some rows, in their memory. It takes a step along all before the next,
// so that their cache misses overlap.
func (h *held) wake(rows []int32) {
	for len(rows) > 0 {
		h.doubtful = h.doubtful[:0]
		for len(rows) > 0 && len(h.doubtful) < batchRows {
			if h.outgrowsCache() {
				h.touch(rows)
			}
			h.doubtful = slices.Grow(h.doubtful, len(rows))
			rows = h.step(rows)
		}
		if h.outgrowsCache() {
			h.touchNeeds(h.doubtful)
		}
		for _, row := range h.doubtful {
			b, place := h.find(row)
			b.ready.addIf(uint64(hot.One(!h.waitAgain(row))), place)
		}
	}
}

// outgrowsCache reports whether more batches are held than the processor's caches have room for.
func (h *held) outgrowsCache() bool { return len(h.batches)-h.closed > 16 }

// touch brings into the cache all that will soon be read of some rows, for little more than the price of one miss.
func (h *held) touch(rows []int32) {
	for _, row := range rows {
		b, place := h.find(row)
		h.touched += uint64(linkOf(h.links, row).next) + b.ready.words[place/64]
		if b.data != nil {
			h.touched += hot.Load(b.data, b.ticks.place(int(place)))
		}
	}
}

// touchNeeds is touch for the last of the other needs of some rows.
func (h *held) touchNeeds(rows []int32) {
	for _, row := range rows {
		if b, place := h.find(row); b.data != nil {
			back := b.others.at(b.data, int(b.bounds.at(b.data, int(place)+1)-1))
			h.touched += uint64(linkOf(h.links, row-int32(back)).first)
		}
	}
}

// step makes each of some rows ready or doubtful, and returns the rows that follow them in their lists.
func (h *held) step(rows []int32) []int32 {
	longer, doubtful := 0, len(h.doubtful)
	for _, row := range rows {
		b, place := h.find(row)
		if !b.stirred {
			h.stir(row / batchRows)
		}
		next := hot.At(b.links, place).next
		more := uint32(next) >> 31
		b.ready.addIf(uint64(more^1), place)
		next &^= needsMore
		*hot.At(h.doubtful, doubtful), doubtful = row, doubtful+int(more)
		*hot.At(rows, longer), longer = next, longer+hot.One(next != 0)
	}
	h.doubtful = h.doubtful[:doubtful]
	return rows[:longer]
}

// waitAgain lists a row under the last of its other needs that has not ended, if there is one.
func (h *held) waitAgain(row int32) bool {
	const fewNeeds = 16
	b, place := h.find(row)
	from, to := h.at(&b.block, &b.bounds, int(place)), h.at(&b.block, &b.bounds, int(place)+1)
	many := to-from > fewNeeds
	if many {
		if unmet, ok := h.unmet[row]; ok {
			to = from + unmet
			delete(h.unmet, row)
		}
	}
	for i := to - 1; i >= from; i-- {
		back := h.at(&b.block, &b.others, int(i))
		if h.err != nil {
			return false // and the run will hear of it
		}
		if awaited := linkOf(h.links, row-int32(back)); awaited.first != ended {
			b.links[place].next, awaited.first = awaited.first|int32(hot.One(i > from))<<31, row
			if many && i > from {
				h.unmet[row] = i - from
			}
			return true
		}
	}
	return false
}
