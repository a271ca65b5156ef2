package sim

import (
	"dualnet/traffic"
)

// Engine moves packets from its terminals' sources to their sinks.
type Engine interface {
	// Advance simulates the ticks before until. No result may depend on how a run is cut into
	// calls, and no goroutine outlives one. An error is a fault in the engine, as when a
	// receiver finds a wrong payload.
	Advance(until int64) error
	// InFlight counts the packets taken from sources and not yet reported as delivered or
	// dropped, one for each sink. It looks where they are kept, so that a lost one shows.
	InFlight() int64
	// Counters returns the work done since tick 0, in memory that the engine does not reuse.
	Counters() Counters
}

// Deadlocker is implemented by engines whose packets can wait for each other.
type Deadlocker interface {
	// Deadlock returns a cycle of packets that can never move again, or nil. It is called
	// between calls of Advance, and is quick when the routing is free of deadlock.
	Deadlock() []Wait
}

// Hoarder is implemented by engines whose routers can take in an overload, which then never reaches the sources.
type Hoarder interface {
	// Hoarded returns the packets that wait in unbounded queues. A multicast counts once for each sink.
	Hoarded() int64
}

// Wait is one packet in a deadlock. It waits for a channel that the next one holds.
type Wait struct {
	Src    int `json:"src"`
	Dst    int `json:"dst"`
	Router int `json:"router"`
	Output int `json:"output"`
	VC     int `json:"vc"`
}

// Delivery reports that a packet's last flit reaches a sink.
type Delivery struct {
	Packet   traffic.Packet
	Started  int64 // tick at which its first attempt began
	Arrived  int64 // tick at which its last flit arrives
	Sink     int32 // Packet.Dst, unless that is traffic.Several
	Hops     int32 // routers passed
	Attempts int32 // at least 1
	Loss     int32 // optical loss on the way, in thousandths of a dB; 0 without Setup.Light
	Word     int64 // what a fetch-and-add returned, or the word computed in the channel up to this sink; else 0
}

// Convoy is how some packets all go: each to one sink, in attempts that start and arrive together, with no optical loss.
type Convoy struct {
	Started, Arrived int64 // of those attempts
	Flits, Hops      int32 // of each
}

// Retried is a packet whose first attempt was lost.
type Retried struct {
	Packet   traffic.Packet
	Started  int64 // as in a Delivery
	Attempts int32 // one under way included
	Next     int32 // for the engine's own lists
}

// Fate is what became of a packet.
type Fate string

// The fates of a packet.
const (
	Delivered   Fate = "delivered"
	GivenUp     Fate = "given-up"    // it used all its attempts
	Unreachable Fate = "unreachable" // faults left it no route
)

// Counters is the work that only an engine can count. An engine leaves alone what does not apply to it.
type Counters struct {
	// Resends counts attempts after a packet's first, and ResentFlits their flits.
	Resends     int64 `json:"resends,omitempty"`
	ResentFlits int64 `json:"resent_flits,omitempty"`
	// UnsentFlits counts those of all attempts that an abort cut off.
	UnsentFlits int64 `json:"-"`
	// LostPasses counts the routers that lost attempts reached.
	LostPasses int64 `json:"lost_passes,omitempty"`
	// Laps counts trips of first flits through delay lines.
	Laps        int64 `json:"laps,omitempty"`
	Deflections int64 `json:"deflections,omitempty"`
	// Relayed counts the flits that a wrong sink has received, to send them again.
	Relayed int64 `json:"-"`
	// Combined counts requests that merged with another in a router.
	Combined int64 `json:"combined,omitempty"`
	// Computed counts words that were computed in the channel to the end of their path, and checked.
	Computed int64 `json:"computed,omitempty"`
	// LinkFlits counts flits times links crossed, where routers copy or merge packets.
	LinkFlits int64 `json:"link_flits,omitempty"`
	// Overheard counts the flits that a bus brings to further receivers than one.
	Overheard int64 `json:"-"`
	// Replied counts the flits of replies that have come back on wires of their own.
	Replied int64  `json:"-"`
	Losses  []Loss `json:"losses,omitempty"`
	// Channels counts the flits sent on each router output, in all lanes, in order of router and then output.
	Channels []int64 `json:"-"`
}

// Loss counts the attempts lost at one place for one cause.
type Loss struct {
	Stage int    `json:"stage,omitempty"` // of switches, from 1; 0 if lost elsewhere
	Layer int    `json:"layer,omitempty"` // of multiplexers, from 1 in the order met; 0 if lost elsewhere
	Cause string `json:"cause"`           // as route prints it: mux, overrun, line-busy, collision, bit-error, …
	Count int64  `json:"count"`
}
