package fast

import "math/bits"

// hasher takes the top bits of a key's product with an odd number.
type hasher struct {
	multiplier uint64
	shift      uint8
}

// fibonacci is 2^64 over the golden ratio.
const fibonacci = 0x9e3779b97f4a7c15

// newHasher returns the hasher for a table whose length is a power of two.
func newHasher(length int) hasher {
	return hasher{fibonacci, uint8(64 - bits.TrailingZeros(uint(length)))}
}

func (h hasher) of(key uint64) uint64 { return key * h.multiplier >> (h.shift & 63) }
