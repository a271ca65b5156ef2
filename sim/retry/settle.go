package retry

import (
	"slices"

	"dualnet/sim"
	"dualnet/topology/hot"
)

// Settle acts on the outcomes of this slot's attempts.
func (s *Senders) Settle() {
	if len(s.attempts) == 0 {
		return
	}
	s.arrived, s.lost = hot.Resized(s.arrived, len(s.attempts)), hot.Resized(s.lost, len(s.attempts))
	s.arrived, s.lost = sortByOutcome(s.attempts, s.sendConvoys(s.arrived), s.lost)
	s.taken, s.backoffs = s.fresh.ports[:0], s.backoffs[:0]
	if len(s.lost) > 0 {
		s.keepLost()
		s.countLosses()
	}
	if s.periods == Uneven {
		s.scheduleEach()
	} else {
		s.acknowledge()
	}
	if len(s.arrived) > 0 {
		s.deliver()
	}
	if len(s.taken) > 0 {
		s.supply.TakeAll(s.taken)
		s.rest(s.taken, max(1, s.periods))
	}
	s.backOff()
}

// acknowledge has the packets that arrive leave their windows, all in one slot.
func (s *Senders) acknowledge() {
	losers := s.losers
	for _, b := range s.backoffs {
		losers.Add(b.port)
	}
	s.acks.AddAll(s.slotAfter(int64(s.periods)+s.ackPeriods), losers.Cancel(s.words))
}

// sendConvoys reports the attempts that arrive on time and undimmed, if they can go in convoys. It returns
// the indexes of all others, in a list with room for every attempt.
func (s *Senders) sendConvoys(others []int32) []int32 {
	const fewest = 4 // for which it is quicker
	if s.escort == nil || s.periods == Uneven || len(s.attempts) < fewest {
		for i := range others {
			others[i] = int32(i)
		}
		return others
	}
	var d sim.Delivery
	s.arrivalClock().arrive(&Attempt{Periods: s.periods}, &d)
	convoy := sim.Convoy{Started: s.tick, Arrived: d.Arrived, Flits: s.attempts[0].Flits, Hops: d.Hops}

	freed := s.unused[len(s.unused):cap(s.unused)] // keepLost has left room for every place
	again := partPlain(s.attempts, 0, s.places[:s.resending], freed, others)
	s.escort.EscortRetried(s.failed, freed[:again], convoy)
	s.unused = s.unused[:len(s.unused)+again]

	ports := s.fresh.ports
	first := partPlain(s.attempts, s.resending, ports, ports, others[s.resending-again:])
	s.escort.Escort(ports[:first], convoy)
	s.rest(ports[:first], s.periods)
	return others[:len(others)-again-first]
}

// partPlain looks at the attempts from an index on, one for each of some names. It lists and counts
// the names of those that arrive on time and undimmed, and lists the indexes of the others.
//
//go:noinline
func partPlain(attempts []Attempt, from int, names, plain, others []int32) int {
	count := 0
	attempts = attempts[from:]
	for n, name := range names {
		a := hot.At(attempts, n)
		*hot.At(plain, n-count), *hot.At(others, count) = name, int32(from+n)
		count += hot.One(a.Late|a.Loss|int32(a.Cause) != 0)
	}
	return len(names) - count
}

// scheduleEach has attempts of different lengths end, and those that arrive be acknowledged, each in its own time.
func (s *Senders) scheduleEach() {
	s.dues, s.words = hot.Resized(s.dues, len(s.attempts)), hot.Resized(s.words, len(s.attempts))
	for n, i := range s.arrived {
		a := &s.attempts[i]
		s.dues[n], s.words[n] = s.slotAfter(int64(a.Periods)+s.ackPeriods), hot.Only(int32(a.Src))
	}
	s.acks.AddEach(s.dues, s.words[:len(s.arrived)])
	if s.timing.Slotted {
		return
	}
	for i := range s.attempts {
		a := &s.attempts[i]
		s.dues[i], s.words[i] = s.slot+int64(a.Sent(s.timing.Abort)), hot.Only(int32(a.Src))
	}
	s.ends.AddEach(s.dues, s.words)
}

// sortByOutcome returns those of some indexes whose attempts reached their sinks, in the same memory, and the others.
// It has no branches, since no processor could predict them.
//
//go:noinline
func sortByOutcome(attempts []Attempt, indexes, lost []int32) (_, _ []int32) {
	losses := 0
	for n, i := range indexes {
		*hot.At(indexes, n-losses), *hot.At(lost, losses) = i, i
		losses += hot.One(hot.At(attempts, uint32(i)).Cause != Delivered)
	}
	return indexes[:len(indexes)-losses], lost[:losses]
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
	s.unused = s.unused[:unused+len(resends)] // keepLost has left room for every place
	freed, clock := s.unused[unused:], s.arrivalClock()
	for n, i := range resends {
		a, d, place := hot.At(s.attempts, uint32(i)), hot.At(deliveries, n), *hot.At(s.places, uint32(i))
		f := hot.At(s.failed, uint32(place))
		*hot.At(freed, n) = place
		d.Packet = f.Packet
		d.Started, d.Attempts = f.Started, f.Attempts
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
