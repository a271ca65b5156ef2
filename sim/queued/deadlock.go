package queued

import "dualnet/sim"

// Deadlock implements sim.Deadlocker.
func (e *engine) Deadlock() []sim.Wait {
	if !e.bounded || e.guide.Traits.DeadlockFree && e.fabric.Cut == nil {
		return nil
	}
	// Each queue waits for at most one other, so a walk that meets its own mark has found a cycle.
	marks, awaited := make([]int32, len(e.queues)), e.awaited()
	for start := range int32(len(marks)) {
		at := start
		for at != none && marks[at] == 0 {
			marks[at] = start + 1
			at = awaited[at]
		}
		if at != none && marks[at] == start+1 {
			return e.cycleFrom(at, awaited)
		}
	}
	return nil
}

// awaited returns for each queue the one that must send more before its front can move, or none.
func (e *engine) awaited() []int32 {
	left, awaited := make([]int64, len(e.queues)), make([]int32, len(e.queues))
	for at := range e.queues {
		q := &e.queues[at]
		if left[at] += q.left(); q.leaving != nil && q.leaving.onward != nil && q.leaving.sent == 0 {
			left[q.leaving.to] -= int64(q.leaving.flits)
		}
	}
	for at := range e.queues {
		awaited[at] = none
		if d := e.queues[at].leaving; d != nil && d.onward != nil {
			if space, needed := e.space(d, left[d.to]); space < needed {
				awaited[at] = d.to
			}
		}
	}
	return awaited
}

// left returns the flits that have left a bounded queue, and those of the packets that have places but have not joined it.
func (q *queue) left() int64 {
	flits := q.joined
	for p := q.front; p != nil; p = p.behind {
		flits -= int64(p.flits)
	}
	if q.leaving != nil {
		flits += int64(q.leaving.sent)
	}
	return flits
}

// cycleFrom lists the packets at the fronts of a cycle of queues, each where its head waits.
func (e *engine) cycleFrom(start int32, awaited []int32) []sim.Wait {
	var cycle []sim.Wait
	for at := start; ; {
		p, onward := e.queues[at].front, awaited[at]
		if q := &e.queues[onward]; q.front != e.queues[at].leaving.onward {
			node := e.fabric.Channels[q.channel].Node
			wait := sim.Wait{
				Src: int(p.parcel.Packet.Src), Dst: int(p.parcel.Packet.Dst),
				Router: int(node), Output: int(q.channel - e.fabric.FirstChannel[node]),
			}
			if !e.voq {
				wait.VC = int((onward - e.channels[q.channel].firstQueue) % e.classes)
			}
			cycle = append(cycle, wait)
		}
		if at = onward; at == start {
			return cycle
		}
	}
}
