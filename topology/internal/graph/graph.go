// Package graph stores a wiring's routers and links in flat arrays, and finds paths among them.
package graph

import (
	"slices"

	"dualnet/topology"
)

// Arc is a link, seen from one of its ends.
type Arc struct {
	Router         int32 // at the other end
	Output, Branch int32 // at the router that it leaves
	Length         int32 // at least 1
}

// Hop returns the step along the arc.
func (a Arc) Hop(class int8) topology.Hop {
	return topology.Hop{Output: a.Output, Branch: a.Branch, Class: class}
}

// Feed is a link from a source.
type Feed struct{ Source, Router int32 }

// Graph is the links that work.
type Graph struct {
	Out, In [][]Arc // between routers, by router
	Feeds   []Feed  // in order of source
	Exits   []Arc   // the link to each sink; its Router is None if it has failed
}

// None stands for no router, and for the distance to a router that no path reaches.
const None = -1

// Links calls visit for each wired link that leaves a node.
func Links(w topology.Wiring, from topology.Node, visit func(topology.Link, topology.End)) {
	shape := w.Node(from)
	for output := range shape.Outputs {
		for branch := range shape.Branches {
			link := topology.Link{From: from, Output: output, Branch: branch}
			if end := w.Follow(link); end.Router != topology.Unwired {
				visit(link, end)
			}
		}
	}
}

// Fits reports whether a wiring has at most so many links, the unwired ones counted too.
func Fits(w topology.Wiring, links int) bool {
	size := w.Size()
	if size.Vast || size.Routers > links-size.Sources {
		return false
	}
	for node := -size.Sources; node < size.Routers && links >= 0; node++ {
		shape := w.Node(topology.Node(node))
		links -= shape.Outputs * shape.Branches
	}
	return links >= 0
}

// Of returns the graph of a wiring, less the links that are cut. A nil cut leaves all.
func Of(w topology.Wiring, cut func(topology.Link, topology.End) bool) *Graph {
	size := w.Size()
	g := &Graph{Out: make([][]Arc, size.Routers), Exits: slices.Repeat([]Arc{{Router: None}}, size.Sinks)}
	var out []Arc
	add := func(l topology.Link, end topology.End) {
		arc := Arc{int32(end.Router), int32(l.Output), int32(l.Branch), int32(max(1, end.Length))}
		switch {
		case cut != nil && cut(l, end):
		case l.From.IsSource():
			g.Feeds = append(g.Feeds, Feed{int32(l.From.Port()), arc.Router})
		case end.Router == topology.ToSink:
			arc.Router = int32(l.From)
			g.Exits[end.Input] = arc
		default:
			out = append(out, arc)
		}
	}
	for source := range size.Sources {
		Links(w, topology.Source(source), add)
	}
	for router := range g.Out {
		out = out[:0]
		Links(w, topology.Node(router), add)
		g.Out[router] = slices.Clone(out)
	}
	g.In = reverse(g.Out)
	return g
}

func reverse(out [][]Arc) [][]Arc {
	in, counts := make([][]Arc, len(out)), make([]int, len(out))
	for _, arcs := range out {
		for _, arc := range arcs {
			counts[arc.Router]++
		}
	}
	for router := range in {
		in[router] = make([]Arc, 0, counts[router])
	}
	for from, arcs := range out {
		for _, arc := range arcs {
			in[arc.Router] = append(in[arc.Router], Arc{int32(from), arc.Output, arc.Branch, arc.Length})
		}
	}
	return in
}

// Arcs counts the links between routers.
func (g *Graph) Arcs() (count int) {
	for _, arcs := range g.Out {
		count += len(arcs)
	}
	return count
}

// Search is a breadth-first search whose memory can be used again.
type Search struct {
	Distance []int32 // links from the start, or None
	Order    []int32 // the routers reached, nearest first
}

// Run searches along arcs, which is a graph's Out or In.
func (s *Search) Run(arcs [][]Arc, start int) *Search {
	if s.Distance == nil {
		s.Distance = slices.Repeat([]int32{None}, len(arcs))
	}
	distance := s.Distance
	for _, router := range s.Order {
		distance[router] = None
	}
	order := s.Order[:0]
	order = append(order, int32(start))
	distance[start] = 0
	for i := 0; i < len(order); i++ {
		further := distance[order[i]] + 1
		for _, arc := range arcs[order[i]] {
			if distance[arc.Router] == None {
				distance[arc.Router] = further
				order = append(order, arc.Router)
			}
		}
	}
	s.Order = order
	return s
}

// Components names each router's strongly connected component by its lowest router (Kosaraju's algorithm).
func (g *Graph) Components() []int32 {
	var finished []int32
	seen := make([]bool, len(g.Out))
	var explore func(arcs [][]Arc, router int32)
	explore = func(arcs [][]Arc, router int32) {
		if seen[router] {
			return
		}
		seen[router] = true
		for _, arc := range arcs[router] {
			explore(arcs, arc.Router)
		}
		finished = append(finished, router)
	}
	for router := range g.Out {
		explore(g.Out, int32(router))
	}
	clear(seen)
	component := make([]int32, len(g.Out))
	for _, router := range slices.Backward(slices.Clone(finished)) {
		if !seen[router] {
			finished = finished[:0]
			explore(g.In, router)
			lowest := slices.Min(finished)
			for _, member := range finished {
				component[member] = lowest
			}
		}
	}
	return component
}
