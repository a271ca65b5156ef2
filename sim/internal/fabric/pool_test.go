package fabric_test

import (
	"testing"

	"dualnet/sim/internal/fabric"
)

func TestValuesThatFlowOneWayAreReused(t *testing.T) {
	const underWay, rounds = 1000, 200
	type value [8]int64
	depot := new(fabric.Depot[value])
	maker, taker := fabric.Pool[value]{Depot: depot}, fabric.Pool[value]{Depot: depot}
	seen := map[*value]bool{}
	for range rounds {
		inUse := map[*value]bool{}
		for range underWay {
			v := maker.Get()
			inUse[v], seen[v] = true, true
		}
		if len(inUse) != underWay {
			t.Fatalf("%d calls of Get gave %d values", underWay, len(inUse))
		}
		for v := range inUse {
			taker.Put(v)
		}
	}
	if len(seen) > 2*underWay {
		t.Errorf("%d values were made, for %d at a time", len(seen), underWay)
	}
}
