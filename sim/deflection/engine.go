package deflection

import (
	"cmp"
	"slices"

	"dualnet/sim"
	"dualnet/sim/internal/fabric"
	"dualnet/topology"
	"dualnet/topology/hot"
	"dualnet/topology/memory"
	"dualnet/topology/random"
)

// packet is what a packet's flits have in common.
type packet struct {
	fabric.Part
	unsent, owed int32 // flits that have not left the source, and that have not ended
	attempts     int32 // 1, and one more for each flit that was sent again
	unreachable  bool
	// Of the flits that have ended: their hops, the last tick, and the greatest optical loss.
	hops, ended int64
	loss        int32
}

// flit is one flit on its way to a node.
type flit struct {
	packet *packet
	rank   int64       // its place among all flits, in the order in which they left their sources
	trip   fabric.Trip // Src is where it last entered, or is routed as if it had
	node   int32       // or, until it joins a wave, stranded or what endOf gives
	input  int32       // kept only if optical loss is followed
	hops   int32
	loss   int32 // optical, since it last entered
	astray bool  // it has been deflected, and has no route from where it is
}

// wave is the flits that reach routers in one tick, oldest first. Those that go on by a link of
// the usual length stay in it, and so in order.
type wave struct {
	tick  int64
	flits []flit
}

// compass is the wiring of a grid. A deflected flit takes an output that still leads towards its sink, if one is free.
type compass interface {
	// Toward appends the steps from a router that shorten the way to a sink.
	Toward(at, sink int, class int8, hops []topology.Hop) []topology.Hop
}

const (
	none      = -1
	stranded  = topology.Unwired // it has no way on
	firstSink = topology.Unwired - 1
)

// Within a tick, flits enter again, then sources send their own, and then the routers act.
type engine struct {
	*model
	timing  fabric.Timing
	fabric  *fabric.Fabric
	guide   *fabric.Guide
	ports   *fabric.Ports
	compass compass       // nil unless routers have coordinates
	light   *fabric.Light // nil unless optical loss is followed
	stream  random.Stream
	now     int64

	channels  usage
	waves     []wave              // in order of tick
	spare     [][]flit            // the storage of waves that have emptied
	joining   fabric.Agenda[flit] // the flits that are in no wave
	losers    []int32             // places in the wave under way
	leavers   []flit              // from that wave
	links     []int32             // of one router
	steps     []fabric.Step       // the free ones of one flit
	nearer    []topology.Hop      // what the compass says of one flit
	ends      []int32             // by link, as endOf gives them
	firstLong int32               // see endOf
	homes     []int32             // by router: a source that enters there, or none

	decks    []deck  // by router
	shuffled []int32 // each router's links, in the order that its last deal left

	entrances        []fabric.Step // by source, where its first step is always the same; else nil
	firstSource      int32         // the channel of source 0
	entered, staying []int32       // places among the flits that join: of those at ports that go on, and of those at routers
	sources          []source
	fresh            []flit  // those that sources have sent in this tick
	sending          []int32 // the ports that are awake or have flits to send
	starving         int     // ports that have run out of patience
	sent             int64   // flits
	packets          fabric.Pool[packet]

	cold    bool  // the network is too large for the cache
	fetched int64 // keeps the compiler from dropping the reads of fetch

	counters           sim.Counters
	blocked, bitErrors int64
}

// Start implements sim.Model.
func (m *model) Start(env sim.Env) sim.Engine {
	f := fabric.New(m.Setup.Network)
	e := &engine{
		model: m, timing: m.Timing, fabric: f, guide: fabric.NewUnbufferedGuide(f),
		ports: fabric.NewPorts(f, m.Timing, env.Terminals.Station()), light: fabric.NewLight(f, m.Setup.Light, env.Seed),
		stream: random.New(env.Seed, "deflections"), joining: fabric.NewAgenda[flit](),
		channels: newUsage(len(f.Channels)), homes: slices.Repeat([]int32{none}, int(f.Routers)), sources: make([]source, f.Sources),
		firstSource: f.RouterChannels(),
	}
	const cached = 1 << 16 // channels
	e.cold = len(f.Channels) > cached || e.guide.Tabulated()
	e.compass, _ = f.Network.Wiring.(compass)
	e.decks, e.shuffled = make([]deck, f.Routers), memory.Allocate[int32](len(f.Links))
	e.ends, e.firstLong = memory.Allocate[int32](len(f.Links)), firstSink-int32(f.Network.Wiring.Size().Sinks)
	for link := range int32(len(f.Links)) {
		e.shuffled[link], e.ends[link] = link, e.endOf(link)
	}
	for port := range f.Sources {
		if router := f.Entrance(port); router >= 0 {
			e.homes[router] = port
		}
	}
	if _, steered := f.Network.Routing.(topology.Steered); steered && f.Network.Faults == nil {
		for port := range f.Sources {
			e.entrances = append(e.entrances, e.guide.Steps(f.Routers+port, fabric.Trip{Src: port})...)
		}
	}
	if env.CountChannels {
		e.channels.totals = make([]int64, f.RouterChannels())
	}
	return e
}

