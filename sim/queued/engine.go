package queued

import (
	"dualnet/sim"
	"dualnet/sim/internal/fabric"
	"dualnet/topology"
	"dualnet/topology/random"
	"dualnet/traffic"
)

// packet is a packet, or one copy of it, during its stay in one queue. In unbounded queues one
// value moves from queue to queue. In bounded ones a worm has one in each queue that it spans.
type packet struct {
	behind *packet // the next in its queue
	parcel *fabric.Parcel
	cargo  *cargo // nil unless it is a multicast or a request
	trip   fabric.Trip
	state  uint32 // the trip's State once it has left by link
	link   int32  // by which it will leave
	input  int32
	flits  int32
	hops   int32

	// In a bounded queue: the flits that have come, and the length of the link that brings them.
	here, length int32
}

// event is something that happens in a tick. Within one, ports wake first, then events happen in
// random order, and last the routers with virtual output queues match.
type event struct {
	packet *packet
	index  int32
	flits  int32
	kind   eventKind
}

type eventKind uint8

const (
	arrival eventKind = iota // packet is ready to be routed at node index
	freed                    // channel index falls free
	matchUp                  // a port of router index falls free
	landing                  // more flits of packet reach bounded queue index
	credit                   // room for flits comes back to queue index
	retry                    // the room that queue index waits for has come
	reply                    // the reply to packet is ready to cross a link
	failure                  // the faults happen
)

type engine struct {
	*model
	timing    fabric.Timing
	fabric    *fabric.Fabric
	guide     *fabric.Guide
	ports     *fabric.Ports
	terminals *sim.Terminals
	agenda    fabric.Agenda[event]
	stream    random.Stream
	orders    random.Stream
	now       int64

	queues        []queue
	channels      []channel
	firstSource   int32 // the channel of source 0
	outputs       slots // when each channel is free
	packets       fabric.Pool[packet]
	cargoes       fabric.Pool[cargo]
	departures    fabric.Pool[departure]
	served        []int32 // the queues that a credit gives room
	bounded       bool    // queues
	stores        bool    // store-and-forward
	shuffles      bool    // a tick's events, unless iSLIP settles all ties
	weighsOutputs bool    // bounded virtual output queues, and a routing that looks at their channels' backlogs
	worms         bool    // wormhole
	overload      overload
	// While requests that can combine arrive, their routers' channels are held back, so that those of one tick meet.
	holding bool
	held    []int32

	directory *directory // nil unless the queues are pooled
	switches  *switches  // nil without virtual output queues
	multicast *multicast // nil unless routers copy packets
	banks     *banks     // nil unless packets are requests

	fetcher  fetcher
	counters sim.Counters
	err      error
}

// Start implements sim.Model.
func (m *model) Start(env sim.Env) sim.Engine {
	f := fabric.New(m.Setup.Network)
	e := &engine{
		model: m, timing: m.Timing, fabric: f, guide: fabric.NewGuide(f), terminals: env.Terminals,
		ports:  fabric.NewPorts(f, m.Timing, env.Terminals.Station()),
		agenda: fabric.NewAgenda[event](), stream: random.New(env.Seed, "routes"), orders: random.New(env.Seed, "orders"),
		firstSource: f.RouterChannels(), outputs: channelSlots(f, m.Timing.Period),
		bounded: m.settings.BufferFlits > 0, stores: m.Setup.Flow.Switching == sim.StoreAndForward, worms: m.Setup.Flow.Switching == sim.Wormhole,
	}
	selection := e.guide.Traits.Selection
	e.weighsOutputs = e.bounded && e.voq && selection != topology.Single && selection != topology.Random
	e.shuffles = !e.voq || e.bounded && f.Routers > 1
	e.layQueues()
	e.fetcher.always = len(e.channels) >= cached || e.guide.Tabulated()
	e.overload = newOverload(m, m.queues()+int64(f.Sources))
	if faults := f.Network.Faults; faults != nil && faults.From > 0 && !e.bounded {
		e.agenda.Add(faults.From, event{kind: failure})
	}
	if m.Setup.Traffic.Copied() {
		e.multicast = newMulticast(f)
	}
	if m.memory {
		e.banks = newBanks(f, m.Timing.Period)
	}
	if env.CountChannels {
		e.counters.Channels = make([]int64, e.firstSource)
	}
	return e
}

