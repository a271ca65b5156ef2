package buffered

import (
	"dualnet/sim/hot"
	"dualnet/sim/internal/fabric"
	"dualnet/topology"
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

// barring returns 0 if one of n VCs has so many credits to grant, and else fabric.Barred.
func (t *tile) barring(channel uint32, first outID, n uint8, need int32) int64 {
	if t.whole {
		return fabric.Barred * int64(hot.One(t.roomiestWhole(channel, first, n).room() < need))
	}
	open := 0
	for out := first; out < first+outID(n); out++ {
		open |= hot.One(t.outs.at(out).grantable(need))
	}
	return fabric.Barred * int64(1-open)
}

// adapt takes the cheapest step that has a VC to grant, and an escape step only if no other has.
// It reports false if none has.
func (t *tile) adapt(vc *inVC, p *packet, steps []fabric.Step, needs [2]int32) bool {
	var stream random.Stream
	best, least, ties := 0, int64(fabric.Barred), 0
	for i := range steps {
		step := &steps[i]
		first, n := t.permitted(step)
		cost := t.guide.Cost(step, t.queued(t.link(step))) | t.barring(uint32(step.Channel), first, n, needs[hot.One(step.Escape)])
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

// survey is what adapt would find in a fan. It holds for every head in one round of bids.
type survey struct {
	fan    topology.Fan
	need   int32
	round  uint64
	best   []uint32 // the cheapest channels with a VC to grant
	wasted int      // the draws that adapt makes among dearer ones, before it comes to these
	vigil  vigil    // of the heads, if there is none
}

const surveysKept = 16 // by a tile

// adaptInFan is adapt, with the same outcome, for steps that are a fan. If the head cannot bid, it sleeps.
func (t *tile) adaptInFan(id inID, fan topology.Fan) bool {
	vc, p, s := t.ins.at(id), t.front(id), &t.surveys[uint32(t.node(id))%surveysKept]
	if need := t.usualNeed(vc); s.round != t.round || s.fan != fan || s.need != need {
		s.round, s.fan, s.need = t.round, fan, need
		if t.survey(s); len(s.best) == 0 {
			s.vigil = t.watchAll(t.guide.Steps(t.node(id), p.trip()), [2]int32{need, need})
		}
	}
	ties := len(s.best)
	if ties == 0 {
		t.sleep(id, &s.vigil)
		return false
	}
	if ties > 1 { // the last of adapt's draws that is 0 decides
		for stream := draws(t.seed, p.rank, t.now); ties > 1; ties-- {
			if draw := stream.After(s.wasted + ties - 2); draw.IntN(ties) == 0 {
				break
			}
		}
	}
	t.settle(vc, s.best[ties-1])
	vc.phase, p.nextState, p.need = flexible, 0, s.need
	return true
}

func (t *tile) survey(s *survey) {
	if cap(s.best) <= s.fan.Count {
		s.best = make([]uint32, s.fan.Count+1)
	}
	best, least, ties, wasted := s.best[:s.fan.Count+1], int64(fabric.Barred-1), 0, 0
	for i := range s.fan.Count {
		if !s.fan.Has(i) {
			continue
		}
		channel := uint32(s.fan.First + i)
		link := t.firstVC(channel)
		cost := t.queued(link) | t.barring(channel, link, uint8(t.vcs), s.need)
		better := -hot.One(cost < least)
		wasted, ties, least = wasted+max(0, ties-1)&better, ties&^better, min(least, cost)
		best[ties] = channel
		ties += hot.One(cost == least)
	}
	s.best, s.wasted = best[:ties], wasted
}

// chooser is a head that sleeps until any of several VCs can be granted to it.
type chooser struct {
	vc    inID
	needs [2]int32  // as tile.needs gives them
	vcs   [2]uint64 // likewise: a vcBit for each
}

func vcBit(out outID) uint64 { return 1 << (out & 63) }

// vigil is what a head that can take none of its steps waits for.
type vigil struct {
	outlook
	chooser
}

// watchAll is watch for each of several steps.
func (t *tile) watchAll(steps []fabric.Step, needs [2]int32) vigil {
	v := vigil{outlook{first: never}, chooser{needs: needs}}
	for i := range steps {
		step := &steps[i]
		channel, kind := uint32(step.Channel), hot.One(step.Escape)
		first, n := t.permitted(step)
		for out := first; out < first+outID(n); out++ {
			v.vcs[kind] |= vcBit(out)
		}
		switch t.awaited[channel] = true; {
		case !t.whole:
			t.watch(channel, first, n, needs[kind])
		case t.busyUntil[channel] > t.now:
			v.first, v.sure = min(v.first, t.busyUntil[channel]), true
		case !v.sure || v.first > t.now+1:
			view := t.watch(channel, first, n, needs[kind])
			v.first, v.sure = min(v.first, view.first), v.sure || view.sure
		}
	}
	return v
}

// sleep is wait for a head that may take any of several steps.
func (t *tile) sleep(id inID, v *vigil) {
	if t.ins.at(id).phase = flexible; v.sure {
		t.retry(id, v.first)
		return
	}
	choosers := &t.undecided[t.node(id)]
	*choosers = append(*choosers, v.chooser)
	(*choosers)[len(*choosers)-1].vc = id
}

// wakeChoosers wakes the undecided heads that could be granted a VC. For those that lack only credits, it sets the alarm.
func (t *tile) wakeChoosers(channel uint32, out outID) {
	choosers, o, bit := &t.undecided[t.fabric.Channels[channel].Node], t.outs.at(out), vcBit(out)
	kept := (*choosers)[:0]
	for i := range *choosers {
		c := &(*choosers)[i]
		if (c.vcs[0]|c.vcs[1])&bit != 0 {
			need := c.needs[hot.One(c.vcs[1]&bit != 0)]
			if t.whole || o.credits >= need {
				t.asking.add(c.vc)
				continue
			}
			t.watch(channel, out, 1, need)
		}
		kept = append(kept, *c)
	}
	*choosers, t.awaited[channel] = kept, len(kept) > 0
}

// wakeEveryChooser wakes all of a node's undecided heads.
func (t *tile) wakeEveryChooser(node int32) {
	for _, c := range t.undecided[node] {
		t.asking.add(c.vc)
	}
	t.undecided[node] = t.undecided[node][:0]
}
