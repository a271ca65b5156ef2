package buffered

import (
	"math/bits"
	"slices"

	"dualnet/sim/internal/fabric"
	"dualnet/topology"
)

// layout is the state of every buffer and channel. It is cut into tiles of consecutive nodes,
// small enough to stay in a core's cache while they are stepped.
//
// A post is where an event goes, as its delay << tileBits | its tile.
type layout struct {
	rules
	fabric *fabric.Fabric

	// By input VC: vcs for each input of a router, and then one for each source.
	ins         table[inID, inVC]
	lines       table[inID, line]
	freeAt      table[inID, int64] // when a source or a whole packet may follow the last, or a paced flit
	wholeAt     []int64            // store-and-forward: the tick from which the tail of its last packet could leave
	firstSource inID

	// By output VC.
	outs table[outID, outVC]
	// Where packets move whole, a packet's credits are counted when the first arrives, and the
	// others follow one a period. A ramp ends at the tick of the last.
	rampEnds table[outID, int64]
	tails    []int64 // the tick after the last whole packet's tail leaves; nil if the period is 1
	lags     []int32 // the ticks in its post that its latest flit lost in the switch; nil if none can

	// By channel. The VCs of all its branches share it, and branches that all lead to sinks share one set.
	firstVCs  table[uint32, outID]  // with one more at the end; nil if each has one set
	queueOf   table[uint32, uint32] // its queue's place in its tile, from 1, or 0
	outlets   table[uint32, outlet] // nil unless an ideal wormhole router can use them
	busyUntil table[uint32, int64]  // with a whole packet, a paced port, or a switch of several ticks
	full      []bool                // an adaptive head has found no wormhole VC to be had, and none has been offered since
	sent      []int64               // the flits of the packets whose heads have passed; nil unless they are to be counted

	arbiters [2]table[uint32, arbiter] // by side; nil where there are none
	// By node, the heads that wait for any of several outputs. Nil if the routing gives no choice.
	undecided [][]chooser
	stages    []stages // by router; nil if no stage takes more than a tick

	// alike is true if heads that wait for one link all ask for the same, so that the oldest will get it.
	alike bool
	// careful is true if flits are paced or delayed in the switch, or if a sink's credits can hold up a flit or a grant.
	careful bool

	tileOf     []int32 // by node
	tileStarts []inID  // with one more at the end
	tileBits   uint
	lookahead  int64 // the least delay of an event
	reach      int64 // the greatest
}

func newLayout(m *model, g grain) *layout {
	f := fabric.New(m.network)
	l := &layout{rules: m.rules, fabric: f, lookahead: never, careful: m.Period > 1 || m.crossing > 1}
	l.alike = !m.booksim && m.network.Routing.Traits().Classes <= 1 && (!m.whole || m.profile.MeanPacket == float64(m.profile.LongestPacket))
	l.addInputs()
	widest := l.addOutputs()
	l.cut(g)
	for channel := range uint32(len(f.Channels)) {
		l.connect(channel)
	}
	l.addSwitches(widest)
	if m.network.Routing.Traits().Selection != topology.Single || m.network.FinalRouting().Traits().Selection != topology.Single {
		l.undecided, l.full = make([][]chooser, f.Routers+f.Sources), make([]bool, len(f.Channels))
	}
	if max(l.routing, l.allocation, l.crossing) > 1 {
		l.stages = make([]stages, f.Routers)
	}
	if l.crossing > 1 {
		l.lags = make([]int32, len(l.outs))
	}
	if l.whole || l.careful {
		l.busyUntil = fabric.Allocate[int64](len(f.Channels))
	}
	if l.whole {
		l.rampEnds = fabric.Allocate[int64](len(l.outs))
	}
	if l.store {
		l.wholeAt = fabric.Allocate[int64](len(l.ins))
	}
	if l.whole && l.Period > 1 {
		l.tails = make([]int64, len(l.outs))
	}
	return l
}

func (l *layout) addInputs() {
	f := l.fabric
	l.firstSource = inID(f.FirstInput[f.Routers] * l.vcs)
	total := int(l.firstSource) + int(f.Sources)
	l.ins, l.lines, l.freeAt = fabric.Allocate[inVC](total), fabric.Allocate[line](total), fabric.Allocate[int64](total)
	id, input := 0, uint32(0)
	for node := range f.Routers + f.Sources {
		inputs, vcs := l.shape(node)
		for range inputs {
			for range vcs {
				l.ins[id].ends[inputSide], l.ins[id].up, l.lines[id].node = input, none, node
				id++
			}
			input++
		}
	}
}

// shape returns a node's inputs, and the VCs of each.
func (l *layout) shape(node int32) (inputs, vcs int32) {
	if f := l.fabric; node < f.Routers {
		return f.FirstInput[node+1] - f.FirstInput[node], l.vcs
	}
	return 1, 1
}

// addOutputs returns the most VCs that one has.
func (l *layout) addOutputs() (widest int32) {
	f := l.fabric
	widest = l.vcs
	if len(f.Links) > len(f.Channels) {
		l.firstVCs = make([]outID, len(f.Channels)+1)
		for i, c := range f.Channels {
			links, vcs := f.Links[c.FirstLink:][:c.Branches], l.vcs
			if slices.ContainsFunc(links, func(link fabric.Link) bool { return link.Router != topology.ToSink || link.Length != links[0].Length }) {
				vcs *= c.Branches
			}
			l.firstVCs[i+1], widest = l.firstVCs[i]+outID(vcs), max(widest, vcs)
		}
	}
	l.outs = fabric.Allocate[outVC](int(l.firstVC(uint32(len(f.Channels)))))
	l.queueOf = fabric.Allocate[uint32](len(f.Channels))
	return widest
}

