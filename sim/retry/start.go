package retry

import (
	"dualnet/sim"
	"dualnet/topology/hot"
	"dualnet/traffic"
)

// Start makes the attempts that start in a slot. At each port the oldest resend that is ready goes
// before any new packet.
func (s *Senders) Start(slot int64) {
	s.slot, s.tick = slot, slot*s.timing.SlotTicks()
	s.collectEvents()
	s.look(&s.again, &s.fresh)
	if s.Reaches != nil && s.dropUnreachable(s.again.ports)+s.dropUnreachable(s.fresh.ports) > 0 {
		s.look(&s.again, &s.fresh)
	}
	clear(s.touched)
	if s.splitter != nil {
		s.siftParts()
	}
	s.resending = len(s.again.ports)
	if s.attempts = s.attempts[:s.resending+len(s.fresh.ports)]; len(s.attempts) == 0 {
		return
	}
	s.ends.Pass(slot)
	s.acks.Pass(slot)
	s.begin()
	s.occupy()
}

// occupy keeps the starting ports from starting another attempt until theirs is over.
func (s *Senders) occupy() {
	s.words = append(append(s.words[:0], s.again.words...), s.fresh.words...)
	if s.timing.Slotted {
		s.touchWords(s.words)
		return
	}
	s.busy.AddWords(s.words)
	if s.periods != Uneven {
		s.ends.AddAll(s.slot+int64(s.periods), s.words)
	}
}

// begin writes the attempts. It takes them to be as long as the first, since they most often are.
func (s *Senders) begin() {
	s.places = hot.Resized(s.places, len(s.attempts))
	s.takeFailures(s.again.ports)
	s.enter(s.fresh.words)
	resends, firsts := s.attempts[:s.resending], s.attempts[s.resending:]
	var flits int32
	if len(resends) > 0 {
		flits = s.failed[s.places[0]].Packet.Flits
	} else {
		flits = s.heads[s.fresh.ports[0]].Flits
	}
	periods := s.timing.Periods(flits)
	differences := beginResends(resends, s.failed, s.places, flits, periods) | beginFirsts(firsts, s.heads, s.fresh.ports, flits, periods)
	s.periods, s.Resends = periods, s.Resends+int64(len(resends))
	if differences|s.timing.Abort == 0 {
		s.ResentFlits += int64(flits) * int64(len(resends))
		return
	}
	for i := range s.attempts {
		a := &s.attempts[i]
		a.Periods = s.timing.Periods(a.Flits)
		s.ResentFlits += int64(a.Flits) * int64(hot.One(i < len(resends)))
	}
	s.periods = Uneven
}

// takeFailures takes each of some ports' oldest failure off those that may be resent, and lists their places.
func (s *Senders) takeFailures(ports []int32) {
	places, failed, ready, resend := s.places, s.failed, s.ready, s.resend
	for n, port := range ports {
		oldest := hot.At(ready, uint32(port))
		place := *oldest
		next := hot.At(failed, uint32(place)).Next
		*hot.At(places, n), *oldest = place, next
		resend.RemoveIf(port, next == none)
	}
}

// beginResends makes the attempts of the failures at some places. It returns the bits in which any
// packet's flits differ from the usual.
//
//go:noinline
func beginResends(attempts []Attempt, failed []sim.Retried, places []int32, usualFlits, periods int32) (differences int32) {
	for n := range attempts {
		f := hot.At(failed, uint32(*hot.At(places, n)))
		f.Attempts++
		differences |= f.Packet.Flits ^ usualFlits
		hot.At(attempts, n).begin(f.Packet.Src, &f.Packet, periods)
	}
	return differences
}

// beginFirsts makes the first attempts of some ports' next packets, and returns what beginResends does.
//
//go:noinline
func beginFirsts(attempts []Attempt, heads []traffic.Packet, ports []int32, usualFlits, periods int32) (differences int32) {
	for n, port := range ports {
		p := hot.At(heads, uint32(port))
		differences |= p.Flits ^ usualFlits
		hot.At(attempts, n).begin(port, p, periods)
	}
	return differences
}

// siftParts keeps those of the ports about to start a first attempt for which the splitter has a part.
func (s *Senders) siftParts() {
	s.splitter.prepare(s.fresh.ports, s.tick)
	s.fresh.ports = s.sift(s.fresh.ports, s.tick)
	for i, w := range s.fresh.words {
		s.fresh.words[i].Bits &= *s.awake.Of(w)
	}
}

// rest is for ports whose packets have just been taken, and that cannot start for so many periods. It leaves awake only
// those that will then have another, so that a port that is awake and free can always start. It changes the list.
func (s *Senders) rest(ports []int32, periods int32) {
	if s.splitter == nil { // which makes a part only when its port can start
		s.sift(ports, s.slotAfter(int64(periods))*s.timing.SlotTicks())
	}
}

// sift returns those of some ports that have a packet at a tick, in the same memory. It puts the others to sleep.
func (s *Senders) sift(ports []int32, tick int64) []int32 {
	s.ports = hot.Resized(s.ports, len(ports))
	kept := partByCreation(s.heads, s.supply.Latest(tick), ports, s.ports)
	if asleep := s.ports[:len(ports)-kept]; len(asleep) > 0 {
		for _, port := range asleep {
			s.awake.Remove(port)
		}
		s.wakeful -= len(asleep)
		s.supply.SleepAll(asleep)
	}
	return ports[:kept]
}

// partByCreation moves the ports whose heads were created by a tick to the front, and counts them.
// It puts the others in later. It has no branches, since no processor could predict them.
//
//go:noinline
func partByCreation(heads []traffic.Packet, latest int64, ports, later []int32) (kept int) {
	for n, port := range ports {
		*hot.At(ports, kept), *hot.At(later, n-kept) = port, port
		kept += hot.One(hot.At(heads, uint32(port)).Created <= latest)
	}
	return kept
}

// dropUnreachable drops what some ports would send, for as long as that has no route. It returns the number dropped.
func (s *Senders) dropUnreachable(ports []int32) (dropped int) {
	for n, port := range ports {
		for ; s.ready[port] != none && !s.Reaches(port, s.failed[s.ready[port]].Packet.Dst); dropped++ {
			s.places = hot.Resized(s.places, 1)
			s.takeFailures(ports[n : n+1])
			s.abandon(s.places[0], sim.Unreachable, s.tick+1)
			s.leave([]hot.Word{hot.Only(port)})
		}
		for ; s.ready[port] == none && s.awake.Has(port) && s.open.Has(port); dropped++ {
			if s.splitter != nil {
				s.splitter.prepare(ports[n:n+1], s.tick)
			}
			packet := s.heads[port]
			if packet.Created > s.supply.Latest(s.tick) || s.Reaches(port, packet.Dst) {
				break
			}
			s.supply.TakeAll(ports[n : n+1])
			s.supply.Drop(packet, sim.Unreachable, s.tick+1, 0)
			s.rest(ports[n:n+1], 0)
		}
	}
	return dropped
}
