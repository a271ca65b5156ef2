package queued

import (
	"dualnet/sim/internal/fabric"
	"dualnet/topology"
)

// In a network too large for the processor's cache, handling events one by one would wait for each
// miss in turn. These loops only read what a batch of events will need. Each follows one more
// pointer than the one before, and is so short that its misses overlap.

const fetchAhead = 64 // events, or routers

func (e *engine) cold() bool {
	const cached = 1 << 13 // queues
	return len(e.queues) > cached || e.guide.Tabulated()
}

// fetcher is what the loops pass on.
type fetcher struct {
	sum      int64 // keeps the compiler from dropping the reads
	stops    []stop
	queues   []int32
	channels []int32
	routers  []int32
}

// stop is a packet that is about to be routed.
type stop struct {
	trip        fabric.Trip
	node, input int32
}

func (e *engine) fetch(events []event) {
	if !e.cold() {
		return
	}
	f := &e.fetcher
	f.stops, f.queues = f.stops[:0], f.queues[:0]
	var sum int64
	for _, ev := range events {
		if ev.packet != nil {
			sum += int64(ev.packet.hops)
		} else if ev.kind == freed {
			sum += e.channels[ev.index].waiting + e.outputs.free[ev.index]
		}
	}
	f.sum += sum
	if e.rooms != nil {
		e.fetchBounded(events)
	} else if e.multicast == nil {
		for _, ev := range events {
			if ev.kind == arrival {
				f.stops = append(f.stops, stop{trip: ev.packet.trip, node: ev.index, input: ev.packet.input})
			}
		}
	}
	e.fetchRoutes(f.stops)
}

// fetchBounded reads the queues that flits and credits come to, and notes the packets that will look ahead.
func (e *engine) fetchBounded(events []event) {
	f, sum := &e.fetcher, int64(0)
	for _, ev := range events {
		switch ev.kind {
		case landing:
			f.queues = append(f.queues, max(0, ev.packet.span.queue))
			sum += int64(e.fabric.Links[ev.packet.link].Input)
		case credit:
			sum += e.rooms[ev.index].credited
		}
	}
	f.channels = f.channels[:0]
	for _, at := range f.queues {
		f.channels = append(f.channels, e.queues[at].channel)
	}
	f.sum += sum
	e.fetchChannels(f.channels)
	for _, ev := range events {
		if ev.kind == landing {
			if link := &e.fabric.Links[ev.packet.link]; link.Router >= 0 {
				f.stops = append(f.stops, stop{trip: ev.packet.trip, node: link.Router, input: link.Input})
			}
		}
	}
}

// fetchRoutes reads the tables that route some packets, and the queues that they are likely to join.
func (e *engine) fetchRoutes(stops []stop) {
	if e.guide.Tabulated() {
		for i := range stops {
			e.guide.Expect(stops[i].node, stops[i].trip)
		}
		e.guide.Touch()
	}
	f := &e.fetcher
	f.channels = f.channels[:0]
	for i := range stops {
		f.channels = append(f.channels, e.guide.Likely(stops[i].node, stops[i].trip))
	}
	if e.rooms == nil {
		e.fetchChannels(f.channels)
	}
	if !e.voq && e.rooms == nil {
		return
	}
	var sum int64
	for i, c := range f.channels {
		at := e.channels[c].firstQueue
		if e.voq && c < e.firstSource {
			at += stops[i].input
		}
		if sum += e.queues[at].touch(); e.rooms != nil {
			sum += e.rooms[at].joined
		}
	}
	if e.voq && e.rooms == nil {
		for i, c := range f.channels {
			if router := stops[i].node; c < e.firstSource {
				r, output := &e.switches.routers[router], c-e.fabric.FirstChannel[router]
				sum += int64(r.requestsOf(output)[stops[i].input>>6]) + int64(r.outputs.ports[output].requests)
			}
		}
	}
	f.sum += sum
}

// touch reads both ends of a queue's record, which may lie in two cache lines.
func (q *queue) touch() int64 {
	length := int64(q.length)
	if q.front == nil {
		length++
	}
	return length
}

// fetchChannels reads what a packet needs to ask for a channel.
func (e *engine) fetchChannels(channels []int32) {
	var sum int64
	for _, c := range channels {
		sum += e.channels[c].waiting + e.outputs.free[c] + int64(e.fabric.Links[c].Input)
	}
	e.fetcher.sum += sum
	if e.voq {
		f := &e.fetcher
		f.routers = f.routers[:0]
		for _, c := range channels {
			f.routers = append(f.routers, min(e.fabric.Channels[c].Node, e.fabric.Routers-1))
		}
		e.fetchSwitches(f.routers)
	}
}

// fetchSwitches reads the state of some routers' iSLIP.
func (e *engine) fetchSwitches(routers []int32) {
	if !e.cold() {
		return
	}
	s, sum := e.switches, int64(0)
	for _, router := range routers {
		r := &s.routers[router]
		sum += int64(r.iterations+len(r.outputs.ports)) + r.alarm
		sum += s.inputs.free[e.fabric.FirstInput[router]] + e.outputs.free[e.fabric.FirstChannel[router]]
	}
	for _, router := range routers {
		r := &s.routers[router]
		sum += int64(r.inputs.ports[0].pointer+r.outputs.ports[0].pointer) + int64(r.requests[0])
	}
	e.fetcher.sum += sum
}

// fetchMatched reads the queues that a batch of routers has matched, and their front packets.
func (e *engine) fetchMatched() {
	if !e.cold() {
		return
	}
	s, f, sum, first := e.switches, &e.fetcher, int64(0), 0
	f.queues = f.queues[:0]
	for _, r := range s.matched {
		firstOutput := e.fabric.FirstChannel[r.router]
		for _, m := range s.matches[first:r.end] {
			f.queues = append(f.queues, e.channels[firstOutput+m.output].firstQueue+m.input)
		}
		first = r.end
	}
	for _, at := range f.queues {
		sum += e.queues[at].touch()
	}
	for _, at := range f.queues {
		sum += int64(e.queues[at].front.hops)
	}
	for _, at := range f.queues {
		if p := e.queues[at].front; e.fabric.Links[p.link].Router == topology.ToSink {
			sum += int64(p.parcel.Hops) + p.parcel.Packet.Created
		}
	}
	if e.rooms != nil {
		for _, at := range f.queues {
			sum += int64(e.queues[at].front.span.here)
		}
		for _, at := range f.queues {
			sum += e.rooms[max(0, e.queues[at].front.span.nextQueue)].credited
		}
	}
	f.sum += sum
}
