package multistage

import (
	"dualnet/topology"
	"dualnet/topology/analysis"
	"dualnet/topology/internal/divide"
)

type recirculatingSpec struct {
	Square
	OnePath
}

func (s *recirculatingSpec) Build() (*topology.Network, error) {
	n, err := s.complete(s)
	if err != nil {
		return nil, err
	}
	k := s.Radix
	w := &Recirculating{ports: s.Ports, radix: k, weights: make([]divide.Divisor, n)}
	for i := range w.weights {
		w.weights[i] = divide.By(power(k, i))
	}
	cost := topology.Cost{
		Ports: product(s.Ports), Switches: product(s.Ports / k), Crosspoints: product(s.Ports/k, 2*k, 2*k),
		Channels: product(s.Ports), Stages: 1, Wavelengths: 1,
	}
	return &topology.Network{Topology: "shuffle-exchange", Wiring: w, Routing: w, Cost: cost}, nil
}

// Recirculating is the wiring and the routing of the shuffle-exchange network. The first k inputs
// and outputs of a router serve sources and sinks; the other k lead through the shuffle again.
// A trip's State counts its passes. Each pass has its own class of virtual channels, so no packet
// waits for one that has made fewer passes.
type Recirculating struct {
	ports, radix int
	weights      []divide.Divisor // of each digit of an address
}

// Size implements topology.Wiring.
func (w *Recirculating) Size() topology.Size {
	return topology.Size{Sources: w.ports, Sinks: w.ports, Routers: w.ports / w.radix}
}

// Node implements topology.Wiring.
func (w *Recirculating) Node(n topology.Node) topology.Shape {
	if n.IsSource() {
		return sourceShape()
	}
	return topology.Shape{Inputs: 2 * w.radix, Outputs: 2 * w.radix, Branches: 1}
}

// Follow implements topology.Wiring.
func (w *Recirculating) Follow(l topology.Link) topology.End {
	k, routers := w.radix, w.ports/w.radix
	switch {
	case l.From.IsSource():
		input, router := split(l.From.Port(), routers)
		return topology.End{Router: router, Input: input}
	case l.Output < k:
		return topology.End{Router: topology.ToSink, Input: int(l.From)*k + l.Output}
	}
	input, router := split(int(l.From)*k+l.Output-k, routers)
	return topology.End{Router: router, Input: k + input}
}

// Formulas implements analysis.Formulaic. The routers form a de Bruijn digraph.
func (w *Recirculating) Formulas() analysis.Formulas {
	return analysis.Formulas{Degree: w.radix, Diameter: len(w.weights) - 1}
}

// Traits implements topology.Routing.
func (w *Recirculating) Traits() topology.Traits {
	return topology.Traits{Name: destinationTag, Classes: max(1, len(w.weights)-1), DeadlockFree: true}
}

// Hops implements topology.Routing.
func (w *Recirculating) Hops(at topology.Node, trip topology.Trip, hops []topology.Hop) []topology.Hop {
	if at.IsSource() {
		return through(hops, 0)
	}
	last := len(w.weights) - 1
	passes := min(int(trip.State), last)
	set, output := split(quotient(trip.Dst, w.weights[last-passes]), w.radix)
	// The router's low digits are those set so far. If not, the packet was deflected, and starts again.
	if _, low := split(int(at), w.weights[passes].Value); low != set {
		passes, output = 0, quotient(trip.Dst, w.weights[last])
	}
	if passes == last {
		return through(hops, output)
	}
	return topology.AppendHop(hops, w.radix+output, int8(passes), uint32(passes+1))
}

// IgnoresSource lets analysis work sink by sink.
func (*Recirculating) IgnoresSource() bool { return true }
