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
	flow        float64
	link, place int32 // the others hold only while the router is at this place in the order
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
			l.sent, l.routers, l.lengths = 0, 0, 0
			return false
		}
		f.drain()
	}
	return true
}

// gather follows the paths to a sink, and puts each source's load on its first link.
func (f *funnel) gather(sink int) bool {
	f.order = f.order[:0]
	var sent, lengths float64
	for _, r := range f.senders[sink] {
		for source := r.first; source < r.end; source++ {
			trip := topology.Trip{Src: source, Dst: sink}
			first := f.next(int32(topology.Source(source)), trip)
			if first < 0 {
				return false
			}
			entry := &f.links[first]
			if entry.to >= 0 {
				if !f.reached(entry.to) && !f.follow(entry.to, trip) {
					return false
				}
				f.tree[entry.to].flow += r.share
			}
			f.flits[entry.channel] += r.share
			sent, lengths = sent+r.share, lengths+r.share*float64(entry.length)
		}
	}
	f.sent, f.lengths = f.sent+sent, f.lengths+lengths
	return true
}

func (f *funnel) reached(router int32) bool {
	place := f.tree[router].place
	return int(place) < len(f.order) && f.order[place] == router
}

// follow adds the routers from one on, until the path meets an earlier one.
func (f *funnel) follow(at int32, trip topology.Trip) bool {
	known := len(f.order)
	for at >= 0 && !f.reached(at) {
		link := f.next(at, trip)
		if link < 0 {
			return false
		}
		f.tree[at], f.order, at = tributary{0, link, int32(len(f.order))}, append(f.order, at), f.links[link].to
	}
	if at >= 0 && int(f.tree[at].place) >= known {
		return false // a loop
	}
	if added := f.order[known:]; len(added) > 1 {
		slices.Reverse(added)
		for i, router := range added {
			f.tree[router].place = int32(known + i)
		}
	}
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
	var passed, lengths float64
	for _, at := range slices.Backward(f.order) {
		flow, link := f.tree[at].flow, &f.links[f.tree[at].link]
		f.flits[link.channel] += flow
		if passed, lengths = passed+flow, lengths+flow*float64(link.length); link.to >= 0 {
			f.tree[link.to].flow += flow
		}
	}
	f.routers, f.lengths = f.routers+passed, f.lengths+lengths
}
