package retry

import (
	"slices"

	"dualnet/sim"
	"dualnet/sim/calendar"
	"dualnet/topology/random"
	"dualnet/traffic"
)

// Senders decides what each port sends, and when. In each slot that Next names, the engine calls
// Starting, writes the outcomes of the attempts that it returned, and calls Settle if there were any.
type Senders struct {
	// Reaches, if not nil, tells whether faults leave a port a route in this slot.
	Reaches func(src, dst int32) bool

	supply      supply
	heads       []traffic.Packet // the supply's
	timing      Timing
	maxAttempts int32 // 0 without a limit
	ackTicks    int64
	ackPeriods  int64
	backoff     Backoff
	stream      random.Stream

	board
	room   []int32 // by port: in its window
	ready  []int32 // by port: its oldest failure that may be resent, or none
	failed []failure
	unused []int32 // places in failed

	// Events, by slot:
	ends    timer                     // a port's attempt is over
	acks    timer                     // a packet leaves a port's window
	resends *calendar.Calendar[int32] // a failure's back-off is over

	// Of the present slot:
	slot, tick int64
	attempts   []Attempt
	places     []int32 // in failed, of the attempts that are resends; those come first
	fresh      []int32 // the ports of the others

	events, arrived, lost []int32
	deliveries            [64]sim.Delivery
	resent, flitsResent   int64
}

// failure is a packet whose attempts so far were all lost.
type failure struct {
	packet   traffic.Packet
	started  int64 // tick
	attempts int32
	next     int32 // the port's next younger failure that may be resent, or none
}

// none is the place in Senders.failed that holds nothing.
const none = 0

// NewSenders returns the senders of a run. The settings are complete, AckTicks and Window included.
func NewSenders(terminals *sim.Terminals, settings Settings, timing Timing, seed uint64) *Senders {
	const span = 1 << 12
	ports, station := terminals.Sources()*int(timing.PortsPerNode), terminals.Station()
	s := &Senders{
		supply: wholePackets{station}, timing: timing, maxAttempts: int32(settings.MaxAttempts),
		ackTicks: int64(*settings.AckTicks), backoff: settings.Backoff, stream: random.New(seed, "backoff"),
		board: newBoard(ports), room: slices.Repeat([]int32{int32(settings.Window)}, ports),
		ready: make([]int32, ports), failed: make([]failure, none+1),
		ends: newTimer(span, timing.Slot), acks: newTimer(span, timing.Slot), resends: calendar.New[int32](span),
		slot: -1, places: make([]int32, 0, ports+listStep), fresh: make([]int32, 0, ports+listStep),
	}
	s.ackPeriods = (s.ackTicks + timing.Period - 1) / timing.Period
	if timing.PortsPerNode > 1 {
		s.supply = newSplitter(station, terminals.Sources(), timing.PortsPerNode)
	}
	s.heads = s.supply.Heads()
	return s
}

// Next returns the next slot in which a port may start an attempt, or traffic.Never.
func (s *Senders) Next() int64 {
	if len(s.attempts) > 0 && s.timing.Slotted {
		return s.slot + 1
	}
	next := min(s.ends.next(), s.acks.next(), s.resends.Next())
	if wake := s.supply.NextWake(); wake != traffic.Never {
		next = min(next, (wake+s.timing.SlotTicks()-1)/s.timing.SlotTicks())
	}
	return max(next, s.slot+1)
}

// Starting returns the attempts that start in a slot, in a slice that the next call reuses.
// At each port the oldest resend that is ready goes before any new packet.
func (s *Senders) Starting(slot int64) []Attempt {
	s.slot, s.tick = slot, slot*s.timing.SlotTicks()
	s.collectEvents()
	resending, fresh := s.look(s.places[:cap(s.places)], s.fresh[:cap(s.fresh)])
	if s.Reaches != nil && s.dropUnreachable(resending)+s.dropUnreachable(fresh) > 0 {
		resending, fresh = s.look(s.places[:cap(s.places)], s.fresh[:cap(s.fresh)])
	}
	clear(s.touched)
	s.attempts = resized(s.attempts, len(resending)+len(fresh))
	s.occupy(resending)
	s.places = s.startResends(resending)
	s.fresh = s.startNew(fresh)
	s.occupy(s.fresh)
	s.attempts = s.attempts[:len(s.places)+len(s.fresh)]
	return s.attempts
}

