package analysis

import (
	"slices"

	"dualnet/topology"
)

// funnel is sweep and spread for a routing whose paths to one sink form a tree, so that a router
// needs only its one link and the flow through it.
type funnel struct {
	*loader
	steering topology.Steering // nil unless the routing is Steered
	tree     []tributary       // by router
	order    []int32           // the routers on the way to one sink, each after the one that it leads to
}

type tributary struct {
	flow     float64
	link, to int32
	sink     int32 // from 1; the others hold only for this
	open     bool  // it is on the path that is being followed
}

// funnels adds up the load, or else changes nothing and reports false if the paths are no such trees.
func (l *loader) funnels() bool {
	if l.selection != topology.Single || !l.blind || l.parts > 1 || l.plans() > 1 {
		return false
	}
	f := funnel{loader: l, tree: make([]tributary, len(l.nodes)-1-l.sources)}
	if steered, ok := l.routings[0].(topology.Steered); ok {
		f.steering = steered.Steering
	}
	for sink := range l.senders {
		if !f.gather(sink) {
			clear(l.flits)
			return false
		}
		f.drain()
	}
	return true
}

// gather follows the paths to a sink, and puts each source's load on its first link.
func (f *funnel) gather(sink int) bool {
	f.order = f.order[:0]
	for _, r := range f.senders[sink] {
		for source := r.first; source < r.end; source++ {
			trip := topology.Trip{Src: source, Dst: sink}
			first := f.next(int32(topology.Source(source)), trip)
			if first < 0 {
				return false
			}
			if router := f.links[first].to; router >= 0 {
				if f.tree[router].sink != int32(sink+1) && !f.follow(router, trip) {
					return false
				}
				f.tree[router].flow += r.share
			}
			f.flits[first] += r.share
		}
	}
	return true
}

// follow adds the routers from one on, until the path meets an earlier one.
func (f *funnel) follow(at int32, trip topology.Trip) bool {
	link := f.next(at, trip)
	if link < 0 {
		return false
	}
	t, sink := &f.tree[at], int32(trip.Dst+1)
	t.flow, t.link, t.to, t.sink, t.open = 0, link, f.links[link].to, sink, true
	if t.to >= 0 && (f.tree[t.to].open || f.tree[t.to].sink != sink && !f.follow(t.to, trip)) {
		return false
	}
	t.open, f.order = false, append(f.order, at)
	return true
}

// next returns the link from a node, or −1 unless there is just one and it gives the trip no State.
func (f *funnel) next(at int32, trip topology.Trip) int32 {
	from := f.node(at)
	switch {
	case f.steering != nil && at < 0:
		return from.firstLink
	case f.steering != nil:
		return from.firstLink + int32(f.steering.Output(int(at), trip.Dst))*from.branches
	}
	if f.hops = f.routings[0].Hops(topology.Node(at), trip, f.hops[:0]); len(f.hops) != 1 || f.hops[0].State != 0 {
		return -1
	}
	return from.link(&f.hops[0])
}

// drain sends the load on from the routers to the sink.
func (f *funnel) drain() {
	for _, at := range slices.Backward(f.order) {
		t := &f.tree[at]
		if f.flits[t.link] += t.flow; t.to >= 0 {
			f.tree[t.to].flow += t.flow
		}
	}
}
