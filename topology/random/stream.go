// Package random gives each source, router and purpose a small random stream of its own, so that
// results do not depend on the order in which they are visited or on the number of cores.
package random

import (
	"hash/fnv"
	"math/bits"

	"dualnet/topology/hot"
)

// Stream is a SplitMix64 generator (Steele, Lea and Flood, 2014). A copy repeats the original's
// draws. *Stream is a math/rand/v2 Source.
type Stream uint64

const goldenGamma = 0x9e3779b97f4a7c15

// New returns the stream that a seed gives for a purpose, such as "arrivals".
func New(seed uint64, purpose string) Stream {
	name := fnv.New64a()
	_, _ = name.Write([]byte(purpose)) // a hash never fails
	return Stream(Mix(seed + goldenGamma)).Fork(name.Sum64())
}

// Fork returns the index-th stream derived from s, and leaves s as it is.
func (s Stream) Fork(index uint64) Stream {
	return Stream(Mix(uint64(s) ^ Mix((index+1)*goldenGamma)))
}

// After returns the stream as it will be after so many draws.
func (s Stream) After(draws int) Stream { return s + Stream(draws)*goldenGamma }

// Mix scrambles x one to one.
func Mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Uint64 returns 64 random bits.
func (s *Stream) Uint64() uint64 {
	*s += goldenGamma
	return Mix(uint64(*s))
}

// IntN returns a number from 0 to n−1. Its bias is below n/2^64.
func (s *Stream) IntN(n int) int {
	*s += goldenGamma
	return s.Last(n)
}

// Last returns the draw of IntN that led to s. With After, it lets a loop keep its stream in a register.
func (s Stream) Last(n int) int {
	high, _ := bits.Mul64(Mix(uint64(s)), uint64(n))
	return int(high)
}

// Float64 returns a number in [0, 1).
func (s *Stream) Float64() float64 {
	return float64(s.Uint64()>>11) / (1 << 53)
}

// Permute fills a list with its indexes in random order, inside out. It takes one draw, which starts a multiplicative
// congruential generator (multiplier from Steele and Vigna, 2022). That is much quicker, and only its sound upper bits are used.
//
//go:noinline
func (s *Stream) Permute(order []int32) {
	state := s.Uint64() | 1
	for i := range order {
		state *= multiplier
		place, _ := bits.Mul64(state, uint64(i+1))
		other := hot.At(order, place)
		order[i] = *other
		*other = int32(i)
	}
}

const multiplier = 0xf1357aea2e62a9c5

// Shuffle puts a list in random order, with the generator of [Stream.Permute].
func Shuffle[T any](s *Stream, list []T) {
	if len(list) < 2 {
		return
	}
	state := s.Uint64() | 1
	for i := 1; i < len(list); i++ {
		state *= multiplier
		place, _ := bits.Mul64(state, uint64(i+1))
		other := hot.At(list, place)
		list[i], *other = *other, list[i]
	}
}
