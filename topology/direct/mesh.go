package direct

import (
	"cmp"
	"math/bits"

	"dualnet/topology"
	"dualnet/topology/setting"
)

// Extent is the size of a mesh or torus.
type Extent struct {
	Dims  Dims `key:"dims" help:"Routers along each dimension, lowest first, as in 8x8. It must be given."`
	Ports int  `key:"ports" min:"2" max:"281474976710656" help:"Number of ports, as a check on dims."`
}

func (e Extent) check() error {
	if e.Dims == nil {
		return setting.Errorf("dims", "is missing; write the routers along each dimension, as in dims: %s", squarest(cmp.Or(e.Ports, 64)))
	}
	return settlePorts(&e.Ports, e.Dims.Routers(), "these dims")
}

// Mesh is the settings of a mesh.
type Mesh struct {
	Extent
	Routing string `key:"routing" default:"dor" choices:"dor|west-first|adaptive|valiant|ugal|up-down|shortest|table|source" also:"minimal=dor|xy=dor|dimension-order=dor|minimal-adaptive=adaptive" help:"dor is dimension order (XY). adaptive takes any shortest path, on two virtual networks. shortest, table and source can deadlock."`
	Listed
}

// Build implements topology.Spec.
func (m *Mesh) Build() (*topology.Network, error) {
	if err := cmp.Or(setting.Complete(m), m.check()); err != nil {
		return nil, err
	}
	g := &grid{lattice: newLattice(m.Dims)}
	var own topology.Routing = topology.Steered{Name: "dor", Steering: meshOrder{g}, DeadlockFree: true}
	switch {
	case m.Routing == "west-first":
		own = westFirst{grid: g}
	case m.Routing == "adaptive" && len(m.Dims) == 2:
		own = twoNetworks{grid: g}
	}
	return m.network("mesh", g, m.Routing, own)
}

// Torus is the settings of a torus.
type Torus struct {
	Extent
	LinkLength int    `key:"link_length" default:"1" min:"1" max:"10000" help:"Delay of a link between routers, as a multiple of link_ticks. A folded torus has 2."`
	Routing    string `key:"routing" default:"dor" choices:"dor|dor-halves|adaptive|valiant|ugal|up-down|shortest|table|source" also:"minimal=dor|xy=dor|dateline=dor|dimension-order=dor|minimal-adaptive=adaptive|shortest-path=shortest" help:"dor is dimension order with datelines, dor-halves BookSim's dim_order, and shortest dimension order without datelines. shortest, table and source can deadlock."`
	Listed
}

// Build implements topology.Spec.
func (t *Torus) Build() (*topology.Network, error) {
	if err := cmp.Or(setting.Complete(t), t.check()); err != nil {
		return nil, err
	}
	g := &grid{lattice: newLattice(t.Dims), wraps: true, length: t.LinkLength}
	return t.network("torus", g, t.Routing, newTorusOrder(g, t.Routing))
}

// Hypercube is the settings of a hypercube.
type Hypercube struct {
	Ports   int    `key:"ports" required:"true" min:"2" max:"281474976710656" help:"Number of routers, each with one port: a power of two."`
	Routing string `key:"routing" default:"dor" choices:"dor|adaptive|valiant|ugal|up-down|shortest|table|source" also:"minimal=dor|e-cube=dor|ecube=dor|dimension-order=dor|minimal-adaptive=adaptive" help:"dor is dimension order (e-cube). adaptive takes any shortest path, with dor as its escape. shortest, table and source can deadlock."`
	Listed
}

// Build implements topology.Spec.
func (h *Hypercube) Build() (*topology.Network, error) {
	if err := setting.Complete(h); err != nil {
		return nil, err
	}
	c := cube{dimensions: bits.Len(uint(h.Ports)) - 1}
	if below := 1 << c.dimensions; below != h.Ports {
		return nil, setting.Errorf("ports", "a hypercube has a power of two, not %d; write %d or %d", h.Ports, below, 2*below)
	}
	return h.network("hypercube", c, h.Routing, topology.Steered{Name: "dor", Steering: c, DeadlockFree: true})
}
