package sim

import (
	"math"
	"sync/atomic"

	"dualnet/sim/calendar"
	"dualnet/topology/hot"
	"dualnet/traffic"
)

// Terminals is the sources and sinks of one run. An engine reaches them through stations.
type Terminals struct {
	workload    traffic.Workload
	multicaster traffic.Multicaster // nil if the workload is none
	feedback    *feedback           // nil unless the workload is a script or listens
	heads       []traffic.Packet    // each source's next packet
	asleep      []bool              // the source waits for a script to give it a packet
	send        int64
	receive     int64
	slot        int64 // ticks
	grid        *grid
	stations    []*Station
	sinks       uint32
	unsound     atomic.Pointer[traffic.Packet] // the first that no engine could carry; its source sends no more
}

// Record is one line of the packet log.
type Record struct {
	Delivery // of a dropped packet: Arrived is when it was dropped, and Started and Hops are 0
	Fate     Fate
}

// NewTerminals returns terminals for a workload, with every source asleep. If log is not nil, it
// hears of every packet, in the same order on every engine. Run makes its own terminals; this is
// for driving an engine directly.
func NewTerminals(workload traffic.Workload, sources int, flow Flow, log func(Record)) *Terminals {
	t := &Terminals{
		workload: workload, heads: make([]traffic.Packet, sources),
		send: int64(flow.SendTicks), receive: int64(flow.ReceiveTicks), slot: 1, grid: wholeRun(), sinks: math.MaxInt32,
	}
	t.multicaster, _ = workload.(traffic.Multicaster)
	if t.feedback = newFeedback(workload, log); t.feedback != nil {
		t.asleep = make([]bool, sources)
	}
	return t
}

// Sources returns the number of sources in use, which are the network's first.
func (t *Terminals) Sources() int { return len(t.heads) }

// Sinks returns the sinks of a packet whose Dst is traffic.Several, as traffic.Multicaster does.
func (t *Terminals) Sinks(p traffic.Packet) []int32 { return t.multicaster.Sinks(p) }

// Divisible reports whether Split may make more than one station.
func (t *Terminals) Divisible() bool { return t.feedback == nil }

// Station returns the one station of an engine that uses one goroutine.
// An engine calls either this or Split, once.
func (t *Terminals) Station() *Station {
	return t.Split(1, func(int32) int { return 0 })[0]
}

// WakeEvery is for an engine that starts packets only at multiples of so many ticks, before it makes
// its stations. Sources then wake only at those.
func (t *Terminals) WakeEvery(ticks int64) { t.slot = ticks }

// Split returns n stations that goroutines can use at once. Source s belongs to station owner(s).
func (t *Terminals) Split(n int, owner func(src int32) int) []*Station {
	links := make([]int32, len(t.heads))
	filler, ok := t.workload.(traffic.Filler)
	if !ok {
		filler = copier{t}
	}
	for range n {
		t.stations = append(t.stations, &Station{
			terminals: t, heads: t.heads, send: t.send, slot: t.slot, filler: filler,
			alarms: calendar.NewAlarms(links, t.chainSpan()), tally: t.newTally(),
		})
	}
	for src := range int32(len(t.heads)) {
		station := t.stations[owner(src)]
		t.heads[src].Src, station.only[0] = src, src
		filler.Fill(t.heads, station.only[:])
		station.Sleep(src)
	}
	return t.stations
}

// chainSpan returns the slots ahead for which sleeping sources are chained. Where they are many, or
// many wake in a slot, lists are quicker.
func (t *Terminals) chainSpan() int {
	const mostChained = 1 << 14
	if int64(len(t.heads))*t.slot > mostChained {
		return 0
	}
	return min(max(1<<10, 32*len(t.heads)), 1<<16) // many sources that share little capacity sleep for long
}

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
// Call it before Ready and Take in each tick simulated; ticks may be skipped.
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
	return tick / s.slot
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

// copier makes a Filler of any workload. Engines trust a packet, so it checks each.
type copier struct{ *Terminals }

func (c copier) Fill(heads []traffic.Packet, sources []int32) {
	for _, src := range sources {
		p := c.workload.Next(src)
		if p.Src = src; p.Created != traffic.Never && !c.sound(&p) {
			c.unsound.CompareAndSwap(nil, new(p))
			p.Created = traffic.Never
		}
		heads[src] = p
	}
}

func (t *Terminals) sound(p *traffic.Packet) bool {
	return p.Created >= 0 && p.Flits > 0 && (uint32(p.Dst) < t.sinks || p.Dst == traffic.Several && t.multicaster != nil)
}

// Sleep puts an awake source to sleep until its next packet may start, and at least until the next tick.
func (s *Station) Sleep(src int32) {
	if slot, ok := s.wakeSlot(src); ok {
		s.alarms.Add(slot, src)
	}
}

// SleepAll is Sleep for many sources. It may change the list.
func (s *Station) SleepAll(sources []int32) {
	s.slots = hot.Resized(s.slots, len(sources))
	count := 0
	for _, src := range sources {
		if slot, ok := s.wakeSlot(src); ok {
			s.slots[count], sources[count] = slot, src
			count++
		}
	}
	s.alarms.AddEach(s.slots, sources[:count])
}

// wakeSlot returns the slot in which a source that falls asleep wakes, unless it has no next packet.
func (s *Station) wakeSlot(src int32) (_ int64, ok bool) {
	created := s.heads[src].Created
	if created == traffic.Never {
		if asleep := s.terminals.asleep; asleep != nil {
			asleep[src] = true
		}
		return 0, false
	}
	return s.slotOf(created + s.send + s.slot - 1), true
}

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

// hear adds the receive overhead to some arrivals, and notes them for the workload and the log.
func (t *Terminals) hear(deliveries []Delivery) {
	for i := 0; t.receive != 0 && i < len(deliveries); i++ {
		deliveries[i].Arrived += t.receive
	}
	if t.feedback != nil {
		t.feedback.add(deliveries, Delivered)
	}
}

// Escort is TakeAll and DeliverAll in one, and much quicker, for some sources whose packets go in a convoy.
func (s *Station) Escort(sources []int32, c Convoy) {
	if len(sources) == 0 {
		return
	}
	c.Arrived += s.terminals.receive
	s.tally.escort(s.heads, sources, &c)
	if f := s.terminals.feedback; f != nil {
		f.addConvoy(s.heads, sources, &c)
	}
	s.filler.Fill(s.heads, sources)
}

// Drop reports a packet, or one sink's copy of it, that will never arrive. The tick is when its
// source learns of that; it must be later than the last one given to Wake.
func (s *Station) Drop(p traffic.Packet, fate Fate, at int64, attempts int32) {
	s.tally.drop(&p, fate, at, attempts)
	if f := s.terminals.feedback; f != nil {
		f.add([]Delivery{{Packet: p, Arrived: at, Sink: p.Dst, Attempts: attempts}}, fate)
	}
}

func (t *Terminals) newTally() tally { return newTally(t.grid, len(t.heads)) }

func (t *Terminals) copies(p *traffic.Packet) int64 {
	if p.Dst != traffic.Several {
		return 1
	}
	return int64(t.multicaster.Copies(*p))
}
