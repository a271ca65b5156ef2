package direct

import (
	"slices"

	"dualnet/topology"
	"dualnet/topology/analysis"
)

// amongOthers turns a mean over all pairs of routers into one over pairs of different routers.
func amongOthers(mean float64, routers int) float64 {
	return mean * float64(routers) / float64(routers-1)
}

// Formulas implements analysis.Formulaic.
func (g *grid) Formulas() analysis.Formulas {
	var f analysis.Formulas
	for _, k := range g.dims {
		size := float64(k)
		if g.wraps {
			f.Degree, f.Diameter, f.Connectivity = f.Degree+2, f.Diameter+k/2, f.Connectivity+min(2, k-1)
			f.MeanDistance += (size - float64(k%2)/size) / 4
		} else {
			f.Degree, f.Diameter, f.Connectivity = f.Degree+min(2, k-1), f.Diameter+k-1, f.Connectivity+1
			f.MeanDistance += (size - 1/size) / 3
		}
	}
	f.MeanDistance = amongOthers(f.MeanDistance, g.routers)
	// Cut across the longest dimension. If that is odd, its middle slice is halved in the same way.
	slice := g.routers
	for _, k := range slices.Backward(slices.Sorted(slices.Values(g.dims))) {
		slice /= k
		if f.Bisection += slice; k%2 == 0 {
			break
		}
	}
	if g.wraps {
		f.Bisection *= 2
	}
	return f
}

// Formulas implements analysis.Formulaic.
func (c cube) Formulas() analysis.Formulas {
	n := c.dimensions
	return analysis.Formulas{Degree: n, Diameter: n, Connectivity: n, Bisection: 1 << (n - 1), MeanDistance: amongOthers(float64(n)/2, 1<<n)}
}

// Formulas implements analysis.Formulaic.
func (x *cliques) Formulas() analysis.Formulas {
	f := analysis.Formulas{Degree: x.degree(), Diameter: len(x.dims), Connectivity: x.degree()}
	for _, k := range x.dims {
		f.MeanDistance += 1 - 1/float64(k)
	}
	f.MeanDistance = amongOthers(f.MeanDistance, x.routers)
	half := x.routers / 2
	f.Bisection = half*x.degree() - 2*linksAmong(half, slices.Sorted(slices.Values(x.dims)))
	return f
}

// linksAmong counts the links among the first routers of a HyperX whose first dimension is the
// shortest and the most significant. No other set of that size has more (Lindsey, 1964).
func linksAmong(routers int, dims Dims) int {
	if routers < 2 {
		return 0
	}
	slice, degree := dims[1:].Routers(), 0
	for _, k := range dims[1:] {
		degree += k - 1
	}
	whole, rest := routers/slice, routers%slice
	return whole*slice*degree/2 + linksAmong(rest, dims[1:]) + slice*whole*(whole-1)/2 + rest*whole
}

// Formulas implements analysis.Formulaic.
func (c *circulant) Formulas() analysis.Formulas {
	f := analysis.Formulas{Degree: len(c.steps), Symmetric: true}
	left := c.routers - 1
	if c.twoWay {
		left = c.routers / 2
	}
	for _, step := range slices.Backward(c.steps[:c.forward]) {
		f.LongestRoute, left = f.LongestRoute+left/step, step-1
	}
	if len(c.steps) == 1 {
		f.Diameter, f.MeanDistance, f.Connectivity, f.Bisection = c.routers-1, float64(c.routers)/2, 1, min(2, c.routers-1)
	}
	return f
}

// Formulas implements analysis.Formulaic.
func (c cycles) Formulas() analysis.Formulas {
	n := c.n.Value
	return analysis.Formulas{Degree: 3, Diameter: max(6, 2*n+n/2-2), Connectivity: 3, Bisection: 1 << (n - 1), Symmetric: true}
}

// Formulas implements analysis.Formulaic.
func (g *groups) Formulas() analysis.Formulas {
	a, half := g.a.Value, g.count/2
	f := analysis.Formulas{Degree: a - 1 + min(g.h.Value, g.wired()), LongestRoute: 3}
	// Part the groups. If one is left over, halve it, and count all its global links.
	f.KnownCut = half*half*g.trunk.Value + g.count%2*(a/2*(a-a/2)+g.wired())
	// Two links reach at most a router's own group, those that it is joined to, and one router by each other way.
	if h := g.h.Value; a*g.count > a+h*a+(a-1)*h+h*(h-1) {
		f.Diameter = 3
	}
	return f
}

// Formulas implements analysis.Formulaic.
func (h heap) Formulas() analysis.Formulas {
	f := analysis.Formulas{Connectivity: 1}
	for _, kind := range h.census() {
		if kind.routers > 0 {
			f.Degree = max(f.Degree, kind.outputs-1)
		}
	}
	k, depth, inner, width := h.radix.Value, 0, 0, 1 // inner routers lie above the last level
	for ; inner+width < h.routers; depth++ {
		inner, width = inner+width, width*k
	}
	leaves := h.routers - inner
	f.KnownCut = min(depth*k, h.routers-1) // at each level, take whole subtrees while they fit, and go down into the next
	if f.Diameter = 2 * depth; leaves <= width/k {
		f.Diameter--
	}
	if k == 2 && leaves >= width-2 { // the root's left subtree is one half
		f.Bisection = 1
	}
	// The link above a subtree of s routers is on 2s(n−s) paths. Each level's subtrees have all
	// their leaves, or none, but for one.
	paths := func(subtrees, size int) float64 {
		return 2 * float64(subtrees) * float64(size) * float64(h.routers-size)
	}
	for level, span, above := width, 1, 0; level > 1; level, span, above = level/k, span*k, above*k+1 {
		full := leaves / span
		if f.MeanDistance += paths(full, above+span); full < level {
			f.MeanDistance += paths(1, above+leaves%span) + paths(level-full-1, above)
		}
	}
	f.MeanDistance /= float64(h.routers) * float64(h.routers-1)
	return f
}

// Distance returns a function that counts the links on a shortest path between two routers of a
// wiring, or nil if there is no formula for that.
func Distance(wiring topology.Wiring) func(from, to int) int {
	switch wiring.(type) {
	case *grid, cube, *cliques:
		return wiring.(measured).distance
	}
	return nil
}
