package graph

import (
	"sync"

	"dualnet/topology/memory"
)

// reserve hands out the marks of a chart's pages from slabs that are large enough for huge pages.
type reserve struct {
	lock sync.Mutex
	slab []byte
}

// take returns one of at most so many pieces of a size.
func (r *reserve) take(size, pieces int) []byte {
	const slabBytes = 32 << 20
	r.lock.Lock()
	defer r.lock.Unlock()
	if len(r.slab) == 0 {
		r.slab = memory.Allocate[byte](size * min(pieces, max(1, slabBytes/size)))
	}
	piece := r.slab[:size]
	r.slab = r.slab[size:]
	return piece
}

func (r *reserve) drop() {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.slab = nil
}

// transpose exchanges bit i of word j with bit j of word i, by swapping ever smaller blocks.
func transpose(square *[64]uint64) {
	for side, low := uint(32), uint64(1<<32-1); side > 0; side, low = side/2, low^low<<(side/2) {
		for i := uint(0); i < 64; i = (i + side + 1) &^ side {
			upper, lower := &square[i], &square[(i+side)%64]
			differ := (*upper>>(side%64) ^ *lower) & low
			*upper, *lower = *upper^differ<<(side%64), *lower^differ
		}
	}
}
