package queued

import (
	"dualnet/sim/internal/fabric"
	"dualnet/topology"
	"dualnet/topology/hot"
)

// In a network too large for the processor's cache, handling events one by one would wait for each
// miss in turn. These loops only read what a batch of events will need. Each follows one more
// pointer than the one before, and is so short that its misses overlap.

const fetchAhead = 64 // events, or routers

func batchAt[T any](all []T, first int) []T { return all[first:min(first+fetchAhead, len(all))] }

// cached is so many queues, or channels, that they leave the cache.
const cached = 1 << 15

func (e *engine) cold() bool { return e.fetcher.always || len(e.queues) >= cached }

// fetcher is what the loops pass on.
type fetcher struct {
	always   bool  // the network is cold however few queues are in use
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
	f := &e.fetcher
	f.stops, f.queues = f.stops[:0], f.queues[:0]
	var sum int64
	f.channels = f.channels[:0]
	for _, ev := range events {
		if ev.packet != nil {
			sum += int64(ev.packet.hops)
		} else if ev.kind == freed {
			sum += e.touchChannel(ev.index)
			if ev.index >= e.firstSource {
				f.channels = append(f.channels, ev.index-e.firstSource)
			}
		}
	}
	f.sum += sum
	e.fetchSources(f.channels)
	switch {
	case e.bounded:
		e.fetchBounded(events)
	case e.multicast != nil:
		e.fetchCopies(events)
	default:
		for _, ev := range events {
			if ev.kind == arrival {
				f.stops = append(f.stops, stop{trip: ev.packet.trip, node: ev.index, input: ev.packet.input})
			}
		}
	}
	e.fetchRoutes(f.stops)
}

// fetchCopies reads the members of the multicasts that arrive, and notes the first few of each.
func (e *engine) fetchCopies(events []event) {
	const few = 4
	f, sum := &e.fetcher, 0
	for _, ev := range events {
		if ev.kind == arrival && ev.packet.cargo != nil {
			sum += len(ev.packet.cargo.members)
		}
	}
	for _, ev := range events {
		if p := ev.packet; ev.kind == arrival && p.cargo != nil {
			for _, m := range p.cargo.members[:min(few, len(p.cargo.members))] {
				f.stops = append(f.stops, stop{trip: fabric.Trip{Src: p.trip.Src, Dst: m.sink, State: m.state}, node: ev.index})
			}
		}
	}
	f.sum += int64(sum)
}

// fetchMembers reads the tables that route a multicast's members at a node.
func (e *engine) fetchMembers(members []member, node int32) {
	if e.guide.Tabulated() {
		for _, m := range members {
			e.guide.Expect(node, fabric.Trip{Dst: m.sink, State: m.state}, false)
		}
		e.guide.Touch()
	}
}

// fetchSources reads what some ports need to start their next packets, and notes those that will look ahead.
func (e *engine) fetchSources(ports []int32) {
	f, sum := &e.fetcher, e.ports.Touch(ports)+e.packets.Touch(len(ports))
	for _, port := range ports {
		c := e.firstSource + port
		if sum += e.touchChannel(c) + int64(e.fabric.Links[e.fabric.FirstLink(c)].Input); e.bounded {
			sum += e.queues[e.channels[c].firstQueue].joined
		}
	}
	f.sum += sum
	if !e.bounded {
		return
	}
	for _, port := range ports {
		if trip, ok := e.ports.Upcoming(port, e.now); ok {
			if steps := e.guide.Steps(e.fabric.Routers+port, trip); len(steps) > 0 {
				trip.State = steps[0].State
				e.expect(trip, steps[0].Link)
			}
		}
	}
}

// expect notes a packet that will look ahead over a link.
func (e *engine) expect(trip fabric.Trip, over int32) {
	if link := &e.fabric.Links[over]; link.Router >= 0 {
		e.fetcher.stops = append(e.fetcher.stops, stop{trip: trip, node: link.Router, input: link.Input})
	}
}

