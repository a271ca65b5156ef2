package buffered

import (
	"slices"

	"dualnet/sim/internal/fabric"
)

// A Weighted routing compares the queues for its steps. These lie on both sides of a link: at the
// far end, where credits show them, and in the router's own inputs, if the link itself is the bottleneck.

// demand is the flits of the packets whose heads are in a router, and have settled on one of its channels.
type demand struct {
	flits, latest int64 // in all, and of those that settled at the tick
	tick          int64
}

// demanding is the need of a packet that counts in a demand.
const demanding = -1

// before leaves out the heads of a tick, so that the order in which they are routed does not matter.
func (d *demand) before(now int64) int64 {
	if d.tick == now {
		return d.flits - d.latest
	}
	return d.flits
}

func (t *tile) addDemand(vc *inVC, p *packet) {
	d := &t.demands[vc.channel()]
	if d.tick != t.now {
		d.tick, d.latest = t.now, 0
	}
	d.flits, d.latest, p.need = d.flits+int64(p.Flits), d.latest+int64(p.Flits), demanding
}

// endDemands is for heads that leave, or are to be routed again.
func (t *tile) endDemands(heads list) {
	if t.demands == nil {
		return
	}
	for _, id := range heads {
		if p := t.front(id); p.need == demanding {
			t.demands[t.ins.at(id).channel()].flits -= int64(p.Flits)
			p.need = 0
		}
	}
}

// lightest returns the first step with the least product of queue and weight.
func (t *tile) lightest(steps []fabric.Step) (best *fabric.Step) {
	least := int64(never)
	byClass := t.guide.Traits.ByClass && !slices.ContainsFunc(steps, func(s fabric.Step) bool { return s.Link != steps[0].Link })
	for i := range steps {
		first, n, waiting := t.link(&steps[i]), uint8(t.vcs), t.demands[steps[i].Channel].before(t.now)
		if byClass {
			first, n = t.permitted(&steps[i])
			waiting = 0
		}
		if cost := t.guide.Cost(&steps[i], waiting+max(0, t.queuedAt(first, n)-t.underWay(&steps[i], n))); cost < least {
			best, least = &steps[i], cost
		}
	}
	return best
}

// underWay returns the credits that a stream spends on n VCs of a step without any queue: those of its round trip.
// It is at most half of them, so that a jam shows on a long link too.
func (t *tile) underWay(step *fabric.Step, n uint8) int64 {
	flit, credit := t.delays(int64(t.fabric.Links[step.Link].Length), false, false)
	return min(flit+credit, int64(n)*int64(t.buffer)/2)
}
