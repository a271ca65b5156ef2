// Package bufferless simulates switching without buffers, on dual networks and on classic ones:
// an attempt that loses a contention is dropped, and its source sends it again.
//
// [Settings] runs traffic through a network, and [Send] sends a set of flows once. Each can use
// either of two engines, which give the same results.
package bufferless

import (
	"dualnet/sim"
	"dualnet/sim/retry"
	"dualnet/topology/dual"
	"dualnet/topology/setting"
)

// Engine names a way to simulate.
type Engine string

// The engines.
const (
	// Fast works only when an attempt starts.
	Fast Engine = "fast"
	// Tick carries every flit through every element, and checks the payload. It defines the model.
	Tick Engine = "tick"
)

// Arbitration is how the attempts that start in one period are ranked.
type Arbitration string

// The ways to rank.
const (
	Random       Arbitration = "random"
	Oldest       Arbitration = "oldest"
	LowestSource Arbitration = "lowest-source"
)

// Settings is a sim.Spec for bufferless switching.
type Settings struct {
	Slotted     *bool          `key:"slotted" default:"true" help:"Start attempts only at multiples of the longest packet's time. False is quicker at light load, but saturates sooner and lets a source capture a hot sink."`
	Arbitration Arbitration    `key:"arbitration" default:"random" choices:"random|oldest|lowest-source" help:"Rank of the attempts that start in one period: drawn for each attempt, by packet creation, or by source."`
	Engine      Engine         `key:"engine" default:"fast" choices:"fast|tick" help:"The tick engine steps every element in every tick and checks payloads. It gives the same results as the fast one."`
	Retry       retry.Settings `key:"retry"`
}

// Ignores implements sim.Spec.
func (*Settings) Ignores(string, sim.Setup) string { return "" }

// Plan implements sim.Spec.
func (s *Settings) Plan(setup sim.Setup) (sim.Model, error) {
	if err := setting.Complete(s); err != nil {
		return nil, err
	}
	if setup.Traffic.Copied() {
		return nil, setting.Errorf("switching", "bufferless routers cannot copy packets, as spread: %s needs; "+
			"write spread: unicasts, or use buffered switching with queues: output", setup.Traffic.Spread)
	}
	if err := Check(setup.Network, s.Engine); err != nil {
		return nil, err
	}
	if layout, ok := dual.Of(setup.Network); ok && layout.HeaderFlits() > 0 && !*s.Slotted {
		return nil, setting.Errorf("slotted", "control: header needs synchronised sources; write slotted: true, or another control")
	}
	if err := setup.CheckLinks(); err != nil && *setup.Flow.RouterTicks == 0 { // an arrival is known from the first router on
		return nil, err
	}
	m := newModel(setup, *s.Slotted)
	if s.Engine == Tick && !m.lockstep {
		return nil, unevenPaths(setup.Network)
	}
	m.complete(&s.Retry)
	m.settings = *s
	return m, nil
}
