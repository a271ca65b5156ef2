package analysis

import (
	"slices"

	"dualnet/topology"
)

// funnel is sweep and spread for a deadlock-free Steering. Its paths to one sink form a tree, so
// that a router needs only its one link and the flow through it.
func (l *loader) funnel(steering topology.Steering) {
	type node struct {
		flow float64
		link int32
		sink int32 // from 1: the last for which the others hold
	}
	routers := make([]node, len(l.nodes)-1-l.sources)
	var order []int32 // each router after the one that it leads to
	for sink, senders := range l.senders {
		var sent, passed, lengths float64
		order = order[:0]
		for _, r := range senders {
			for source := r.first; source < r.end; source++ {
				entry, known := &l.links[l.node(int32(topology.Source(source))).firstLink], len(order)
				for at := entry.to; at >= 0 && routers[at].sink != int32(sink+1); {
					from := l.node(at)
					link := from.firstLink + int32(steering.Output(int(at), sink))*from.branches
					routers[at], order, at = node{0, link, int32(sink + 1)}, append(order, at), l.links[link].to
				}
				if slices.Reverse(order[known:]); entry.to >= 0 {
					routers[entry.to].flow += r.share
				}
				l.flits[entry.channel] += r.share
				sent, lengths = sent+r.share, lengths+r.share*float64(entry.length)
			}
		}
		for _, at := range slices.Backward(order) {
			flow, link := routers[at].flow, &l.links[routers[at].link]
			l.flits[link.channel] += flow
			if passed, lengths = passed+flow, lengths+flow*float64(link.length); link.to >= 0 {
				routers[link.to].flow += flow
			}
		}
		l.sent, l.routers, l.lengths = l.sent+sent, l.routers+passed, l.lengths+lengths
	}
}