// Advance implements sim.Engine.
func (e *engine) Advance(until int64) error {
	for e.err == nil {
		wake := e.ports.NextWake()
		now := e.agenda.Next(wake)
		if now >= until {
			break
		}
		e.now = now
		e.guide.MoveTo(now)
		if e.agenda.Begin(now); wake <= now {
			e.serveWoken(e.ports.Wake(now))
		}
		e.finishTick()
	}
	return e.err
}

// finishTick goes on until nothing is left to happen in the tick under way.
func (e *engine) finishTick() {
	for {
		if e.agenda.Due() {
			e.handleAll(e.agenda.Round())
		}
		switch woken := e.ports.Roused(); {
		case len(woken) > 0:
			e.serveWoken(woken)
		case e.agenda.Due():
		case e.voq && !e.switches.stirred.empty():
			e.matchSwitches()
			e.serveWoken(e.ports.Roused())
		default:
			return
		}
	}
}

func (e *engine) serveWoken(ports []int32) {
	if e.bounded && e.shuffles { // or else sources do not meet until their packets arrive
		random.Shuffle(&e.orders, ports)
	}
	for i, port := range ports {
		if i%fetchAhead == 0 && e.cold() {
			e.fetchWoken(batchAt(ports, i))
		}
		e.serve(e.firstSource + port)
	}
}

func (e *engine) handleAll(events []event) {
	if events[0].kind == failure { // it was scheduled first, and nothing may come before it
		e.handle(&events[0])
		events = events[1:]
	}
	if e.shuffles {
		random.Shuffle(&e.orders, events)
	}
	e.holding = e.banks != nil && *e.settings.Combining
	for i := range events {
		if i%fetchAhead == 0 && e.cold() {
			e.fetch(batchAt(events, i))
		}
		e.handle(&events[i])
	}
	if e.holding {
		e.holding = false
		for _, c := range e.held {
			e.serve(c)
		}
		e.held = e.held[:0]
	}
}

func (e *engine) handle(ev *event) {
	switch ev.kind {
	case arrival:
		e.route(ev.packet, ev.index)
	case freed:
		e.serve(ev.index)
	case matchUp:
		e.switches.stirred.add(ev.index)
	case landing:
		e.land(ev.packet, ev.index, ev.flits)
	case credit:
		e.takeCredit(ev.index, ev.flits)
	case retry:
		e.offer(ev.index)
	case reply:
		e.returnReply(ev.packet)
	case failure:
		e.reroute()
	}
}

// newPacket returns a zero packet. To fill it field by field is quicker than to copy a whole one
// that has only just been written.
func (e *engine) newPacket() *packet {
	p := e.packets.Get()
	*p = packet{}
	return p
}

// inject takes a source's next packet, if it has one.
func (e *engine) inject(port int32) bool {
	if e.overload.holdsSources() {
		const pause = 16 // ticks
		e.wake(e.firstSource+port, e.now+pause)
		return false
	}
	part, ok := e.ports.Take(port, e.now)
	if !ok {
		return false
	}
	p := e.newPacket()
	p.parcel, p.trip.Src, p.trip.Dst, p.flits = part.Parcel, part.Trip.Src, part.Trip.Dst, part.Flits
	p.trip.State = e.guide.Plan(&e.stream)
	switch {
	case p.trip.Dst == traffic.Several:
		e.startMulticast(p)
		return true
	case e.banks != nil:
		e.startRequest(p)
	}
	if e.bounded {
		e.startWorm(p)
		return true
	}
	e.route(p, e.fabric.Routers+port)
	return true
}

// InFlight implements sim.Engine.
func (e *engine) InFlight() int64 {
	var copies int64
	packets := e.ports.InFlight(func(note func(*fabric.Parcel)) {
		visit := func(p *packet) {
			for p := range p.withMerged {
				note(p.parcel)
			}
			if p.trip.Dst == traffic.Several {
				copies += int64(len(p.cargo.members))
			}
		}
		for i := range e.queues {
			for p := e.queues[i].front; p != nil; p = p.behind {
				visit(p)
			}
		}
		for ev := range e.agenda.All {
			if ev.kind == arrival || ev.kind == reply {
				visit(ev.packet)
			}
		}
	})
	return packets + copies
}

// Counters implements sim.Engine.
func (e *engine) Counters() sim.Counters {
	for c := range e.counters.Channels {
		e.counters.Channels[c] = e.channels[c].sent
	}
	return fabric.Report(e.counters)
}
