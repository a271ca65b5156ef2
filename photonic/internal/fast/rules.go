package fast

import (
	"iter"
	"math"
	"math/bits"

	"dualnet/sim/retry"
)

// crowded enters each attempt that is not lost in its chain, as if it got its channel at once. It
// yields, in order, the ranks of those whose chains were not empty, since they may have rivals.
func (c *cascade) crowded(col *column) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; from < len(c.ticks); {
			to := from + min(len(c.ticks)-from, len(col.words)-c.place(from), math.MaxUint8)
			for _, i := range c.enter(col, from, to) {
				if !yield(from + int(i)) {
					return
				}
			}
			from = to
		}
	}
}

// enter does that for a few ranks whose places are in a row. It returns the crowded ones, less from.
func (c *cascade) enter(col *column, from, to int) []uint8 {
	ticks, at := c.ticks[from:to], c.place(from)
	if col.holds != nil {
		holds := col.holds[at:][:len(ticks)]
		for i, tick := range ticks {
			holds[i] = hold{tick: tick}
		}
	}
	words, older := col.words[at:][:len(ticks)], col.older[at:][:len(ticks)]
	newest, mask, shift, first := col.newest, col.channelMask, col.shift&63, c.first+uint32(from)
	for i, tick := range ticks {
		before := uint32(unchained)
		if tick != lost {
			chain := &newest[(words[i]&mask)*fibonacci>>shift]
			before, *chain = *chain, first+uint32(i)
		}
		older[i] = before
	}
	floor, count := uint64(c.floor)-1, uint8(0)
	for i, before := range older { // without branches, since no processor could predict them
		c.inCrowd[count] = uint8(i)
		count += uint8((floor - uint64(before)) >> 63)
	}
	return c.inCrowd[:count]
}

// rival returns the newest claim on a word's channel, from a number in its chain on, or a number below floor.
func (c *cascade) rival(col *column, word uint64, number uint32) uint32 {
	for number >= c.floor {
		at := int(number) & (len(col.words) - 1)
		if (col.words[at]^word)&col.channelMask == 0 {
			break
		}
		number = col.older[at]
	}
	return number
}

// multiplex places the attempts at their single-pass multiplexers. One that comes on an earlier
// tick displaces a higher-ranked one of the same period.
func (c *cascade) multiplex(col *column) {
	for rank := range c.crowded(col) {
		at := c.place(rank)
		switch holder := c.rival(col, col.words[at], col.older[at]); {
		case holder < c.floor || !c.holdsStill(col, holder):
		case holder >= c.first && c.ticks[rank] < c.ticks[holder-c.first]:
			c.lose(col, int(holder-c.first), retry.Mux)
			col.withdraw(holder)
		default:
			c.lose(col, rank, retry.Mux)
			col.withdraw(c.first + uint32(rank))
		}
	}
}

// switchAll places the attempts at their switches. No signal there is hindered by one of lower
// rank, so one pass in order of rank is exact.
func (c *cascade) switchAll(col *column) {
	for rank := range c.crowded(col) {
		at := c.place(rank)
		h := &col.holds[at]
		if rival := c.rival(col, col.words[at], col.older[at]); rival >= c.floor {
			if h.laps = c.circle(col, rank, col.words[at], rival); h.laps == ^0 { // one that is lost at once holds nothing
				col.withdraw(c.first + uint32(rank))
			}
		}
	}
}

// circle takes an attempt through its laps at a switch's output. It returns them as a hold has them.
func (c *cascade) circle(col *column, rank int, word uint64, rival uint32) int32 {
	laps, cause := c.contend(col, word, rival, int(c.ticks[rank]))
	c.laps += int64(laps)
	if cause != retry.Delivered {
		c.lose(col, rank, cause)
		return ^int32(laps)
	}
	c.ticks[rank] += int32(laps * col.Delay)
	a := c.attempt(rank)
	if a.Late = c.ticks[rank]; c.config.Light != nil {
		a.Loss += int32(laps) * c.config.Light.Stages[col.Shape.Stage].Lap
	}
	return int32(laps)
}

// contend returns the laps that a signal makes at a switch's output, and how they end.
func (c *cascade) contend(col *column, word uint64, rival uint32, tick int) (int, retry.Cause) {
	const width = 64
	for laps := 0; ; laps += width {
		from := tick + laps*col.Delay
		taken, entered := c.survey(col, word, rival, from)
		untilFree := bits.TrailingZeros64(^taken)
		switch {
		case untilFree == 0:
			return laps, retry.Delivered
		case col.Delay == 0:
			return 0, retry.Collision
		}
		untilLate, untilBusy := (c.period-1-from)/col.Delay, bits.TrailingZeros64(entered)
		switch more := min(untilFree, untilLate, untilBusy); more {
		case width:
		case untilFree:
			return laps + more, retry.Delivered
		case untilLate:
			return laps + more, retry.Overrun
		default:
			return laps + more, retry.LineBusy
		}
	}
}

// survey returns what a signal at a switch would meet in its next 64 laps. Bit k stands for the
// tick k delays after from: whether the output is taken then, and whether its own line is entered.
func (c *cascade) survey(col *column, word uint64, rival uint32, from int) (taken, entered uint64) {
	for rival >= c.floor {
		at := int(rival) & (len(col.words) - 1)
		h, holds := col.holds[at], c.holdsStill(col, rival)
		rival = c.rival(col, word, col.older[at])
		first, offset := int(h.tick)-from, 0
		if col.Delay > 1 {
			first, offset = first/col.Delay, first%col.Delay
		}
		last := first + int(max(h.laps, ^h.laps))
		if !holds || offset != 0 || last < 0 {
			continue
		}
		if h.laps >= 0 {
			taken |= 1 << last
		}
		if (col.words[at]^word)&col.inputMask == 0 {
			entered |= 1<<last - 1<<max(first, 0)
		}
	}
	return taken, entered
}
