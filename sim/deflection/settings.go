// Package deflection is the engine for routers without buffers, in which a flit whose output is
// busy takes another. One that ends at the wrong sink enters again by the source of the same
// number, so a router with as many outputs as inputs always has one free.
//
// Each flit is routed on its own, and the sink puts the packet together. The oldest flit wins
// every contest, so it arrives, and there is no livelock. Whole worms could not promise that:
// a younger one may already hold the output, and under load they keep each other circling.
package deflection

import (
	"dualnet/sim"
	"dualnet/sim/internal/fabric"
	"dualnet/topology/setting"
)

// Settings is the engine's sim.Spec.
type Settings struct {
	Patience int `key:"patience" default:"64" min:"1" max:"1000000000" help:"Ticks for which flits that enter again may keep a port from sending its own. Then the other ports pause until it has, so that none starves."`
}

// Ignores implements sim.Spec.
func (*Settings) Ignores(string, sim.Setup) string { return "" }

// Plan implements sim.Spec.
func (s *Settings) Plan(setup sim.Setup) (sim.Model, error) {
	if err := setting.Complete(s); err != nil {
		return nil, err
	}
	if err := fabric.RefuseMulticast(setup, "switching"); err != nil {
		return nil, err
	}
	if setup.Network.Photonic {
		return nil, refuse("a multiplexer of a dual network has no other output to take")
	}
	layout, err := fabric.NewLayout(setup)
	if err != nil {
		return nil, err
	}
	switch size := setup.Network.Wiring.Size(); {
	case size.Sources != size.Sinks:
		return nil, refuse("a flit at the wrong sink enters again by the source of the same number, and the sources and sinks differ in number")
	case layout.Timing.Period > 1 || layout.Timing.Lanes > 1:
		return nil, refuse("its links have a period or lanes, and a deflected flit takes a whole link for one tick")
	case layout.Census.Narrowing:
		return nil, refuse("it has a router or bus with fewer outputs than inputs, where a flit would find none free")
	case layout.Timing.Flight(1, 1) == 0 && !size.Layered:
		return nil, setting.Errorf("link_ticks", "with router_ticks also 0, a deflected flit would go round a loop in no time; write 1 or more")
	}
	return &model{layout, *s}, nil
}

func refuse(reason string) error {
	return setting.Errorf("switching", "deflection has no meaning on this network: %s; write circuit, bufferless or a buffered switching", reason)
}

type model struct {
	*fabric.Layout
	settings Settings
}

// Facts implements sim.Model.
func (m *model) Facts() sim.Facts {
	const nodeBytes, channelBytes, flitBytes = 80, 12, 160
	underWay := 1 + m.Timing.Flight(1, 1) // flits on one channel
	bytes := nodeBytes*float64(m.Census.Nodes) + float64(m.Census.Channels)*(channelBytes+flitBytes*underWay)
	return sim.Facts{Bytes: m.Census.Bytes() + fabric.Whole(bytes), Capacity: m.Capacity(), Slot: 1}
}

// LoneLatency implements sim.Model.
func (m *model) LoneLatency(routers, links, flits float64) float64 {
	return m.Timing.Flight(routers, links) + m.Timing.Tail(flits)
}
