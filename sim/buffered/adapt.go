package buffered

import (
	"dualnet/sim/internal/fabric"
	"dualnet/topology/hot"
	"dualnet/topology/random"
)

// need returns the credits that a VC must have to be granted to a head that asks for it.
func (t *tile) need(id inID) int32 {
	if vc := t.ins.at(id); vc.phase != flexible {
		return t.usualNeed(vc)
	}
	return t.front(id).need
}

func (t *tile) usualNeed(vc *inVC) int32 {
	if t.whole {
		return vc.left
	}
	return max(t.least, int32(hot.One(vc.isSource())))
}

// needs returns the credits that a head needs for an ordinary step, and for an escape. A packet
// that could escape takes another VC only if it will not have to wait there with its tail
// hanging out, as Duato's condition requires.
func (t *tile) needs(vc *inVC, escapes bool) [2]int32 {
	usual := t.usualNeed(vc)
	if escapes {
		return [2]int32{max(usual, min(vc.left, t.buffer)), usual}
	}
	return [2]int32{usual, usual}
}

// queued returns the flits for which a link has spent credits, given its first VC.
func (t *tile) queued(link outID) int64 { return t.queuedAt(link, uint8(t.vcs)) }

// queuedAt is queued for n of a link's VCs.
func (t *tile) queuedAt(first outID, n uint8) (flits int64) {
	for out := first; out < first+outID(n); out++ {
		flits += int64(t.buffer - t.outs.at(out).credits)
	}
	if t.whole {
		flits += t.uncredited(first, n)
	}
	return flits
}

// uncredited returns the credits that n VCs have counted, and that have yet to come.
func (t *tile) uncredited(first outID, n uint8) (flits int64) {
	for out := first; out < first+outID(n); out++ {
		flits += int64(t.outs.at(out).credits - t.room(out))
	}
	return flits
}

// open reports whether one of a channel's n VCs has so many credits to grant.
func (t *tile) open(channel uint32, first outID, n uint8, need int32) bool {
	if t.whole {
		return t.roomiestWhole(channel, first, n).room() >= need
	}
	return t.anyGrantable(first, n, need)
}

func (t *tile) anyGrantable(first outID, n uint8, need int32) bool {
	open := 0
	for out := first; out < first+outID(n); out++ {
		open |= hot.One(t.outs.at(out).grantable(need))
	}
	return open != 0
}

// adapt takes the cheapest step that has a VC to grant, and an escape step only if no other has.
// It reports false if none has.
func (t *tile) adapt(id inID, p *packet, steps []fabric.Step, needs [2]int32) bool {
	var stream random.Stream
	best, least, ties := 0, int64(fabric.Barred), 0
	for i := range steps {
		step := &steps[i]
		if step.Escape && ties > 0 && !steps[best].Escape {
			continue
		}
		if first, n := t.permitted(step); !t.open(uint32(step.Channel), first, n, needs[hot.One(step.Escape)]) {
			continue
		}
		if cost := t.guide.Cost(step, t.queued(t.link(step))); cost == least {
			if stream == 0 {
				stream = draws(t.seed, p.rank, t.now)
			}
			ties++
			best += (i - best) * hot.One(stream.IntN(ties) == 0)
		} else {
			better := hot.One(cost < least)
			best, least, ties = best+(i-best)*better, min(least, cost), ties+(1-ties)*better
		}
	}
	if least == fabric.Barred {
		return false
	}
	t.point(id, p, &steps[best], flexible)
	p.need = needs[hot.One(steps[best].Escape)]
	return true
}
