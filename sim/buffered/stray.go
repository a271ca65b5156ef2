package buffered

import (
	"math"
	"slices"

	"dualnet/sim/internal/fabric"
)

// An escape strays if it takes no link of a shortest path. A head puts it off, since most jams pass sooner than a
// detour would, and detours crowd the root of an up*/down* tree. Any finite wait keeps the routing free of deadlock.

// planPatience completes escape_ticks, given the longest link's length.
func (m *model) planPatience(s *Settings, length int64) {
	const packets, leastFlits = 4, 8
	if !m.network.Routing.Traits().Strays {
		return
	}
	if s.EscapeTicks == nil {
		s.EscapeTicks = new(int(min(packets*math.Ceil(max(leastFlits, m.profile.MeanPacket))+float64(m.creditLoop(length)), 1e9))) // as in its tag
	}
	m.patience = int64(*s.EscapeTicks)
}

// noteRouting starts the wait of a head that is being routed.
func (t *tile) noteRouting(vc *inVC) {
	if t.patience > 0 && vc.phase == unrouted && !vc.isSource() {
		vc.freeAt = t.now
	}
}

// putOff returns the steps that a head may take now, of some with escapes, and the tick from which it may take more, or never.
func (t *tile) putOff(vc *inVC, steps []fabric.Step) (_ []fabric.Step, until int64) {
	if until = vc.freeAt + t.patience; t.patience == 0 || until <= t.now {
		return steps, never
	}
	kept, usual := t.kept[:0], false
	for i := range steps {
		step := &steps[i]
		if usual = usual || !step.Escape; !step.Escape || slices.ContainsFunc(steps, func(s fabric.Step) bool { return !s.Escape && s.Link == step.Link }) {
			kept = append(kept, *step)
		}
	}
	if t.kept = kept; !usual || len(kept) == len(steps) {
		return steps, never
	}
	return kept, until
}

// losePatience wakes the head in a VC, if it is asleep and its wait ends now.
func (t *tile) losePatience(id inID) {
	if vc := t.ins.at(id); vc.phase == flexible && vc.freeAt+t.patience == t.now {
		u := &t.undecided[vc.node]
		if i := slices.IndexFunc(u.choosers, func(c chooser) bool { return c.vc == id }); i >= 0 {
			t.asking.add(t.takeChooser(u, i))
		}
	}
}
