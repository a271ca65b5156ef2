// Package sim runs one network at one load and measures it. It holds what all engines share:
// the sources, the measurement and the result. The engines are in its subpackages and in
// package photonic.
package sim

import (
	"dualnet/topology"
	"dualnet/topology/setting"
	"dualnet/traffic"
)

// Switching is how packets cross routers.
type Switching string

// The kinds of switching.
const (
	StoreAndForward Switching = "store-and-forward"
	CutThrough      Switching = "cut-through"
	Wormhole        Switching = "wormhole"
	Bufferless      Switching = "bufferless"
	Circuit         Switching = "circuit"
	Deflection      Switching = "deflection"
)

// Buffered reports whether blocked packets wait in routers.
func (s Switching) Buffered() bool { return s == StoreAndForward || s == CutThrough || s == Wormhole }

// Queues is where a buffered router keeps waiting packets.
type Queues string

// The places for queues.
const (
	FIFO         Queues = "fifo"
	VOQ          Queues = "voq"
	OutputQueues Queues = "output"
)

// Flow is the settings that every engine shares. Switching and Queues choose the engine.
type Flow struct {
	Switching    Switching `key:"switching" choices:"store-and-forward|cut-through|wormhole|bufferless|circuit|deflection" derived:"bufferless on dual networks, wormhole on others" help:"How packets cross routers."`
	Queues       Queues    `key:"queues" default:"fifo" choices:"fifo|voq|output" help:"Where buffered packets wait: at inputs, in virtual output queues, or at outputs."`
	RouterTicks  *int      `key:"router_ticks" default:"1" min:"0" max:"10000" help:"Delay of a router."`
	LinkTicks    *int      `key:"link_ticks" default:"1" min:"0" max:"10000" help:"Delay of a link."`
	SendTicks    int       `key:"send_ticks" default:"0" min:"0" max:"1000000" help:"Overhead between a packet's creation and its earliest start. It delays the packet and does not occupy the port."`
	ReceiveTicks int       `key:"receive_ticks" default:"0" min:"0" max:"1000000" help:"Overhead after a packet's last flit arrives. It delays the packet and does not occupy the port."`
}

// Ignores implements setting.Conditional.
func (f *Flow) Ignores(key string) string {
	if key == "queues" && !f.Switching.Buffered() {
		return "applies only to store-and-forward, cut-through and wormhole switching"
	}
	return ""
}

// Setup is all that an engine is told besides its own settings.
type Setup struct {
	Network *topology.Network
	Flow    Flow // completed
	Traffic traffic.Profile
	Light   *Light // nil unless the run follows optical loss
	Memo    *Memo  // nil, or shared by the setups of the same network
}

// CheckLinks is for engines that learn of an arrival only as its last link is entered. Traffic that answers must hear of it a tick sooner.
func (s *Setup) CheckLinks() error {
	if *s.Flow.LinkTicks+s.Flow.ReceiveTicks == 0 && s.Traffic.Answers {
		return setting.Errorf("link_ticks", "cannot be 0 with these routers and this traffic, which may answer a packet in the tick of its arrival; write link_ticks: 1, or receive_ticks: 1")
	}
	return nil
}

// Spec is an engine's settings: a pointer to a struct tagged for package setting.
type Spec interface {
	// Ignores returns why key has no effect in this setup, or "" if it has one.
	// It is called after Plan, on the completed settings. A key that has an effect at some value
	// of a number must have one at all lower values, or at all higher ones.
	Ignores(key string, setup Setup) string
	// Plan completes the settings in place, derived defaults included, and checks them against
	// the setup. It is quick and small at any size. What cannot run gives a *setting.Error.
	Plan(setup Setup) (Model, error)
}

// Model is a network with its flow control, checked and ready to run any number of times at once.
type Model interface {
	Facts() Facts
	// LoneLatency returns the mean latency of a packet in an empty network, without the
	// overheads, on a path through so many routers whose links' lengths add up to links.
	// It returns 0 if that is too little to go by.
	LoneLatency(routers, links, flits float64) float64
	// Start returns an engine at tick 0.
	Start(env Env) Engine
}

// Facts is what is known of a model before it runs.
type Facts struct {
	Bytes         int64   // an estimate of one engine's memory; it saturates and does not overflow
	BufferedFlits int64   // buffer space in all routers, or Unbounded
	Capacity      float64 // the most flits a tick that one port can send
	Slot          int64   // ticks between the instants at which packets can start; at least 1
	AckTicks      int64   // for which a lost packet waits until its source knows; 0 if none does
	// LinkShare is the most of its rate that the longest link, or a source's, can carry, if its buffers are too short for its credit loop; else 0.
	LinkShare float64
	// Caution names a setting whose effect would pass for the network's own, or is empty. It holds no figures, so that it is given once for a study.
	Caution string
}

// Unbounded is the size of queues that have no limit.
const Unbounded = -1

// Env is what one run gives its engine.
type Env struct {
	Terminals *Terminals
	Seed      uint64
	// Load is the run's, or 0 if it is unknown. An engine may size its work by it; no result may depend on it.
	Load float64
	// Workers is the most goroutines that the engine may use, at least 1. No result may depend on it.
	Workers int
	// CountChannels asks for Counters.Channels.
	CountChannels bool
}
