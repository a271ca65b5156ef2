package calendar

import (
	"math/bits"

	"dualnet/topology/hot"
)

// marks has a bit for each place on a wheel, whose size is a power of two. Tick t has place t modulo that.
type marks struct{ hot.Set }

func newMarks(places int) marks { return marks{make(hot.Set, places/64)} }

// search returns the earliest tick, from one on, whose place is marked. There must be one.
func (m marks) search(tick int64) int64 {
	for ; ; tick = tick | 63 + 1 {
		if word := m.Set[int(tick>>6)&(len(m.Set)-1)] >> (tick & 63); word != 0 {
			return tick + int64(bits.TrailingZeros64(word))
		}
	}
}
