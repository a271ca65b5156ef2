package fast

import (
	"math/bits"

	"dualnet/sim/retry"
)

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
	crowd := c.crowded(col)
	if !c.config.Isolated {
		var blocked []int32
		blocked, crowd = c.shutOut(col, crowd)
		c.lose(col.Shape.Stage, retry.Mux, blocked...)
	}
	for _, r := range crowd {
		rank := int(r)
		word := col.words[c.place(rank)]
		chain := col.chain(word)
		switch holder := c.rival(col, word, *chain); {
		case holder < c.floor || !c.holdsStill(col, holder):
		case holder >= c.first && c.ticks[rank] < c.ticks[holder-c.first]:
			c.lose(col.Shape.Stage, retry.Mux, int32(holder-c.first))
			col.withdraw(holder)
		default:
			c.lose(col.Shape.Stage, retry.Mux, r)
			continue
		}
		col.claim(chain, c.first+uint32(rank))
	}
}

// switchAll places the attempts at their switches. No signal there is hindered by one of lower
// rank, so one pass in order of rank is exact.
func (c *cascade) switchAll(col *column) {
	for rank, words := range c.rows(col) {
		at := c.place(rank)
		copy(col.ticks[at:], c.ticks[rank:][:len(words)])
		clear(col.laps[at:][:len(words)])
	}
	for _, r := range c.crowded(col) {
		rank := int(r)
		at := c.place(rank)
		chain := col.chain(col.words[at])
		if rival := c.rival(col, col.words[at], *chain); rival >= c.floor {
			if col.laps[at] = c.circle(col, rank, col.words[at], rival); col.laps[at] == ^0 {
				continue // one that is lost at once holds nothing
			}
		}
		col.claim(chain, c.first+uint32(rank))
	}
}

// circle takes an attempt through its laps at a switch's output. It returns them as a column keeps them.
func (c *cascade) circle(col *column, rank int, word uint64, rival uint32) int32 {
	laps, cause := c.contend(col, word, rival, int(c.ticks[rank]))
	c.laps += int64(laps)
	if cause != retry.Delivered {
		c.lose(col.Shape.Stage, cause, int32(rank))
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
		laps, holds := col.laps[at], c.holdsStill(col, rival)
		rival = c.rival(col, word, col.older[at])
		first, offset := int(col.ticks[at])-from, 0
		if col.Delay > 1 {
			first, offset = first/col.Delay, first%col.Delay
		}
		last := first + int(max(laps, ^laps))
		if !holds || offset != 0 || last < 0 {
			continue
		}
		if laps >= 0 {
			taken |= 1 << last
		}
		if (col.words[at]^word)&col.inputMask == 0 {
			entered |= 1<<last - 1<<max(first, 0)
		}
	}
	return taken, entered
}
