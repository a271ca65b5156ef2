package buffered

import (
	"fmt"
	"math"
	"unsafe"

	"dualnet/sim"
	"dualnet/sim/internal/fabric"
	"dualnet/topology"
	"dualnet/traffic"
)

// rules is the settings in the form that the engine uses. Times are in ticks.
type rules struct {
	fabric.Timing
	vcs, buffer int32
	send        int64 // the overhead before a packet may start

	whole   bool // packets move whole: cut-through or store-and-forward
	store   bool // store-and-forward
	booksim bool

	// These are zero in an ideal router.
	routing                      int64 // from a head's reaching the front of its buffer until it asks for a VC
	allocation                   int64 // from the grant of a VC until the head asks for the switch
	traversal                    int64 // from the grant of the switch until the flit is on the link
	crossing                     int64 // the part of that which is spent in the switch
	creditDelay                  int64
	speculative                  bool
	vcAllocator, switchAllocator allocator

	least int32 // the credits that a wormhole VC must have to be granted

	patience int64 // for which a head puts off an escape that strays; 0 if none can
}

// allocator is an Allocator. iSLIP is the output-first one with iterations and without priorities.
type allocator struct {
	outputFirst bool
	iterations  int
	handicap    uint64 // of a speculative request's key
}

func newRules(s *Settings, setup sim.Setup) rules {
	r := rules{
		Timing: fabric.NewTiming(setup), vcs: int32(s.VCs), buffer: int32(s.BufferFlits), send: int64(setup.Flow.SendTicks),
		whole: setup.Flow.Switching != sim.Wormhole, store: setup.Flow.Switching == sim.StoreAndForward,
		booksim: s.Router == BookSim, least: 1,
	}
	if !r.booksim {
		return r
	}
	r.routing, r.allocation = int64(*s.RoutingTicks), int64(s.VCAllocTicks)
	r.traversal, r.creditDelay = int64(s.SwitchAllocTicks+s.SwitchTicks), int64(s.CreditTicks)
	r.crossing = int64(s.SwitchTicks)
	if r.speculative = s.Speculative; r.speculative {
		r.allocation, r.traversal = 1, int64(max(s.VCAllocTicks, s.SwitchAllocTicks)+s.SwitchTicks)
	}
	r.vcAllocator, r.switchAllocator = s.allocator(s.VCAllocator), s.allocator(s.SwitchAllocator)
	if r.least = 0; s.WaitForTailCredit {
		r.least = r.buffer
	}
	return r
}

func (p *Pipeline) allocator(name Allocator) allocator {
	const lastOfInput, lastOfAll = 1 << 8, 1 << 63
	if name == ISLIP {
		return allocator{outputFirst: true, iterations: p.AllocatorIterations, handicap: lastOfInput}
	}
	return allocator{outputFirst: name == OutputFirst, iterations: 1, handicap: lastOfAll}
}

// delays returns the ticks from a flit's sending until it can be used at the far end of a link,
// and from its leaving the buffer there until its credit can be spent. BookSim's links to and
// from terminals take one tick, whatever link_ticks is.
func (r *rules) delays(length int64, fromSource, toSink bool) (flit, credit int64) {
	link := length * r.Link
	switch {
	case !r.booksim && toSink:
		return link, 0
	case !r.booksim:
		return link + r.Router, max(1, link)
	case fromSource:
		return length + 1, length + 1
	case toSink:
		link = length
	}
	return r.traversal + link, link + 1 + r.creditDelay
}

// creditLoop returns the ticks from spending a credit on a link between routers until it is back.
func (r *rules) creditLoop(length int64) int64 {
	flit, credit := r.delays(length, false, false)
	return flit + credit
}

// reachOf returns the greatest delay of an event, in a network whose longest link has a length.
func (r *rules) reachOf(length int64) int64 {
	flit, credit := r.delays(length, false, false)
	sinkFlit, sinkCredit := r.delays(length, false, true)
	return max(flit, r.routing+1, credit, sinkFlit+sinkCredit) + max(0, r.crossing-1)
}

