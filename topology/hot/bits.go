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
	for _, w := range words {
		at, rest := count, w.Bits
		count += bits.OnesCount64(rest)
		for ; at < count; at += Spare {
			*At(list, at), rest = w.First+Lowest(rest), rest&(rest-1)
			*At(list, at+1), rest = w.First+Lowest(rest), rest&(rest-1)
			*At(list, at+2), rest = w.First+Lowest(rest), rest&(rest-1)
		}
	}
	return count
}

// Lowest returns the place of a word's lowest bit, by a de Bruijn sequence. The instruction that Go
// uses for that is several times slower on AMD's processors.
func Lowest(word uint64) int32 {
	const sequence = 0x03f79d71b4cb0a89
	const places = "\x00\x2f\x01\x38\x30\x1b\x02\x3c\x39\x31\x29\x25\x1c\x10\x03\x3d\x36\x3a\x23\x34\x32\x2a\x15\x2c\x26\x20\x1d\x17\x11\x0b\x04\x3e" +
		"\x2e\x37\x1a\x3b\x28\x24\x0f\x35\x22\x33\x14\x2b\x1f\x16\x0a\x2d\x19\x27\x0e\x21\x13\x1e\x09\x18\x0d\x12\x08\x0c\x07\x06\x05\x3f"
	return int32(places[(word^(word-1))*sequence>>58])
}
