package buffered

import (
	"cmp"
	"slices"

	"dualnet/sim"
	"dualnet/sim/internal/fabric"
	"dualnet/topology"
	"dualnet/topology/hot"
	"dualnet/topology/random"
)

// plain is the definition that the engine must match: it visits every router in every tick, and
// moves every flit and credit by itself. It shares only the ports and the random draws.
type plain struct {
	Settings
	fabric.Timing
	network   *topology.Network
	switching sim.Switching
	ports     *fabric.Ports
	seed      random.Stream
	patience  int64
	nodes     []*plainNode // routers, then sources
	events    map[int64][]func()
	now       int64
}

type plainNode struct {
	name     topology.Node
	buffers  []*plainBuffer // by input and then VC
	channels []*plainChannel

	vcTurns, switchTurns turns
	nextVC               map[int]int // by input
	stages
}

type plainChannel struct {
	index    int
	branches [][]*plainVC
	vcs      []*plainVC
	isPort   bool
	freeAt   int64
	turn     int
	lastOut  int64 // when the last flit left a BookSim router's switch
	flits    int64
}

// plainVC is the sender's end of a virtual channel.
type plainVC struct {
	channel           *plainChannel
	index, number     int // in the channel, and in the router
	credits           int
	holder, down      *plainBuffer
	flight, creditLag int64
}

type plainBuffer struct {
	flits        []plainFlit
	up, out      *plainVC
	hops         []topology.Hop // of the front packet, once it is routed
	dropping     bool
	askAt, goAt  int64
	routedAt     int64
	input, index int
}

type plainFlit struct {
	*plainPacket
	head, tail bool
	arrived    int64
}

type plainPacket struct {
	parcel       *fabric.Parcel
	trip         topology.Trip
	rank         uint64
	length, hops int
	padding      int // places in the lanes that have no flit
}

func newPlain(p *planned, env sim.Env) *plain {
	network := p.model.network
	e := &plain{
		Settings: p.settings, Timing: fabric.NewTiming(p.setup), network: network, switching: p.setup.Flow.Switching,
		seed: random.New(env.Seed, "routers"), patience: p.model.patience, events: map[int64][]func(){},
	}
	e.ports = fabric.NewPorts(fabric.New(network), e.Timing, env.Terminals.Station())
	size := network.Wiring.Size()
	for router := range size.Routers {
		n := &plainNode{name: topology.Node(router), nextVC: map[int]int{}}
		for i := range network.Wiring.Node(n.name).Inputs * e.VCs {
			n.buffers = append(n.buffers, &plainBuffer{input: i / e.VCs, index: i % e.VCs})
		}
		e.nodes = append(e.nodes, n)
	}
	for source := range size.Sources {
		e.nodes = append(e.nodes, &plainNode{name: topology.Source(source), buffers: []*plainBuffer{{}}, nextVC: map[int]int{}})
	}
	for _, n := range e.nodes {
		e.wire(n)
	}
	return e
}

func (e *plain) wire(n *plainNode) {
	shape, number := e.network.Wiring.Node(n.name), 0
	for output := range shape.Outputs {
		c := &plainChannel{index: output, isPort: n.name.IsSource(), lastOut: -1}
		var ends []topology.End
		for branch := range shape.Branches {
			ends = append(ends, e.network.Wiring.Follow(topology.Link{From: n.name, Output: output, Branch: branch}))
		}
		onlySinks := !slices.ContainsFunc(ends, func(end topology.End) bool { return end.Router != topology.ToSink })
		for branch, end := range ends {
			c.isPort = c.isPort || end.Router == topology.ToSink
			for index := 0; index < e.VCs && (branch == 0 || !onlySinks); index++ {
				vc := &plainVC{channel: c, index: len(c.vcs), number: number, credits: e.BufferFlits}
				vc.flight, vc.creditLag = e.delays(n, end)
				if end.Router >= 0 {
					vc.down = e.nodes[end.Router].buffers[end.Input*e.VCs+index]
					vc.down.up = vc
				}
				c.vcs, number = append(c.vcs, vc), number+1
			}
			c.branches = append(c.branches, c.vcs[len(c.vcs)-e.VCs:])
		}
		n.channels = append(n.channels, c)
	}
}

func (e *plain) booksim() bool { return e.Settings.Router == BookSim }

