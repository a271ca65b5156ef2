package retry

import (
	"slices"

	"dualnet/sim"
	"dualnet/topology/hot"
)

// Settle acts on the outcomes of this slot's attempts.
func (s *Senders) Settle() {
	s.arrived, s.lost = hot.Resized(s.arrived, len(s.attempts)), hot.Resized(s.lost, len(s.attempts))
	s.arrived, s.lost = sortByOutcome(s.attempts, s.arrived, s.lost)
	if s.periods == Uneven {
		s.scheduleEach()
		s.deliver()
	} else {
		s.deliver()
		s.acks.AddAll(s.slotAfter(int64(s.periods)+s.ackPeriods), s.arrived)
	}
	resends, firsts := s.part(s.lost)
	s.lostResends = len(resends)
	s.keep(firsts)
	s.supply.TakeAll(s.fresh)
}

// scheduleEach has attempts of different lengths end, and those that arrive be acknowledged, each in its own time.
func (s *Senders) scheduleEach() {
	s.dues, s.events = hot.Resized(s.dues, len(s.attempts)), hot.Resized(s.events, len(s.attempts))
	for n, i := range s.arrived {
		a := &s.attempts[i]
		s.dues[n], s.events[n] = s.slotAfter(int64(a.Periods)+s.ackPeriods), int32(a.Src)
	}
	s.acks.AddEach(s.dues, s.events[:len(s.arrived)])
	if s.timing.Slotted {
		return
	}
	for i := range s.attempts {
		a := &s.attempts[i]
		s.dues[i], s.events[i] = s.slot+int64(a.Sent(s.timing.Abort)), int32(a.Src)
	}
	s.ends.AddEach(s.dues, s.events)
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

// deliver reports the attempts that get through, and turns their indexes into their ports.
func (s *Senders) deliver() {
	const most = 128 // at a time, which stay in the nearest cache
	resends, firsts := s.part(s.arrived)
	for len(resends)+len(firsts) > 0 {
		again := min(len(resends), most)
		first := min(len(firsts), most-again)
		s.deliveries = hot.Resized(s.deliveries, again+first)
		s.recall(resends[:again], s.deliveries)
		s.present(firsts[:first], s.deliveries[again:])
		s.supply.DeliverAll(s.deliveries)
		resends, firsts = resends[again:], firsts[first:]
	}
}

// recall writes the deliveries of some resends, and frees their places.
func (s *Senders) recall(resends []int32, deliveries []sim.Delivery) {
	unused := len(s.unused)
	s.unused = s.unused[:unused+len(resends)] // keep has left room for every place
	freed, clock := s.unused[unused:], s.arrivalClock()
	for n, i := range resends {
		a, d, place := hot.At(s.attempts, uint32(i)), hot.At(deliveries, n), *hot.At(s.places, uint32(i))
		f := hot.At(s.failed, uint32(place))
		*hot.At(freed, n), resends[n] = place, int32(a.Src)
		d.Packet = f.packet
		d.Started, d.Attempts = f.started, f.attempts
		clock.arrive(a, d)
	}
}

// present writes the deliveries of some first attempts.
func (s *Senders) present(firsts []int32, deliveries []sim.Delivery) {
	clock := s.arrivalClock()
	for n, i := range firsts {
		a, d := hot.At(s.attempts, uint32(i)), hot.At(deliveries, n)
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
