package fast

import (
	"math/bits"

	"dualnet/topology/hot"
)

// sieve finds the few attempts of a period that may meet another in a large column. Isolated
// attempts that meet none need claim nothing, and its table stays in the cache where the cells would not.
type sieve struct {
	wanted        []uint8 // by hash: 0 if by no word, 1 if by one, and else 3
	ranks, places []int32
	words         []uint64
}

// crowded returns those of some words that may have a field in common with another, and their ranks, in order.
// While that leaves out most of many, it sifts the rest again.
func (s *sieve) crowded(words []uint64, common field) (_ []uint64, ranks []int32) {
	const many = 1 << 12
	multiplier := uint64(fibonacci)
	s.ranks = s.sift(words, common, multiplier, s.ranks)
	s.words = pick(words, s.ranks, s.words)
	for before := len(words); len(s.words) > many && len(s.words) < before/2; {
		before, multiplier = len(s.words), multiplier*fibonacci
		s.places = s.sift(s.words, common, multiplier, s.places)
		s.words, s.ranks = pick(s.words, s.places, s.words), pick(s.ranks, s.places, s.ranks)
	}
	return s.words, s.ranks
}

// sift returns the places of the words whose field hashes as another's does, in a list's memory.
func (s *sieve) sift(words []uint64, common field, multiplier uint64, places []int32) []int32 {
	const roomForEach, plenty = 8, 1 << 26
	size := min(roomForEach<<bits.Len(uint(len(words)-1)), plenty)
	s.wanted, places = hot.Resized(s.wanted, size), hot.Resized(places, len(words))
	clear(s.wanted)
	h, mask := hasher{multiplier, newHasher(size).shift}, common.mask<<common.shift
	note(s.wanted, h, mask, words)
	return places[:listRepeated(s.wanted, h, mask, words, places)]
}

//go:noinline
func note(wanted []uint8, h hasher, mask uint64, words []uint64) {
	for _, word := range words {
		w := hot.At(wanted, h.of(word&mask))
		*w = (2**w + 1) & 3
	}
}

//go:noinline
func listRepeated(wanted []uint8, h hasher, mask uint64, words []uint64, places []int32) (count int) {
	for i, word := range words {
		*hot.At(places, count) = int32(i)
		count += int(*hot.At(wanted, h.of(word&mask)) >> 1)
	}
	return count
}

// pick returns the values at some rising places, in a list's memory, which may be their own.
func pick[T any](values []T, places []int32, list []T) []T {
	list = hot.Resized(list, len(places))
	for n, place := range places {
		list[n] = values[place]
	}
	return list
}

// crossCrowd places isolated attempts in a large column. It makes a batch of those that may meet
// another, unless they are most, and leaves the rest as they are.
func (c *cascade) crossCrowd(col *column) {
	whole, crowd := c.batch, &c.crowd
	words, ranks := c.sieve.crowded(c.words, col.common)
	if len(ranks) > len(c.order)*3/4 {
		c.place(col)
		return
	}
	crowd.order, crowd.ticks = pick(c.order, ranks, crowd.order), pick(c.ticks, ranks, crowd.ticks)
	c.order, c.words, c.ticks = crowd.order, words, crowd.ticks
	c.place(col)
	c.batch = whole
	for n, rank := range ranks {
		c.ticks[rank] = crowd.ticks[n]
	}
}
