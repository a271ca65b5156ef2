package buffered

import "slices"

// BookSim does not pipeline a stage of several ticks. The stage works on a batch, and whatever
// comes in the meantime waits for the next.

// stages is the latest batch of each such stage in one router.
type stages struct{ routing, allocation, crossing batch }

// batch is the tick at which a batch ends.
type batch int64

// join returns the tick at which work that comes now begins, in a stage of so many ticks.
func (b *batch) join(now, ticks int64) int64 {
	if now+ticks > int64(*b) {
		*b = batch(max(now, int64(*b)) + ticks)
	}
	return int64(*b) - ticks
}

func (t *tile) stagesOf(id inID) *stages { return &t.stages[t.node(id)] }

// admits reports whether a head's batch begins now. If not, the head asks again when it does.
func (t *tile) admits(b *batch, ticks int64, id inID) bool {
	begins := b.join(t.now, ticks)
	if begins > t.now {
		t.retry(id, begins)
	}
	return begins == t.now
}

// awaitRouting holds back the new heads that found the routing stage busy.
func (t *tile) awaitRouting() {
	for _, id := range t.takeAsking() {
		if vc := &t.ins[id]; vc.phase != unrouted || vc.isSource() || t.admits(&t.stagesOf(id).routing, t.routing, id) {
			t.asking.add(id)
		}
	}
}

// awaitAllocation holds back the bidders that found the allocation stage busy.
func (t *tile) awaitAllocation() {
	t.bidders = slices.DeleteFunc(t.bidders, func(id inID) bool { return !t.admits(&t.stagesOf(id).allocation, t.allocation, id) })
}

// awaitCrossing returns the ticks that a flit loses to a busy switch, and to the flits of its batch that leave before it.
func (t *tile) awaitCrossing(id inID, channel uint32) int32 {
	leaves := max(t.busyUntil[channel], t.stagesOf(id).crossing.join(t.now, t.crossing))
	t.busyUntil[channel] = leaves + 1
	return int32(leaves - t.now)
}
