package buffered

import (
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"dualnet/sim"
	"dualnet/sim/internal/fabric"
	"dualnet/topology/memory"
	"dualnet/topology/random"
)

type engine struct {
	*layout
	grain
	workers []*worker
	tiles   []*tile
	schedule
	span int64 // ticks on a wheel
	now  int64 // the first tick not yet simulated
}

// worker is one goroutine's share of a run.
type worker struct {
	// Its tiles, by their turn in a round. Those with sources need its station, but a worker
	// that is ahead may step any of the others.
	bound, loose [2][]*tile
	others       []*worker
	station      *sim.Station
	ports        *fabric.Ports // nil if every packet goes from one port in one lane
	// wheel holds the events that this worker has posted, at tick << tileBits | tile. The worker
	// that steps the tile empties a slot, in a window in which no other can post to it.
	wheel   table[int, slot]
	ahead   []*slot // the wheel twice over, so that a post needs no wrapping
	spares  fabric.Pool[packet]
	woken   int64    // the first tick for which the station has not been asked who wakes
	due     int64    // no event on its wheel lies beyond this tick
	alarm   int64    // the first far timer or detour of the tiles that it has stepped in this round
	taken   []int32  // the ports that take packets in a tick
	marked  []uint32 // for marks
	fetched int32    // keeps prefetching from being optimised away
	shared  scratch

	untaken atomic.Int32 // of its loose tiles in this turn, if positive
}

// scratch is lists that hold nothing between steps, so that a worker's tiles can share their memory.
type scratch struct {
	asking                  list // heads that ask for a VC in this tick
	bidders, winners, heads list
	late                    table[int, uint32] // places of rivals that found a seat taken
	bestBids                []int32            // by output VC of the tile
}

func newEngine(m *model, env sim.Env, g grain) *engine {
	if !env.Terminals.Divisible() { // each tick's arrivals may make the next one's packets
		g.staged, g.goroutines = false, 1
	}
	network := m.network
	if g.cold && !env.CountChannels {
		network = pad(network)
	}
	e := &engine{layout: newLayout(m, fabric.New(network), g), grain: g}
	e.schedule = e.bestSchedule(env.Terminals.Divisible(), g.quiet)
	if env.CountChannels {
		e.sent = make([]int64, len(e.fabric.Channels))
	}
	// Timers that do not fit on the wheel go on a slower calendar.
	const longestTimer = 32
	timers := min(longestTimer, int64(m.Tail(float64(m.profile.LongestPacket)))+e.Period)
	e.span = 1 << bits.Len64(uint64(max(e.reach+e.pass, e.window+e.wakeLead-e.leads[0], e.allocation+1, timers+1)-1))

	workers := max(1, min(env.Workers, g.goroutines, len(e.tileStages)))
	owners := e.deal(workers)
	for _, station := range env.Terminals.Split(workers, func(src int32) int { return owners[e.tileOf[e.fabric.Routers+src*e.Parts]] }) {
		e.workers = append(e.workers, newWorker(e, station))
	}
	depot := new(fabric.Depot[packet])
	for i, w := range e.workers {
		w.others, w.spares.Depot = slices.Concat(e.workers[i+1:], e.workers[:i]), depot
	}
	seed := random.New(env.Seed, "routers")
	for id, owner := range owners {
		t := newTile(e, e.workers[owner], id, seed)
		turn := &t.bound[e.turnOf(id)]
		if workers > 1 && t.own.ins.end <= e.firstSource {
			turn = &t.loose[e.turnOf(id)]
		}
		e.tiles, *turn = append(e.tiles, t), append(*turn, t)
	}
	return e
}

func newWorker(e *engine, station *sim.Station) *worker {
	var room, outs int
	for tile := range e.tileStages {
		own := e.share(tile)
		room, outs = max(room, own.ins.size()+1), max(outs, own.outs.size())
	}
	w := &worker{
		station: station, wheel: make([]slot, e.span<<e.tileBits),
		shared: scratch{
			asking: make(list, 0, room), bidders: make(list, 0, room), winners: make(list, 0, room), heads: make(list, 0, room),
			late: make([]uint32, 0, room), bestBids: memory.Allocate[int32](outs),
		},
	}
	if e.parcelled() {
		w.ports = fabric.NewPorts(e.fabric, e.Timing, station)
	}
	w.ahead = make([]*slot, 2*len(w.wheel))
	for i := range w.ahead {
		w.ahead[i] = &w.wheel[i%len(w.wheel)]
	}
	return w
}

// Advance implements [sim.Engine].
func (e *engine) Advance(until int64) error {
	meeting := newBarrier(len(e.workers))
	work := func(w *worker) {
		for round := e.now - e.maxLead; round < until; {
			w.alarm = never
			e.runSources(w, round, until)
			e.runTiles(w, 0, round, until)
			if len(e.leads) > 1 {
				meeting.earliest(never)
				e.runTiles(w, 1, round, until)
			}
			round = meeting.earliest(e.nextRound(w, round+e.window))
		}
	}
	var others sync.WaitGroup
	for _, w := range e.workers[1:] {
		others.Go(func() { work(w) })
	}
	work(e.workers[0])
	others.Wait()
	e.now = max(e.now, until)
	return nil
}

