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
	const cached = 1 << 13 // queues, or channels
	return max(len(e.queues), len(e.channels)) >= cached || e.guide.Tabulated()
}

// fetcher is what the loops pass on.
type fetcher struct {
	sum      int64 // keeps the compiler from dropping the reads
	stops    []stop
	queues   []int32
	channels []int32
	pairs    []pair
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
	f.channels = f.channels[:0]
	for _, ev := range events {
		if ev.packet != nil {
			sum += int64(ev.packet.hops)
		} else if ev.kind == freed {
			sum += e.channels[ev.index].waiting + e.outputs.free[ev.index]
			if ev.index >= e.firstSource {
				f.channels = append(f.channels, ev.index-e.firstSource)
			}
		}
	}
	f.sum += sum
	e.fetchSources(f.channels)
	if e.bounded {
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

// fetchSources reads what some ports need to start their next packets.
func (e *engine) fetchSources(ports []int32) {
	if !e.cold() {
		return
	}
	sum := e.ports.Touch(ports) + e.packets.Touch(len(ports))
	for _, port := range ports {
		c := e.firstSource + port
		sum += e.channels[c].waiting + e.outputs.free[c] + int64(e.fabric.Links[c].Input)
	}
	e.fetcher.sum += sum
}

// fetchBounded reads the queues that flits and credits come to, and notes the packets that will look ahead.
func (e *engine) fetchBounded(events []event) {
	f, sum := &e.fetcher, int64(0)
	for _, ev := range events {
		switch ev.kind {
		case landing:
			f.queues = append(f.queues, max(0, ev.packet.span.queue))
		case credit:
			sum += e.queues[ev.index].credited
		}
	}
	f.channels = f.channels[:0]
	for _, at := range f.queues {
		f.channels = append(f.channels, e.queues[at].channel)
	}
	f.sum += sum + e.packets.Touch(len(f.queues)) + e.spans.Touch(len(f.queues))
	if e.fetchChannels(f.channels); e.voq {
		e.fetchRequests(f.channels)
	}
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
			e.guide.Expect(stops[i].node, stops[i].trip, false)
		}
		e.guide.Touch()
	}
	f := &e.fetcher
	f.channels = f.channels[:0]
	for i := range stops {
		f.channels = append(f.channels, e.guide.Likely(stops[i].node, stops[i].trip))
	}
	var sum int64
	if e.bounded {
		f.queues = f.queues[:0]
		for i, c := range f.channels {
			at := e.channels[c].firstQueue
			if e.voq && c < e.firstSource {
				at += stops[i].input
			}
			f.queues = append(f.queues, at)
		}
		for _, at := range f.queues {
			sum += e.queues[at].joined
		}
	} else if e.fetchChannels(f.channels); e.voq {
		f.pairs = f.pairs[:0]
		for i, c := range f.channels {
			if c < e.firstSource {
				f.pairs = append(f.pairs, pair{channel: c, input: stops[i].input})
			}
		}
		e.fetchPooled(f.pairs)
	}
	f.sum += sum
}

// fetchPooled reads the requests of some pairs, and the first two queues in their buckets.
func (e *engine) fetchPooled(pairs []pair) {
	s, sum := e.switches, int64(0)
	var words [fetchAhead]*uint64
	var buckets [fetchAhead]*int32
	for i, p := range pairs {
		r := &s.routers[e.channels[p.channel].node]
		words[i], buckets[i] = s.requestWord(r, p.input, p.channel-r.firstOutput), e.directory.bucket(p.channel, p.input)
		sum += int64(s.outputs[p.channel].requests + s.inputs[r.firstInput+p.input].requests)
	}
	for i, word := range words[:len(pairs)] {
		sum += int64(*word) + int64(*buckets[i])
	}
	for _, bucket := range buckets[:len(pairs)] {
		sum += int64(e.queues[e.queues[*bucket].next].length)
	}
	e.fetcher.sum += sum
}

// fetchChannels reads what a packet needs to ask for a channel.
func (e *engine) fetchChannels(channels []int32) {
	var sum int64
	for _, c := range channels {
		sum += e.channels[c].waiting + e.outputs.free[c] + int64(e.fabric.Links[c].Input)
	}
	e.fetcher.sum += sum
}

// fetchRequests reads what some channels' routers need to note a request.
func (e *engine) fetchRequests(channels []int32) {
	s, sum := e.switches, int64(0)
	for _, c := range channels {
		r := &s.routers[e.channels[c].node]
		sum += int64(s.sets[r.firstSet]) + int64(s.inputs[r.firstInput].requests+s.outputs[c].requests)
	}
	e.fetcher.sum += sum
}

// fetchSwitches reads what some routers need to match their ports.
func (e *engine) fetchSwitches(routers []int32) {
	if !e.cold() {
		return
	}
	s, sum := e.switches, int64(0)
	for _, router := range routers {
		sum += s.routers[router].alarm
	}
	for _, router := range routers {
		r := &s.routers[router]
		sum += int64(s.sets[r.firstSet]) + int64(s.inputs[r.firstInput].requests+s.outputs[r.firstOutput].requests)
		sum += s.inputSlots.free[r.firstInput] + e.outputs.free[r.firstOutput]
	}
	e.fetcher.sum += sum
}

// fetchMatched reads the queues of some pairs, their front packets, and what those need to leave.
func (e *engine) fetchMatched(pairs []pair) {
	var sum int64
	var fronts [fetchAhead]*packet
	for i, p := range pairs {
		fronts[i] = e.queues[p.queue].front
		sum += e.channels[p.channel].waiting + int64(e.fabric.Links[p.channel].Input)
	}
	for _, p := range fronts[:len(pairs)] {
		sum += int64(p.hops)
	}
	for _, p := range fronts[:len(pairs)] {
		if e.fabric.Links[p.link].Router == topology.ToSink {
			sum += p.parcel.Touch()
		}
	}
	if e.bounded {
		for _, p := range fronts[:len(pairs)] {
			sum += int64(p.span.here)
		}
		for _, p := range fronts[:len(pairs)] {
			sum += e.queues[max(0, p.span.nextQueue)].credited
		}
	}
	e.fetcher.sum += sum
}
