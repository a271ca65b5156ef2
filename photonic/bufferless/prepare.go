package bufferless

import (
	"slices"

	"dualnet/topology"
	"dualnet/topology/setting"
)

// forFlows returns the network with all its faults in force, and with the flows' paths chosen if
// its routing is scheduled or adaptive. They start in the order given.
func forFlows(network *topology.Network, flows []Flow, order []int32) (*topology.Network, error) {
	ready := *network
	ready.Routing = network.FinalRouting()
	if network.Faults != nil {
		faults := *network.Faults
		faults.From = 0
		ready.Faults = &faults
	}
	if scheduler, ok := ready.Routing.(topology.Scheduler); ok {
		var err error
		if ready.Routing, err = schedule(scheduler, flows, network.Wiring.Size().Sources); err != nil {
			return nil, err
		}
	} else if traits := ready.Routing.Traits(); traits.Selection == topology.Adaptive && traits.Plans <= 1 {
		ready.Routing = freePaths(network.Wiring, ready.Routing, flows, order)
	}
	ready.Detour = ready.Routing
	return &ready, nil
}

func schedule(scheduler topology.Scheduler, flows []Flow, sources int) (topology.Routing, error) {
	const mostScheduled = 1 << 26
	if sources > mostScheduled {
		return nil, setting.Errorf("routing", "scheduled serves at most %d ports; use adaptive or random", mostScheduled)
	}
	sinks := slices.Repeat([]int{-1}, sources)
	for _, f := range flows {
		sinks[f.Src] = f.Dst
	}
	return scheduler.Schedule(sinks)
}

// fixedPaths is a routing that has each source's hops. A trip's State counts those taken.
type fixedPaths map[int][]topology.Hop

func (fixedPaths) Traits() topology.Traits { return topology.Traits{Name: "fixed", Classes: 1} }

func (f fixedPaths) Hops(_ topology.Node, trip topology.Trip, hops []topology.Hop) []topology.Hop {
	path := f[trip.Src]
	if int(trip.State) == len(path) {
		return hops
	}
	return append(hops, topology.Hop{Output: path[trip.State].Output, Branch: path[trip.State].Branch, State: trip.State + 1})
}

// freePaths gives each flow in turn the first path that those before it have left free. A flow
// that has none goes to the first dead end, and is lost there.
func freePaths(wiring topology.Wiring, routing topology.Routing, flows []Flow, order []int32) fixedPaths {
	paths := fixedPaths{}
	s := pathSearch{wiring: wiring, routing: routing, heldUntil: map[topology.Link]int32{}}
	for _, i := range order {
		f := flows[i]
		s.now, s.steps, s.path, s.deadEnd = f.Start, 0, nil, nil
		held := 0
		if s.from(topology.Source(f.Src), topology.Trip{Src: f.Src, Dst: f.Dst}) {
			held = len(s.path)
		} else {
			s.path, held = s.deadEnd, max(0, len(s.deadEnd)-1)
		}
		at := topology.Source(f.Src)
		for _, hop := range s.path[:held] {
			s.heldUntil[topology.Link{From: at, Output: int(hop.Output)}] = f.Start + max(1, f.Flits)
			at = topology.Node(s.follow(at, hop).Router)
		}
		paths[f.Src] = s.path
	}
	return paths
}

// pathSearch is a depth-first search for one flow's path.
type pathSearch struct {
	wiring    topology.Wiring
	routing   topology.Routing
	heldUntil map[topology.Link]int32 // by channel, as its branch 0

	now           int32
	steps         int
	hops          []topology.Hop // those permitted at each node of path, one node after another
	path, deadEnd []topology.Hop // a dead end's last hop is held by another flow
}

func (s *pathSearch) follow(at topology.Node, hop topology.Hop) topology.End {
	return s.wiring.Follow(hop.From(at))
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
		if s.heldUntil[topology.Link{From: at, Output: int(hop.Output)}] > s.now {
			continue
		}
		s.path, trip.State = append(s.path, hop), hop.State
		if end := s.follow(at, hop); end.Router < 0 || s.from(topology.Node(end.Router), trip) {
			return true
		}
		s.path = s.path[:len(s.path)-1]
	}
	if s.deadEnd == nil && len(s.hops) > first {
		s.deadEnd = append(slices.Clone(s.path), s.hops[first])
	}
	return false
}
