package calendar_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"dualnet/sim/calendar"
)

func TestAlarmsMatchACalendar(t *testing.T) {
	compareAlarms(t, 300)
	compareAlarms(t, 20_000) // too many for chains
}

func compareAlarms(t *testing.T, members int32) {
	t.Helper()
	rng := rand.New(rand.NewPCG(3, 4))
	alarms, plain := calendar.NewAlarms(make([]int32, members), 100), calendar.New[int32](1)
	var idle []int32
	for member := range members {
		idle = append(idle, member)
	}
	now, collected := int64(-1), 0
	for range 50_000 {
		reach := int64(1) << rng.IntN(20)
		if rng.IntN(20) > 0 && len(idle) > 0 {
			tick := now - 1 + rng.Int64N(reach)
			alarms.Add(tick, idle[0])
			plain.Add(tick, idle[0])
			idle = idle[1:]
			continue
		}
		if alarms.Next() != plain.Next() {
			t.Fatalf("at %d: next %d, want %d", now, alarms.Next(), plain.Next())
		}
		now += rng.Int64N(reach) >> rng.IntN(12)
		got, want := alarms.Collect(now, nil), plain.Collect(now, nil)
		if !slices.Equal(got, want) {
			t.Fatalf("at %d: got %v, want %v", now, got, want)
		}
		idle, collected = append(idle, got...), collected+len(got)
	}
	if collected < 3000 {
		t.Errorf("only %d alarms rang", collected)
	}
}
