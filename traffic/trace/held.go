package trace

import (
	"dualnet/topology/hot"
	"dualnet/topology/memory"
)

// held keeps the rows that have been read and have not ended, in so few bytes that a whole trace can wait.
// They stay packed, and each that waits is listed under just one row that it needs: at first, the nearest.
type held struct {
	shelf
	// By batch. Once all its rows have ended, its links are those of over and it is nil.
	links   [][]link
	open    []int32 // rows that have not ended
	batches []*heldBatch
	closed  int // of them
	shelved int // so many of the first have no data in memory, if they have a file
	bytes   int // of data

	highestEnded int32 // row

	stirred    []placeSet // the batches that may have ready rows
	anyStirred bool
	unmet      map[int32]int64 // of a row with many other needs: so many at the start may not have ended

	over  []link
	slab  []link // not yet used
	spare []*heldBatch

	woken, doubtful, numbers []int32    // scratch
	words                    []hot.Word // likewise
	touched                  uint64     // keeps reads that only fill the cache from being optimised away
}

type heldBatch struct {
	links   []link
	stirred bool
	block            // without its leads
	ready   placeSet // the rows that need nothing more, and are not yet created
}

func newHeld() held {
	h := held{highestEnded: -1, unmet: map[int32]int64{}, over: make([]link, batchRows)}
	for i := range h.over {
		h.over[i].first = ended
	}
	return h
}

func (h *held) find(row int32) (b *heldBatch, place uint32) {
	return *hot.At(h.batches, uint32(row)/batchRows), uint32(row) % batchRows
}

// newBatch returns one that has ended, if it can. Many come from one slab, so that they get huge pages.
func (h *held) newBatch() (b *heldBatch) {
	const mostInSlab = 256
	if last := len(h.spare) - 1; last >= 0 {
		b, h.spare = h.spare[last], h.spare[:last]
		return b
	}
	if len(h.slab) == 0 {
		h.slab = memory.Allocate[link](batchRows * min(mostInSlab, 1+len(h.batches)/2))
	}
	b, h.slab = &heldBatch{links: h.slab[:batchRows]}, h.slab[batchRows:]
	return b
}

// shrink drops the data of the oldest batches, until it takes no more than some bytes.
func (h *held) shrink(room int) {
	for ; h.bytes > room && h.shelved < len(h.batches); h.shelved++ {
		if b := h.batches[h.shelved]; b != nil && b.file != nil {
			h.setData(b, nil)
		}
	}
}

func (h *held) setData(b *heldBatch, data []byte) {
	h.bytes, b.data = h.bytes+cap(data)-cap(b.data), data
}

// retire forgets a batch whose rows have all ended.
func (h *held) retire(number uint32) {
	const enoughSpare = 4
	b := h.batches[number]
	if len(h.spare) >= enoughSpare {
		h.setData(b, nil)
	}
	h.spare, h.batches[number], h.links[number], h.closed = append(h.spare, b), nil, h.over, h.closed+1
}

// admit takes the trace's next block, and returns its copy. The newest batch is always stirred, though it is not listed.
func (h *held) admit(from *block) block {
	b, firstRow := h.newBatch(), int32(len(h.batches))*batchRows
	if b.stirred = true; firstRow > 0 && h.batches[len(h.batches)-1] != nil {
		h.batches[len(h.batches)-1].stirred = false
	}
	if len(h.batches)%batchRows == 0 {
		h.stirred = append(h.stirred, placeSet{})
	}
	b.layout = from.layout
	h.setData(b, append(b.data[:0], from.data[:from.leads.start+word]...))
	h.links, h.open, h.batches = append(h.links, b.links), append(h.open, int32(b.count)), append(h.batches, b)
	h.woken = hot.Resized(h.woken, batchRows)
	h.wake(h.woken[:enlist(h.links, firstRow, from, h.woken)])
	return b.block
}

func (h *held) stir(number int32) {
	h.batches[number].stirred, h.anyStirred = true, true
	h.stirred[number/batchRows].addIf(1, uint32(number)%batchRows)
}

// takeStirred returns the stirred batches in order, but for the newest.
func (h *held) takeStirred() []int32 {
	words := h.words[:0]
	h.anyStirred = false
	for i := range h.stirred {
		words = h.stirred[i].takeBefore(batchRows, int32(i)*batchRows, words)
	}
	h.words, h.numbers = words, hot.Resized(h.numbers, 64*len(words)+hot.Spare)
	return h.numbers[:hot.List(h.numbers, words)]
}