// addSwitches makes what wormhole flits need to take turns.
func (l *layout) addSwitches(widest int32) {
	channels := len(l.fabric.Channels)
	switch {
	case l.whole:
	case l.booksim:
		inputs := fabric.Allocate[arbiter](int(l.ins[len(l.ins)-1].input()) + 1)
		for input := range inputs {
			inputs[input].nextVC = uint8(input * int(l.vcs))
		}
		l.arbiters[inputSide] = inputs
		fallthrough
	case l.Period > 1 || widest > outletVCs:
		l.arbiters[outputSide] = fabric.Allocate[arbiter](channels)
	default:
		l.outlets = fabric.Allocate[outlet](channels)
		for channel := range l.outlets {
			l.outlets[channel].first = l.firstVC(uint32(channel))
		}
	}
}

// cut assigns nodes to tiles.
func (l *layout) cut(g grain) {
	f := l.fabric
	longest := int32(1)
	for _, link := range f.Links {
		longest = max(longest, link.Length)
	}
	l.reach = l.reachOf(int64(longest))

	// Where a source has many VCs to itself most are idle, and a tile must be larger to have as much work.
	const busyVCs = 16
	tileVCs := g.tileVCs * max(1, len(l.ins)/int(f.Sources)/busyVCs)
	if len(l.ins) < g.wideVCs || len(l.ins) >= g.coldVCs {
		tileVCs = max(tileVCs, g.wideVCs)
	}
	// Each tile has a wheel as long as the longest delay, so long delays make tiles larger.
	tileVCs = max(tileVCs, int(int64(len(l.ins))*l.reach/mostSlots)+1)
	if l.Parts > 1 {
		tileVCs = len(l.ins) // the ports of a node act together
	}
	l.tileOf, l.tileStarts = make([]int32, f.Routers+f.Sources), []inID{0}
	var tile int32
	var id inID
	for node := range l.tileOf {
		if int(id-l.tileStarts[tile]) >= tileVCs {
			tile, l.tileStarts = tile+1, append(l.tileStarts, id)
		}
		l.tileOf[node] = tile
		inputs, vcs := l.shape(int32(node))
		id += inID(inputs * vcs)
	}
	l.tileStarts, l.tileBits = append(l.tileStarts, id), uint(bits.Len32(uint32(tile)))
}

func (l *layout) connect(channel uint32) {
	f := l.fabric
	c, out := f.Channels[channel], l.firstVC(channel)
	for _, link := range f.Links[c.FirstLink:][:int32(l.firstVC(channel+1)-out)/l.vcs] {
		o := outVC{credits: l.buffer, down: none, holder: none, bidder: none, channel: channel}
		var upPost uint32
		switch flit, credit := l.delays(int64(link.Length), c.Node >= f.Routers && link.Router >= 0, link.Router == topology.ToSink); {
		case link.Router == topology.ToSink:
			o.post = l.post(flit, int(l.tileOf[c.Node]))
			l.careful = l.careful || l.booksim && (l.least > 0 || int64(l.buffer) < flit+credit)
		case link.Router >= 0:
			o.down, o.post = inID((f.FirstInput[link.Router]+link.Input)*l.vcs), l.post(flit, int(l.tileOf[link.Router]))
			upPost, l.lookahead = l.post(credit, int(l.tileOf[c.Node])), min(l.lookahead, flit, credit)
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

// place orders the tiles within a tick. Those with only sources go first, as flits do.
func (l *layout) place(tile int32) int32 {
	if tile > l.tileOf[max(0, l.fabric.Routers-1)] {
		return -tile
	}
	return tile
}

// byHand marks a post whose credits can be counted at once, with no event unless they wake a sleeper.
const byHand = 1 << 31

// handCreditsBack marks the credits that take one tick, and go to a tile that one goroutine has
// already stepped by then. That tile cannot tell that they came early.
func (l *layout) handCreditsBack() {
	for id := range l.ins {
		vc := &l.ins[id]
		to, from := int32(vc.upPost&(1<<l.tileBits-1)), l.tileOf[l.lines[id].node]
		if vc.upPost>>l.tileBits == 1 && l.place(to) <= l.place(from) {
			vc.upPost |= byHand
		}
	}
}

func (l *layout) post(delay int64, tile int) uint32 { return uint32(delay)<<l.tileBits | uint32(tile) }

// flight returns the ticks from the sending of a flit until it can be used at the far end.
func (l *layout) flight(o *outVC) int64 { return int64(o.post >> (l.tileBits & 31)) }

func (l *layout) firstVC(channel uint32) outID {
	if l.firstVCs != nil {
		return *l.firstVCs.at(channel)
	}
	return outID(channel) * outID(l.vcs)
}

// isPort reports whether a channel leaves a source or leads to a sink, and so carries one flit a period.
func (l *layout) isPort(channel uint32) bool {
	c := &l.fabric.Channels[channel]
	return c.ToSink || c.Node >= l.fabric.Routers
}

// port returns a source's number.
func (l *layout) port(source inID) int32 { return int32(source - l.firstSource) }

func (l *layout) front(id inID) *packet { return l.lines.at(id).front() }

// wanted returns the VCs that a routed head asks for.
func (l *layout) wanted(vc *inVC) []outVC { return l.outs[vc.out:][:vc.choices] }

// link returns the first VC of a step's link.
func (l *layout) link(step *fabric.Step) outID {
	if l.firstVCs == nil {
		return outID(step.Channel * l.vcs)
	}
	first, end := l.firstVCs[step.Channel], l.firstVCs[step.Channel+1]
	return min(first+outID((step.Link-l.fabric.Channels[step.Channel].FirstLink)*l.vcs), end-outID(l.vcs))
}
