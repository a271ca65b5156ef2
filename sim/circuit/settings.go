// Package circuit is the engine for circuit switching. A probe reserves a path channel by
// channel, an acknowledgement returns from the sink, and then the data flows. A blocked probe
// releases what it has reserved, and is tried again.
//
// It works only when a probe reaches a router, so its cost does not grow with packet length.
package circuit

import (
	"dualnet/sim"
	"dualnet/sim/internal/fabric"
	"dualnet/sim/retry"
	"dualnet/topology/dual"
	"dualnet/topology/setting"
)

// Settings is the engine's sim.Spec.
type Settings struct {
	Retry    retry.Settings `key:"retry"`
	Patience int            `key:"patience" default:"32" min:"1" max:"1000000000" help:"Blocked probes after which a packet queues for the right, which one has at a time, to wait at a busy channel. This keeps any from starving."`
}

// Ignores implements sim.Spec.
func (s *Settings) Ignores(key string, _ sim.Setup) string {
	switch key {
	case "retry.ack_ticks", "retry.window", "retry.abort":
		return "does not apply to circuit switching, where a source hears from its one probe by the path itself"
	}
	return ""
}

// Plan implements sim.Spec.
func (s *Settings) Plan(setup sim.Setup) (sim.Model, error) {
	if err := setting.Complete(s); err != nil {
		return nil, err
	}
	if err := fabric.RefuseMulticast(setup, "switching"); err != nil {
		return nil, err
	}
	layout, err := fabric.NewLayout(setup)
	if err != nil {
		return nil, err
	}
	m := &model{Layout: layout, settings: *s}
	if parts, ok := dual.Of(setup.Network); ok {
		m.header = int64(parts.HeaderFlits()) * m.Timing.Period
	}
	return m, nil
}

type model struct {
	*fabric.Layout
	settings Settings
	header   int64 // ticks by which a probe that is a header of flits delays its acknowledgement
}

// Facts implements sim.Model.
func (m *model) Facts() sim.Facts {
	const portBytes = 512
	slots := float64(m.Census.Channels) * float64(m.Timing.Period+1)
	bytes := 8*slots + portBytes*float64(m.Setup.Network.Wiring.Size().Sources)
	return sim.Facts{Bytes: m.Census.Bytes() + fabric.Whole(bytes), Capacity: m.Capacity(), Slot: 1}
}

// LoneLatency implements sim.Model: probe, acknowledgement and data each cross the links.
func (m *model) LoneLatency(routers, links, flits float64) float64 {
	return m.Timing.Flight(routers, 3*links) + m.Timing.Tail(flits) + float64(m.header)
}