func (e *plain) delays(n *plainNode, end topology.End) (flight, creditLag int64) {
	length := int64(max(1, end.Length))
	stages := int64(e.SwitchAllocTicks + e.SwitchTicks)
	if e.Speculative {
		stages = int64(max(e.VCAllocTicks, e.SwitchAllocTicks) + e.SwitchTicks)
	}
	switch {
	case !e.booksim() && end.Router == topology.ToSink:
		return length * e.Link, 0
	case !e.booksim():
		return length*e.Link + e.Timing.Router, max(1, length*e.Link)
	case n.name.IsSource():
		return 2, 2
	case end.Router == topology.ToSink:
		return stages + 1, 2 + int64(e.CreditTicks)
	}
	return stages + length*e.Link, length*e.Link + 1 + int64(e.CreditTicks)
}

func (e *plain) after(ticks int64, event func()) {
	e.events[e.now+ticks] = append(e.events[e.now+ticks], event)
}

func (e *plain) routing() topology.Routing {
	if faults := e.network.Faults; faults != nil && e.now >= faults.From {
		return e.network.Detour
	}
	return e.network.Routing
}

func (e *plain) Advance(until int64) error {
	for ; e.now < until; e.now++ {
		for _, event := range e.events[e.now] {
			event()
		}
		delete(e.events, e.now)
		e.fillSources()
		for _, n := range e.nodes {
			heads := e.route(n)
			if e.booksim() {
				e.stepBookSim(n, heads)
			} else {
				e.stepIdeal(n, heads)
			}
			for _, b := range n.buffers {
				if b.dropping && len(b.flits) > 0 && b.goAt <= e.now {
					e.pop(b)
				}
			}
		}
	}
	return nil
}

func (e *plain) fillSources() {
	e.ports.Wake(e.now)
	for again := true; again; again = len(e.ports.Roused()) > 0 {
		for _, n := range e.nodes[e.network.Wiring.Size().Routers:] {
			b, port := n.buffers[0], int32(n.name.Port())
			if len(b.flits) > 0 || b.askAt > e.now {
				continue
			}
			part, ok := e.ports.Take(port, e.now)
			if !ok {
				continue
			}
			p := &plainPacket{parcel: part.Parcel, rank: rank(port, e.now, shuffleAt(e.seed, e.now)), length: int(part.Flits)}
			_, flits := part.Parcel.Share(port%e.Parts, e.Parts)
			p.padding = int(part.Flits*e.Lanes - flits)
			stream := e.seed.Fork(p.rank)
			p.trip = topology.Trip{Src: int(port), Dst: int(part.Trip.Dst), State: uint32(stream.IntN(e.routing().Traits().Plans))}
			for i := range p.length {
				b.flits = append(b.flits, plainFlit{p, i == 0, i == p.length-1, e.now})
			}
		}
	}
}

// route returns the heads that ask for a VC in this tick.
func (e *plain) route(n *plainNode) (heads []*plainBuffer) {
	for _, b := range n.buffers {
		if len(b.flits) == 0 || b.out != nil || b.dropping {
			continue
		}
		head, at := b.flits[0], max(b.askAt, b.flits[0].arrived)
		if e.booksim() && b.up != nil {
			at += int64(*e.RoutingTicks)
		}
		if at > e.now || e.switching == sim.StoreAndForward && len(b.flits) < head.length {
			continue
		}
		if faults := e.network.Faults; faults != nil && faults.From == e.now {
			b.hops = nil
		}
		if b.hops == nil {
			if e.booksim() && b.up != nil && *e.RoutingTicks > 1 && n.routing.join(e.now, int64(*e.RoutingTicks)) > e.now {
				continue
			}
			b.hops, b.routedAt = e.narrow(n, head.plainPacket, e.routing().Hops(n.name, head.trip, nil)), e.now
		}
		switch {
		case len(b.hops) > 0:
			heads = append(heads, b)
		case b.up == nil:
			e.ports.Drop(head.parcel, sim.Unreachable, e.now+1, 0)
			b.flits, b.hops, b.askAt = nil, nil, e.now+1
		default:
			e.ports.Drop(head.parcel, sim.Unreachable, e.now+1, 1)
			b.dropping, b.goAt = true, e.now
		}
	}
	return heads
}

func (e *plain) stream(p *plainPacket) random.Stream { return draws(e.seed, p.rank, e.now) }

func escapes(hops []topology.Hop) bool {
	return slices.ContainsFunc(hops, func(h topology.Hop) bool { return h.Escape })
}

func strays(hop topology.Hop, hops []topology.Hop) bool {
	usual := slices.DeleteFunc(slices.Clone(hops), func(h topology.Hop) bool { return h.Escape })
	return len(usual) > 0 && !slices.ContainsFunc(usual, func(h topology.Hop) bool { return h.Output == hop.Output && h.Branch == hop.Branch })
}

