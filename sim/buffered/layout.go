package buffered

import (
	"slices"

	"dualnet/sim/internal/fabric"
	"dualnet/topology"
	"dualnet/topology/memory"
)

// layout is the state of every buffer and channel. It is cut into tiles of consecutive nodes,
// small enough to stay in a core's cache while they are stepped.
//
// A post is where an event goes, as its delay << tileBits | its tile.
type layout struct {
	rules
	fabric *fabric.Fabric

	// By input VC: vcs for each input of a router, and then one for each source. See firstIn.
	ins         table[inID, inVC]
	wholeAt     table[inID, int64] // store-and-forward: the tick from which the tail of its last packet could leave
	firstSource inID

	// By output VC.
	outs  table[outID, outVC]
	tails table[outID, int64] // the tick after the last whole packet's tail leaves; nil if the period is 1
	lags  []int32             // the ticks in its post that its latest flit lost in the switch; nil if none can

	// By channel. The VCs of all its branches share it, and branches that all lead to sinks share one set.
	firstVCs  table[uint32, outID]  // with one more at the end; nil if each has one set
	channelAt []uint32              // by set of VCs, its channel; nil likewise
	queueOf   table[uint32, uint32] // its queue's place in its tile, from 1; or 0, or sourceWaits
	busyUntil table[uint32, int64]  // with a whole packet, a paced port, or a switch of several ticks
	awaited   table[uint32, bool]   // an undecided head may be waiting for it
	demands   []int64               // the flits of the packets whose heads wait for it; nil unless the routing is Weighted
	sent      table[uint32, int64]  // the flits of the packets whose heads have passed; nil unless they are to be counted

	arbiters [2]table[uint32, arbiter] // by side; nil where there are none
	// By node, the heads that wait for any of several outputs. Nil if the routing gives no choice.
	undecided []undecided
	classes   []vcClass // as shareOut gives them
	stages    []stages  // by router; nil if no stage takes more than a tick
	// In a small network, by router and then sink, the outputs that a Steering has named so far, from 1.
	steered []uint16
	sinks   int32

	// alike is true if heads that wait for one link all ask for the same, so that the oldest will get it.
	alike bool
	// outlets is true if the switch is an ideal wormhole router's, and can use them.
	outlets bool
	// shared is true if some links share a set of VCs.
	shared bool
	// byAge is true if each VC goes to the oldest head that bids for it, as in an ideal wormhole router.
	byAge bool
	// inTurn is true if it goes by BookSim's round robin, and bids that lose change nothing.
	inTurn bool
	// oneWay is true if every packet passes one router, and leaves it by one set of VCs.
	oneWay bool
	// keepUp is true if a source's flits, sent as their credits come, reach the next buffer before it can run dry.
	keepUp bool
	// careful is true if flits are delayed in the switch, or if a sink's credits can hold up a flit or a grant.
	careful bool

	tileOf     []int32 // by node
	tileStarts []inID  // with one more at the end
	tileBits   uint
	tileStages []int32 // all 0 unless the tiles are cut by stage

	quickestFlit, quickestCredit int64 // between nodes
	reach                        int64 // the greatest delay of an event
}

func newLayout(m *model, f *fabric.Fabric, g grain) *layout {
	l := &layout{rules: m.rules, fabric: f, quickestFlit: never, quickestCredit: never, careful: m.crossing > 1}
	l.alike = !m.booksim && m.network.Routing.Traits().Classes <= 1 && (!m.whole || m.profile.OneLength())
	l.inTurn = m.booksim && !m.speculative && m.allocation == 1
	l.keepUp = !m.whole && m.Period == 1
	l.byAge = !m.booksim && !m.whole
	l.classes = shareOut(int(l.vcs), m.network.Routing.Traits())
	l.addInputs()
	widest := l.addOutputs()
	l.cut(g)
	for channel := range uint32(len(f.Channels)) {
		l.connect(channel)
	}
	l.addSwitches(widest)
	l.oneWay = f.Bus && widest == l.vcs
	if m.network.Routing.Traits().Selection != topology.Single || m.network.FinalRouting().Traits().Selection != topology.Single {
		l.undecided, l.awaited = make([]undecided, f.Routers+f.Sources), make([]bool, len(f.Channels))
	}
	if m.network.Routing.Traits().Selection == topology.Weighted {
		l.demands = memory.Allocate[int64](len(f.Channels))
	}
	const mostSteered = 1 << 15
	if sinks := m.network.Wiring.Size().Sinks; m.network.Faults == nil && max(int(f.Routers)*sinks, len(f.Channels)) <= mostSteered {
		l.steered, l.sinks = make([]uint16, int(f.Routers)*sinks), int32(sinks)
	}
	l.addTimes()
	return l
}

