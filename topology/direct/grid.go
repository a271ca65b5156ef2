package direct

import (
	"math/bits"
	"slices"

	"dualnet/topology"
)

// grid is a mesh or a torus. As in BookSim, a router's ports lead up dimension 0, down
// dimension 0, up dimension 1 and so on, and the last one is its terminal's.
type grid struct {
	lattice
	wraps  bool
	length int // of each link between routers
}

func (g *grid) local() int { return 2 * len(g.axes) }

// port returns the output that leads up an axis, or down it.
func (a *axis) port(down bool) int {
	if down {
		return 2*a.index + 1
	}
	return 2 * a.index
}

func (g *grid) Size() topology.Size { return oneEach(g.routers) }

func (g *grid) Node(n topology.Node) topology.Shape { return shapeOf(n, g.local()+1) }

func (g *grid) Radices() []int { return g.dims }

func (g *grid) Follow(l topology.Link) topology.End {
	if end, isOwn := ownEnd(l, g.local()); isOwn {
		return end
	}
	router := int(l.From)
	a, step := &g.axes[l.Output>>1], 1-2*(l.Output&1)
	if next := a.of(g.locate(router)) + step; next < 0 || next == a.radix {
		if !g.wraps {
			return topology.End{Router: topology.Unwired}
		}
		step *= 1 - a.radix
	}
	return topology.End{Router: router + step*a.stride, Input: l.Output ^ 1, Length: g.length}
}

func (g *grid) census() []alike {
	if g.wraps {
		return regular(g.routers, g.local()+1)
	}
	onFaces := make([]int, len(g.axes)+1) // routers by the number of axes at whose end they lie
	onFaces[0] = 1
	for _, a := range g.axes {
		for n := len(g.axes); n > 0; n-- {
			onFaces[n] = onFaces[n]*(a.radix-2) + onFaces[n-1]*2
		}
		onFaces[0] *= a.radix - 2
	}
	var kinds []alike
	for n, routers := range onFaces {
		kinds = append(kinds, regular(routers, g.local()+1-n)...)
	}
	return kinds
}

// distance counts the links on a shortest path between two routers.
func (g *grid) distance(from, to int) (links int) {
	p, q := g.locate(from), g.locate(to)
	for i := range g.axes {
		a := &g.axes[i]
		apart := max(a.of(p)-a.of(q), a.of(q)-a.of(p))
		if g.wraps {
			apart = min(apart, a.radix-apart)
		}
		links += apart
	}
	return links
}

// ways reports whether going up and going down an axis are shortest from x to a different y.
func (g *grid) ways(a *axis, x, y int) (up, down bool) {
	if !g.wraps {
		return x < y, x > y
	}
	ahead := y - x
	if ahead < 0 {
		ahead += a.radix
	}
	return 2*ahead <= a.radix, 2*ahead >= a.radix
}

func (g *grid) Toward(at, sink int, class int8, hops []topology.Hop) []topology.Hop {
	for p, q := g.locate(at), g.locate(sink); p != q; {
		a := g.firstApart(p, q)
		up, down := g.ways(a, a.of(p), a.of(q))
		if up {
			hops = topology.AppendHop(hops, a.port(false), class, 0)
		}
		if down {
			hops = topology.AppendHop(hops, a.port(true), class, 0)
		}
		p, q = p&^(a.mask<<a.shift), q&^(a.mask<<a.shift)
	}
	return hops
}

// meshOrder is dimension order on a mesh.
type meshOrder struct{ *grid }

// Output implements topology.Steering: the lowest dimension first.
func (g meshOrder) Output(router, dst int) int {
	if router == dst {
		return g.local()
	}
	p, q := g.locate(router), g.locate(dst)
	a := g.firstApart(p, q)
	return a.port(a.of(p) > a.of(q))
}

// Orbit implements analysis.Symmetric. It mirrors a router into the lower half of each axis.
func (g meshOrder) Orbit(router, output int) int {
	p := g.locate(router)
	for i := range g.axes {
		a := &g.axes[i]
		beyond := 2*a.of(p) - (a.radix - 1) // the distance to its mirror image
		if router -= max(0, beyond) * a.stride; output>>1 == i && (beyond > 0 || beyond == 0 && output == a.port(true)) {
			output ^= 1
		}
	}
	return router*(g.local()+1) + output
}

// cube is a hypercube. Port d leads along dimension d, and the last one is the terminal's.
type cube struct{ dimensions int }

func (c cube) Size() topology.Size { return oneEach(1 << c.dimensions) }

func (c cube) Node(n topology.Node) topology.Shape { return shapeOf(n, c.dimensions+1) }

func (c cube) Radices() []int { return slices.Repeat([]int{2}, c.dimensions) }

func (c cube) Follow(l topology.Link) topology.End {
	if end, isOwn := ownEnd(l, c.dimensions); isOwn {
		return end
	}
	return topology.End{Router: int(l.From) ^ 1<<l.Output, Input: l.Output}
}

func (c cube) census() []alike {
	return regular(1<<c.dimensions, c.dimensions+1)
}

func (c cube) distance(from, to int) int { return bits.OnesCount(uint(from ^ to)) }

func (c cube) Toward(at, sink int, class int8, hops []topology.Hop) []topology.Hop {
	for wrong := uint(at ^ sink); wrong != 0; wrong &= wrong - 1 {
		hops = topology.AppendHop(hops, bits.TrailingZeros(wrong), class, 0)
	}
	return hops
}

// Output implements topology.Steering: e-cube routing corrects the lowest wrong bit.
func (c cube) Output(router, dst int) int {
	return bits.TrailingZeros(uint(router ^ dst | 1<<(c.dimensions&63)))
}

// Orbit implements analysis.Symmetric: e-cube routing is the same from every router.
func (cube) Orbit(_, output int) int { return output }
