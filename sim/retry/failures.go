package retry

import (
	"slices"

	"dualnet/sim"
	"dualnet/topology/hot"
)

// keep gives places in failed to the packets of some first attempts. It lists their ports.
func (s *Senders) keep(firsts, ports []int32) {
	for len(s.unused) < len(firsts) {
		s.failed = append(s.failed, failure{})
		s.unused = append(slices.Grow(s.unused, cap(s.failed)-len(s.unused)), int32(len(s.failed)-1))
	}
	left := len(s.unused) - len(firsts)
	taken, failed, attempts, places, heads, tick := s.unused[left:], s.failed, s.attempts, s.places, s.heads, s.tick
	s.unused = s.unused[:left]
	for n, i := range firsts {
		place, port := *hot.At(taken, n), hot.At(attempts, uint32(i)).Src
		*hot.At(places, uint32(i)), *hot.At(ports, n) = place, int32(port)
		f := hot.At(failed, uint32(place))
		f.packet = *hot.At(heads, port)
		f.started, f.attempts = tick, 1
	}
}

// backOff has the packets of this slot's lost attempts resent, or gives them up.
func (s *Senders) backOff() {
	s.dues, s.events = hot.Resized(s.dues, len(s.lost)), hot.Resized(s.events, len(s.lost))
	for n := s.count(0); n < len(s.lost); n = s.count(n) {
		s.Losses = append(s.Losses, [Causes]int64{})
	}
	s.drawDues()
	if s.maxAttempts > 0 {
		s.giveUpSpent()
	}
	if len(s.events) > 0 {
		s.scheduleResends()
	}
}

// scheduleResends has the back-offs of the failures in events end in their dues.
func (s *Senders) scheduleResends() {
	s.resends.Pass(s.slot)
	if !s.timing.Slotted || !s.backsOffEvenly() {
		s.resends.AddEach(s.dues, s.events)
		return
	}
	first := s.slotAfter(s.ackPeriods + int64(s.periods)) // no wait is longer than a slot, so each ends in this one or the next
	s.later = hot.Resized(s.later, len(s.events))
	soon := partByDue(s.dues, first, s.events, s.later)
	s.resends.AddAll(first, s.events[:soon])
	s.resends.AddAll(first+1, s.later[:len(s.events)-soon])
}

// backsOffEvenly reports whether all of this slot's lost attempts draw among the same waits.
func (s *Senders) backsOffEvenly() bool { return s.periods != Uneven && s.backoff.doublings == 0 }

// partByDue moves the places that are due in a slot to the front, and counts them. It puts the others in later.
//
//go:noinline
func partByDue(dues []int64, slot int64, places, later []int32) (count int) {
	for n, place := range places {
		*hot.At(places, count), *hot.At(later, n-count) = place, place
		count += hot.One(*hot.At(dues, n) == slot)
	}
	return count
}

// count counts the lost attempts from the n-th on, and lists their places in events. It returns
// the first whose column has no counts yet.
//
//go:noinline
func (s *Senders) count(n int) int {
	lost, attempts, losses, places, events, passes := s.lost, s.attempts, s.Losses, s.places, s.events, int64(0)
	for ; n < len(lost); n++ {
		i := uint32(*hot.At(lost, n))
		a := hot.At(attempts, i)
		column := int(a.Column)
		if column >= len(losses) {
			break
		}
		*hot.At(hot.At(losses, column)[:], int(a.Cause))++
		passes += int64(uint32(a.Hops))
		*hot.At(events, n) = *hot.At(places, i)
	}
	s.LostPasses += passes
	return n
}

// drawDues gives the lost attempts the slots in which their back-offs end.
func (s *Senders) drawDues() {
	for n := range s.lost {
		a := &s.attempts[s.lost[n]]
		stream := s.stream.Fork(uint64(s.slot)).After(a.Src)
		least, choices := s.backoff.span(int(a.Periods), int(s.failed[s.events[n]].attempts))
		s.dues[n] = s.slotAfter(s.ackPeriods + int64(int(a.Sent(s.timing.Abort))+least+stream.IntN(choices)))
	}
}

// giveUpSpent drops the packets that have used all their attempts, and takes them out of events and dues.
func (s *Senders) giveUpSpent() {
	kept := 0
	for n, place := range s.events {
		if s.failed[place].attempts < s.maxAttempts {
			s.dues[kept], s.events[kept] = s.dues[n], place
			kept++
			continue
		}
		a := &s.attempts[s.lost[n]]
		sent := int64(a.Sent(s.timing.Abort))
		s.acks.Add(s.slotAfter(sent+s.ackPeriods), only(int32(a.Src)))
		s.abandon(place, sim.GivenUp, s.tick+sent*s.timing.Period+s.ackTicks)
	}
	s.dues, s.events = s.dues[:kept], s.events[:kept]
}

// abandon reports the failure at a place as dropped at a tick, and frees the place.
func (s *Senders) abandon(place int32, fate sim.Fate, at int64) {
	f := &s.failed[place]
	s.supply.Drop(f.packet, fate, at, f.attempts)
	s.unused = append(s.unused, place)
}
