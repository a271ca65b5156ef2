package hot

import "math/bits"

// Set has a bit for each number from 0. Like At, it trusts that a number is in range.
type Set []uint64

// SetWords returns the length of a Set for the numbers below an end.
func SetWords(end int32) int32 { return (end + 63) >> 6 }

func (s Set) word(i int32) *uint64 { return At(s, uint32(i)>>6) }

// Has reports whether a number is a member.
func (s Set) Has(i int32) bool { return *s.word(i)>>(i&63)&1 != 0 }

// Add makes a number a member.
func (s Set) Add(i int32) { *s.word(i) |= 1 << (i & 63) }

// Remove undoes Add.
func (s Set) Remove(i int32) { *s.word(i) &^= 1 << (i & 63) }

// RemoveIf has no branch, for conditions that no processor could predict.
func (s Set) RemoveIf(i int32, condition bool) { *s.word(i) &^= uint64(One(condition)) << (i & 63) }

// All yields the members in rising order. The one just yielded may be removed.
func (s Set) All(yield func(int32) bool) {
	for w, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(int32(w<<6 + bits.TrailingZeros64(word))) {
				return
			}
		}
	}
}

// First returns the lowest member, or −1.
func (s Set) First() int32 {
	for w, word := range s {
		if word != 0 {
			return int32(w<<6 + bits.TrailingZeros64(word))
		}
	}
	return -1
}

// Only returns the word that has nothing but a number.
func Only(i int32) Word { return Word{Bits: 1 << (i & 63), First: i &^ 63} }

// Of returns the set's bits for the numbers of a word, whose First is a multiple of 64.
func (s Set) Of(w Word) *uint64 { return s.word(w.First) }

// AddWords is Add for the numbers of some such words.
func (s Set) AddWords(words []Word) {
	for _, w := range words {
		*s.Of(w) |= w.Bits
	}
}

// RemoveWords undoes AddWords.
func (s Set) RemoveWords(words []Word) {
	for _, w := range words {
		*s.Of(w) &^= w.Bits
	}
}

// Cancel takes the numbers that are both in the set and in some such words out of either. It returns the words
// that are not empty, in the same memory.
//
//go:noinline
func (s Set) Cancel(words []Word) []Word {
	count := 0
	for _, w := range words {
		both := *s.Of(w) & w.Bits
		*s.Of(w) ^= both
		w.Bits ^= both
		*At(words, count), count = w, count+One(w.Bits != 0)
	}
	return words[:count]
}
