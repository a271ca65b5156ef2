package queued

import "dualnet/traffic"

// overload keeps unbounded queues within memory. Past the budget, a packet that finds a long
// queue is counted and not stored: the queue's channel stays as busy, and the other flows as
// free, as if it had been. Where the workload keeps a record of each packet under way, the
// sources wait instead. A workload that is finite or closed bounds the queues itself.
type overload struct {
	stored, budget int64
	long           int32 // packets in one queue
	holds          bool
}

func newOverload(m *model, queues int64) overload {
	profile := m.Setup.Traffic
	if profile.Finite || profile.Closed || m.settings.BufferFlits > 0 {
		return overload{budget: traffic.Never}
	}
	return overload{
		budget: m.budget(), long: int32(max(1, m.budget()/queues)),
		holds: profile.Transaction != "" || profile.Copied(),
	}
}

func (o *overload) holdsSources() bool { return o.stored > o.budget && o.holds }

func (o *overload) setsAside(q *queue) bool {
	return o.stored > o.budget && !o.holds && q.length >= o.long
}

// Hoarded implements sim.Hoarder.
func (e *engine) Hoarded() int64 {
	if e.bounded {
		return 0
	}
	return e.overload.stored/int64(e.timing.Parts) + e.ports.Forgotten()
}