// narrow makes the choices that are made once at each router.
func (e *plain) narrow(n *plainNode, p *plainPacket, hops []topology.Hop) []topology.Hop {
	switch selection := e.routing().Traits().Selection; {
	case len(hops) < 2 || escapes(hops):
	case selection == topology.Random:
		stream := e.stream(p)
		return hops[stream.IntN(len(hops)):][:1]
	case selection == topology.Weighted:
		oneLink := !slices.ContainsFunc(hops, func(h topology.Hop) bool { return h.From(n.name) != hops[0].From(n.name) })
		cost := func(hop topology.Hop) int {
			vcs, waiting := n.channels[hop.Output].branches[hop.Branch], e.waitingFor(n, hop)
			if oneLink && e.routing().Traits().ByClass {
				vcs, waiting = e.classOf(n, hop), 0
			}
			underWay := min(int(vcs[0].flight+vcs[0].creditLag), len(vcs)*e.BufferFlits/2)
			return waiting*int(hop.Weight) + max(int(hop.Weight), e.costOn(vcs, hop)-underWay*int(hop.Weight))
		}
		best, stream := slices.MinFunc(hops, func(a, b topology.Hop) int { return cmp.Compare(cost(a), cost(b)) }), e.stream(p)
		equal := slices.DeleteFunc(slices.Clone(hops), func(hop topology.Hop) bool { return cost(hop) != cost(best) || hop.State != best.State })
		return equal[fabric.Tie(stream, len(equal)):][:1]
	}
	return hops
}

// waitingFor returns the flits of the packets that chose a hop's output in an earlier tick, and whose heads have not left.
func (e *plain) waitingFor(n *plainNode, hop topology.Hop) (flits int) {
	rerouted := e.network.Faults != nil && e.network.Faults.From == e.now
	for _, b := range n.buffers {
		if len(b.flits) > 0 && b.flits[0].head && b.routedAt < e.now && len(b.hops) == 1 && b.hops[0].Output == hop.Output && (b.out != nil || !rerouted) {
			flits += b.flits[0].length
		}
	}
	return flits
}

func (e *plain) classOf(n *plainNode, hop topology.Hop) []*plainVC {
	vcs := n.channels[hop.Output].branches[hop.Branch]
	traits := e.routing().Traits()
	if class := int(hop.Class); class != topology.AnyClass {
		return vcs[class*e.VCs/traits.Classes : (class+1)*e.VCs/traits.Classes]
	}
	return vcs[traits.Spare*e.VCs/max(1, traits.Classes):]
}

func (e *plain) cost(n *plainNode, hop topology.Hop) int {
	return e.costOn(n.channels[hop.Output].branches[hop.Branch], hop)
}

func (e *plain) costOn(vcs []*plainVC, hop topology.Hop) (cost int) {
	for _, vc := range vcs {
		cost += e.BufferFlits - vc.credits
	}
	switch e.routing().Traits().Selection {
	case topology.Weighted:
		cost = (cost + 1) * int(hop.Weight)
	case topology.Random:
		cost = 0
	}
	if hop.Escape {
		cost += 1 << 50
	}
	return cost
}

// offer returns the hop that a head prefers now, and the VCs that it could be granted there.
func (e *plain) offer(n *plainNode, b *plainBuffer) (best topology.Hop, free []*plainVC) {
	if fanning, ok := e.routing().(topology.Fanning); ok && len(b.hops) > 1 && !n.name.IsSource() {
		p := b.flits[0].plainPacket
		fan, stream := fanning.Fan(int(n.name), p.trip.Dst), draws(e.seed, p.rank, ^e.now)
		for i := 0; i < samples && fan.Count >= wideFan; i++ {
			output := int32(fan.First + stream.IntN(fan.Count))
			at := slices.IndexFunc(b.hops, func(hop topology.Hop) bool { return hop.Output == output })
			if at >= 0 && e.cost(n, b.hops[at]) == 0 && e.grantable(n, b, b.hops[at]) != nil {
				return b.hops[at], e.grantable(n, b, b.hops[at])
			}
		}
	}
	stream, ties := e.stream(b.flits[0].plainPacket), 0
	for _, hop := range b.hops {
		vcs := e.grantable(n, b, hop)
		switch {
		case vcs == nil || e.now < b.routedAt+e.patience && strays(hop, b.hops):
		case free == nil || e.cost(n, hop) < e.cost(n, best):
			best, free, ties = hop, vcs, 1
		case e.cost(n, hop) == e.cost(n, best):
			if ties++; stream.IntN(ties) == 0 {
				best, free = hop, vcs
			}
		}
	}
	return best, free
}

