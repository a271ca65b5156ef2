package fast

import (
	"dualnet/sim/retry"
	"dualnet/topology/dual"
	"dualnet/topology/hot"
)

// column is a dual.Column with the claims on its channels. One of multiplexers also stands for the
// later layers of its tree.
type column struct {
	*dual.Column
	lead           int64 // periods by which header flits, read on the way, make a first flit late here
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
	for rest := layout.Columns; len(rest) > 0; {
		col := column{Column: &rest[0], lead: int64(rest[0].Steered * layout.HeaderFlits() / layout.Demultiplexers())}
		layers := 1
		if col.Element == dual.Multiplexer {
			for c.masks != nil && layers < len(rest) && rest[layers].Element == dual.Multiplexer {
				layers++
			}
			col.tree = newTree(layers, c.inputBits)
			layers = col.tree.layers
		}
		c.reserveAreas(&col)
		c.columns, rest = append(c.columns, col), rest[layers:]
	}
	c.allocate()
}

// reserveAreas lays out what the senders repay. Delay lines are entered too rarely for more than the cache keeps.
func (c *cascade) reserveAreas(col *column) {
	const cellsForSender, leastCells, mostCells, mostLineCells = 128, 1 << 10, 1 << 23, 1 << 13
	lines := area{field: field{mask: 1<<64 - 1}, inCell: cellShift, ticks: uint64(c.period)}
	lastLine := uint64(col.Routers*col.Shape.Outputs)<<c.inputBits - 1
	if c.masks != nil {
		lines.field = c.masks.lines(col.Column)
		lastLine = lines.mask
	}
	outputs := lines
	outputs.field = field{lines.shift + uint8(c.inputBits), lines.mask >> c.inputBits}
	if col.tree != nil {
		outputs.inCell, outputs.ticks = treeShift, 1
	}
	if c.config.Isolated {
		c.overlay()
	}
	col.outputs = c.reserve(outputs, lastLine>>c.inputBits, uint64(min(max(leastCells, cellsForSender*c.senders()), mostCells)))
	if col.sharesLines() {
		col.lines = c.reserve(lines, lastLine, mostLineCells)
	}
}

// senders returns the ports that tables must repay. A long run repays those of some thousands however few send.
func (c *cascade) senders() int {
	const some = 1 << 13
	return max(c.config.Senders, some*hot.One(c.config.Long))
}

// cross takes the attempts through a column.
func (c *cascade) cross(col *column) {
	if c.masks == nil {
		c.fillWords(col)
	}
	const cached = 1 << 15 // cells
	if c.config.Isolated && (col.outputs.scattered || col.outputs.perTick >= cached) {
		c.crossCrowd(col)
	} else {
		c.place(col)
	}
}

// place has the attempts claim their outputs in a column, or be lost there.
func (c *cascade) place(col *column) {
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
		c.releaseAll(&col.outputs, col.held)
		c.release(col.entered)
	}
}

// laidOut returns a column's outputs and the attempts' words. If the outputs are scattered, it
// returns words that lead straight to their cells instead, and an area for those.
func (c *cascade) laidOut(col *column) (*area, []uint64) {
	a := &col.outputs
	if !a.scattered {
		return a, c.words
	}
	for rank, tick := range c.ticks {
		if tick != lost {
			output := a.of(c.words[rank])
			cell := c.find(a.first+output>>a.inCell, min(tick, int32(a.ticks-1)))
			c.gathered[rank] = uint64(cell)<<a.inCell | output&(1<<a.inCell-1)
		}
	}
	return &c.anyCell, c.gathered[:len(c.words)]
}

// keep has this period's claims end with their attempts, which are sent for so many periods or retry.Uneven.
func (c *cascade) keep(now int64, periods int32) {
	abort := c.config.Abort
	for i := range c.columns {
		col := &c.columns[i]
		if periods != retry.Uneven {
			c.ends.AddAll(now+int64(periods)-col.lead, col.held)
		} else {
			if i == 0 || col.lead != c.columns[i-1].lead {
				c.until = hot.Resized(c.until, len(c.order))
				for rank := range c.until {
					c.until[rank] = now + int64(c.attempt(rank).Sent(abort)) - col.lead
				}
			}
			c.ends.AddEach(c.until, col.held)
		}
		for n, rank := range col.enteredBy {
			c.ends.Add(now+int64(c.attempt(int(rank)).Sent(abort))-col.lead, col.entered[n])
		}
	}
}
