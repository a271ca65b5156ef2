package retry

import (
	"slices"

	"dualnet/sim"
	"dualnet/sim/hot"
	"dualnet/topology/random"
)

// Settle acts on the outcomes of this slot's attempts. It returns them, and the indexes of those that were lost.
func (s *Senders) Settle() (attempts []Attempt, lost []int32) {
	s.arrived, s.others = hot.Resized(s.arrived, len(s.attempts)), hot.Resized(s.others, len(s.attempts))
	s.arrived, lost = sortByOutcome(s.attempts, s.arrived, s.others)
	if s.periods == Uneven {
		for _, i := range s.arrived {
			s.acks.Add(s.slotAfter(int64(s.attempts[i].Periods)+s.ackPeriods), int32(s.attempts[i].Src))
		}
	}
	for some := range slices.Chunk(s.arrived, len(s.deliveries)) {
		s.deliver(some)
	}
	if s.periods != Uneven {
		s.acks.AddAll(s.slotAfter(int64(s.periods)+s.ackPeriods), s.arrived)
	}
	if !s.timing.Slotted && s.periods == Uneven {
		for i := range s.attempts {
			a := &s.attempts[i]
			s.ends.Add(s.slot+int64(a.Sent(s.timing.Abort)), int32(a.Src))
		}
	}
	s.lost[0], s.lost[1] = s.part(lost)
	s.keep(s.lost[1])
	s.supply.TakeAll(s.fresh)
	return s.attempts, lost
}

// BackOff has the packets of this slot's lost attempts resent, or gives them up. Each takes one
// draw from the team's stream, in the order of [Team.Rows].
func (s *Senders) BackOff() {
	for kind := range s.lost {
		for _, share := range s.team.Shares {
			if share == s {
				s.retry(s.lost[kind], s.stream)
			}
			s.stream = s.stream.After(len(share.lost[kind]))
		}
	}
}

// sortByOutcome returns the indexes of the attempts that reached their sinks, and of the others.
// It has no branches, since no processor could predict them.
//
//go:noinline
func sortByOutcome(attempts []Attempt, arrived, lost []int32) (_, _ []int32) {
	losses := 0
	for i := range attempts {
		*hot.At(arrived, i-losses), *hot.At(lost, losses) = int32(i), int32(i)
		losses += hot.One(attempts[i].Cause != Delivered)
	}
	return arrived[:len(attempts)-losses], lost[:losses]
}

// part cuts a rising list of attempts into the resends and the others.
func (s *Senders) part(attempts []int32) (resends, firsts []int32) {
	n, _ := slices.BinarySearch(attempts, int32(s.resending))
	return attempts[:n], attempts[n:]
}

// deliver reports a few attempts that get through, and turns their indexes into their ports.
func (s *Senders) deliver(arrived []int32) {
	resends, firsts := s.part(arrived)
	s.recall(resends, s.deliveries[:len(resends)])
	s.present(firsts, s.deliveries[len(resends):][:len(firsts)])
	s.supply.DeliverAll(s.deliveries[:len(arrived)])
}

// recall writes the deliveries of some resends, and frees their places.
func (s *Senders) recall(resends []int32, deliveries []sim.Delivery) {
	unused := len(s.unused)
	s.unused = s.unused[:unused+len(resends)]
	freed, clock := s.unused[unused:], s.arrivalClock()
	for n, i := range resends {
		a, d, place := hot.At(s.attempts, i), hot.At(deliveries, n), *hot.At(s.places, i)
		f := hot.At(s.failed, place)
		*hot.At(freed, n), resends[n] = place, int32(a.Src)
		d.Packet = f.packet
		d.Started, d.Attempts = f.started, f.attempts+1
		clock.arrive(a, d)
	}
}

// present writes the deliveries of some first attempts.
func (s *Senders) present(firsts []int32, deliveries []sim.Delivery) {
	clock := s.arrivalClock()
	for n, i := range firsts {
		a, d := hot.At(s.attempts, i), hot.At(deliveries, n)
		firsts[n] = int32(a.Src)
		d.Packet = *hot.At(s.heads, a.Src)
		d.Started, d.Attempts = s.tick, 1
		clock.arrive(a, d)
	}
}

