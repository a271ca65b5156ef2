package hot

import "math/bits"

// Word stands for the numbers First+i, for each bit i that is set.
type Word struct {
	Bits  uint64
	First int32
}

// Spare is the room that a list needs beyond its numbers. So many are written at a time, there or not.
const Spare = 3

// List writes the numbers of some words in order, with few branches to mispredict, and returns their count.
func List(list []int32, words []Word) (count int) {
	const top = 1 << 63 // spares the test for no bits
	for _, w := range words {
		at, rest := count, w.Bits
		count += bits.OnesCount64(rest)
		for ; at < count; at += Spare {
			next := list[at : at+Spare : at+Spare]
			next[0], rest = w.First+int32(bits.TrailingZeros64(rest|top)), rest&(rest-1)
			next[1], rest = w.First+int32(bits.TrailingZeros64(rest|top)), rest&(rest-1)
			next[2], rest = w.First+int32(bits.TrailingZeros64(rest|top)), rest&(rest-1)
		}
	}
	return count
}
