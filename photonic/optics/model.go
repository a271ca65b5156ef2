package optics

import (
	"math"

	"dualnet/topology"
	"dualnet/topology/dual"
	"dualnet/topology/multistage"
)

// Model is a network built all-optically on a platform.
type Model struct {
	*Platform
	network *topology.Network

	ends   tally // what a signal meets at its transmitter and its receiver
	source stage
	stages []stage // by topology.Shape.Stage
	paths  spread  // from end to end, laps included

	routers  float64 // on the mean path
	sampled  bool    // the paths' lengths come from a sample of the routes
	elements float64 // in the whole network
	control  control
}

// control is what steers a packet through a dual network.
type control struct {
	lit         float64 // frequencies that go with each flit
	headerFlits float64 // in each lane
	filters     float64 // in the whole network
}

// Model lays a network out.
func (p *Platform) Model(network *topology.Network) *Model {
	m := &Model{Platform: p, network: network}
	switch w := network.Wiring.(type) {
	case *dual.Layout:
		m.layDual(w)
	case *multistage.Columns:
		m.layColumns(w)
	case multistage.Bus:
		m.stages = []stage{p.router(w.Node(0))}
		m.passEachStage()
	default:
		m.layDirect()
	}
	m.ends = m.ends.plus(p.transceiver(m.control.lit))
	m.paths = m.paths.then(always(m.ends))
	m.network = new(*network)
	m.network.Routing, m.network.Detour = nil, nil // which have been followed, and may be large
	return m
}

// dataWavelengths returns how many it takes to carry a flit in a tick.
func (p *Platform) dataWavelengths() float64 {
	const slack = 1e-9 // keeps rounding from adding one
	gbps := float64(p.FlitBits) / p.TickPS * 1000
	return max(1, math.Ceil(gbps/p.LineRate-slack))
}

// transceiver returns the two ends of a path. All lit wavelengths have equal shares of the power.
func (p *Platform) transceiver(controlLit float64) tally {
	data := p.dataWavelengths()
	return piece(couplers, 2, 2*p.CouplerLoss).plus(
		piece(modulator, 1, p.ModulatorLoss), piece(filterDrops, 1, p.FilterDropLoss),
		piece(dataShare, data, decibels(data)), piece(controlShare, controlLit, decibels(1+controlLit/data)))
}

// passEachStage makes the paths those that pass the source and each stage once.
func (m *Model) passEachStage() {
	m.paths, m.routers = m.source.spread(), float64(len(m.stages))
	for i := range m.stages {
		m.paths = m.paths.then(m.stages[i].spread())
	}
}

func (m *Model) layColumns(w *multistage.Columns) {
	shapes := make([]topology.Shape, w.Stages())
	for i := range shapes {
		first, switches := w.Column(i)
		shapes[i] = w.Node(topology.Node(first))
		m.stages = append(m.stages, m.router(shapes[i]))
		m.elements += float64(switches) * elementsOf(shapes[i])
	}
	// The wiring after a column shuffles the outputs of a group of its switches. In an Omega the
	// group is the whole column. In the others each column parts the rest into separate networks.
	last, parts := len(shapes)-1, 1
	for i, shape := range shapes[:last] {
		_, switches := w.Column(i)
		wiring := m.shuffle(switches/parts, shape.Outputs)
		if name := m.network.Topology; name != "omega" && name != "delta" {
			parts *= shape.Outputs
		}
		m.stages[i].common = m.stages[i].common.plus(wiring)
		if depth := w.Nest().Depth; depth > 0 { // a Clos network's second half mirrors its first
			mirror := &m.stages[last-1-i]
			if mirror.common = mirror.common.plus(wiring); i+1 == depth {
				break
			}
		}
	}
	m.passEachStage()
}
