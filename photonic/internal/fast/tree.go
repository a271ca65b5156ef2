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
	losers    []int32 // ranks, each at least once
}

// newTree returns nil unless the network ends in one tree that is deep enough to repay this.
func newTree(layout *dual.Layout, columns []column) *tree {
	const leastLayers = 3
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
	const mostRivals = 12
	t := c.tree
	root, firstMask := &t.columns[len(t.columns)-1], t.columns[0].channelMask
	t.losers = t.losers[:0]
	c.forgetAll()
	for rank := range c.crowded(root) {
		word, rivals := root.words[rank], 0 // isolated attempts have their ranks as places
		for number := c.rival(root, word, root.older[rank]); number >= c.floor; rivals++ {
			other, loser := int(number-c.first), rank
			if c.ticks[rank] < c.ticks[other] {
				loser = other
			}
			h := &root.holds[loser] // its laps stand for the layers that it does not pass
			h.laps = max(h.laps, t.remaining[bits.TrailingZeros64((word^root.words[other])&firstMask)])
			t.losers = append(t.losers, int32(loser))
			number = c.rival(root, word, root.older[other])
		}
		if rivals > mostRivals {
			return false
		}
	}
	for _, rank := range t.losers {
		c.lose(&t.columns[len(t.columns)-int(root.holds[rank].laps)], int(rank), retry.Mux)
	}
	return true
}
