package fast

import (
	"math/bits"

	"dualnet/sim/retry"
	"dualnet/topology/dual"
)

// tree settles all the layers of the sinks' multiplexer trees in one pass, if attempts are isolated
// and have mask words. The earliest attempt in a subtree always leaves it, so an attempt is lost in
// the first layer where it meets an earlier one, or one as early and of higher rank.
type tree struct {
	columns []column
	// remaining is the layers from the one where two attempts for a sink meet, that one included,
	// by the lowest bit in which their channels of the first layer differ.
	remaining [64 + 1]int32
	overtaken []int32 // ranks that have met an earlier attempt of lower rank
}

// newTree returns nil unless the network ends in one tree that is deep enough to repay this.
func newTree(layout *dual.Layout, columns []column) *tree {
	const leastLayers = 2
	s := &layout.Settings
	if s.Stages < leastLayers || s.Extend > 0 || !*s.Parallel {
		return nil
	}
	t := &tree{columns: columns[s.Stages:]}
	for bit := range t.remaining {
		for i := range t.columns {
			if t.columns[i].channelMask>>bit&1 == 0 {
				t.remaining[bit]++
			}
		}
	}
	return t
}

// mergeTree compares each attempt with the others for its sink. If some sink has too many for
// that, it settles nothing and returns false.
func (c *cascade) mergeTree() bool {
	t := c.tree
	root := &t.columns[len(t.columns)-1]
	c.forgetAll()
	crowd, missed := c.crowded(root), root.laps[:len(c.ticks)]
	clear(missed)
	t.overtaken = t.overtaken[:0]
	if !t.compare(crowd, c.ticks, missed, c.first) {
		return false
	}
	c.loseInTree(crowd, missed)
	c.loseInTree(t.overtaken, missed)
	return true
}

// compare finds the layers that each attempt does not pass. Isolated attempts have their ranks as
// places, and no number below first is in a chain.
func (t *tree) compare(crowd, ticks, missed []int32, first uint32) bool {
	const mostRivals = 12
	root, mask := &t.columns[len(t.columns)-1], t.columns[0].channelMask
	words, older, missed := root.words[:len(ticks)], root.older[:len(ticks)], missed[:len(ticks)]
	for _, rank := range crowd {
		word, rivals := words[rank], 0
		chain := root.chain(word)
		older[rank], *chain = *chain, first+uint32(rank)
		for other := uint(older[rank] - first); other < uint(len(ticks)); other = uint(older[other] - first) {
			layers := t.remaining[bits.TrailingZeros64((word^words[other])&mask)]
			if ticks[rank] >= ticks[other] {
				missed[rank] = max(missed[rank], layers)
			} else {
				missed[other], t.overtaken = max(missed[other], layers), append(t.overtaken, int32(other))
			}
			if rivals++; rivals > mostRivals {
				return false
			}
		}
	}
	return true
}

func (c *cascade) loseInTree(ranks, missed []int32) {
	attempts, order, columns := c.attempts, c.order[:len(missed)], int32(len(c.columns))
	for _, rank := range ranks {
		if layers := missed[rank]; layers > 0 {
			endAt(&attempts[order[rank]], int(columns-layers), retry.Mux)
		}
	}
}
