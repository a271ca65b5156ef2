package sim

import (
	"fmt"

	"dualnet/traffic"
)

// This file is what a run asks of its terminals between calls of Engine.Advance.

// catchUp brings the tallies, a script and the listeners up to a tick that the engine may have skipped.
// It returns the workload's error.
func (t *Terminals) catchUp(tick int64) error {
	for _, s := range t.stations {
		s.count()
	}
	if p := t.unsound.Load(); p != nil {
		return fmt.Errorf("the workload made a packet that cannot be sent: %d flits from source %d to sink %d of %d, at tick %d",
			p.Flits, p.Src, p.Dst, t.sinks, p.Created)
	}
	if t.feedback == nil {
		return nil
	}
	t.stations[0].feedBack(tick)
	return t.feedback.err
}

// Flush tells the log of the arrivals that were reported ahead of their tick. No tick can be simulated after it.
func (t *Terminals) Flush() {
	if f := t.feedback; f != nil && f.log != nil {
		for tick := f.pending.Next(); tick != traffic.Never; tick = f.pending.Next() {
			for _, key := range f.collect(tick) {
				f.log(f.records[uint32(key)])
			}
		}
	}
}

// unresolved counts the packets taken, and not yet reported, that were created before a bin.
func (t *Terminals) unresolved(endBin int) int64 {
	var n int64
	for _, s := range t.stations {
		s.tally.eachBin(func(i int, b *bin) {
			if i < endBin && i/epochBins != afterEpoch {
				n += b.created - b.followed - b.abandoned
			}
		})
	}
	return n
}

// waitingBefore reports whether a source has a packet that was created before a tick.
func (t *Terminals) waitingBefore(tick int64) bool {
	for i := range t.heads {
		if t.heads[i].Created < tick {
			return true
		}
	}
	return false
}

// settled reports whether every packet created before a bin's first tick has been reported.
func (t *Terminals) settled(end int64) bool {
	return !t.waitingBefore(end) && t.unresolved(t.grid.ceiling(end)) == 0
}

// idle reports whether no packet is waiting or under way at tick now.
func (t *Terminals) idle(now int64) bool {
	return !t.waitingBefore(now) && t.unresolved(t.grid.ceiling(endless)) == 0
}

// finished reports whether a finite workload has nothing left to happen.
func (t *Terminals) finished() bool {
	return (t.feedback == nil || t.feedback.due() == traffic.Never) && t.idle(traffic.Never)
}

func (t *Terminals) nextWake() int64 {
	next := int64(endless)
	for _, s := range t.stations {
		next = min(next, s.NextWake())
	}
	return next
}

// lastReport returns the latest tick of an arrival or a drop reported so far.
func (t *Terminals) lastReport() int64 {
	var last int64
	for _, s := range t.stations {
		last = max(last, s.tally.last)
	}
	return last
}

// forgetBefore frees the details of the epochs before one.
func (t *Terminals) forgetBefore(epoch int) {
	for _, s := range t.stations {
		s.tally.forgetBefore(epoch)
	}
}

// regrid goes on with a grid that begins after every tick reported so far.
func (t *Terminals) regrid(g *grid) {
	t.grid = g
	for _, s := range t.stations {
		old := s.tally
		s.tally = t.newTally()
		s.tally.last = old.last
		before := &s.tally.epoch(beforeEpoch).bins[0]
		old.eachBin(func(_ int, b *bin) { before.add(b) })
	}
}
