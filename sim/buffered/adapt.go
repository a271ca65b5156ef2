package buffered

import (
	"dualnet/sim/hot"
	"dualnet/sim/internal/fabric"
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
func (t *tile) queued(link outID) (flits int64) {
	for out := link; out < link+outID(t.vcs); out++ {
		room := t.outs.at(out).credits
		if t.whole {
			room = t.room(out)
		}
		flits += int64(t.buffer - room)
	}
	return flits
}

// burden returns what queued does if one of a link's n VCs from first on has so many credits to grant, and else fabric.Barred.
func (t *tile) burden(channel uint32, link, first outID, n uint8, need int32) int64 {
	if t.whole {
		if t.roomiestWhole(channel, first, n).room() < need {
			return fabric.Barred
		}
		return t.queued(link)
	}
	flits, open := int64(0), 0
	for out := link; out < link+outID(t.vcs); out++ {
		o := t.outs.at(out)
		flits += int64(t.buffer - o.credits)
		open |= hot.One(o.grantable(need)) & hot.One(out-first < outID(n))
	}
	return flits | fabric.Barred*int64(1-open)
}

// adapt takes the cheapest step that has a VC to grant, and an escape step only if no other has.
// It reports false if none has.
func (t *tile) adapt(vc *inVC, p *packet, steps []fabric.Step, needs [2]int32) bool {
	var stream random.Stream
	best, least, ties := 0, int64(fabric.Barred), 0
	for i := range steps {
		step := &steps[i]
		first, n := t.permitted(step)
		queued := t.burden(uint32(step.Channel), t.link(step), first, n, needs[hot.One(step.Escape)])
		barred := fabric.Barred * int64(hot.One(queued == fabric.Barred))
		cost := t.guide.Cost(step, queued&^barred) | barred
		if cost == least && cost != fabric.Barred {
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
	t.point(vc, p, &steps[best], flexible)
	p.need = needs[hot.One(steps[best].Escape)]
	return true
}
