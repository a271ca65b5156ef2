package trace

import (
	"slices"
	"sync"

	"dualnet/topology/hot"
	"dualnet/traffic"
)

// source yields a trace's blocks, up to the first that has fewer than batchRows.
type source interface {
	next() (block, error)
	close()
}

// parsing is the source that reads a trace's own file.
type parsing struct {
	plan     *Plan
	decoder  decoder
	recorder recorder
	rows     rows   // the last that were read
	data     []byte // the same, packed
	packets  int64  // so far
}

func (p *parsing) step() error {
	p.rows.reset()
	if err := p.decoder.fill(&p.rows); err != nil {
		return err
	}
	p.data, p.packets = p.rows.pack(p.data[:0]), p.packets+int64(p.rows.count())
	p.recorder.add(p.data, p.rows.count() < batchRows)
	return nil
}

func (p *parsing) next() (block, error) {
	if err := p.step(); err != nil {
		return block{}, err
	}
	tooLong := func(flits int64) bool { return flits > int64(p.plan.profile.LongestPacket) }
	if p.rows.count() < batchRows && p.packets != p.plan.packets || slices.ContainsFunc(p.rows.flits, tooLong) {
		return block{}, p.plan.changed()
	}
	return blockOf(slices.Clone(p.data), nil, 0), nil
}

func (p *parsing) close() {
	p.recorder.giveUp()
	p.decoder.close()
}

// batch is a block that is spread out for a run.
type batch struct {
	block
	packets []traffic.Packet // whose tags are 0
	graph   graph            // only in a trace with dependencies
	err     error
}

func (b *batch) last() bool { return b.count < batchRows }

// refill reads the next block, by way of some rows.
func (b *batch) refill(from source, r *rows, dependent bool) {
	r.reset()
	if b.block, b.err = from.next(); b.err == nil {
		r.unpack(&b.block)
	}
	packets := hot.Resized(b.packets, b.count)
	ticks, src, dst, flits := r.ticks[:len(packets)], r.src[:len(packets)], r.dst[:len(packets)], r.flits[:len(packets)]
	for i := range packets {
		p := &packets[i]
		p.Created, p.Src, p.Dst, p.Flits = ticks[i], int32(src[i]), int32(dst[i]), int32(flits[i])
	}
	if b.packets = packets; dependent {
		b.graph.build(r)
	}
}

// reader steps through a trace's batches, which another goroutine makes ready.
type reader struct {
	plan          *Plan
	filled, spent chan *batch
	working       sync.WaitGroup
	stop          func()
	batch         *batch
}

// newReader returns a reader whose batch is empty, and lies before the first.
func newReader(plan *Plan, from source) *reader {
	const batches = 4
	r := &reader{plan: plan, filled: make(chan *batch, batches), spent: make(chan *batch, batches), batch: &batch{}}
	r.stop = sync.OnceFunc(func() { close(r.spent) })
	for range batches - 1 {
		r.spent <- &batch{}
	}
	r.working.Go(func() {
		defer from.close()
		var scratch rows
		for b := range r.spent {
			b.refill(from, &scratch, plan.dependent)
			done := b.last()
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

// nextBatch moves on from a batch that is not the last. One with an error is empty.
func (r *reader) nextBatch() {
	r.spent <- r.batch
	r.batch = <-r.filled
}
