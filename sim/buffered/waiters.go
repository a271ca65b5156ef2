package buffered

import "dualnet/topology/hot"

type waiter struct {
	vc      inID
	fetched bool // by prefetchOldest
	awake   bool // it has left a queue in order of VC, and keeps its place for when it comes back
	rank    uint64
}

// waiters is a binary heap with the oldest first.
type waiters []waiter

func (h *waiters) push(w waiter) {
	*h = append(*h, w)
	h.lift(len(*h)-1, w)
}

// lift puts a waiter in a gap, or as far above it as it belongs.
func (h waiters) lift(gap int, w waiter) {
	for ; gap > 0 && h[(gap-1)/2].rank > w.rank; gap = (gap - 1) / 2 {
		h[gap] = h[(gap-1)/2]
	}
	h[gap] = w
}

// pop moves the gap to the bottom before it fills it, which leaves few branches to mispredict.
func (h *waiters) pop() waiter {
	all, last := *h, len(*h)-1
	oldest, gap := all[0], 0
	for child := 1; child < last; child = 2*gap + 1 {
		child += hot.One(all[child+1].rank < all[child].rank)
		all[gap], gap = all[child], child
	}
	all.lift(gap, all[last])
	*h = all[:last]
	return oldest
}
