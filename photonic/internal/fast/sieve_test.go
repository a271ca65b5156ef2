package fast

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTheSieveKeepsAllThatMeetAndFewOthers(t *testing.T) {
	draws, common := rand.New(rand.NewPCG(1, 1)), field{shift: 9, mask: 1<<26 - 1}
	words, sharers := make([]uint64, 200_000), map[uint64]int{}
	for i := range words {
		words[i] = draws.Uint64()
		sharers[common.of(words[i])]++
	}
	kept, ranks := new(sieve).crowded(words, common)
	meeting := 0
	for rank, word := range words {
		n, found := slices.BinarySearch(ranks, int32(rank))
		if found && kept[n] != word || !found && sharers[common.of(word)] > 1 {
			t.Fatalf("word %d is missing from the crowd, or has changed", rank)
		}
		meeting += min(1, sharers[common.of(word)]-1)
	}
	if meeting == 0 || len(ranks) > len(words)/50 {
		t.Errorf("%d words were kept, and %d meet another", len(ranks), meeting)
	}
}
