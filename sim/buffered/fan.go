package buffered

import (
	"dualnet/sim/internal/fabric"
	"dualnet/topology"
	"dualnet/topology/hot"
)

// survey is what adapt would find in a fan. It holds for every head in one round of bids.
type survey struct {
	fan   topology.Fan
	need  int32
	tick  int64
	round uint64
	// open is the channels with a VC to grant. Within a tick they only get fewer, and their costs stay.
	open   []opening
	best   []uint32 // the cheapest of them
	idle   bool     // those have all their credits
	wasted int      // the draws that adapt makes among dearer ones, before it comes to these
	vigil  vigil    // of the heads, if there is none; it has no VCs until one sleeps
}

type opening struct {
	channel uint32
	cost    int64
}

const surveysKept = 32 // by a tile

// adaptInFan is adapt, with the same chances, for steps that are a fan. If the head cannot bid, it sleeps.
func (t *tile) adaptInFan(id inID, fan topology.Fan) bool {
	vc, node := t.ins.at(id), t.node(id)
	if vc.phase == flexible && t.joinCrowd(id, node, fan) {
		return false
	}
	need := t.usualNeed(vc)
	if known := t.surveyOf(node); (known.idle || !known.covers(t.now, fan, need)) && t.settleOnIdle(id, fan, need) {
		vc.phase = flexible
		return true
	}
	s := t.surveyed(node, fan, need)
	switch {
	case len(s.best) > 0:
		t.settleInFan(id, s)
		vc.phase = flexible
		return true
	case t.joinCrowd(id, node, fan):
		return false
	case s.vigil.vcs[0] == 0:
		s.vigil = t.watchFan(id, s.need)
	}
	t.sleep(id, &s.vigil)
	return false
}

func (t *tile) watchFan(id inID, need int32) vigil {
	return t.watchAll(t.guide.Steps(t.node(id), t.front(id).trip()), [2]int32{need, need})
}

// A fan of so many outputs is sampled so often before it is surveyed.
const wideFan, samples = 8, 4

// settleOnIdle looks at a few outputs of a wide fan, drawn at random, for one that is open and has all its credits.
// None could be better, and each such is as likely to be found. It reports whether it has pointed a head there.
func (t *tile) settleOnIdle(id inID, fan topology.Fan, need int32) bool {
	if fan.Count < wideFan {
		return false
	}
	p := t.front(id)
	stream := draws(t.seed, p.rank, ^t.now) // not those that break ties
	for range samples {
		i := stream.IntN(fan.Count)
		channel := uint32(fan.First + i)
		if link := t.firstVC(channel); fan.Has(i) && t.queued(link) == 0 && t.open(channel, link, uint8(t.vcs), need) {
			t.settle(t.ins.at(id), channel)
			p.nextState, p.need = 0, need
			return true
		}
	}
	return false
}

// settleInFan points a head at the one of the best channels that adapt would draw.
func (t *tile) settleInFan(id inID, s *survey) {
	p, tie := t.front(id), 0
	if len(s.best) > 1 {
		tie = fabric.Tie(draws(t.seed, p.rank, t.now).After(s.wasted), len(s.best))
	}
	t.settle(t.ins.at(id), s.best[tie])
	p.nextState, p.need = 0, s.need
}

func (t *tile) surveyOf(router int32) *survey { return &t.surveys[uint32(router)%surveysKept] }

func (s *survey) covers(tick int64, fan topology.Fan, need int32) bool {
	return s.tick == tick && s.fan == fan && s.need == need
}

// surveyed returns the survey of a router's fan in this round.
func (t *tile) surveyed(router int32, fan topology.Fan, need int32) *survey {
	s := t.surveyOf(router)
	switch {
	case !s.covers(t.now, fan, need):
		s.tick, s.fan, s.need = t.now, fan, need
		t.findOpenings(s)
	case s.round != t.round:
		t.closeOpenings(s)
	default:
		return s
	}
	s.round, s.vigil.vcs[0] = t.round, 0
	s.findBest()
	return s
}

