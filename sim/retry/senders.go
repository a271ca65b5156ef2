package retry

import (
	"dualnet/sim"
	"dualnet/sim/calendar"
	"dualnet/topology/hot"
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
	unused []int32 // places in failed

	// Events, by slot:
	ends    *calendar.Calendar[int32] // a port's attempt is over
	acks    *calendar.Calendar[int32] // a packet leaves a port's window
	resends *calendar.Calendar[int32] // a failure's back-off is over

	// Of the present slot:
	slot, tick   int64
	attempts     []Attempt
	resending    int     // the attempts that are resends, which come first
	periods      int32   // for which each is sent, or Uneven
	usualFlits   int32   // of a recent attempt
	places       []int32 // in failed, by attempt; a first attempt gets one when it is lost
	again, fresh []int32 // the ports of the resends, and of the first attempts

	arrived, lost []int32 // the attempts' indexes, by outcome
	lostResends   int     // these come first

	// Scratch lists:
	events     []int32
	dues       []int64
	deliveries []sim.Delivery

	Totals
}

// Totals is what senders have counted since tick 0.
type Totals struct {
	Resends, ResentFlits int64           // the attempts after a packet's first, and their flits
	LostPasses           int64           // the routers that lost attempts reached
	Losses               [][Causes]int64 // by column
}

// failure is a packet whose attempts so far were all lost.
type failure struct {
	packet   traffic.Packet
	started  int64 // tick
	attempts int32 // one under way included
	next     int32 // the port's next younger failure that may be resent, or none
}

// Uneven stands for the periods of attempts that may differ in length.
const Uneven = 0

// none is the place in Senders.failed that holds nothing.
const none = 0

// newSenders returns the senders of the ports from first to end−1.
func newSenders(from supply, settings Settings, timing Timing, first, end int) *Senders {
	const span = 1 << 12
	ackTicks, listed := int64(*settings.AckTicks), end-first+hot.Spare
	room := make([]int32, end) // what lies before first is never touched, and so takes no memory
	for port := first; port < end; port++ {
		room[port] = int32(settings.Window)
	}
	return &Senders{
		firstPort: first, supply: from, heads: from.Heads(), timing: timing, maxAttempts: int32(settings.MaxAttempts),
		ackTicks: ackTicks, ackPeriods: (ackTicks + timing.Period - 1) / timing.Period, backoff: settings.Backoff.waiting(),
		board: newBoard(first, end), room: room,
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
		*hot.At(room, port)++
		open.add(port)
	}
}

// endBackoffs lets the failures at some places be resent, and returns their ports in the same memory.
func (s *Senders) endBackoffs(places []int32) []int32 {
	failed, ready, resend := s.failed, s.ready, s.resend
	for n, place := range places {
		f := hot.At(failed, place)
		port := f.packet.Src
		link := hot.At(ready, port)
		for *link != none && hot.At(failed, *link).started < f.started {
			link = &hot.At(failed, *link).next
		}
		f.next, *link, places[n] = *link, place, port
		resend.add(port)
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
