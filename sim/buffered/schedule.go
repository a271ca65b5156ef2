package buffered

import (
	"slices"

	"dualnet/sim/internal/fabric"
)

// schedule says for how many ticks a tile is stepped at a time. The more, the less often its state is fetched.
//
// A tile may pass its neighbour by the delay of the events that it gets from there. If every link
// leads from one stage to the next, the stages take turns like the feet of a walker: one passes
// the next by a credit's delay, and is then passed by a flit's, so that a stride is as long as both.
type schedule struct {
	window  int64   // the ticks of one visit
	pass    int64   // the most by which a tile passes a neighbour
	leads   []int64 // by stage, the ticks by which its window begins after the round's; the sources are stage 0
	maxLead int64
}

// turns returns the number of groups of stages that take turns in a round.
func (s *schedule) turns() int { return min(2, len(s.leads)) }

func inStep(window int64) schedule { return schedule{window: window, pass: window, leads: []int64{0}} }

// walking returns the schedule for so many stages, where flits and credits take at least these ticks. The even stages go first.
func walking(stages int, flit, credit int64) schedule {
	leads := make([]int64, stages)
	for stage := 1; stage < stages; stage++ {
		if leads[stage] = leads[stage-1] - credit; stage%2 == 1 {
			leads[stage] = leads[stage-1] + flit
		}
	}
	least := slices.Min(leads)
	for stage := range leads {
		leads[stage] -= least
	}
	return schedule{window: flit + credit, pass: max(flit, credit), leads: leads, maxLead: slices.Max(leads)}
}

// stagesOf returns each node's stage, or nil unless the routers are numbered stage by stage, and every link leads to the next.
func stagesOf(f *fabric.Fabric) []int32 {
	if !f.Layered {
		return nil
	}
	stages := make([]int32, f.Routers+f.Sources)
	for router := range f.Routers {
		stages[router] = int32(f.Network.Wiring.Node(f.Name(router)).Stage) + 1
	}
	skips := func(link fabric.Link) bool {
		return link.Router >= 0 && stages[link.Router] != stages[f.Channels[link.Channel].Node]+1
	}
	if !slices.IsSorted(stages[:f.Routers]) || slices.ContainsFunc(f.Links, skips) {
		return nil
	}
	return stages
}
