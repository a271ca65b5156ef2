package retry

import (
	"dualnet/sim"
	"dualnet/sim/hot"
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
	s.startResends(resending)
	s.startFirsts(s.fresh)
	s.measure()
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
	if s.periods != uneven {
		s.ends.AddAll(s.slot+int64(s.periods), ports)
	}
}

// startResends makes the attempts of some ports' oldest failures.
func (s *Senders) startResends(ports []int32) {
	s.places = hot.Resized(s.places, len(s.attempts))
	attempts, places, flits := s.attempts[:len(ports)], s.places[:len(ports)], int64(0)
	for n, port := range ports {
		places[n] = s.nextFailure(port)
		packet := &s.failed[places[n]].packet
		attempts[n].begin(packet)
		flits += int64(packet.Flits)
	}
	s.resent += int64(len(ports))
	s.flitsResent += flits
}

// nextFailure takes a port's oldest failure off those that may be resent, and returns its place.
func (s *Senders) nextFailure(port int32) int32 {
	place := s.ready[port]
	next := s.failed[place].next
	s.ready[port] = next
	s.resend.removeIf(port, next == none)
	return place
}

// startFirsts makes the first attempts of some ports' next packets.
func (s *Senders) startFirsts(ports []int32) {
	attempts := s.attempts[s.resending:][:len(ports)]
	heads, room, open := s.heads[:len(s.room)], s.room, s.open
	for n, port := range ports {
		attempts[n].begin(&heads[port])
		left := room[port] - 1
		room[port] = left
		open.removeIf(port, left == 0)
	}
}

// measure gives the attempts their periods.
func (s *Senders) measure() {
	attempts, flits := s.attempts, s.attempts[0].Flits
	periods, differences := s.timing.Periods(flits), s.timing.Abort
	for i := range attempts {
		attempts[i].Periods = periods
		differences |= attempts[i].Flits ^ flits
	}
	if s.periods = periods; differences != 0 {
		s.periods = uneven
		for i := range attempts {
			attempts[i].Periods = s.timing.Periods(attempts[i].Flits)
		}
	}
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
	for _, port := range asleep {
		s.supply.Sleep(port)
	}
	s.awake.removeAll(asleep)
	return ports[:kept]
}

// partByCreation moves the ports whose heads were created by a tick to the front, and counts them.
// It puts the others in later. It has no branches, since no processor could predict them.
//
//go:noinline
func partByCreation(heads []traffic.Packet, latest int64, ports, later []int32) (kept int) {
	later = later[:len(ports)]
	for n, port := range ports {
		ports[kept], later[n-kept] = port, port
		kept += hot.One(heads[port].Created <= latest)
	}
	return kept
}

// dropUnreachable drops what some ports would send, for as long as that has no route. It returns the number dropped.
func (s *Senders) dropUnreachable(ports []int32) (dropped int) {
	for n, port := range ports {
		for ; s.ready[port] != none && !s.Reaches(port, s.failed[s.ready[port]].packet.Dst); dropped++ {
			s.abandon(s.nextFailure(port), sim.Unreachable, s.tick+1)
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
