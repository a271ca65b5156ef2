package buffered

import (
	"slices"

	"dualnet/topology/hot"
)

// schedule says for how many ticks a tile is stepped at a time. The more, the less often its state is fetched.
//
// A tile may pass its neighbour by the delay of the events that it gets from there. If every link
// leads from one stage to the next, the stages take turns like the feet of a walker: one passes
// the next by a credit's delay, and is then passed by a flit's, so that a stride is as long as both.
// Bands of a mesh do the same, but have credits coming from both sides.
type schedule struct {
	window   int64   // the ticks of one visit
	pass     int64   // the most by which a tile passes a neighbour
	leads    []int64 // by stage, the ticks by which its window begins after the round's
	maxLead  int64
	wakeLead int64 // the greatest of any source
}

// bestSchedule returns the longest visits that the delays allow, if tiles may run ahead of the terminals.
func (l *layout) bestSchedule(mayRunAhead, quiet bool) schedule {
	const longestPass, loneWindow, quietWindow = 4, 8, 32
	flit, credit := min(l.quickestFlit, longestPass), min(l.quickestCredit, longestPass)
	switch stages := int(slices.Max(l.tileStages)) + 1; {
	case !mayRunAhead || l.Parts > 1:
		return inStep(1)
	case len(l.tileStages) == 1 && quiet:
		return schedule{window: quietWindow, pass: 1, leads: []int64{0}}
	case len(l.tileStages) == 1: // it passes nothing, and a window only saves the work of each round
		return schedule{window: loneWindow, pass: 1, leads: []int64{0}}
	case stages > 1 && l.fabric.Layered:
		return walking(stages, flit, credit)
	case stages > 1:
		bands := walking(stages, min(flit, credit), min(flit, credit))
		bands.wakeLead = bands.maxLead
		return bands
	}
	return inStep(min(flit, credit))
}

// turnOf returns 0 for a tile that goes first in a round, and 1 for one that goes second.
func (l *layout) turnOf(tile int) int32 { return l.tileStages[tile] % 2 }

// deal returns each tile's worker. In each turn a worker has a like share of the routers' tiles and of the
// sources'. A share is consecutive, so that few packets pass from one core's cache to another's.
func (l *layout) deal(workers int) []int {
	var total, dealt [2][2]int // input VCs, by turn and then routers or sources
	part := func(counts *[2][2]int, tile int) *int {
		return &counts[l.turnOf(tile)][hot.One(l.share(tile).ins.first >= l.firstSource)]
	}
	owners := make([]int, len(l.tileStages))
	for tile := range owners {
		*part(&total, tile) += l.share(tile).ins.size()
	}
	for tile := range owners {
		before, size := part(&dealt, tile), l.share(tile).ins.size()
		owners[tile] = (*before + size/2) * workers / (*part(&total, tile) + 1)
		*before += size
	}
	return owners
}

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
	return schedule{window: flit + credit, pass: max(flit, credit), leads: leads, maxLead: slices.Max(leads), wakeLead: leads[0]}
}
