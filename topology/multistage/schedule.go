package multistage

import (
	"slices"

	"dualnet/topology"
	"dualnet/topology/setting"
)

// scheduler permits every path until it is told the permutation.
type scheduler struct{ *anyPath }

// Schedule implements topology.Scheduler. At each level, the flows are the edges of a bipartite
// graph between the switches that they enter and those that they leave. Flows that share a switch
// need different middle networks, so an edge colouring chooses them.
func (s scheduler) Schedule(sinks []int) (topology.Routing, error) {
	size, nest := s.wiring.Size(), s.wiring.Nest()
	flows, err := sendersOf(sinks, size)
	if err != nil {
		return nil, err
	}
	plan := &schedule{wiring: s.wiring, choice: make([][]int32, nest.Depth)}
	middle := make([]int, len(sinks)) // the network of this level that each source's flow is in
	copies, group := 1, nest.N
	for level := range plan.choice {
		flows = slices.DeleteFunc(flows, func(src int) bool { return !s.wiring.climbs(src, sinks[src], level) })
		switches := size.Sources / group
		edges := make([]edge, len(flows))
		for i, src := range flows {
			edges[i] = edge{int32(middle[src]*switches + src/group), int32(middle[src]*switches + sinks[src]/group)}
		}
		colours, used := colourEdges(edges, copies*switches)
		if used > nest.M {
			return nil, setting.Errorf("m", "%d flows share a switch that has %d ways on, so no schedule exists; write m: %d or more, or another routing", used, nest.M, nest.N)
		}
		plan.choice[level] = make([]int32, size.Sources)
		for i, src := range flows {
			plan.choice[level][src] = colours[i]
			middle[src] = middle[src]*max(1, used) + int(colours[i])
		}
		copies, group = copies*max(1, used), group*nest.N
	}
	return plan, nil
}

// sendersOf checks that sinks is a permutation, in full or in part, and returns the sources that send.
func sendersOf(sinks []int, size topology.Size) ([]int, error) {
	if err := topology.CheckSchedule(size.Sources); err != nil {
		return nil, err
	}
	var senders []int
	taken := make([]bool, size.Sinks)
	for src, dst := range sinks {
		switch {
		case dst < 0:
			continue
		case src >= size.Sources || dst >= size.Sinks:
			return nil, setting.Errorf("routing", "cannot schedule %d→%d; ports run from 0 to %d", src, dst, size.Sources-1)
		case taken[dst]:
			return nil, setting.Errorf("routing", "scheduled needs a permutation, but sources %d and %d both send to %d; use adaptive or random", slices.Index(sinks, dst), src, dst)
		}
		taken[dst] = true
		senders = append(senders, src)
	}
	return senders, nil
}

// schedule is the routing in which each source's free choices are fixed.
type schedule struct {
	wiring nested
	choice [][]int32 // by level, then source
}

func (s *schedule) Traits() topology.Traits {
	return topology.Traits{Name: "scheduled", Classes: 1, DeadlockFree: true}
}

func (s *schedule) Hops(at topology.Node, trip topology.Trip, hops []topology.Hop) []topology.Hop {
	if at.IsSource() {
		return through(hops, 0)
	}
	next := s.wiring.step(int(at), trip.Dst)
	if next.free {
		next.output += int(s.choice[next.level][trip.Src])
	}
	return through(hops, next.output)
}
