package sim

import "sync/atomic"

// Scratch is memory for one run after another, so that thousands of short ones leave little garbage.
// The zero value is ready to use. No result refers to it.
type Scratch struct {
	bins    arena[bin]
	batches arena[batch]
	sums    arena[sourceSums]
}

// reset takes back all that the last run was given.
func (s *Scratch) reset() {
	s.bins.reset()
	s.batches.reset()
	s.sums.reset()
}

// arena hands out pieces of one array while that lasts. Goroutines can take from it at once.
type arena[T any] struct {
	values []T
	asked  atomic.Int64 // since the last reset
}

// take returns n zero values.
func (a *arena[T]) take(n int) []T {
	end := a.asked.Add(int64(n))
	if end > int64(len(a.values)) {
		return make([]T, n)
	}
	piece := a.values[end-int64(n) : end : end]
	clear(piece)
	return piece
}

// reset makes room for as much as was last asked for. A run that needs more than most is not short.
func (a *arena[T]) reset() {
	const most = 1 << 12
	if asked := min(a.asked.Swap(0), most); asked > int64(len(a.values)) {
		a.values = make([]T, asked)
	}
}
