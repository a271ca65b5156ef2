package retry

import (
	"slices"

	"dualnet/sim"
	"dualnet/sim/bitlist"
	"dualnet/sim/calendar"
	"dualnet/topology/random"
	"dualnet/traffic"
)

// Senders decides what each port of a share sends, and when.
type Senders struct {
	// Reaches, if not nil, tells whether faults leave a port a route in this slot.
	Reaches func(src, dst int32) bool

	team        *Team
	firstPort   int
	supply      supply
	heads       []traffic.Packet // the supply's
	timing      Timing
	maxAttempts int32 // 0 without a limit
	ackTicks    int64
	ackPeriods  int64
	backoff     waiting
	stream      random.Stream

	board
	room   []int32 // by port: in its window
	ready  []int32 // by port: its oldest failure that may be resent, or none
	failed []failure
	unused int32 // the first of a chain of places in failed, or none

	// Events, by slot:
	ends    *calendar.Calendar[int32] // a port's attempt is over
	acks    *calendar.Calendar[int32] // a packet leaves a port's window
	resends *calendar.Calendar[int32] // a failure's back-off is over

	// Of the present slot:
	slot, tick   int64
	attempts     []Attempt
	resending    int     // the attempts that are resends, which come first
	periods      int32   // for which each is sent, or uneven
	places       []int32 // in failed, by attempt; a first attempt gets one when it is lost
	again, fresh []int32 // the ports of the resends, and of the first attempts

	lost [2][]int32 // the indexes of the lost resends, and of the lost first attempts

	events, arrived, others []int32
	deliveries              [64]sim.Delivery
	resent, flitsResent     int64
}

// failure is a packet whose attempts so far were all lost.
type failure struct {
	packet   traffic.Packet
	started  int64 // tick
	attempts int32
	next     int32 // the port's next younger failure that may be resent, or none
}

// uneven stands for the periods of attempts that may differ in length.
const uneven = 0

// none is the place in Senders.failed that holds nothing.
const none = 0

// newSenders returns the senders of the ports from first to end−1.
func newSenders(from supply, settings Settings, timing Timing, first, end int) *Senders {
	const span = 1 << 12
	ackTicks, listed := int64(*settings.AckTicks), end-first+bitlist.Spare
	return &Senders{
		firstPort: first, supply: from, heads: from.Heads(), timing: timing, maxAttempts: int32(settings.MaxAttempts),
		ackTicks: ackTicks, ackPeriods: (ackTicks + timing.Period - 1) / timing.Period, backoff: settings.Backoff.waiting(),
		board: newBoard(first, end), room: slices.Repeat([]int32{int32(settings.Window)}, end),
		ready: make([]int32, end), failed: make([]failure, none+1),
		ends: calendar.New[int32](span), acks: calendar.New[int32](span), resends: calendar.New[int32](span),
		slot: -1, again: make([]int32, listed), fresh: make([]int32, 0, listed),
	}
}

func (s *Senders) next() int64 {
	if len(s.attempts) > 0 && s.timing.Slotted {
		return s.slot + 1
	}
	next := min(s.ends.Next(), s.acks.Next(), s.resends.Next())
	if wake := s.supply.NextWake(); wake != traffic.Never {
		next = min(next, (wake+s.timing.SlotTicks()-1)/s.timing.SlotTicks())
	}
	return max(next, s.slot+1)
}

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
	s.places = resized(s.places, len(s.attempts))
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
	s.events = resized(s.events, len(ports))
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
		kept += bitlist.One(heads[port].Created <= latest)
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

func (s *Senders) collectEvents() {
	woken := s.supply.Wake(s.tick)
	s.awake.addAll(woken)
	s.touch(woken)

	s.events = s.ends.Collect(s.slot, s.events[:0])
	s.busy.removeAll(s.events)
	s.touch(s.events)

	s.events = s.acks.Collect(s.slot, s.events[:0])
	s.acknowledge(s.events)
	s.touch(s.events)

	s.events = s.resends.Collect(s.slot, s.events[:0])
	s.touch(s.endBackoffs(s.events))
}

// acknowledge takes a packet out of the window of each of some ports.
func (s *Senders) acknowledge(ports []int32) {
	room, open := s.room, s.open
	for _, port := range ports {
		room[port]++
		open.add(port)
	}
}

// endBackoffs lets the failures at some places be resent, and returns their ports in the same memory.
func (s *Senders) endBackoffs(places []int32) []int32 {
	failed := s.failed
	for n, place := range places {
		f := &failed[place]
		port := f.packet.Src
		link := &s.ready[port]
		for *link != none && failed[*link].started < f.started {
			link = &failed[*link].next
		}
		f.next, *link = *link, place
		s.resend.add(port)
		places[n] = port
	}
	return places
}

func (s *Senders) inFlight() int64 {
	if parts, ok := s.supply.(*splitter); ok {
		return parts.inFlight()
	}
	count := int64(s.resends.Len())
	for _, place := range s.ready {
		for ; place != none; place = s.failed[place].next {
			count++
		}
	}
	return count
}

// resized returns a slice of a length, in the same memory if that is enough.
func resized[T any](slice []T, length int) []T { return slices.Grow(slice[:0], length)[:length] }
