package queued

import "dualnet/sim"

// Deadlock implements sim.Deadlocker.
func (e *engine) Deadlock() []sim.Wait {
	if !e.bounded || e.guide.Traits.DeadlockFree && e.fabric.Cut == nil {
		return nil
	}
	// Each queue waits for at most one other, so a walk that meets its own mark has found a cycle.
	marks := make([]int32, len(e.queues))
	for start := range int32(len(marks)) {
		at := start
		for at != none && marks[at] == 0 {
			marks[at] = start + 1
			at = e.awaited(at)
		}
		if at != none && marks[at] == start+1 {
			return e.cycleFrom(at)
		}
	}
	return nil
}

// awaited returns the queue that must send more before this one's front can move, or none.
func (e *engine) awaited(at int32) int32 {
	p := e.queues[at].front
	if p == nil || !p.span.chosen || p.span.nextQueue == none {
		return none
	}
	onward := p.span.nextQueue
	front := e.queues[onward].front.span
	if space, needed := e.space(p, front.place+int64(front.sent)); space >= needed {
		return none
	}
	return onward
}

// cycleFrom lists the packets at the fronts of a cycle of queues, each where its head waits.
func (e *engine) cycleFrom(start int32) []sim.Wait {
	var cycle []sim.Wait
	for at := start; ; {
		p, onward := e.queues[at].front, e.awaited(at)
		if q := &e.queues[onward]; q.front != p.span.onward {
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
