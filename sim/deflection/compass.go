package deflection

import (
	"dualnet/sim/internal/fabric"
	"dualnet/topology"
)

// compass knows how far apart routers are, from the coordinates of their ports.
// A deflected flit then takes an output that still leads towards its sink, if one is free.
type compass struct {
	radices     []int
	coordinates []int32 // by router, then dimension
	apart       func(difference, radix int32) int32
}

// newCompass returns nil for a network without coordinates.
func newCompass(f *fabric.Fabric) *compass {
	grid, ok := f.Network.Wiring.(topology.Gridded)
	if !ok || f.Layered {
		return nil
	}
	c := &compass{radices: grid.Radices()}
	if f.Routers != f.Sources { // the lowest digit tells a router's ports apart
		c.radices = c.radices[1:]
	}
	switch f.Network.Topology {
	case "mesh":
		c.apart = func(difference, _ int32) int32 { return difference }
	case "torus":
		c.apart = func(difference, radix int32) int32 { return min(difference, radix-difference) }
	case "hypercube", "hyperx":
		c.apart = func(difference, _ int32) int32 { return min(difference, 1) }
	default:
		return nil
	}
	for router := range int(f.Routers) {
		for _, radix := range c.radices {
			c.coordinates = append(c.coordinates, int32(router%radix))
			router /= radix
		}
	}
	return c
}

// nearer reports whether a step between neighbours shortens the way to a router.
func (c *compass) nearer(from, to, target int32) bool {
	n := len(c.radices)
	a, b, goal := c.coordinates[int(from)*n:][:n], c.coordinates[int(to)*n:][:n], c.coordinates[int(target)*n:][:n]
	for i, radix := range c.radices {
		if a[i] != b[i] {
			return c.apart(max(b[i]-goal[i], goal[i]-b[i]), int32(radix)) < c.apart(max(a[i]-goal[i], goal[i]-a[i]), int32(radix))
		}
	}
	return false
}
