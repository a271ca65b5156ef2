package buffered

import (
	"cmp"
	"slices"
)

// throng is so many heads asleep at one output that it pays to wake only those whose turn is next.
const throng = 8

// from returns the place of the first waiter from a VC on, among waiters in order of VC.
func (h waiters) from(id inID) int {
	place, _ := slices.BinarySearchFunc(h, id, func(w waiter, id inID) int { return cmp.Compare(w.vc, id) })
	return place
}

func (t *tile) addVacancy(v vacancy) {
	if !slices.Contains(t.vacancies, v) {
		t.vacancies = append(t.vacancies, v)
	}
}

// wakeInTurn wakes the sleepers that a free VC could choose in this tick. It reports whether any
// wanted the VC, which may then still be free in the next.
func (t *tile) wakeInTurn(v vacancy) (wanted bool) {
	if t.queueOf[v.channel] == 0 || !t.outs.at(v.vc).grantable(t.least) {
		return false
	}
	q, lacking := t.queue(v.channel), 1
	if t.vcAllocator.iterations > 1 { // the first in turn may each accept another VC
		lacking = int(t.vcs)
	}
	for i, unseen := q.waiters.from(*t.outTurns.at(v.vc)), len(q.waiters); unseen > 0 && lacking > 0; unseen-- {
		i %= len(q.waiters)
		id := q.waiters[i].vc
		vc := t.ins.at(id)
		asks := v.vc-vc.out < outID(vc.choices)
		if wanted = wanted || asks; asks && (t.vcAllocator.outputFirst || t.nextFree(vc, *t.inTurns.at(id), t.least) == v.vc) {
			t.asking.add(id)
			q.waiters, lacking = slices.Delete(q.waiters, i, i+1), lacking-1
		} else {
			i++
		}
	}
	if len(q.waiters) == 0 {
		t.closeQueue(v.channel)
	}
	return wanted
}
