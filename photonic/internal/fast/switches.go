package fast

import (
	"dualnet/sim/retry"
	"dualnet/topology/hot"
)

// switchAll places the attempts at their switches. No signal there is hindered by one of lower
// rank, so one pass in order of rank is exact.
func (c *cascade) switchAll(col *column) {
	outputs, words := c.laidOut(col)
	for rank := 0; ; rank++ {
		if rank = passFree(c.cells, outputs, words, rank, c.ticks, col.held); rank == len(words) {
			return
		}
		c.circle(col, int32(rank), true)
	}
}

// passFree gives signals their outputs, from a rank on. It returns the rank of the first that finds
// its own taken, or else the number of ranks. On its own, its variables fit in registers.
//
//go:noinline
func passFree(cells []uint32, outputs *area, words []uint64, rank int, ticks []int32, held []claim) int {
	shift := outputs.shift & 63
	for ; rank < len(words); rank++ {
		var mine claim
		if tick := *hot.At(ticks, rank); tick != lost {
			output := *hot.At(words, rank) >> shift & outputs.mask
			at := output/cellWidth + outputs.first + uint64(uint32(tick))*outputs.perTick
			cell := hot.At(cells, at)
			before := *cell
			after := before | 1<<(output%cellWidth)
			if after == before {
				break
			}
			*cell, mine = after, claim{uint32(at), after ^ before}
		}
		*hot.At(held, rank) = mine
	}
	return rank
}

// circle has an attempt claim its output. While that is taken, it goes round its delay line, until it is lost.
// Tried says that the output is known to be taken on its present tick.
func (c *cascade) circle(col *column, rank int32, tried bool) {
	word, tick, laps := c.words[rank], c.ticks[rank], int32(0)
	output := col.outputs.spot(word)
	for ; ; laps++ {
		if !tried {
			if wanted := (claim{c.cell(&col.outputs, output.group, tick), output.bit}); c.take(wanted) {
				col.held[rank] = wanted
				break
			}
		}
		cause := retry.Delivered
		switch {
		case col.Delay == 0:
			cause = retry.Collision
		case int(tick)+col.Delay >= c.period:
			cause = retry.Overrun
		case col.sharesLines() && !c.enterLine(col, rank, word, tick):
			cause = retry.LineBusy
		}
		if cause != retry.Delivered {
			col.held[rank], c.laps = claim{}, c.laps+int64(laps)
			c.lose(col.Shape.Stage, cause, rank)
			return
		}
		tick, tried = tick+int32(col.Delay), false
	}
	if laps > 0 {
		c.delay(col, rank, laps, tick)
	}
}

// delay has an attempt leave a column on a tick, after so many laps.
func (c *cascade) delay(col *column, rank, laps, tick int32) {
	a := c.attempt(int(rank))
	a.Late, c.ticks[rank], c.laps = tick, tick, c.laps+int64(laps)
	if light := c.config.Light; light != nil {
		a.Loss += laps * light.Stages[col.Shape.Stage].Lap
	}
}

// enterLine claims an attempt's delay line for a tick, if that is free. An attempt that is lost later keeps the claim.
func (c *cascade) enterLine(col *column, rank int32, word uint64, tick int32) bool {
	line := col.lines.spot(word)
	wanted := claim{c.cell(&col.lines, line.group, tick), line.bit}
	free := c.take(wanted)
	if free {
		col.entered, col.enteredBy = append(col.entered, wanted), append(col.enteredBy, rank)
	}
	return free
}
