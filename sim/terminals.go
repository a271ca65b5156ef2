package sim

import (
	"math"
	"sync/atomic"

	"dualnet/sim/calendar"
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
	scratch     *Scratch
	stations    []*Station
	sinks       uint32
	unsound     atomic.Pointer[traffic.Packet] // the first that no engine could carry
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
		workload: workload, heads: make([]traffic.Packet, sources), scratch: &Scratch{},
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
func (t *Terminals) Sinks(p traffic.Packet) []int32 {
	sinks := t.multicaster.Sinks(p)
	for _, p.Dst = range sinks {
		if uint32(p.Dst) >= t.sinks {
			t.unsound.CompareAndSwap(nil, new(p))
			return []int32{0} // which serves until the run fails
		}
	}
	return sinks
}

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
	links := make([]uint16, len(t.heads))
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
	return min(max(1<<10, 32*len(t.heads)), 1<<17) // many sources that share little capacity sleep for long
}

func (t *Terminals) newTally() tally { return newTally(t.grid, len(t.heads), t.scratch) }

func (t *Terminals) copies(p *traffic.Packet) int64 {
	if p.Dst != traffic.Several {
		return 1
	}
	return int64(t.multicaster.Copies(*p))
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

// hear adds the receive overhead to some arrivals, and notes them for the workload and the log.
func (t *Terminals) hear(deliveries []Delivery) {
	for i := 0; t.receive != 0 && i < len(deliveries); i++ {
		deliveries[i].Arrived += t.receive
	}
	if t.feedback != nil {
		t.feedback.add(deliveries, Delivered)
	}
}
