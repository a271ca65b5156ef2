package fast

import (
	"slices"

	"dualnet/photonic/internal/medium"
	"dualnet/sim"
	"dualnet/sim/retry"
	"dualnet/topology"
	"dualnet/topology/dual"
)

// portLosses is the optical loss of whole paths, but for laps. On the digraph each input is a
// digit of the source, and each output and branch is made of the sink's digits. So a path's loss
// is the sum of a part for each end.
type portLosses struct{ bySource, bySink []int32 }

// newPortLosses returns nil if loss is not followed, or is no such sum.
func newPortLosses(config *medium.Config, layout *dual.Layout) *portLosses {
	const mostListedPorts = 1 << 24
	light := config.Light
	if light == nil || layout.Base.Kind != dual.Digraph || config.Network.Faults != nil || layout.Ports > mostListedPorts ||
		slices.ContainsFunc(light.Stages, func(s sim.LightStage) bool { return s.Straight != 0 }) {
		return nil
	}
	walker := topology.Walker{Wiring: layout, Routing: config.Network.Routing}
	loss := func(src, dst int) (sum int32) {
		column, input := -1, 0
		for link, end := range walker.Walk(topology.Trip{Src: src, Dst: dst}) {
			if link.From.IsSource() {
				sum = light.Fixed + light.Source[link.Branch]
			} else {
				sum += light.Stages[column].Through(input, link.Output, link.Branch, 0)
			}
			column, input = column+1, end.Input
		}
		return sum
	}
	l, shared := &portLosses{make([]int32, layout.Ports), make([]int32, layout.Ports)}, loss(0, 0)
	for port := range layout.Ports {
		l.bySource[port], l.bySink[port] = loss(port, 0)-shared, loss(0, port)
	}
	return l
}

func (l *portLosses) add(attempts []retry.Attempt, order []int32) {
	for _, i := range order {
		a := &attempts[i]
		a.Loss += l.bySource[a.Src] + l.bySink[a.Dst]
	}
}
