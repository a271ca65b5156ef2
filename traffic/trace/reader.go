package trace

import (
	"slices"
	"sync"
)

// source yields a trace's blocks, up to the first that has fewer than batchRows.
type source interface {
	// next reads into the memory of an earlier block.
	next(*block) error
	close()
}

// parsing is the source that reads a trace's own file.
type parsing struct {
	plan     *Plan
	decoder  decoder
	recorder recorder
	rows     rows  // the last that were read
	packets  int64 // so far
}

func (p *parsing) step(b *block) error {
	p.rows.reset()
	if err := p.decoder.fill(&p.rows); err != nil {
		return err
	}
	b.pack(&p.rows)
	p.packets += int64(b.count)
	p.recorder.add(b)
	return nil
}

func (p *parsing) next(b *block) error {
	if err := p.step(b); err != nil {
		return err
	}
	longest := int64(p.plan.profile.LongestPacket)
	if b.last() && p.packets != p.plan.packets || slices.ContainsFunc(p.rows.flits, func(flits int64) bool { return flits > longest }) {
		return p.plan.changed()
	}
	return nil
}

func (p *parsing) close() {
	p.recorder.close()
	p.decoder.close()
}

// batch is a block, or why there is none. It is then empty.
type batch struct {
	block
	err error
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
	r.stop = sync.OnceFunc(func() {
		close(r.spent)
		r.working.Wait()
		from.close() // and no sooner, since blocks may refer to its file
	})
	for range batches - 1 {
		r.spent <- &batch{}
	}
	r.working.Go(func() {
		for b := range r.spent {
			if b.err = from.next(&b.block); b.err != nil {
				b.block = block{data: make([]byte, word)}
			}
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
	return nil
}

// nextBatch moves on from a batch that is not the last.
func (r *reader) nextBatch() {
	r.spent <- r.batch
	r.batch = <-r.filled
}