func (t *tile) findOpenings(s *survey) {
	open, n := hot.Resized(s.open, s.fan.Count), 0
	for i := range s.fan.Count {
		channel := uint32(s.fan.First + i)
		if link := t.firstVC(channel); s.fan.Has(i) && t.open(channel, link, uint8(t.vcs), s.need) {
			open[n] = opening{channel, t.queued(link)}
			n++
		}
	}
	s.open = open[:n]
}

func (t *tile) closeOpenings(s *survey) {
	n := 0
	for _, o := range s.open {
		s.open[n] = o
		n += hot.One(t.open(o.channel, t.firstVC(o.channel), uint8(t.vcs), s.need))
	}
	s.open = s.open[:n]
}

func (s *survey) findBest() {
	best, least, ties, wasted := hot.Resized(s.best, len(s.open)), int64(fabric.Barred), 0, 0
	for _, o := range s.open {
		better := -hot.One(o.cost < least)
		wasted, ties, least = wasted+max(0, ties-1)&better, ties&^better, min(least, o.cost)
		best[ties] = o.channel
		ties += hot.One(o.cost == least)
	}
	s.best, s.idle, s.wasted = best[:ties], least == 0, wasted
}

// crowd is the heads at an ideal router that have failed to get a VC in one fan. They all
// want the same few, so in each round only the oldest bid, until the rest would be sure to lose.
type crowd struct {
	waiters
	router  int32
	fan     topology.Fan
	need    int32
	stirred bool // it is in its tile's list, to bid in the next round
	watches bool // the fan's VCs will stir it when they can be granted
}

// joinCrowd reports false if a head must bid and sleep on its own.
func (t *tile) joinCrowd(id inID, router int32, fan topology.Fan) bool {
	if t.booksim {
		return false
	}
	c := t.undecided[router].crowd
	if c == nil {
		c = &crowd{router: router}
		t.undecided[router].crowd = c
	}
	if need := t.usualNeed(t.ins.at(id)); len(c.waiters) == 0 {
		c.fan, c.need, c.watches = fan, need, false
	} else if c.fan != fan || c.need != need {
		return false
	}
	t.ins.at(id).phase = flexible
	c.push(waiter{vc: id, rank: t.front(id).rank})
	t.stir(c)
	return true
}

func (t *tile) stir(c *crowd) {
	if !c.stirred {
		c.stirred, t.stirred = true, append(t.stirred, c)
	}
}

// callCrowds has the stirred crowds bid, or else sleep.
func (t *tile) callCrowds() {
	kept := t.stirred[:0]
	for _, c := range t.stirred {
		if c.stirred = len(c.waiters) > 0 && t.callCrowd(c); c.stirred {
			kept = append(kept, c)
		}
	}
	t.stirred = kept
}

// callCrowd reports whether any of a crowd are left to bid in the next round.
func (t *tile) callCrowd(c *crowd) bool {
	s := t.surveyed(c.router, c.fan, c.need)
	if len(s.best) == 0 {
		t.lull(c)
		return false
	}
	for _, channel := range s.best {
		link := t.firstVC(channel)
		prize := t.bidFor(link, link+outID(t.roomiest(channel, link, uint8(t.vcs)).index()))
		for len(c.waiters) > 0 && !t.claimed(prize, c.waiters[0].rank) {
			id := c.pop().vc
			if !s.idle || !t.settleOnIdle(id, c.fan, c.need) {
				t.settleInFan(id, s)
			}
			t.ins.at(id).phase = aimed
			t.placeBids(list{id})
		}
	}
	return len(c.waiters) > 0
}

// lull puts a crowd to sleep. If time alone will bring a VC, one head asks again then, and so stirs the others.
func (t *tile) lull(c *crowd) {
	if c.watches {
		return
	}
	if v := t.watchFan(c.waiters[0].vc, c.need); v.sure {
		t.retry(c.pop().vc, v.first)
	}
	c.watches = !t.whole
}
