package fast

import (
	"math/bits"

	"dualnet/topology/hot"
)

// sieve finds the few attempts of a period that may meet another in a large column. Isolated
// attempts that meet none need claim nothing, and its table stays in the cache where the cells would not.
type sieve struct {
	wanted []uint8 // by hash: 0 if by no word, 1 if by one, and else 3
	ranks  []int32
}

// crowded returns the ranks of the words that may have a field in common with another, in order.
func (s *sieve) crowded(words []uint64, common field) []int32 {
	const roomForEach, plenty = 8, 1 << 26
	size := min(roomForEach<<bits.Len(uint(len(words)-1)), plenty)
	s.wanted, s.ranks = hot.Resized(s.wanted, size), hot.Resized(s.ranks, len(words))
	clear(s.wanted)
	shift, mask := hashShift(size), common.mask<<common.shift
	note(s.wanted, shift, words, mask)
	return s.ranks[:listRepeated(s.wanted, shift, words, mask, s.ranks)]
}

//go:noinline
func note(wanted []uint8, shift uint8, words []uint64, mask uint64) {
	for _, word := range words {
		w := hot.At(wanted, hash(word&mask, shift))
		*w = (2**w + 1) & 3
	}
}

//go:noinline
func listRepeated(wanted []uint8, shift uint8, words []uint64, mask uint64, ranks []int32) (count int) {
	for rank, word := range words {
		*hot.At(ranks, count) = int32(rank)
		count += int(*hot.At(wanted, hash(word&mask, shift)) >> 1)
	}
	return count
}

// crossCrowd places isolated attempts in a large column. It makes a batch of those that may meet
// another, unless they are most, and leaves the rest as they are.
func (c *cascade) crossCrowd(col *column) {
	common := col.outputs.field
	if col.tree != nil { // two that share any of its multiplexers share the cell
		common = field{common.shift + treeShift, common.mask >> treeShift}
	}
	ranks, whole, crowd := c.sieve.crowded(c.words, common), c.batch, &c.crowd
	most := len(c.order) * 3 / 4
	if len(ranks) > most {
		c.place(col)
		return
	}
	crowd.order, crowd.words = hot.Resized(crowd.order, most)[:len(ranks)], hot.Resized(crowd.words, most)[:len(ranks)]
	crowd.ticks = hot.Resized(crowd.ticks, most)[:len(ranks)]
	for n, rank := range ranks {
		crowd.order[n], crowd.words[n], crowd.ticks[n] = c.order[rank], c.words[rank], c.ticks[rank]
	}
	c.order, c.words, c.ticks = crowd.order, crowd.words, crowd.ticks
	c.place(col)
	c.batch = whole
	for n, rank := range ranks {
		c.ticks[rank] = crowd.ticks[n]
	}
}
