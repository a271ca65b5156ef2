package calendar_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"dualnet/sim/calendar"
)

func TestAlarmsMatchACalendar(t *testing.T) {
	compareAlarms(t, 100)
	compareAlarms(t, 0) // with no chains
}

func compareAlarms(t *testing.T, span int) {
	t.Helper()
	const members = 300
	rng := rand.New(rand.NewPCG(3, 4))
	alarms, plain := calendar.NewAlarms(make([]uint16, members), span), calendar.New[int32](1)
	var idle []int32
	for member := range int32(members) {
		idle = append(idle, member)
	}
	now, collected := int64(-1), 0
	for range 50_000 {
		reach := int64(1) << rng.IntN(20)
		if rng.IntN(20) > 0 && len(idle) > 0 {
			tick := now - 1 + rng.Int64N(reach)
			if rng.IntN(2) == 0 {
				alarms.Add(tick, idle[0])
			} else {
				alarms.AddEach([]int64{tick}, idle[:1])
			}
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
