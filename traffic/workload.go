// Package traffic decides who sends to whom, and when.
package traffic

import (
	"cmp"
	"iter"
	"math"
)

// Never is the tick of what will not happen.
const Never = math.MaxInt64

// Several is the Dst of a packet that the network copies; its workload is a [Multicaster].
const Several = -1

// Packet is what a source asks the network to carry.
type Packet struct {
	Created  int64 // tick
	Src, Dst int32
	Flits    int32
	Tag      uint32 // the workload's own note, handed back unchanged
}

// Workload creates the packets of one run. A source's queue is never stored unless it must be:
// the next packet is drawn when the network takes the last, so overload costs no memory.
//
// Unless the workload is a [Listener] or a [Script], calls for different sources may be concurrent.
type Workload interface {
	// Next removes and returns a source's next packet, in order of creation. The packet's
	// tick may lie in the future, and is Never if there is none.
	Next(src int32) Packet
	// Ahead yields the packets that Next would return, and removes none.
	Ahead(src int32) iter.Seq[Packet]
}

// Filler is a workload that can write Next's packets in place, which is much quicker than returning them.
type Filler interface {
	// Fill writes the next packet of each of some sources at its place in heads, whose Src is already set.
	// Unlike those that Next returns, they are not checked.
	Fill(heads []Packet, sources []int32)
}

// Memoryless is a workload whose backlog may be counted without drawing its packets.
type Memoryless interface {
	// Odds returns what a source may create in a tick, which is at most one packet. It is nil unless
	// that holds, whatever came before, for all ticks and for all sources that ever send.
	Odds() []Odds
}

// Odds is the chance of a packet of some length.
type Odds struct {
	Flits  int32
	Chance float64
}

// Script is a workload that unfolds tick by tick, from a file or from what the network
// delivers. Its Next returns only packets that Advance has created.
type Script interface {
	Workload
	// Due returns the next tick at which Advance has work, or Never if only an arrival could give it any.
	Due() int64
	// Advance creates the packets of all ticks up to now, and perhaps later ones, and appends their sources to senders.
	Advance(now int64, senders []int32) ([]int32, error)
}

// Listener is a workload that hears what becomes of its packets, in order of tick. The order
// within a tick is the same on every engine. A Script that listens has been advanced to the
// tick before, and may answer with packets created in the same tick.
type Listener interface {
	Arrived(p Packet, sink int32, at int64) Receipt
	// Lost reports a packet, or one copy of it, that was given up or had no route.
	Lost(p Packet, at int64)
}

// Watcher is a Script that need only know when its packets end, which is quicker to tell than all that a [Listener] hears.
type Watcher interface {
	Script
	// Ended gives the tags of the packets that arrive or are lost in a tick, in no promised order.
	// It is called at the same moments as a Listener.
	Ended(tags []uint32, at int64)
}

// Receipt is what an arrival means to the workload.
type Receipt struct {
	// Completes is true if the arrival ends a transaction: a message is whole, a request has
	// its reply, or a multicast has reached every sink. Began is when that transaction was created.
	Completes bool
	Began     int64
	// Answers is true if the packet is the reply to a request from its sink.
	Answers bool
	// Overtakers is the later packets of its message that came before it, but for those that an earlier Receipt has counted.
	Overtakers int32
}

// Multicaster is a workload with packets whose Dst is [Several].
type Multicaster interface {
	// Sinks returns a packet's sinks, in rising order. The slice is valid, and must not be changed,
	// until every copy has arrived or been lost.
	Sinks(p Packet) []int32
	// Copies returns the number of sinks, also of a packet that Ahead yields.
	Copies(p Packet) int
}

// Spread is how a packet reaches several sinks.
type Spread string

// The ways to spread a packet. Only Tree and Path need the network's help.
const (
	Unicasts Spread = "unicasts"
	Tree     Spread = "tree"
	Path     Spread = "path"
)