// fetchWoken reads what some ports need that have just woken.
func (e *engine) fetchWoken(ports []int32) {
	e.fetcher.stops = e.fetcher.stops[:0]
	e.fetchSources(ports)
	e.fetchRoutes(e.fetcher.stops)
}

// fetchBounded reads the queues that some events offer, and notes the front packets that will look ahead.
func (e *engine) fetchBounded(events []event) {
	f, sum := &e.fetcher, int64(0)
	for _, ev := range events {
		if ev.kind == landing || ev.kind == credit || ev.kind == retry {
			sum += e.queues[ev.index].credited
		}
	}
	for _, ev := range events {
		switch ev.kind {
		case landing, retry:
			f.queues = append(f.queues, ev.index)
		case credit:
			if last := e.queues[ev.index].blocked; last != nil {
				f.queues = append(f.queues, last.behind.from)
			}
		case freed:
			for ch, i := &e.channels[ev.index], int32(0); i < min(ch.queues, fewQueues); i++ {
				f.queues = append(f.queues, ch.firstQueue+i)
			}
		default:
		}
	}
	f.channels = f.channels[:0]
	for _, at := range f.queues {
		f.channels = append(f.channels, e.queues[at].channel)
	}
	f.sum += sum + e.packets.Touch(len(f.queues))
	if e.fetchChannels(f.channels); e.classes > 1 && !e.voq {
		e.fetchRivals(f.channels)
	}
	if e.fetchFronts(f.queues); e.voq {
		e.fetchRequests(f.queues)
		f.sum += e.departures.Touch(len(f.queues)) // they wait for the match
	}
	for _, at := range f.queues {
		if q := &e.queues[at]; q.front != nil && q.leaving == nil {
			e.expect(fabric.Trip{Src: q.front.trip.Src, Dst: q.front.trip.Dst, State: q.front.state}, q.front.link)
		}
	}
}

// fewQueues is the most that are read of one channel.
const fewQueues = 4

// fetchRivals reads the first and the last queue of some channels, which take turns.
func (e *engine) fetchRivals(channels []int32) {
	var sum int64
	for _, c := range channels {
		ch := &e.channels[c]
		sum += e.queues[ch.firstQueue].joined + e.queues[ch.firstQueue+ch.queues-1].joined
	}
	e.fetcher.sum += sum
}

// fetchFronts reads the front packets of some queues, and the queues that they are leaving for.
func (e *engine) fetchFronts(queues []int32) {
	var sum int64
	for _, at := range queues {
		if q := &e.queues[at]; q.leaving != nil {
			sum += int64(q.front.hops) + e.queues[q.leaving.to].credited
		} else if q.front != nil {
			sum += int64(q.front.hops)
		}
	}
	e.fetcher.sum += sum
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
	f.pairs, f.channels = e.likelyPairs(stops, f.pairs[:0]), f.channels[:0]
	for _, p := range f.pairs {
		f.channels = append(f.channels, p.channel)
	}
	if !e.bounded {
		e.fetchChannels(f.channels)
	}
	if e.directory != nil {
		e.fetchSpares(len(f.pairs))
		if e.fetchPooled(f.pairs); !e.bounded {
			e.fetchPairs(f.pairs)
		}
	} else if e.bounded {
		e.fetchBacks(f.pairs)
	}
}

// likelyPairs appends the routers' channels that some packets will look at, each with the number of its queue there.
func (e *engine) likelyPairs(stops []stop, pairs []pair) []pair {
	// A narrow router's channels lie so close that it is not worth routing a packet twice, unless its queue is needed too.
	const narrow = 6
	voq, packed := int32(hot.One(e.voq)), !e.bounded && !e.voq && e.firstSource <= narrow*e.fabric.Routers
	for i := range stops {
		switch s := &stops[i]; {
		case s.node >= e.fabric.Routers:
		case packed:
			pairs = append(pairs, pair{channel: e.guide.Nearby(s.node, s.trip)})
		default:
			for _, step := range e.guide.Likely(s.node, s.trip) {
				pairs = append(pairs, pair{channel: step.Channel, input: s.input*voq + e.classOf(&step)*(1-voq)})
			}
		}
	}
	return pairs
}

