package calendar_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"dualnet/sim/calendar"
)

func TestMatchesASortedList(t *testing.T) {
	type event struct{ tick, serial int64 }
	rng := rand.New(rand.NewPCG(1, 2))
	c := calendar.New[event](100)
	var list []event
	now := int64(-1)
	for serial := range int64(20_000) {
		reach := int64(1) << rng.IntN(12)
		if rng.IntN(3) > 0 {
			tick := now - 1 + rng.Int64N(reach)
			added := slices.Repeat([]event{{max(tick, now+1), serial}}, 1+rng.IntN(3))
			switch list = append(list, added...); len(added) {
			case 1:
				c.Add(tick, added[0])
			case 2:
				c.AddEach([]int64{tick, tick}, added)
			default:
				c.AddAll(tick, added)
			}
			continue
		}
		slices.SortStableFunc(list, func(a, b event) int { return cmp.Compare(a.tick, b.tick) })
		next := int64(math.MaxInt64)
		if len(list) > 0 {
			next = list[0].tick
		}
		if held := slices.Collect(c.All); c.Next() != next || c.Len() != len(list) || len(held) != len(list) {
			t.Fatalf("at %d: next %d, want %d; %d and %d events, want %d", now, c.Next(), next, c.Len(), len(held), len(list))
		}
		now += rng.Int64N(reach)
		due := 0
		for due < len(list) && list[due].tick <= now {
			due++
		}
		if got := c.Collect(now, nil); !slices.Equal(got, list[:due]) {
			t.Fatalf("at %d: got %v, want %v", now, got, list[:due])
		}
		list = list[due:]
	}
}
