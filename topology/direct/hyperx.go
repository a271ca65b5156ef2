package direct

import (
	"slices"

	"dualnet/topology"
	"dualnet/topology/internal/divide"
	"dualnet/topology/setting"
)

// mostDivisible bounds the networks that use a divisor.
const mostDivisible = 1 << 30

// Complete is the settings of a complete graph.
type Complete struct {
	Ports   int    `key:"ports" required:"true" min:"2" max:"1073741824" help:"Number of routers, each with one port."`
	Routing string `key:"routing" default:"minimal" choices:"minimal|valiant|ugal|table|source" help:"minimal takes the direct link. table and source can deadlock."`
	Listed
}

// Build implements topology.Spec.
func (c *Complete) Build() (*topology.Network, error) {
	if err := setting.Complete(c); err != nil {
		return nil, err
	}
	x := newCliques(Dims{c.Ports}, 1)
	return c.network("complete", x, c.Routing, topology.Steered{Name: "minimal", Steering: x, DeadlockFree: true})
}

// HyperX is the settings of a generalized hypercube.
type HyperX struct {
	Ports         int    `key:"ports" min:"2" max:"1073741824" derived:"from dims and concentration" help:"Number of ports."`
	Dims          Dims   `key:"dims" derived:"from radix, or two dimensions as alike as ports allows" help:"Routers along each dimension, lowest first, as in 8x8."`
	Radix         int    `key:"radix" min:"2" max:"1073741824" help:"Routers along every dimension; with ports, it takes the place of dims."`
	Concentration int    `key:"concentration" default:"1" min:"1" max:"65536" help:"Ports at each router."`
	Routing       string `key:"routing" default:"minimal" choices:"minimal|adaptive|valiant|ugal|up-down|shortest|table|source" also:"dor=minimal|dimension-order=minimal|minimal-adaptive=adaptive" help:"minimal is dimension order. adaptive takes the dimensions in any order, with minimal as its escape. shortest, table and source can deadlock."`
	Listed
}

// Build implements topology.Spec.
func (h *HyperX) Build() (*topology.Network, error) {
	if err := setting.Complete(h); err != nil {
		return nil, err
	}
	if err := h.completeSize(); err != nil {
		return nil, err
	}
	x := newCliques(h.Dims, h.Concentration)
	return h.network("hyperx", x, h.Routing, topology.Steered{Name: "minimal", Steering: x, DeadlockFree: true})
}

func (h *HyperX) completeSize() error {
	if h.Dims == nil {
		if err := h.deriveDims(); err != nil {
			return err
		}
	}
	for _, k := range h.Dims {
		if h.Radix != 0 && k != h.Radix {
			return setting.Errorf("radix", "%d differs from dims %s; keep one of them", h.Radix, h.Dims)
		}
	}
	if h.Dims.Routers() > mostDivisible/h.Concentration {
		return setting.Errorf("dims", "%s gives more than 2^30 ports; write smaller sizes", h.Dims)
	}
	return settlePorts(&h.Ports, h.Dims.Routers()*h.Concentration, "dims and concentration")
}

// settlePorts completes the ports setting, which must agree with the others if it is given.
func settlePorts(ports *int, derived int, from string) error {
	if *ports != 0 && *ports != derived {
		return setting.Errorf("ports", "%s give %d, not %d; write that, or leave ports out", from, derived, *ports)
	}
	*ports = derived
	return nil
}

func (h *HyperX) deriveDims() error {
	c, routers := h.Concentration, h.Ports/h.Concentration
	switch {
	case h.Ports == 0:
		return setting.Errorf("ports", "is missing; add it, or dims, as in 8x8")
	case routers < 2 || routers*c != h.Ports:
		routers = max(routers, 2)
		return setting.Errorf("ports", "%d do not fill two or more routers of %d; write %d or %d", h.Ports, c, routers*c, (routers+1)*c)
	case h.Radix != 0:
		size := 1
		for ; size < routers; size *= h.Radix {
			h.Dims = append(h.Dims, h.Radix)
		}
		if size != routers {
			size = max(size/h.Radix, h.Radix)
			return setting.Errorf("ports", "%d routers are no power of %d; write %d or %d", routers, h.Radix, size*c, size*h.Radix*c)
		}
		return nil
	}
	h.Dims = squarest(routers)
	return nil
}

// cliques is a HyperX: the routers along each dimension form a complete graph. A router's ports
// lead to the others of dimension 0 in their order, then to those of dimension 1 and so on, and
// then to its terminals.
type cliques struct {
	lattice
	firstPort []int // of each axis, and then of the terminals
	terminals divide.Divisor
}

func newCliques(dims Dims, concentration int) *cliques {
	x := &cliques{lattice: newLattice(dims), firstPort: []int{0}, terminals: divide.By(concentration)}
	for i, k := range dims {
		x.firstPort = append(x.firstPort, x.firstPort[i]+k-1)
	}
	return x
}

// portTo returns which of a clique member's links leads to another member.
func portTo(from, to int) int {
	if to > from {
		return to - 1
	}
	return to
}

// memberAt undoes portTo.
func memberAt(from, port int) int {
	if port >= from {
		return port + 1
	}
	return port
}

func (x *cliques) degree() int { return x.firstPort[len(x.axes)] }

func (x *cliques) Size() topology.Size { return severalEach(x.routers, x.terminals.Value) }

func (x *cliques) Node(n topology.Node) topology.Shape {
	return shapeOf(n, x.degree()+x.terminals.Value)
}

func (x *cliques) census() []alike { return regular(x.routers, x.degree()+x.terminals.Value) }

func (x *cliques) Radices() []int {
	if x.terminals.Value == 1 {
		return x.dims
	}
	return append([]int{x.terminals.Value}, x.dims...)
}

func (x *cliques) Follow(l topology.Link) topology.End {
	if end, isOwn := sharedEnd(l, x.degree(), x.terminals); isOwn {
		return end
	}
	i := 0
	for l.Output >= x.firstPort[i+1] {
		i++
	}
	from := x.axes[i].of(x.locate(int(l.From)))
	to := memberAt(from, l.Output-x.firstPort[i])
	return topology.End{Router: int(l.From) + (to-from)*x.axes[i].stride, Input: x.firstPort[i] + portTo(to, from)}
}

// Output implements topology.Steering: the lowest dimension first.
func (x *cliques) Output(router, dst int) int {
	target, terminal := x.terminals.Split(dst)
	if router == target {
		return x.degree() + terminal
	}
	p, q := x.locate(router), x.locate(target)
	return x.along(x.firstApart(p, q), p, q)
}

// Orbit implements analysis.Symmetric: the links along one axis are all alike, and so are the terminals'.
func (x *cliques) Orbit(_, output int) int {
	axis, _ := slices.BinarySearch(x.firstPort, output+1)
	return axis
}

func (x *cliques) along(a *axis, p, q point) int {
	return x.firstPort[a.index] + portTo(a.of(p), a.of(q))
}

func (x *cliques) Toward(at, sink int, class int8, hops []topology.Hop) []topology.Hop {
	target, _ := x.terminals.Split(sink)
	p, q := x.locate(at), x.locate(target)
	for i := range x.axes {
		if a := &x.axes[i]; a.of(p^q) != 0 {
			hops = topology.AppendHop(hops, x.along(a, p, q), class, 0)
		}
	}
	return hops
}

func (x *cliques) distance(from, to int) (links int) {
	apart := x.locate(from) ^ x.locate(to)
	for i := range x.axes {
		links += min(1, x.axes[i].of(apart))
	}
	return links
}
