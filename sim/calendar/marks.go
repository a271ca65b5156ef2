package calendar

import "math/bits"

// marks has a bit for each place on a wheel, whose size is a power of two. Tick t has place t modulo that.
type marks []uint64

func (m marks) add(place int)    { m[place>>6] |= 1 << (place & 63) }
func (m marks) remove(place int) { m[place>>6] &^= 1 << (place & 63) }

// search returns the earliest tick, from one on, whose place is marked. There must be one.
func (m marks) search(tick int64) int64 {
	for ; ; tick = tick | 63 + 1 {
		if word := m[int(tick>>6)&(len(m)-1)] >> (tick & 63); word != 0 {
			return tick + int64(bits.TrailingZeros64(word))
		}
	}
}