// addTimes makes the tables of ticks that only some settings need.
func (l *layout) addTimes() {
	f := l.fabric
	if max(l.routing, l.allocation, l.crossing) > 1 {
		l.stages = make([]stages, f.Routers)
	}
	if l.crossing > 1 {
		l.lags = make([]int32, len(l.outs))
	}
	if l.whole || l.Period > 1 || l.crossing > 1 {
		l.busyUntil = memory.Allocate[int64](len(f.Channels))
	}
	if l.store {
		l.wholeAt = memory.Allocate[int64](len(l.ins))
	}
	if l.whole && l.Period > 1 {
		l.tails = memory.Allocate[int64](len(l.outs))
	}
}

func (l *layout) addInputs() {
	f := l.fabric
	l.firstSource = l.firstIn(f.Routers)
	l.ins = memory.Allocate[inVC](int(l.firstSource) + int(f.Sources))
	for router := range f.Routers {
		first := l.firstIn(router)
		for i := range l.firstIn(router+1) - first {
			l.place(first+i, router, min(f.FirstInput[router]+int32(i)/l.vcs, f.FirstInput[router+1]-1))
		}
	}
	for source := range f.Sources {
		l.place(l.firstSource+inID(source), f.Routers+source, f.FirstInput[f.Routers]+source)
	}
}

func (l *layout) place(id inID, node, input int32) {
	vc := &l.ins[id]
	vc.ends[inputSide], vc.up, vc.node, vc.firstChannel = uint32(input), none, node, uint32(l.fabric.FirstChannel[node])
}

// skewRouters is the routers after which one input VC is left unused. Light traffic keeps to each
// input's first VC, and those would otherwise share a few sets of the cache.
// An unused VC has no sender, like a source, but no event ever names it.
const skewRouters = 4

// firstIn returns a node's first input VC.
func (l *layout) firstIn(node int32) inID {
	routers := min(node, l.fabric.Routers)
	return inID(l.fabric.FirstInput[routers]*l.vcs + routers/skewRouters + node - routers)
}

// addOutputs returns the most VCs that one has.
func (l *layout) addOutputs() (widest int32) {
	f := l.fabric
	widest = l.vcs
	if len(f.Links) > len(f.Channels) {
		l.firstVCs, l.channelAt = memory.Allocate[outID](len(f.Channels)+1), make([]uint32, 0, len(f.Links))
		for i, c := range f.Channels {
			links, vcs := f.Links[c.FirstLink:][:c.Branches], l.vcs
			if slices.ContainsFunc(links, func(link fabric.Link) bool { return link.Router != topology.ToSink || link.Length != links[0].Length }) {
				vcs *= c.Branches
			}
			l.firstVCs[i+1], widest = l.firstVCs[i]+outID(vcs), max(widest, vcs)
			for range vcs / l.vcs {
				l.channelAt = append(l.channelAt, uint32(i))
			}
		}
	}
	l.outs = memory.Allocate[outVC](int(l.firstVC(uint32(len(f.Channels)))))
	l.shared = len(l.outs) < len(f.Links)*int(l.vcs)
	l.queueOf = memory.Allocate[uint32](len(f.Channels))
	return widest
}