// tail returns the ticks from a packet's first flit to its last, if nothing holds it up.
func (r *rules) tail(flits int32) int64 { return int64(flits-1) * r.Period }

// parcelled reports whether packets are shared among ports or lanes.
func (r *rules) parcelled() bool { return r.Parts > 1 || r.Lanes > 1 }

type model struct {
	rules
	network   *topology.Network
	census    fabric.Census
	profile   traffic.Profile
	reach     int64
	linkShare float64 // as in sim.Facts
}

// Facts implements [sim.Model].
func (m *model) Facts() sim.Facts {
	buffers := float64(m.census.Inputs)
	if channels := m.network.Cost.Channels; !m.network.Wiring.Size().Layered && channels != nil && channels.IsInt64() {
		// The inputs at the edge of a mesh have no link, and so no buffer.
		buffers = min(buffers, float64(channels.Int64())+float64(m.network.Wiring.Size().Sources))
	}
	var caution string
	if int64(m.vcs) < min(m.Period, mostVCs) && !m.whole && m.Periods(float64(m.profile.LongestPacket)) > 1 {
		caution = fmt.Sprintf("a worm moves one flit a period, so with vcs: %d worms use only %[1]d of a channel's %d ticks; write vcs: %d, unless that is meant", m.vcs, m.Period, min(m.Period, mostVCs))
	}
	return sim.Facts{
		Caution:       caution,
		Bytes:         fabric.Whole(m.bytes()),
		BufferedFlits: fabric.Whole(buffers * float64(m.vcs) * float64(m.buffer) * float64(m.Lanes)),
		Capacity:      m.Capacity(m.profile),
		Slot:          1,
		LinkShare:     m.linkShare,
	}
}

// bytes estimates the memory of a run at overload, when the buffers on every port's path are full.
func (m *model) bytes() float64 {
	const (
		usualPath  = 16 // buffers that one port's packets fill
		usualDepth = 64 // packets in a buffer; deeper ones fill only under long overload
	)
	packetBytes := float64(unsafe.Sizeof(packet{}) + unsafe.Sizeof(head{}))
	if m.parcelled() {
		packetBytes += float64(unsafe.Sizeof(fabric.Parcel{}))
	}
	sources, vcs := float64(m.network.Wiring.Size().Sources), float64(m.vcs)
	inputs, links := float64(m.census.Inputs)+sources, float64(m.census.Links)
	const inBytes, endBytes = unsafe.Sizeof(inVC{}) + 16, unsafe.Sizeof(arbiter{}) + 8 // with times and places in lists
	state := vcs*(inputs*float64(inBytes)+links*float64(unsafe.Sizeof(outVC{})+8)) + (inputs+float64(m.census.Channels))*float64(endBytes)
	depth := min(usualDepth, math.Ceil(float64(m.buffer)/m.Periods(max(1, m.profile.MeanPacket))))
	wheel := 2 * float64(m.reach) * float64(unsafe.Sizeof(slot{}))
	return float64(m.census.Bytes()) + state + wheel + min(inputs, usualPath*sources)*vcs*depth*packetBytes
}

// LoneLatency implements [sim.Model].
func (m *model) LoneLatency(routers, links, flits float64) float64 {
	flight, tails := m.Flight(routers, links), 1.0
	if m.store {
		tails += routers
	}
	if m.booksim {
		stages := m.routing + m.allocation + m.traversal
		if m.speculative {
			stages--
		}
		flight = routers*float64(stages) + (links-2)*float64(m.Link) + 3 + min(1, flits-1)*float64(m.crossing-1)
	}
	flit, credit := m.delays(1, false, routers <= 1 && m.booksim)
	stalls, known := m.Stalls(routers, links, flits, m.buffer, flit+credit)
	if !known {
		return 0
	}
	return flight + tails*m.Tail(flits) + stalls
}

// Start implements [sim.Model].
func (m *model) Start(env sim.Env) sim.Engine {
	return newEngine(m, env, m.grainAt(env.Load, env.Workers))
}
