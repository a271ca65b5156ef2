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
	for some := range slices.Chunk(s.arrived, len(s.deliveries)) {
		s.deliver(some)
	}
	s.awaitAcks(s.arrived)
	if !s.timing.Slotted && s.periods == uneven {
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
	arrived, lost = arrived[:len(attempts)], lost[:len(attempts)]
	losses := 0
	for i := range attempts {
		arrived[i-losses], lost[losses] = int32(i), int32(i)
		losses += hot.One(attempts[i].Cause != Delivered)
	}
	return arrived[:len(arrived)-losses], lost[:losses]
}

// part cuts a rising list of attempts into the resends and the others.
func (s *Senders) part(attempts []int32) (resends, firsts []int32) {
	n, _ := slices.BinarySearch(attempts, int32(s.resending))
	return attempts[:n], attempts[n:]
}

// deliver reports a few attempts that get through.
func (s *Senders) deliver(arrived []int32) {
	resends, firsts := s.part(arrived)
	s.recall(resends, s.deliveries[:len(resends)])
	s.present(firsts, s.deliveries[len(resends):][:len(firsts)])
	s.supply.DeliverAll(s.deliveries[:len(arrived)])
}

// recall writes the deliveries of some resends, and frees their places.
func (s *Senders) recall(resends []int32, deliveries []sim.Delivery) {
	deliveries = deliveries[:len(resends)]
	for n, i := range resends {
		d, place := &deliveries[n], s.places[i]
		f := &s.failed[place]
		d.Packet = f.packet
		d.Started, d.Attempts = f.started, f.attempts+1
		f.next, s.unused = s.unused, place
		s.arrive(&s.attempts[i], d)
	}
}

// present writes the deliveries of some first attempts.
func (s *Senders) present(firsts []int32, deliveries []sim.Delivery) {
	deliveries = deliveries[:len(firsts)]
	for n, i := range firsts {
		a, d := &s.attempts[i], &deliveries[n]
		d.Packet = s.heads[a.Src]
		d.Started, d.Attempts = s.tick, 1
		s.arrive(a, d)
	}
}

func (s *Senders) arrive(a *Attempt, d *sim.Delivery) {
	t, hops := &s.timing, int64(max(a.Hops, s.timing.Routers))
	d.Arrived = s.tick + int64(a.Periods-1)*t.Period + t.Flight(hops, hops+1) + int64(a.Late)
	d.Sink, d.Hops, d.Loss = int32(a.Dst), int32(hops), a.Loss
}

// awaitAcks has the ports of some delivered attempts hear of them in time. It uses up the list.
func (s *Senders) awaitAcks(arrived []int32) {
	attempts := s.attempts
	if s.periods == uneven {
		for _, i := range arrived {
			s.acks.Add(s.slotAfter(int64(attempts[i].Periods)+s.ackPeriods), int32(attempts[i].Src))
		}
		return
	}
	for n, i := range arrived {
		arrived[n] = int32(attempts[i].Src)
	}
	s.acks.AddAll(s.slotAfter(int64(s.periods)+s.ackPeriods), arrived)
}

// slotAfter returns the first slot that is at least so many periods after the present one.
func (s *Senders) slotAfter(periods int64) int64 {
	if slot := int64(s.timing.Slot); slot > 1 {
		periods = (periods + slot - 1) / slot
	}
	return s.slot + periods
}

// keep gives places in failed to the packets of some first attempts.
func (s *Senders) keep(firsts []int32) {
	for _, i := range firsts {
		if s.unused == none {
			s.unused, s.failed = int32(len(s.failed)), append(s.failed, failure{})
		}
		f := &s.failed[s.unused]
		s.places[i], s.unused = s.unused, f.next
		f.packet = s.heads[s.attempts[i].Src]
		f.started, f.attempts = s.tick, 0
	}
}

// retry draws all the waits before it files any, since filing holds up the loads behind it.
func (s *Senders) retry(lost []int32, stream random.Stream) {
	s.waits = hot.Resized(s.waits, len(lost))
	waits := s.waits[:len(lost)]
	for n, i := range lost {
		a, f := &s.attempts[i], &s.failed[s.places[i]]
		f.attempts++
		waits[n] = int64(a.Sent(s.timing.Abort)) + int64(s.backoff.draw(int(a.Periods), int(f.attempts), &stream))
	}
	for n, i := range lost {
		if place := s.places[i]; s.maxAttempts == 0 || s.failed[place].attempts < s.maxAttempts {
			s.resends.Add(s.slotAfter(waits[n]+s.ackPeriods), place)
		} else {
			s.giveUp(&s.attempts[i], place)
		}
	}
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
	f.next, s.unused = s.unused, place
}
