package deflection

import (
	"slices"
	"testing"
)

func TestUsageOutlastsItsShortCounts(t *testing.T) {
	const ticks = 200_000
	u := newUsage(3)
	u.totals = make([]int64, 2)
	for tick := range ticks {
		if u.nextTick(); u.taken(0) || u.taken(1) || u.taken(2) {
			t.Fatalf("a channel is taken as tick %d begins", tick)
		}
		if u.take(0); tick == 7 {
			u.take(1)
			u.take(2)
		}
		if !u.taken(0) {
			t.Fatalf("a channel is free after its flit in tick %d", tick)
		}
	}
	if got := u.flits(); !slices.Equal(got, []int64{ticks, 1}) {
		t.Errorf("flits: got %v", got)
	}
}
