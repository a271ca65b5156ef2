package sim

import (
	"dualnet/sim/calendar"
	"dualnet/topology/hot"
	"dualnet/traffic"
)

// Station is one goroutine's access to the terminals.
//
// A source is asleep or awake. Wake names it when it has a packet that may start. The engine then
// calls Ready and Take as it likes, until it puts the source to sleep again.
type Station struct {
	terminals  *Terminals
	filler     traffic.Filler
	heads      []traffic.Packet
	send, slot int64
	alarms     *calendar.Alarms // by slot
	woken      []int32
	slots      []int64  // scratch
	only       [1]int32 // a list of one source
	tally      tally
	uncounted  [32]Delivery
	arrivals   int // in uncounted
}

// Wake returns the sources that wake by tick now, in a slice that the next call reuses.
// Call it before Ready and Take in each tick simulated, unless NextWake is later; ticks may be skipped.
func (s *Station) Wake(now int64) []int32 {
	if s.terminals.feedback != nil {
		s.feedBack(now)
	}
	s.woken = s.alarms.Collect(s.slotOf(now), s.woken[:0])
	return s.woken
}

func (s *Station) slotOf(tick int64) int64 {
	if s.slot == 1 {
		return tick
	}
	return int64(uint64(tick) / uint64(s.slot))
}

// NextWake returns the earliest tick at which Wake has anything to do, or traffic.Never.
// An engine with no packets and no source awake skips to it.
func (s *Station) NextWake() int64 {
	next := s.alarms.Next()
	if next != traffic.Never {
		next *= s.slot
	}
	if f := s.terminals.feedback; f != nil {
		next = min(next, f.due())
	}
	return next
}

// Ready reports whether an awake source has a packet that may start at tick now.
func (s *Station) Ready(src int32, now int64) bool { return s.heads[src].Created <= s.Latest(now) }

// Peek returns the packet that Take would. It is valid until then, and must not be changed.
func (s *Station) Peek(src int32) *traffic.Packet { return &s.heads[src] }

// Heads returns what Peek does, for every source.
func (s *Station) Heads() []traffic.Packet { return s.heads }

// Latest returns the last tick of creation of a packet that may start at tick now.
func (s *Station) Latest(now int64) int64 { return now - s.send }

// Take removes and returns a ready source's oldest packet. The engine owes a Deliver or Drop for it.
func (s *Station) Take(src int32) (p traffic.Packet) {
	s.TakeInto(src, &p)
	return
}

// TakeInto is Take for hot loops: it writes the packet where the engine keeps it.
func (s *Station) TakeInto(src int32, p *traffic.Packet) {
	*p, s.only[0] = s.heads[src], src
	s.TakeAll(s.only[:])
}

// TakeAll is Take for many sources, whose packets the engine has already read. It may have reported them too.
func (s *Station) TakeAll(sources []int32) {
	s.tally.create(s.heads, sources, s.terminals)
	s.filler.Fill(s.heads, sources)
}

// Sleep puts an awake source to sleep until its next packet may start, and at least until the next tick.
func (s *Station) Sleep(src int32) {
	if created := s.heads[src].Created; created != traffic.Never {
		s.alarms.Add(s.wakeSlot(created), src)
	} else if asleep := s.terminals.asleep; asleep != nil {
		asleep[src] = true
	}
}

// SleepAll is Sleep for many sources. It may change the list.
func (s *Station) SleepAll(sources []int32) {
	if asleep := s.terminals.asleep; asleep != nil {
		sources = keepSupplied(sources, s.heads, asleep)
	}
	s.setAlarms(sources)
}

// setAlarms is SleepAll for sources that need not wait for a script.
func (s *Station) setAlarms(sources []int32) {
	s.slots = hot.Resized(s.slots, len(sources))
	slots, count := s.slots, 0
	for _, src := range sources {
		if created := s.heads[src].Created; created != traffic.Never {
			*hot.At(slots, count), *hot.At(sources, count) = s.wakeSlot(created), src
			count++
		}
	}
	s.alarms.AddEach(slots, sources[:count])
}

// wakeSlot returns the first slot in which a packet may start.
func (s *Station) wakeSlot(created int64) int64 { return s.slotOf(created + s.send + s.slot - 1) }

// Deliver reports an arrival, to any station. It may be reported early, as soon as it is
// certain, and must be reported before Wake is called for the tick of arrival.
// The receive overhead comes on top of d.Arrived.
func (s *Station) Deliver(d *Delivery) {
	kept := s.uncounted[s.arrivals:][:1]
	kept[0] = *d
	if t := s.terminals; t.receive != 0 || t.feedback != nil {
		t.hear(kept)
	}
	if s.arrivals++; s.arrivals == len(s.uncounted) {
		s.count()
	}
}

// count tallies the arrivals that Deliver has gathered, since many at once are quicker.
func (s *Station) count() {
	s.tally.deliver(s.uncounted[:s.arrivals])
	s.arrivals = 0
}

// DeliverAll is Deliver for many arrivals at once. It may change them.
func (s *Station) DeliverAll(deliveries []Delivery) {
	s.terminals.hear(deliveries)
	s.tally.deliver(deliveries)
}

// Escorts reports whether the engine may use convoys. It may not if anyone hears the whole record of each packet.
func (s *Station) Escorts() bool { return s.terminals.feedback == nil || !s.terminals.feedback.tells() }

// Escort is TakeAll and DeliverAll in one, and much quicker, for some sources whose packets go in a convoy at their first attempt.
func (s *Station) Escort(sources []int32, c Convoy) {
	if len(sources) == 0 {
		return
	}
	c.Arrived += s.terminals.receive
	s.tally.escort(s.heads, sources, &c)
	if f := s.terminals.feedback; f.watched() {
		heads := s.heads
		f.endings.AddAll(c.Arrived, listTags(f.roomFor(len(sources)), sources, func(src int32) uint32 { return hot.At(heads, uint32(src)).Tag }))
	}
	s.filler.Fill(s.heads, sources)
}

// EscortRetried is DeliverAll for the packets at some places, which go in a convoy.
func (s *Station) EscortRetried(packets []Retried, places []int32, c Convoy) {
	if len(places) == 0 {
		return
	}
	c.Arrived += s.terminals.receive
	s.tally.escortRetried(packets, places, &c)
	if f := s.terminals.feedback; f.watched() {
		f.endings.AddAll(c.Arrived, listTags(f.roomFor(len(places)), places, func(place int32) uint32 { return packets[place].Packet.Tag }))
	}
}

// Drop reports a packet, or one sink's copy of it, that will never arrive. The tick is when its
// source learns of that; it must be later than the last one given to Wake.
func (s *Station) Drop(p traffic.Packet, fate Fate, at int64, attempts int32) {
	s.tally.drop(&p, fate, at, attempts)
	if f := s.terminals.feedback; f != nil {
		f.add([]Delivery{{Packet: p, Arrived: at, Sink: p.Dst, Attempts: attempts}}, fate)
	}
}
