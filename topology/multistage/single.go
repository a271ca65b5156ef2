package multistage

import (
	"cmp"

	"dualnet/topology"
	"dualnet/topology/setting"
)

type crossbarSpec struct {
	Ports   int `key:"ports" required:"true" min:"1" max:"4294967296" help:"Number of sources."`
	Outputs int `key:"outputs" min:"1" max:"4294967296" derived:"ports" help:"Number of sinks."`
	OnePath
}

func (s *crossbarSpec) Build() (*topology.Network, error) {
	if err := setting.Complete(s); err != nil {
		return nil, err
	}
	s.Outputs = cmp.Or(s.Outputs, s.Ports)
	w := newColumns(crossing{}, []column{{switches: 1, inputs: s.Ports, outputs: s.Outputs}})
	return &topology.Network{Topology: "crossbar", Wiring: w, Routing: topology.Steered{Name: destinationTag, Steering: straightOut{}, DeadlockFree: true}, Cost: w.cost()}, nil
}

// straightOut steers a switch whose outputs are the sinks.
type straightOut struct{}

func (straightOut) Output(_, dst int) int { return dst }

type busSpec struct {
	Ports int `key:"ports" required:"true" min:"2" max:"2147483647" help:"Number of ports."`
	OnePath
}

func (s *busSpec) Build() (*topology.Network, error) {
	if err := setting.Complete(s); err != nil {
		return nil, err
	}
	cost := topology.Cost{
		Ports: product(s.Ports), Switches: product(1), Channels: product(0), Stages: 1, Wavelengths: 1,
		Crosspoints: product(2, s.Ports), // each port has a tap to send and a tap to receive
	}
	return &topology.Network{Topology: "bus", Wiring: Bus{s.Ports}, Routing: Bus{s.Ports}, Cost: cost}, nil
}

// Bus is the wiring and the routing of one router whose only output branches to every sink.
type Bus struct{ ports int }

// Size implements topology.Wiring.
func (b Bus) Size() topology.Size {
	return topology.Size{Sources: b.ports, Sinks: b.ports, Routers: 1, Layered: true}
}

// Node implements topology.Wiring.
func (b Bus) Node(n topology.Node) topology.Shape {
	if n.IsSource() {
		return sourceShape()
	}
	return topology.Shape{Inputs: b.ports, Outputs: 1, Branches: b.ports}
}

// Follow implements topology.Wiring.
func (Bus) Follow(l topology.Link) topology.End {
	if l.From.IsSource() {
		return topology.End{Input: l.From.Port()}
	}
	return topology.End{Router: topology.ToSink, Input: l.Branch}
}

// Traits implements topology.Routing.
func (Bus) Traits() topology.Traits {
	return topology.Traits{Name: destinationTag, Classes: 1, DeadlockFree: true}
}

// Hops implements topology.Routing.
func (Bus) Hops(at topology.Node, trip topology.Trip, hops []topology.Hop) []topology.Hop {
	if at.IsSource() {
		return through(hops, 0)
	}
	hops = through(hops, 0)
	hops[len(hops)-1].Branch = int32(trip.Dst)
	return hops
}

// through appends the hop through an output, on any virtual channel.
func through(hops []topology.Hop, output int) []topology.Hop {
	return topology.AppendHop(hops, output, topology.AnyClass, 0)
}

// IgnoresSource lets analysis work sink by sink.
func (Bus) IgnoresSource() bool { return true }
