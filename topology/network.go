// Package topology defines what a network is: its wiring, its routes, its cost and its faults.
// It knows nothing of time. The subpackages build networks and analyse them.
package topology

import "math/big"

// Spec is a topology's settings: a pointer to a struct tagged for package setting.
type Spec interface {
	// Build completes the settings in place, derived defaults included, and returns the network.
	// It is quick and small at any size, unless the network is read from a file.
	// Bad settings give a *setting.Error.
	Build() (*Network, error)
}

// Kind is a topology that users can name.
type Kind struct {
	Name    string
	Summary string // one sentence, for help and the settings reference
	New     func() Spec
	// Untried has each network checked as it is built. The built-in ones have the conformance suite instead.
	Untried bool
}

// Network is a wiring with a routing. It never changes, so that concurrent runs can share it.
type Network struct {
	Topology string // the Kind's name
	Wiring   Wiring
	Routing  Routing
	Cost     Cost

	Pace Pace
	// Photonic marks the dual networks and their relatives, whose default switching is bufferless.
	Photonic bool

	// Faults is nil in a whole network. From Faults.From on, Detour takes Routing's place, also
	// for packets under way. Both have the same Traits().Classes.
	Faults *Faults
	Detour Routing
}

// Pace holds what slows or widens the ports of a dual network. Zero stands for 1 in each field.
type Pace struct {
	Period       int // T: a port, and a packet, moves one flit in each lane in T ticks
	Lanes        int // parallel planes that share each packet's flits
	PortsPerNode int // node j owns ports jw to jw+w−1, and sends a part of each packet from each
}

// Cost is the hardware in a network, all lanes included. The counts are exact at any size.
type Cost struct {
	Ports       *big.Int // sources
	Switches    *big.Int // elements at which signals can meet
	Crosspoints *big.Int
	Channels    *big.Int // one-way links inside the network, without the ports' own
	Stages      int      // 0 in a direct network
	Wavelengths int      // data and control frequencies on one fibre
}

// Terminals returns the numbers of senders and receivers that traffic sees.
func (n *Network) Terminals() (sources, sinks int) {
	size, ports := n.Wiring.Size(), max(1, n.Pace.PortsPerNode)
	return size.Sources / ports, size.Sinks / ports
}

// FinalRouting returns the routing that is in force once every fault has happened.
func (n *Network) FinalRouting() Routing {
	if n.Faults != nil {
		return n.Detour
	}
	return n.Routing
}
