package direct

import (
	"math"
	"slices"

	"dualnet/topology"
	"dualnet/topology/internal/graph"
	"dualnet/topology/setting"
)

// Directed is the setting of networks whose links may go one way only.
type Directed struct {
	Direction string `key:"direction" default:"two-way" choices:"two-way|one-way" help:"Whether each link has an opposite one."`
}

func (d Directed) twoWay() bool { return d.Direction == "two-way" }

// Ring is the settings of a ring.
type Ring struct {
	Ports int `key:"ports" required:"true" min:"2" max:"1073741824" help:"Number of routers, each with one port."`
	Directed
	Routing string `key:"routing" default:"dor" choices:"dor|adaptive|valiant|ugal|up-down|shortest|table|source" also:"minimal=dor|dateline=dor|dimension-order=dor|minimal-adaptive=adaptive|shortest-path=shortest" help:"dor takes the shorter way, with a dateline, and shortest without one. shortest, table and source can deadlock."`
	Listed
}

// Build implements topology.Spec.
func (r *Ring) Build() (*topology.Network, error) {
	if err := setting.Complete(r); err != nil {
		return nil, err
	}
	if r.twoWay() {
		g := &grid{lattice: newLattice(Dims{r.Ports}), wraps: true}
		return r.network("ring", g, r.Routing, newTorusOrder(g, r.Routing))
	}
	c := newCirculant(r.Ports, nil, false)
	return r.network("ring", c, r.Routing, greedy{circulant: c, unguarded: r.Routing == "shortest"})
}

// ChordalRing is the settings of a ring with chords.
type ChordalRing struct {
	Ports  int   `key:"ports" required:"true" min:"4" max:"1073741824" help:"Number of routers, each with one port."`
	Chords []int `key:"chords" min:"2" derived:"the square root of ports, rounded down" help:"How far each chord reaches. Every router has one of each."`
	Directed
	Routing string `key:"routing" choices:"adaptive|greedy|up-down|shortest|table|source" derived:"adaptive, or greedy above 16384 routers" help:"adaptive takes any shortest path, with an up*/down* escape. greedy takes the longest chord that does not overshoot, with a dateline. shortest, table and source can deadlock."`
	Listed
}

// Build implements topology.Spec.
func (r *ChordalRing) Build() (*topology.Network, error) {
	const mostChords = 1024
	if err := setting.Complete(r); err != nil {
		return nil, err
	}
	if len(r.Chords) == 0 {
		r.Chords = []int{int(math.Sqrt(float64(r.Ports)))}
	}
	longest, chords := r.Ports-1, slices.Sorted(slices.Values(r.Chords))
	if r.twoWay() {
		longest = r.Ports / 2
	}
	switch last := chords[len(chords)-1]; {
	case last > longest:
		return nil, setting.Errorf("chords", "%d is too long for a %s ring of %d; write chords from 2 to %d", last, r.Direction, r.Ports, longest)
	case len(chords) > mostChords:
		return nil, setting.Errorf("chords", "%d are too many; write at most %d", len(chords), mostChords)
	case len(slices.Compact(chords)) < len(r.Chords):
		return nil, setting.Errorf("chords", "a chord is listed twice; keep one")
	}
	c := newCirculant(r.Ports, chords, r.twoWay())
	if r.Routing == "" {
		if r.Routing = "adaptive"; !graph.Tabulable(c) {
			r.Routing = "greedy"
		}
	}
	return r.network("chordal-ring", c, r.Routing, greedy{circulant: c})
}

// circulant is a ring in which every router has the same chords. Its ports lead forwards, the
// shortest step first; then backwards likewise; and the last is the terminal's.
type circulant struct {
	routers int
	steps   []int // how far forwards each port leads
	forward int   // the number of ports that lead forwards
	twoWay  bool
}

func newCirculant(routers int, chords []int, twoWay bool) *circulant {
	c := &circulant{routers: routers, steps: append([]int{1}, chords...), forward: len(chords) + 1, twoWay: twoWay}
	for _, step := range c.steps[:c.forward] {
		if twoWay && 2*step != routers { // a chord across the ring is its own opposite
			c.steps = append(c.steps, routers-step)
		}
	}
	return c
}

// opposite returns the port at which a link from the given one arrives.
func (c *circulant) opposite(port int) int {
	switch {
	case port >= c.forward:
		return port - c.forward
	case port+c.forward < len(c.steps):
		return port + c.forward
	}
	return port
}

func (c *circulant) Size() topology.Size { return oneEach(c.routers) }

func (c *circulant) Node(n topology.Node) topology.Shape { return shapeOf(n, len(c.steps)+1) }

func (c *circulant) Radices() []int { return []int{c.routers} }

func (c *circulant) Follow(l topology.Link) topology.End {
	if end, isOwn := ownEnd(l, len(c.steps)); isOwn {
		return end
	}
	return topology.End{Router: (int(l.From) + c.steps[l.Output]) % c.routers, Input: c.opposite(l.Output)}
}

func (c *circulant) census() []alike { return regular(c.routers, len(c.steps)+1) }

// distance counts the links forwards round the ring itself.
func (c *circulant) distance(from, to int) int {
	if to < from {
		to += c.routers
	}
	return to - from
}

// greedy goes the shorter way round a circulant, by the longest step that does not overshoot.
// It passes the dateline once at most, and changes class there.
type greedy struct {
	blind
	*circulant
	unguarded bool
}

func (g greedy) Traits() topology.Traits {
	switch {
	case g.unguarded:
		return topology.Traits{Name: "shortest", Classes: 1}
	case g.forward == 1:
		return topology.Traits{Name: "dor", Classes: 2, DeadlockFree: true}
	}
	return topology.Traits{Name: "greedy", Classes: 2, DeadlockFree: true}
}

// FewerClasses says what to write in order to run with one virtual channel.
func (greedy) FewerClasses() string { return withoutDatelines }

func (g greedy) Hops(at topology.Node, trip topology.Trip, hops []topology.Hop) []topology.Hop {
	if output, isOwn := ownOutput(at, trip.Dst, len(g.steps)); isOwn {
		return freely(hops, output)
	}
	left, back := g.distance(int(at), trip.Dst), false
	if g.twoWay && 2*left+int(at)&1 > g.routers { // half-way round, odd routers go back
		left, back = g.routers-left, true
	}
	port := g.forward - 1
	for g.steps[port] > left {
		port--
	}
	if back {
		port = g.opposite(port)
	}
	if g.unguarded {
		return freely(hops, port)
	}
	return topology.AppendHop(hops, port, classIf(back == (int(at) > trip.Dst)), 0)
}
