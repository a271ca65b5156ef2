package trace

import (
	"sync"

	"dualnet/topology/setting"
)

// reader steps through a trace's batches, which another goroutine reads ahead.
type reader struct {
	plan          *Plan
	filled, spent chan *batch
	working       sync.WaitGroup
	stop          func()
	batch         *batch
}

// newReader returns a reader whose batch is empty, and lies before the first.
func newReader(plan *Plan, from decoder) *reader {
	const batches = 4
	r := &reader{plan: plan, filled: make(chan *batch, batches), spent: make(chan *batch, batches), batch: &batch{}}
	r.stop = sync.OnceFunc(func() { close(r.spent) })
	for range batches - 1 {
		r.spent <- &batch{}
	}
	r.working.Go(func() {
		defer from.close()
		rows := int64(0)
		for b := range r.spent {
			b.refill(from)
			rows += int64(len(b.packets))
			if b.err == nil && (b.last && rows != plan.packets || int(b.longest) > plan.profile.LongestPacket) {
				b.err = setting.LineErrorf(plan.path, 0, "has changed since it was checked; run again, from a file that stays as it is")
			}
			done := b.last || b.err != nil
			if r.filled <- b; done {
				return
			}
		}
	})
	return r
}

// Close stops the reading.
func (r *reader) Close() error {
	r.stop()
	r.working.Wait()
	return nil
}

// nextBatch moves on from a batch that is not the last and has no error.
func (r *reader) nextBatch() {
	r.spent <- r.batch
	r.batch = <-r.filled
}
