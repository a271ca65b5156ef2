package retry

import (
	"slices"

	"dualnet/sim"
	"dualnet/topology/hot"
)

// Settle acts on the outcomes of this slot's attempts.
func (s *Senders) Settle() {
	if len(s.attempts) == 0 {
		s.lost, s.lostResends = s.lost[:0], 0
		return
	}
	s.arrived, s.lost = hot.Resized(s.arrived, len(s.attempts)), hot.Resized(s.lost, len(s.attempts))
	s.arrived, s.lost = sortByOutcome(s.attempts, s.arrived, s.lost)
	resends, firsts := s.part(s.lost)
	s.lostResends, s.taken = len(resends), s.fresh.ports[:len(firsts)]
	s.keep(firsts, s.taken)
	if s.periods == Uneven {
		s.scheduleEach()
	} else {
		s.acknowledge()
		s.escort()
	}
	s.deliver()
	s.supply.TakeAll(s.taken)
	s.backOff()
}

// acknowledge has the packets that arrive leave their windows, all in one slot.
func (s *Senders) acknowledge() {
	losers, attempts := s.losers, s.attempts
	for _, i := range s.lost {
		losers.add(int32(hot.At(attempts, uint32(i)).Src))
	}
	s.acks.AddAll(s.slotAfter(int64(s.periods)+s.ackPeriods), losers.cancel(s.words))
}

// escort reports the first attempts that arrive on time and undimmed as a convoy, and takes them out of arrived.
func (s *Senders) escort() {
	const fewest = 4 // for which it is quicker
	station, whole := s.supply.(wholePackets)
	if !whole || s.timing.Routers == 0 || len(s.fresh.ports) < fewest {
		return
	}
	resends, firsts := s.part(s.arrived)
	s.events = hot.Resized(s.events, len(firsts))
	ports := s.events[:partPlain(s.attempts, firsts, s.events)]
	s.arrived = s.arrived[:len(resends)+len(firsts)-len(ports)]
	var d sim.Delivery
	s.arrivalClock().arrive(&Attempt{Periods: s.periods}, &d)
	station.Escort(ports, sim.Convoy{Started: s.tick, Arrived: d.Arrived, Flits: s.attempts[0].Flits, Hops: d.Hops})
}

// partPlain lists and counts the ports of those of some attempts that are on time and undimmed.
// It moves the indexes of the others to the front.
//
//go:noinline
func partPlain(attempts []Attempt, indexes, ports []int32) (plain int) {
	for n, i := range indexes {
		a := hot.At(attempts, uint32(i))
		*hot.At(ports, plain), *hot.At(indexes, n-plain) = int32(a.Src), i
		plain += hot.One(a.Late|a.Loss == 0)
	}
	return plain
}

// scheduleEach has attempts of different lengths end, and those that arrive be acknowledged, each in its own time.
func (s *Senders) scheduleEach() {
	s.dues, s.words = hot.Resized(s.dues, len(s.attempts)), hot.Resized(s.words, len(s.attempts))
	for n, i := range s.arrived {
		a := &s.attempts[i]
		s.dues[n], s.words[n] = s.slotAfter(int64(a.Periods)+s.ackPeriods), only(int32(a.Src))
	}
	s.acks.AddEach(s.dues, s.words[:len(s.arrived)])
	if s.timing.Slotted {
		return
	}
	for i := range s.attempts {
		a := &s.attempts[i]
		s.dues[i], s.words[i] = s.slot+int64(a.Sent(s.timing.Abort)), only(int32(a.Src))
	}
	s.ends.AddEach(s.dues, s.words)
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

// deliver reports the attempts in arrived.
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
		s.taken = append(s.taken, firsts[:first]...)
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
		*hot.At(freed, n) = place
		d.Packet = f.packet
		d.Started, d.Attempts = f.started, f.attempts
		clock.arrive(a, d)
	}
}

// present writes the deliveries of some first attempts, and turns their indexes into their ports.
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
