package optics

import (
	"math"
	"math/bits"

	"dualnet/sim"
)

// item is a cause of loss.
type item int

const (
	couplers item = iota
	modulator
	dataShare
	controlShare
	filterPasses
	filterDrops
	crossElements
	barElements
	combiners
	waveguide
	crossings
	fibreLinks
	laps
	items
)

// describe returns an item's name, and the unit that it is counted in.
func (i item) describe() (name, unit string) {
	both := [items][2]string{
		couplers: {"couplers"}, modulator: {"modulator"},
		dataShare: {"share of data wavelengths"}, controlShare: {"share of control frequencies", "lit"},
		filterPasses: {"control filters passed"}, filterDrops: {"receiver filter"},
		crossElements: {"elements, cross"}, barElements: {"elements, bar"}, combiners: {"combiners and splitters"},
		waveguide: {"waveguide", "mm"}, crossings: {"crossings"}, fibreLinks: {"wirings by fibre"}, laps: {"delay line laps"},
	}[i]
	return both[0], both[1]
}

// perDecibel is the steps in a dB. Each piece's loss is a whole number of steps, as in sim.Light,
// so that the budget and the engines add up the same numbers.
const perDecibel = sim.PerDecibel

// tally is what a signal meets on a stretch of its path.
type tally struct {
	count, steps [items]float64
	leak         float64 // the power that other signals leak into it, over its own
}

func piece(i item, count, decibels float64) (t tally) {
	t.count[i], t.steps[i] = count, math.Round(decibels*perDecibel)
	return t
}

func (t tally) plus(others ...tally) tally {
	for _, other := range others {
		for i := range items {
			t.count[i] += other.count[i]
			t.steps[i] += other.steps[i]
		}
		t.leak += other.leak
	}
	return t
}

func (t tally) times(n float64) tally {
	for i := range items {
		t.count[i] *= n
		t.steps[i] *= n
	}
	t.leak *= n
	return t
}

func (t tally) leaking(leak float64) tally {
	t.leak = leak
	return t
}

// total returns the loss in steps.
func (t tally) total() (sum float64) {
	for _, steps := range t.steps {
		sum += steps
	}
	return sum
}

func (t tally) decibels() float64 { return t.total() / perDecibel }

// spread is the best, the mean and the worst of the ways through a stretch.
type spread struct{ best, mean, worst tally }

func always(t tally) spread { return spread{t, t, t} }

// then returns the stretch that is s followed by next.
func (s spread) then(next spread) spread {
	return spread{s.best.plus(next.best), s.mean.plus(next.mean), s.worst.plus(next.worst)}
}

// or returns the stretch of which a share of the ways are s's, and the rest are other's.
func (s spread) or(other spread, share float64) spread {
	s.mean = s.mean.times(share).plus(other.mean.times(1 - share))
	if other.best.total() < s.best.total() {
		s.best = other.best
	}
	if other.worst.total() >= s.worst.total() {
		s.worst = other.worst
	}
	return s
}

// tree is a 1×n or n×1 made of 1×2 elements. The root's cross state leads to the first 2^k
// leaves, with 2^k the greatest power of two below n, and its bar state to the rest.
type tree struct {
	leaves     int
	cross, bar tally
}

func firstBranch(leaves int) int { return 1 << (bits.Len(uint(leaves-1)) - 1) }

func (t tree) with(leaves int) tree {
	t.leaves = leaves
	return t
}

func (t tree) spread() spread {
	if t.leaves <= 1 {
		return spread{}
	}
	first := firstBranch(t.leaves)
	crossed := t.with(first).spread()
	barred := crossed
	if 2*first != t.leaves {
		barred = t.with(t.leaves - first).spread()
	}
	return always(t.cross).then(crossed).or(always(t.bar).then(barred), float64(first)/float64(t.leaves))
}

// appendLosses appends, for each leaf, its loss in steps added to before.
func (t tree) appendLosses(losses []int32, before int32) []int32 {
	cross, bar := int32(t.cross.total()), int32(t.bar.total())
	var descend func(leaves int, loss int32)
	descend = func(leaves int, loss int32) {
		if leaves <= 1 {
			losses = append(losses, loss)
			return
		}
		descend(firstBranch(leaves), loss+cross)
		descend(leaves-firstBranch(leaves), loss+bar)
	}
	descend(t.leaves, before)
	return losses
}
