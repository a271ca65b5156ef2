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
	fabric.Part             // Parcel is nil while the port has no packet
	node, input int32       // where the probe is
	distance    int64       // ticks that light takes from the source to there
	loss        int32       // optical, so far
	attempts    int32       // this one included
	path        []hold      // what the probe has reserved
	sentAt      int64       // when the port has sent its last packet; a script may wake it before that
	resentAt    int64       // the start of the last probe that probeAt has sent ahead
	step        fabric.Step // the only one from its node, if foreseen
	foreseen    bool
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
	free []int64
	// starving is the ports that have lost patience, in order. The first has the right of way:
	// its probe waits at a busy channel, which it claims. With only one waiting there is no deadlock.
	starving []int32
	claimed  int32

	foresees bool  // a probe's first step takes it to a router in a later tick, and does not depend on when it is taken
	cold     bool  // the network is too large for the cache
	fetched  int64 // keeps the compiler from dropping the reads of fetch

	counters           sim.Counters
	blocked, bitErrors int64
}

// Start implements sim.Model.
func (m *model) Start(env sim.Env) sim.Engine {
	f := fabric.New(m.Setup.Network)
	e := &engine{
		model: m, timing: m.Timing, fabric: f, guide: fabric.NewGuide(f),
		ports: fabric.NewPorts(f, m.Timing, env.Terminals.Station()), light: fabric.NewLight(f, m.Setup.Light, env.Seed),
		agenda: fabric.NewAgenda[int32](), stream: random.New(env.Seed, "probes"),
		calls: make([]call, f.Sources), free: memory.Allocate[int64](len(f.Channels) * int(m.Timing.Period)), claimed: none,
	}
	e.foresees = f.Network.Faults == nil && m.Timing.Link+m.Timing.Router > 0 &&
		!slices.ContainsFunc(f.Channels[f.RouterChannels():], func(c fabric.Channel) bool { return c.ToSink })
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

// act moves a port's probe one step, starting one if there is none.
func (e *engine) act(port int32) {
	c := &e.calls[port]
	if c.Parcel == nil {
		part, ok := e.ports.Take(port, e.now)
		if !ok {
			c.busy = false
			return
		}
		c.Part, c.attempts = part, 0
	}
	if len(c.path) == 0 {
		c.node, c.distance, c.loss, c.Trip.State = e.fabric.Routers+port, 0, 0, e.guide.Plan(&e.stream)
	}
	if step, slot := e.choose(port); step != nil {
		e.reserve(port, step, slot)
		return
	}
	switch steps := e.guide.Steps(c.node, c.Trip); {
	case len(steps) == 0 && len(c.path) == 0:
		e.drop(port, sim.Unreachable, e.now)
	case e.cutLoop(port, steps):
	case len(steps) > 0 && e.hasRightOfWay(port):
		e.claimed = steps[0].Channel
		e.schedule(port, e.now+1)
	default:
		e.blocked++
		e.counters.LostPasses += int64(len(c.path))
		e.retreat(port)
	}
}

// choose returns a step whose channel has a free slot, and that slot, or else nil.
func (e *engine) choose(port int32) (*fabric.Step, int64) {
	c := &e.calls[port]
	step := &c.step
	if !c.foreseen {
		step = e.guide.Select(c.node, c.Trip, &e.stream, func(step *fabric.Step) int64 {
			if e.freeSlot(port, step.Channel) == none {
				return fabric.Barred
			}
			return 0
		})
	}
	c.foreseen = false
	if step != nil {
		if slot := e.freeSlot(port, step.Channel); slot != none {
			return step, slot
		}
	}
	return nil, none
}

func (e *engine) freeSlot(port, channel int32) int64 {
	if channel == e.claimed && !e.hasRightOfWay(port) {
		return none
	}
	slots := e.timing.Period
	first := int64(channel) * slots
	if e.free[first] <= e.now {
		return first
	}
	if slots == 1 || e.fabric.Channels[channel].ToSink {
		return none
	}
	for slot := first + 1; slot < first+slots; slot++ {
		if e.free[slot] <= e.now {
			return slot
		}
	}
	return none
}

func (e *engine) hasRightOfWay(port int32) bool { return len(e.starving) > 0 && e.starving[0] == port }

// reserve takes a step, and sends the probe on.
func (e *engine) reserve(port int32, step *fabric.Step, slot int64) {
	c, link := &e.calls[port], &e.fabric.Links[step.Link]
	if len(c.path) == 0 {
		if c.attempts++; c.attempts == 1 {
			c.Parcel.Start(e.now)
		} else {
			e.counters.Resends++
		}
	}
	if e.hasRightOfWay(port) {
		e.claimed = none
	}
	e.free[slot] = reserved - int64(port)
	c.path = append(c.path, hold{})
	h := &c.path[len(c.path)-1] // the copy of a whole one would stall
	h.slot, h.distance, h.input, h.loss, h.channel = slot, c.distance, c.input, c.loss, step.Channel
	if e.light != nil {
		c.loss += e.light.Through(c.input, step.Link)
	}
	crossing := int64(link.Length) * e.timing.Link
	c.node, c.input, c.distance, c.Trip.State = link.Router, link.Input, c.distance+crossing, step.State
	if link.Router == topology.ToSink {
		e.connect(port, e.now+crossing+c.distance)
		return
	}
	e.agenda.Add(e.now+crossing+e.timing.Router, port)
}

// cutLoop looks among the steps for a channel that the probe itself holds, as on a route that
// recirculates. It then releases the loop and takes that step, or no circuit could ever stand.
func (e *engine) cutLoop(port int32, steps []fabric.Step) bool {
	c := &e.calls[port]
	if e.fabric.Layered || !slices.ContainsFunc(steps, func(step fabric.Step) bool { return e.mayHold(port, step.Channel) }) {
		return false
	}
	for i, h := range c.path {
		j := slices.IndexFunc(steps, func(step fabric.Step) bool { return step.Channel == h.channel })
		if j < 0 {
			continue
		}
		for _, looped := range c.path[i:] {
			e.free[looped.slot] = e.now + c.distance - looped.distance
		}
		c.path, c.distance, c.input, c.loss = c.path[:i], h.distance, h.input, h.loss
		e.reserve(port, &steps[j], h.slot)
		return true
	}
	return false
}

// mayHold reports whether a port's probe can be the one that has reserved a channel.
func (e *engine) mayHold(port, channel int32) bool {
	return e.timing.Period > 1 || e.free[channel] == reserved-int64(port)
}

// connect sends the data of a complete path from the tick at which the source has the
// acknowledgement. Each channel falls free when the last flit has passed it.
func (e *engine) connect(port int32, start int64) {
	c := &e.calls[port]
	end := start + int64(c.Flits)*e.timing.Period
	for _, h := range c.path {
		e.free[h.slot] = end + h.distance
	}
	if e.counters.Channels != nil {
		for _, h := range c.path[1:] {
			e.counters.Channels[h.channel] += int64(c.Flits)
		}
	}
	routers, arrival := int32(len(c.path)-1), end-e.timing.Period+c.distance
	c.path = c.path[:0]
	e.leaveQueue(port)
	if flits := c.Parcel.Packet.Flits / e.timing.Parts; e.light != nil && e.light.Corrupts(c.loss, max(1, flits)) {
		e.bitErrors++
		e.counters.LostPasses += int64(routers)
		e.counters.ResentFlits += int64(max(1, flits))
		e.tryAgain(port, max(end, arrival+c.distance))
		return
	}
	c.Parcel.Loss = max(c.Parcel.Loss, c.loss)
	e.ports.Deliver(c.Parcel, arrival, routers, c.attempts)
	c.Parcel, c.sentAt = nil, end
	if c.busy = e.ports.Expects(port, end); c.busy {
		e.agenda.Add(end, port)
	}
}

// retreat sends a blocked probe back. It frees each channel as it reaches the channel's start.
func (e *engine) retreat(port int32) {
	c := &e.calls[port]
	home := e.now + c.distance
	for _, h := range c.path {
		e.free[h.slot] = home - h.distance
	}
	c.path = c.path[:0]
	if int(c.attempts) >= e.settings.Patience && !c.queued {
		c.queued = true
		e.starving = append(e.starving, port)
	}
	e.tryAgain(port, home)
}

// tryAgain backs off from the tick at which a source knows that an attempt has failed.
func (e *engine) tryAgain(port int32, known int64) {
	const crowd, mostStretch = 64, 64
	c := &e.calls[port]
	if int(c.attempts) == e.settings.Retry.MaxAttempts {
		e.drop(port, sim.GivenUp, known)
		return
	}
	periods := e.settings.Retry.Backoff.Draw(int(c.Flits), int(c.attempts), &e.stream)
	if c.queued && !e.hasRightOfWay(port) { // its probes would mostly block others
		periods *= min(mostStretch, 1+len(e.starving)/crowd)
	}
	e.probeAt(port, max(e.now+1, known+int64(periods)*e.timing.Period))
}

// probeAt starts a port's next probe at a tick to come. No other can want the port's own channel,
// so unless faults may come between, the probe takes that now, and needs no event for it.
func (e *engine) probeAt(port int32, tick int64) {
	if !e.foresees {
		e.agenda.Add(tick, port)
		return
	}
	now := e.now
	e.now, e.calls[port].resentAt = tick, tick
	e.act(port)
	e.now = now
}

// drop ends a port's packet at a tick, from which the port can go on with the next.
func (e *engine) drop(port int32, fate sim.Fate, at int64) {
	c := &e.calls[port]
	e.ports.Drop(c.Parcel, fate, max(at, e.now+1), c.attempts)
	c.Parcel = nil
	e.leaveQueue(port)
	e.agenda.Add(at, port)
}

func (e *engine) leaveQueue(port int32) {
	if !e.calls[port].queued {
		return
	}
	e.calls[port].queued = false
	if e.hasRightOfWay(port) {
		e.starving, e.claimed = e.starving[1:], none
		return
	}
	i := slices.Index(e.starving, port)
	e.starving = slices.Delete(e.starving, i, i+1)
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
