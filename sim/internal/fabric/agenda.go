package fabric

import "dualnet/sim/calendar"

// Agenda is a calendar that also takes events for the tick under way, as delays of zero need.
type Agenda[T any] struct {
	later      *calendar.Calendar[T]
	now        int64
	due, spare []T
}

// NewAgenda returns an agenda before tick 0.
func NewAgenda[T any]() Agenda[T] {
	const span = 1 << 12
	return Agenda[T]{later: calendar.New[T](span), now: -1}
}

// Add schedules an event for the tick under way or a later one.
func (a *Agenda[T]) Add(tick int64, event T) {
	if tick <= a.now {
		a.due = append(a.due, event)
		return
	}
	a.later.Add(tick, event)
}

// Next returns the tick to simulate next, given the earliest at which a port wakes.
func (a *Agenda[T]) Next(wake int64) int64 { return max(a.now+1, min(wake, a.later.Next())) }

// Begin starts the tick that Next has named.
func (a *Agenda[T]) Begin(now int64) {
	if a.now = now; a.later.Next() == now {
		a.due = a.later.Exchange(a.due)
	}
	a.later.Pass(now)
}

// Due reports whether the tick under way has any event left.
func (a *Agenda[T]) Due() bool { return len(a.due) > 0 }

// Round removes the events that are due. Handling them may add more, so a tick ends when a round is empty.
func (a *Agenda[T]) Round() []T {
	a.due, a.spare = a.spare[:0], a.due
	return a.spare
}

// All yields the events of later ticks, in no promised order.
func (a *Agenda[T]) All(yield func(T) bool) { a.later.All(yield) }
