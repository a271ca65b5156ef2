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
	ways   [1 << treeShift]uint32 // by multiplexer of the first layer: one in each layer
}

// newTree returns the tree of as many of so many layers as fit, if each takes so many bits off a channel's number.
func newTree(layers, inputBits int) *tree {
	t, first := &tree{layers: min(layers, 1+treeShift/inputBits)}, 0
	for layer := range t.layers {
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
	queue := c.queueUp()
	if len(queue) < len(words) {
		clear(col.held)
	}
	held, first := col.held, col.Shape.Stage // a claim has a bit for each layer passed
	for _, rank := range c.aside[:passTree(c.cells, muxes, col.tree, words, queue, c.aside, held)] {
		c.lose(first+bits.OnesCount32(hot.At(held, uint32(rank)).bits), retry.Mux, rank)
	}
}

// passTree gives each of a queue of ranks the multiplexers on its way, up to the first that is held. It lists
// and counts those that met one. It has no branches, since no processor could predict them.
//
//go:noinline
func passTree(cells []uint32, muxes *area, t *tree, words []uint64, queue, blocked []int32, held []claim) (count int) {
	shift, ways := muxes.shift&63, t.ways
	for i := range queue {
		rank := uint32(queue[i])
		*hot.At(blocked, count) = int32(rank)
		mux := *hot.At(words, rank) >> shift & muxes.mask
		at, way := mux>>treeShift+muxes.first, ways[mux%(1<<treeShift)]
		hot.At(held, rank).cell = uint32(at)
		cell := hot.At(cells, at)
		met := *cell & way
		count += hot.One(met != 0)
		taken := (met - 1) & (way ^ met)
		*cell |= taken
		hot.At(held, rank).bits = taken
	}
	return count
}

// queueUp returns the ranks of the attempts that are not lost, in order of tick and then of rank.
func (c *cascade) queueUp() []int32 {
	prompt, late := partLate(c.ticks, c.queue, c.aside)
	copy(c.queue[prompt:], c.aside[:late])
	c.lineUp(c.queue[prompt:][:late], c.aside)
	return c.queue[:prompt+late]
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

// partLate lists and counts the ranks whose tick is 0, and those whose tick is later.
//
//go:noinline
func partLate(ticks, prompt, late []int32) (prompts, lates int) {
	for rank, tick := range ticks {
		*hot.At(prompt, prompts), *hot.At(late, lates) = int32(rank), int32(rank)
		prompts, lates = prompts+hot.One(tick == 0), lates+hot.One(tick > 0)
	}
	return prompts, lates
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
