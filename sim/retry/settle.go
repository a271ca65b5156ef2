package retry

import "dualnet/sim"

// Settle acts on the outcomes of this slot's attempts. It returns the indexes of those that were
// lost, in a slice that the next call reuses.
func (s *Senders) Settle() (lost []int32) {
	arrived, lost := s.sortByOutcome()
	for len(arrived) > 0 {
		some := arrived[:min(len(arrived), len(s.deliveries))]
		s.deliver(some)
		arrived = arrived[len(some):]
	}
	for _, i := range lost {
		s.retry(int(i))
	}
	if !s.timing.Slotted {
		for i := range s.attempts {
			a := &s.attempts[i]
			s.ends.set(int32(a.Src), int64(a.Sent(s.timing.Abort)))
		}
	}
	s.supply.TakeAll(s.fresh)
	return lost
}

// sortByOutcome returns the indexes of the attempts that reached their sinks, and of the others.
// It has no branches, since no processor could predict them.
func (s *Senders) sortByOutcome() (arrived, lost []int32) {
	attempts := s.attempts
	s.arrived, s.lost = resized(s.arrived, len(attempts)), resized(s.lost, len(attempts))
	arrived, lost = s.arrived[:len(attempts)], s.lost[:len(attempts)]
	losses := 0
	for i := range attempts {
		arrived[i-losses], lost[losses] = int32(i), int32(i)
		losses += one(attempts[i].Cause != Delivered)
	}
	return arrived[:len(arrived)-losses], lost[:losses]
}

// deliver reports a few attempts that get through.
func (s *Senders) deliver(arrived []int32) {
	deliveries, t := s.deliveries[:len(arrived)], &s.timing
	for n, i := range arrived {
		a, d := &s.attempts[i], &deliveries[n]
		if int(i) < len(s.places) {
			f := &s.failed[s.places[i]]
			d.Packet, d.Started, d.Attempts = f.packet, f.started, f.attempts+1
			s.unused = append(s.unused, s.places[i])
		} else {
			d.Packet = s.heads[a.Src]
			d.Started, d.Attempts = s.tick, 1
		}
		d.Arrived = s.tick + int64(a.Periods-1)*t.Period + t.Flight(int64(a.Hops), int64(a.Hops)+1) + int64(a.Late)
		d.Sink, d.Hops, d.Loss = int32(a.Dst), a.Hops, a.Loss
		s.acks.set(int32(a.Src), int64(a.Periods)+s.ackPeriods)
	}
	s.supply.DeliverAll(deliveries)
}

// retry has the packet of a lost attempt resent after its back-off, or gives it up.
func (s *Senders) retry(attempt int) {
	a := &s.attempts[attempt]
	var place int32
	if attempt < len(s.places) {
		place = s.places[attempt]
	} else {
		place = s.keep(a.Src)
	}
	f, sent := &s.failed[place], int64(a.Sent(s.timing.Abort))
	known := sent + s.ackPeriods
	if f.attempts++; f.attempts == s.maxAttempts {
		s.supply.Drop(f.packet, sim.GivenUp, s.tick+sent*s.timing.Period+s.ackTicks, f.attempts)
		s.unused = append(s.unused, place)
		s.acks.set(int32(a.Src), known)
		return
	}
	wait := known + int64(s.backoff.Draw(int(a.Periods), int(f.attempts), &s.stream))
	s.resends.Add(s.slot+slotsIn(wait, s.timing.Slot), place)
}

// keep takes a port's packet, whose first attempt is lost, and returns the place where it is kept.
func (s *Senders) keep(port int) int32 {
	if len(s.unused) == 0 {
		s.unused = append(s.unused, int32(len(s.failed)))
		s.failed = append(s.failed, failure{})
	}
	place := s.unused[len(s.unused)-1]
	s.unused = s.unused[:len(s.unused)-1]
	f := &s.failed[place]
	f.packet = s.heads[port]
	f.started, f.attempts = s.tick, 0
	return place
}