func (e *plain) grantable(n *plainNode, b *plainBuffer, hop topology.Hop) (free []*plainVC) {
	c, length, need := n.channels[hop.Output], b.flits[0].length, 1
	switch {
	case e.switching != sim.Wormhole:
		inTheWay := func(vc *plainVC) bool { return vc.holder != nil && (c.isPort || vc.holder.goAt == e.now) }
		if need = length; c.freeAt > e.now || slices.ContainsFunc(c.vcs, inTheWay) {
			return nil
		}
	case e.booksim() && e.WaitForTailCredit:
		need = e.BufferFlits
	case escapes(b.hops) && !hop.Escape:
		need = min(length, e.BufferFlits)
	case e.booksim() && b.up != nil:
		need = 0
	}
	for _, vc := range e.classOf(n, hop) {
		if vc.holder == nil && vc.credits >= need {
			free = append(free, vc)
		}
	}
	return free
}

func (e *plain) grant(b *plainBuffer, vc *plainVC, hop topology.Hop, goAt int64) {
	b.out, vc.holder, b.goAt, b.flits[0].trip.State = vc, b, goAt, hop.State
	if e.switching != sim.Wormhole && vc.down != nil {
		vc.credits -= b.flits[0].length
	}
}

func (e *plain) canSend(b *plainBuffer) bool {
	return b != nil && b.out != nil && len(b.flits) > 0 && b.goAt <= e.now && b.out.channel.freeAt <= e.now &&
		(b.out.credits > 0 || e.switching != sim.Wormhole)
}

func (e *plain) stepIdeal(n *plainNode, heads []*plainBuffer) {
	slices.SortFunc(heads, func(a, b *plainBuffer) int { return cmp.Compare(a.flits[0].rank, b.flits[0].rank) })
	for len(heads) > 0 {
		var grants []func()
		var losers []*plainBuffer
		taken := map[[2]int]bool{}
		for _, b := range heads {
			hop, free := e.offer(n, b)
			if free == nil {
				continue
			}
			vc := slices.MaxFunc(free, func(a, b *plainVC) int { return a.credits - b.credits })
			prize := [2]int{vc.channel.index, vc.index * hot.One(e.switching == sim.Wormhole)}
			if taken[prize] {
				losers = append(losers, b)
				continue
			}
			taken[prize], grants = true, append(grants, func() { e.grant(b, vc, hop, e.now) })
		}
		for _, grant := range grants {
			grant()
		}
		heads = losers
	}
	for _, c := range n.channels {
		for i := range c.vcs {
			if vc := c.vcs[(c.turn+i)%len(c.vcs)]; e.canSend(vc.holder) {
				c.turn = vc.index + 1
				e.send(vc.holder, 0)
				break
			}
		}
	}
}

func (e *plain) pop(b *plainBuffer) plainFlit {
	f := b.flits[0]
	b.flits, b.goAt = b.flits[1:], e.now+e.Period
	if b.up != nil {
		e.after(b.up.creditLag, func() { b.up.credits++ })
	}
	if f.tail {
		b.out, b.hops, b.dropping, b.askAt = nil, nil, false, e.now+1
		if b.up == nil {
			b.askAt = e.now + e.Period
		}
	}
	return f
}

func (e *plain) send(b *plainBuffer, late int64) {
	vc := b.out
	flight := vc.flight + late
	f := e.pop(b)
	if vc.channel.flits += int64(e.Lanes); f.head {
		vc.channel.flits -= int64(f.padding)
	}
	if vc.channel.isPort {
		vc.channel.freeAt = e.now + e.Period
	}
	if f.head && b.up == nil {
		f.parcel.Start(e.now)
		f.rank = rank(int32(f.trip.Src), e.now, shuffleAt(e.seed, e.now))
	} else if f.head {
		f.hops++
	}
	if f.tail {
		vc.holder = nil
	}
	if vc.down != nil {
		vc.credits -= hot.One(e.switching == sim.Wormhole)
		f.arrived = e.now + flight
		e.after(flight, func() { vc.down.flits = append(vc.down.flits, f) })
		return
	}
	if e.booksim() {
		vc.credits--
		e.after(flight+vc.creditLag, func() { vc.credits++ })
	}
	if f.tail {
		e.ports.Deliver(f.parcel, e.now+flight, int32(f.hops), 1)
	}
}

func (e *plain) channels() (flits []int64) {
	for _, n := range e.nodes[:e.network.Wiring.Size().Routers] {
		for _, c := range n.channels {
			flits = append(flits, c.flits)
		}
	}
	return flits
}
