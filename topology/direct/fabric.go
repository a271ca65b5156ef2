package direct

import (
	"math/big"

	"dualnet/topology"
	"dualnet/topology/internal/divide"
)

// fabric is the wiring of a direct network.
type fabric interface {
	topology.Wiring
	// census counts the routers by the number of inputs and outputs that they have wired.
	census() []alike
}

// alike is a number of routers that have the same wired inputs and outputs, their terminals' included.
type alike struct{ routers, inputs, outputs int }

func regular(routers, ports int) []alike { return []alike{{routers, ports, ports}} }

// assemble returns the network in which each router is a crossbar over its wired ports.
func assemble(name string, wiring fabric, routing topology.Routing) *topology.Network {
	size := wiring.Size()
	cost := topology.Cost{
		Ports: product(size.Sources), Switches: product(size.Routers),
		Crosspoints: new(big.Int), Channels: product(-size.Sinks), Wavelengths: 1,
	}
	for _, a := range wiring.census() {
		cost.Crosspoints.Add(cost.Crosspoints, product(a.routers, a.inputs, a.outputs))
		cost.Channels.Add(cost.Channels, product(a.routers, a.outputs))
	}
	return &topology.Network{Topology: name, Wiring: wiring, Routing: routing, Cost: cost}
}

func product(factors ...int) *big.Int {
	result := big.NewInt(1)
	for _, f := range factors {
		result.Mul(result, big.NewInt(int64(f)))
	}
	return result
}

// shapeOf describes node n of a network whose routers all have the given number of ports.
func shapeOf(n topology.Node, ports int) topology.Shape {
	if n.IsSource() {
		return topology.Shape{Outputs: 1, Branches: 1}
	}
	return topology.Shape{Inputs: ports, Outputs: ports, Branches: 1}
}

// oneEach is the size of a network with one terminal at each router.
func oneEach(routers int) topology.Size { return severalEach(routers, 1) }

func severalEach(routers, terminals int) topology.Size {
	return topology.Size{Sources: routers * terminals, Sinks: routers * terminals, Routers: routers}
}

// ownEnd follows a terminal's own link, where each router has one terminal at the given port.
func ownEnd(l topology.Link, port int) (end topology.End, isOwn bool) {
	if l.From.IsSource() {
		return topology.End{Router: l.From.Port(), Input: port}, true
	}
	return topology.End{Router: topology.ToSink, Input: int(l.From)}, l.Output == port
}

// sharedEnd is like ownEnd where each router has several terminals, from the given port on.
func sharedEnd(l topology.Link, first int, terminals divide.Divisor) (end topology.End, isOwn bool) {
	if l.From.IsSource() {
		router, terminal := terminals.Split(l.From.Port())
		return topology.End{Router: router, Input: first + terminal}, true
	}
	return topology.End{Router: topology.ToSink, Input: int(l.From)*terminals.Value + l.Output - first}, l.Output >= first
}

// ownOutput returns the output of a source or to a sink, where each router has one terminal at the given port.
func ownOutput(at topology.Node, dst, port int) (output int, isOwn bool) {
	if at.IsSource() {
		return 0, true
	}
	return port, int(at) == dst
}

// freely appends a hop that may use any virtual channel.
func freely(hops []topology.Hop, output int) []topology.Hop {
	return topology.AppendHop(hops, output, topology.AnyClass, 0)
}

// blind marks a routing that never reads Trip.Src.
type blind struct{}

// IgnoresSource implements analysis.SourceBlind.
func (blind) IgnoresSource() bool { return true }
