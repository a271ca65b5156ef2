package direct

import (
	"dualnet/topology"
	"dualnet/topology/internal/divide"
	"dualnet/topology/setting"
)

// Tree is the settings of a tree in which every router has a port.
type Tree struct {
	Ports   int    `key:"ports" required:"true" min:"2" max:"1073741824" help:"Number of routers, each with one port. They fill the tree level by level."`
	Radix   int    `key:"radix" default:"2" min:"2" max:"65536" help:"Children of a router."`
	Routing string `key:"routing" default:"up-down" choices:"up-down|table|source" help:"up-down takes the only path, through the nearest common ancestor. table and source can deadlock."`
	Listed
}

// Build implements topology.Spec.
func (t *Tree) Build() (*topology.Network, error) {
	if err := setting.Complete(t); err != nil {
		return nil, err
	}
	h := heap{routers: t.Ports, radix: divide.By(t.Radix)}
	return t.network("tree", h, t.Routing, topology.Steered{Name: "up-down", Steering: h, DeadlockFree: true})
}

// heap is a k-ary tree in which the children of router i are ki+1 to ki+k. A router's ports lead
// to its children, its parent and its terminal.
type heap struct {
	routers int
	radix   divide.Divisor
}

// parent returns the parent of a router other than the root, and the port there that leads back.
func (h heap) parent(router int) (parent, port int) { return h.radix.Split(router - 1) }

func (h heap) Size() topology.Size { return oneEach(h.routers) }

func (h heap) Node(n topology.Node) topology.Shape {
	shape := shapeOf(n, h.radix.Value+2)
	for router := int(n); router > 0; router, _ = h.parent(router) {
		shape.Stage++
	}
	return shape
}

func (h heap) Follow(l topology.Link) topology.End {
	k, router := h.radix.Value, int(l.From)
	if end, isOwn := ownEnd(l, k+1); isOwn {
		return end
	}
	switch child := k*router + 1 + l.Output; {
	case l.Output < k && child < h.routers:
		return topology.End{Router: child, Input: k}
	case l.Output == k && router > 0:
		parent, port := h.parent(router)
		return topology.End{Router: parent, Input: port}
	}
	return topology.End{Router: topology.Unwired}
}

func (h heap) census() []alike {
	last, port := h.parent(h.routers - 1) // the last router that has children, and its last child
	if last == 0 {
		return append(regular(1, port+2), regular(h.routers-1, 2)...)
	}
	k := h.radix.Value
	return []alike{{1, k + 1, k + 1}, {last - 1, k + 2, k + 2}, {1, port + 3, port + 3}, {h.routers - 1 - last, 2, 2}}
}

// Output implements topology.Steering: down if the sink is below, and else up.
func (h heap) Output(router, dst int) int {
	if dst == router {
		return h.radix.Value + 1
	}
	port := 0
	for dst > router {
		dst, port = h.parent(dst)
	}
	if dst == router {
		return port
	}
	return h.radix.Value
}