// visit returns the window that begins at a tick, or the part of it that this Advance is to simulate.
func (e *engine) visit(begin, until int64) (from, end int64) {
	return max(begin, e.now), min(begin+e.window, until)
}

func (e *engine) runSources(w *worker, round, until int64) {
	from, end := e.visit(round+e.wakeLead, until)
	for now := from; now < end; {
		last := now
		if e.quiet && w.ports == nil { // few ticks have a source to wake, so one call serves them all
			last = end - 1
		}
		e.wakeSources(w, now, last)
		now = max(last+1, w.station.NextWake())
	}
	w.woken = end
}

func (e *engine) runTiles(w *worker, turn int, round, until int64) {
	if loose := len(w.loose[turn]); loose > 0 {
		w.untaken.Store(int32(loose))
	}
	for _, t := range w.bound[turn] {
		e.runTile(t, round, until)
	}
	slices.Reverse(w.bound[turn]) // so that the next round begins with what is still in the cache
	e.runLoose(w, w, turn, round, until)
	for _, other := range w.others { // cores seldom keep the same pace
		e.runLoose(w, other, turn, round, until)
	}
}

// runLoose has a worker step those of an owner's loose tiles that no other has taken.
func (e *engine) runLoose(w, owner *worker, turn int, round, until int64) {
	for owner.untaken.Load() > 0 {
		i := owner.untaken.Add(-1)
		if i < 0 {
			return
		}
		t := owner.loose[turn][i]
		t.worker, t.scratch = w, w.shared
		e.runTile(t, round, until)
	}
}

func (e *engine) runTile(t *tile, round, until int64) {
	from, end := e.visit(round+t.lead, until)
	if t.dense && from < end {
		t.prefetchTile()
	}
	t.run(from, end)
	t.alarm = min(t.alarm, t.farAt, t.detourAt)
}

// wakeSources has the sources that wake in some ticks of the window start their packets then.
func (e *engine) wakeSources(w *worker, first, last int64) {
	tileOf, now := e.tileOf[e.fabric.Routers:], first
	if w.ports != nil {
		for _, port := range w.ports.Wake(now) {
			e.tiles[tileOf[port]].rouse(port, now)
		}
		return
	}
	early := w.taken[:0] // in a quiet window, to take all their packets now is quicker than one by one
	woken := w.station.Wake(last)
	if e.cold {
		w.fetched += touch(e.ins[e.firstSource:], woken)
	}
	for _, port := range woken {
		if last > first {
			now = max(first, w.station.Peek(port).Created+e.send)
		}
		if source := e.firstSource + inID(port); e.ins.at(source).freeAt <= now {
			s := w.wheel.at((int(now)<<(e.tileBits&63) | int(tileOf[port])) & (len(w.wheel) - 1))
			s.timers[call], w.due = append(s.timers[call], source), max(w.due, now)
			if last > first {
				early = append(early, port)
			}
		} else {
			e.tiles[tileOf[port]].rouse(port, now)
		}
	}
	if w.taken = early; len(early) > 0 {
		w.load(e.layout, early)
		if e.sparse {
			e.tiles[0].prefetchEntrances(early)
		}
	}
}

// nextRound returns the first round, from a tick on, in which the worker may have made work.
func (e *engine) nextRound(w *worker, from int64) int64 {
	if w.due >= from {
		return from
	}
	return max(min(w.station.NextWake(), w.alarm)-e.maxLead, from)
}

// InFlight implements [sim.Engine].
func (e *engine) InFlight() (packets int64) {
	if ports := e.workers[0].ports; ports != nil {
		return ports.InFlight(func(note func(*fabric.Parcel)) {
			for p := range e.packets {
				note(p.parcel)
			}
		})
	}
	for range e.packets {
		packets++
	}
	return packets
}

// packets yields every packet in a buffer or on a link. Its loop must not end early.
func (e *engine) packets(yield func(*packet) bool) {
	for id := range e.ins {
		last := e.ins[id].last
		for p := last; p != nil; {
			yield(p)
			if p = p.next; p == last {
				break
			}
		}
	}
	for s := range e.slots {
		for _, h := range s.heads {
			yield(h.packet)
		}
	}
}

// slots yields every slot of every wheel.
func (e *engine) slots(yield func(*slot) bool) {
	for _, w := range e.workers {
		for i := range w.wheel {
			if !yield(&w.wheel[i]) {
				return
			}
		}
	}
}

// Counters implements [sim.Engine].
func (e *engine) Counters() sim.Counters {
	if e.sent == nil {
		return sim.Counters{}
	}
	channels := make([]int64, e.fabric.RouterChannels())
	for channel := range uint32(len(channels)) {
		channels[channel] = e.sent[channel] - e.unsent(channel)*int64(e.Lanes)
	}
	return sim.Counters{Channels: channels}
}

// unsent returns the flits that have yet to follow their heads on a channel.
func (e *engine) unsent(channel uint32) (flits int64) {
	if e.whole && e.tails == nil {
		return max(0, e.busyUntil[channel]-e.now)
	}
	for out := e.firstVC(channel); out < e.firstVC(channel+1); out++ {
		if holder := e.outs[out].holder; e.whole {
			flits += (max(0, e.tails[out]-e.now) + e.Period - 1) / e.Period
		} else if holder != none && e.ins[holder].phase == flowing {
			flits += int64(e.ins[holder].left)
		}
	}
	return flits
}
