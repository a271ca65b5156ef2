package hot_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"dualnet/topology/hot"
)

func TestASetAgreesWithAMap(t *testing.T) {
	const end = 130
	draws, set, want := rand.New(rand.NewPCG(3, 4)), make(hot.Set, hot.SetWords(end)), map[int32]bool{}
	for step := range 2000 {
		i := draws.Int32N(end)
		words := []hot.Word{hot.Only(i)}
		switch draws.IntN(6) {
		case 0:
			set.Add(i)
			want[i] = true
		case 1:
			set.AddWords(words)
			want[i] = true
		case 2:
			set.Remove(i)
			delete(want, i)
		case 3:
			set.RemoveWords(words)
			delete(want, i)
		case 4:
			if set.RemoveIf(i, step%2 == 0); step%2 == 0 {
				delete(want, i)
			}
		case 5:
			if left := set.Cancel(words); (len(left) == 0) != want[i] {
				t.Fatalf("step %d: cancelling %d left %v", step, i, left)
			}
			delete(want, i)
		}
		members := slices.Sorted(maps.Keys(want))
		if got := slices.Collect(set.All); !slices.Equal(got, members) || set.Has(i) != want[i] || set.First() != append(members, -1)[0] {
			t.Fatalf("step %d: got %v, want %v", step, got, members)
		}
	}
}
