package trace

import (
	"slices"
	"sync"

	"dualnet/topology/setting"
	"dualnet/traffic"
	"dualnet/traffic/internal/backlog"
)

// replay is a [traffic.Script] that creates each packet at its tick. Another goroutine reads the file ahead.
type replay struct {
	*backlog.Queues
	plan          *Plan
	filled, spent chan *batch
	reader        sync.WaitGroup
	stop          func()
	batch         *batch
	next          int // in batch
	rows          int64
}

func newReplay(plan *Plan, from decoder) *replay {
	const batches = 8
	r := &replay{Queues: backlog.New(plan.profile.Sources), plan: plan, filled: make(chan *batch, batches), spent: make(chan *batch, batches)}
	r.stop = sync.OnceFunc(func() { close(r.spent) })
	for range batches {
		r.spent <- &batch{}
	}
	r.reader.Go(func() {
		defer from.close()
		for b := range r.spent {
			b.refill(from)
			last := b.err != nil || len(b.packets) < batchRows
			if r.filled <- b; last {
				return
			}
		}
	})
	r.receive()
	return r
}

// Close stops the reading.
func (r *replay) Close() error {
	r.stop()
	r.reader.Wait()
	return nil
}

func (r *replay) receive() {
	b := <-r.filled
	r.batch, r.next, r.rows = b, 0, r.rows+int64(len(b.packets))
	tooLong := func(p traffic.Packet) bool { return int(p.Flits) > r.plan.profile.LongestPacket }
	if b.err == nil && (len(b.packets) < batchRows && r.rows != r.plan.packets || slices.ContainsFunc(b.packets, tooLong)) {
		b.err = setting.LineErrorf(r.plan.path, 0, "has changed since it was checked; run again, from a file that stays as it is")
	}
}

// step moves on to the next row.
func (r *replay) step() {
	if r.next++; r.next == batchRows {
		r.spent <- r.batch
		r.receive()
	}
}

func (r *replay) Due() int64 {
	switch {
	case r.batch.err != nil:
		return 0
	case r.next == len(r.batch.packets):
		return traffic.Never
	}
	return r.batch.packets[r.next].Created
}

func (r *replay) Advance(now int64, senders []int32) ([]int32, error) {
	for ; r.Due() <= now && r.batch.err == nil; r.step() {
		p := r.batch.packets[r.next]
		p.Tag = 0 // nothing asks for it, and it would take room
		senders = r.create(p, senders)
	}
	return senders, r.batch.err
}

func (r *replay) create(p traffic.Packet, senders []int32) []int32 {
	if r.Push(p) {
		return append(senders, p.Src)
	}
	return senders
}
