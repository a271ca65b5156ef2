package bufferless

import (
	"cmp"
	"slices"

	"dualnet/topology"
	"dualnet/topology/hot"
	"dualnet/topology/setting"
)

// fixedPaths is a routing that has each source's steps. A trip's State counts those taken.
type fixedPaths map[int][]step

type step struct{ output, branch int32 }

func (s step) from(at topology.Node) topology.Link {
	return topology.Link{From: at, Output: int(s.output), Branch: int(s.branch)}
}

func (fixedPaths) Traits() topology.Traits { return topology.Traits{Name: "fixed", Classes: 1} }

func (f fixedPaths) Hops(_ topology.Node, trip topology.Trip, hops []topology.Hop) []topology.Hop {
	path := f[trip.Src]
	if int(trip.State) == len(path) {
		return hops
	}
	return append(hops, topology.Hop{Output: path[trip.State].output, Branch: path[trip.State].branch, State: trip.State + 1})
}

// mostFixedSteps keeps all paths within 2 GB.
const mostFixedSteps = 1 << 28

// freePaths gives each flow in turn the first path that those before it have left free. A flow
// that has none goes to the first dead end, and is lost there.
func freePaths(wiring topology.Wiring, routing topology.Routing, flows []Flow, order []int32, mostSteps int) (fixedPaths, error) {
	paths, lost, steps := fixedPaths{}, hot.Sparse{}, 0
	s := pathSearch{wiring: wiring, routing: routing, routers: wiring.Size().Routers, held: hot.Sparse{}}
	mark := func(src int, change func(channel int)) {
		s.eachChannel(src, paths[src][:max(0, len(paths[src])-hot.One(lost.Has(src)))], change)
	}
	end := func(i int32) int32 { return flows[i].Start + max(1, flows[i].Flits) }
	byEnd := slices.SortedFunc(slices.Values(order), func(a, b int32) int { return cmp.Compare(end(a), end(b)) })
	for _, i := range order {
		f := flows[i]
		for ; end(byEnd[0]) <= f.Start; byEnd = byEnd[1:] {
			mark(flows[byEnd[0]].Src, s.held.Remove)
		}
		s.steps, s.path, s.deadEnd = 0, s.path[:0], nil
		if s.from(topology.Source(f.Src), topology.Trip{Src: f.Src, Dst: f.Dst}) {
			paths[f.Src] = slices.Clone(s.path)
		} else {
			paths[f.Src] = s.deadEnd
			lost.Add(f.Src)
		}
		if steps += len(paths[f.Src]); steps > mostSteps {
			return nil, setting.Errorf("flows", "their adaptive paths pass more than %d routers in all, which is the limit; send fewer flows, or choose another routing", mostSteps)
		}
		mark(f.Src, s.held.Add)
	}
	return paths, nil
}

// pathSearch is a depth-first search for one flow's path.
type pathSearch struct {
	wiring  topology.Wiring
	routing topology.Routing
	routers int
	held    hot.Sparse // routers' channels

	steps         int
	hops          []topology.Hop // those permitted at each node of path, one node after another
	path, deadEnd []step         // a dead end's last step is held by another flow
}

func (s *pathSearch) channel(router topology.Node, output int32) int {
	return int(output)*s.routers + int(router)
}

// eachChannel leaves out the source's own, which no other flow wants.
func (s *pathSearch) eachChannel(src int, path []step, visit func(channel int)) {
	at := topology.Source(src)
	for _, next := range path {
		if !at.IsSource() {
			visit(s.channel(at, next.output))
		}
		at = topology.Node(s.wiring.Follow(next.from(at)).Router)
	}
}

// from extends the path to the sink, if it can.
func (s *pathSearch) from(at topology.Node, trip topology.Trip) bool {
	const mostSteps = 1 << 12
	if s.steps++; s.steps > mostSteps && s.deadEnd != nil {
		return false
	}
	first := len(s.hops)
	s.hops = s.routing.Hops(at, trip, s.hops)
	defer func() { s.hops = s.hops[:first] }()
	for _, hop := range s.hops[first:] {
		if !at.IsSource() && s.held.Has(s.channel(at, hop.Output)) {
			continue
		}
		s.path, trip.State = append(s.path, step{hop.Output, hop.Branch}), hop.State
		if end := s.wiring.Follow(hop.From(at)); end.Router < 0 || s.from(topology.Node(end.Router), trip) {
			return true
		}
		s.path = s.path[:len(s.path)-1]
	}
	if s.deadEnd == nil && len(s.hops) > first {
		s.deadEnd = append(slices.Clip(s.path), step{s.hops[first].Output, s.hops[first].Branch})
	}
	return false
}
