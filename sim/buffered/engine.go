package buffered

import (
	"cmp"
	"math/bits"
	"slices"
	"sync"

	"dualnet/sim"
	"dualnet/sim/internal/fabric"
	"dualnet/topology/random"
)

// grain says how finely a run is divided. No result depends on it.
type grain struct {
	tileVCs   int // input VCs in a tile
	wideVCs   int // likewise, if that leaves the network whole, or if it is cold and needs long lists to prefetch
	coolVCs   int // the fewest in a network for which heads are worth prefetching
	coldVCs   int // and for which flits are
	workerVCs int // the fewest that are worth a goroutine
}

func usualGrain() grain {
	return grain{tileVCs: 1 << 9, wideVCs: 1 << 11, coolVCs: 1 << 13, coldVCs: 1 << 15, workerVCs: 1 << 14}
}

type engine struct {
	*layout
	grain
	workers []*worker
	tiles   []*tile
	// window is the ticks by which one tile may run ahead of the others.
	window int64
	span   int64 // ticks on a wheel
	now    int64 // the first tick not yet simulated
}

// worker is one goroutine's share of a run.
type worker struct {
	tiles   []*tile
	station *sim.Station
	ports   *fabric.Ports // nil if every packet goes from one port in one lane
	// wheel holds the events that this worker has posted, at tick << tileBits | tile. The tile's
	// own worker empties a slot, in a window in which no other can post to it.
	wheel  []slot
	ahead  []*slot // the wheel twice over, so that a post needs no wrapping
	spares fabric.Pool[packet]
	from   int64   // the first tick of the window
	until  int64   // the first after it
	due    int64   // no event on its wheel lies beyond this tick
	taken  []int32 // the ports that take packets in a tick
	shared scratch
}

// scratch is lists that hold nothing between steps, so that a worker's tiles can share their memory.
type scratch struct {
	asking                  list // heads that ask for a VC in this tick
	bidders, winners, heads list
	late                    table[int, uint32] // places of rivals that found a seat taken
	prizes                  table[int, outID]  // VCs that have a bidder
}

func newEngine(m *model, env sim.Env, g grain) *engine {
	e := &engine{layout: newLayout(m, g), grain: g, window: 1}
	if env.CountChannels {
		e.sent = make([]int64, len(e.fabric.Channels))
	}
	tiles, workers := len(e.tileStarts)-1, 1
	if env.Terminals.Divisible() && tiles > 1 {
		const longestWindow = 4
		e.window, workers = min(e.lookahead, longestWindow), max(1, min(env.Workers, tiles, len(e.ins)/g.workerVCs))
	}
	if workers == 1 && !e.whole {
		e.handCreditsBack()
	}
	// Timers that do not fit on the wheel go on a slower calendar.
	const longestTimer = 32
	timers := min(longestTimer, int64(m.Tail(float64(m.profile.LongestPacket)))+e.Period)
	e.span = 1 << bits.Len64(uint64(max(e.reach, e.allocation, timers)+e.window-1))

	owner := func(src int32) int { return int(e.tileOf[e.fabric.Routers+src*e.Parts]) % workers }
	for _, station := range env.Terminals.Split(workers, owner) {
		e.workers = append(e.workers, newWorker(e, station))
	}
	seed := random.New(env.Seed, "routers")
	for id := range tiles {
		w := e.workers[id%workers]
		t := newTile(e, w, id, seed)
		e.tiles, w.tiles = append(e.tiles, t), append(w.tiles, t)
	}
	for _, w := range e.workers {
		slices.SortStableFunc(w.tiles, func(a, b *tile) int { return cmp.Compare(e.place(int32(a.id)), e.place(int32(b.id))) })
	}
	return e
}

func newWorker(e *engine, station *sim.Station) *worker {
	var room inID
	for i, end := range e.tileStarts[1:] {
		room = max(room, end-e.tileStarts[i]+1)
	}
	w := &worker{
		station: station, wheel: make([]slot, e.span<<e.tileBits),
		shared: scratch{
			asking: make(list, 0, room), bidders: make(list, 0, room), winners: make(list, 0, room), heads: make(list, 0, room),
			late: make([]uint32, 0, room), prizes: make([]outID, 0, room),
		},
	}
	if e.Parts > 1 || e.Lanes > 1 {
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
		for now := e.now; now < until; {
			e.runWindow(w, now, min(now+e.window, until))
			now = meeting.earliest(w.nextWork())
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

func (e *engine) runWindow(w *worker, from, until int64) {
	w.from, w.until = from, until
	for now := from; now < until; now++ {
		e.wakeSources(w, now)
	}
	for _, t := range w.tiles {
		for now := from; now < until; now++ {
			t.step(now)
		}
	}
}

// wakeSources has the sources that wake at a tick of the window take their packets then.
func (e *engine) wakeSources(w *worker, now int64) {
	tileOf := e.tileOf[e.fabric.Routers:]
	if w.ports != nil {
		for _, port := range w.ports.Wake(now) {
			e.tiles[tileOf[port]].rouse(port, now)
		}
		return
	}
	slots := w.ahead[now&(e.span-1)<<(e.tileBits&63):]
	for _, port := range w.station.Wake(now) {
		if source := e.firstSource + inID(port); *e.freeAt.at(source) <= now {
			s := slots[tileOf[port]]
			s.timers[call] = append(s.timers[call], source)
		} else {
			e.tiles[tileOf[port]].rouse(port, now)
		}
	}
}

// nextWork returns the first tick after the window at which the worker may have made work.
func (w *worker) nextWork() int64 {
	if w.due >= w.until {
		return w.until
	}
	next := w.station.NextWake()
	for _, t := range w.tiles {
		next = min(next, t.farAt, t.detourAt)
	}
	return max(next, w.until)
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
	for _, l := range e.lines {
		for p := l.last; p != nil; {
			yield(p)
			if p = p.next; p == l.last {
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
		channels[channel] = e.sent[channel] - e.unsent(channel)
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
