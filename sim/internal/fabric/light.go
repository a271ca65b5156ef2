package fabric

import (
	"dualnet/sim"
	"dualnet/topology/random"
)

// Light follows optical loss, in thousandths of a dB, over a Fabric's links.
type Light struct {
	light  *sim.Light
	fabric *Fabric
	stages []int32 // by router
	errors random.Stream
}

// NewLight returns nil if light is.
func NewLight(f *Fabric, light *sim.Light, seed uint64) *Light {
	if light == nil {
		return nil
	}
	l := &Light{light, f, make([]int32, f.Routers), random.New(seed, "bit errors")}
	for router := range f.Routers {
		l.stages[router] = int32(f.Network.Wiring.Node(f.Name(router)).Stage)
	}
	return l
}

// Through returns the loss from a router's input, or from a source, to the far end of a link.
func (l *Light) Through(input, link int32) int32 {
	f := l.fabric
	c := f.Links[link].Channel
	node, branch := f.Channels[c].Node, link-f.Channels[c].FirstLink
	if node >= f.Routers {
		return l.light.Fixed + l.light.Source[branch]
	}
	return l.light.Stages[l.stages[node]].Through(int(input), int(c-f.FirstChannel[node]), int(branch), 0)
}

// Lap returns the loss of one trip through a router's delay line.
func (l *Light) Lap(router int32) int32 { return l.light.Stages[l.stages[router]].Lap }

// Corrupts draws whether a packet that has met so much loss arrives with a wrong bit.
func (l *Light) Corrupts(loss, flits int32) bool {
	return l.light.Corruption != nil && l.errors.Float64() < l.light.Corruption(loss, flits)
}
