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

func (q *queue) joinInTurn(id inID) {
	if i := q.waiters.from(id); i < len(q.waiters) && q.waiters[i].vc == id {
		q.waiters[i].awake = false
	} else {
		q.waiters = slices.Insert(q.waiters, i, waiter{vc: id})
	}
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
	q, lacking, passed := t.queue(v.channel), 1, 0
	if t.vcAllocator.iterations > 1 { // the first in turn may each accept another VC
		lacking = int(t.vcs)
	}
	for i, unseen := q.waiters.from(*t.outs.at(v.vc).turn()), len(q.waiters); unseen > 0 && lacking > 0; unseen-- {
		w := &q.waiters[i%len(q.waiters)]
		if i++; w.awake {
			passed++
			continue
		}
		vc := t.ins.at(w.vc)
		asks := v.vc-vc.out < outID(vc.choices)
		if wanted = wanted || asks; asks && (t.vcAllocator.outputFirst || t.nextFree(vc, t.least) == v.vc) {
			t.asking.add(w.vc)
			w.awake, lacking = true, lacking-1
		}
	}
	if passed > throng {
		q.waiters = slices.DeleteFunc(q.waiters, func(w waiter) bool { return w.awake })
	}
	if len(q.waiters) == 0 {
		t.closeQueue(v.channel)
	}
	return wanted
}
