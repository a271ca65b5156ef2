package buffered

import (
	"slices"

	"dualnet/sim/internal/fabric"
	"dualnet/topology/hot"
)

// undecided is a node's heads that sleep until any of several VCs can be granted to them.
type undecided struct {
	choosers []chooser // oldest first, if VCs go by age
	crowd    *crowd    // nil until it has had one
}

func (u *undecided) crowded() bool { return u.crowd != nil && len(u.crowd.waiters) > 0 }

// chooser is such a head on its own.
type chooser struct {
	waiter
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
	u, rank := &t.undecided[t.node(id)], t.front(id).rank
	u.choosers = append(u.choosers, chooser{})
	t.choosers++
	i := len(u.choosers) - 1
	for ; t.byAge && i > 0 && u.choosers[i-1].rank > rank; i-- {
		u.choosers[i] = u.choosers[i-1]
	}
	u.choosers[i] = chooser{waiter{vc: id, rank: rank}, v.needs, v.vcs}
}

// vacancy is a VC for which not all who wait have been woken.
type vacancy struct {
	channel uint32
	vc      outID
}

func (t *tile) undecidedAt(channel uint32) *undecided {
	return &t.undecided[t.fabric.Channels[channel].Node]
}

// wakeChoosers wakes the undecided heads that could be granted a VC or, if it goes by age, the oldest of them.
func (t *tile) wakeChoosers(channel uint32, out outID) {
	u := t.undecidedAt(channel)
	for i := t.nextChooser(u, 0, out); i < len(u.choosers); i = t.nextChooser(u, i, out) {
		if t.asking.add(t.takeChooser(u, i)); t.byAge {
			t.vacancies = append(t.vacancies, vacancy{channel, out})
			break
		}
	}
	if u.crowded() {
		t.stir(u.crowd)
	} else if len(u.choosers) == 0 {
		t.awaited[channel] = false
	}
}

// nextChooser returns the place, from i on, of the first that could be granted a VC. For those
// before it that lack only credits, it sets the alarm.
func (t *tile) nextChooser(u *undecided, i int, out outID) int {
	o, bit := t.outs.at(out), vcBit(out)
	for ; i < len(u.choosers); i++ {
		if c := &u.choosers[i]; (c.vcs[0]|c.vcs[1])&bit != 0 {
			need := c.needs[hot.One(c.vcs[1]&bit != 0)]
			if t.whole || o.credits >= need {
				break
			}
			o.watch(need)
		}
	}
	return i
}

func (t *tile) takeChooser(u *undecided, i int) inID {
	t.choosers--
	id := u.choosers[i].vc
	u.choosers = slices.Delete(u.choosers, i, i+1)
	return id
}

// fillVacancies has further choosers bid, for as long as the older ones prefer other VCs. The rest would lose, and sleep on.
func (t *tile) fillVacancies() {
	for _, v := range t.vacancies {
		u := t.undecidedAt(v.channel)
		for i := t.nextChooser(u, 0, v.vc); i < len(u.choosers) && !t.claimed(&t.outs.at(v.vc).alarm, u.choosers[i].rank); i = t.nextChooser(u, i, v.vc) {
			before := len(u.choosers)
			if t.placeBids(list{t.takeChooser(u, i)}); len(u.choosers) == before {
				i++ // it wants another VC with the same bit, and is back in its place
			}
		}
	}
	t.vacancies = t.vacancies[:0]
}

// wakeEveryChooser wakes all of a node's undecided heads.
func (t *tile) wakeEveryChooser(node int32) {
	u := &t.undecided[node]
	for _, c := range u.choosers {
		t.asking.add(c.vc)
	}
	t.choosers -= len(u.choosers)
	for u.choosers = u.choosers[:0]; u.crowded(); {
		t.asking.add(u.crowd.pop().vc)
	}
}
