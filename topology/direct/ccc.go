package direct

import (
	"dualnet/topology"
	"dualnet/topology/internal/divide"
	"dualnet/topology/setting"
)

// CCC is the settings of cube-connected cycles.
type CCC struct {
	Ports   int    `key:"ports" required:"true" min:"1" max:"838860800" help:"Number of routers, each with one port: n·2^n for n of 3 or more, as in 24, 64 or 160."`
	Routing string `key:"routing" default:"dor" choices:"dor|adaptive|up-down|shortest|table|source" help:"dor goes round the cycle and corrects each bit in turn. adaptive takes any shortest path, with an up*/down* escape. shortest, table and source can deadlock."`
	Listed
}

// Build implements topology.Spec.
func (s *CCC) Build() (*topology.Network, error) {
	if err := setting.Complete(s); err != nil {
		return nil, err
	}
	n := 3
	for n<<n < s.Ports {
		n++
	}
	if n<<n != s.Ports {
		n = max(n, 4)
		return nil, setting.Errorf("ports", "cube-connected cycles have n·2^n for n of 3 or more, not %d; write %d or %d", s.Ports, (n-1)<<(n-1), n<<n)
	}
	c := cycles{n: divide.By(n)}
	return s.network("ccc", c, s.Routing, c)
}

// cycles is the wiring of cube-connected cycles, and their dimension order. Router w·n + i is
// place i of the cycle at corner w, and its link across the cube flips bit i of w.
type cycles struct {
	blind
	n divide.Divisor
}

// The ports of a router of cycles.
const (
	onwards = iota
	backwards
	across
	cycleTerminal
)

func (c cycles) Size() topology.Size { return oneEach(c.n.Value << c.n.Value) }

func (c cycles) Node(n topology.Node) topology.Shape { return shapeOf(n, cycleTerminal+1) }

func (c cycles) census() []alike { return regular(c.Size().Routers, cycleTerminal+1) }

func (c cycles) Follow(l topology.Link) topology.End {
	if end, isOwn := ownEnd(l, cycleTerminal); isOwn {
		return end
	}
	n := c.n.Value
	corner, place := c.n.Split(int(l.From))
	if l.Output == across {
		return topology.End{Router: (corner^1<<place)*n + place, Input: across}
	}
	_, place = c.n.Split(place + n + 1 - 2*l.Output)
	return topology.End{Router: corner*n + place, Input: l.Output ^ 1}
}

func (cycles) Traits() topology.Traits {
	return topology.Traits{Name: "dor", Classes: 3, DeadlockFree: true}
}

// Hops goes onwards round the cycles until every bit is right, and then the shorter way to the
// sink. Each of these parts can pass place 0 once, and the class rises when it does.
func (c cycles) Hops(at topology.Node, trip topology.Trip, hops []topology.Hop) []topology.Hop {
	if output, isOwn := ownOutput(at, trip.Dst, cycleTerminal); isOwn {
		return freely(hops, output)
	}
	corner, place := c.n.Split(int(at))
	goalCorner, goal := c.n.Split(trip.Dst)
	if wrong := corner ^ goalCorner; wrong != 0 {
		return topology.AppendHop(hops, across*(wrong>>place&1), classIf(wrong&(1<<place-1) == 0), 0)
	}
	if _, ahead := c.n.Split(goal - place + c.n.Value); 2*ahead <= c.n.Value {
		return topology.AppendHop(hops, onwards, 1+classIf(place < goal), 0)
	}
	return topology.AppendHop(hops, backwards, classIf(place > goal), 0)
}
