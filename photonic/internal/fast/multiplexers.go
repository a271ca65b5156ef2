package fast

import (
	"math/bits"

	"dualnet/sim/retry"
	"dualnet/topology/hot"
)

// treeShift is such that a cell has room for 2^treeShift multiplexers, and for all those that they feed.
const treeShift = cellShift - 1

// tree is how some layers of multiplexers lie in a cell. An earlier layer has lower bits, so
// that one subtraction finds the layers before the first that is held.
type tree struct {
	layers int
	last   uint32                 // the lowest bit of the last layer
	ways   [1 << treeShift]uint32 // by multiplexer of the first layer: one in each layer
}

// newTree returns the tree of as many of so many layers as fit, if each takes so many bits off a channel's number.
func newTree(layers, inputBits int) *tree {
	t, first := &tree{layers: min(layers, 1+treeShift/inputBits)}, 0
	for layer := range t.layers {
		t.last = 1 << first
		for i := range t.ways {
			t.ways[i] |= 1 << (first + i>>(layer*inputBits))
		}
		first += len(t.ways) >> (layer * inputBits)
	}
	return t
}

// multiplex places the attempts at their single-pass multiplexers, in a column and in the rest of
// its tree. The earliest tick wins, and then the highest rank.
func (c *cascade) multiplex(col *column) {
	muxes, words := c.laidOut(col)
	t := col.tree
	late := c.queue[:t.climbPrompt(c.ticks, words, muxes, c.cells, col.held, c.queue)]
	c.lineUp(late, c.aside)
	for _, rank := range late {
		mux := muxes.of(words[rank])
		col.held[rank] = climb(c.cells, uint32(mux>>treeShift+muxes.first), t.ways[mux%(1<<treeShift)])
	}
	c.blockAll(c.aside[:listBlocked(col.held, t.last, c.aside)], col.held, col.Shape.Stage)
}

// climb claims the multiplexers of a way through a cell, up to the first that is held.
// It has no branches, since no processor could predict them.
func climb(cells []uint32, at, way uint32) claim {
	cell := hot.At(cells, at)
	met := *cell & way
	taken := (met - 1) & (way ^ met)
	*cell |= taken
	return claim{at, taken}
}

// climbPrompt has the signals on tick 0 climb, and lists and counts the late ones. A lost one gets a
// claim that holds nothing, but does not look blocked.
//
//go:noinline
func (t *tree) climbPrompt(ticks []int32, words []uint64, muxes *area, cells []uint32, held []claim, late []int32) (count int) {
	shift, ways := muxes.shift&63, t.ways
	for rank := range words {
		if tick := *hot.At(ticks, rank); tick != 0 {
			*hot.At(held, rank), *hot.At(late, count) = claim{0, 1<<cellWidth - 1}, int32(rank)
			count += hot.One(tick != lost)
			continue
		}
		mux := words[rank] >> shift & muxes.mask
		*hot.At(held, rank) = climb(cells, uint32(mux>>treeShift+muxes.first), ways[mux%(1<<treeShift)])
	}
	return count
}

// listBlocked lists and counts the ranks whose claims end before the last layer.
//
//go:noinline
func listBlocked(held []claim, last uint32, ranks []int32) (count int) {
	for rank := range held {
		*hot.At(ranks, count) = int32(rank)
		count += hot.One(held[rank].bits < last)
	}
	return count
}

// blockAll ends some attempts in a tree that begins in a column. A claim has a bit for each layer passed.
//
//go:noinline
func (b *batch) blockAll(ranks []int32, held []claim, column int) {
	order, attempts, ticks := b.order, b.attempts, b.ticks
	for _, rank := range ranks {
		passed := bits.OnesCount32(hot.At(held, uint32(rank)).bits)
		setLoss(hot.At(attempts, uint32(*hot.At(order, uint32(rank)))), column+passed, retry.Mux)
		*hot.At(ticks, uint32(rank)) = lost
	}
}

// lineUp puts some rising ranks in order of tick, and then of rank.
func (c *cascade) lineUp(ranks, scratch []int32) {
	var differ int32 // has the bits in which ticks differ
	for _, rank := range ranks {
		differ |= c.ticks[rank] ^ c.ticks[ranks[0]]
	}
	for ; differ != 0; differ &= differ - 1 {
		sortByBit(c.ticks, differ&-differ, ranks, scratch)
	}
}

// sortByBit moves the ranks whose ticks have a bit behind the others, and keeps their order.
func sortByBit(ticks []int32, bit int32, ranks, scratch []int32) {
	moved := 0
	for i, rank := range ranks {
		ranks[i-moved], scratch[moved] = rank, rank
		moved += hot.One(ticks[rank]&bit != 0)
	}
	copy(ranks[len(ranks)-moved:], scratch)
}
