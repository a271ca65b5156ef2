// Package calendar holds events until their tick comes.
package calendar

import (
	"math"
	"slices"

	"github.com/google/btree"

	"dualnet/topology/hot"
)

// Calendar keeps near events on a timing wheel and far ones in a B-tree. Events come out in
// order of tick and, within a tick, in the order in which they were added.
type Calendar[T any] struct {
	first    int64 // the earliest tick not yet collected
	next     int64 // the tick of the earliest event
	slots    [][]T // slots[t mod len] holds tick t, for t from first to first+len−1
	span     int64 // up to which slots grows
	occupied marks
	near     int   // occupied slots
	spare    [][]T // emptied slots' storage, so that memory follows the events and not the span
	far      *btree.BTreeG[farEvent[T]]
	farFirst int64 // the earliest tick in far
	sequence uint64
}

type farEvent[T any] struct {
	tick     int64
	sequence uint64
	event    T
}

// New returns a calendar that is quickest for events up to span ticks ahead.
func New[T any](span int) *Calendar[T] {
	const degree, size = 16, 64
	return &Calendar[T]{
		slots: make([][]T, size), span: int64(span), occupied: newMarks(size), next: math.MaxInt64, farFirst: math.MaxInt64,
		far: btree.NewG(degree, func(a, b farEvent[T]) bool {
			return a.tick < b.tick || a.tick == b.tick && a.sequence < b.sequence
		}),
	}
}

// Add schedules an event. One for a tick already collected comes with the next tick's.
func (c *Calendar[T]) Add(tick int64, event T) {
	if slot := &c.slots[int(tick)&(len(c.slots)-1)]; uint64(tick-c.first) < uint64(len(c.slots)) && len(*slot) < cap(*slot) {
		*slot = append(*slot, event)
		return
	}
	c.addRarely(max(tick, c.first), event)
}

// AddEach is Add for several events, each with its own tick.
func (c *Calendar[T]) AddEach(ticks []int64, events []T) {
	for i := 0; i < len(events); i++ {
		if i += addWhileRoom(c.slots, c.first, ticks[i:len(events)], events[i:]); i < len(events) {
			c.addRarely(max(ticks[i], c.first), events[i])
		}
	}
}

// addWhileRoom adds events up to the first for which addRarely is needed, and counts them.
func addWhileRoom[T any](slots [][]T, first int64, ticks []int64, events []T) int {
	for i, tick := range ticks {
		slot := hot.At(slots, int(tick)&(len(slots)-1))
		length := len(*slot)
		if uint64(tick-first) >= uint64(len(slots)) || length >= cap(*slot) {
			return i
		}
		*slot = (*slot)[:length+1]
		*hot.At(*slot, length) = *hot.At(events, i)
	}
	return len(ticks)
}

// AddAll schedules several events for one tick.
func (c *Calendar[T]) AddAll(tick int64, events []T) {
	if len(events) == 0 {
		return
	}
	tick = max(tick, c.first)
	if slot := c.open(tick); slot != nil {
		*slot = append(*slot, events...)
		return
	}
	for _, event := range events {
		c.addFar(tick, event)
	}
}

// addRarely adds an event that is far, or the first of its tick, or for which its slot must grow.
func (c *Calendar[T]) addRarely(tick int64, event T) {
	slot := c.open(tick)
	if slot == nil {
		c.addFar(tick, event)
		return
	}
	if len(*slot) == cap(*slot) { // append alone grows a large slice in small steps, and leaves much garbage
		*slot = slices.Grow(*slot, len(*slot)+4)
	}
	*slot = append(*slot, event)
}

// open returns the slot of a tick that is about to get an event, or nil if the tick is far.
func (c *Calendar[T]) open(tick int64) *[]T {
	c.next = min(c.next, tick)
	for tick-c.first >= int64(len(c.slots)) {
		if int64(len(c.slots)) >= c.span {
			return nil
		}
		c.widen()
	}
	i := int(tick) & (len(c.slots) - 1)
	slot := &c.slots[i]
	if len(*slot) == 0 {
		c.occupied.Add(int32(i))
		c.near++
		if last := len(c.spare) - 1; last >= 0 {
			*slot, c.spare = c.spare[last], c.spare[:last]
		}
	}
	return slot
}

func (c *Calendar[T]) addFar(tick int64, event T) {
	c.sequence++
	c.far.ReplaceOrInsert(farEvent[T]{tick, c.sequence, event})
	c.farFirst = min(c.farFirst, tick)
}

// widen doubles the wheel. No event is far until it has its whole span.
func (c *Calendar[T]) widen() {
	old := c.slots
	c.slots, c.occupied = make([][]T, 2*len(old)), newMarks(2*len(old))
	for ahead := range len(old) {
		tick := int(c.first) + ahead
		if i, slot := tick&(len(c.slots)-1), old[tick&(len(old)-1)]; len(slot) > 0 {
			c.slots[i] = slot
			c.occupied.Add(int32(i))
		}
	}
}

// Collect removes the events of all ticks up to now, and appends them to events.
func (c *Calendar[T]) Collect(now int64, events []T) []T {
	for c.next <= now {
		events = append(events, c.Take()...)
	}
	c.Pass(now)
	return events
}

// Take is Collect without copying: it removes and returns the events of the tick that Next names.
// They are valid until the next call of any method.
func (c *Calendar[T]) Take() []T {
	c.Pass(c.next - 1)
	i := int(c.first) & (len(c.slots) - 1)
	events := c.slots[i]
	c.near--
	c.occupied.Remove(int32(i))
	c.slots[i], c.spare = nil, append(c.spare, events[:0])
	c.next = c.search()
	return events
}

// Exchange is Take for a caller that keeps the events, and gives other storage in return.
func (c *Calendar[T]) Exchange(storage []T) []T {
	events := c.Take()
	c.spare[len(c.spare)-1] = storage[:0]
	return events
}

// Pass turns the wheel past the ticks up to now, which must hold nothing. Events are quickest to add near it.
func (c *Calendar[T]) Pass(now int64) {
	if c.first = max(c.first, now+1); c.farFirst-c.first < int64(len(c.slots)) {
		c.bringNear()
	}
}

// bringNear puts the far events on the wheel that are within its span.
func (c *Calendar[T]) bringNear() {
	for c.farFirst-c.first < int64(len(c.slots)) {
		due, _ := c.far.DeleteMin()
		c.Add(due.tick, due.event)
		c.farFirst = math.MaxInt64
		if next, ok := c.far.Min(); ok {
			c.farFirst = next.tick
		}
	}
}

// Next returns the tick of the earliest event, or math.MaxInt64 if there is none.
func (c *Calendar[T]) Next() int64 { return c.next }

func (c *Calendar[T]) search() int64 {
	if c.near == 0 {
		return c.farFirst
	}
	return c.occupied.search(c.first)
}

// Len counts the events held, in time that follows the span.
func (c *Calendar[T]) Len() int {
	n := c.far.Len()
	for _, slot := range c.slots {
		n += len(slot)
	}
	return n
}

// All yields every event held, in no promised order.
func (c *Calendar[T]) All(yield func(T) bool) {
	for _, slot := range c.slots {
		for _, event := range slot {
			if !yield(event) {
				return
			}
		}
	}
	c.far.Ascend(func(e farEvent[T]) bool { return yield(e.event) })
}
