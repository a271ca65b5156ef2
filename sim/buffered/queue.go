package buffered

import (
	"math"

	"dualnet/topology/hot"
)

// queue is heads that sleep until an output may have a VC for them. An output has one only while it needs it.
type queue struct {
	waiters waiters // a heap where the oldest alone is woken; in order of VC in BookSim's router
	// leader is the rank of a head that has set its timer for this output, or 0. Younger ones
	// that ask for the same need no timers of their own.
	leader uint64
	room   [2]waiter // for the first waiters, so that a short queue lies in one cache line
}

// sourceWaits stands for the queue of a source's channel, in which there can be no other.
const sourceWaits = math.MaxUint32

// queue returns an output's queue, which may be new.
func (t *tile) queue(channel uint32) *queue {
	if t.queueOf[channel] == 0 {
		if last := len(t.spareQueues) - 1; last >= 0 {
			t.setQueue(channel, t.spareQueues[last])
			t.spareQueues = t.spareQueues[:last]
		} else {
			q := new(queue)
			q.waiters, t.queues = q.room[:0], append(t.queues, q)
			t.setQueue(channel, uint32(len(t.queues)))
		}
	}
	return t.queues[t.queueOf[channel]-1]
}

func (t *tile) closeQueue(channel uint32) {
	t.spareQueues = append(t.spareQueues, t.queueOf[channel])
	t.setQueue(channel, 0)
}

// setQueue also tells the channel's first VC, so that packets which meet no queue need not look for one.
func (t *tile) setQueue(channel, place uint32) {
	*t.queueOf.at(channel), t.outs.at(t.firstVC(channel)).queued = place, place != 0
}

// inOrder reports whether the oldest head that waits for an output is sure to be served first,
// so that only it need be woken.
func (t *tile) inOrder(channel uint32) bool {
	alike := t.alike || t.whole && t.Period == 1 && t.outs.at(t.firstVC(channel)).down == none // a sink has room for any packet
	return alike && (t.firstVCs == nil || t.firstVCs[channel+1]-t.firstVCs[channel] == outID(t.vcs))
}

// wait puts a head to sleep for which none of the VCs that it asks for can be granted.
func (t *tile) wait(id inID) {
	vc := t.ins.at(id)
	view, inOrder := t.watch(vc.channel(), vc.out, vc.choices, t.need(id)), t.inOrder(vc.channel()) && !vc.isSource()
	if view.sure && !inOrder {
		t.retry(id, view.first)
		return
	}
	if vc.isSource() {
		t.setQueue(vc.channel(), sourceWaits)
		return
	}
	switch q, rank := t.queue(vc.channel()), t.front(id).rank; {
	case t.booksim:
		q.joinInTurn(id)
	case !inOrder:
		q.waiters = append(q.waiters, waiter{vc: id, rank: rank})
	case view.sure && (q.leader == 0 || rank <= q.leader):
		q.leader = rank
		t.retry(id, view.first)
	default:
		q.waiters.push(waiter{vc: id, rank: rank})
	}
}

// standInLine puts a head that has been outbid into its output's queue, if that is in order. It reports
// false if the head must ask again itself. The grant to a whole packet will wake the oldest there.
// A worm may get another VC, unless an older one sleeps, for then each free VC has woken one older still.
func (t *tile) standInLine(id inID) bool {
	vc := t.ins.at(id)
	if vc.phase != settled || !t.inOrder(vc.channel()) {
		return false
	}
	q, rank := t.queue(vc.channel()), t.front(id).rank
	if !t.whole && rank < q.waiters[0].rank {
		return false
	}
	q.waiters.push(waiter{vc: id, rank: rank})
	return true
}

// retry has a head ask again at a tick, or when faults change its route.
func (t *tile) retry(id inID, tick int64) { t.setTimer(min(tick, t.detourAt), id, ask) }

// outlook is what a head that cannot be granted a VC may expect.
type outlook struct {
	first int64 // no VC can be granted before this tick
	sure  bool  // time alone will bring one
}

// watch has an output wake its sleepers when one of n VCs is released or has the credits.
func (t *tile) watch(channel uint32, first outID, n uint8, need int32) outlook {
	if t.whole {
		return t.watchWhole(channel, first, n, need)
	}
	for i := range outID(n) {
		t.outs.at(first + i).watch(need)
	}
	return outlook{}
}

func (o *outVC) watch(need int32) {
	if o.holder == none && (o.alarm == 0 || need < o.alarm) {
		o.alarm = need
	}
}

// offer tells the heads that wait for it of a wormhole VC that has been released.
func (t *tile) offer(channel uint32, out outID) {
	if o := t.outs.at(out); o.credits < t.least {
		o.alarm = t.least
	} else {
		t.wake(channel, out)
	}
}

// relay has the next head take the lead, now that a whole packet has been granted the output.
func (t *tile) relay(channel uint32) {
	if t.queue(channel).leader = 0; t.inOrder(channel) {
		t.wakeOldest(channel)
	}
}

// wake has the heads that may now get a VC, or another of its output, ask again.
func (t *tile) wake(channel uint32, out outID) {
	switch {
	case t.queueOf[channel] == 0:
	case t.queueOf[channel] == sourceWaits:
		t.wakeSource(channel)
	case t.inOrder(channel):
		t.wakeOldest(channel)
	case t.byAge:
		t.wakeOldestFor(channel, out)
	case t.inTurn && len(t.queue(channel).waiters) > throng:
		t.addVacancy(vacancy{channel, out})
	default:
		t.wakeAll(channel)
	}
	if t.awaited != nil && t.awaited[channel] {
		t.wakeChoosers(channel, out)
	}
}

func (t *tile) wakeSource(channel uint32) {
	t.asking.add(t.firstSource + inID(int32(channel)-t.fabric.RouterChannels()))
	t.setQueue(channel, 0)
}

func (t *tile) wakeOldest(channel uint32) {
	q := t.queue(channel)
	if len(q.waiters) >= longQueue && !q.waiters[0].fetched {
		t.prefetchOldest(q.waiters)
	}
	if len(q.waiters) > 0 {
		t.asking.add(q.waiters.pop().vc)
	}
	if len(q.waiters) == 0 && q.leader == 0 {
		t.closeQueue(channel)
	}
}

// wakeOldestFor wakes the oldest of the heads that ask for a VC's class, and of those that ask for any VC of its link.
func (t *tile) wakeOldestFor(channel uint32, out outID) {
	q := t.queue(channel)
	places, ranks := [2]int{-1, -1}, [2]uint64{math.MaxUint64, math.MaxUint64}
	for i, w := range q.waiters {
		vc := t.ins.at(w.vc)
		if kind := hot.One(int32(vc.choices) == t.vcs); out-vc.out < outID(vc.choices) && w.rank <= ranks[kind] {
			places[kind], ranks[kind] = i, w.rank
		}
	}
	for _, i := range [2]int{max(places[0], places[1]), min(places[0], places[1])} {
		if last := len(q.waiters) - 1; i >= 0 {
			t.asking.add(q.waiters[i].vc)
			q.waiters[i], q.waiters = q.waiters[last], q.waiters[:last]
		}
	}
	if len(q.waiters) == 0 {
		t.closeQueue(channel)
	}
}

func (t *tile) wakeAll(channel uint32) {
	if t.queueOf[channel] == sourceWaits {
		t.wakeSource(channel)
		return
	}
	q := t.queue(channel)
	for _, w := range q.waiters {
		if !w.awake {
			t.asking.add(w.vc)
		}
	}
	q.waiters, q.leader = q.waiters[:0], 0
	t.closeQueue(channel)
}
