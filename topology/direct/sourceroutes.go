package direct

import (
	"fmt"
	"slices"

	"dualnet/topology"
	"dualnet/topology/internal/graph"
	"dualnet/topology/setting"
	"dualnet/topology/sheet"
)

// sourceRoutes gives a packet its whole path at the source. A trip's State is its place in
// steps, or 0 once the path has ended. A packet without a path, or off it, takes a shortest one.
type sourceRoutes struct {
	shortestPaths
	routes map[[2]int32]route // by first and last router
	steps  []routeStep
	// selection is Adaptive if some step has parallel links to choose among.
	selection topology.Selection
}

type route struct {
	first uint32
	line  int
}

type routeStep struct {
	router int32
	then   uint32      // the State after it
	arcs   []graph.Arc // all that lead to the next router
}

func (s *sourceRoutes) Traits() topology.Traits {
	return topology.Traits{Name: "source", Classes: 1, Selection: s.selection}
}

func (s *sourceRoutes) Hops(at topology.Node, trip topology.Trip, hops []topology.Hop) []topology.Hop {
	if at.IsSource() {
		return topology.AppendHop(hops, 0, topology.AnyClass, s.routes[[2]int32{s.Feeds[trip.Src].Router, s.Exits[trip.Dst].Router}].first)
	}
	if step := &s.steps[trip.State]; int(step.router) == int(at) {
		for _, arc := range step.arcs {
			hops = append(hops, arc.Hop(topology.AnyClass))
			hops[len(hops)-1].State = step.then
		}
		return hops
	}
	return s.first(at, trip, hops)
}

func readSourceRoutes(path string, paths shortestPaths, names *nodes) (topology.Routing, error) {
	s := &sourceRoutes{shortestPaths: paths, routes: map[[2]int32]route{}, steps: []routeStep{{router: graph.None}}}
	if path == "" {
		return s, nil
	}
	r, err := sheet.Open(path, sheet.Layout{Columns: []sheet.Column{
		nodeColumn("src", "source", "from"), nodeColumn("dst", "dest", "destination", "to"),
		{Name: "path", Aliases: []string{"via", "route", "nodes"}, Text: true, List: true, Optional: true},
	}})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	for r.Next() {
		s.readRow(r, names)
	}
	if r.Err() == nil && len(s.routes) == 0 {
		return nil, setting.LineErrorf(path, 0, "has no routes; write a row such as 0,2,1 for each, or remove the key routes")
	}
	return s, r.Err()
}

func (s *sourceRoutes) readRow(r *sheet.Reader, names *nodes) {
	about := func() string { return fmt.Sprintf("the route from %s to %s", r.Text(0), r.Text(1)) }
	pair := [2]int32{names.read(r, r.Text(0), about), names.read(r, r.Text(1), about)}
	if earlier, listed := s.routes[pair]; listed {
		r.Failf("%s is on line %d already; keep one", about(), earlier.line)
	}
	routers := []int32{pair[0]}
	for item := range r.Items(2) {
		for _, name := range names.split(string(item)) {
			routers = append(routers, names.read(r, []byte(name), about))
		}
	}
	if named := routers[1:]; slices.Contains(named, pair[0]) && named[0] != pair[0] || slices.Contains(named, pair[1]) && named[len(named)-1] != pair[1] {
		r.Failf("%s passes one of its ends on the way; if it is meant to, write the whole path, from %s to %s", about(), r.Text(0), r.Text(1))
	}
	routers = slices.Compact(append(routers, pair[1])) // the path may name its ends, or not
	listed := route{line: r.Line()}
	for i, next := range routers[1:] {
		from := routers[i]
		arcs := s.between(from, next)
		if len(arcs) == 0 {
			r.Failf("%s leaves the graph: %s", about(), noLink(s.Graph, names, from, next))
			return
		}
		if place := uint32(len(s.steps)); i == 0 {
			listed.first = place
		} else {
			s.steps[place-1].then = place
		}
		if s.steps = append(s.steps, routeStep{router: from, arcs: arcs}); len(arcs) > 1 {
			s.selection = topology.Adaptive
		}
	}
	s.routes[pair] = listed
}

// between returns the links from one router to another. A single one takes no memory.
func (s *sourceRoutes) between(from, to int32) (arcs []graph.Arc) {
	for i, arc := range s.Out[from] {
		switch {
		case arc.Router != to:
		case arcs == nil:
			arcs = s.Out[from][i : i+1 : i+1]
		default:
			arcs = append(arcs, arc)
		}
	}
	return arcs
}
