package buffered

import "dualnet/topology"

// padded is a wiring in which routers with a round number of ports have one more, which is unwired.
// Otherwise the same port of every router, such as the busy one to its terminal, would fall in one set of the cache.
type padded struct{ topology.Wiring }

// pad returns a network that is laid out better, and whose channels are numbered differently.
func pad(network *topology.Network) *topology.Network {
	if size := network.Wiring.Size(); size.Layered || size.Routers == 0 || !round(network.Wiring.Node(0)) {
		return network
	}
	wider := *network
	wider.Wiring = padded{network.Wiring}
	return &wider
}

const roundPorts = 64

func round(shape topology.Shape) bool { return shape.Outputs%roundPorts == 0 }

func (p padded) Node(n topology.Node) topology.Shape {
	shape := p.Wiring.Node(n)
	if round(shape) {
		shape.Inputs, shape.Outputs = shape.Inputs+1, shape.Outputs+1
	}
	return shape
}

func (p padded) Follow(l topology.Link) topology.End {
	if l.Output%roundPorts == 0 && l.Output == p.Wiring.Node(l.From).Outputs {
		return topology.End{Router: topology.Unwired}
	}
	return p.Wiring.Follow(l)
}
