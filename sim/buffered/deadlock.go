package buffered

import (
	"dualnet/sim"
	"dualnet/sim/internal/fabric"
	"dualnet/topology/hot"
)

// Deadlock implements [sim.Deadlocker]. It finds the buffers that can never send again: those
// that wait only for each other. Whatever is in doubt counts as able to move, so there is no false alarm.
func (e *engine) Deadlock() []sim.Wait {
	network := e.fabric.Network
	safe := network.FinalRouting().Traits().DeadlockFree
	if faults := network.Faults; faults != nil && faults.From > 0 {
		if e.now <= faults.From {
			return nil // the change of routing may yet free them
		}
		safe = false // packets of two safe routings may still block each other
	}
	if safe {
		return nil
	}
	order, waits := e.waits()
	release(order, waits)
	for _, id := range order {
		if waits[id] != nil {
			return e.cycle(id, waits)
		}
	}
	return nil
}

// wait is one way out for a buffer: it can send once another has.
type wait struct {
	out outID
	on  inID
}

// waits returns each buffer that cannot send before another does, with all its ways out.
func (e *engine) waits() (order []inID, waits map[inID][]wait) {
	coming := make([]int32, len(e.outs)) // credits under way
	for s := range e.slots {
		for _, out := range s.credits {
			coming[out]++
		}
		for _, r := range s.refunds {
			coming[r.vc] += r.flits
		}
	}
	waits = map[inID][]wait{}
	for _, t := range e.tiles {
		for id := t.own.ins.first; id < t.own.ins.end; id++ {
			if ways := t.waysOut(id, coming); ways != nil {
				order, waits[id] = append(order, id), ways
			}
		}
	}
	return order, waits
}

// waysOut returns nil for a buffer that waits for no other.
func (t *tile) waysOut(id inID, coming []int32) (ways []wait) {
	blocked := func(first outID, n uint8, need int32) bool {
		for out := first; out < first+outID(n); out++ {
			switch o := &t.outs[out]; {
			case o.holder != none && o.holder != id:
				ways = append(ways, wait{out, o.holder})
			case o.down != none && o.credits+coming[out] < need:
				ways = append(ways, wait{out, o.down})
			default:
				return false
			}
		}
		return true
	}
	stuck := false
	switch vc := &t.ins[id]; vc.phase {
	case granted, flowing:
		stuck = blocked(vc.out, 1, 1)
	case settled:
		stuck = blocked(vc.out, vc.choices, t.need(id))
	case flexible:
		steps := t.guide.Steps(t.node(id), t.front(id).trip())
		needs := t.needs(vc, fabric.HasEscape(steps))
		stuck = true
		for i := range steps {
			first, n := t.permitted(&steps[i])
			stuck = stuck && blocked(first, n, needs[hot.One(steps[i].Escape)])
		}
	}
	if !stuck {
		return nil
	}
	return ways
}

// release removes the buffers that have a way out through one that can send, until none is left to remove.
func release(order []inID, waits map[inID][]wait) {
	waiters := map[inID][]inID{}
	var freed []inID
	for _, id := range order {
		for _, w := range waits[id] {
			if waits[w.on] == nil {
				freed = append(freed, id)
			} else {
				waiters[w.on] = append(waiters[w.on], id)
			}
		}
	}
	for i := 0; i < len(freed); i++ {
		if id := freed[i]; waits[id] != nil {
			delete(waits, id)
			freed = append(freed, waiters[id]...)
		}
	}
}

// cycle follows the waits from a stuck buffer until they close, and lists each packet on the
// loop once, where it is furthest on.
func (e *engine) cycle(start inID, waits map[inID][]wait) (packets []sim.Wait) {
	for seen := map[inID]bool{}; !seen[start]; start = waits[start][0].on {
		seen[start] = true
	}
	arriving := e.arriving()
	for id := start; ; {
		w := waits[id][0]
		if p := e.stuckAt(id, w.on, arriving); p != nil {
			channel, packet := e.channelOf(w.out), p.Packet
			if p.parcel != nil {
				packet = p.parcel.Packet
			}
			node := e.fabric.Channels[channel].Node
			packets = append(packets, sim.Wait{
				Src: int(packet.Src), Dst: int(packet.Dst), Router: int(node),
				Output: int(int32(channel) - e.fabric.FirstChannel[node]), VC: int(int32(w.out) % e.vcs),
			})
		}
		if id = w.on; id == start {
			return packets
		}
	}
}

// stuckAt returns the front packet of a stuck buffer, or nil if that is at the front of the next one too.
func (e *engine) stuckAt(id, next inID, arriving map[inID]*packet) *packet {
	switch last := e.ins[next].last; {
	case e.ins[id].phase != flowing:
		return e.front(id)
	case arriving[next] != nil:
		return arriving[next]
	case last != nil && (e.ins[next].phase == flowing || last != e.front(next)):
		return last
	}
	return nil
}

// arriving returns the last head that is under way to each buffer.
func (e *engine) arriving() map[inID]*packet {
	heads := map[inID]*packet{}
	for _, w := range e.workers {
		for _, s := range w.ahead[e.now%e.span<<e.tileBits:][:len(w.wheel)] {
			for _, h := range s.heads {
				heads[h.vc] = h.packet
			}
		}
	}
	return heads
}
