package circuit

import (
	"slices"

	"dualnet/sim"
	"dualnet/sim/internal/fabric"
	"dualnet/topology"
	"dualnet/topology/memory"
	"dualnet/topology/random"
	"dualnet/traffic"
)

// call is a port's one packet, and the probe that is finding it a path.
type call struct {
	fabric.Part                // Parcel is nil while the port has no packet
	node, input int32          // at the end of path
	distance    int64          // ticks that light takes from the source to there
	loss        int32          // optical, so far
	attempts    int32          // this one included
	path        []hold         // as far as it is known; earlier probes may have come further than this one
	held        int            // of those, what the probe has reserved
	sentAt      int64          // when the port has sent its last packet; a script may wake it before that
	resentAt    int64          // the start of the last probe that probeAt has sent ahead
	step        [1]fabric.Step // the only one from its node, if foreseen
	foreseen    bool
	fixed       bool // each probe goes the way of the last
	busy        bool // the port has an event to come
	queued      bool // it has, or waits for, the right of way
}

// hold is a reserved slot of a channel.
type hold struct {
	slot        int64
	distance    int64 // as in call, at the channel's start
	input, loss int32
	channel     int32
}

// fewProbes is the fewest that are worth reading ahead for.
const fewProbes = 8

const (
	none     = -1
	reserved = traffic.Never // less the port, a slot's free tick until its probe's fate is known
)

// An event is the port whose probe reaches a router, or which can start another. Within a tick,
// events happen in random order, so that no port is favoured.
type engine struct {
	*model
	timing fabric.Timing
	fabric *fabric.Fabric
	guide  *fabric.Guide
	ports  *fabric.Ports
	light  *fabric.Light // nil unless optical loss is followed
	agenda fabric.Agenda[int32]
	stream random.Stream
	now    int64
	until  int64 // the first tick not yet simulated

	calls []call // by port
	// free is the tick at which each slot falls free. In a network of period T a channel has T
	// slots, of which a port's uses one.
	free    []int64
	reaches []reach
	// starving is the ports that have lost patience, in order. The first has the right of way:
	// its probe waits at a busy channel, which it claims. With only one waiting there is no deadlock.
	starving []int32
	claimed  int32

	foresees bool  // a probe's first step takes it to a router in a later tick, and does not depend on when it is taken
	oneWay   bool  // a packet's way never changes
	cold     bool  // the network is too large for the cache
	fetched  int64 // keeps the compiler from dropping the reads of fetch

	counters           sim.Counters
	blocked, bitErrors int64
}

// Start implements sim.Model.
func (m *model) Start(env sim.Env) sim.Engine {
	f := fabric.New(m.Setup.Network)
	e := &engine{
		model: m, timing: m.Timing, fabric: f, guide: fabric.NewUnbufferedGuide(f),
		ports: fabric.NewPorts(f, m.Timing, env.Terminals.Station()), light: fabric.NewLight(f, m.Setup.Light, env.Seed),
		agenda: fabric.NewAgenda[int32](), stream: random.New(env.Seed, "probes"),
		calls: make([]call, f.Sources), free: memory.Allocate[int64](len(f.Channels) * int(m.Timing.Period)), claimed: none,
		reaches: reaches(f.Network),
	}
	e.foresees = f.Network.Faults == nil && m.Timing.Link+m.Timing.Router > 0 &&
		!slices.ContainsFunc(f.Channels[f.RouterChannels():], func(c fabric.Channel) bool { return c.ToSink })
	e.oneWay = f.Network.Faults == nil && e.guide.Traits.Selection == topology.Single && e.guide.Traits.Plans <= 1
	const cached = 1 << 16 // slots
	e.cold = len(e.free) > cached || e.guide.Tabulated()
	if env.CountChannels {
		e.counters.Channels = make([]int64, f.RouterChannels())
	}
	return e
}

// Advance implements sim.Engine.
func (e *engine) Advance(until int64) error {
	for {
		wake := e.ports.NextWake()
		now := e.agenda.Next(wake)
		if now >= until {
			e.until = until
			return nil
		}
		e.now = now
		e.guide.MoveTo(now)
		if e.agenda.Begin(now); wake <= now {
			e.rouse(e.ports.Wake(now))
		}
		for e.agenda.Due() {
			e.actAll(e.agenda.Round())
			e.rouse(e.ports.Roused())
		}
	}
}

// rouse has the idle ones among some ports take up a packet.
func (e *engine) rouse(woken []int32) {
	for _, port := range woken {
		if !e.calls[port].busy {
			e.schedule(port, max(e.now, e.calls[port].sentAt))
		}
	}
}

// actAll has some ports act in random order.
func (e *engine) actAll(ports []int32) {
	if e.cold && len(ports) >= fewProbes {
		e.fetch(ports)
	}
	for left := len(ports); left > 1; left-- {
		i := e.stream.IntN(left)
		port := ports[i]
		ports[i] = ports[left-1]
		e.act(port)
	}
	e.act(ports[0])
}

func (e *engine) schedule(port int32, tick int64) {
	e.calls[port].busy = true
	e.agenda.Add(tick, port)
}

// InFlight implements sim.Engine.
func (e *engine) InFlight() int64 {
	return e.ports.InFlight(func(note func(*fabric.Parcel)) {
		for port := range e.agenda.All {
			if parcel := e.calls[port].Parcel; parcel != nil {
				note(parcel)
			}
		}
	})
}

// Counters implements sim.Engine.
func (e *engine) Counters() sim.Counters {
	counters := e.counters
	for port := range e.calls {
		if at := e.calls[port].resentAt; at > 0 && at >= e.until {
			counters.Resends--
		}
	}
	return fabric.Report(counters, sim.Loss{Cause: "blocked", Count: e.blocked}, sim.Loss{Cause: "bit-error", Count: e.bitErrors})
}