// fetchBacks reads the queues of some pairs, and the packets at their backs.
func (e *engine) fetchBacks(pairs []pair) {
	f, sum := &e.fetcher, int64(0)
	f.queues = f.queues[:0]
	for _, p := range pairs {
		ch := &e.channels[p.channel]
		f.queues = append(f.queues, ch.firstQueue+min(p.input, ch.queues-1))
	}
	for _, at := range f.queues {
		sum += e.queues[at].joined
	}
	for _, at := range f.queues {
		if q := &e.queues[at]; q.front != nil {
			sum += int64(q.back.hops)
		}
	}
	f.sum += sum
}

// fetchPooled reads the first two entries in the buckets of some pairs.
func (e *engine) fetchPooled(pairs []pair) {
	d, sum := e.directory, int32(0)
	for i, p := range pairs {
		pairs[i].queue = *d.bucket(p.channel, p.input)
	}
	for _, p := range pairs {
		sum += d.entries[d.entries[p.queue].next].next
	}
	e.fetcher.sum += int64(sum)
}

// fetchSpares reads the places that the next n new pooled queues will take.
func (e *engine) fetchSpares(n int) {
	d, sum := e.directory, int32(0)
	for _, at := range d.spare[max(0, len(d.spare)-n):] {
		sum += d.entries[at].next + e.queues[at].channel
	}
	e.fetcher.sum += int64(sum)
}

// fetchPairs reads the requests of some pairs.
func (e *engine) fetchPairs(pairs []pair) {
	s, sum := e.switches, int64(0)
	for _, p := range pairs {
		r := &s.routers[e.channels[p.channel].node]
		sum += int64(*s.requestWord(r, p.input, p.channel-r.firstOutput)) + int64(s.outputs[p.channel].requests+s.inputs[r.firstInput+p.input].requests)
		sum += int64(s.sets[r.firstSet]) + s.inputSlots.free[int64(r.firstInput+p.input)*e.outputs.period]
	}
	e.fetcher.sum += sum
}

// touchChannel reads both ends of a channel's state, and when it is free.
func (e *engine) touchChannel(c int32) int64 {
	ch := &e.channels[c]
	return ch.waiting + int64(ch.turn) + e.outputs.free[int64(c)*e.outputs.period]
}

// fetchChannels reads what a packet needs to ask for a channel.
func (e *engine) fetchChannels(channels []int32) {
	var sum int64
	for _, c := range channels {
		sum += e.touchChannel(c) + int64(e.fabric.Links[e.fabric.FirstLink(c)].Input)
	}
	e.fetcher.sum += sum
}

// fetchRequests reads what the routers need to note some queues' requests.
func (e *engine) fetchRequests(queues []int32) {
	f := &e.fetcher
	f.pairs = f.pairs[:0]
	for _, at := range queues {
		if q := &e.queues[at]; q.front != nil && q.channel < e.firstSource {
			f.pairs = append(f.pairs, pair{channel: q.channel, input: q.front.input})
		}
	}
	e.fetchPairs(f.pairs)
}

// fetchSwitches reads what some routers need to match their ports.
func (e *engine) fetchSwitches(routers []int32) {
	const narrow = 8
	s, sum := e.switches, int64(0)
	for _, router := range routers {
		sum += s.routers[router].alarm
	}
	for _, router := range routers {
		r := &s.routers[router]
		if sum += int64(s.sets[r.firstSet]); r.outputs <= narrow { // or else its first ports are far from those that it needs
			sum += int64(s.inputs[r.firstInput].requests + s.outputs[r.firstOutput].requests)
			sum += s.inputSlots.free[int64(r.firstInput)*e.outputs.period] + e.outputs.free[int64(r.firstOutput)*e.outputs.period]
		}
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
		for _, p := range pairs {
			sum += e.queues[e.queues[p.queue].leaving.to].credited
		}
	}
	e.fetcher.sum += sum
}
