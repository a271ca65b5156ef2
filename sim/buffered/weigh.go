package buffered

import (
	"slices"

	"dualnet/sim/internal/fabric"
)

// A Weighted routing compares the queues for its steps. These lie on both sides of a link: at the
// far end, where credits show them, and in the router's own inputs, if the link itself is the bottleneck.

// demanding is the need of a packet that counts in its channel's demand.
const demanding = -1

// addDemands counts the heads that have settled in this tick and not left. Since it comes last,
// the order in which a tick's heads are routed does not matter.
func (t *tile) addDemands() {
	for _, id := range t.settling {
		if vc := t.ins.at(id); vc.phase == settled || vc.phase == granted {
			p := vc.front()
			t.demands[vc.channel()] += int64(p.Flits)
			p.need = demanding
		}
	}
	t.settling = t.settling[:0]
}

// endDemands is for heads that leave, or are to be routed again.
func (t *tile) endDemands(heads list) {
	for _, id := range heads {
		if p := t.front(id); p.need == demanding {
			t.demands[t.ins.at(id).channel()] -= int64(p.Flits)
			p.need = 0
		}
	}
}

// lightest returns a step with the least product of queue and weight, as topology.Weighted says.
func (t *tile) lightest(p *packet, steps []fabric.Step) (best *fabric.Step) {
	least, ties := int64(never), 0
	byClass := t.guide.Traits.ByClass && !slices.ContainsFunc(steps, func(s fabric.Step) bool { return s.Link != steps[0].Link })
	for i := range steps {
		first, n, waiting := t.link(&steps[i]), uint8(t.vcs), t.demands[steps[i].Channel]
		if byClass {
			first, n = t.permitted(&steps[i])
			waiting = 0
		}
		switch cost := t.guide.Cost(&steps[i], waiting+max(0, t.queuedAt(first, n)-t.underWay(&steps[i], n))); {
		case cost < least:
			best, least, ties = &steps[i], cost, 1
		case cost == least && steps[i].State == best.State:
			if ties++; draws(t.seed, p.rank, t.now).After(ties-1).Last(ties) == 0 {
				best = &steps[i]
			}
		}
	}
	return best
}

// underWay returns the credits that a stream spends on n VCs of a step without any queue: those of its round trip.
// It is at most half of them, so that a jam shows on a long link too.
func (t *tile) underWay(step *fabric.Step, n uint8) int64 {
	return min(t.creditLoop(int64(t.fabric.Links[step.Link].Length)), int64(n)*int64(t.buffer)/2)
}
