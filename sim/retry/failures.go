package retry

import (
	"slices"

	"dualnet/sim"
	"dualnet/topology/hot"
	"dualnet/topology/random"
)

// keepLost gives places in failed to the packets of the lost first attempts. It lists their ports in taken.
func (s *Senders) keepLost() {
	_, firsts := s.part(s.lost)
	for len(s.unused) < len(firsts) {
		s.failed = append(s.failed, sim.Retried{})
		s.unused = append(slices.Grow(s.unused, cap(s.failed)-len(s.unused)), int32(len(s.failed)-1))
	}
	left := len(s.unused) - len(firsts)
	free := s.unused[left:]
	s.unused, s.taken = s.unused[:left], s.taken[:len(firsts)]
	for n, i := range firsts {
		place, port := *hot.At(free, n), hot.At(s.attempts, uint32(i)).Src
		*hot.At(s.places, uint32(i)), *hot.At(s.taken, n) = place, int32(port)
		f := hot.At(s.failed, uint32(place))
		f.Packet = *hot.At(s.heads, port)
		f.Started, f.Attempts = s.tick, 1
	}
}

// countLosses counts this slot's lost attempts, and lists them in backoffs.
func (s *Senders) countLosses() {
	s.backoffs = hot.Resized(s.backoffs, len(s.lost))
	for n := s.count(0); n < len(s.lost); n = s.count(n) {
		s.Losses = append(s.Losses, [Causes]int64{})
	}
	for n, t := 0, &s.timing; t.Abort > 0 && n < len(s.lost); n++ {
		a := &s.attempts[s.lost[n]]
		s.UnsentFlits += max(0, int64(a.Flits)-int64(a.Sent(t.Abort)-t.Header)*int64(t.Lanes))
	}
}

// count is countLosses from the n-th on. It returns the first whose column has no counts yet.
//
//go:noinline
func (s *Senders) count(n int) int {
	lost, attempts, losses, places, backoffs, passes := s.lost, s.attempts, s.Losses, s.places, s.backoffs, int64(0)
	for ; n < len(lost); n++ {
		i := uint32(*hot.At(lost, n))
		a := hot.At(attempts, i)
		column := int(a.Column)
		if column >= len(losses) {
			break
		}
		*hot.At(hot.At(losses, column)[:], int(a.Cause))++
		passes += int64(uint32(a.Hops))
		*hot.At(backoffs, n) = backoff{*hot.At(places, i), int32(a.Src)}
	}
	s.LostPasses += passes
	return n
}

// backOff has the packets of this slot's lost attempts resent, or gives them up.
func (s *Senders) backOff() {
	if s.maxAttempts > 0 {
		s.giveUpSpent()
	}
	if len(s.backoffs) == 0 {
		return
	}
	s.resends.Pass(s.slot)
	s.dues = hot.Resized(s.dues, len(s.backoffs))
	if stream := s.stream.Fork(uint64(s.slot)); s.periods != Uneven && s.waiting.doublings == 0 {
		s.backOffAlike(stream)
	} else {
		s.backOffEach(stream)
	}
}

func (s *Senders) backOffEach(stream random.Stream) {
	for n, b := range s.backoffs {
		a := &s.attempts[s.lost[n]]
		least, choices := s.waiting.span(int(a.Periods), int(s.failed[b.place].Attempts))
		s.dues[n] = s.slotAfter(s.ackPeriods + int64(int(a.Sent(s.timing.Abort))+least+drawWait(stream, b.port, choices)))
	}
	s.resends.AddEach(s.dues, s.backoffs)
}

// backOffAlike is backOffEach for attempts that all draw among the same waits.
func (s *Senders) backOffAlike(stream random.Stream) {
	least, choices := s.waiting.span(int(s.periods), 1)
	soonest := s.ackPeriods + int64(int(s.periods)+least)
	drawAll(s.dues, s.backoffs, s.slot*int64(s.perSlot)+soonest, choices, stream)
	if s.perSlot == 1 {
		s.resends.AddEach(s.dues, s.backoffs)
		return
	}
	first := s.slotAfter(soonest) // the waits differ by a slot at most, so each ends in this one or the next
	s.later = hot.Resized(s.later, len(s.backoffs))
	soon := partByDue(s.dues, first*int64(s.perSlot), s.backoffs, s.later)
	s.resends.AddAll(first, s.backoffs[:soon])
	s.resends.AddAll(first+1, s.later[:len(s.backoffs)-soon])
}

// drawWait returns a port's own draw from the stream of a slot, so that it depends on no other loss.
func drawWait(stream random.Stream, port int32, choices int) int {
	return stream.After(int(uint32(port)) + 1).Last(choices)
}

// drawAll gives some back-offs the periods in which they end, among so many from the earliest on.
//
//go:noinline
func drawAll(dues []int64, backoffs []backoff, earliest int64, choices int, stream random.Stream) {
	for n := range dues {
		dues[n] = earliest + int64(drawWait(stream, hot.At(backoffs, n).port, choices))
	}
}

// partByDue moves the back-offs that end by a period to the front, and counts them. It puts the others in later.
//
//go:noinline
func partByDue(dues []int64, period int64, backoffs, later []backoff) (count int) {
	for n, b := range backoffs {
		*hot.At(backoffs, count), *hot.At(later, n-count) = b, b
		count += hot.One(*hot.At(dues, n) <= period)
	}
	return count
}

// giveUpSpent drops the packets that have used all their attempts, and takes them out of lost and backoffs.
func (s *Senders) giveUpSpent() {
	kept := 0
	for n, b := range s.backoffs {
		if s.failed[b.place].Attempts < s.maxAttempts {
			s.lost[kept], s.backoffs[kept] = s.lost[n], b
			kept++
			continue
		}
		sent := int64(s.attempts[s.lost[n]].Sent(s.timing.Abort))
		s.acks.Add(s.slotAfter(sent+s.ackPeriods), hot.Only(b.port))
		s.abandon(b.place, sim.GivenUp, s.tick+sent*s.timing.Period+s.ackTicks)
	}
	s.lost, s.backoffs = s.lost[:kept], s.backoffs[:kept]
}

// abandon reports the failure at a place as dropped at a tick, and frees the place.
func (s *Senders) abandon(place int32, fate sim.Fate, at int64) {
	f := &s.failed[place]
	s.supply.Drop(f.Packet, fate, at, f.Attempts)
	s.unused = append(s.unused, place)
}
