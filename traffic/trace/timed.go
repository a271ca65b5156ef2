package trace

import "dualnet/traffic"

// timed is a [traffic.Script] whose packets have their own ticks. It hands out a whole batch ahead of time.
type timed struct {
	*reader
	*queues
	due int64
}

func newTimed(r *reader) *timed { return &timed{reader: r, queues: newQueues(r.plan.profile.Sources)} }

func (t *timed) Due() int64 { return t.due }

func (t *timed) Advance(now int64, senders []int32) ([]int32, error) {
	for t.due <= now && t.batch.err == nil {
		t.nextBatch()
		b := &t.batch.block
		senders = t.addBatch(b, senders)
		if t.due = traffic.Never; !b.last() {
			t.due = b.tick(batchRows - 1)
		}
	}
	return senders, t.batch.err
}
