package calendar

import (
	"math"
	"math/bits"
	"slices"
)

// Alarms is a Calendar for members, numbered from 0, of which each is in it at most once. Those
// that are due soon form a chain for each tick, which takes no memory of its own and so stays in the cache.
type Alarms struct {
	first    int64    // the earliest tick not yet collected
	next     int64    // the tick of the earliest alarm
	newest   []uint16 // newest[t mod len] starts the chain of tick t, for t from first to first+len−1
	older    []uint16 // by member; like newest it counts members from 1, so that 0 ends a chain
	occupied marks
	reach    int64 // the ticks ahead for which there are chains
	near     int   // members in them
	far      *Calendar[int32]
}

// NewAlarms returns alarms that are quickest up to about span ticks ahead, or have no chains if that is 0.
// They keep those in links, which has a place for each member, up to 65,535. Alarms with no member in common can share it.
func NewAlarms(links []uint16, span int) *Alarms {
	const least, farSpan = 64, 1 << 16
	a := &Alarms{next: math.MaxInt64, older: links, far: New[int32](farSpan)}
	if span > 0 {
		a.reach = 1 << bits.Len(uint(max(least, span)-1))
	}
	a.newest, a.occupied = make([]uint16, max(least, a.reach)), newMarks(int(max(least, a.reach)))
	return a
}

// Add sets the alarm of a member that has none. One for a tick already collected comes with the next tick's.
func (a *Alarms) Add(tick int64, member int32) {
	tick = max(tick, a.first)
	a.next = min(a.next, tick)
	if tick-a.first >= a.reach {
		a.far.Pass(a.first - 1)
		a.far.Add(tick, member)
		return
	}
	i := int(tick) & (len(a.newest) - 1)
	a.older[member], a.newest[i] = a.newest[i], uint16(member+1)
	a.occupied.Add(int32(i))
	a.near++
}

// AddEach is Add for several members, each with its own tick.
func (a *Alarms) AddEach(ticks []int64, members []int32) {
	if a.reach == 0 {
		a.far.Pass(a.first - 1)
		a.far.AddEach(ticks, members)
		a.next = a.far.Next()
		return
	}
	for i, member := range members {
		a.Add(ticks[i], member)
	}
}

// Next returns the tick of the earliest alarm, or math.MaxInt64 if there is none.
func (a *Alarms) Next() int64 { return a.next }

// Collect removes the alarms of all ticks up to now, and appends their members in the order of a Calendar.
func (a *Alarms) Collect(now int64, members []int32) []int32 {
	for a.next <= now {
		members = a.collectNext(members)
	}
	a.first = max(a.first, now+1)
	return members
}

func (a *Alarms) collectNext(members []int32) []int32 {
	if a.far.Next() == a.next {
		members = a.far.Collect(a.next, members)
	}
	i, before := int(a.next)&(len(a.newest)-1), len(members)
	for link := a.newest[i]; link != 0; link = a.older[link-1] {
		members = append(members, int32(link-1))
	}
	slices.Reverse(members[before:])
	a.newest[i], a.near = 0, a.near-(len(members)-before)
	a.occupied.Remove(int32(i))
	if a.first, a.next = a.next, a.far.Next(); a.near > 0 {
		a.next = min(a.next, a.occupied.search(a.first))
	}
	return members
}