// endOf returns a link's router, topology.Unwired, or firstSink less its sink. For a long link it returns firstLong less the link.
func (e *engine) endOf(number int32) int32 {
	switch link := &e.fabric.Links[number]; {
	case link.Length > 1:
		return e.firstLong - number
	case link.Router == topology.ToSink:
		return firstSink - link.Input
	default:
		return link.Router
	}
}

// Advance implements sim.Engine.
func (e *engine) Advance(until int64) error {
	for {
		next := e.ports.NextWake()
		if len(e.sending) > 0 {
			next = e.now + 1
		} else if len(e.waves) > 0 {
			next = min(next, e.waves[0].tick)
		}
		if next = e.joining.Next(next); next >= until {
			return nil
		}
		e.step(next)
	}
}

func (e *engine) step(now int64) {
	e.now = now
	e.channels.nextTick()
	e.guide.MoveTo(now)
	e.joining.Begin(now)
	for _, port := range e.ports.Wake(now) {
		e.enlist(port)
	}
	// Only delays of zero need more than one round.
	for first := true; ; first = false {
		joiners := e.joining.Round()
		due := len(e.waves) > 0 && e.waves[0].tick == now
		if !first && !due && len(joiners) == 0 {
			return
		}
		joiners = e.enterAgain(joiners)
		if first {
			e.sendOwnFlits()
		}
		// The sources' own flits are the youngest, and so go last.
		flits := append(e.advanceWave(merge(e.takeWave(due), joiners)), e.fresh...)
		if e.fresh = e.fresh[:0]; len(flits) > 0 {
			e.addWave(flits)
		} else {
			e.spare = append(e.spare, flits)
		}
	}
}

func (e *engine) addWave(flits []flit) {
	if len(e.waves) == cap(e.waves) { // append alone would make room for a few ticks at a time
		const ticks = 256
		e.waves = slices.Grow(e.waves, ticks)
	}
	e.waves = append(e.waves, wave{e.now + e.timing.Link + e.timing.Router, flits})
}

func (e *engine) takeWave(due bool) (flits []flit) {
	if due {
		flits, e.waves = e.waves[0].flits, e.waves[1:]
	} else if last := len(e.spare) - 1; last >= 0 {
		flits, e.spare = e.spare[last], e.spare[:last]
	}
	return flits
}

// merge adds flits to a wave. Those that left in one tick are in order, so there are few runs unless links differ much in length.
func merge(flits, joiners []flit) []flit {
	const mostRuns = 6
	for runs := 0; len(joiners) > 0; runs++ {
		run := 1
		for run < len(joiners) && joiners[run].rank > joiners[run-1].rank {
			run++
		}
		if runs == mostRuns {
			slices.SortFunc(joiners, func(a, b flit) int { return cmp.Compare(a.rank, b.rank) })
			run = len(joiners)
		}
		flits, joiners = mergeRun(flits, joiners[:run]), joiners[run:]
	}
	return flits
}

// mergeRun works from the young end, where most joiners belong, and has no branch that is hard to predict.
func mergeRun(flits, joiners []flit) []flit {
	i, j := len(flits)-1, len(joiners)-1
	flits = slices.Grow(flits, len(joiners))[:len(flits)+len(joiners)]
	for i >= 0 && j >= 0 {
		pair := [2]*flit{hot.At(joiners, j), hot.At(flits, i)}
		younger := hot.One(pair[1].rank > pair[0].rank)
		*hot.At(flits, i+j+1) = *pair[younger]
		i, j = i-younger, j-1+younger
	}
	copy(flits, joiners[:j+1])
	return flits
}

// InFlight implements sim.Engine.
func (e *engine) InFlight() int64 {
	return e.ports.InFlight(func(note func(*fabric.Parcel)) {
		for f := range e.joining.All {
			note(f.packet.Parcel)
		}
		for _, w := range e.waves {
			for i := range w.flits {
				note(w.flits[i].packet.Parcel)
			}
		}
		for _, port := range e.sending {
			if p := e.sources[port].packet; p != nil {
				note(p.Parcel)
			}
		}
	})
}

// Counters implements sim.Engine.
func (e *engine) Counters() sim.Counters {
	e.counters.Channels = e.channels.flits()
	return fabric.Report(e.counters, sim.Loss{Cause: "blocked", Count: e.blocked}, sim.Loss{Cause: "bit-error", Count: e.bitErrors})
}
