package retry

import "dualnet/sim/calendar"

// timer names ports when their waits are over. Waits that begin in one slot are mostly equally
// long, so they go onto the calendar in runs.
type timer struct {
	calendar *calendar.Calendar[int32]
	slot     int32 // periods
	now      int64 // the slot last collected, in which waits begin

	run     []int32 // ports not yet on the calendar
	periods int64   // their wait
}

func newTimer(span int, slot int32) timer {
	return timer{calendar: calendar.New[int32](span), slot: slot}
}

// set begins a wait that ends with the first slot at least so many periods from now.
func (t *timer) set(port int32, periods int64) {
	if periods != t.periods {
		t.flush(periods)
	}
	t.run = append(t.run, port)
}

// flush ends the run, and begins one of waits of so many periods.
func (t *timer) flush(periods int64) {
	t.calendar.AddAll(t.now+slotsIn(t.periods, t.slot), t.run)
	t.run, t.periods = t.run[:0], periods
}

// next returns the first slot in which a wait ends.
func (t *timer) next() int64 {
	if len(t.run) > 0 {
		t.flush(t.periods)
	}
	return t.calendar.Next()
}

// collect appends the ports whose waits have ended by a slot.
func (t *timer) collect(slot int64, ports []int32) []int32 {
	if len(t.run) > 0 {
		t.flush(t.periods)
	}
	t.now = slot
	return t.calendar.Collect(slot, ports)
}

// slotsIn returns the slots that cover so many periods.
func slotsIn(periods int64, slot int32) int64 {
	if slot == 1 {
		return periods
	}
	return (periods + int64(slot) - 1) / int64(slot)
}