// arrivalClock has the terms of the tick at which an attempt of this slot arrives.
type arrivalClock struct {
	base, perPeriod, perRouter int64
	routers                    int32
}

func (s *Senders) arrivalClock() arrivalClock {
	t := &s.timing
	return arrivalClock{s.tick - t.Period + t.Flight(0, 1), t.Period, t.Flight(1, 1), t.Routers}
}

func (c arrivalClock) arrive(a *Attempt, d *sim.Delivery) {
	d.Sink, d.Loss = int32(a.Dst), a.Loss
	hops := max(a.Hops, c.routers)
	d.Hops, d.Arrived = hops, c.base+int64(a.Periods)*c.perPeriod+int64(hops)*c.perRouter+int64(a.Late)
}

// slotAfter returns the first slot that is at least so many periods after the present one.
func (s *Senders) slotAfter(periods int64) int64 {
	if slot := int64(s.timing.Slot); slot > 1 {
		periods = int64(uint64(periods+slot-1) / uint64(slot))
	}
	return s.slot + periods
}

// toSlots replaces each of some numbers of periods, with more added, by the slotAfter it.
func (s *Senders) toSlots(periods []int64, more int64) {
	for n := range periods {
		periods[n] = s.slotAfter(periods[n] + more)
	}
}

// keep gives places in failed to the packets of some first attempts.
func (s *Senders) keep(firsts []int32) {
	for len(s.unused) < len(firsts) {
		s.failed = append(s.failed, failure{})
		s.unused = append(slices.Grow(s.unused, cap(s.failed)-len(s.unused)), int32(len(s.failed)-1))
	}
	left := len(s.unused) - len(firsts)
	taken, failed, fresh := s.unused[left:], s.failed, s.fresh
	s.unused = s.unused[:left]
	for n, i := range firsts {
		place := *hot.At(taken, n)
		*hot.At(s.places, i) = place
		f := hot.At(failed, place)
		f.packet = *hot.At(s.heads, *hot.At(fresh, int(i)-s.resending))
		f.started, f.attempts = s.tick, 0
	}
}

// retry has the packets of some lost attempts resent after their back-off, or gives them up.
func (s *Senders) retry(lost []int32, stream random.Stream) {
	s.dues, s.events = hot.Resized(s.dues, len(lost)), hot.Resized(s.events, len(lost))
	dues, places := s.dues, s.events
	for n, i := range lost {
		place := *hot.At(s.places, i)
		hot.At(s.failed, place).attempts++
		*hot.At(places, n) = place
	}
	if s.periods != Uneven && s.backoff.doublings == 0 {
		s.backoff.drawAll(dues, int(s.periods), stream)
		s.toSlots(dues, int64(s.periods)+s.ackPeriods)
	} else {
		for n, i := range lost {
			a := &s.attempts[i]
			dues[n] = int64(a.Sent(s.timing.Abort)) + int64(s.backoff.draw(int(a.Periods), int(s.failed[places[n]].attempts), &stream))
		}
		s.toSlots(dues, s.ackPeriods)
	}
	if s.maxAttempts > 0 {
		kept := 0
		for n, i := range lost {
			if place := places[n]; s.failed[place].attempts < s.maxAttempts {
				dues[kept], places[kept], kept = dues[n], place, kept+1
			} else {
				s.giveUp(&s.attempts[i], place)
			}
		}
		places = places[:kept]
	}
	s.resends.AddEach(dues, places)
}

func (s *Senders) giveUp(a *Attempt, place int32) {
	sent := int64(a.Sent(s.timing.Abort))
	s.acks.Add(s.slotAfter(sent+s.ackPeriods), int32(a.Src))
	s.abandon(place, sim.GivenUp, s.tick+sent*s.timing.Period+s.ackTicks)
}

// abandon reports the failure at a place as dropped at a tick, and frees the place.
func (s *Senders) abandon(place int32, fate sim.Fate, at int64) {
	f := &s.failed[place]
	s.supply.Drop(f.packet, fate, at, f.attempts)
	s.unused = append(s.unused, place)
}