// Ports describes the network that traffic is made for.
type Ports struct {
	Sources, Sinks int
	Radices        []int    // of a port's digits, lowest first; nil if the network has no coordinates
	Names          []string // of each port's node, and then of any other nodes; nil if they have none
}

// Plan is checked traffic for a given number of ports. It never changes, so that concurrent runs can share it.
type Plan interface {
	Profile() Profile
	// Start returns a fresh workload. Load is in flits per source per tick, and is ignored unless
	// the profile is Loaded. A workload that holds a file is an io.Closer.
	Start(load float64, seed uint64) (Workload, error)
}

// Profile is what the rest of a run must know of its traffic beforehand.
type Profile struct {
	Name           string // for the pattern column, as in "uniform" or "trace"
	Sources, Sinks int    // in use: the network's first ones
	LongestPacket  int    // flits
	MeanPacket     float64
	ShortestPacket int     // flits; 0 if Lengths tells, or it is unknown
	Sampled        bool    // that mean is of the first packets only
	Lengths        []Odds  // of the packets; nil if only their mean is known
	Loaded         bool    // the load sets its rate
	Silent         float64 // the share of the sources that send nothing, if the others send at the load
	MaxLoad        float64 // the highest load that Start accepts
	Finite         bool    // it ends, and every packet is measured
	Answers        bool    // the arrival of a packet may create others in the same tick
	Closed         bool    // sources wait for answers, so that no backlog can grow
	Requesters     int     // the sources that do so
	// Memory is the ticks over which arrivals are correlated, as by bursts; 0 if they are not.
	Memory int64
	// Train is the flits that one arrival has its source send in a row if they are several packets, times such arrivals' share of all flits.
	Train float64
	// Bursts returns the flits in a source's mean burst at a load, and the share of the ticks in bursts. It is nil if there are none.
	Bursts func(load float64) (flits, share float64)
	// Phased is true if the sources may keep in step, at phases that the seed draws.
	Phased bool
	Spread Spread // empty without multicast
	// Transaction names what a Receipt completes: "message", "round_trip", "multicast", or "" if nothing.
	Transaction string
	// Addressed is true if a packet's Tag names the word that it asks for in its sink, so that
	// switches may combine requests. Tag 0 is a word that no other packet uses.
	Addressed bool
}

// MeanOf returns the mean over the packets of a function of their flits. It is that of the mean packet if no more is known.
func (p Profile) MeanOf(f func(flits float64) float64) (mean float64) {
	if p.Lengths == nil {
		return f(max(1, p.MeanPacket))
	}
	for _, length := range p.Lengths {
		mean += length.Chance * f(float64(length.Flits))
	}
	return mean
}

// Bulk returns the length of the mean flit's packet, which in a mix is a longer one.
func (p Profile) Bulk() float64 {
	return p.MeanOf(func(flits float64) float64 { return flits * flits }) / max(1, p.MeanPacket)
}

// Shortest returns the flits of the shortest packet, or of the mean one if no more is known.
func (p Profile) Shortest() float64 {
	shortest := cmp.Or(float64(p.ShortestPacket), p.MeanPacket)
	for _, length := range p.Lengths {
		if length.Chance > 0 {
			shortest = min(shortest, float64(length.Flits))
		}
	}
	return shortest
}

// OneLength reports whether all packets are known to be equally long.
func (p Profile) OneLength() bool { return !p.Sampled && p.MeanPacket == float64(p.LongestPacket) }

// Copied reports whether routers copy packets, so that more flits can arrive than a port sends.
func (p Profile) Copied() bool { return p.Spread == Tree || p.Spread == Path }

// Demander is implemented by plans whose long-run rates are known.
type Demander interface {
	// Demand yields each sink of a source, with the flits a tick that it is sent at load 1.
	Demand(seed uint64) func(src int) iter.Seq2[int, float64]
	// BusiestSink returns the flits a tick that it receives at load 1, or 0 if only adding up the demand can tell.
	// Unless it is 0, the demand is the same for every seed.
	BusiestSink() float64
}