// addSwitches makes what wormhole flits need to take turns.
func (l *layout) addSwitches(widest int32) {
	channels := len(l.fabric.Channels)
	switch {
	case l.whole:
	case l.booksim:
		inputs := memory.Allocate[arbiter](int(l.fabric.FirstInput[l.fabric.Routers] + l.fabric.Sources))
		for id := range slices.Backward(l.ins) {
			inputs[l.ins[id].input()].nextVC = uint8(id)
		}
		l.arbiters[inputSide] = inputs
		fallthrough
	case l.Period > 1 || widest > outletVCs:
		l.arbiters[outputSide] = memory.Allocate[arbiter](channels)
	default:
		l.outlets = true
	}
}

func (l *layout) connect(channel uint32) {
	f := l.fabric
	c, out := f.Channels[channel], l.firstVC(channel)
	for _, link := range f.Links[c.FirstLink:][:int32(l.firstVC(channel+1)-out)/l.vcs] {
		o := outVC{credits: l.buffer, down: none, holder: none}
		var upPost uint32
		switch flit, credit := l.delays(int64(link.Length), c.Node >= f.Routers && link.Router >= 0, link.Router == topology.ToSink); {
		case link.Router == topology.ToSink:
			o.post = l.post(flit, int(l.tileOf[c.Node]))
			l.careful = l.careful || l.booksim && (l.least > 0 || int64(l.buffer) < flit+credit)
		case link.Router >= 0:
			o.down, o.post = l.firstIn(link.Router)+inID(link.Input*l.vcs), l.post(flit, int(l.tileOf[link.Router]))
			if upPost = l.post(credit, int(l.tileOf[c.Node])); credit == 1 && l.tileOf[c.Node] == l.tileOf[link.Router] && !l.whole {
				upPost |= byHand
			}
			l.keepUp = l.keepUp && (c.Node < f.Routers || flit+credit <= int64(l.buffer))
			l.quickestFlit, l.quickestCredit = min(l.quickestFlit, flit), min(l.quickestCredit, credit)
		}
		for range l.vcs {
			if l.outs[out] = o; o.down != none {
				l.ins[o.down].up, l.ins[o.down].upPost = out, upPost
				o.down++
			}
			out++
		}
	}
}

// byHand marks a post whose credits can be counted at once, with no event unless they wake a sleeper.
// They take one tick and stay in their tile, which reads no credits between a switch and the next tick.
const byHand = 1 << 31

func (l *layout) post(delay int64, tile int) uint32 { return uint32(delay)<<l.tileBits | uint32(tile) }

// flight returns the ticks from the sending of a flit until it can be used at the far end.
func (l *layout) flight(o *outVC) int64 { return int64(o.post >> (l.tileBits & 31)) }

func (l *layout) firstVC(channel uint32) outID {
	if l.firstVCs != nil {
		return *l.firstVCs.at(channel)
	}
	return outID(channel) * outID(l.vcs)
}

func (l *layout) channelOf(out outID) uint32 {
	if l.firstVCs == nil {
		return uint32(out) / uint32(l.vcs)
	}
	return l.channelAt[uint32(out)/uint32(l.vcs)]
}

func (l *layout) node(id inID) int32 { return l.ins.at(id).node }

// atPort reports whether a packet leaves a source or goes to a sink, where a channel carries one flit a period.
func (l *layout) atPort(vc *inVC, out outID) bool {
	return vc.isSource() || l.outs.at(out).down == none
}

// port returns a source's number.
func (l *layout) port(source inID) int32 { return int32(source - l.firstSource) }

func (l *layout) front(id inID) *packet { return l.ins.at(id).front() }

// link returns the first VC of a step's link.
func (l *layout) link(step *fabric.Step) outID {
	if !l.shared {
		return outID(step.Link * l.vcs)
	}
	first, end := l.firstVCs[step.Channel], l.firstVCs[step.Channel+1]
	return min(first+outID((step.Link-l.fabric.Channels[step.Channel].FirstLink)*l.vcs), end-outID(l.vcs))
}