// occupy keeps some ports from starting another attempt until theirs is over.
func (s *Senders) occupy(ports []int32) {
	if s.timing.Slotted {
		s.touch(ports)
	} else {
		s.busy.addAll(ports)
	}
}

// startResends makes the attempts of some ports' oldest failures, and returns their places in the same memory.
func (s *Senders) startResends(ports []int32) []int32 {
	attempts, flits := s.attempts[:len(ports)], int64(0)
	for n, port := range ports {
		ports[n] = s.ready[port]
		packet := &s.nextFailure(port).packet
		s.begin(&attempts[n], packet)
		flits += int64(packet.Flits)
	}
	s.resent += int64(len(ports))
	s.flitsResent += flits
	return ports
}

// nextFailure takes a port's oldest failure off those that may be resent.
func (s *Senders) nextFailure(port int32) *failure {
	f := &s.failed[s.ready[port]]
	s.ready[port] = f.next
	s.resend.removeIf(port, f.next == none)
	return f
}

func (s *Senders) begin(a *Attempt, p *traffic.Packet) {
	*a = Attempt{}
	a.Src, a.Dst, a.Flits, a.Periods = int(p.Src), int(p.Dst), p.Flits, s.timing.Periods(p.Flits)
}

// startNew makes the attempts of those of some ports that have a packet, and returns them in the
// same memory. It puts the others to sleep.
func (s *Senders) startNew(ports []int32) []int32 {
	if len(ports) == 0 {
		return ports
	}
	s.supply.Prepare(ports, s.tick)
	ports, asleep := s.sift(ports)
	for _, port := range asleep {
		s.supply.Sleep(port)
	}
	s.awake.removeAll(asleep)
	attempts := s.attempts[len(s.places):][:len(ports)]
	heads, room, open := s.heads, s.room[:len(s.heads)], s.open
	for n, port := range ports {
		s.begin(&attempts[n], &heads[port])
		room[port]--
		open.removeIf(port, room[port] == 0)
	}
	return ports
}

// sift parts some ports by whether they have a packet. It has no branches, since no processor could predict them.
func (s *Senders) sift(ports []int32) (with, without []int32) {
	s.events = resized(s.events, len(ports))
	heads, latest, kept := s.heads, s.supply.Latest(s.tick), 0
	without = s.events[:len(ports)]
	for n, port := range ports {
		ports[kept], without[n-kept] = port, port
		kept += one(heads[port].Created <= latest)
	}
	return ports[:kept], without[:len(ports)-kept]
}

// dropUnreachable drops what some ports would send, for as long as that has no route. It returns the number dropped.
func (s *Senders) dropUnreachable(ports []int32) (dropped int) {
	for n, port := range ports {
		for ; s.ready[port] != none && !s.Reaches(port, s.failed[s.ready[port]].packet.Dst); dropped++ {
			s.unused = append(s.unused, s.ready[port])
			f := s.nextFailure(port)
			s.supply.Drop(f.packet, sim.Unreachable, s.tick+1, f.attempts)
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

	s.events = s.ends.collect(s.slot, s.events[:0])
	s.busy.removeAll(s.events)
	s.touch(s.events)

	s.events = s.acks.collect(s.slot, s.events[:0])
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

// Created returns the tick at which the packet of a starting attempt was created.
func (s *Senders) Created(attempt int) int64 {
	if attempt < len(s.places) {
		return s.failed[s.places[attempt]].packet.Created
	}
	return s.heads[s.attempts[attempt].Src].Created
}

// Resends returns the attempts after a packet's first, and their flits.
func (s *Senders) Resends() (attempts, flits int64) { return s.resent, s.flitsResent }

// InFlight counts the packets that were taken from sources and are not yet reported.
func (s *Senders) InFlight() int64 {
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
