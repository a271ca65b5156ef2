package hot_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"dualnet/topology/hot"
)

func TestListHasEachBitInOrder(t *testing.T) {
	draws := rand.New(rand.NewPCG(1, 2))
	words := []hot.Word{{Bits: 0}, {Bits: 1<<64 - 1, First: -5}, {Bits: 1 << 63, First: 64}}
	for i := range int32(200) {
		words = append(words, hot.Word{Bits: draws.Uint64() & draws.Uint64() << draws.IntN(64), First: 64 * i})
	}
	var want []int32
	for _, w := range words {
		for bit := range int32(64) {
			if w.Bits>>bit&1 == 1 {
				want = append(want, w.First+bit)
			}
		}
	}
	list := make([]int32, len(want)+hot.Spare)
	if got := list[:hot.List(list, words)]; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
