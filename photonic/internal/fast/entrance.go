package fast

import (
	"math"

	"dualnet/sim/retry"
	"dualnet/topology/dual"
	"dualnet/topology/hot"
)

// entrance takes isolated attempts through the first column of switches. All come on tick 0, each with a delay
// line of its own, so one makes a lap for each that is before it at its output, and a count for each output tells all.
type entrance struct {
	outputs field
	queues  []uint8
}

// suitsEntrance reports whether a column can have one: no attempt is lost before it, and a byte can count a switch's inputs.
func (c *cascade) suitsEntrance(col *dual.Column) bool {
	return col.Shape.Stage == 0 && col.Delay > 0 && c.config.Isolated && c.config.Network.Faults == nil && col.Shape.Inputs <= math.MaxUint8
}

// queueUp places the attempts in a column with an entrance.
func (c *cascade) queueUp(col *column) {
	e, mostLaps := col.entrance, int32((c.period-1)/col.Delay)
	for _, rank := range c.queue[:e.count(c.words, c.ticks, c.queue)] {
		if laps := c.ticks[rank]; laps <= mostLaps {
			c.delay(col, rank, laps, laps*int32(col.Delay))
		} else {
			c.laps += int64(mostLaps)
			c.lose(col.Shape.Stage, retry.Overrun, rank)
		}
	}
	empty(e.queues, c.words, e.outputs.of)
}

// count lists and counts the ranks of the signals that have others before them, and notes how many those are.
//
//go:noinline
func (e *entrance) count(words []uint64, before, ranks []int32) (count int) {
	outputs, queues := e.outputs, e.queues
	for rank, word := range words {
		queue := hot.At(queues, outputs.of(word))
		waiting := *queue
		if *queue++; waiting != 0 {
			*hot.At(before, rank), *hot.At(ranks, count) = int32(waiting), int32(rank)
			count++
		}
	}
	return count
}
