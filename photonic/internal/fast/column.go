package fast

import (
	"math/bits"

	"dualnet/sim/hot"
	"dualnet/sim/retry"
	"dualnet/topology/dual"
)

// column is a dual.Column with the claims on its channels. One of multiplexers also stands for the
// later layers of its tree.
type column struct {
	*dual.Column
	lead           int64 // periods by which header flits, read on the way, make a first flit late here
	ticks          int   // in which a channel can be held apart
	outputs, lines area
	tree           *tree // nil for switches

	// This period's claims:
	held      []claim // on outputs, by rank
	entered   []claim // on delay lines
	enteredBy []int32 // their ranks
}

// sharesLines reports whether two attempts can want one delay line. In the first column each has its own source.
func (col *column) sharesLines() bool { return col.Delay > 0 && col.Shape.Stage > 0 }

func (c *cascade) addColumns(layout *dual.Layout) {
	c.inputBits = max(1, bits.Len(uint(layout.Settings.P-1)))
	flitsInGroup := layout.HeaderFlits() / layout.Demultiplexers()
	for rest := layout.Columns; len(rest) > 0; {
		col := column{Column: &rest[0], lead: int64(rest[0].Steered * flitsInGroup), ticks: c.period}
		lines, last := field{mask: 1<<64 - 1}, uint64(col.Routers*col.Shape.Outputs)<<c.inputBits-1
		layers, inCell := 1, uint8(cellShift)
		if c.masks != nil {
			lines = c.masks.lines(col.Column)
			last = lines.mask
		}
		if col.Element == dual.Multiplexer {
			for c.masks != nil && layers < len(rest) && rest[layers].Element == dual.Multiplexer {
				layers++
			}
			col.tree = newTree(layers, c.inputBits)
			layers, inCell, col.ticks = col.tree.layers, treeShift, 1
		}
		if c.config.Isolated {
			c.overlay()
		}
		outputs := field{lines.shift + uint8(c.inputBits), lines.mask >> c.inputBits}
		col.outputs = c.reserve(outputs, last>>c.inputBits, inCell, col.ticks, c.mostCells)
		if col.sharesLines() {
			col.lines = c.reserve(lines, last, inCell, col.ticks, 1<<13)
		}
		c.columns, rest = append(c.columns, col), rest[layers:]
	}
}

// cross places the attempts in a column.
func (c *cascade) cross(col *column) {
	if c.masks == nil {
		c.fillWords(col)
	}
	if c.config.Isolated { // one list serves all columns
		col.held = c.columns[0].held
	}
	col.held, col.entered, col.enteredBy = hot.Resized(col.held, len(c.order)), col.entered[:0], col.enteredBy[:0]
	if col.outputs.scattered {
		c.makeRoom(len(c.order))
	} else if col.lines.scattered {
		c.makeRoom(0)
	}
	if col.tree != nil {
		c.multiplex(col)
	} else {
		c.switchAll(col)
	}
	if c.config.Isolated {
		c.releaseAll(&col.outputs, col.ticks, col.held)
		c.release(col.entered)
	}
}

// laidOut returns an area and the attempts' words, or, if it is scattered, an area and words that stand for them.
func (c *cascade) laidOut(a *area, ticks []int32) (*area, []uint64) {
	if !a.scattered {
		return a, c.words
	}
	a, c.gathered = c.gather(a, c.words, ticks, c.gathered)
	return a, c.gathered
}

// keep has this period's claims end with their attempts.
func (c *cascade) keep(now int64, periods int32) {
	abort := c.config.Abort
	for i := range c.columns {
		col := &c.columns[i]
		if periods != retry.Uneven {
			c.ends.AddAll(now+int64(periods)-col.lead, col.held)
		} else {
			for rank, held := range col.held {
				c.ends.Add(now+int64(c.attempt(rank).Sent(abort))-col.lead, held)
			}
		}
		for n, rank := range col.enteredBy {
			c.ends.Add(now+int64(c.attempt(int(rank)).Sent(abort))-col.lead, col.entered[n])
		}
	}
}
