package sim

import (
	"sync/atomic"
	"unsafe"
)

// Scratch is memory for one run after another, so that thousands of short ones leave little garbage.
// The zero value is ready to use. No result refers to it.
type Scratch struct {
	bins    arena[bin]
	batches arena[batch]
	sums    arena[sourceSums]
	counts  arena[int64]
}

// reset takes back all that the last run was given.
func (s *Scratch) reset() {
	s.bins.reset()
	s.batches.reset()
	s.sums.reset()
	s.counts.reset()
}

// arena hands out pieces of one array while that lasts. Goroutines can take from it at once.
type arena[T any] struct {
	values []T
	asked  atomic.Int64 // since the last reset
}

// take returns n zero values.
func (a *arena[T]) take(n int) []T {
	piece := a.room(n)
	if piece == nil {
		return make([]T, n)
	}
	clear(piece[:n])
	return piece[:n]
}

// room returns an empty list with room for n values, or nil if there is none left.
func (a *arena[T]) room(n int) []T {
	end := a.asked.Add(int64(n))
	if end > int64(len(a.values)) {
		return nil
	}
	start := end - int64(n)
	return a.values[start:start:end]
}

// reset makes room for as much as was last asked for. A run that needs more than mostBytes is not short.
func (a *arena[T]) reset() {
	const mostBytes = 1 << 19
	if asked := min(a.asked.Swap(0), mostBytes/int64(unsafe.Sizeof(*new(T)))); asked > int64(len(a.values)) {
		a.values = make([]T, asked)
	}
}
