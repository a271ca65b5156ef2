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
	resending, fresh := s.look(s.again, s.fresh[:cap(s.fresh)])
	if s.Reaches != nil && s.dropUnreachable(resending)+s.dropUnreachable(fresh) > 0 {
		resending, fresh = s.look(s.again, s.fresh[:cap(s.fresh)])
	}
	clear(s.touched)
	s.resending, s.fresh = len(resending), s.sift(fresh)
	if s.attempts = s.attempts[:len(resending)+len(s.fresh)]; len(s.attempts) == 0 {
		return
	}
	s.begin(resending)
	s.occupy(resending)
	s.occupy(s.fresh)
}

// occupy keeps some ports from starting another attempt until theirs is over.
func (s *Senders) occupy(ports []int32) {
	if s.timing.Slotted {
		s.touch(ports)
		return
	}
	s.busy.addAll(ports)
	if s.periods != Uneven {
		s.ends.AddAll(s.slot+int64(s.periods), ports)
	}
}

// begin writes the attempts. It takes them to be as long as the last slot's, since they most often are.
func (s *Senders) begin(resending []int32) {
	s.places = hot.Resized(s.places, len(s.attempts))
	s.takeFailures(resending)
	resends, firsts := s.attempts[:s.resending], s.attempts[s.resending:]
	flits, periods := s.usualFlits, s.timing.Periods(s.usualFlits)
	differences := s.beginResends(resends, periods) | s.beginFirsts(firsts, periods)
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
	s.periods, s.usualFlits = Uneven, s.attempts[0].Flits
}

// takeFailures takes each of some ports' oldest failure off those that may be resent, and lists their places.
func (s *Senders) takeFailures(ports []int32) {
	places, failed, ready, resend := s.places, s.failed, s.ready, s.resend
	for n, port := range ports {
		oldest := hot.At(ready, uint32(port))
		place := *oldest
		next := hot.At(failed, uint32(place)).next
		*hot.At(places, n), *oldest = place, next
		resend.removeIf(port, next == none)
	}
}

// beginResends makes the attempts of the failures in places. It returns the bits in which any
// packet's flits differ from the usual.
func (s *Senders) beginResends(attempts []Attempt, periods int32) (differences int32) {
	places, failed, flits := s.places, s.failed, s.usualFlits
	for n := range attempts {
		f := hot.At(failed, uint32(*hot.At(places, n)))
		f.attempts++
		differences |= f.packet.Flits ^ flits
		hot.At(attempts, n).begin(f.packet.Src, &f.packet, periods)
	}
	return differences
}

// beginFirsts makes the first attempts of the fresh ports' next packets, and returns what beginResends does.
func (s *Senders) beginFirsts(attempts []Attempt, periods int32) (differences int32) {
	for n, port := range s.fresh {
		p, room := hot.At(s.heads, uint32(port)), hot.At(s.room, uint32(port))
		differences |= p.Flits ^ s.usualFlits
		hot.At(attempts, n).begin(port, p, periods)
		*room--
		s.open.removeIf(port, *room == 0)
	}
	return differences
}

// sift returns those of some ports that have a packet, in the same memory. It puts the others to sleep.
func (s *Senders) sift(ports []int32) []int32 {
	if len(ports) == 0 {
		return ports
	}
	s.supply.Prepare(ports, s.tick)
	s.events = hot.Resized(s.events, len(ports))
	kept := partByCreation(s.heads, s.supply.Latest(s.tick), ports, s.events)
	asleep := s.events[:len(ports)-kept]
	s.supply.SleepAll(asleep)
	s.awake.removeAll(asleep)
	return ports[:kept]
}

// partByCreation moves the ports whose heads were created by a tick to the front, and counts them.
// It puts the others in later. It has no branches, since no processor could predict them.
//
//go:noinline
func partByCreation(heads []traffic.Packet, latest int64, ports, later []int32) (kept int) {
	for n, port := range ports {
		*hot.At(ports, kept), *hot.At(later, n-kept) = port, port
		kept += hot.One(hot.At(heads, port).Created <= latest)
	}
	return kept
}

// dropUnreachable drops what some ports would send, for as long as that has no route. It returns the number dropped.
func (s *Senders) dropUnreachable(ports []int32) (dropped int) {
	for n, port := range ports {
		for ; s.ready[port] != none && !s.Reaches(port, s.failed[s.ready[port]].packet.Dst); dropped++ {
			s.places = hot.Resized(s.places, 1)
			s.takeFailures(ports[n : n+1])
			s.abandon(s.places[0], sim.Unreachable, s.tick+1)
			s.acknowledge(ports[n : n+1])
		}
		for ; s.ready[port] == none && s.awake.has(port) && s.open.has(port); dropped++ {
			s.supply.Prepare(ports[n:n+1], s.tick)
			packet := s.heads[port]
			if packet.Created > s.supply.Latest(s.tick) || s.Reaches(port, packet.Dst) {
				break
			}
			s.supply.TakeAll(ports[n : n+1])
			s.supply.Drop(packet, sim.Unreachable, s.tick+1, 0)
		}
	}
	return dropped
}
