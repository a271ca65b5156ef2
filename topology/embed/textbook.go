package embed

import (
	"math/bits"
	"slices"

	"dualnet/topology"
	"dualnet/topology/setting"
)

// textbook returns the known mapping of a guest into a host.
func textbook(guest, host *topology.Network) ([]int, error) {
	guests, hosts := guest.Wiring.Size().Routers, host.Wiring.Size().Routers
	switch {
	case host.Topology == "hypercube" && slices.Contains([]string{"ring", "mesh", "torus"}, guest.Topology):
		return grayGrid(radices(guest), guest.Topology != "mesh", guests, hosts)
	case guest.Topology != "ring" || host.Topology != "mesh" && host.Topology != "torus":
		return nil, setting.Errorf("", "no mapping of a %s into a %s is built in; give one with --map FILE, or embed a ring, mesh or torus into a hypercube, or a ring into a mesh",
			guest.Topology, host.Topology)
	case guests > hosts:
		return nil, setting.Errorf("dims", "a ring of %d does not fit on %d routers; write a larger %s, or give a mapping with --map FILE", guests, hosts, host.Topology)
	case guests == hosts && host.Topology == "torus" && (guests%2 == 1 || len(radices(host)) == 1):
		return roundTorus(radices(host)), nil
	}
	return ringInGrid(guests, radices(host)), nil
}

func radices(network *topology.Network) []int { return network.Wiring.(topology.Gridded).Radices() }

func digits(number int, radices []int) []int {
	result := make([]int, len(radices))
	for i, radix := range radices {
		number, result[i] = number/radix, number%radix
	}
	return result
}

// grayGrid gives each dimension bits of its own, and each coordinate its reflected Gray code.
// A ring leaves out the middle of the code, whose two halves mirror each other, and so closes.
func grayGrid(dims []int, wraps bool, guests, hosts int) ([]int, error) {
	needed := 1
	for _, k := range dims {
		needed <<= bits.Len(uint(k - 1))
	}
	if needed > hosts {
		return nil, setting.Errorf("ports", "the Gray code needs a hypercube of %d, not %d; write that or more", needed, hosts)
	}
	mapping := make([]int, guests)
	for router := range mapping {
		shift := 0
		for i, x := range digits(router, dims) {
			width := bits.Len(uint(dims[i] - 1))
			if wraps && 2*x >= dims[i] {
				x += 1<<width - dims[i]
			}
			mapping[router] |= (x ^ x>>1) << shift
			shift += width
		}
	}
	return mapping, nil
}

// snake returns the i-th router of a path through a grid, which turns back at each row's end.
func snake(i int, dims []int) (router int) {
	stride := 1
	for _, k := range dims {
		x := i % k
		if i /= k; i%2 == 1 {
			x = k - 1 - x
		}
		router, stride = router+x*stride, stride*k
	}
	return router
}

// roundTorus returns a cycle through all routers. Each row along the last dimension is such a cycle of the others.
// It snakes through all places of the rows but their first, by which it comes back.
func roundTorus(dims []int) (ring []int) {
	rows := dims[len(dims)-1]
	if len(dims) == 1 {
		for router := range rows {
			ring = append(ring, router)
		}
		return ring
	}
	cycle := roundTorus(dims[:len(dims)-1])
	for row := range rows {
		for _, place := range cycle[1:] {
			ring = append(ring, row*len(cycle)+place)
		}
		slices.Reverse(cycle[1:])
	}
	for row := rows - 1; row >= 0; row-- {
		ring = append(ring, row*len(cycle)+cycle[0])
	}
	return ring
}

// ringInGrid has dilation 1 where the ring is even and the grid is no line. Else a mesh has no
// such cycle, and the ring goes out along a snake on its even places and back on its odd ones.
func ringInGrid(length int, dims []int) []int {
	ring := make([]int, 0, length)
	if length%2 == 1 || length == 2 || len(dims) == 1 {
		for i := range length {
			ring = append(ring, snake(min(2*i, 2*(length-i)-1), dims))
		}
		return ring
	}
	// See the grid as rows along one dimension, even if any is, each a snake through the others.
	down := max(0, slices.IndexFunc(dims, func(k int) bool { return k%2 == 0 }))
	others, stride, width := slices.Delete(slices.Clone(dims), down, down+1), 1, 1
	for i, k := range others {
		if width *= k; i < down {
			stride *= k
		}
	}
	comb(length, dims[down], width, func(row, column int) {
		place := snake(column, others)
		ring = append(ring, place%stride+stride*(row+dims[down]*(place/stride)))
	})
	return ring
}

// comb visits a cycle of an even length: down column 1 and back up column 0, with a tooth along
// each pair of rows for as long as places are lacking. An odd row at the end is reached by
// dents in the tooth above it.
func comb(length, rows, width int, visit func(row, column int)) {
	rows = min(rows, length/2)
	lacking := length/2 - rows // pairs of places
	for row := 0; row < rows; row += 2 {
		if visit(row, 1); row+1 == rows {
			break
		}
		tip := 1 + min(lacking, width-2)
		lacking -= tip - 1
		for column := 2; column <= tip; column++ {
			visit(row, column)
		}
		for column := tip; column >= 1; column-- {
			if visit(row+1, column); row+3 == rows && lacking > 0 && column%2 == 0 && column > 2 {
				visit(row+2, column)
				visit(row+2, column-1)
				lacking--
			}
		}
	}
	for row := rows - 1; row >= 0; row-- {
		visit(row, 0)
	}
}
